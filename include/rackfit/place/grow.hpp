#pragma once

/// \file
/// More nodes for a running job.

#include <cstdint>
#include <span>

#include <rackfit/place/place.hpp>
#include <rackfit/rules/check.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/grow_role.hpp>
#endif

namespace rackfit {
namespace detail {

/// A job that the state cannot find is taken to start now.
template <occupancy State>
[[nodiscard]] result<access> access_for_growth(const State& state, const state_reader& nodes,
                                               std::span<const placement> roles,
                                               const place_options& options) {
    if (auto valid = check_outlines(nodes, roles); !valid) return valid.error();
    auto allowed = access_for(nodes, options.hold, options.now, duration_of(roles));
    if (!allowed) return allowed;
    allowed->own = roles;
    if constexpr (attributed_occupancy<State>) {
        const node_id node = roles.front().nodes.front();
        const auto* job = node == no_node ? nullptr : state.job_on(node);
        if constexpr (requires { state.tenants_on(node); }) {
            for (const auto* tenant :
                 job == nullptr ? decltype(state.tenants_on(node)){} : state.tenants_on(node)) {
                if (tenant->roles.front() == roles.front()) job = tenant;
            }
        }
        if (job == nullptr) return allowed;
        allowed->owner = job->terms.owner;
        allowed->stay = remaining_stay(options.now, job->terms.start, duration_of(job->roles));
    }
    return allowed;
}

}  // namespace detail

/// Finds `extra` more nodes for a running job, beside those that it has.
///
/// The result is the whole grown placement, for `basic_cluster::extend`. The old ranks keep their
/// nodes, and the new ones follow. The request's rules hold for the whole, and the fewest new
/// domains are touched; otherwise it is as `place`. `extra` is a multiple of the slice and of every
/// group. A role that has bonds grows by `grow_gang.hpp`.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const placement& running,
                                             std::uint32_t extra, const Policy& policy,
                                             const place_options& options = {}) {
    if (!running.request.bonds.empty() || !running.request.replicas_per.empty()) {
        return detail::invalid(
            "bonds: a role that has any, or replicas_per, cannot grow alone; give all the roles");
    }
    const detail::node_context host{state, policy};
    const auto allowed = detail::access_for_growth(state, host.state, {&running, 1}, options);
    if (!allowed) return allowed.error();
    return detail::grow_role(host.view, *allowed, 0, extra, options);
}

/// `grow` by best fit.
template <occupancy State>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const placement& running,
                                             std::uint32_t extra,
                                             const place_options& options = {}) {
    return grow(state, running, extra, best_fit{}, options);
}

}  // namespace rackfit
