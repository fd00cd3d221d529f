#pragma once

/// \file
/// The caps of `replicas_per`, and the count against them.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include <rackfit/model/placement.hpp>
#include <rackfit/rules/partition.hpp>

namespace rackfit::detail {

/// Takes the nodes of a gang's replicas, and says where each may still go: to a part that has it
/// already, or has fewer replicas than the cap.
class replica_tracker {
public:
    /// The state must outlive it. If it is null, only the caps on levels are kept.
    replica_tracker(const tree& shape, const state_reader* state,
                    std::span<const replica_cap> caps) {
        for (const auto& [name, most] : caps) {
            if (const auto parts = partition::named(shape, state, name))
                caps_.push_back({*parts, most});
        }
    }

    /// Vacant ranks are passed over, here and below.
    void add(std::uint32_t replica, std::span<const node_id> nodes) {
        for (cap& each : caps_) {
            for (const node_id node : nodes) {
                if (node != no_node && each.parts.part_of(node) != no_member)
                    each.replicas[each.parts.part_of(node)].insert(replica);
            }
        }
    }

    [[nodiscard]] bool allows(std::uint32_t replica, std::span<const node_id> nodes) const {
        for (const cap& each : caps_) {
            for (const node_id node : nodes) {
                const auto present = node == no_node ? each.replicas.end()
                                                     : each.replicas.find(each.parts.part_of(node));
                if (present != each.replicas.end() && each.bars(replica, present->second))
                    return false;
            }
        }
        return true;
    }

    /// Adds the nodes if they keep the caps, and else none.
    [[nodiscard]] bool try_add(std::uint32_t replica, std::span<const node_id> nodes) {
        const bool is_allowed = allows(replica, nodes);
        if (is_allowed) add(replica, nodes);
        return is_allowed;
    }

    /// Removes the nodes that the replica may not take.
    void keep_allowed(std::uint32_t replica, node_set& nodes) const {
        for (const cap& each : caps_) {
            std::vector<std::uint32_t> full;
            for (const auto& [part, present] : each.replicas) {
                if (each.bars(replica, present)) full.push_back(part);
            }
            each.parts.drop(full, nodes);
        }
    }

    /// Removes the nodes on which the replica would enter one more part.
    void keep_entered(std::uint32_t replica, node_set& nodes) const {
        for (const cap& each : caps_) {
            nodes.erase_if([&](node_id node) {
                const auto present = each.replicas.find(each.parts.part_of(node));
                return present == each.replicas.end() || !present->second.contains(replica);
            });
        }
    }

    /// An upper bound on the replicas that can each have one of the nodes: each cap alone.
    [[nodiscard]] std::uint64_t most_on(const node_set& nodes) const {
        std::uint64_t most = unlimited;
        for (const cap& each : caps_) {
            std::set<std::uint32_t> parts;
            nodes.for_each([&](node_id node) { parts.insert(each.parts.part_of(node)); });
            if (!parts.contains(no_member))
                most = std::min<std::uint64_t>(most, parts.size() * each.most);
        }
        return most;
    }

private:
    struct cap {
        partition parts;
        std::uint32_t most;
        std::map<std::uint32_t, std::set<std::uint32_t>> replicas{};  // By part.

        [[nodiscard]] bool bars(std::uint32_t replica,
                                const std::set<std::uint32_t>& present) const {
            return present.size() >= most && !present.contains(replica);
        }
    };

    std::vector<cap> caps_;
};

/// The caps on a job's replicas. Its roles all have the same.
[[nodiscard]] inline std::span<const replica_cap> replica_caps_of(
    std::span<const placement> roles) noexcept {
    return roles.front().request.replicas_per;
}

/// Whether the roles of a job keep those caps: the ones on groupings too, if `state` is not null.
[[nodiscard]] inline bool keeps_replica_caps(const tree& shape, const state_reader* state,
                                             std::span<const placement> roles) {
    if (roles.empty() || replica_caps_of(roles).empty()) return true;
    replica_tracker replicas{shape, state, replica_caps_of(roles)};
    return std::all_of(roles.begin(), roles.end(), [&](const placement& role) {
        return replicas.try_add(role.request.replica, all_nodes(role));
    });
}

}  // namespace rackfit::detail
