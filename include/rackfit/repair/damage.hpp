#pragma once

/// \file
/// Finding the slices that need repair.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/defrag/execution.hpp>
#include <rackfit/repair/detail/damage/slice_damage.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>

namespace rackfit {

/// A slice that is not as its job's request says.
template <key JobId>
struct basic_damaged_slice {
    JobId job{};              ///< The job that has it.
    std::uint32_t role = 0;   ///< The role's place in the job, from 0.
    std::uint32_t slice = 0;  ///< The slice's place in that role, from 0.

    /// Ranks that are vacant, or on a node that is down.
    std::uint32_t lost = 0;

    /// Sound ranks outside the rack that has most of the slice, or on a node that the job avoids or
    /// does not select.
    std::uint32_t strays = 0;

    /// It must move for the job to meet a rule about domains, such as `within`, `nodes_per` or
    /// `exclusive`.
    bool misplaced = false;

    friend bool operator==(const basic_damaged_slice&, const basic_damaged_slice&) = default;
};

/// A damaged slice on a `cluster`.
using damaged_slice = basic_damaged_slice<std::uint64_t>;

namespace detail {

template <key JobId>
void add_damage(const state_view& view, const basic_job<JobId>& job,
                std::vector<basic_damaged_slice<JobId>>& found) {
    for (const slice_damage& each : find_damage(view, job.roles))
        found.push_back({job.id, each.role, each.slice, each.lost, each.strays, each.misplaced});
}

}  // namespace detail

/// Every damaged slice, in the order of the jobs, ready for `plan_repair`. A job that one of
/// `plans` has stopped is left out: its ranks are vacant only until it resumes. O(busy nodes).
template <job_occupancy State>
[[nodiscard]] checked<State, std::vector<basic_damaged_slice<typename State::job_id>>>
damaged_slices(const State& state,
               const std::vector<basic_execution<typename State::job_id>>& plans = {}) {
    detail::job_context host{state};
    std::vector<basic_damaged_slice<typename State::job_id>> found;
    const auto read = host.jobs.read_all();
    for (detail::job_number number = 0; number < host.jobs.size(); ++number) {
        const auto& job = host.jobs.peek(number);
        const auto has_stopped_it = [&](const auto& run) {
            return std::ranges::count(run.history.stopped, job.id) > 0;
        };
        if (std::ranges::none_of(plans, has_stopped_it)) detail::add_damage(host.view, job, found);
    }
    return detail::checked_by<State>(read, std::move(found));
}

}  // namespace rackfit
