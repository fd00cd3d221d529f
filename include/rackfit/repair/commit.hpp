#pragma once

/// \file
/// Entering a repair in a state.

#include <rackfit/defrag/detail/steps/carry_out.hpp>
#include <rackfit/repair/plan.hpp>
#include <rackfit/rules/detail/promotion.hpp>

namespace rackfit {

namespace detail {

/// The shortcut for the usual repair: the job, if all that the plan does is to put the rank of one
/// failed node on a spare of its own.
template <indexed_occupancy State>
[[nodiscard, gnu::flatten]] const basic_job<typename State::job_id>* job_to_promote(
    const State& state, const basic_repair_plan<typename State::job_id>& plan) {
    if (plan.failed.size() != 1 || plan.repairs.size() != 1 || !plan.steps.empty() ||
        !plan.reclaimed_from.empty())
        return nullptr;
    const auto& repair = plan.repairs.front();
    const auto* const job = state.find_job(repair.job);
    if (job == nullptr || job->roles != repair.from) return nullptr;
    const auto swap = as_promotion(state, repair.from, repair.to);
    const bool is_all = swap && repair.from[0].nodes[swap->rank] == plan.failed[0] &&
                        !state.is(plan.failed[0], node_flag::spare);
    return is_all ? job : nullptr;
}

[[nodiscard]] inline error has_changed(const job_reader& jobs, job_number job) {
    return conflict(jobs.name(job), " has changed");
}

/// Adds the evicted borrowers and the mended jobs to a change.
template <changeable_occupancy State>
[[nodiscard]] result<> add_repairs(state_change<State>& change,
                                   const basic_repair_plan<typename State::job_id>& plan) {
    job_adaptor<State>& jobs = change.jobs();
    for (const auto& borrower : plan.reclaimed_from) {
        const auto job = jobs.find(borrower.id);
        if (!job) continue;
        if (jobs.roles(*job) != borrower.roles) return has_changed(jobs, *job);
        change.edit(*job).roles.clear();
    }
    for (const auto& repair : plan.repairs) {
        if (repair.from == repair.to) continue;
        const auto job = jobs.find(repair.job);
        if (!job)
            return jobs.fault() ? conflict("there is no job ", quote(repair.job)) : jobs.fault();
        if (jobs.roles(*job) != repair.from) return has_changed(jobs, *job);
        if (repair.to.empty()) return invalid(jobs.name(*job), " cannot change its roles");
        change.edit(*job).roles = repair.to;
    }
    return {};
}

template <changeable_occupancy State>
[[gnu::noinline]] result<> commit_repair(State& state,
                                         const basic_repair_plan<typename State::job_id>& plan) {
    state_change change{state, {.reserve = true}, plan.time};
    if (auto valid = change.set(node_flag::down, plan.failed); !valid) return valid;
    if (auto added = add_repairs(change, plan); !added) return added;
    job_adaptor<State>& jobs = change.jobs();
    for (const auto& step : plan.steps) {
        const auto job = jobs.find(step.job);
        if (!job) continue;
        if (change.edit(*job).roles != step.from) return has_changed(jobs, *job);
        if (!jobs.terms(*job).movable) return conflict(jobs.name(*job), " is pinned");
        defrag::apply_step(change.edit(*job), step, plan.time);
    }
    for (const node_id node : plan.failed) {
        const auto keeper = jobs.keeper(node);
        if (!keeper) continue;
        for (placement& role : change.edit(*keeper).roles)
            drop_spares(role, [&](node_id spare) { return spare == node; });
    }
    return change.apply();
}

}  // namespace detail

/// Commits a repair, all or nothing: the failed nodes go down, and cease to be spares; borrowers
/// are evicted; the steps are taken as done; and the jobs get their new nodes. A job that stays
/// blocked keeps its failed ones.
///
/// It is a `conflict` if a job that the plan changes has changed since, or a node that it takes
/// has. Changes elsewhere do not matter, nor does a borrower that has left already.
template <changeable_occupancy State>
result<> commit(State& state, const basic_repair_plan<typename State::job_id>& plan) {
    if constexpr (indexed_occupancy<State>) {
        if (const auto* job = detail::job_to_promote(state, plan)) {
            return detail::atomically(state, [&] {
                auto done = detail::outcome_of<State>(
                    [&] { return state.record(job->id, plan.repairs[0].to, job->terms); });
                return done ? detail::outcome_of<State>(
                                  [&] { return state.set_down(plan.failed[0], true); })
                            : done;
            });
        }
    }
    return detail::commit_repair(state, plan);
}

}  // namespace rackfit
