#pragma once

/// \file
/// More nodes for one role of a running job, as if it had no bonds with the others.

#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/place/detail/place_role.hpp>

namespace rackfit::detail {

/// The rules of one of the roles, with `extra` more ranks as what it needs.
[[nodiscard]] inline result<count_rules> rules_for_growth(const tree& shape,
                                                          std::span<const placement> roles,
                                                          std::size_t role, std::uint32_t extra) {
    if (role >= roles.size()) return invalid("role: the job has no role ", role);

    request whole = roles[role].request;

    if (extra == 0 || extra > max_nodes || extra % whole.ranks_per_step() != 0) {
        return invalid("extra: must be a multiple of ", whole.ranks_per_step(), ", from 1 to ",
                       max_nodes);
    }
    whole.nodes += extra;
    auto rule = resolve(shape, whole);
    if (!rule) return rule;
    rule->least = rule->need = extra / rule->slice * rule->unit;
    rule->start_from(shape, roles[role]);
    return rule;
}

/// The roles are `allowed.own`.
template <class>
result<proposal, refusal> grow_role(const state_view& view, const access& allowed, std::size_t role,
                                    std::uint32_t extra, const place_options& options) {
    const auto rule = rules_for_growth(view.shape(), allowed.own, role, extra);
    if (!rule) return rule.error();
    const state_view others = view.without(allowed.own);
    return place_role({others, allowed.own[role].request, allowed}, *rule, &allowed.own[role],
                      options);
}

}  // namespace rackfit::detail
