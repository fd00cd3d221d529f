#pragma once

/// \file
/// From the numbers of jobs in a plan to the host's identifiers.

#include <utility>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>

namespace rackfit::detail::defrag {

using numbered_plan = basic_defrag_plan<job_number>;

/// The steps, with the host's identifiers for the numbers of jobs.
template <key JobId>
[[nodiscard]] std::vector<basic_step<JobId>> named(std::vector<basic_step<job_number>> steps,
                                                   const job_list<JobId>& jobs) {
    std::vector<basic_step<JobId>> out;
    out.reserve(steps.size());
    for (auto& [kind, job, from, to, cost, after, wave] : steps)
        out.push_back(
            {kind, jobs.id(job), std::move(from), std::move(to), cost, std::move(after), wave});
    return out;
}

template <key JobId>
[[nodiscard]] result<basic_defrag_plan<JobId>, refusal> named(result<numbered_plan, refusal> made,
                                                              const job_list<JobId>& jobs) {
    if (!made) return made.error();
    auto& [steps, placements, is_gang, drained, opened, gained, cost, lower_bound, optimal, time,
           reason] = *made;
    return basic_defrag_plan<JobId>{named(std::move(steps), jobs),
                                    std::move(placements),
                                    is_gang,
                                    std::move(drained),
                                    std::move(opened),
                                    gained,
                                    cost,
                                    lower_bound,
                                    optimal,
                                    time,
                                    std::move(reason)};
}

}  // namespace rackfit::detail::defrag
