#pragma once

/// \file
/// The search for the least total price of bins.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/pack/detail/fewest_bins.hpp>

namespace rackfit::detail {

/// Gives each bin the cheapest type that is left and holds its items.
[[nodiscard]] inline std::vector<pattern> in_cheapest_bins(const tally& problem,
                                                           const std::vector<pattern>& patterns) {
    stock left = problem.all;
    for (const pattern& each : patterns) left.take(each);
    std::vector<pattern> cheaper;
    for (pattern each : patterns) {
        std::vector<amount> load(problem.sizes.dimensions());
        for (const auto [kind, count] : each.portions) give_room(load, problem.sizes[kind], count);
        left.bins[each.type] += each.copies;
        while (each.copies > 0) {
            std::uint32_t best = each.type;
            for (std::uint32_t type = 0; type < problem.types(); ++type) {
                if (left.bins[type] > 0 && problem.bin_cost(type) < problem.bin_cost(best) &&
                    fits(load, problem.capacities[type]))
                    best = type;
            }
            const std::uint32_t copies = std::min(each.copies, left.bins[best]);
            cheaper.push_back({best, each.portions, copies});
            left.bins[best] -= copies;
            each.copies -= copies;
        }
    }
    return cheaper;
}

/// First fit decreasing, into the bins with the most room for their price and then into the
/// largest; quick bounds; and the search, for as long as a gap remains. \pre There is an item, and
/// each fits in some bin.
inline void seek_least_price(pack_instance given, std::span<const amount> prices,
                             const grouping& groups, incumbent& best, meter& work) {
    const tally& problem = groups.problem();
    const share_scale scale{given.bins.capacities};
    std::vector<std::uint32_t> order(groups.largest_bins().begin(), groups.largest_bins().end());
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        const auto room = [&](std::uint32_t bin) {
            return wide_amount{scale.volume(given.bins.capacities[bin])} + 1;
        };
        const wide_amount lead = room(a) * prices[b] - room(b) * prices[a];
        return lead != 0 ? lead > 0 : a < b;
    });
    for (const std::span<const std::uint32_t> bins :
         {std::span<const std::uint32_t>{order}, groups.largest_bins()}) {
        meter share{work, work.left() / 8};
        best.offer(in_cheapest_bins(
            problem, greedy_patterns(given, groups, bins, {fit_rule::first}, share)));
    }
    apply_quick_bounds(problem, best, work);
    portfolio{problem, best, no_improver{}}.run(work);
}

}  // namespace rackfit::detail
