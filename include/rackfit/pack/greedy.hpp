#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include <rackfit/pack/detail/greedy/fit_rules.hpp>

namespace rackfit {

/// Packs by one classic rule, with no search: best fit decreasing, unless the options say
/// otherwise. A new bin is opened only when no open one has room; listed bins are all open from the
/// start. Ties go to the first item and the first bin. It proves nothing of its answer:
/// `bins_lower_bound` tells how far that may be from the best.
///
/// Scalars take O(n log n), and vectors O(n bins dimensions), or O(n^2 dimensions) bin by bin.
///
/// Errors: `invalid`; `impossible` if an item fits no bin; `unknown` if the rule leaves an item
/// without room in a fixed set of bins, where `pack` may still succeed.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<packing, pack_error> pack_greedily(Items&& items, const bin_set& bins,
                                                        const greedy_options& options = {},
                                                        SizeOf size_of = {}) {
    const auto given = detail::read_packable(std::forward<Items>(items), bins, std::move(size_of));
    if (!given) return given.error();
    const budget unlimited{.work = std::numeric_limits<std::uint64_t>::max()};
    detail::meter work{unlimited};
    auto bin_of = detail::fit_greedily(*given, options, work);
    if (const auto left = std::ranges::find(bin_of, no_bin); left != bin_of.end()) {
        const auto item = static_cast<std::uint32_t>(left - bin_of.begin());
        return detail::item_error(status::unknown, item, given->items[item],
                                  "finds no room by this rule");
    }
    return detail::make_packing(std::move(bin_of));
}

}  // namespace rackfit
