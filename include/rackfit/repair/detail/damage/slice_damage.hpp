#pragma once

/// \file
/// Finds what is wrong with the slices of a job.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <rackfit/repair/detail/damage/misplacement.hpp>
#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/detail/check_shape.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// True for a vacant rank too.
[[nodiscard]] inline bool is_lost(const state_view& view, node_id node) {
    return node == no_node || view.is(node, node_flag::down);
}

/// The ranks of a job in each domain above the nodes.
using rank_counts = std::map<domain_id, std::uint32_t>;

/// Empty if no rule keeps the job's slices together.
[[nodiscard]] inline rank_counts coupled_ranks(const tree& shape,
                                               std::span<const placement> roles) {
    rank_counts counts;
    if (std::ranges::none_of(roles, is_coupled, &placement::request)) return counts;
    for (const placement& role : roles) {
        for (const node_id node : role.nodes) {
            if (node == no_node) continue;
            for (domain_id at = shape.leaf_of(node); at != tree::root; at = shape.parent(at))
                ++counts[at];
        }
    }
    return counts;
}

/// The domain of the slice level that has most of a slice's survivors, or of its nodes if none
/// survives. Of equals it is the closest to the job's `other` ranks, lest one stray draw the whole
/// job after it; and then the one with the most to mend it from.
[[nodiscard]] inline std::optional<domain_id> home_of(const state_view& view, const placement& role,
                                                      std::uint32_t slice,
                                                      const rank_counts& others = {}) {
    const tree& shape = view.shape();
    const level_id level = slice_level_of(shape, role.request);
    if (const auto shared = shared_domain(shape, role.slice(slice), level)) return shared;
    const std::vector<domain_id> domains = domains_touched(shape, role.slice(slice), level);
    if (domains.empty()) return std::nullopt;
    return std::ranges::max(domains, {}, [&](domain_id domain) {
        const node_range nodes = shape.nodes(domain);
        const auto is_inside = [&](node_id node) { return nodes.contains(node); };
        const auto survives = [&](node_id node) { return is_inside(node) && !is_lost(view, node); };
        std::uint32_t closeness = 0;
        for (domain_id at = domain; at != tree::root; at = shape.parent(at))
            closeness += others.contains(at) ? others.at(at) : 0;
        return std::tuple{std::ranges::count_if(role.slice(slice), survives), closeness,
                          view.free(nodes).size() + std::ranges::count_if(role.spares, is_inside)};
    });
}

/// The slices that have lost a rank. One that was running across racks may go on so: its home is
/// where it lost a node, if it still has a rank there.
[[nodiscard]] inline std::vector<slice_damage> find_losses(const state_view& view,
                                                           std::span<const placement> roles) {
    const tree& shape = view.shape();
    std::vector<slice_damage> found;
    for (std::uint32_t number = 0; number < roles.size(); ++number) {
        const placement& role = roles[number];
        for (std::uint32_t slice = 0, count = role.slice_count(); slice < count; ++slice) {
            const auto ranks = role.slice(slice);
            const auto lost =
                std::ranges::count_if(ranks, [&](node_id n) { return is_lost(view, n); });
            if (lost == 0) continue;
            found.push_back(
                {number, slice, home_of(view, role, slice), static_cast<std::uint32_t>(lost)});
            const auto failed = std::ranges::find_if(
                ranks, [&](node_id n) { return n != no_node && is_lost(view, n); });
            if (failed == ranks.end()) continue;
            const domain_id there = shape.domain_of(*failed, slice_level_of(shape, role.request));
            const auto survives_there = [&](node_id node) {
                return shape.nodes(there).contains(node) && !is_lost(view, node);
            };
            if (std::ranges::any_of(ranks, survives_there)) found.back().home = there;
        }
    }
    return found;
}

/// Those of the nodes that a request avoids or does not select.
[[nodiscard]] inline std::vector<node_id> refused_nodes(const state_view& view,
                                                        const request& wanted,
                                                        std::span<const node_id> nodes) {
    if (!selects_nodes(wanted)) return {};
    const availability open{view, wanted, {}};
    std::vector<node_id> refused;
    node_set selected;
    for (const node_id node : nodes) {
        if (node == no_node) continue;
        if (!selected.range().contains(node))
            selected = open.usable(view.shape().nodes(view.shape().leaf_of(node)), cause::selector);
        if (!selected.contains(node)) refused.push_back(node);
    }
    return refused;
}

/// The slices that have lost a rank, cross racks, have a refused node or are misplaced.
[[nodiscard]] inline std::vector<slice_damage> find_damage(const state_view& view,
                                                           std::span<const placement> roles) {
    const tree& shape = view.shape();
    const rank_counts others = coupled_ranks(shape, roles);
    std::vector<std::vector<slice_damage>> slices(roles.size());
    for (std::uint32_t role = 0; role < roles.size(); ++role) {
        for (std::uint32_t slice = 0; slice < roles[role].slice_count(); ++slice) {
            slice_damage& each = slices[role].emplace_back(
                slice_damage{role, slice, home_of(view, roles[role], slice, others)});
            each.refused = refused_nodes(view, roles[role].request, roles[role].slice(slice));
            const node_range home = shape.nodes(each.home.value_or(tree::root));
            for (const node_id node : roles[role].slice(slice)) {
                if (is_lost(view, node)) {
                    ++each.lost;
                } else if (!home.contains(node) || std::ranges::count(each.refused, node) > 0) {
                    ++each.strays;
                }
            }
        }
    }
    find_misplaced(view, roles, slices);
    std::vector<slice_damage> found;
    for (const auto& of_role : slices)
        std::ranges::copy_if(of_role, std::back_inserter(found), [](const slice_damage& each) {
            return each.need() > 0 || each.misplaced;
        });
    return found;
}

}  // namespace rackfit::detail
