#pragma once

/// \file
/// Whether a job may take the nodes that a plan gave it, in the state as it is now.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/cap_tracker.hpp>

namespace rackfit::detail {

/// "node 'gpu007' is down".
[[nodiscard]] inline error unavailable(const state_reader& state, node_id node, cause why) {
    const bool is_claim = why == cause::running || why == cause::spare;
    return conflict(
        state.name(node), " ", causes[static_cast<std::size_t>(why)].phrase,
        is_claim ? state.claimant(node, why == cause::spare ? node_flag::spare : node_flag::running)
                 : "");
}

[[nodiscard]] inline result<> check_hold_name(const state_reader& state, std::string_view name) {
    if (name.empty()) return invalid("hold: it needs a name");
    if (state.find_hold(name) != nullptr) return invalid("hold: ", quote(name), " is in use");
    return {};
}

/// Whether a tenant's node has room for its portion, on the GPUs that it names.
[[nodiscard]] inline result<> check_room(const state_view& view, const placement& role) {
    const node_id node = role.nodes[0];
    if (!role.request.portion || node == no_node ||
        has_room(view.room(node), *role.request.portion, role.gpus))
        return {};
    return conflict(view.state().name(node), " is short of ",
                    lacking(view.room(node), *role.request.portion).value_or("room on those GPUs"));
}

/// Whether the caps have room for the nodes that are new to a job, beside those that it had.
template <std::predicate<node_id> IsOwn>
[[nodiscard]] result<> check_caps(const state_reader& state, const placement& role, IsOwn is_own) {
    if (role.request.nodes_per.empty()) return {};
    cap_tracker caps{state.shape, &state, *resolve(state.shape, role.request)};
    std::vector<node_id> nodes = all_nodes(role);
    sort_by(nodes, [&](node_id node) { return !is_own(node); });
    for (const node_id node : nodes) {
        if (!is_own(node) && caps.left(node) == 0)
            return conflict("nodes_per: ", state.name(node), " would be one too many");
        caps.add(node);
    }
    return {};
}

/// Whether the ranks and spares that are new to a job are available. It keeps those of
/// `allowed.own` whatever has become of them. The view does not have the job. O(n log n) for n
/// nodes.
[[nodiscard]] inline result<> check_available(const state_view& view,
                                              std::span<const placement> roles,
                                              const access& allowed) {
    std::vector<node_id> ranks;
    std::vector<node_id> spares;
    for (const placement& role : allowed.own) {
        ranks.insert(ranks.end(), role.nodes.begin(), role.nodes.end());
        spares.insert(spares.end(), role.spares.begin(), role.spares.end());
    }
    sort_unique(ranks);
    sort_unique(spares);
    for (const placement& role : roles) {
        const availability open{view, role.request, allowed};
        node_set usable;
        const auto first_barred = [&](std::span<const node_id> nodes,
                                      const std::vector<node_id>& kept) {
            for (const node_id node : nodes) {
                if (node == no_node || std::binary_search(kept.begin(), kept.end(), node)) continue;
                if (!usable.range().contains(node))
                    usable = open.usable(view.shape().nodes(view.shape().leaf_of(node)));
                if (!usable.contains(node)) return node;
            }
            return no_node;
        };
        node_id barred = first_barred(role.nodes, ranks);
        if (barred == no_node) barred = first_barred(role.spares, spares);
        if (barred != no_node)
            return unavailable(view.state(), barred, open.why_not(barred).value_or(cause::held));
        if (auto fits = check_room(view, role); !fits) return fits;
        const auto is_own = [&](node_id node) {
            return std::binary_search(ranks.begin(), ranks.end(), node) ||
                   std::binary_search(spares.begin(), spares.end(), node);
        };
        if (auto fits = check_caps(view.state(), role, is_own); !fits) return fits;
    }
    return {};
}

}  // namespace rackfit::detail
