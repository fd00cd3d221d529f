#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/rules/detail/span/span_program.hpp>

namespace rackfit::detail {

struct span_answer {
    /// Each leaf's share, in ascending order. Empty if no placement was found.
    share_list shares{};

    /// That the span is least, or that there is no placement.
    bool proved = true;

    /// In ascending order, where it matters which nodes of a leaf are taken. Otherwise empty.
    std::vector<node_id> nodes{};
};

/// Takes the fewest children of each domain, from the root down.
[[nodiscard]] inline share_list share_greedily(const span_problem& problem, const ranking& rank) {
    share_list shares{{tree::root, problem.need()}};
    for (const level_id level : problem.shape().levels()) {
        if (level == problem.shape().node_level()) break;
        share_list below;
        for (const auto [domain, amount] : shares) {
            share_among_fewest(problem, rank, domain, level, amount, below);
        }
        shares = std::move(below);
    }
    return shares;
}

/// Takes the roomiest leaves, from the roomiest domains that each limit allows. Empty if they do
/// not suffice, or if slices or groups lie above the leaves. It touches few leaves, where
/// `share_greedily` touches few of the widest domains.
[[nodiscard]] inline share_list share_roomiest(const span_problem& problem) {
    const tree& shape = problem.shape();
    const count_rules& rule = problem.rule();
    if (rule.slice_level < shape.leaf_level() || rule.quantum[shape.leaf_level()] != rule.step ||
        rule.is_capped_above(shape.leaf_level())) {
        return {};
    }
    // Those that the job touches already come first, and then the roomiest.
    const auto is_better = [&](domain_id a, domain_id b) {
        if (problem.touched().touches(a) != problem.touched().touches(b))
            return problem.touched().touches(a);
        return problem.room(a) != problem.room(b) ? problem.room(a) > problem.room(b) : a < b;
    };
    small_vector<domain_id, 32> kept{tree::root};
    for (const level_id level : shape.levels()) {
        if (level == shape.node_level()) break;
        std::uint32_t added = 0;
        for (const domain_id parent : std::exchange(kept, {})) {
            for (const domain_id child : shape.children(parent)) {
                kept.push_back(child);
                added += problem.touched().touches(child) ? 0U : 1U;
            }
        }
        std::sort(kept.begin(), kept.end(), is_better);
        if (level != shape.leaf_level() && !rule.is_limited(level, shape)) continue;
        kept.resize(kept.size() - excess(added, problem.allowance(level)));
    }
    share_list shares;
    std::uint32_t left = problem.need();
    for (const domain_id leaf : kept) {
        const std::uint32_t taken = std::min(left, problem.room(leaf));
        if (taken > 0) shares.push_back({leaf, taken});
        left -= taken;
    }
    return left == 0 ? shares : share_list{};
}

/// Sorts the shares, and counts the new domains that they touch at each level.
[[nodiscard]] inline per_level<std::uint32_t> sort_and_measure(const span_problem& problem,
                                                               share_list& shares) {
    const tree& shape = problem.shape();
    std::sort(shares.begin(), shares.end(), is_before);
    per_level<std::uint32_t> counts;
    per_level<domain_id> last{tree::root};
    for (const share& each : shares) {
        level_id level = shape.leaf_level();
        for (auto d = each.domain; d != tree::root && d != last[level]; d = shape.parent(d)) {
            last[level] = d;
            if (!problem.touched().touches(d)) ++counts[level];
            level = level_above(level);
        }
    }
    return counts;
}

/// Whether the job cannot do with fewer than `count` new domains of the level, the other levels
/// aside. Usually it could not even if they were empty, which takes no pass over them to tell.
[[nodiscard]] inline bool needs_at_least(const span_problem& problem, level_id level,
                                         std::uint32_t count) {
    const tree& shape = problem.shape();
    const std::uint64_t most_in_one =
        problem.rule().holds(level, problem.rule().largest(shape, level));
    if (count == 0 || (problem.touched().empty() && (count - 1) * most_in_one < problem.need())) {
        return true;
    }
    fewest_domains fewest{problem.need()};
    fewest.add(problem, shape.domains(level));
    return fewest.rooms.size() >= count;
}

/// On a tree of two levels above the nodes, the price for the fewest of the wider domains, which
/// are so many. It is not set if the bound does not apply.
[[nodiscard]] inline leaf_price price_for(const span_problem& problem, const level_order& order,
                                          std::uint32_t fewest) {
    const level_id top{0};
    if (order.size() != 2 || order.front() != top || !leaf_price::applies_to(problem)) return {};
    const domain_range parents = problem.shape().domains(top);
    return {problem, small_vector<domain_id, 64>(parents.begin(), parents.end()), fewest};
}

/// The shares of least span, by the cheapest method that proves it.
///
/// Each level alone gives a lower bound on its count. Most greedy answers meet all those bounds,
/// or that of a `leaf_price`.
/// Otherwise the exact program runs, first without the limits and, only if its answer breaks one,
/// with them. If the work runs out, the better of two greedy answers stands, unproved, if it is
/// valid.
[[nodiscard]] inline span_answer least_span(const span_problem& problem, const ranking& rank,
                                            const level_order& order, meter& work) {
    const tree& shape = problem.shape();
    if (problem.room(tree::root) < problem.need() ||
        problem.allowance(shape.node_level()) < problem.need()) {
        return {};
    }
    for (const level_id level : order) {
        if (problem.rule().most[level] != unlimited &&
            needs_at_least(problem, level, problem.allowance(level) + 1)) {
            return {};
        }
    }
    const auto at_every_level = [&](auto holds) {
        bool all = true;
        for (const level_id level : order) all = all && holds(level);
        return all;
    };
    const auto is_allowed = [&](const per_level<std::uint32_t>& counts) {
        return at_every_level([&](level_id l) { return counts[l] <= problem.allowance(l); });
    };

    share_list greedy = share_greedily(problem, rank);
    const auto greedy_span = sort_and_measure(problem, greedy);
    const auto is_least = [&](level_id level) {
        return level == level_id{0} || needs_at_least(problem, level, greedy_span[level]);
    };
    if (at_every_level(is_least)) return {std::move(greedy)};
    const leaf_price price = price_for(problem, order, greedy_span[level_id{0}]);
    if (price.is_set() && is_allowed(greedy_span) &&
        price.fewest_leaves() >= greedy_span[order.back()]) {
        return {std::move(greedy)};
    }
    for (const bool all_limits : {false, true}) {
        share_list exact = share_exactly(problem, rank, order, all_limits, price, work);
        if (exact.empty()) break;
        if (is_allowed(sort_and_measure(problem, exact))) return {std::move(exact)};
    }
    if (!work.spent()) return {};
    if (!is_allowed(greedy_span)) greedy.clear();
    share_list roomiest = share_roomiest(problem);
    const auto roomiest_span = sort_and_measure(problem, roomiest);
    const level_id* decisive = order.begin();
    while (decisive != order.end() && roomiest_span[*decisive] == greedy_span[*decisive])
        ++decisive;
    const bool is_better = !roomiest.empty() && decisive != order.end() &&
                           roomiest_span[*decisive] < greedy_span[*decisive];
    return {std::move(is_better || greedy.empty() ? roomiest : greedy), false};
}

/// An upper bound on the amount that fits, as a multiple of the job's step: each limit alone.
[[nodiscard]] inline std::uint32_t most_that_may_fit(const span_problem& problem) {
    const tree& shape = problem.shape();
    std::uint32_t most =
        std::min({problem.need(), problem.room(tree::root), problem.allowance(shape.node_level())});
    for (const level_id level : shape.levels()) {
        if (level == shape.node_level() || problem.rule().most[level] == unlimited) continue;
        most = std::min(most,
                        room_profile{problem, shape.domains(level)}.best(problem.allowance(level)));
    }
    return round_down(most, problem.rule().step);
}

}  // namespace rackfit::detail
