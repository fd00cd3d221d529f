#pragma once

/// \file
/// The jobs that wait for the room that a plan makes.

#include <cstddef>
#include <span>
#include <unordered_set>
#include <vector>

#include <rackfit/defrag/plan.hpp>

namespace rackfit::detail::defrag {

/// How many jobs the plan makes room for.
template <key JobId>
[[nodiscard]] std::size_t jobs_awaited(const basic_defrag_plan<JobId>& plan) noexcept {
    return plan.is_gang && !plan.placements.empty() ? 1 : plan.placements.size();
}

/// Where one of those jobs goes. \pre `number < jobs_awaited(plan)`
template <key JobId>
[[nodiscard]] std::span<const placement> roles_awaited(const basic_defrag_plan<JobId>& plan,
                                                       std::size_t number) noexcept {
    return std::span{plan.placements}.subspan(number, plan.is_gang ? plan.placements.size() : 1);
}

/// There are none or one for each job, with sound terms, and no two are the same job.
template <key JobId>
[[nodiscard]] result<> check_arrivals(const basic_defrag_plan<JobId>& plan,
                                      const std::vector<basic_arrival<JobId>>& arrivals) {
    if (!arrivals.empty() && arrivals.size() != jobs_awaited(plan)) {
        return invalid("arrivals: the plan makes room for ", counted(jobs_awaited(plan), "job"));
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

}  // namespace rackfit::detail::defrag
