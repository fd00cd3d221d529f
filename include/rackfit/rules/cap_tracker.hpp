#pragma once

/// \file
/// The caps of `nodes_per` and `ranks_per_node`, and the count against them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/partition.hpp>

namespace rackfit::detail {

[[nodiscard]] inline bool has_caps(const request& wanted) noexcept {
    return !wanted.nodes_per.empty() || wanted.ranks_per_node;
}

/// The fields to name when a cap is passed.
[[nodiscard]] inline const char* cap_fields(const request& wanted) noexcept {
    if (!wanted.ranks_per_node) return "nodes_per";
    return wanted.nodes_per.empty() ? "ranks_per_node" : "nodes_per or ranks_per_node";
}

/// Takes a role's ranks and spares, and says how many more its caps allow beside any one node.
class cap_tracker {
public:
    /// The state must outlive it. If it is null, only the caps on levels are kept.
    cap_tracker(const tree& shape, const state_reader* state, const count_rules& rule,
                std::span<const node_id> nodes = {}) {
        for (const level_id level : shape.levels()) {
            if (rule.cap[level] != unlimited) caps_.push_back({{shape, level}, rule.cap[level]});
        }
        for (const auto& [name, most] : rule.member_caps) {
            if (const auto parts = partition::named(shape, state, name))
                caps_.push_back({*parts, most});
        }
        for (const node_id node : nodes) {
            if (node != no_node) add(node);
        }
    }

    [[nodiscard]] std::uint32_t left(node_id node) const {
        std::uint32_t least = unlimited;
        for (const cap& each : caps_) {
            const std::uint32_t part = each.parts.part_of(node);
            if (part == no_member) continue;
            const auto count = each.counts.find(part);
            least =
                std::min(least, excess(each.most, count == each.counts.end() ? 0 : count->second));
        }
        return least;
    }

    /// Counts `count` nodes that lie wherever this one does.
    void add(node_id node, std::uint32_t count = 1) {
        for (cap& each : caps_) each.counts[each.parts.part_of(node)] += count;
    }

    void remove(node_id node, std::uint32_t count = 1) { add(node, 0 - count); }

    /// Adds the nodes if they all keep the caps, and else none.
    [[nodiscard]] bool try_add(std::span<const node_id> nodes) {
        std::size_t added = 0;
        while (added < nodes.size() && left(nodes[added]) > 0) add(nodes[added++]);
        if (added == nodes.size()) return true;
        while (added > 0) remove(nodes[--added]);
        return false;
    }

    /// The node's member of each grouping. Nodes of one leaf that agree in this are alike.
    [[nodiscard]] std::vector<std::uint32_t> members_at(node_id node) const {
        std::vector<std::uint32_t> members;
        for (const cap& each : caps_) {
            if (each.parts.is_grouping()) members.push_back(each.parts.part_of(node));
        }
        return members;
    }

    /// An upper bound on how many of the nodes can be added: each cap alone.
    [[nodiscard]] std::uint32_t most_of(std::span<const node_id> nodes) const {
        std::uint32_t most = size32(nodes);
        for (cap each : caps_) {
            std::uint32_t taken = 0;
            for (const node_id node : nodes) {
                const std::uint32_t part = each.parts.part_of(node);
                if (part == no_member || each.counts[part]++ < each.most) ++taken;
            }
            most = std::min(most, taken);
        }
        return most;
    }

private:
    struct cap {
        partition parts;
        std::uint32_t most;
        std::map<std::uint32_t, std::uint32_t> counts{};
    };

    std::vector<cap> caps_;
};

}  // namespace rackfit::detail
