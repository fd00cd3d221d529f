#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include <rackfit/place/detail/place_role.hpp>

namespace rackfit::detail {

/// `place_blind`, for any state.
template <class>
result<placement, refusal> place_blindly(const state_view& view, const request& wanted,
                                         const place_options& options) {
    const auto rule = resolve(view.state(), wanted);
    if (!rule) return rule.error();
    const auto allowed = access_for(view.state(), options.hold, options.now, wanted.duration);
    if (!allowed) return allowed.error();
    if (wanted.portion) return invalid("portion: the baseline takes whole nodes");
    const availability open{view, wanted, *allowed};
    node_set usable = open.usable();
    const std::uint32_t amount = round_down(std::min(usable.size(), rule->need), rule->step);
    if (amount < rule->least) {
        const count_rules loose{
            .need = rule->least, .least = rule->least, .slice_level = rule->slice_level};
        const budget unhurried;
        meter work{unhurried};
        return explain(open, {view, loose, std::move(usable)}, {}, true, work);
    }
    placement placed{.request = wanted};
    placed.request.nodes = rule->ranks(amount);
    usable.copy_n(view.shape().nodes(), amount, std::back_inserter(placed.nodes));
    placed.spares = {placed.nodes.begin() + placed.request.nodes, placed.nodes.end()};
    placed.nodes.resize(placed.request.nodes);
    return placed;
}

}  // namespace rackfit::detail
