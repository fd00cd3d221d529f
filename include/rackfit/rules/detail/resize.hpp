#pragma once

/// \file
/// Takes nodes out of a role.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <rackfit/model/job.hpp>
#include <rackfit/rules/count_rules.hpp>

namespace rackfit::detail {

template <std::predicate<node_id> IsDropped>
void drop_spares(placement& role, const IsDropped& is_dropped) {
    role.spares.erase(std::ranges::remove_if(role.spares, is_dropped).begin(), role.spares.end());
}

/// Drops the spares beyond what the slices in their domain asked for.
inline void trim_spares(const tree& shape, placement& role) {
    if (role.spares.empty()) return;
    const level_id level = slice_level_of(shape, role.request);
    std::map<domain_id, std::uint32_t> allowed;
    for (std::uint32_t number = 0; number < role.slice_count(); ++number) {
        const auto ranks = role.slice(number);
        const auto first = std::ranges::find_if(ranks, [](node_id n) { return n != no_node; });
        if (first != ranks.end()) allowed[shape.domain_of(*first, level)] += role.request.spares;
    }
    decltype(role.spares) kept;
    for (const node_id node : role.spares) {
        std::uint32_t& left = allowed[shape.domain_of(node, level)];
        if (left == 0) continue;
        --left;
        kept.push_back(node);
    }
    role.spares = std::move(kept);
}

/// Removes the ranks of these numbers, and moves the later ones down.
template <std::predicate<std::uint32_t> IsDropped>
void drop_ranks(placement& role, const IsDropped& is_dropped) {
    node_list nodes;
    std::vector<gpu_mask> gpus;
    for (std::uint32_t rank = 0; rank < role.nodes.size(); ++rank) {
        if (is_dropped(rank)) continue;
        nodes.push_back(role.nodes[rank]);
        if (!role.gpus.empty()) gpus.push_back(role.gpus[rank]);
    }
    role.nodes = std::move(nodes);
    role.gpus = std::move(gpus);
}

/// Removes whole pieces (see `ranks_per_step`) from a role, with their spares. `is_dropped` takes
/// the number of a piece. The role may end up with no ranks, and so no longer valid.
template <std::predicate<std::uint32_t> IsDropped>
void drop_pieces(const tree& shape, placement& role, const IsDropped& is_dropped) {
    const std::uint32_t step = role.request.ranks_per_step();
    const std::size_t before = role.nodes.size();
    drop_ranks(role, [&](std::uint32_t rank) { return is_dropped(rank / step); });
    if (role.nodes.size() == before) return;
    role.request.nodes = size32(role.nodes);
    if (role.request.min_nodes > role.request.nodes) role.request.min_nodes = role.request.nodes;
    trim_spares(shape, role);
}

/// Takes the nodes, which are in ascending order, out of a role. Their ranks fall vacant, and a
/// piece that this leaves wholly vacant is removed.
inline void vacate(const tree& shape, placement& role, const std::vector<node_id>& nodes) {
    const auto is_given_up = [&](node_id node) { return std::ranges::binary_search(nodes, node); };
    const std::uint32_t step = role.request.ranks_per_step();
    std::vector<bool> touched(role.nodes.size() / step);
    std::vector<bool> alive(touched.size());
    for (std::uint32_t rank = 0; rank < role.nodes.size(); ++rank) {
        if (is_given_up(role.nodes[rank])) {
            role.nodes[rank] = no_node;
            touched[rank / step] = true;
        }
        if (role.nodes[rank] != no_node) alive[rank / step] = true;
    }
    drop_spares(role, is_given_up);
    drop_pieces(shape, role, [&](std::uint32_t piece) { return touched[piece] && !alive[piece]; });
}

/// A job between two placements: it has only the ranks and spares that stay as they are.
[[nodiscard]] inline role_list claims_kept(const role_list& from, role_list to) {
    for (std::size_t role = 0; role < to.size(); ++role) {
        const placement& before = from[role];
        node_list& nodes = to[role].nodes;
        for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
            const bool is_kept = nodes.size() == before.nodes.size() || before.request.portion
                                     ? stays(before, to[role], rank)
                                     : std::ranges::count(before.nodes, nodes[rank]) > 0;
            if (!is_kept) nodes[rank] = no_node;
        }
        drop_spares(to[role],
                    [&](node_id node) { return std::ranges::count(before.spares, node) == 0; });
    }
    return to;
}

}  // namespace rackfit::detail
