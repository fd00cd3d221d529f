#pragma once

/// \file
/// Whether to make room for a job now, or to let room come by itself.

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/operate/detail/waiting.hpp>

namespace rackfit {

/// A plan, and whether it is better left for now. Losses are node-seconds.
template <key JobId>
struct basic_advice {
    /// The cheapest plan now. Carry it out, unless there is a time to wait for.
    basic_defrag_plan<JobId> plan{};

    /// Ask again then, and whenever a job ends meanwhile. The job may fit by then, or need fewer
    /// moves.
    std::optional<std::int64_t> wait_until{};

    /// The plan's restarts, and the work since the last checkpoint of each job that has a
    /// `checkpoint_interval`.
    std::int64_t plan_loss = 0;

    /// What following the advice is expected to lose: the job's nodes while it waits, as many again
    /// for the queue behind it, and the moves that are left then.
    std::int64_t expected_loss = 0;

    friend bool operator==(const basic_advice&, const basic_advice&) = default;
};

/// Advice on a `cluster`.
using advice = basic_advice<std::uint64_t>;

/// Plans room for a job, and weighs that plan against waiting. It changes nothing.
///
/// It draws a few futures for the running jobs that have a start and a duration, and plans again at
/// a few times in each: when jobs are due to end or to save their work. So it may advise waiting
/// for some jobs and then moving others. It is a heuristic, but never advises a wait that would
/// lose more than the plan.
///
/// **Cost:** one `plan_defrag`, and up to about a hundred more of a million steps at most, and no
/// more than the budget.
///
/// \return As `plan_defrag`; also `invalid` if the options lack `now`.
template <job_occupancy State, defrag_goal Goal = request, planning_policy<State> Policy>
    requires(!std::same_as<Goal, drain> && !std::same_as<Goal, consolidate>)
[[nodiscard]] result<basic_advice<typename State::job_id>, refusal> wait_or_move(
    const State& state, const Goal& goal, const Policy& policy, const defrag_options& options,
    const waiting_terms& terms = {}) {
    using namespace detail::defrag;
    if (!options.now) return detail::invalid("now: waiting cannot be weighed without the time");
    if (!detail::is_time(terms.restart)) return detail::not_a_time("restart");
    if (terms.estimate_error > 1000) return detail::invalid("estimate_error: must be 0 to 1000");
    detail::job_context host{state, policy};
    const auto target = objective_for(host.state, goal, options.now);
    if (!target) return target.error();
    detail::meter work{options.budget};
    auto present = plan_for(host.view, host.jobs, *target, options, work);
    if (!present) return present.error();

    detail::wait_estimator estimator{host.view, host.jobs, *target, options, terms};
    const auto wait = estimator.best_wait(*present, work);
    const std::int64_t loss = estimator.loss_of(*present, *options.now);
    return basic_advice<typename State::job_id>{*named(std::move(present), host.jobs.list()),
                                                wait ? std::optional{wait->until} : std::nullopt,
                                                loss, wait ? wait->loss : loss};
}

/// `wait_or_move` by best fit, with the costs that the jobs state.
template <job_occupancy State, defrag_goal Goal = request>
[[nodiscard]] result<basic_advice<typename State::job_id>, refusal> wait_or_move(
    const State& state, const Goal& goal, const defrag_options& options,
    const waiting_terms& terms = {}) {
    return wait_or_move(state, goal, host_policy<>{}, options, terms);
}

}  // namespace rackfit
