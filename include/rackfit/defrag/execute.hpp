#pragma once

/// \file
/// Carrying out a plan. The loop is the host's:
///
/// \code
/// auto run = take(cluster, plan, "room for training", {{job}}).value();
/// for (;;) {
///     const auto steps = next_steps(cluster, run);
///     if (steps && steps->empty()) break;
///     if (!steps && !replan(cluster, run)) return host.requeue(abandon(cluster, run));
///     for (const auto& step : steps.value_or({})) report(cluster, run, step, host.run(step));
/// }
/// finish(cluster, run);
/// \endcode
///
/// A call that fails changes neither the cluster nor the execution.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/check.hpp>
#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/detail/carry_out.hpp>
#include <rackfit/defrag/detail/retarget.hpp>
#include <rackfit/defrag/plan_defrag.hpp>

namespace rackfit {

/// Begins to carry out a plan: its target and its destinations are held under `name`, so that no
/// other job lands there. `arrivals` are the jobs that `finish` is to start; with none, the room
/// stays free.
///
/// \return `conflict` if the plan has gone stale, though a change that it does not rely on is none;
/// or `invalid` if the name is in use, or an arrival could not start.
template <key JobId, labelled_tree Topology>
[[nodiscard]] result<basic_execution<JobId>> take(basic_cluster<JobId, Topology>& cluster,
                                                  basic_defrag_plan<JobId> plan, std::string name,
                                                  std::vector<basic_arrival<JobId>> arrivals = {}) {
    if (auto valid = check(cluster, plan); !valid) return valid.error();
    if (auto valid = detail::defrag::check_newcomers(cluster, plan, arrivals); !valid)
        return valid.error();
    if (auto held = detail::defrag::hold_for(cluster, plan, name); !held) return held.error();
    return basic_execution<JobId>{
        .name = std::move(name), .rest = std::move(plan), .arrivals = std::move(arrivals)};
}

/// The steps that may start now, all at once; none when the target is reached. A step is listed
/// until it is reported, and the steps of a job that has ended are dropped.
///
/// It first checks all the rest of the plan, so that nobody is disturbed in vain. A `conflict`
/// means that this no longer works: report the steps that are under way, then `replan`.
template <key JobId, labelled_tree Topology>
[[nodiscard]] result<std::vector<basic_step<JobId>>> next_steps(
    const basic_cluster<JobId, Topology>& cluster, const basic_execution<JobId>& run) {
    const auto held = detail::defrag::hold_if_wanted(cluster, run);
    if (!held) return held.error();
    if (run.derailed) return detail::conflict("a step has failed or been declined");
    basic_execution<JobId> live = run;
    detail::defrag::strike_ended(cluster, live);
    if (auto valid = detail::audit::replay{cluster, live.rest, *held}.run(); !valid)
        return valid.error();
    std::erase_if(live.rest.steps,
                  [](const basic_step<JobId>& step) { return !step.after.empty(); });
    return std::move(live.rest.steps);
}

/// Records how a step from `next_steps` went; only its kind and its job are read. `now` becomes the
/// time of the job's last move, and of its checkpoint if it has one; it is the plan's time unless
/// given. A job that has ended is passed over.
///
/// It is a `conflict` if the step is not due, or is `done` on a node that has failed since: report
/// that one as `failed`.
template <key JobId, labelled_tree Topology>
result<> report(basic_cluster<JobId, Topology>& cluster, basic_execution<JobId>& run,
                const basic_step<JobId>& step, step_outcome how,
                std::optional<std::int64_t> now = {}) {
    if (!detail::is_time(now.value_or(0))) return detail::not_a_time("now");
    if (auto held = detail::defrag::hold_of(cluster, run.name); !held) return held.error();
    const auto is_meant = [&](const auto& each) {
        return each.job == step.job && each.kind == step.kind;
    };
    const auto* const job = cluster.find_job(step.job);
    if (job == nullptr) return {};
    basic_execution<JobId> next = run;
    detail::defrag::strike_ended(cluster, next);
    const auto found = std::ranges::find_if(next.rest.steps, is_meant);
    if (found == next.rest.steps.end() || !found->after.empty()) {
        return detail::conflict("no ", step.kind, " of job ", detail::quote(step.job), " is due");
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): striking the step destroys it.
    const basic_step<JobId> due = *found;
    auto changes = cluster.transaction();
    if (how == step_outcome::done) {
        detail::defrag::note_done(next, due, job->terms.owner);
        auto applied =
            detail::defrag::apply_step(cluster, due, run.name, now.value_or(run.rest.time));
        if (!applied) return applied;
    } else if (how == step_outcome::declined &&
               std::ranges::count(next.history.stopped, due.job) > 0) {
        cluster.release(due.job);
    } else {
        detail::defrag::note_setback(next, due, how);
    }
    changes.commit();
    run = std::move(next);
    return {};
}

/// Plans the rest again, towards the same target: the same racks, however cheap others have become.
/// What has been disturbed already counts against the limits. No step may be under way.
///
/// If it is refused, try again later or `abandon` the plan. It is a `conflict` once an arrival has
/// started elsewhere.
template <key JobId, labelled_tree Topology, disruption_cost<JobId> Cost>
result<void, refusal> replan(basic_cluster<JobId, Topology>& cluster, basic_execution<JobId>& run,
                             const Cost& cost, const defrag_options& options = {}) {
    const auto held = detail::defrag::hold_if_wanted(cluster, run);
    if (!held) return held.error();
    basic_execution<JobId> next = run;
    detail::defrag::strike_ended(cluster, next);
    const auto target = detail::defrag::aim_for(cluster, next, *held);
    if (!target) return target.error();
    defrag_options allowed = options;
    allowed.now = std::max(options.now, run.rest.time);
    if (run.rest.gained > 0) allowed.evict_below.reset();
    auto made = detail::defrag::pursue(cluster, *target, cost, allowed);
    if (!made) return made.error();
    if (!run.rest.opened.nodes.empty()) made->opened = made->placements[run.rest.placements.size()];
    made->placements.resize(run.rest.placements.size());
    made->gained = run.rest.gained;
    next.rest = std::move(*made);
    next.derailed = false;

    auto changes = cluster.transaction();
    cluster.release_hold(run.name);
    if (auto again = detail::defrag::hold_for(cluster, next.rest, run.name); !again)
        return again.error();
    changes.commit();
    run = std::move(next);
    return {};
}

/// `replan` with the costs that the jobs state.
template <key JobId, labelled_tree Topology>
result<void, refusal> replan(basic_cluster<JobId, Topology>& cluster, basic_execution<JobId>& run,
                             const defrag_options& options = {}) {
    return replan(cluster, run, stated_cost{}, options);
}

/// Ends an execution that has no steps left: its arrivals start, drained nodes are cordoned, and
/// the hold is released. `now` becomes the `start` of each arrival, and its `checkpoint` if it is
/// movable or has one.
///
/// \return `conflict` if steps are left, or the target is no longer free.
template <key JobId, labelled_tree Topology>
result<> finish(basic_cluster<JobId, Topology>& cluster, const basic_execution<JobId>& run,
                std::optional<std::int64_t> now = {}) {
    if (!detail::is_time(now.value_or(0))) return detail::not_a_time("now");
    const auto steps = next_steps(cluster, run);
    if (!steps) return steps.error();
    if (!steps->empty()) return detail::conflict("the plan has steps left");
    std::vector<basic_arrival<JobId>> arrivals = run.arrivals;
    for (basic_arrival<JobId>& each : arrivals) {
        if (now) each.terms.start = now;
        if (now && (each.terms.movable || each.terms.checkpoint)) each.terms.checkpoint = now;
    }
    auto changes = cluster.transaction();
    auto reached = detail::defrag::reach_target(cluster, run.rest, run.name, arrivals);
    if (reached) changes.commit();
    return reached;
}

/// Gives up, and releases the hold. Jobs that have moved stay where they are. Those that are
/// stopped are released too, and returned for the host to queue again.
template <key JobId, labelled_tree Topology>
std::vector<basic_job<JobId>> abandon(basic_cluster<JobId, Topology>& cluster,
                                      const basic_execution<JobId>& run) {
    std::vector<basic_job<JobId>> stopped;
    auto changes = cluster.transaction();
    if (!cluster.release_hold(run.name)) return stopped;
    for (const JobId& id : run.history.stopped) {
        if (const auto* job = cluster.find_job(id)) stopped.push_back(*job);
        cluster.release(id);
    }
    changes.commit();
    return stopped;
}

}  // namespace rackfit
