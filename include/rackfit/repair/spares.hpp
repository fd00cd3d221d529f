#pragma once

/// \file
/// Keeping up the spares that jobs hold. The racks' reserves fill up by themselves.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/core/node_span.hpp>
#include <rackfit/repair/detail/damage/slice_damage.hpp>
#include <rackfit/repair/detail/rungs/nodes_beside.hpp>
#include <rackfit/rules/state_change.hpp>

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

namespace detail {

/// Drops the role's spares that are down, and gives it those that it then lacks, except in
/// `skipped` racks. Returns the nodes added.
inline std::vector<node_id> top_up_role(state_view& view, role_list& roles, std::uint32_t number,
                                        const access& allowed, const node_set& skipped) {
    const tree& shape = view.shape();
    placement& role = roles[number];
    const level_id level = slice_level_of(shape, role.request);
    std::map<domain_id, std::uint32_t> lacking;
    for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
        const auto home = shared_domain(shape, role.slice(slice), level);
        if (home && skipped.count(shape.nodes(*home)) == 0) lacking[*home] += role.request.spares;
    }
    for (const node_id node : role.spares) {
        std::uint32_t& count = lacking[shape.domain_of(node, level)];
        if (!is_lost(view, node)) count = excess(count, 1U);
    }
    const std::size_t before = role.spares.size();
    for (const auto& [home, count] : lacking) add_spares(view, roles, number, allowed, home, count);
    std::vector<node_id> added{role.spares.begin() + before, role.spares.end()};
    drop_spares(role, [&](node_id node) { return is_lost(view, node); });
    return added;
}

/// The homes of the slices that have lost a rank.
[[nodiscard]] inline node_set racks_awaiting_repair(const state_view& view,
                                                    const job_reader& jobs) {
    node_set racks{view.shape().nodes()};
    for (job_number job = 0; job < jobs.size(); ++job) {
        for (const slice_damage& each : find_losses(view, jobs.peek_roles(job))) {
            if (each.home) racks.insert(view.shape().nodes(*each.home));
        }
    }
    return racks;
}

}  // namespace detail

/// Gives jobs the spares that they lack, from the free nodes beside their slices, higher priorities
/// first; a job that gains some lets go of any that are down. A rack in which a slice waits for
/// repair keeps its free nodes for that. Given `now`, a job may take held nodes as in a repair.
/// O(busy nodes).
template <changeable_occupancy State, planning_policy<State> Policy = host_policy<>>
checked<State, std::vector<basic_new_spare<typename State::job_id>>> top_up(
    State& state, const Policy& policy = {}, std::optional<std::int64_t> now = {}) {
    detail::job_context host{std::as_const(state), policy};
    result<> done = host.jobs.read_all();
    std::vector<detail::job_number> order;
    for (detail::job_number job = 0; done && job < host.jobs.size(); ++job) {
        if (std::ranges::any_of(host.jobs.peek_roles(job),
                                [](const placement& role) { return role.request.spares > 0; }))
            order.push_back(job);
    }
    detail::sort_by(order, [&](detail::job_number job) { return ~host.jobs.terms(job).priority; });

    const node_set skipped = detail::racks_awaiting_repair(host.view, host.jobs);
    std::vector<basic_new_spare<typename State::job_id>> added;
    detail::state_change change{state, {}, now};
    for (const detail::job_number job : order) {
        role_list roles = host.jobs.roles(job);
        const std::size_t before = added.size();
        for (std::uint32_t role = 0; role < roles.size(); ++role) {
            for (const node_id node : detail::top_up_role(
                     host.view, roles, role, detail::access_for(host.jobs, job, now), skipped))
                added.push_back({host.jobs[job].id, node});
        }
        if (added.size() > before)
            change.edit(*change.jobs().find(host.jobs[job].id)).roles = std::move(roles);
    }
    if (done) done = change.apply();
    if (!done) added.clear();
    return detail::checked_by<State>(done, std::move(added));
}

/// Marks nodes as healthy again, and calls `top_up`. A node that a job still holds is that job's
/// again.
///
/// \return The spares that jobs gained, or `invalid` if a node does not exist.
template <changeable_occupancy State, planning_policy<State> Policy = host_policy<>>
result<std::vector<basic_new_spare<typename State::job_id>>> restore(
    State& state, node_span nodes, const Policy& policy = {},
    std::optional<std::int64_t> now = {}) {
    for (const node_id node : nodes) {
        if (!state.tree().nodes().contains(node)) return detail::invalid("there is no node ", node);
    }
    if (auto read = detail::job_context{std::as_const(state)}.jobs.read_all(); !read)
        return read.error();
    result<std::vector<basic_new_spare<typename State::job_id>>> added{
        std::vector<basic_new_spare<typename State::job_id>>{}};
    const auto done = detail::atomically(state, [&]() -> result<> {
        for (const node_id node : nodes) {
            if (auto back = detail::outcome_of<State>([&] { return state.set_down(node, false); });
                !back)
                return back;
        }
        added = top_up(state, policy, now);
        return added ? result<>{} : added.error();
    });
    if (!done) return done.error();
    return added;
}

/// The slices that have no spare left: the job has no sound one in their rack, and the rack's
/// reserve has none either. One that is lent out still counts. Slices that never had either, and
/// those of borrowers, are not listed. A state has a reserve if its `reserve()` is not 0. O(busy
/// nodes).
template <job_occupancy State>
[[nodiscard]] checked<State, std::vector<basic_slice_id<typename State::job_id>>>
slices_without_spares(const State& state) {
    detail::job_context host{state};
    const auto read = host.jobs.read_all();
    std::vector<basic_slice_id<typename State::job_id>> exposed;
    for (detail::job_number at = 0; at < host.jobs.size(); ++at) {
        const auto* const job = &host.jobs.peek(at);
        std::set<node_id> spares;
        for (const placement& role : job->roles) {
            const detail::availability open{host.view, role.request, {}};
            std::ranges::copy_if(
                role.spares, std::inserter(spares, spares.end()), [&](node_id node) {
                    return !host.view.is(node, node_flag::down) &&
                           !host.view.is(node, node_flag::cordoned) && !open.is_tainted(node);
                });
        }
        const auto has_spare = [&](node_range home) {
            const auto next = spares.lower_bound(home[0]);
            return (next != spares.end() && home.contains(*next)) ||
                   !host.view.flagged(node_flag::reserve, home).empty();
        };
        for (std::uint32_t number = 0; number < job->roles.size(); ++number) {
            const placement& role = job->roles[number];
            if (role.request.borrow || (role.request.spares == 0 && host.state.reserve() == 0))
                continue;
            for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
                const auto home = detail::home_of(host.view, role, slice);
                if (!home || !has_spare(state.tree().nodes(*home))) {
                    exposed.push_back({job->id, number, slice});
                }
            }
        }
    }
    return detail::checked_by<State>(read, std::move(exposed));
}

}  // namespace rackfit
