#pragma once

/// \file
/// The fast path: one node of a sound job fails, and the job has an idle spare beside it. It reads
/// that job alone, and gives the plan that the ladder would.

#include <algorithm>
#include <cstdint>
#include <optional>

#include <rackfit/model/check.hpp>
#include <rackfit/model/concepts.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit::detail {

/// Nothing if the failure is not of that kind.
template <indexed_occupancy Cluster>
[[nodiscard]] std::optional<basic_repair_plan<typename Cluster::job_id>> mend_from_own_spare(
    const Cluster& state, node_id failed, const repair_options& options) {
    const tree& shape = state.tree();
    const auto* const job = shape.nodes().contains(failed) ? state.job_on(failed) : nullptr;
    if (job == nullptr || job->roles.size() != 1 || !is_plain(job->roles.front().request) ||
        !options.rungs.contains(rung::spare) || !validate(options.defrag) ||
        !is_time(options.now.value_or(0))) {
        return std::nullopt;
    }
    const placement& role = job->roles.front();
    const node_range home = shape.nodes(shape.domain_of(failed, shape.slice_level()));
    const auto is_lost = [&](node_id n) { return n == no_node || state.is(n, node_flag::down); };
    const auto is_at_home = [&](node_id node) { return home.contains(node); };

    std::uint32_t rank = 0;
    for (std::uint32_t each = 0; each < role.nodes.size(); ++each) {
        if (role.nodes[each] == failed) {
            rank = each;
        } else if (is_lost(role.nodes[each])) {
            return std::nullopt;
        }
    }
    const std::uint32_t slice = rank / role.request.slice;
    const node_id* const spare = std::ranges::find_if(role.spares, is_at_home);
    if (spare == role.spares.end() || std::ranges::any_of(role.spares, is_lost) ||
        !std::ranges::all_of(role.slice(slice), is_at_home)) {
        return std::nullopt;
    }
    for (const node_flag flag : {node_flag::cordoned, node_flag::running, node_flag::fenced}) {
        if (state.is(*spare, flag)) return std::nullopt;
    }

    basic_repair_plan<typename Cluster::job_id> plan{.failed = {failed}};
    auto& repair = plan.repairs.emplace_back();
    repair.id = job->id;
    repair.before = repair.after = job->roles;
    placement& mended = repair.after.front();
    mended.nodes[rank] = *spare;
    mended.spares.erase(mended.spares.begin() + (spare - role.spares.begin()));
    repair.slices.push_back({.slice = slice, .by = rung::spare});
    return plan;
}

}  // namespace rackfit::detail
