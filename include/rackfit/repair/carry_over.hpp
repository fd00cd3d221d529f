#pragma once

/// \file
/// Putting a state on a new topology.

#include <string>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/renumbering.hpp>

namespace rackfit {

/// A state on a new topology.
template <key JobId, labelled_tree Topology>
struct carried_state {
    /// It has every job of the old one. Node identifiers are those of the new topology.
    basic_cluster<JobId, Topology> cluster;

    /// The slices that are damaged now and were not, or were less so; but not those of jobs that
    /// one of `plans` has stopped, and will resume.
    std::vector<basic_damaged_slice<JobId>> damaged{};

    /// The plans under way. One whose steps no longer fit the tree is derailed, and needs `replan`.
    std::vector<basic_execution<JobId>> plans{};

    /// The names of those whose target no longer does. Their holds are released.
    std::vector<std::string> abandoned{};

    /// The jobs that those had stopped, for the host to restart. Any with a vacant rank is among
    /// the damaged.
    std::vector<JobId> stopped{};
};

/// The same state on another topology, in which nodes may have been added, removed or moved, and
/// domains and levels added or renamed. Nodes are matched by name, and keep their health, cordons,
/// tags, capacities, holds and jobs. No job is lost: a rank whose node is gone falls vacant.
/// O(nodes). `plans` are those being carried out on the state.
///
/// \return The new state, with the slices that the change broke, ready for `plan_repair`. It is
/// `invalid` if a job names a level that is gone, or the reserve no longer fits a rack.
template <key JobId, labelled_tree Topology>
[[nodiscard]] result<carried_state<JobId, Topology>> carry_over(
    const basic_cluster<JobId, Topology>& state, Topology next,
    std::vector<basic_execution<JobId>> plans = {}) {
    const detail::node_renumbering renumber{state.topology(), next};
    basic_cluster<JobId, Topology> moved{std::move(next)};
    detail::copy_capacities(state, renumber, moved);
    for (basic_job<JobId> job : state.jobs()) {
        detail::renumber_roles(moved.tree(), renumber, job.roles);
        if (const auto adopted = moved.adopt(job); !adopted) {
            return detail::invalid("job ", detail::quote(job.id),
                                   " cannot be carried over: ", adopted.error().message());
        }
    }
    if (auto copied = detail::copy_conditions(state, renumber, moved); !copied) {
        return copied.error();
    }
    carried_state<JobId, Topology> carried{std::move(moved)};
    for (basic_execution<JobId>& run : plans) {
        if (detail::renumber_execution(carried.cluster.tree(), renumber, run)) {
            carried.plans.push_back(std::move(run));
        } else {
            carried.cluster.release_hold(run.name);
            for (const JobId& id : run.history.stopped) {
                if (state.find_job(id) != nullptr) carried.stopped.push_back(id);
            }
            carried.abandoned.push_back(std::move(run.name));
        }
    }
    carried.damaged = detail::newly_damaged(state, carried.cluster, carried.plans, carried.stopped);
    return carried;
}

}  // namespace rackfit
