#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/rules/detail/span/fewest_domains.hpp>
#include <rackfit/rules/detail/span/leaf_price.hpp>
#include <rackfit/rules/detail/span/span_demands.hpp>

namespace rackfit::detail {

/// The exact method for least span on any tree: a knapsack over the tree, on `frontier`s.
///
/// A domain's frontier combines those of its children, one child at a time. That alone costs
/// O(leaves * need). What makes it fast is that few labels can be part of an answer:
///
/// - A domain that must hold the whole job uses the fewest children that can, k, since its
///   children's level is compared next.
/// - A child must make up whatever the best k - 1 others cannot. Most children cannot, and are
///   dropped; the rest need only the top of their frontiers, and pass that demand on to theirs.
/// - If its children are parents of leaves, a `leaf_price` drops those that need too many.
/// - A partial choice is dropped when the children still to come cannot complete it.
/// - On a deep tree, so is one that misses the `span_demands` of a run on fewer levels.
///
/// Children are combined from the least preferred, so that reading the answer back meets the most
/// preferred first, and takes each that still allows the least span.
class span_program {
public:
    /// With `all_limits` false it honours only `within`, which is cheaper and usually enough.
    /// `order` has the widest so many levels. `known` is empty, or from a run on one level less.
    span_program(const span_problem& problem, const ranking& rank, const level_order& order,
                 bool all_limits, const span_demands& known, meter& work)
        : problem_{&problem},
          rank_{&rank},
          order_{&order},
          known_{&known},
          work_{&work},
          levels_{size32(order)} {
        const auto is_keyed = [&](level_id level) {
            return all_limits && problem.rule().most[level] > 1 &&
                   problem.rule().is_limited(level, problem.shape());
        };
        std::uint32_t next = 0;
        for (const level_id level : order) {
            if (is_keyed(level)) column_[level] = next++;
        }
        keyed_ = next;
        for (const level_id level : order) {
            if (!is_keyed(level)) column_[level] = next++;
            const bool enforced = is_keyed(level) || problem.rule().most[level] == 1;
            allowance_[column_[level]] = enforced ? problem.allowance(level) : unlimited;
        }
        scratch_ = empty_frontier();
    }

    /// The leaves' shares; none if there is no placement, or if the work ran out. `price` is that
    /// for the children of the root, if it is known.
    [[nodiscard]] share_list solve(const leaf_price& price) {
        const subproblem whole{tree::root, level_id{0}, problem_->need(), price};
        const stages table = combine(whole);
        const frontier& complete = table.combined.back();
        if (work_->spent() || complete.size() == 0) return {};
        // Reading back repeats a part of the work, and must not stop half way.
        const budget ample{.work = ~std::uint64_t{0}};
        meter unmetered{ample};
        meter* const metered = std::exchange(work_, &unmetered);
        share_list shares;
        read_back(table, complete.copy_of_span(best_of(complete)), whole.least, shares);
        work_ = metered;
        return shares;
    }

    /// For a run on one more level; none if there is no placement, or if the work ran out.
    [[nodiscard]] span_demands demands() {
        const stages table = combine({tree::root, level_id{0}, problem_->need()});
        const frontier& complete = table.combined.back();
        if (work_->spent() || complete.size() == 0) return {};
        std::vector<std::uint32_t> least(complete.size(), unlimited);
        least[best_of(complete)] = problem_->need();
        span_demands found;
        pass_back(table, {complete, least}, found);
        if (work_->spent()) found.clear();
        return found;
    }

private:
    using label = level_counts;

    /// A domain, of which only choices that hold `least` are of interest.
    struct subproblem {
        domain_id domain;
        level_id child_level;
        std::uint32_t least;
        leaf_price price{};
        std::int64_t least_profit = 0;
        const domain_demands* demands = nullptr;
    };

    /// `combined[i]` combines the first `i` of `children`, whose own frontiers are `options`.
    struct stages {
        small_vector<subproblem, 4> children;
        small_vector<frontier, 4> options;
        small_vector<frontier, 4> combined;
    };

    /// What the children still to come can add, given how many new ones may yet be used. Counting
    /// each as `threshold` and its excess over that bounds the best few without sorting.
    struct outlook {
        std::uint32_t least;
        std::uint32_t column;
        std::uint32_t most_children;
        std::uint32_t threshold;
        std::uint64_t total = 0;
        std::uint64_t above_threshold = 0;
        const label_demands* demands = nullptr;

        [[nodiscard]] bool can_complete(const label& counts, std::uint32_t amount) const noexcept {
            if (counts[column] > most_children) return false;
            const std::uint64_t slots = most_children - counts[column];
            return amount + std::min(total, slots * threshold + above_threshold) >= least &&
                   (demands == nullptr || demands->allows(counts, amount));
        }
    };

    [[nodiscard]] frontier empty_frontier() const noexcept { return {levels_, keyed_}; }
    [[nodiscard]] frontier::counts view(const label& l) const noexcept {
        return {l.data(), levels_};
    }

    [[nodiscard]] bool is_better(frontier::counts a, frontier::counts b) const noexcept {
        for (const level_id level : *order_) {
            if (a[column_[level]] != b[column_[level]])
                return a[column_[level]] < b[column_[level]];
        }
        return false;
    }

    [[nodiscard]] std::uint32_t best_of(const frontier& complete) const noexcept {
        std::uint32_t best = 0;
        for (std::uint32_t i = 1; i < complete.size(); ++i) {
            if (is_better(complete.span(i), complete.span(best))) best = i;
        }
        return best;
    }

    /// The narrowest that this run counts.
    [[nodiscard]] level_id last_level() const noexcept { return level_id{levels_ - 1}; }

    [[nodiscard]] const domain_demands* demands_on(domain_id domain) const {
        const auto found = known_->find(domain);
        return found == known_->end() ? nullptr : &found->second;
    }

    /// Whether the domain must hold the whole job, and its children's level is compared next.
    [[nodiscard]] bool takes_fewest(const subproblem& part) const noexcept {
        const level_id* next_compared = order_->begin();
        while (*next_compared < part.child_level) ++next_compared;
        return keyed_ == 0 && part.least == problem_->need() && *next_compared == part.child_level;
    }

    /// The most new children that the domain may use.
    [[nodiscard]] std::uint32_t most_children(const subproblem& part,
                                              const room_profile& profile) const {
        return std::min({allowance_[column_[part.child_level]], profile.size(),
                         takes_fewest(part) ? profile.fewest(part.least) : unlimited});
    }

    /// Whether only the number of leaves is left to decide, so that a `leaf_price` applies.
    [[nodiscard]] bool counts_leaves(const subproblem& part) const noexcept {
        return level_below(part.child_level) == problem_->shape().leaf_level() &&
               last_level() == problem_->shape().leaf_level() && takes_fewest(part) &&
               leaf_price::applies_to(*problem_);
    }

    /// The children that can be part of an answer, the least preferred first.
    [[nodiscard]] small_vector<subproblem, 4> useful_children(const subproblem& part,
                                                              const room_profile& profile,
                                                              std::uint32_t count) const {
        const std::uint32_t best = profile.best(count);
        const bool has_demands = !known_->empty() && level_below(part.child_level) < last_level();
        const auto least_for = [&](domain_id child) {
            const std::uint32_t room = problem_->room(child);
            const bool is_new = !problem_->touched().touches(child);
            if (room == 0 || (is_new && count == 0)) return unlimited;
            const std::uint32_t others =
                best - (is_new ? std::max(room, profile[count - 1]) : room);
            const std::uint32_t least = std::max(excess(part.least, others), 1U);
            if (!has_demands) return least;
            const domain_demands* const demands = demands_on(child);
            return demands == nullptr ? unlimited : std::max(least, demands->own.least());
        };
        small_vector<domain_id, 32> useful;
        for (const domain_id child : problem_->shape().children(part.domain)) {
            if (problem_->room(child) >= least_for(child)) useful.push_back(child);
        }
        leaf_price price;
        if (!useful.empty() && counts_leaves(part)) {
            price = part.price.is_set() ? part.price : leaf_price{*problem_, useful, count};
        }
        const auto best_profit = [&](domain_id child) {
            return price.is_set() ? price.best_profit(*problem_, child) : 0;
        };
        domain_id* kept = useful.begin();
        for (const domain_id child : useful) {
            if (const auto profit = best_profit(child); profit >= price.least_profit(profit))
                *kept++ = child;
        }
        useful.erase(kept, useful.end());
        (*rank_)(part.child_level, {useful.data(), useful.size()});
        if (price.is_set()) price.drop_twins(*problem_, count, useful);

        small_vector<subproblem, 4> children;
        children.reserve(useful.size());
        const std::uint32_t quantum = problem_->rule().quantum[part.child_level];
        for (; !useful.empty(); useful.pop_back()) {
            const domain_id child = useful.back();
            children.push_back({child, level_below(part.child_level),
                                divide_up(least_for(child), quantum) * quantum, price,
                                price.least_profit(best_profit(child)), demands_on(child)});
        }
        return children;
    }

    [[nodiscard]] stages combine(const subproblem& part) {
        const domain_range children = problem_->shape().children(part.domain);
        const room_profile profile{*problem_, children};
        const std::uint32_t count = most_children(part, profile);
        stages table{useful_children(part, profile, count), {}, {}};
        outlook rest{part.least, column_[part.child_level], count, profile[count]};
        const auto above_threshold = [&](domain_id child) {
            return excess(problem_->room(child),
                          problem_->touched().touches(child) ? 0 : rest.threshold);
        };
        for (const subproblem& child : table.children) {
            rest.total += problem_->room(child.domain);
            rest.above_threshold += above_threshold(child.domain);
        }

        table.options.reserve(table.children.size());
        table.combined.reserve(table.children.size() + 1);
        table.combined.push_back(empty_frontier());
        if (!table.children.empty()) table.combined.back().push(view(label{}), 0);
        for (const subproblem& child : table.children) {
            if (!work_->spend(children.size() / table.children.size() + 32)) break;
            rest.total -= problem_->room(child.domain);
            rest.above_threshold -= above_threshold(child.domain);
            rest.demands = child.demands == nullptr ? nullptr : &child.demands->so_far;
            table.options.push_back(frontier_of(child));
            table.combined.push_back(extend(table.combined.back(), table.options.back(), rest));
        }
        return table;
    }

    /// The labels of `before`, alone or with any one of `options`, that can still be completed.
    [[nodiscard]] frontier extend(const frontier& before, const frontier& options,
                                  const outlook& rest) {
        frontier merged = empty_frontier();
        for (std::uint32_t i = 0; i < before.size(); ++i) {
            if (rest.can_complete(before.copy_of_span(i), before.amount(i))) {
                merged.push(before.span(i), before.amount(i));
            }
        }
        for (std::uint32_t option = 0; option < options.size(); ++option) {
            if (!work_->spend(std::uint64_t{levels_} * (before.size() + merged.size()))) break;
            merge_shifted(before, options.span(option), options.amount(option), rest, merged);
        }
        return merged;
    }

    void merge_shifted(const frontier& before, frontier::counts shift, std::uint32_t added,
                       const outlook& rest, frontier& merged) {
        // Most options improve no label, so `merged` is written again only from the first that
        // does.
        scratch_.clear();
        std::uint32_t next = 0;
        std::uint32_t copied = 0;
        label sum{};
        for (std::uint32_t i = 0; i < before.size(); ++i) {
            bool allowed = true;
            for (std::uint32_t column = 0; column < levels_; ++column) {
                sum[column] = before.span(i)[column] + shift[column];
                allowed = allowed && sum[column] <= allowance_[column];
            }
            const std::uint32_t amount = std::min(before.amount(i) + added, problem_->need());
            if (!allowed || !rest.can_complete(sum, amount)) continue;
            while (next < merged.size() && !frontier::precedes(view(sum), merged.span(next)))
                ++next;
            if (next > 0 && merged.beats(next - 1, view(sum), amount)) continue;
            for (; copied < next; ++copied)
                scratch_.push(merged.span(copied), merged.amount(copied));
            scratch_.push(view(sum), amount);
        }
        if (scratch_.size() == 0) return;
        for (; copied < merged.size(); ++copied)
            scratch_.push(merged.span(copied), merged.amount(copied));
        std::swap(merged, scratch_);
    }

    /// The frontier of a domain below the root, with the domain itself counted.
    [[nodiscard]] frontier frontier_of(const subproblem& part) {
        const level_id level = level_above(part.child_level);
        const std::uint32_t own = problem_->touched().touches(part.domain) ? 0 : 1;
        frontier options = empty_frontier();
        const auto offer = [&](label counts, std::uint32_t amount) {
            counts[column_[level]] = own;
            amount = std::min(problem_->rule().holds(level, amount), problem_->room(part.domain));
            if (amount >= part.least &&
                (part.demands == nullptr || part.demands->own.allows(counts, amount)))
                options.push(view(counts), amount);
        };
        if (level == last_level()) {
            offer({}, problem_->room(part.domain));
        } else if (part.child_level == last_level()) {
            // These children are all alike in span, so the best j are the roomiest j.
            const domain_range leaves = problem_->shape().children(part.domain);
            work_->spend(leaves.size());
            const room_profile profile{*problem_, leaves};
            const std::uint32_t column = column_[part.child_level];
            label counts{};
            for (std::uint32_t amount = profile.best(0);; amount += profile[counts[column]++]) {
                if (part.price.profit(amount, counts[column]) >= part.least_profit)
                    offer(counts, amount);
                if (counts[column] == std::min(profile.size(), allowance_[column]) ||
                    amount >= problem_->room(part.domain)) {
                    break;
                }
            }
        } else {
            const frontier below = std::move(combine(part).combined.back());
            for (std::uint32_t i = 0; i < below.size(); ++i) {
                offer(below.copy_of_span(i), below.amount(i));
            }
        }
        return options;
    }

    /// Shares the demands on all the children together among them, and so on down.
    void pass_back(const stages& table, label_demands wanted, span_demands& found) {
        for (std::size_t at = table.options.size(); at-- > 0;) {
            if (!work_->spend(std::uint64_t{8} * wanted.size() * table.options[at].size())) return;
            const subproblem& child = table.children[at];
            auto [earlier, own] = wanted.split(table.combined[at], table.options[at]);
            if (!own.empty() && child.child_level < last_level())
                pass_back(combine(child), own.inside(column_[level_above(child.child_level)]),
                          found);
            std::swap(wanted, earlier);
            if (!own.empty())
                found.emplace(child.domain, domain_demands{std::move(own), std::move(earlier)});
        }
    }

    /// Finds, for each child in turn, an option that leaves a remainder which the others can meet.
    void read_back(const stages& table, label counts, std::uint32_t amount, share_list& out) {
        for (std::size_t child = table.children.size(); child-- > 0 && amount > 0;) {
            const frontier& options = table.options[child];
            for (std::uint32_t option = options.size(); option-- > 0;) {
                const label rest = less_by(counts, options.span(option));
                const std::uint32_t taken = std::min(amount, options.amount(option));
                if (!table.combined[child].has(rest, amount - taken)) continue;
                descend(table.children[child], options.copy_of_span(option), taken, out);
                counts = rest;
                amount -= taken;
                break;
            }
        }
        RACKFIT_ASSERT(amount == 0);
    }

    void descend(const subproblem& part, label counts, std::uint32_t amount, share_list& out) {
        if (part.child_level == problem_->shape().node_level()) {
            out.push_back({part.domain, amount});
        } else if (part.child_level == problem_->shape().leaf_level()) {
            share_among_fewest(*problem_, *rank_, part.domain, part.child_level, amount, out);
        } else {
            counts[column_[level_above(part.child_level)]] = 0;
            read_back(combine(part), counts, amount, out);
        }
    }

    const span_problem* problem_;
    const ranking* rank_;
    const level_order* order_;
    const span_demands* known_;
    meter* work_;
    std::uint32_t levels_;
    std::uint32_t keyed_ = 0;
    per_level<std::uint32_t> column_;
    label allowance_{};
    frontier scratch_{0, 0};
};

/// Runs the program. Where the levels are compared from the widest, and only `within` is honoured,
/// it first runs on two levels, then on three, and so on.
[[nodiscard]] inline share_list share_exactly(const span_problem& problem, const ranking& rank,
                                              const level_order& order, bool all_limits,
                                              const leaf_price& price, meter& work) {
    span_demands known;
    const bool deepens = !all_limits && std::is_sorted(order.begin(), order.end());
    for (std::size_t levels = 2; deepens && levels < order.size(); ++levels) {
        const level_order widest(order.begin(), order.begin() + levels);
        known = span_program{problem, rank, widest, false, known, work}.demands();
        if (known.empty()) return {};
    }
    return span_program{problem, rank, order, all_limits, known, work}.solve(price);
}

}  // namespace rackfit::detail
