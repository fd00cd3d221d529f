#pragma once

/// \file
/// Adds nodes to a role beside one of its slices, as ranks or as spares.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/cap_tracker.hpp>
#include <rackfit/rules/node_points.hpp>
#include <rackfit/rules/span_tracker.hpp>

namespace rackfit::detail {

/// Whether a role has a cap, or a limit on a level narrower than its slices'. Only such a one can
/// be broken beside a slice.
[[nodiscard]] inline bool has_inner_limit(const tree& shape, const request& wanted) {
    if (!names_a_level(wanted)) return false;
    const count_rules rule = *resolve(shape, wanted);
    return !wanted.nodes_per.empty() || (rule.slice_level != shape.node_level() &&
                                         rule.most[level_below(rule.slice_level)] != unlimited);
}

/// The count against those limits.
class inner_limits {
public:
    /// `is_leaving` tells the job's nodes that no longer count.
    template <std::predicate<node_id> IsLeaving>
    inner_limits(const state_reader& state, std::span<const placement> roles, std::uint32_t role,
                 IsLeaving is_leaving)
        : spares_{roles[role].spares} {
        const tree& shape = state.shape;
        if (!has_inner_limit(shape, roles[role].request)) return;
        std::vector<node_id> staying = all_nodes(roles[role]);
        std::erase_if(staying, is_leaving);
        caps_.emplace(shape, &state, *resolve(shape, roles[role].request), staying);
        for (const slice_limit& limit : limits_of(shape, roles)) {
            if (limit.level <= slice_level_of(shape, roles[role].request) ||
                std::ranges::count(limit.runs, role, &slice_limit::run::role) == 0)
                continue;
            std::vector<node_id> nodes = limit.nodes(roles);
            std::erase_if(nodes, is_leaving);
            trackers_.emplace_back(limit.tracker(shape)).add(nodes);
        }
    }

    /// If the node keeps them, it counts from now on.
    [[nodiscard]] bool admit(node_id node) {
        if (!std::ranges::all_of(trackers_,
                                 [&](const span_tracker& each) { return each.allows({&node, 1}); }))
            return false;
        if (caps_ && std::ranges::count(spares_, node) == 0 && !caps_->try_add({&node, 1}))
            return false;
        for (span_tracker& each : trackers_) each.add({&node, 1});
        return true;
    }

private:
    small_vector<node_id, 4> spares_;  // The caps have counted these already.
    std::optional<cap_tracker> caps_;
    std::vector<span_tracker> trackers_;
};

/// Gives one of a job's roles up to `count` more spares from the free nodes of a domain, the
/// best-scored first. The view has the job.
inline void add_spares(state_view& view, role_list& roles, std::uint32_t role, access allowed,
                       domain_id domain, std::uint32_t count) {
    if (count == 0) return;
    allowed.own = roles;
    const state_view others = view.without(roles);
    const availability open{others, roles[role].request, allowed};
    node_set usable = open.usable(view.shape().nodes(domain));
    open.drop_own(usable);
    std::vector<node_id> nodes = usable.to_vector();
    const node_points points{view.state(), roles[role].request.prefer, usable.range()};
    sort_by(nodes,
            [&](node_id node) { return std::pair{-points(node), view.policy().score(node)}; });
    inner_limits limits{view.state(), roles, role, [](node_id) { return false; }};
    for (const node_id node : nodes) {
        if (count == 0 || !limits.admit(node)) continue;
        view.set_claim(roles[role], node_flag::spare, {&node, 1}, true);
        roles[role].spares.push_back(node);
        --count;
    }
}

}  // namespace rackfit::detail
