#pragma once

/// \file
/// Placement that ignores the topology, to compare with.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include <rackfit/place/detail/place_role.hpp>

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
    const detail::node_context host{state};
    const auto rule = detail::resolve(host.state, wanted);
    if (!rule) return rule.error();
    const auto allowed = detail::access_for(host.state, options.hold, options.now, wanted.duration);
    if (!allowed) return allowed.error();
    if (wanted.portion) return detail::invalid("portion: the baseline takes whole nodes");
    const detail::availability open{host.view, wanted, *allowed};
    node_set usable = open.usable();
    const std::uint32_t amount =
        detail::round_down(std::min(usable.size(), rule->need), rule->step);
    if (amount < rule->least) {
        const detail::count_rules loose{
            .need = rule->least, .least = rule->least, .slice_level = rule->slice_level};
        const budget unhurried;
        detail::meter work{unhurried};
        return detail::explain(open, {host.view, loose, std::move(usable)}, {}, true, work);
    }
    placement placed{.request = wanted};
    placed.request.nodes = rule->ranks(amount);
    usable.copy_n(shape.nodes(), amount, std::back_inserter(placed.nodes));
    placed.spares = {placed.nodes.begin() + placed.request.nodes, placed.nodes.end()};
    placed.nodes.resize(placed.request.nodes);
    return placed;
}

}  // namespace rackfit
