#pragma once

/// \file
/// The fast path: one node of a sound job fails, and the job has an idle spare beside it. It reads
/// that job alone, allocates nothing for up to 18 nodes and 4 spares, and gives the ladder's plan.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/core/detail/defaulted.hpp>
#include <rackfit/core/detail/prefetch.hpp>
#include <rackfit/repair/plan.hpp>
#include <rackfit/rules/detail/promotion.hpp>

namespace rackfit::detail {

/// The job on a failed node; but null for one that a cluster keeps in brief, which has no spare.
template <indexed_occupancy State>
[[nodiscard]] const basic_job<typename State::job_id>* job_to_mend(const State& state,
                                                                   node_id failed) {
    if constexpr (requires { state.expect_repair(failed); }) state.expect_repair(failed);
    if constexpr (built_in_state<State>) {
        if (!state.is(failed, node_flag::running)) return nullptr;
        return insider::jobs_of(state).stored(insider::indexes_of(state).claims.runner(failed));
    } else {
        return state.job_on(failed);
    }
}

/// The rank that the failed node has, and the spare that is to take it. Nothing if the failure is
/// not of that kind.
template <indexed_occupancy State>
[[nodiscard, gnu::flatten]] std::optional<promotion> find_own_spare(
    const State& state, const basic_job<typename State::job_id>& job, node_id failed) {
    prefetch(job);  // All of it will be read, so that is one wait for memory and not several.
    const placement& role = job.roles.front();
    if (job.roles.size() != 1 || !is_plain(role.request)) return std::nullopt;
    const tree& shape = state.tree();
    const node_range home = shape.nodes(shape.domain_of(failed, shape.slice_level()));
    const auto is_at_home = [&](node_id node) { return home.contains(node); };
    const auto is_lost = [&](node_id node) {
        return node != failed && (node == no_node || state.is(node, node_flag::down));
    };

    // One pass with no branch settles it for a job in one domain, of which nothing else is down.
    std::uint32_t rank = 0;
    std::uint32_t away = 0;
    for (std::uint32_t each = 0; each < role.nodes.size(); ++each) {
        rank += role.nodes[each] == failed ? each : 0;
        away += is_at_home(role.nodes[each]) ? 0U : 1U;
    }
    if (away > 0 || state.nodes(node_flag::down).count(home) > 0) {
        if (std::ranges::any_of(role.nodes, is_lost) ||
            !std::ranges::all_of(role.slice(rank / role.request.slice), is_at_home)) {
            return std::nullopt;
        }
    }
    const node_id* const spare = std::ranges::find_if(role.spares, is_at_home);
    if (spare == role.spares.end() || std::ranges::any_of(role.spares, is_lost) ||
        !is_ready_spare(state, *spare))
        return std::nullopt;
    return promotion{rank, static_cast<std::uint32_t>(spare - role.spares.begin())};
}

/// Adds a copy of a role that has a plain request, in a third of the time that copying takes.
inline placement& append_plain(role_list& roles, const placement& role) {
    placement& copy = roles.emplace_back(defaulted<placement>{});
    copy_plain(role.request, copy.request);
    copy.nodes = role.nodes;
    copy.spares = role.spares;
    return copy;
}

template <key JobId>
[[nodiscard, gnu::flatten]] result<basic_repair_plan<JobId>> plan_promotion(
    const basic_job<JobId>& job, promotion swap, std::optional<std::int64_t> now) {
    const placement& role = job.roles.front();
    result<basic_repair_plan<JobId>> plan{std::in_place, defaulted<basic_repair_plan<JobId>>{}};
    plan->time = now;
    plan->failed.push_back(role.nodes[swap.rank]);
    basic_job_repair<JobId>& repair =
        plan->repairs.emplace_back(defaulted<basic_job_repair<JobId>>{});
    repair.job = job.id;
    repair.slices.push_back({.slice = swap.rank / role.request.slice, .by = rung::spare});
    append_plain(repair.from, role);
    placement& mended = append_plain(repair.to, role);
    mended.nodes[swap.rank] = role.spares[swap.spare];
    mended.spares.erase(mended.spares.begin() + swap.spare);
    return plan;
}

}  // namespace rackfit::detail
