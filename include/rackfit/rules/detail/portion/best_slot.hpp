#pragma once

/// \file
/// Where portions go, among some nodes of a view.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/portion/slot_set.hpp>
#include <rackfit/rules/resolved_role.hpp>

namespace rackfit::detail {

/// The best of the `usable` nodes that have room, by the host's policy. That is shown every
/// part-used node and, unless nodes are scored, of a rack's whole nodes only the first of each run
/// that are alike.
[[nodiscard]] inline std::optional<portion_slot> best_slot(const state_view& view,
                                                           const portion& wanted,
                                                           const node_set& usable) {
    const tree& shape = view.shape();
    const node_set part_used = view.part_used(usable.range());
    node_set whole = usable;
    whole -= part_used;
    whole |= view.free(usable.range());

    std::vector<portion_candidate> nodes;
    node_range rack;
    std::uint32_t rack_free = 0;
    const node_room* last_whole = nullptr;
    usable.for_each([&](node_id node) {
        if (!rack.contains(node)) {
            rack = shape.nodes(shape.domain_of(node, shape.slice_level()));
            rack_free = whole.count(overlap(rack, whole.range()));
            last_whole = nullptr;
        }
        const node_room& room = view.room(node);
        const bool is_shared = part_used.contains(node);
        if (is_shared || std::exchange(last_whole, &room) != &room || view.policy().scores_nodes) {
            nodes.push_back({node, 0, &room, nullptr, is_shared, rack_free});
        }
    });
    return view.policy().best_slot(wanted, nodes);
}

/// Whether `best_slot` alone places the role: it is one rank, with no span or points to weigh.
[[nodiscard]] inline bool is_lone_rank(const count_rules& rule,
                                       std::span<const node_id> members) noexcept {
    return rule.portion && rule.need == 1 && members.empty() && rule.prefer.empty();
}

/// The ranks on these nodes, which are in ascending order, with their GPUs. \pre They fit.
[[nodiscard]] inline assignment with_gpus(const state_view& view, const portion& wanted,
                                          std::vector<node_id> nodes) {
    assignment given{std::move(nodes)};
    for (auto rank = given.nodes.begin(); wanted.gpus > 0 && rank != given.nodes.end();) {
        const auto end = std::upper_bound(rank, given.nodes.end(), *rank);
        for (node_room room = view.room(*rank); rank != end; ++rank)
            adjust(room, wanted,
                   given.gpus.emplace_back(
                       gpus_for(room, wanted, static_cast<std::uint32_t>(end - rank))),
                   -1);
    }
    return given;
}

[[nodiscard]] inline assignment assignment_at(portion_slot slot) {
    return {{slot.node}, std::vector(slot.gpus == 0 ? 0U : 1U, slot.gpus)};
}

/// Adds `count` ranks in a domain to `nodes`. It fills the node that the host's policy likes best,
/// and then the next. \pre There are that many slots, spares aside.
inline void fill_best_nodes(const state_view& view, const portion& wanted, const slot_set& slots,
                            node_range domain, std::uint32_t count, std::vector<node_id>& nodes) {
    node_set left{slots.nodes(), domain};
    left.erase_if([&](node_id node) { return slots.is_spare(node); });
    while (count > 0) {
        const node_id node = best_slot(view, wanted, left)->node;
        const std::uint32_t ranks = std::min(count, slots.count(node));
        nodes.insert(nodes.end(), ranks, node);
        left.erase(node);
        count -= ranks;
    }
}

}  // namespace rackfit::detail
