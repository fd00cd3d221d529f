#pragma once

/// \file
/// Whether a job may take the nodes that a plan gave it, in the state as it is now.

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/cap_tracker.hpp>
#include <rackfit/rules/detail/entries.hpp>
#include <rackfit/rules/replica_tracker.hpp>

namespace rackfit::detail {

/// "node 'gpu007' is down".
template <class>
error unavailable(const state_reader& state, node_id node, cause why) {
    const bool is_claim = why == cause::running || why == cause::spare;
    return conflict(
        state.name(node), " ", causes[static_cast<std::size_t>(why)].phrase,
        is_claim ? state.claimant(node, why == cause::spare ? node_flag::spare : node_flag::running)
                 : "");
}

/// Whether the nodes have room for all the portions of a job, on the GPUs that it names.
template <class>
result<> check_room(const state_view& view, std::span<const placement> roles) {
    std::map<node_id, node_room> rooms;
    result<> fits;
    for (const placement& role : roles) {
        for_each_part(role, [&](node_id node, gpu_mask gpus) {
            node_room& room = rooms.try_emplace(node, view.room(node)).first->second;
            if (has_room(room, *role.request.portion, gpus)) {
                adjust(room, *role.request.portion, gpus, -1);
            } else if (fits) {
                fits =
                    conflict(view.state().name(node), " is short of ",
                             lacking(room, *role.request.portion).value_or("room on those GPUs"));
            }
        });
    }
    return fits;
}

/// The ranks and spares of a role, as those that its job had and those that are new to it.
struct arrivals {
    std::vector<node_id> kept;
    std::vector<node_id> ranks;
    std::vector<node_id> spares;
};

/// A job that has several ranks on a node keeps only so many. A spare that becomes a rank is new.
[[nodiscard]] inline std::vector<arrivals> arrivals_of(std::span<const placement> had,
                                                       std::span<const placement> roles) {
    std::map<std::pair<node_id, bool>, std::uint32_t> left;
    for (const placement& role : had) {
        for (const node_id node : role.nodes) ++left[{node, false}];
        for (const node_id node : role.spares) ++left[{node, true}];
    }
    const auto is_kept = [&](node_id node, bool is_spare) {
        const auto found = left.find({node, is_spare});
        return found != left.end() && std::exchange(found->second, excess(found->second, 1U)) > 0;
    };
    std::vector<arrivals> all;
    for (const placement& role : roles) {
        arrivals& own = all.emplace_back();
        for (const node_id node : role.nodes) {
            if (node != no_node) (is_kept(node, false) ? own.kept : own.ranks).push_back(node);
        }
        for (const node_id node : role.spares)
            (is_kept(node, true) ? own.kept : own.spares).push_back(node);
    }
    return all;
}

[[nodiscard]] inline result<> check_usable(const availability& open,
                                           std::span<const node_id> nodes) {
    const tree& shape = open.view().shape();
    node_set usable;
    for (const node_id node : nodes) {
        if (!usable.range().contains(node)) usable = open.usable(shape.nodes(shape.leaf_of(node)));
        if (!usable.contains(node))
            return unavailable(open.view().state(), node, open.why_not(node).value_or(cause::held));
    }
    return {};
}

/// Whether the caps have room for the nodes that are new to a role. A job that was past a cap
/// already may still be mended from its own spares.
[[nodiscard]] inline result<> check_caps(const state_reader& state, const request& wanted,
                                         const arrivals& nodes, std::span<const placement> had) {
    if (!has_caps(wanted)) return {};
    cap_tracker caps{state.shape, &state, *resolve(state.shape, wanted), nodes.kept};
    std::multiset<node_id> added{nodes.ranks.begin(), nodes.ranks.end()};
    for (const placement& role : had) {
        for (const node_id spare : role.spares) {
            if (added.extract(spare)) caps.add(spare);
        }
    }
    added.insert(nodes.spares.begin(), nodes.spares.end());
    for (const node_id& node : added) {
        if (!caps.try_add({&node, 1}))
            return conflict(cap_fields(wanted), ": ", state.name(node), " would be one too many");
    }
    return {};
}

[[nodiscard]] inline result<> check_replicas(const state_reader& state,
                                             std::span<const placement> roles,
                                             std::span<const arrivals> nodes) {
    replica_tracker replicas{state.shape, &state, replica_caps_of(roles)};
    for (std::size_t at = 0; at < roles.size(); ++at)
        replicas.add(roles[at].request.replica, nodes[at].kept);
    for (std::size_t at = 0; at < roles.size(); ++at) {
        const std::uint32_t replica = roles[at].request.replica;
        if (!replicas.try_add(replica, nodes[at].ranks) ||
            !replicas.try_add(replica, nodes[at].spares))
            return conflict("replicas_per: replica ", replica, " would be one too many");
    }
    return {};
}

/// Whether the ranks and spares that are new to a job are available. It keeps those of
/// `allowed.own` whatever has become of them. The view does not have the job. O(n log n) for n
/// nodes.
template <class>
result<> check_available(const state_view& view, std::span<const placement> roles,
                         const access& allowed) {
    if (roles.empty()) return {};
    const std::vector<arrivals> nodes = arrivals_of(allowed.own, roles);
    for (std::size_t at = 0; at < roles.size(); ++at) {
        const availability open{view, roles[at].request, allowed};
        if (auto free = check_usable(open, nodes[at].ranks); !free) return free;
        if (auto free = check_usable(open.for_whole_nodes(), nodes[at].spares); !free) return free;
        if (auto fits = check_caps(view.state(), roles[at].request, nodes[at], allowed.own); !fits)
            return fits;
    }
    if (auto fits = check_room(view, roles); !fits) return fits;
    return check_replicas(view.state(), roles, nodes);
}

}  // namespace rackfit::detail
