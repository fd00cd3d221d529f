#pragma once

/// \file
/// A gang as the roles of one job.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/rules/resolve.hpp>

namespace rackfit {
namespace detail {

/// Adds the limits to a request as bonds of this number. A fault names the gang's own field.
[[nodiscard]] inline result<> add_bonds(const tree& shape, std::uint32_t number,
                                        const std::string& within,
                                        const std::vector<span_limit>& at_most, request& role) {
    if (auto valid = resolve(shape, {.within = within, .at_most = at_most}); !valid) {
        return invalid(number == 0 ? "" : "replica_", valid.error().message());
    }
    if (!within.empty()) role.bonds.push_back({number, within, 1});
    for (const span_limit& each : at_most) role.bonds.push_back({number, each.level, each.domains});
    return {};
}

/// Adds what a gang asks of a role of the replica with this number.
[[nodiscard]] inline result<> add_gang_rules(const tree& shape, const gang& wanted,
                                             std::uint32_t number, request& role) {
    auto bonded = add_bonds(shape, 0, wanted.within, wanted.at_most, role);
    if (bonded)
        bonded = add_bonds(shape, number, wanted.replica_within, wanted.replica_at_most, role);
    if (!bonded) return bonded;
    if (keeps_to_one_fabric(shape, {.at_most = wanted.at_most}))
        role.bonds.push_back({0, shape.name(level_id{0}), 1});
    role.replicas_per = wanted.replicas_per;
    role.replica = wanted.replicas_per.empty() ? 0 : number;
    if (auto valid = resolve(shape, role); !valid) return valid.error();
    return {};
}

}  // namespace detail

/// The gang as a job keeps it: its roles, replica by replica, with its limits in them as bonds.
/// Bond 0 is the whole job, and bond `n` is replica `n`, counted from 1. It is `invalid`, naming
/// the field, if a role or a limit is, or if the gang is beyond `max_roles` or `max_nodes`.
/// O(roles * replicas).
[[nodiscard]] inline result<std::vector<request>> requests_of(const tree& shape,
                                                              const gang& wanted) {
    using detail::invalid;
    std::vector<request> replica;
    std::uint64_t nodes = 0;
    for (std::size_t number = 0; number < wanted.roles.size(); ++number) {
        const request& role = wanted.roles[number];
        if (role.nodes == 0) continue;
        const auto rule = detail::resolve(shape, role);
        if (!rule) return invalid("roles[", number, "].", rule.error().message());
        if (!role.bonds.empty() || !role.replicas_per.empty())
            return invalid("roles[", number,
                           "]: a role of a gang has no bonds or replicas_per of its own");
        nodes += rule->need;
        replica.push_back(role);
    }
    if (replica.empty()) return invalid("roles: one at least must have nodes");
    if (wanted.replicas == 0 || wanted.replicas > max_roles / replica.size()) {
        return invalid("replicas: must be at least 1, and make at most ", max_roles, " roles");
    }
    if (nodes * wanted.replicas > max_nodes)
        return invalid("roles: they have more than ", max_nodes, " nodes");

    std::vector<request> all;
    for (std::uint32_t number = 1; number <= wanted.replicas; ++number) {
        for (request role : replica) {
            if (auto valid = detail::add_gang_rules(shape, wanted, number, role); !valid)
                return valid.error();
            all.push_back(std::move(role));
        }
    }
    return all;
}

namespace detail {

/// The same; and `invalid` if a role needs what the state cannot tell.
[[nodiscard]] inline result<std::vector<request>> requests_of(const state_reader& state,
                                                              const gang& wanted) {
    for (std::size_t role = 0; role < wanted.roles.size(); ++role) {
        if (wanted.roles[role].nodes == 0) continue;
        if (const auto valid = resolve(state, wanted.roles[role]); !valid)
            return invalid("roles[", role, "].", valid.error().message());
    }
    if (auto valid = resolve(state, {.replicas_per = wanted.replicas_per, .replica = 1}); !valid)
        return valid.error();
    return rackfit::requests_of(state.shape, wanted);
}

}  // namespace detail
}  // namespace rackfit
