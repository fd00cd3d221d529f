#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/greedy/fit_rules.hpp>
#include <rackfit/pack/detail/problem/coarsening.hpp>
#include <rackfit/pack/detail/problem/grouping.hpp>
#include <rackfit/pack/detail/search/bin_elimination.hpp>
#include <rackfit/pack/detail/search/portfolio.hpp>

namespace rackfit::detail {

/// Greedy rules favour the first bins, so a list is given to them in the `order` of its merit.
[[nodiscard]] inline std::vector<pattern> greedy_patterns(pack_instance& given,
                                                          const grouping& groups,
                                                          std::span<const std::uint32_t> order,
                                                          greedy_options how, meter& work) {
    if (given.bins.endless) return groups.patterns_of(fit_greedily(given, how, work));
    size_table sorted{given.items.dimensions()};
    for (const std::uint32_t bin : order) {
        sorted.push_back(given.bins.capacities[bin]);
    }
    std::swap(sorted, given.bins.capacities);
    std::vector<std::uint32_t> bin_of = fit_greedily(given, how, work);
    std::swap(sorted, given.bins.capacities);
    for (std::uint32_t& bin : bin_of) {
        if (bin != no_bin) bin = order[bin];
    }
    return groups.patterns_of(std::move(bin_of));
}

/// For more scalar sizes than the linear program can take. It gives no bound.
inline void pack_coarsely(const tally& problem, incumbent& best, meter& work) {
    constexpr std::uint32_t groups = 160;
    constexpr std::uint64_t most_steps = 60'000'000;
    meter share{work, std::min(work.left() / 2, most_steps)};
    const coarsening merged{problem, groups};
    if (!pattern_program::suits(merged.problem())) return;
    pattern_program program{merged.problem(), {}};
    incumbent rough{merged.problem()};
    if (program.solve(0, best.cost(), share) != pattern_program::outcome::solved) return;
    if (program.estimate() >= best.cost()) return;
    // Nearly the least will do: the local search goes on to use the room that the rounding left.
    const amount good_enough = program.estimate() + 2;
    dive{merged.problem(), program}.run(rough, share, good_enough);
    best.offer(merged.refine(rough.patterns()));
}

/// Greedy packings, quick bounds, and then the search, for as long as a gap remains.
/// \pre There is an item, and each fits in some bin.
inline void seek_fewest_bins(pack_instance given, const grouping& groups, incumbent& best,
                             meter& work) {
    const auto greedy = [&](greedy_options how) {
        meter share{work, work.left() / 8};
        return greedy_patterns(given, groups, groups.largest_bins(), how, share);
    };
    std::vector<pattern> start = greedy({given.bins.endless ? fit_rule::best : fit_rule::first});
    best.offer(start);
    apply_quick_bounds(groups.problem(), best, work);
    const auto try_greedy = [&](greedy_options how) {
        if (best.proved() || !work.spend(std::uint64_t{64} * given.items.size())) return;
        best.offer(greedy(how));
    };
    if (!given.bins.endless) try_greedy({fit_rule::best});
    constexpr std::uint32_t most_by_bin = 4096;  // That order takes quadratic time.
    if (given.items.dimensions() > 1 && given.items.size() <= most_by_bin) {
        try_greedy({fit_rule::dot_product, item_order::by_bin});
        try_greedy({fit_rule::norm, item_order::by_bin});
    }
    if (given.items.dimensions() == 1 && !pattern_program::suits(groups.problem()) &&
        !best.proved() && work.spend(setup_steps(groups.problem()))) {
        pack_coarsely(groups.problem(), best, work);
    }
    portfolio{groups.problem(), best, bin_elimination{groups.problem(), std::move(start)}}.run(
        work);
}

}  // namespace rackfit::detail
