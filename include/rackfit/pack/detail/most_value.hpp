#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/greedy/fit_rules.hpp>
#include <rackfit/pack/detail/problem/grouping.hpp>
#include <rackfit/pack/detail/search/item_exchange.hpp>
#include <rackfit/pack/detail/search/portfolio.hpp>

namespace rackfit::detail {

/// Best fit, from the item with the most value for its volume.
[[nodiscard]] inline std::vector<std::uint32_t> densest_first(const pack_instance& given,
                                                              std::span<const amount> values,
                                                              meter& work) {
    const share_scale scale{given.bins.capacities};
    std::vector<ranked> order = largest_first(given.items, scale);
    std::ranges::sort(order, [&](ranked a, ranked b) {
        const auto lead =
            wide_amount{values[a.index()]} * b.key() - wide_amount{values[b.index()]} * a.key();
        return lead != 0 ? lead > 0 : a > b;
    });
    return fit_in_order(given, order, fit_rule::best, work);
}

/// A knapsack for each bin in turn, from the smallest, repeated while the items last.
[[nodiscard]] inline std::vector<pattern> knapsack_for_each_bin(const tally& problem, meter& work) {
    std::vector<pattern> bins;
    stock left = problem.all;
    for (std::uint32_t type = problem.types(); type-- > 0;) {
        while (left.bins[type] > 0 && work.spend(problem.kinds())) {
            pattern filled = most_valuable_filling(problem, left, type,
                                                   64 * std::uint64_t{problem.kinds()}, work);
            if (filled.portions.empty()) break;
            filled.copies = left.enough_for(filled);
            left.take(filled);
            bins.push_back(std::move(filled));
        }
    }
    return bins;
}

/// The bins can hold no more value than one bin of their total capacity. If there is only one bin,
/// this solves the problem.
inline void apply_merged_bound(const tally& problem, incumbent& best, meter& work) {
    const std::vector<amount> capacity = total_capacity(problem);
    const amount total = sum_of(problem.all.items, problem.values);
    const amount volume = sum_of(problem.all.bins, problem.bin_volumes);
    knapsack_answer answer = solve_knapsack(problem,
                                            {.counts = problem.all.items,
                                             .prices = problem.values,
                                             .capacity = capacity,
                                             .volume = volume,
                                             .floor = total - best.cost()},
                                            work);
    if (answer.limit) best.raise_bound(total - *answer.limit);
    if (sum_of(problem.all.bins) == 1 && !answer.fillings.empty()) {
        best.offer({{0, std::move(answer.fillings.back())}});
    }
}

/// Greedy packings, quick bounds, and then the search, for as long as a gap remains. Its local
/// search, `item_exchange`, refills bins and trades items.
/// \pre There is an item; each fits in some bin, and has a positive value.
inline void seek_most_value(const pack_instance& given, std::span<const amount> values,
                            const grouping& groups, incumbent& best, meter& work) {
    const tally& problem = groups.problem();
    meter for_greedy{work, work.left() / 4};
    best.offer(groups.patterns_of(densest_first(given, values, for_greedy)));
    apply_quick_bounds(problem, best, work);
    if (!best.proved()) best.offer(knapsack_for_each_bin(problem, for_greedy));
    constexpr std::uint64_t merged_steps = 20'000'000;
    const bool is_one_bin = sum_of(problem.all.bins) == 1;
    meter for_merged{work, is_one_bin ? work.left() / 2 : std::min(work.left() / 8, merged_steps)};
    if (!best.proved()) apply_merged_bound(problem, best, for_merged);
    portfolio{problem, best, item_exchange{problem}}.run(work);
}

}  // namespace rackfit::detail
