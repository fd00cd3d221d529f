#pragma once

/// \file
/// Placement that ignores the topology, to compare with.

#include <iterator>

#include <rackfit/place/detail/attempt.hpp>

namespace rackfit {

/// The baseline: takes the first eligible nodes, wherever they are.
///
/// It honours the size, the number of spares, the selector and exclusive use, and ignores every
/// rule of locality. So the result need not meet its request: enter it with `basic_cluster::adopt`,
/// and use `check` or `slowest_slice_link` to see what was lost. O(leaves + nodes wanted).
template <occupancy State>
[[nodiscard]] result<placement, refusal> place_blind(const State& state, const request& wanted,
                                                     const place_options& options = {}) {
    const tree& shape = state.tree();
    const auto rule = detail::resolve(shape, wanted);
    if (!rule) return rule.error();
    const auto access = detail::access_for(state, wanted, options.hold, options.now);
    if (!access) return access.error();
    const detail::access& allowed = *access;
    if (wanted.portion) return detail::invalid("portion: the baseline takes whole nodes");
    node_set usable = detail::eligible_nodes(state, wanted, allowed);
    const std::uint32_t amount =
        detail::round_down(std::min(usable.size(), rule->need), rule->step);
    if (amount < rule->least) {
        const detail::rules loose{
            .need = rule->least, .least = rule->least, .slice_level = rule->slice_level};
        const budget unhurried;
        detail::meter work{unhurried};
        return detail::explain(state, wanted, allowed, {shape, loose, std::move(usable)}, {}, true,
                               work);
    }
    placement placed{.request = wanted};
    placed.request.nodes = rule->ranks(amount);
    usable.copy_n(shape.nodes(), amount, std::back_inserter(placed.nodes));
    placed.spares = {placed.nodes.begin() + placed.request.nodes, placed.nodes.end()};
    placed.nodes.resize(placed.request.nodes);
    return placed;
}

}  // namespace rackfit
