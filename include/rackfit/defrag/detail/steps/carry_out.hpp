#pragma once

/// \file
/// The changes that carrying out a plan makes to a state.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/defrag/detail/steps/arrivals.hpp>
#include <rackfit/defrag/detail/steps/claimed_nodes.hpp>
#include <rackfit/defrag/execution.hpp>
#include <rackfit/rules/state_change.hpp>

namespace rackfit::detail::defrag {

/// Enters a step that is done in its job. A moved job has saved its work, and pays on its first
/// step. A plan that was given no time must not set back one that the job has already.
template <key JobId>
void apply_step(basic_job<JobId>& job, const basic_step<JobId>& step, seconds now) {
    job_terms& terms = job.terms;
    const move_record last = terms.last_move.value_or(move_record{});
    const std::int64_t time = std::max(now.value_or(0), last.time);
    terms.last_move = {time,
                       step.kind == step_kind::resume && terms.last_move ? last.cost : step.cost};
    if (terms.checkpoint) terms.checkpoint = std::max(*terms.checkpoint, time);
    job.roles = step.to;
}

/// Adds the end of a plan to a change: the waiting jobs start, and what was drained is cordoned.
template <changeable_occupancy State>
[[nodiscard]] result<> reach_target(
    state_change<State>& change, const basic_defrag_plan<typename State::job_id>& plan,
    const std::vector<basic_arrival<typename State::job_id>>& arrivals) {
    if (auto valid = check_newcomers(change.jobs(), plan, arrivals); !valid) return valid;
    for (std::size_t at = 0; at < arrivals.size(); ++at) {
        const auto roles = plan.roles_awaited(at);
        change.start({arrivals[at].id, {roles.begin(), roles.end()}, arrivals[at].terms});
    }
    change.set_cordon_reason(plan.reason);
    return change.set(node_flag::cordoned, plan.drained);
}

/// The hold on a plan's target and destinations. Two holds may not share a node at one time. So if
/// the plan uses nodes outside the period of their hold, its own lasts only while that one does
/// not; and it leaves out nodes that are held meanwhile, as one that it drains may be.
template <key JobId>
[[nodiscard]] hold hold_for(const state_reader& state, const basic_defrag_plan<JobId>& plan,
                            const std::string& name) {
    node_set nodes{state.shape.nodes()};
    const auto add = [&](const placement& role) {
        for_each_claimed(state.shape, role, [&](node_id node) { nodes.insert(node); });
    };
    std::ranges::for_each(plan.placements, add);
    add(plan.opened);
    for (const auto& step : plan.steps) std::ranges::for_each(step.to, add);

    period during;
    for (const hold& other : state.holds()) {
        const auto is_used = [&](node_id node) {
            return nodes.range().contains(node) && nodes.contains(node);
        };
        if (!plan.time || std::ranges::none_of(other.nodes, is_used) || other.name == name)
            continue;
        if (other.during.until <= *plan.time)
            during.from = std::max(during.from, other.during.until);
        if (other.during.from > *plan.time)
            during.until = std::min(during.until, other.during.from);
    }
    nodes.insert(plan.drained);
    for (const hold& other : state.holds()) {
        if (other.name != name && other.during.overlaps(during)) nodes.erase(other.nodes);
    }
    return {name, nodes.to_vector(), during};
}

[[nodiscard]] inline result<const hold*> hold_of(const state_reader& state,
                                                 const std::string& name) {
    if (const hold* found = state.find_hold(name)) return found;
    return conflict("the plan ", quote(name), " has ended, or its hold was released");
}

/// The hold of an execution that still has a purpose.
template <job_occupancy State>
[[nodiscard]] result<const hold*> hold_if_wanted(
    const state_reader& state, job_adaptor<State>& jobs,
    const basic_execution<typename State::job_id>& run) {
    auto held = hold_of(state, run.name);
    const auto running = held ? first_running(jobs, run.arrivals) : std::nullopt;
    if (!running) return held;
    return conflict(jobs.name(*running), ", which the plan is for, has started elsewhere");
}

}  // namespace rackfit::detail::defrag
