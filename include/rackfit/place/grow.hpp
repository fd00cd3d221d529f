#pragma once

#include <cstdint>

#include <rackfit/model/check.hpp>
#include <rackfit/place/detail/attempt.hpp>

namespace rackfit {

/// Finds `extra` more nodes for a running job, beside those that it has.
///
/// The result is the whole grown placement, for `basic_cluster::extend`. The old ranks keep their
/// nodes, and the new ones follow. The request's rules hold for the whole, and the fewest new
/// domains are touched; otherwise it is as `place`. `extra` is a multiple of the slice and of every
/// group.
template <occupancy State, placement_policy Policy = best_fit>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const placement& running,
                                             std::uint32_t extra, Policy policy = {},
                                             const place_options& options = {}) {
    const tree& shape = state.tree();
    if (auto valid = detail::check_outline(shape, running); !valid) return valid.error();
    if (!running.request.bonds.empty())
        return detail::invalid("bonds: a role that has any cannot grow alone");
    const std::uint32_t step = detail::ranks_per_step(running.request);
    if (extra == 0 || extra > max_nodes || extra % step != 0) {
        return detail::invalid("extra: must be a multiple of ", step, ", from 1 to ", max_nodes);
    }
    request whole = running.request;
    whole.nodes += extra;
    auto rule = detail::resolve(shape, whole);
    if (!rule) return rule.error();
    rule->least = rule->need = extra / rule->slice * rule->unit;
    return detail::attempt(state, running.request, &running, *rule, policy, options);
}

}  // namespace rackfit
