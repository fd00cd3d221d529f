#pragma once

/// \file
/// More nodes for one role of a running gang.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <rackfit/place/detail/bonded.hpp>
#include <rackfit/place/detail/roster.hpp>
#include <rackfit/place/grow.hpp>

namespace rackfit {
namespace detail {

/// Whether one of the roles can have the `rule.need` more nodes, of those `usable`, within the
/// bonds of all. If so, and `grown` is not null, they are added to that.
[[nodiscard]] inline fit grow_within_bonds(const tree& shape, const role_list& roles,
                                           std::size_t role, const rules& rule, node_set usable,
                                           meter& work, placement* grown = nullptr) {
    std::vector<part> parts;
    for (const placement& each : roles) {
        parts.push_back(settled_part(shape, each));
        for (const node_id node : parts.back().members) usable.erase(node);
    }
    parts[role].rule = rule;
    const site offer = open_site(shape, rack_level(shape), usable);
    std::vector<std::vector<node_id>> nodes;
    const fit verdict = place_jointly(offer, parts, work, &nodes);
    if (verdict != fit::yes || grown == nullptr) return verdict;
    const std::size_t first = grown->nodes.size();
    std::ranges::sort(nodes[role]);
    std::ranges::copy(nodes[role], std::back_inserter(grown->nodes));
    set_spares_aside(shape, rule, first, *grown);
    grown->request.nodes = size32(grown->nodes);
    return verdict;
}

}  // namespace detail

/// `grow` for one of the roles of a job, which keeps the bonds between them. The role takes only
/// nodes that it could take alone: none in another role's exclusive domain.
///
/// If the least span would break a bond, any nodes that keep them all are taken, and the result is
/// not `optimal`.
template <occupancy State>
[[nodiscard]] result<proposal, refusal> grow(const State& state, const role_list& roles,
                                             std::size_t role, std::uint32_t extra,
                                             const place_options& options = {}) {
    const tree& shape = state.tree();
    if (role >= roles.size()) return detail::invalid("role: the job has no role ", role);
    for (const placement& each : roles) {
        if (auto valid = detail::check_outline(shape, each); !valid) return valid.error();
    }
    const request& wanted = roles[role].request;
    const auto rule = detail::rules_for_growth(shape, roles[role], extra);
    if (!rule) return rule.error();

    auto alone = detail::attempt(state, wanted, &roles[role], *rule, best_fit{}, options);
    if (!alone) return alone;
    role_list grown = roles;
    grown[role] = *alone;
    // A role that borrows may have been offered a spare of another.
    if (detail::broken_bond(shape, grown) == nullptr && !detail::repeated_node(all_nodes(grown)))
        return alone;

    const auto allowed = detail::access_for(state, wanted, options.hold, options.now);
    detail::meter work{options.budget};
    proposal bonded{roles[role], false};
    const detail::fit verdict = detail::grow_within_bonds(
        shape, roles, role, *rule,
        detail::eligible_nodes(state, wanted, *allowed, all_nodes(bonded)), work, &bonded);
    if (verdict == detail::fit::yes) return bonded;
    if (detail::grow_within_bonds(shape, roles, role, *rule,
                                  detail::selected_nodes(state, wanted.selector),
                                  work) == detail::fit::no) {
        return error{status::impossible,
                     "the job's bonds would leave the role no room to grow on an empty cluster"};
    }
    if (verdict == detail::fit::no) {
        return error{status::blocked,
                     "the role could grow alone, but not beside the job's other roles and within "
                     "their bonds"};
    }
    return error{status::unknown,
                 "the search ran out of budget before the role fitted within the job's bonds"};
}

}  // namespace rackfit
