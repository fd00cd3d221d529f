#pragma once

/// \file
/// Adds nodes to a role beside one of its slices, as ranks or as spares.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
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
    if (has_caps(wanted) || !wanted.replicas_per.empty()) return true;
    if (!names_a_level(wanted)) return false;
    const count_rules rule = *resolve(shape, wanted);
    return rule.slice_level != shape.node_level() &&
           rule.most[level_below(rule.slice_level)] != unlimited;
}

/// The count against those limits.
class inner_limits {
public:
    /// For a role that has none.
    inner_limits() = default;

    /// The ranks that no longer count are vacant in `roles`.
    inner_limits(const state_reader& state, std::span<const placement> roles, std::uint32_t role) {
        const tree& shape = state.shape;
        const request& wanted = roles[role].request;
        if (!has_inner_limit(shape, wanted)) return;
        spares_.insert(roles[role].spares.begin(), roles[role].spares.end());
        caps_.emplace(shape, &state, *resolve(shape, wanted), all_nodes(roles[role]));
        replica_ = wanted.replica;
        replicas_.emplace(shape, &state, wanted.replicas_per);
        for (const placement& each : roles) replicas_->add(each.request.replica, all_nodes(each));
        for (const slice_limit& limit : limits_of(shape, roles)) {
            if (limit.level > slice_level_of(shape, wanted) &&
                std::ranges::count(limit.runs, role, &slice_limit::run::role) > 0)
                trackers_.emplace_back(limit.tracker(shape)).add(limit.nodes(roles));
        }
    }

    /// If one more on the node keeps them, it counts from now on.
    [[nodiscard]] bool admit(node_id node) {
        if (!caps_) return true;
        const auto allows = [&](const span_tracker& each) { return each.allows({&node, 1}); };
        if (!std::ranges::all_of(trackers_, allows) || !replicas_->allows(replica_, {&node, 1}))
            return false;
        if (spares_.erase(node) == 0 && !caps_->try_add({&node, 1})) return false;
        for (span_tracker& each : trackers_) each.add({&node, 1});
        replicas_->add(replica_, {&node, 1});
        return true;
    }

private:
    std::set<node_id> spares_;  // The caps have counted these once already.
    std::optional<cap_tracker> caps_;
    std::optional<replica_tracker> replicas_;
    std::uint32_t replica_ = 0;
    std::vector<span_tracker> trackers_;
};

/// Gives one of a job's roles up to `count` more spares from the free nodes of a domain, the
/// best-scored first. The view has the job.
inline void add_spares(state_view& view, role_list& roles, std::uint32_t role, access allowed,
                       domain_id domain, std::uint32_t count) {
    if (count == 0) return;
    allowed.own = roles;
    const state_view others = view.without(roles);
    const auto open = availability{others, roles[role].request, allowed}.for_whole_nodes();
    node_set usable = open.usable(view.shape().nodes(domain));
    open.drop_own(usable);
    std::vector<node_id> nodes = usable.to_vector();
    const node_points points{view.state(), roles[role].request.prefer, usable.range()};
    sort_by(nodes,
            [&](node_id node) { return std::pair{-points(node), view.policy().score(node)}; });
    inner_limits limits{view.state(), roles, role};
    for (const node_id node : nodes) {
        if (count == 0 || !limits.admit(node)) continue;
        view.set_claim(roles[role], node_flag::spare, {&node, 1}, true);
        roles[role].spares.push_back(node);
        --count;
    }
}

}  // namespace rackfit::detail
