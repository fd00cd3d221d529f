#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/bounds/price_bound.hpp>
#include <rackfit/pack/detail/knapsack/table.hpp>
#include <rackfit/pack/detail/linear_program/simplex.hpp>

namespace rackfit::detail {

/// Gilmore and Gomory's linear program: cover the items with patterns, of which fractions may be
/// used. It has a row for each kind and for each type of a fixed set of bins, so its size does not
/// depend on the counts. Patterns are generated as they are needed, by a knapsack on the duals;
/// the same knapsack gives the limits that turn the duals into a `price_bound`.
class pattern_program {
public:
    enum class outcome : std::uint8_t { solved, paused, failed };

    /// A pattern, and how much of it is used, in units of `covering_simplex::once`.
    struct usage {
        pattern filled;
        amount times;
    };

    /// The inverse of the basis is dense.
    [[nodiscard]] static bool suits(const tally& problem) noexcept {
        return problem.kinds() + problem.types() <= 1024;
    }

    pattern_program(const tally& problem, std::span<const pattern> seeds)
        : problem_{&problem},
          unit_{price_unit(problem)},
          tolerance_{(problem.may_leave_out() ? max_amount : max_amount / 16) >> 26},
          is_endless_{!problem.may_leave_out() && problem.types() == 1},
          simplex_{penalties()} {
        for (const pattern& seed : seeds.first(std::min(seeds.size(), pool_limit()))) {
            pool_.push_back(column_of(seed.type, seed.portions));
        }
        restrict_to(problem.all);
    }

    /// From now on, the program is about this stock.
    void restrict_to(const stock& left) {
        left_ = left;
        proof_.reset();
        bound_ = 0;
        std::vector<amount> demand(left.items.begin(), left.items.end());
        for (const amount bins : left.bins) {
            if (!is_endless_) demand.push_back(-bins);
        }
        simplex_.set_demand(std::move(demand));
        std::erase_if(pool_, [&](const column& each) { return !is_in_stock(each); });
    }

    /// Goes on until the estimate is at most `enough`, or the bound shows that it is as low as it
    /// can be or that it reaches `hopeless`. If it is paused, it can be called again.
    outcome solve(amount enough, amount hopeless, meter& work) {
        while (work.spend(simplex_.take_steps() + pool_.size())) {
            if (simplex_.is_inverting()) {
                if (!simplex_.go_on_inverting()) return outcome::failed;
            } else if (const std::optional<column> entering = entering_column()) {
                if (!simplex_.enter(*entering)) return outcome::failed;
            } else if (estimate() <= std::max(enough, bound_) || bound_ >= hopeless ||
                       (!generate(work) && !work.spent())) {
                return outcome::solved;
            }
        }
        return outcome::paused;
    }

    /// The cost of the fractional packing, rounded up. It proves nothing.
    [[nodiscard]] amount estimate() const noexcept {
        const wide_amount cost = simplex_.objective() - (tolerance_ << 12);
        return std::max<amount>(0, saturate((cost + unit_ - 1) / unit_));
    }

    /// The best bound on the stock so far, and the prices that prove it.
    [[nodiscard]] amount bound() const noexcept { return bound_; }
    [[nodiscard]] const std::optional<price_bound>& proof() const noexcept { return proof_; }

    /// The patterns in use, cut down to what is in stock.
    [[nodiscard]] std::vector<usage> usages() const {
        std::vector<usage> all;
        for (std::size_t row = 0; row < simplex_.rows(); ++row) {
            const amount times = simplex_.values()[row];
            if (times < covering_simplex::once >> 12) continue;
            pattern filled = pattern_of(simplex_.basis()[row]);
            if (!filled.portions.empty()) all.push_back({std::move(filled), times});
        }
        return all;
    }

private:
    using column = covering_simplex::column;

    [[nodiscard]] std::size_t pool_limit() const noexcept { return 3 * simplex_.rows() + 32; }

    /// With endless bins, an item that no pattern covers simply takes a bin of its own.
    [[nodiscard]] amount penalty(std::uint32_t kind) const noexcept {
        if (problem_->may_leave_out()) return problem_->values[kind] * unit_;
        return is_endless_ ? unit_ : max_amount;
    }

    [[nodiscard]] std::vector<amount> penalties() const {
        std::vector<amount> all(problem_->kinds());
        for (std::uint32_t kind = 0; kind < all.size(); ++kind) all[kind] = penalty(kind);
        if (!is_endless_) all.resize(all.size() + problem_->types(), max_amount << 10);
        return all;
    }

    [[nodiscard]] column column_of(std::uint32_t type,
                                   std::span<const item_portion> portions) const {
        column made{{}, problem_->bin_cost(type) * unit_, type};
        made.entries.reserve(portions.size() + 1);
        for (const auto [kind, count] : portions) {
            made.entries.push_back({kind, static_cast<std::int32_t>(count)});
        }
        if (!is_endless_) made.entries.push_back({problem_->kinds() + type, -1});
        return made;
    }

    [[nodiscard]] pattern pattern_of(const column& used) const {
        const bool is_lone_item = is_endless_ && used.entries.size() == 1 && used.cost == unit_;
        if (used.label == covering_simplex::no_label && !is_lone_item) return {};
        pattern filled{is_endless_ ? 0 : used.label};
        for (const auto [row, factor] : used.entries) {
            if (factor < 0 || left_.items[row] == 0 || left_.bins[filled.type] == 0) continue;
            filled.portions.push_back(
                {row, std::min(static_cast<std::uint32_t>(factor), left_.items[row])});
        }
        return filled;
    }

    [[nodiscard]] bool is_in_stock(const column& each) const noexcept {
        return left_.bins[each.label] > 0 && std::ranges::all_of(each.entries, [&](auto entry) {
                   return entry.factor < 0 ||
                          std::cmp_less_equal(entry.factor, left_.items[entry.row]);
               });
    }

    /// The steepest of the cheapest few. Judging one costs a row's share of a pivot.
    [[nodiscard]] std::optional<column> entering_column() {
        std::vector<std::pair<amount, std::size_t>> cheap;
        for (std::size_t at = 0; at < pool_.size(); ++at) {
            const amount cost = simplex_.reduced_cost(pool_[at]);
            if (cost < -tolerance_) cheap.emplace_back(cost, at);
        }
        const std::size_t judged = std::min(cheap.size(), simplex_.rows() / 16 + 1);
        std::ranges::partial_sort(cheap, cheap.begin() + static_cast<std::ptrdiff_t>(judged));
        std::optional<column> best = simplex_.cheapest_unit_column(-tolerance_);
        wide_amount steepest = best ? simplex_.steepness(*best) : -1;
        for (const auto& [cost, at] : std::span{cheap}.first(judged)) {
            const wide_amount steepness = simplex_.steepness(pool_[at]);
            if (steepness <= steepest) continue;
            steepest = steepness;
            best = pool_[at];
        }
        return best;
    }

    void thin_pool() {
        if (pool_.size() <= pool_limit()) return;
        std::vector<amount> costs;
        costs.reserve(pool_.size());
        for (const column& each : pool_) costs.push_back(simplex_.reduced_cost(each));
        const auto cut = costs.begin() + static_cast<std::ptrdiff_t>(pool_limit() * 2 / 3);
        std::ranges::nth_element(costs, cut);
        std::erase_if(pool_,
                      [&](const column& each) { return simplex_.reduced_cost(each) > *cut; });
    }

    /// Adds patterns that would lower the cost, and takes the bound. False if it found none.
    bool generate(meter& work) {
        thin_pool();
        const size_view duals = simplex_.duals();
        std::vector<amount> prices(problem_->kinds());
        for (std::uint32_t kind = 0; kind < prices.size(); ++kind) {
            prices[kind] = std::clamp<amount>(duals[kind], 0, penalty(kind));
        }
        std::vector<amount> limits;
        bool found = false;
        for (std::uint32_t type = 0; type < problem_->types() && !work.spent(); ++type) {
            if (left_.bins[type] == 0) {
                limits.push_back(0);
                continue;
            }
            const amount rent = is_endless_ ? 0 : std::max<amount>(duals[prices.size() + type], 0);
            const knapsack asked{.counts = left_.items,
                                 .prices = prices,
                                 .capacity = problem_->capacities[type],
                                 .volume = problem_->bin_volumes[type],
                                 .floor = problem_->bin_cost(type) * unit_ + rent + tolerance_,
                                 .wants_many = true,
                                 .step_limit = 48 * prices.size() * prices.size() + 4096};
            const knapsack_answer answer = solve_knapsack(*problem_, asked, work);
            if (answer.limit) limits.push_back(*answer.limit);
            for (const auto& filling : answer.fillings) {
                pool_.push_back(column_of(type, filling));
                found = found || simplex_.reduced_cost(pool_.back()) < -tolerance_;
            }
        }
        if (limits.size() == problem_->types()) {
            adopt({*problem_, std::move(prices), std::move(limits)});
        }
        return found;
    }

    void adopt(price_bound proof) {
        const amount bound = proof.least_cost(left_);
        if (bound < bound_) return;
        bound_ = bound;
        proof_ = std::move(proof);
    }

    const tally* problem_;
    amount unit_;
    amount tolerance_;
    bool is_endless_;  // The fewest of equal bins are the same however many there are.
    covering_simplex simplex_;
    std::vector<column> pool_;
    stock left_;
    std::optional<price_bound> proof_;
    amount bound_ = 0;
};

}  // namespace rackfit::detail
