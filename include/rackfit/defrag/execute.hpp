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
/// A call that fails changes neither the state nor the execution.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/detail/steps/progress.hpp>
#include <rackfit/defrag/plan_defrag.hpp>

namespace rackfit {

/// A plan under way on a state.
template <job_occupancy State>
using execution_on = basic_execution<typename State::job_id>;

/// Begins to carry out a plan: its target and its destinations are held under `name`, so that no
/// other job lands there. `arrivals` are the jobs that `finish` is to start; with none, the room
/// stays free.
///
/// \return `conflict` if the plan has gone stale, though a change that it does not rely on is none;
/// or `invalid` if the name is in use, or an arrival could not start.
template <reservable_occupancy State>
[[nodiscard]] result<execution_on<State>> take(
    State& state, basic_defrag_plan<typename State::job_id> plan, std::string name,
    std::vector<basic_arrival<typename State::job_id>> arrivals = {}) {
    detail::job_context host{std::as_const(state)};
    if (auto valid = detail::checker::replay{host, plan, nullptr}.run(); !valid)
        return valid.error();
    if (auto valid = detail::defrag::check_newcomers(host.jobs, plan, arrivals); !valid)
        return valid.error();
    if (auto valid = detail::check_hold_name(host.state, name); !valid) return valid.error();
    const auto held = detail::outcome_of<State>(
        [&] { return state.add_hold(detail::defrag::hold_for(host.state, plan, name)); });
    if (!held) return held.error();
    return execution_on<State>{
        .name = std::move(name), .rest = std::move(plan), .arrivals = std::move(arrivals)};
}

/// The steps that may start now, all at once; none when the target is reached. A step is listed
/// until it is reported, and the steps of a job that has ended are dropped.
///
/// It first checks all the rest of the plan, so that nobody is disturbed in vain. A `conflict`
/// means that this no longer works: report the steps that are under way, then `replan`. Holds are
/// judged as of `now`, which is the plan's time unless given.
template <reservable_occupancy State>
[[nodiscard]] result<std::vector<basic_step<typename State::job_id>>> next_steps(
    const State& state, const execution_on<State>& run, std::optional<std::int64_t> now = {}) {
    if (!detail::is_time(now.value_or(0))) return detail::not_a_time("now");
    detail::job_context host{state};
    const auto held = detail::defrag::hold_if_wanted(host.state, host.jobs, run);
    if (!held) return held.error();
    if (run.derailed) return detail::conflict("a step has failed or been declined");
    auto rest = detail::defrag::without_ended(host.jobs, run).rest;
    rest.time = std::max(rest.time, now);
    if (auto valid = detail::checker::replay{host, rest, *held}.run(); !valid) return valid.error();
    std::erase_if(rest.steps, [](const auto& step) { return !step.after.empty(); });
    return std::move(rest.steps);
}

/// Records how a step from `next_steps` went; only its kind and its job are read. `now` becomes the
/// time of the job's last move, and of its checkpoint if it has one; it is the plan's time unless
/// given. A job that has ended is passed over.
///
/// It is a `conflict` if the step is not due, or is `done` on a node that has failed since: report
/// that one as `failed`.
template <reservable_occupancy State>
result<> report(State& state, execution_on<State>& run,
                const basic_step<typename State::job_id>& step, step_outcome how,
                std::optional<std::int64_t> now = {}) {
    if (!detail::is_time(now.value_or(0))) return detail::not_a_time("now");
    if (!now) now = run.rest.time;
    detail::state_change change{state, {}, now};
    const auto held = detail::defrag::hold_of(change.view().state(), run.name);
    if (!held) return held.error();
    change.ignore_holds();  // The host has acted already.
    const auto job = change.jobs().find(step.job);
    if (!job) return change.jobs().fault();
    execution_on<State> next = detail::defrag::without_ended(change.jobs(), run);
    const auto found = std::ranges::find_if(next.rest.steps, [&](const auto& each) {
        return each.job == step.job && each.kind == step.kind;
    });
    if (found == next.rest.steps.end() || !found->after.empty()) {
        return detail::conflict("no ", step.kind, " of job ", detail::quote(step.job), " is due");
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): dropping the step destroys it.
    const auto due = *found;
    if (how == step_outcome::done) {
        if (change.jobs().roles(*job) != due.from)
            return detail::conflict(change.jobs().name(*job), " has changed");
        detail::defrag::note_done(next, due, change.jobs().terms(*job).owner);
        detail::defrag::apply_step(change.edit(*job), due, now);
    } else if (how == step_outcome::declined &&
               std::ranges::count(next.history.stopped, due.job) > 0) {
        change.edit(*job).roles.clear();
    } else {
        detail::defrag::note_setback(next, due, how);
    }
    auto applied = change.apply();
    if (applied) run = std::move(next);
    return applied;
}

/// Plans the rest again, towards the same target: the same racks, however cheap others have become.
/// What has been disturbed already counts against the limits. No step may be under way.
///
/// If it is refused, try again later or `abandon` the plan. It is a `conflict` once an arrival has
/// started elsewhere.
template <reservable_occupancy State, planning_policy<State> Policy>
result<void, refusal> replan(State& state, execution_on<State>& run, const Policy& policy,
                             defrag_options options = {}) {
    using namespace detail::defrag;
    detail::job_context host{std::as_const(state), policy};
    const auto held = hold_if_wanted(host.state, host.jobs, run);
    if (!held) return held.error();
    if (auto read = host.jobs.read_all(); !read) return read.error();
    options.now = std::max(options.now, run.rest.time);
    if (run.rest.gained > 0) forbid_evictions(options);
    detail::meter work{options.budget};
    auto target = objective_for(host.view, run.rest, *held, options.now);
    if (!target) return target.error();
    target->past = numbered(host.jobs, run.history);
    auto made = named(plan_for(host.view, host.jobs, *target, options, work), host.jobs.list());
    if (!made) return made.error();
    if (!run.rest.opened.nodes.empty()) made->opened = made->placements[run.rest.placements.size()];
    made->placements.resize(run.rest.placements.size());
    made->gained = run.rest.gained;
    execution_on<State> next = without_ended(host.jobs, run);
    next.rest = std::move(*made);
    next.derailed = false;

    hold again = hold_for(host.state, next.rest, run.name);
    const auto replaced = detail::atomically(state, [&] {
        state.release_hold(run.name);
        return detail::outcome_of<State>([&] { return state.add_hold(std::move(again)); });
    });
    if (!replaced) return replaced.error();
    run = std::move(next);
    return {};
}

/// `replan` by best fit, with the costs that the jobs state.
template <reservable_occupancy State>
result<void, refusal> replan(State& state, execution_on<State>& run,
                             const defrag_options& options = {}) {
    return replan(state, run, host_policy<>{}, options);
}

/// Ends an execution that has no steps left: its arrivals start, drained nodes are cordoned, and
/// the hold is released. `now` becomes the `start` of each arrival, and its `checkpoint` if it is
/// movable or has one.
///
/// \return `conflict` if steps are left, or the target is no longer free.
template <reservable_occupancy State>
result<> finish(State& state, const execution_on<State>& run,
                std::optional<std::int64_t> now = {}) {
    const auto steps = next_steps(state, run, now);
    if (!steps) return steps.error();
    if (!steps->empty()) return detail::conflict("the plan has steps left");
    auto arrivals = run.arrivals;
    for (auto& each : arrivals) {
        if (now) each.terms.start = now;
        if (now && (each.terms.movable || each.terms.checkpoint)) each.terms.checkpoint = now;
    }
    detail::state_change change{state, {}, now ? now : run.rest.time};
    change.allow_hold(change.view().state().find_hold(run.name));
    if (auto valid = detail::defrag::reach_target(change, run.rest, arrivals); !valid) return valid;
    return detail::atomically(state, [&] {
        auto applied = change.apply();
        if (applied) state.release_hold(run.name);
        return applied;
    });
}

/// Gives up, and releases the hold. Jobs that have moved stay where they are. Those that are
/// stopped are released too, and returned for the host to queue again.
template <reservable_occupancy State>
std::vector<basic_job<typename State::job_id>> abandon(State& state,
                                                       const execution_on<State>& run) {
    std::vector<basic_job<typename State::job_id>> stopped;
    if (detail::state_adaptor{std::as_const(state)}.find_hold(run.name) == nullptr) return stopped;
    if (!run.history.stopped.empty()) {
        for (const auto& job : state.jobs()) {
            if (std::ranges::count(run.history.stopped, job.id) > 0) stopped.push_back(job);
        }
    }
    std::ignore = detail::atomically(state, [&] {
        state.release_hold(run.name);
        for (const auto& job : stopped) state.release(job.id);
        return result<>{};
    });
    return stopped;
}

}  // namespace rackfit
