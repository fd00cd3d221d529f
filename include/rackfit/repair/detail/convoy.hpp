#pragma once

/// \file
/// Which slices move together. A slice moves alone where it can, but the first of a group, or of a
/// job with a limit on its span, decides where the others must go, so those are placed as one.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/repair/detail/draft.hpp>

namespace rackfit::detail {

/// Open wounds of one role that are placed by one call of the allocator.
struct convoy {
    std::vector<wound*> wounds{};  ///< In ascending order.

    /// They make up whole groups at this many of the role's group levels, narrowest first.
    std::size_t depth = 0;

    [[nodiscard]] const wound& first() const noexcept { return *wounds.front(); }
};

[[nodiscard]] inline std::uint32_t slices_at_depth(const request& wanted, std::size_t depth) {
    return depth == 0 ? 1 : wanted.groups[depth - 1].nodes / wanted.slice;
}

/// The wound's group at that depth, if all its slices are open; else none.
template <indexed_occupancy Cluster>
[[nodiscard]] convoy whole_group(draft<Cluster>& plan, const wound& hurt, std::size_t depth) {
    const std::uint32_t count = slices_at_depth(plan.role_of(hurt).request, depth);
    const std::uint32_t first = round_down(hurt.slice, count);
    convoy group{.depth = depth};
    for (wound& each : plan.wounds_beside(hurt, first, first + count)) {
        if (plan.is_open(each)) group.wounds.push_back(&each);
    }
    if (group.wounds.size() < count) group.wounds.clear();
    return group;
}

/// All the widest groups of the wound's role that are wholly open. Where nothing couples them,
/// slices with survivors are left out: one that moves may free the nodes that let another stay.
template <indexed_occupancy Cluster>
[[nodiscard]] convoy whole_groups(draft<Cluster>& plan, const wound& hurt) {
    const request& wanted = plan.role_of(hurt).request;
    convoy all{.depth = wanted.groups.size()};
    for (const wound& each : plan.wounds_beside(hurt)) {
        if (each.slice % slices_at_depth(wanted, all.depth) != 0) continue;
        if (!is_coupled(wanted) && each.lost < wanted.slice) continue;
        const convoy group = whole_group(plan, each, all.depth);
        all.wounds.insert(all.wounds.end(), group.wounds.begin(), group.wounds.end());
    }
    return all;
}

inline void vacate_slice(placement& role, std::uint32_t slice) noexcept {
    std::fill_n(role.nodes.begin() + std::size_t{slice} * role.request.slice, role.request.slice,
                no_node);
}

/// A wound's role without the movers: their ranks are vacant, and so are those of other slices that
/// must leave their nodes, and the spares that only they could use are gone.
template <indexed_occupancy Cluster>
[[nodiscard]] placement left_behind(draft<Cluster>& plan, const wound& hurt,
                                    std::span<wound* const> movers) {
    placement rest = plan.role_of(hurt);
    for (const wound* each : movers) vacate_slice(rest, each->slice);
    for (const wound& each : plan.wounds_beside(hurt)) {
        if (!plan.is_open(each) || !each.home) continue;
        const node_range home = each.misplaced ? node_range{} : plan.shape().nodes(*each.home);
        const auto ranks = std::span{rest.nodes}.subspan(
            std::size_t{each.slice} * rest.request.slice, rest.request.slice);
        const auto must_leave = [&](node_id node) {
            return !home.contains(node) &&
                   (each.misplaced || each.strays > 0 || plan.nodes.nodes().is_lost(node));
        };
        std::ranges::replace_if(ranks, must_leave, no_node);
    }
    trim_spares(plan.shape(), rest);
    return rest;
}

/// The domain in which the rest of the convoy's narrowest unfinished group lies, or the root.
[[nodiscard]] inline domain_id anchor_of(const tree& shape, const placement& rest,
                                         const convoy& movers) {
    const std::uint32_t rank = movers.first().slice * rest.request.slice;
    for (const group& outer : std::span{rest.request.groups}.subspan(movers.depth)) {
        const auto mates =
            std::span{rest.nodes}.subspan(round_down(rank, outer.nodes), outer.nodes);
        const auto touched = domains_touched(shape, mates, *shape.find_level(outer.level));
        const auto share_of = [&](domain_id domain) {
            return std::ranges::count_if(
                mates, [&](node_id n) { return shape.nodes(domain).contains(n); });
        };
        if (!touched.empty()) return std::ranges::max(touched, {}, share_of);
    }
    return tree::root;
}

/// Where the convoy may go. A move must not do the work of a rung that is not allowed.
template <indexed_occupancy Cluster>
[[nodiscard]] node_set region_for(const draft<Cluster>& plan, const placement& rest,
                                  const convoy& movers) {
    const tree& shape = plan.shape();
    node_set region{shape.nodes()};
    region.insert(shape.nodes(anchor_of(shape, rest, movers)));
    for (const wound* each : movers.wounds) {
        if (each->home && !each->misplaced && !plan.rungs.contains(rung::rack)) {
            region.erase(shape.nodes(*each->home));
        }
    }
    return region;
}

/// What the convoy asks of the allocator.
[[nodiscard]] inline request request_of(request wanted, const convoy& movers, bool with_spares) {
    wanted.nodes = size32(movers.wounds) * wanted.slice;
    wanted.min_nodes.reset();
    wanted.groups.resize(movers.depth);
    if (!with_spares) wanted.spares = 0;
    return wanted;
}

/// Offers an open wound its convoys, the largest first, until `attempt` takes one. `jointly` adds
/// that of all the role's lost slices even if nothing couples them, which keeps them close.
template <indexed_occupancy Cluster, std::predicate<const convoy&> Attempt>
bool try_convoys(draft<Cluster>& plan, wound& hurt, bool jointly, Attempt attempt) {
    const request& wanted = plan.role_of(hurt).request;
    if ((jointly || is_coupled(wanted)) && !hurt.tried_jointly) {
        const convoy all = whole_groups(plan, hurt);
        if (all.wounds.size() > slices_at_depth(wanted, all.depth) &&
            std::ranges::find(all.wounds, &hurt) != all.wounds.end()) {
            if (attempt(all)) return true;
            for (wound* each : all.wounds) each->tried_jointly = true;
        }
    }
    for (std::size_t depth = wanted.groups.size() + 1; depth-- > 0;) {
        const convoy group = whole_group(plan, hurt, depth);
        if (!group.wounds.empty() && attempt(group)) return true;
    }
    return false;
}

}  // namespace rackfit::detail
