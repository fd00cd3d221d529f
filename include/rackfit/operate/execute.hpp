#pragma once

/// \file
/// Carrying out several plans at once. Here `take`, `finish` and `abandon` keep a `basic_plan_list`
/// in step with the state; `find_plan` gives a plan to `next_steps`, `report` and `replan`.
///
/// A call that fails changes neither the state nor the list, even if memory runs out.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/operate/plan_list.hpp>

namespace rackfit {
namespace detail {

[[nodiscard]] inline error no_such_plan(std::string_view name) {
    return invalid("there is no plan ", quote(name));
}

/// \pre `run` is an element of `plans`.
template <key JobId>
basic_execution<JobId> extract_plan(basic_plan_list<JobId>& plans,
                                    const basic_execution<JobId>& run) {
    const auto position = plans.begin() + (&run - plans.data());
    basic_execution<JobId> extracted = std::move(*position);
    plans.erase(position);
    return extracted;
}

}  // namespace detail

/// Takes a plan, and adds it to the end of `plans`.
///
/// \return `invalid` if one of them has this name; otherwise as `take` without a list.
template <reservable_occupancy State>
result<> take(State& state, basic_plan_list<typename State::job_id>& plans,
              basic_defrag_plan<typename State::job_id> plan, std::string name,
              std::vector<basic_arrival<typename State::job_id>> arrivals = {}) {
    if (find_plan(plans, name) != nullptr) {
        return detail::invalid("the plan ", detail::quote(name), " is under way already");
    }
    plans.reserve(plans.size() + 1);  // Nothing may fail once the state has changed.
    auto run = take(state, std::move(plan), std::move(name), std::move(arrivals));
    if (!run) return run.error();
    plans.push_back(std::move(*run));
    return {};
}

/// Finishes the plan of this name, and removes it from `plans`.
///
/// \return The plan, which says where its arrivals have started. It is `invalid` if there is none
/// of this name; otherwise as `finish` without a list.
template <reservable_occupancy State>
result<basic_execution<typename State::job_id>> finish(
    State& state, basic_plan_list<typename State::job_id>& plans, std::string_view name,
    std::optional<std::int64_t> now = {}) {
    auto* const run = find_plan(plans, name);
    if (run == nullptr) return detail::no_such_plan(name);
    if (auto done = finish(state, *run, now); !done) return done.error();
    return detail::extract_plan(plans, *run);
}

/// Abandons the plan of this name, and removes it from `plans`.
///
/// \return The jobs that it had stopped, for the host to queue again; `invalid` if there is no plan
/// of this name.
template <reservable_occupancy State>
result<std::vector<basic_job<typename State::job_id>>> abandon(
    State& state, basic_plan_list<typename State::job_id>& plans, std::string_view name) {
    auto* const run = find_plan(plans, name);
    if (run == nullptr) return detail::no_such_plan(name);
    auto stopped = abandon(state, *run);
    detail::extract_plan(plans, *run);
    return stopped;
}

}  // namespace rackfit
