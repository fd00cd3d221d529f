#pragma once

/// \file
/// The jobs that wait for the room that a plan makes.

#include <optional>
#include <unordered_set>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/rules/detail/host/job_adaptor.hpp>

namespace rackfit::detail::defrag {

/// There are none or one for each job, with sound terms, and no two are the same job.
template <key JobId>
[[nodiscard]] result<> check_arrivals(const basic_defrag_plan<JobId>& plan,
                                      const std::vector<basic_arrival<JobId>>& arrivals) {
    if (!arrivals.empty() && arrivals.size() != plan.jobs_awaited()) {
        return invalid("arrivals: the plan makes room for ", counted(plan.jobs_awaited(), "job"));
    }
    std::unordered_set<JobId> ids;
    for (const basic_arrival<JobId>& each : arrivals) {
        if (auto valid = validate(each.terms); !valid)
            return invalid("arrivals[", ids.size(), "].", valid.error().message());
        if (!ids.insert(each.id).second)
            return invalid("arrivals: job ", quote(each.id), " is listed twice");
    }
    return {};
}

/// The first arrival whose identifier the state has already, if there is one.
template <job_occupancy State>
[[nodiscard]] std::optional<job_number> first_running(
    job_adaptor<State>& jobs, const std::vector<basic_arrival<typename State::job_id>>& arrivals) {
    for (const auto& each : arrivals) {
        if (const auto job = jobs.find(each.id)) return job;
    }
    return std::nullopt;
}

/// Whether the arrivals could start once the plan is done.
template <job_occupancy State>
[[nodiscard]] result<> check_newcomers(
    job_adaptor<State>& jobs, const basic_defrag_plan<typename State::job_id>& plan,
    const std::vector<basic_arrival<typename State::job_id>>& arrivals) {
    if (const auto running = first_running(jobs, arrivals))
        return invalid("id: ", quote(jobs[*running].id), " is in use");
    return jobs.fault() ? check_arrivals(plan, arrivals) : jobs.fault();
}

}  // namespace rackfit::detail::defrag
