#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/check.hpp>
#include <rackfit/pack/detail/fewest_bins.hpp>

namespace rackfit {

/// For `pack`.
struct pack_options {
    rackfit::budget budget{};  ///< If it runs out, the answer is the best packing so far.

    /// A packing of every item to improve on. The answer uses no more bins. It is read during the
    /// call only.
    const packing* start = nullptr;

    packing_rules rules{};  ///< By default there are none.
};

/// A packing of every item, and how good it is.
struct bounded_packing : packing {
    /// No packing uses fewer bins.
    std::uint32_t lower_bound = 0;
    /// It meets the bound.
    bool optimal = true;

    friend bool operator==(const bounded_packing&, const bounded_packing&) = default;
};

namespace detail {

[[nodiscard]] inline result<bounded_packing, pack_error> pack_fewest(const pack_instance& given,
                                                                     const pack_options& options) {
    if (options.start != nullptr) {
        const std::vector<std::uint32_t>& bin_of = options.start->bin_of;
        if (auto valid = check_bins(given, bin_of); !valid) return valid.error();
        if (std::ranges::count(bin_of, no_bin) > 0) return invalid("the start leaves items out");
    }
    if (given.items.size() == 0) return bounded_packing{};
    const grouping groups{given};
    incumbent best{groups.problem()};
    if (options.start != nullptr) best.offer(groups.patterns_of(options.start->bin_of));
    meter work{options.budget};
    seek_fewest_bins(given, groups, best, work);
    if (!best.found()) return no_packing_error(given, best.proved());
    bounded_packing made{make_packing(groups.bins_of(best.patterns())),
                         static_cast<std::uint32_t>(best.bound())};
    made.optimal = made.bins_used == made.lower_bound;
    return made;
}

}  // namespace detail

/// Packs every item into the fewest bins that it can find, and stops as soon as that is proved
/// least or the budget is spent. `docs/algorithms.md` describes the methods.
///
/// A first packing and bound, in O(n log n), are made whatever the budget. The same input and
/// `budget.work` give the same answer on every machine.
///
/// Errors: `invalid`; `impossible` if an item fits no bin. With a fixed set of bins, also `blocked`
/// if the items are proved not to fit together, and `unknown` if the budget ran out first.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<bounded_packing, pack_error> pack(Items&& items, const bin_set& bins,
                                                       const pack_options& options = {},
                                                       SizeOf size_of = {}) {
    const auto given = detail::packable_with_rules(
        detail::read_packable(std::forward<Items>(items), bins, std::move(size_of)), options.rules);
    if (!given) return given.error();
    return detail::pack_fewest(*given, options);
}

}  // namespace rackfit
