#pragma once

/// \file
/// Changing the rules of a running job.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/damage.hpp>
#include <rackfit/rules/state_change.hpp>

namespace rackfit {

namespace detail {

/// The role under new rules, without the spares that those refuse or no longer ask for.
[[nodiscard]] inline result<placement> under_rules(const state_view& view, placement role,
                                                   const request& rules) {
    if (auto valid = resolve(view.state(), rules); !valid) return valid.error();
    if (rules.nodes != role.request.nodes) return invalid("nodes: grow the job, or release some");
    if (rules.portion != role.request.portion)
        return invalid("portion: that of a running job cannot change");
    if (rules.borrow != role.request.borrow)
        return invalid("borrow: that of a running job cannot change");
    role.request = rules;
    const std::vector<node_id> refused = refused_nodes(view, rules, role.spares);
    drop_spares(role, [&](node_id node) { return std::ranges::count(refused, node) > 0; });
    trim_spares(view.shape(), role);
    return role;
}

}  // namespace detail

/// Gives each role of a running job a new request. No rank moves; spares that the new rules refuse
/// are let go, and `top_up` finds any that they ask for. O(n log n) for n nodes.
///
/// \return The slices of the job that are now damaged, for `plan_repair`. It is `invalid` if there
/// is no such job, or a request is, or differs in its size, `portion` or `borrow`.
template <changeable_occupancy State>
result<std::vector<basic_damaged_slice<typename State::job_id>>> edit_rules(
    State& state, const typename State::job_id& id, std::span<const request> rules) {
    detail::job_context host{std::as_const(state)};
    const auto number = host.jobs.find(id);
    if (!host.jobs.fault()) return host.jobs.fault().error();
    if (!number) return detail::invalid("there is no job ", detail::quote(id));

    auto job = host.jobs[*number];
    if (rules.size() != job.roles.size())
        return detail::invalid("roles: the job has ", job.roles.size());
    host.view.take_out(job.roles);
    for (std::size_t at = 0; at < rules.size(); ++at) {
        auto role = detail::under_rules(host.view, job.roles[at], rules[at]);
        if (!role) return role.error();
        job.roles[at] = std::move(*role);
    }
    if (auto valid = detail::check_outlines(host.state, job.roles); !valid) return valid.error();
    host.view.put_in(job.roles);

    std::vector<basic_damaged_slice<typename State::job_id>> damaged;
    detail::add_damage(host.view, job, damaged);
    const auto recorded =
        detail::outcome_of<State>([&] { return state.record(job.id, job.roles, job.terms); });
    if (!recorded) return recorded.error();
    return damaged;
}

}  // namespace rackfit
