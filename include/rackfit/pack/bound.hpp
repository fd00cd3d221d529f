#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/bounds/quick_bounds.hpp>
#include <rackfit/pack/detail/linear_program/pattern_program.hpp>
#include <rackfit/pack/detail/problem/grouping.hpp>

namespace rackfit {

/// For `bins_lower_bound`.
struct bound_options {
    rackfit::budget budget{};  ///< If it runs out, the answer is the best bound so far.
};

namespace detail {

[[nodiscard]] inline result<std::uint32_t, pack_error> bound_bins(const pack_instance& given,
                                                                  const budget& allowed) {
    if (given.items.size() == 0) return 0U;
    const grouping groups{given};
    incumbent best{groups.problem()};
    meter work{allowed};
    apply_quick_bounds(groups.problem(), best, work);
    if (!best.proved() && !work.spent() && pattern_program::suits(groups.problem())) {
        pattern_program program{groups.problem(), {}};
        program.solve(best.bound(), best.cost(), work);
        best.raise_bound(program.bound());
    }
    if (best.proved()) return overflow_error(given);
    return static_cast<std::uint32_t>(best.bound());
}

}  // namespace detail

/// A number of bins that every packing of the items needs. It is at least the volume bound in each
/// dimension, and for equal bins Martello and Toth's L2, whatever the budget. The budget goes to
/// stronger bounds, up to that of the linear program over patterns. `pack` finds these too.
///
/// Errors: `invalid`; `impossible` if an item fits no bin; `blocked` if the bound shows that a
/// fixed set of bins is not enough.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<std::uint32_t, pack_error> bins_lower_bound(Items&& items, const bin_set& bins,
                                                                 const bound_options& options = {},
                                                                 SizeOf size_of = {}) {
    const auto given = detail::read_packable(std::forward<Items>(items), bins, std::move(size_of));
    if (!given) return given.error();
    return detail::bound_bins(*given, options.budget);
}

}  // namespace rackfit
