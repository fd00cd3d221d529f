#pragma once

/// \file
/// Places one role whose rules `least_span` cannot keep: it is balanced, has a cap on a grouping,
/// or prefers tags.
///
/// Without those rules, the least span is a lower bound. A few more runs of `least_span`, on fewer
/// nodes or with tighter caps, give *trials*, and one that meets the bound is proved. Otherwise a
/// walk over all layouts improves on the best trial, which on a large cluster it can seldom finish.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/portion/slot_set.hpp>
#include <rackfit/rules/detail/span/layout_walk.hpp>
#include <rackfit/rules/detail/span/least_span.hpp>
#include <rackfit/rules/node_points.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

class node_search {
public:
    /// All must outlive it. `usable` has no slot of a member.
    node_search(const state_view& view, const count_rules& rule, const slot_set& usable,
                std::span<const node_id> members, const level_order& order, meter& work)
        : view_{&view},
          rule_{&rule},
          usable_{&usable},
          members_{members},
          order_{&order},
          work_{&work},
          had_{shape(), rule.most, members},
          caps_{shape(), &view.state(), rule, members},
          points_{view.state(), rule.prefer, usable.nodes().range()} {}

    /// `relaxed` is the answer without those rules. Unless `wants_best`, any layout will do. Call
    /// it once.
    [[nodiscard]] span_answer run(const span_answer& relaxed, bool wants_best) && {
        if (relaxed.shares.empty()) return relaxed;
        const std::vector<node_id> all = usable_->to_vector(shape().nodes());
        if (caps_.most_of(all) < rule_->need) return {};
        const std::vector<std::int64_t> points = points_best_first(all);
        bound_ = score_of(relaxed.shares, 0);
        for (std::uint32_t at = 0; at < rule_->need; ++at) bound_.back() -= points[at];
        wants_best_ = wants_best;

        offer(relaxed.shares, *usable_);
        const bool is_one_leaf = relaxed.shares.size() == 1 && members_.empty();
        if (is_one_leaf) try_each_leaf();
        const bool is_levelled = rule_->balanced && try_on(*usable_) && can_level();
        if (!rule_->prefer.empty()) try_best_nodes(points);
        if (!rule_->member_caps.empty()) try_on(within_caps());

        // With no cap on a grouping, the trials miss no single leaf, and no balanced layout.
        const bool is_exact = rule_->member_caps.empty() && members_.empty() &&
                              rule_->slice_level != shape().node_level() &&
                              (is_one_leaf || (is_levelled && rule_->prefer.empty()));
        best_.proved = (relaxed.proved && (is_exact || is_done())) || walk();
        return std::move(best_);
    }

private:
    /// The span at each level in order, and then the points, negated. The least is the best.
    using score = std::vector<std::int64_t>;

    [[nodiscard]] const tree& shape() const noexcept { return view_->shape(); }
    [[nodiscard]] bool is_done() const {
        return !best_.shares.empty() && (!wants_best_ || score_ <= bound_);
    }

    [[nodiscard]] score score_of(const span_tracker& touched, std::int64_t points) const {
        score made;
        for (const level_id level : *order_) made.push_back(touched.span(level));
        made.push_back(-points);
        return made;
    }

    [[nodiscard]] span_tracker span_with(const share_list& shares) const {
        span_tracker touched = had_;
        for (const auto [leaf, amount] : shares) touched.add(leaf, amount);
        return touched;
    }

    [[nodiscard]] score score_of(const share_list& shares, std::int64_t points) const {
        return score_of(span_with(shares), points);
    }

    [[nodiscard]] std::vector<std::int64_t> points_best_first(
        std::span<const node_id> nodes) const {
        std::vector<std::int64_t> points;
        for (const node_id node : nodes) points.push_back(points_(node));
        if (!rule_->prefer.empty()) std::sort(points.rbegin(), points.rend());
        return points;
    }

    /// Keeps the nodes if they are balanced and better than the best. \pre They keep the other
    /// rules.
    void consider(std::vector<node_id> nodes) {
        std::sort(nodes.begin(), nodes.end());
        share_list shares;
        std::int64_t points = 0;
        for (const node_id node : nodes) {
            if (shares.empty() || shares.back().domain != shape().leaf_of(node))
                shares.push_back({shape().leaf_of(node), 0});
            ++shares.back().amount;
            points += points_(node);
        }
        score made = score_of(shares, points);
        if (!rule_->is_balanced_with(shape(), nodes) || (!best_.shares.empty() && made >= score_))
            return;
        score_ = std::move(made);
        best_ = {std::move(shares), true, std::move(nodes)};
    }

    /// Takes each share from the nodes with the most points, and then those that the caps and the
    /// host's score favour.
    void offer(const share_list& shares, const slot_set& from) {
        const std::uint32_t lot = rule_->quantum[shape().node_level()];
        cap_tracker caps = caps_;
        std::vector<node_id> nodes;
        for (const auto [leaf, amount] : shares) {
            std::vector<node_id> left = from.to_vector(shape().nodes(leaf));
            const auto rank = [&](node_id node) {
                return std::tuple{caps.left(node) < lot, -points_(node),
                                  rule_->portion ? from.count(node) : ~caps.left(node),
                                  view_->policy().score(node)};
            };
            for (std::uint32_t taken = 0; taken < amount; taken += lot) {
                const auto best =
                    std::min_element(left.begin(), left.end(),
                                     [&](node_id a, node_id b) { return rank(a) < rank(b); });
                if (!caps.try_add({&*best, lot})) return;
                nodes.insert(nodes.end(), lot, *best);
                left.erase(best, best + lot);
            }
        }
        consider(std::move(nodes));
    }

    void try_each_leaf() {
        for (const domain_id leaf : shape().leaves()) {
            const share_list whole{{leaf, rule_->need}};
            if (!is_done() && usable_->count(shape().nodes(leaf)) >= rule_->need)
                offer(whole, *usable_);
        }
    }

    /// Tries the fewest nodes that are enough and have the most points, and then a few wider
    /// choices.
    void try_best_nodes(const std::vector<std::int64_t>& points) {
        constexpr int most_trials = 4;
        auto least = points.begin() + (rule_->need - 1);
        for (int trial = 0; trial < most_trials && least != points.end() && !is_done(); ++trial) {
            slot_set better = *usable_;
            better.erase_if([&](node_id node) { return points_(node) < *least; });
            try_on(better);
            least = std::find_if(least, points.end(),
                                 [&, last = *least](std::int64_t each) { return each < last; });
        }
    }

    /// Whether slices can be shifted between racks with no other rule to break.
    [[nodiscard]] bool can_level() const {
        const level_id leaves = shape().leaf_level();
        return rule_->slice_level == leaves && rule_->quantum[leaves] == rule_->step &&
               !rule_->is_capped_above(leaves);
    }

    /// The same racks, and those of the members, with each slice in turn given to the one that has
    /// fewest.
    [[nodiscard]] share_list levelled(const span_problem& problem, const share_list& shares) const {
        std::map<domain_id, std::uint32_t> slices = rule_->slices_had;
        for (const share& each : shares) slices.try_emplace(each.domain);
        std::map<domain_id, std::uint32_t> added;
        for (std::uint32_t left = rule_->need, full = 0; left > 0; ++full) {
            for (auto& [leaf, count] : slices) {
                if (left == 0 || count > full || added[leaf] >= problem.room(leaf)) continue;
                added[leaf] += rule_->unit;
                left -= rule_->unit;
            }
        }
        share_list level;
        for (const auto& [leaf, amount] : added) level.push_back({leaf, amount});
        return level;
    }

    /// Runs `least_span` on these nodes. If the role is balanced, it does so for each q on the
    /// racks that can have q slices, with at most q + 1 in each, and levels the answer: the best of
    /// those has the least span. False if some run was not proved.
    bool try_on(const slot_set& nodes) {
        const per_domain free = count_by_domain(shape(), nodes);
        const level_id level = rule_->slice_level;
        count_rules rule = *rule_;
        bool is_proved = true;
        const std::uint32_t most =
            rule.balanced && level != shape().node_level()
                ? std::min(rule.largest(shape(), level), rule.need + size32(members_)) / rule.unit
                : 1;
        for (std::uint32_t slices = most; slices > 0 && !is_done(); --slices) {
            if (rule.balanced)
                rule.cap[level] = std::min(rule_->cap[level], (slices + 1) * rule.unit);
            const span_problem problem{shape(), rule,     free.data(),
                                       had_,    members_, rule.balanced ? slices * rule.unit : 0};
            const span_answer answer =
                least_span(problem, {&view_->policy(), &shape(), free.data()}, *order_, *work_);
            is_proved = is_proved && answer.proved;
            if (!answer.shares.empty())
                offer(
                    rule.balanced && can_level() ? levelled(problem, answer.shares) : answer.shares,
                    nodes);
        }
        return is_proved;
    }

    /// Nodes of which any choice keeps the caps: whole slices, from the members' leaves and then
    /// the roomiest.
    [[nodiscard]] slot_set within_caps() const {
        std::vector<domain_id> leaves(shape().leaves().begin(), shape().leaves().end());
        sort_by(leaves, [&](domain_id leaf) {
            return std::pair{!had_.touches(leaf), ~usable_->count(shape().nodes(leaf))};
        });
        cap_tracker caps = caps_;
        slot_set kept = *usable_;
        for (const domain_id leaf : leaves) {
            std::vector<node_id> taken;
            for (const node_id& node : usable_->to_vector(shape().nodes(leaf))) {
                if (caps.try_add({&node, 1})) taken.push_back(node);
            }
            for (; taken.size() % rule_->quantum[shape().leaf_level()] != 0; taken.pop_back())
                caps.remove(taken.back());
            for (const node_id node : usable_->nodes().to_vector(shape().nodes(leaf))) {
                const auto [first, last] = std::equal_range(taken.begin(), taken.end(), node);
                kept.set(node, round_down(static_cast<std::uint32_t>(last - first),
                                          rule_->quantum[shape().node_level()]));
            }
        }
        return kept;
    }

    /// The slots of each cell go to `nodes_of_kind`, the best-scored first.
    [[nodiscard]] std::vector<cell> make_cells(
        std::vector<std::vector<node_id>>& nodes_of_kind) const {
        std::vector<cell> cells;
        for (const domain_id leaf : shape().leaves()) {
            std::map<std::tuple<std::int64_t, std::vector<std::uint32_t>, node_id>,
                     std::vector<node_id>>
                alike;
            for (const node_id node : usable_->to_vector(shape().nodes(leaf)))
                alike[{-points_(node), caps_.members_at(node), rule_->portion ? node : no_node}]
                    .push_back(node);
            for (auto& [key, nodes] : alike) {
                sort_by(nodes, [&](node_id node) { return view_->policy().score(node); });
                cells.push_back({nodes.front(), size32(nodes_of_kind), size32(nodes)});
                nodes_of_kind.push_back(std::move(nodes));
            }
        }
        return cells;
    }

    /// True if it has left no layout untried. A better answer than one that works gets only a few
    /// milliseconds.
    bool walk() {
        constexpr std::uint32_t deepest = 4096;  // It may go a call deep for each node.
        constexpr std::uint64_t work_to_improve = 1'000'000;
        if (rule_->need > deepest) return false;
        std::vector<std::vector<node_id>> nodes_of_kind;
        const std::vector<cell> cells = make_cells(nodes_of_kind);
        std::int64_t most_points = std::numeric_limits<std::int64_t>::min();
        for (const cell& each : cells) most_points = std::max(most_points, points_(each.sample));

        std::uint64_t work_after_first = 0;
        meter share{*work_, best_.shares.empty() ? work_->left() : work_to_improve};
        const auto visit = [&](std::span<const cell> layout) {
            std::vector<node_id> nodes;
            for (const cell& each : layout)
                std::copy_n(nodes_of_kind[each.kind].begin(), each.room, std::back_inserter(nodes));
            if (best_.shares.empty()) work_after_first = excess(share.left(), work_to_improve);
            consider(std::move(nodes));
            return is_done();
        };
        const auto is_futile = [&](std::span<const cell> start, const span_tracker& touched) {
            if (best_.shares.empty()) return false;
            if (share.left() <= work_after_first) share.spend(share.left());
            std::int64_t points = most_points * rule_->need;
            for (const cell& each : start)
                points -= (most_points - points_(each.sample)) * each.room;
            return score_of(touched, points) >= score_;
        };
        layout_walk{view_->state(), *rule_, members_, cells, share, visit, is_futile}.run();
        return !share.spent();
    }

    const state_view* view_;
    const count_rules* rule_;
    const slot_set* usable_;
    std::span<const node_id> members_;
    const level_order* order_;
    meter* work_;
    span_tracker had_;
    cap_tracker caps_;
    node_points points_;
    bool wants_best_ = true;
    score bound_;
    score score_;
    span_answer best_;
};

}  // namespace rackfit::detail
