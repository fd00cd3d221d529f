#pragma once

/// \file
/// What a move asks for. The rung `move` gives that to `solve`, and the rung `defrag` to the
/// defragmenter.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include <rackfit/defrag/detail/problem/objective.hpp>
#include <rackfit/repair/detail/rungs/slice_move.hpp>

namespace rackfit::detail {

/// A role without the slices that move: their ranks are vacant, and so are those that other slices
/// must leave, and the spares that only they could use are gone.
[[nodiscard]] inline placement left_behind(const repair_draft& draft, const slice_move& move) {
    placement rest = draft.jobs[move.job].roles[move.role];
    for (const slice_draft& each : draft.slices_of(move.job, move.role)) {
        if (!draft.is_open(each) || !each.home) continue;
        const auto must_leave = [&](node_id node) {
            return move.has(draft.place_of(each)) || draft.is_out_of_place(each, node) ||
                   (!draft.shape().nodes(*each.home).contains(node) && draft.is_lost(node));
        };
        std::ranges::replace_if(
            std::span{rest.nodes}.subspan(std::size_t{each.slice} * rest.request.slice,
                                          rest.request.slice),
            must_leave, no_node);
    }
    trim_spares(draft.shape(), rest);
    return rest;
}

/// Where the slices may go: to the domain that has most of their narrowest unfinished group, if
/// there is one. A move must not do the work of a rung that is not allowed.
[[nodiscard]] inline node_set region_for(const repair_draft& draft, const placement& rest,
                                         const slice_move& move) {
    const tree& shape = draft.shape();
    const std::uint32_t rank = draft.slices[move.slices.front()].slice * rest.request.slice;
    domain_id anchor = tree::root;
    for (const group& outer : std::span{rest.request.groups}.subspan(move.depth)) {
        const auto others =
            std::span{rest.nodes}.subspan(round_down(rank, outer.nodes), outer.nodes);
        const auto touched = domains_touched(shape, others, *shape.find_level(outer.level));
        if (touched.empty()) continue;
        anchor = std::ranges::max(touched, {}, [&](domain_id domain) {
            return std::ranges::count_if(
                others, [&](node_id n) { return shape.nodes(domain).contains(n); });
        });
        break;
    }
    node_set region{shape.nodes()};
    region.insert(shape.nodes(anchor));
    for (const std::uint32_t at : move.slices) {
        const slice_draft& each = draft.slices[at];
        if (each.home && !each.misplaced && !draft.rungs.contains(rung::rack))
            region.erase(shape.nodes(*each.home));
    }
    const role_list& roles = draft.jobs[move.job].roles;
    for (const domain_id domain : domains_shared(draft.view, roles, roles[move.role]))
        region.erase(shape.nodes(domain));
    return region;
}

/// A demand for each move, and then one of no nodes for each other role that shares a bond or
/// a cap with them. `own` is the job as the view will have it; of its nodes the demands may take
/// only those that are `offered`, and those that tenants share.
[[nodiscard]] inline std::vector<defrag::demand> demands_of(const repair_draft& draft,
                                                            const bonded_move& moves,
                                                            bool with_spares,
                                                            std::span<const placement> own,
                                                            std::span<const node_id> offered) {
    const std::uint32_t job = moves.front().job;
    access allowed = draft.access_of(job);
    allowed.own = own;
    std::vector<defrag::demand> demands;
    std::set<std::uint32_t> bonds;
    for (const slice_move& move : moves) {
        const placement rest = left_behind(draft, move);
        request wanted = rest.request;
        wanted.nodes = size32(move.slices) * wanted.slice;
        wanted.spares = with_spares ? wanted.spares : 0;
        wanted.borrow = false;
        wanted.min_nodes.reset();
        wanted.groups.resize(move.depth);
        defrag::demand& added =
            demands.emplace_back(defrag::demand_for(draft.shape(), wanted, allowed));
        added.role.members = all_nodes(rest);
        added.role.rule.start_from(draft.shape(), rest);
        node_set takeable = node_set::full(draft.shape().nodes());
        availability{draft.view, wanted, allowed}.drop_own(takeable);
        takeable.insert(offered);
        added.region.emplace(region_for(draft, rest, move)) &= takeable;
        for (const bond& each : wanted.bonds) bonds.insert(each.number);
    }
    for (std::uint32_t role = 0; role < own.size(); ++role) {
        if (std::ranges::count(moves, role, &slice_move::role) == 0 &&
            (!own[role].request.replicas_per.empty() ||
             std::ranges::any_of(own[role].request.bonds,
                                 [&](const bond& each) { return bonds.contains(each.number); }))) {
            demands.push_back(
                {.role = staying_role(draft.shape(), left_behind(draft, {job, role}))});
        }
    }
    return demands;
}

}  // namespace rackfit::detail
