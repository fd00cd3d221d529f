#pragma once

/// \file
/// `carry_over` for all that a state file has.

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/state.hpp>
#include <rackfit/repair/carry_over.hpp>

namespace rackfit::io {

/// A state on a new topology, and what `rackfit::carry_over` says of it.
template <saved_id JobId>
struct basic_carried_state {
    basic_state<JobId> state;  ///< Node identifiers are the new topology's.
    std::vector<basic_damaged_slice<JobId>> damaged{};  ///< The slices that the change broke.
    std::vector<std::string> abandoned{};               ///< The plans whose targets it broke.
    std::vector<JobId> stopped{};                       ///< The jobs that those had stopped.
};

/// Carries the cluster and its plans over, and the queue and the observations with them. A waiting
/// job that names a level which is gone leaves the queue until the next reading.
template <saved_id JobId>
[[nodiscard]] result<basic_carried_state<JobId>> carry_over(const basic_state<JobId>& saved,
                                                            const topology& next) {
    auto carried = rackfit::carry_over(saved.cluster, next, saved.plans);
    if (!carried) return carried.error();
    basic_state<JobId> state = saved;
    state.cluster = std::move(carried->cluster);
    state.plans = std::move(carried->plans);

    const rackfit::detail::node_renumbering renumber{saved.cluster.topology(), next};
    const auto still_hold = [&](std::vector<request>& requests) {
        return std::ranges::all_of(requests, [&](request& each) {
            each.avoid = renumber.those_left(each.avoid);
            return rackfit::detail::resolve(next.tree(), each).has_value();
        });
    };
    for (auto& [subject, said] : state.observed.facts) {
        for (std::vector<node_id>* nodes : {&said.down, &said.cordoned})
            std::ranges::sort(*nodes = renumber.those_left(*nodes));
    }
    for (auto job = state.observed.jobs.begin(); job != state.observed.jobs.end();)
        job = still_hold(job->second.requests) ? std::next(job) : state.observed.jobs.erase(job);
    for (auto& job : std::exchange(state.queue, {})) {
        if (still_hold(job.wanted.roles) && requests_of(next.tree(), job.wanted))
            state.queue.push_back(std::move(job));
    }
    return basic_carried_state<JobId>{std::move(state), std::move(carried->damaged),
                                      std::move(carried->abandoned), std::move(carried->stopped)};
}

}  // namespace rackfit::io
