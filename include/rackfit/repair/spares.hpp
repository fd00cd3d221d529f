#pragma once

/// \file
/// Keeping up the spares that jobs hold. The racks' reserves fill up by themselves.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/repair/detail/top_up.hpp>

namespace rackfit {

/// Names one slice of a running job.
template <key JobId>
struct basic_slice_id {
    JobId job{};              ///< The job that has it.
    std::uint32_t role = 0;   ///< The role's place in the job, from 0.
    std::uint32_t slice = 0;  ///< The slice's place in that role, from 0.

    friend bool operator==(const basic_slice_id&, const basic_slice_id&) = default;
};

/// A node that a job has gained as a spare.
template <key JobId>
struct basic_new_spare {
    JobId job{};     ///< The job that now keeps it.
    node_id node{};  ///< It was free, beside one of the slices.

    friend bool operator==(const basic_new_spare&, const basic_new_spare&) = default;
};

using slice_id = basic_slice_id<std::uint64_t>;    ///< A slice on a `cluster`.
using new_spare = basic_new_spare<std::uint64_t>;  ///< A new spare on a `cluster`.

/// Gives jobs the spares that they lack, from the free nodes beside their slices, higher priorities
/// first; a job that gains some lets go of any that are down. A rack in which a slice waits for
/// repair keeps its free nodes for that. O(busy nodes).
template <key JobId, labelled_tree Topology>
std::vector<basic_new_spare<JobId>> top_up(basic_cluster<JobId, Topology>& state) {
    using cluster_type = basic_cluster<JobId, Topology>;
    std::multimap<std::int32_t, JobId, std::greater<>> keepers;
    for (const basic_job<JobId>& job : state.jobs()) {
        const auto wants_spares = [](const placement& role) { return role.request.spares > 0; };
        if (std::ranges::any_of(job.roles, wants_spares)) {
            keepers.emplace(job.terms.priority, job.id);
        }
    }

    const node_set spared = detail::racks_awaiting_repair(state);
    std::vector<basic_new_spare<JobId>> added;
    auto changes = state.transaction();
    for (const auto& [priority, id] : keepers) {
        const basic_job<JobId>& job = *state.find_job(id);
        detail::overlay<cluster_type> nodes{{&state}};
        role_list roles = job.roles;
        const std::size_t before = added.size();
        for (placement& role : roles) {
            for (const node_id node : detail::top_up_role(nodes, job, roles, role, spared)) {
                added.push_back({id, node});
            }
        }
        if (added.size() > before && !state.reassign(id, roles)) added.resize(before);
    }
    changes.commit();
    return added;
}

/// The slices that have no spare left: the job has no sound one in their rack, and the rack's
/// reserve has none either. One that is lent out still counts. Slices that never had either, and
/// those of borrowers, are not listed. O(busy nodes).
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<basic_slice_id<JobId>> slices_without_spares(
    const basic_cluster<JobId, Topology>& state) {
    const detail::health<basic_cluster<JobId, Topology>> nodes{&state};
    std::vector<basic_slice_id<JobId>> exposed;
    std::vector<node_id> spares;
    for (const basic_job<JobId>& job : state.jobs()) {
        spares.clear();
        for (const placement& role : job.roles) {
            std::ranges::copy_if(role.spares, std::back_inserter(spares),
                                 [&](node_id node) { return nodes.takes_work(node); });
        }
        std::ranges::sort(spares);
        const auto has_spare = [&](node_range home) {
            const auto next = std::ranges::lower_bound(spares, home[0]);
            return (next != spares.end() && home.contains(*next)) ||
                   state.nodes(node_flag::reserve).count(home) > 0;
        };
        for (std::uint32_t number = 0; number < job.roles.size(); ++number) {
            const placement& role = job.roles[number];
            if (role.request.borrow || (role.request.spares == 0 && state.reserve() == 0)) continue;
            for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
                const auto home = detail::home_of(nodes, role, slice);
                if (!home || !has_spare(state.tree().nodes(*home))) {
                    exposed.push_back({job.id, number, slice});
                }
            }
        }
    }
    return exposed;
}

}  // namespace rackfit
