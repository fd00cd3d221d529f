#pragma once

/// \file
/// Whether items fit in given bins at all, however many of those they use.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <rackfit/pack/detail/bounds/quick_bounds.hpp>
#include <rackfit/pack/detail/greedy/fit_rules.hpp>
#include <rackfit/pack/detail/problem/grouping.hpp>
#include <rackfit/pack/detail/search/portfolio.hpp>

namespace rackfit::detail {

enum class fit : std::uint8_t { yes, no, unknown };

/// Exact, unless the work runs out. On `yes` the incumbent, which has none yet, has a packing.
[[nodiscard]] inline fit seek_any_packing(const tally& problem, incumbent& packing, meter& work) {
    packing.raise_bound(packing.cost() - 1);
    portfolio{problem, packing, no_improver{}}.run(work);
    if (packing.found()) return fit::yes;
    return packing.proved() ? fit::no : fit::unknown;
}

/// The same for a list of items, which tries best fit first. On `yes`, `bin_of` has the packing.
/// \pre There is an item.
[[nodiscard]] inline fit seek_any_packing(const pack_instance& given,
                                          std::vector<std::uint32_t>& bin_of, meter& work) {
    if (!check_each_fits(given)) return fit::no;
    meter for_greedy{work, work.left() / 2};
    bin_of = fit_greedily(given, {}, for_greedy);
    if (std::ranges::count(bin_of, no_bin) == 0) return fit::yes;

    const grouping groups{given};
    incumbent packing{groups.problem()};
    apply_quick_bounds(groups.problem(), packing, work);
    const fit verdict = seek_any_packing(groups.problem(), packing, work);
    if (verdict == fit::yes) bin_of = groups.bins_of(packing.patterns());
    return verdict;
}

}  // namespace rackfit::detail
