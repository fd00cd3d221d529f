#pragma once

/// \file
/// More nodes for a running job.

#include <cstdint>

#include <rackfit/model/check.hpp>
#include <rackfit/place/detail/attempt.hpp>

namespace rackfit {

namespace detail {

/// The rules of a running role, with `extra` more ranks as what it needs.
[[nodiscard]] inline result<rules> rules_for_growth(const tree& shape, const placement& running,
                                                    std::uint32_t extra) {
    if (auto valid = check_outline(shape, running); !valid) return valid.error();
    if (running.request.portion) return invalid("portion: a part of a node cannot grow");
    const std::uint32_t step = ranks_per_step(running.request);
    if (extra == 0 || extra > max_nodes || extra % step != 0) {
        return invalid("extra: must be a multiple of ", step, ", from 1 to ", max_nodes);
    }
    request whole = running.request;
    whole.nodes += extra;
    auto rule = resolve(shape, whole);
    if (rule) rule->least = rule->need = extra / rule->slice * rule->unit;
    return rule;
}

}  // namespace detail

/// Finds `extra` more nodes for a running job, beside those that it has.
///
/// The result is the whole grown placement, for `basic_cluster::extend`. The old ranks keep their
/// nodes, and the new ones follow. The request's rules hold for the whole, and the fewest new
/// domains are touched; otherwise it is as `place`. `extra` is a multiple of the slice and of every
/// group. A role that has bonds grows by `grow_gang.hpp`.
template <occupancy State, placement_policy Policy>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const placement& running,
                                             std::uint32_t extra, Policy policy,
                                             const place_options& options = {}) {
    const auto rule = detail::rules_for_growth(state.tree(), running, extra);
    if (!rule) return rule.error();
    if (!running.request.bonds.empty()) {
        return detail::invalid("bonds: a role that has any cannot grow alone; give all the roles");
    }
    return detail::attempt(state, running.request, &running, *rule, policy, options);
}

/// `grow` by best fit.
template <occupancy State>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const placement& running,
                                             std::uint32_t extra,
                                             const place_options& options = {}) {
    return grow(state, running, extra, best_fit{}, options);
}

}  // namespace rackfit
