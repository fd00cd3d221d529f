#pragma once

/// \file
/// Turns a finished draft into a plan.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <rackfit/repair/detail/in_place.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit::detail {

/// "slice 2 is 1 node short in rack b0/r3; no rack has room for it under the job's rules".
template <indexed_occupancy Cluster>
[[nodiscard]] std::string explain_wound(const draft<Cluster>& plan, const wound& hurt) {
    const request& wanted = plan.role_of(hurt).request;
    const std::string& level = plan.shape().name(slice_level_of(plan.shape(), wanted));
    std::string sentence = text("slice ", hurt.slice);
    if (plan.job_of(hurt).roles.size() > 1) sentence += text(" of role ", hurt.role);
    if (wanted.portion) {
        sentence = "its node is lost";
        if (hurt.home) {
            sentence += text(", and ", level, " ", plan.state().topology().path_name(*hurt.home),
                             " has no room for its portion");
        }
    } else if (!hurt.home) {
        sentence += " has no node left";
    } else if (hurt.misplaced) {
        sentence += " lies where the job's rules do not allow it";
    } else {
        sentence += text(" is ", counted(shortage_at_home(plan, hurt), "node"), " short in ", level,
                         " ", plan.state().topology().path_name(*hurt.home));
    }
    const bool is_proved = plan.patients[hurt.patient].is_proved;
    if (!is_proved) {
        sentence += "; the search for room ran out of budget";
    } else if (plan.rungs.contains(rung::move) && wanted.portion) {
        sentence += "; no node elsewhere has room for it";
    } else if (plan.rungs.contains(rung::move)) {
        sentence += text("; no other ", level, " has room for ", counted(wanted.slice, "node"),
                         is_plain(wanted) && !wanted.spread ? "" : " under the job's rules");
    } else {
        sentence += "; moving it is not allowed";
    }
    if (plan.rungs.contains(rung::defrag) && is_proved) {
        sentence += "; moving other jobs would not let the job run";
    }
    if (plan.rungs.contains(rung::shrink)) {
        sentence += wanted.min_nodes ? text("; the job cannot shrink below ", *wanted.min_nodes)
                                     : "; the job cannot shrink";
    }
    return sentence;
}

/// Gives a slice that has moved the spares that it lacks, as far as its new rack has free nodes.
template <indexed_occupancy Cluster>
void restock(draft<Cluster>& plan, const wound& hurt) {
    placement& role = plan.role_of(hurt);
    if (role.request.spares == 0) return;
    const tree& shape = plan.shape();
    const domain_id rack = plan.rack_of(hurt);
    const auto count_inside = [&](const auto& nodes) {
        return static_cast<std::uint32_t>(
            std::ranges::count_if(nodes, [&](node_id n) { return shape.nodes(rack).contains(n); }));
    };
    const std::uint32_t wanted =
        count_inside(role.nodes) / role.request.slice * role.request.spares;
    add_spares(plan.nodes, plan.job_of(hurt), plan.patients[hurt.patient].roles, role, rack,
               excess(wanted, count_inside(role.spares)));
}

/// Closes the gaps that shrinking has left in the ranks.
template <indexed_occupancy Cluster>
void close_ranks(const tree& shape, typename draft<Cluster>::patient& sick) {
    for (placement& role : sick.roles) {
        if (role.request.nodes == role.nodes.size()) continue;
        const std::size_t step = ranks_per_step(role.request);
        drop_pieces(shape, role,
                    [&](std::uint32_t piece) { return role.nodes[piece * step] == no_node; });
    }
}

template <indexed_occupancy Cluster>
[[nodiscard]] basic_job_repair<typename Cluster::job_id> write_repair(
    draft<Cluster>& plan, typename draft<Cluster>::patient& sick) {
    basic_job_repair<typename Cluster::job_id> repair{.job = sick.job->id, .from = sick.job->roles};
    for (const wound& hurt : plan.wounds_of(sick)) {
        repair.slices.push_back({hurt.role, hurt.slice, sick.evicted ? std::nullopt : hurt.mended});
        if (!plan.is_open(hurt)) continue;
        repair.slices.back().short_by = shortage_at_home(plan, hurt);
        if (repair.status == status::ok) {
            repair.status = sick.is_proved ? status::blocked : status::unknown;
            repair.message = explain_wound(plan, hurt);
        }
    }
    if (sick.evicted) {
        repair.status = status::blocked;
        repair.message = "it is evicted from a node that it borrowed";
        repair.to = repair.from;
    } else {
        close_ranks<Cluster>(plan.shape(), sick);
        repair.to = std::move(sick.roles);
    }
    return repair;
}

template <indexed_occupancy Cluster>
[[nodiscard]] basic_repair_plan<typename Cluster::job_id> write_plan(draft<Cluster>&& plan,
                                                                     bool optimal) {
    for (const wound& hurt : plan.wounds) {
        const auto& sick = plan.patients[hurt.patient];
        if (sick.evicted) continue;
        if (hurt.strays > 0 && plan.can_run(sick)) plan.release_idle_spares(hurt);
        if (hurt.mended == rung::move || hurt.mended == rung::defrag) restock(plan, hurt);
    }
    basic_repair_plan<typename Cluster::job_id> out{.steps = std::move(plan.steps),
                                                    .optimal = optimal};
    for (auto& sick : plan.patients) out.repairs.push_back(write_repair(plan, sick));
    for (const auto* borrower : plan.evictions) out.reclaimed_from.push_back(*borrower);
    return out;
}

}  // namespace rackfit::detail
