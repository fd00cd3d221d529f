#pragma once

/// \file
/// The caps of `nodes_per`, and the count against them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/detail/host/state_reader.hpp>

namespace rackfit::detail {

/// Takes a role's nodes, and says how many more its caps allow beside any one node. A domain of a
/// level and a member of a grouping are counted alike.
class cap_tracker {
public:
    /// The state must outlive it. If it is null, only the caps on levels are kept.
    cap_tracker(const tree& shape, const state_reader* state, const count_rules& rule,
                std::span<const node_id> nodes = {})
        : shape_{&shape} {
        for (const level_id level : shape.levels()) {
            if (rule.cap[level] != unlimited) caps_.push_back({rule.cap[level], level});
        }
        for (const auto& [name, most] : rule.member_caps) {
            if (state != nullptr && !state->members_of(name).empty())
                caps_.push_back({most, {}, &state->members_of(name)});
        }
        for (const node_id node : nodes) {
            if (node != no_node) add(node);
        }
    }

    [[nodiscard]] std::uint32_t left(node_id node) const {
        std::uint32_t least = unlimited;
        for (const cap& each : caps_) {
            const std::uint32_t part = part_of(each, node);
            if (part == no_member) continue;
            const auto count = each.counts.find(part);
            least =
                std::min(least, excess(each.most, count == each.counts.end() ? 0 : count->second));
        }
        return least;
    }

    /// Counts `count` nodes that lie wherever this one does.
    void add(node_id node, std::uint32_t count = 1) {
        for (cap& each : caps_) each.counts[part_of(each, node)] += count;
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
            if (each.members != nullptr) members.push_back(part_of(each, node));
        }
        return members;
    }

    /// An upper bound on how many of the nodes can be added: each cap alone.
    [[nodiscard]] std::uint32_t most_of(const node_set& nodes) const {
        std::uint32_t most = nodes.size();
        for (cap each : caps_) {
            std::uint32_t taken = 0;
            nodes.for_each([&](node_id node) {
                const std::uint32_t part = part_of(each, node);
                if (part == no_member || each.counts[part]++ < each.most) ++taken;
            });
            most = std::min(most, taken);
        }
        return most;
    }

private:
    struct cap {
        std::uint32_t most;
        level_id level;
        const std::vector<std::uint32_t>* members = nullptr;  // By node, for a grouping.
        std::map<std::uint32_t, std::uint32_t> counts{};
    };

    [[nodiscard]] std::uint32_t part_of(const cap& each, node_id node) const noexcept {
        return each.members != nullptr ? (*each.members)[to_index(node)]
                                       : to_index(shape_->domain_of(node, each.level));
    }

    const tree* shape_;
    std::vector<cap> caps_;
};

}  // namespace rackfit::detail
