#pragma once

/// \file
/// The changes that carrying out a plan makes to what is left of it.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/defrag/detail/steps/claimed_nodes.hpp>
#include <rackfit/defrag/execution.hpp>
#include <rackfit/rules/detail/host/job_adaptor.hpp>

namespace rackfit::detail::defrag {

/// Takes steps out of a plan, as if they were done.
template <key JobId, std::predicate<const basic_step<JobId>&> IsDone>
void drop_steps(basic_defrag_plan<JobId>& plan, IsDone is_done) {
    // For each old step, the new ones that stand for it: itself, or those that it waited for.
    std::vector<std::vector<std::uint32_t>> waited_for;
    std::vector<basic_step<JobId>> left;
    for (basic_step<JobId>& step : plan.steps) {
        std::vector<std::uint32_t> after;
        for (const std::uint32_t earlier : step.after) {
            if (earlier >= waited_for.size())
                after.push_back(unlimited);  // The checker will refuse it.
            else
                std::ranges::copy(waited_for[earlier], std::back_inserter(after));
        }
        sort_unique(after);
        if (is_done(step)) {
            plan.cost -= step.cost;
            plan.lower_bound = excess(plan.lower_bound, step.cost);
            waited_for.push_back(std::move(after));
        } else {
            waited_for.push_back({size32(left)});
            left.emplace_back(std::move(step)).after = std::move(after);
        }
    }
    plan.steps = std::move(left);
}

/// Forgets the jobs that have ended: their nodes are free without any step.
template <job_occupancy State>
[[nodiscard]] basic_execution<typename State::job_id> without_ended(
    job_adaptor<State>& jobs, basic_execution<typename State::job_id> run) {
    const auto has_ended = [&](const auto& id) { return !jobs.find(id); };
    drop_steps(run.rest, [&](const auto& step) { return has_ended(step.job); });
    std::erase_if(run.history.stopped, has_ended);
    return run;
}

template <key JobId>
void note_done(basic_execution<JobId>& run, const basic_step<JobId>& done,
               const std::string& owner) {
    basic_history<JobId>& past = run.history;
    if (std::erase(past.stopped, done.job) == 0) past.paid.push_back({done.job, owner, done.cost});
    if (done.kind == step_kind::stop) past.stopped.push_back(done.job);
    drop_steps(run.rest,
               [&](const auto& step) { return step.job == done.job && step.kind == done.kind; });
}

template <key JobId>
void note_setback(basic_execution<JobId>& run, const basic_step<JobId>& step, step_outcome how) {
    basic_history<JobId>& past = run.history;
    const std::size_t before = past.avoided.size();
    if (how == step_outcome::failed && step.kind != step_kind::shrink) {
        for_each_arrival(step.from, step.to, [&](node_id node) { past.avoided.push_back(node); });
    }
    if (past.avoided.size() == before) past.exempt.push_back(step.job);
    run.derailed = true;
}

/// The history as the planner takes it. A job that has ended has paid all the same.
template <job_occupancy State>
[[nodiscard]] basic_history<job_number> numbered(
    job_adaptor<State>& jobs, const basic_history<typename State::job_id>& past) {
    const auto number_of = [&](const auto& id) { return jobs.find(id).value_or(unlimited); };
    basic_history<job_number> out{.avoided = past.avoided};
    std::ranges::transform(past.stopped, std::back_inserter(out.stopped), number_of);
    std::ranges::transform(past.exempt, std::back_inserter(out.exempt), number_of);
    for (const auto& [job, owner, cost] : past.paid)
        out.paid.push_back({number_of(job), owner, cost});
    return out;
}

}  // namespace rackfit::detail::defrag
