#pragma once

/// \file
/// More nodes for one role of a running job, as if it had no bonds with the others.

#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/place/detail/place_role.hpp>
#include <rackfit/rules/detail/check_shape.hpp>

namespace rackfit::detail {

/// The rules of one of the roles, with `extra` more ranks as what it needs.
[[nodiscard]] inline result<count_rules> rules_for_growth(const state_reader& state,
                                                          std::span<const placement> roles,
                                                          std::size_t role, std::uint32_t extra) {
    if (role >= roles.size()) return invalid("role: the job has no role ", role);
    if (auto valid = check_outlines(state, roles); !valid) return valid.error();
    request whole = roles[role].request;
    if (whole.portion) return invalid("portion: a part of a node cannot grow");
    if (extra == 0 || extra > max_nodes || extra % whole.ranks_per_step() != 0) {
        return invalid("extra: must be a multiple of ", whole.ranks_per_step(), ", from 1 to ",
                       max_nodes);
    }
    whole.nodes += extra;
    auto rule = resolve(state.shape, whole);
    if (rule) rule->least = rule->need = extra / rule->slice * rule->unit;
    return rule;
}

[[nodiscard]] inline result<access> access_for_growth(const state_reader& state,
                                                      std::span<const placement> roles,
                                                      const place_options& options) {
    auto allowed = access_for(state, options.hold, options.now, duration_of(roles));
    if (allowed) allowed->own = roles;
    return allowed;
}

[[nodiscard]] inline result<proposal, refusal> grow_role(const state_view& view,
                                                         std::span<const placement> roles,
                                                         std::size_t role, std::uint32_t extra,
                                                         const place_options& options) {
    const auto rule = rules_for_growth(view.state(), roles, role, extra);
    if (!rule) return rule.error();
    const auto allowed = access_for_growth(view.state(), roles, options);
    if (!allowed) return allowed.error();
    const state_view others = view.without(roles);
    return place_role({others, roles[role].request, *allowed}, *rule, &roles[role], options);
}

}  // namespace rackfit::detail
