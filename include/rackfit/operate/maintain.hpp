#pragma once

/// \file
/// Emptying every rack in turn, so that each job moves little more than once.
///
/// \code
/// while (!goal.domains.empty()) {
///     const auto wave = plan_maintenance(cluster, goal).value();
///     begin_wave(cluster, goal, wave.racks).value();
///     commit(cluster, wave.moves).value();  // Or `take` them, and carry them out step by step.
///     host.update_firmware(wave.racks);
///     end_wave(cluster, goal.reason).value();
///     goal.domains = racks_waiting(cluster, goal.reason);
/// }
/// \endcode

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/operate/detail/wave_planner.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>

namespace rackfit {

/// A cluster records the racks that wait for a maintenance as tags that start with this, and end in
/// its reason. So the progress is saved with it.
inline constexpr std::string_view maintenance_prefix = "rackfit/awaits=";

/// Chooses the next racks to empty, plans their moves, and forecasts the rest. It changes nothing.
///
/// A job that must restart takes all its slices to racks that are done, wherever its rules and the
/// room allow. The order is a heuristic's, and aims at the least cost of all the waves together. A
/// job that is about to end costs nothing, so its rack tends to come early. `options.limits` hold
/// for the one wave.
///
/// **Cost:** up to 200 passes over the racks and their jobs, and then a few drains.
///
/// \return The plan; `invalid`; or `blocked` or `unknown` if no rack can be emptied.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<basic_maintenance_plan<typename State::job_id>, refusal> plan_maintenance(
    const State& state, const maintenance& goal, const Policy& policy,
    const defrag_options& options = {}) {
    detail::job_context host{state, policy};
    auto racks = detail::waves::racks_of(state.tree(), goal);
    if (!racks) return racks.error();
    if (auto ready = detail::defrag::prepare(host.jobs, options); !ready) return ready.error();
    detail::meter work{options.budget};
    auto made =
        detail::waves::wave_planner{host.view, host.jobs, goal, options, std::move(*racks)}.run(
            work);
    if (!made) return made.error();

    basic_maintenance_plan<typename State::job_id> named{
        .racks = std::move(made->racks),
        .moves = *detail::defrag::named(std::move(made->moves), host.jobs.list()),
        .later = std::move(made->later)};
    for (const auto& [rack, job, until] : made->awaited)
        named.awaited.push_back({rack, host.jobs[job].id, until});
    for (const auto& [rack, job, until] : made->blockers)
        named.blockers.push_back({rack, host.jobs[job].id, until});
    return named;
}

/// `plan_maintenance` by best fit, with the costs that the jobs state.
template <job_occupancy State>
[[nodiscard]] result<basic_maintenance_plan<typename State::job_id>, refusal> plan_maintenance(
    const State& state, const maintenance& goal, const defrag_options& options = {}) {
    return plan_maintenance(state, goal, host_policy<>{}, options);
}

/// The racks for which `begin_wave` has recorded this maintenance, and no wave has ended. In
/// ascending order.
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<domain_id> racks_waiting(const basic_cluster<JobId, Topology>& state,
                                                   std::string_view reason) {
    return domains_touched(state.tree(),
                           state.nodes_tagged(detail::text(maintenance_prefix, reason)),
                           state.tree().rack_level());
}

/// The nodes of the wave that is under way, in ascending order.
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<node_id> nodes_in_wave(const basic_cluster<JobId, Topology>& state,
                                                 std::string_view reason) {
    return state.nodes_tagged(detail::text(cordon_prefix, wave_prefix, reason));
}

/// Records that the goal's racks wait, and no others, and cordons those of the wave. All or
/// nothing.
///
/// \return `conflict` if a wave of this maintenance is under way, or `invalid`.
template <key JobId, labelled_tree Topology>
result<> begin_wave(basic_cluster<JobId, Topology>& state, const maintenance& goal,
                    std::span<const domain_id> wave) {
    const tree& shape = state.tree();
    maintenance with_wave = goal;
    with_wave.wave = {wave.begin(), wave.end()};
    const auto racks = detail::waves::racks_of(shape, with_wave);
    if (!racks) return racks.error();
    if (!nodes_in_wave(state, goal.reason).empty())
        return detail::conflict("a wave of ", detail::quote(goal.reason),
                                " is under way: end it first");
    auto changes = state.transaction();
    const std::string waits = detail::text(maintenance_prefix, goal.reason);
    for (const node_id node : shape.nodes())
        state
            .set_tag(node, waits,
                     std::ranges::binary_search(*racks, shape.domain_of(node, shape.rack_level())))
            .value();
    for (const domain_id rack : wave) {
        for (const node_id node : shape.nodes(rack))
            state.set_cordoned(node, true, detail::text(wave_prefix, goal.reason)).value();
    }
    changes.commit();
    return {};
}

/// Records the racks of the wave under way as done, and lifts its cordon. Any other cordon stays.
/// `finish` a plan that was taken for it first. All or nothing.
///
/// \return Its nodes, of which there may be none; or `conflict` while a job is still on one.
template <key JobId, labelled_tree Topology>
result<std::vector<node_id>> end_wave(basic_cluster<JobId, Topology>& state,
                                      std::string_view reason) {
    std::vector<node_id> nodes = nodes_in_wave(state, reason);
    auto changes = state.transaction();
    for (const node_id node : nodes) {
        if (const auto* job = state.job_on(node))
            return detail::conflict("the wave is not done: job ", detail::quote(job->id),
                                    " is still on ", detail::quote(state.topology().label(node)));
        state.set_cordoned(node, false, detail::text(wave_prefix, reason)).value();
        state.set_tag(node, detail::text(maintenance_prefix, reason), false).value();
    }
    changes.commit();
    return nodes;
}

}  // namespace rackfit
