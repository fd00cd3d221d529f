#pragma once

#include <cstdint>

#include <rackfit/rules/detail/host/state_reader.hpp>

namespace rackfit {

/// What the free nodes are worth to slices of one size.
struct slice_figures {
    std::uint32_t free = 0;      ///< All the free nodes.
    std::uint32_t fit = 0;       ///< How many such slices fit now.
    std::uint32_t stranded = 0;  ///< Free nodes that no such slice can use.

    friend bool operator==(const slice_figures&, const slice_figures&) = default;
};

/// The figures for slices of `slice` nodes in the topology's NVLink domains. O(domains). It is
/// `invalid` if `slice` is 0.
template <occupancy State>
[[nodiscard]] result<slice_figures> fragmentation(const State& state, std::uint32_t slice) {
    if (slice == 0) return detail::invalid("slice: must be at least 1");
    const tree& shape = state.tree();
    const node_set free = detail::state_adaptor{state}.free(shape.nodes());
    slice_figures figures;
    for (const domain_id domain : shape.domains(shape.slice_level())) {
        const std::uint32_t count = free.count(shape.nodes(domain));
        figures.free += count;
        figures.fit += count / slice;
        figures.stranded += count % slice;
    }
    return figures;
}

}  // namespace rackfit
