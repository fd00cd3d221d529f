#pragma once

/// \file
/// More nodes for one role of a running gang.

#include <cstddef>
#include <cstdint>

#include <rackfit/place/grow.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/grow_within_bonds.hpp>
#endif

namespace rackfit {

/// `grow` for one of the roles of a job, which keeps the bonds between them.
///
/// If the least span would break a bond, any nodes that keep them all are taken, and the result is
/// not `optimal`.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const role_list& roles,
                                             std::size_t role, std::uint32_t extra,
                                             const Policy& policy,
                                             const place_options& options = {}) {
    const detail::node_context host{state, policy};
    const auto allowed = detail::access_for_growth(state, host.state, roles, options);
    if (!allowed) return allowed.error();
    auto alone = detail::grow_role(host.view, *allowed, role, extra, options);
    if (!alone) return alone;
    role_list grown = roles;
    grown[role] = *alone;
    if (detail::keeps_bonds(host.state, grown)) return alone;
    return detail::grow_within_bonds(host.view, *allowed, role, extra, options);
}

/// The same, by best fit.
template <occupancy State>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const role_list& roles,
                                             std::size_t role, std::uint32_t extra,
                                             const place_options& options = {}) {
    return grow(state, roles, role, extra, best_fit{}, options);
}

}  // namespace rackfit
