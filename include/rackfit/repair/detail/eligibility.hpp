#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/overlay.hpp>

namespace rackfit::detail {

/// Whether a role's rules let it add a node beside one of its slices: its selector, its portion,
/// fences, and any limit or bond on a level narrower than the slice's. Wider ones cannot be broken
/// there.
template <indexed_occupancy Cluster>
class eligibility {
public:
    /// All must outlive it. `role` is one of `roles`, which are the job's as they now stand.
    /// `is_leaving` tells the nodes that no longer count towards the span.
    template <std::predicate<node_id> IsLeaving>
    eligibility(const overlay<Cluster>& nodes, const typename Cluster::job_type& job,
                std::span<const placement> roles, const placement& role, IsLeaving is_leaving)
        : nodes_{&nodes}, job_{&job}, role_{&role} {
        if (is_plain(role.request)) return;
        const auto count_in_last = [&](const placement& counted) {
            for_each_node(counted, [&](node_id node) {
                if (!is_leaving(node)) count(limits_.back(), node);
            });
        };
        const rules rule = *resolve(shape(), role.request);
        for (const level_id level : shape().levels()) {
            if (level <= rule.slice_level || !rule.is_limited(level, shape())) continue;
            limits_.push_back({level, rule.most[level]});
            count_in_last(role);
        }
        for (const bond& own : role.request.bonds) {
            const level_id level = *shape().find_level(own.level);
            if (level <= rule.slice_level) continue;
            limits_.push_back({level, own.domains});
            const auto is_same = [&](const bond& each) {
                return each.number == own.number && shape().find_level(each.level) == level;
            };
            for (const placement& other : roles) {
                if (std::ranges::any_of(other.request.bonds, is_same)) count_in_last(other);
            }
        }
    }

    /// If the node is allowed, it counts towards the span from now on.
    [[nodiscard]] bool admit(node_id node) {
        if (!is_selected(nodes_->state(), role_->request.selector, node)) return false;
        if (const auto& part = role_->request.portion;
            part && lacking_any(whole_room(nodes_->state().capacity(node)), *part)) {
            return false;
        }
        if (const domain_id leaf = shape().leaf_of(node); leaf != last_leaf_) {
            last_leaf_ = leaf;
            may_enter_ = nodes_->may_enter(*job_, *role_, leaf);
        }
        const auto is_exceeded = [&](const limit& each) {
            return each.touched.size() >= each.most &&
                   !each.touched.contains(shape().domain_of(node, each.level));
        };
        if (!may_enter_ || std::ranges::any_of(limits_, is_exceeded)) return false;
        for (limit& each : limits_) count(each, node);
        return true;
    }

private:
    struct limit {
        level_id level;
        std::uint32_t most;
        std::set<domain_id> touched{};
    };

    [[nodiscard]] const tree& shape() const noexcept { return nodes_->state().tree(); }

    void count(limit& towards, node_id node) const {
        towards.touched.insert(shape().domain_of(node, towards.level));
    }

    const overlay<Cluster>* nodes_;
    const typename Cluster::job_type* job_;
    const placement* role_;
    std::vector<limit> limits_;
    domain_id last_leaf_ = tree::root;
    bool may_enter_ = false;
};

/// Gives one of the roles up to `count` more spares from the free nodes of a domain.
template <indexed_occupancy Cluster>
void add_spares(overlay<Cluster>& nodes, const typename Cluster::job_type& job,
                std::span<const placement> roles, placement& role, domain_id domain,
                std::uint32_t count) {
    eligibility allowed{nodes, job, roles, role, [](node_id) { return false; }};
    for (const node_id node : nodes.state().tree().nodes(domain)) {
        if (count == 0) return;
        if (nodes.is_open(job, node) && !nodes.state().is(node, node_flag::reserve) &&
            allowed.admit(node)) {
            nodes.take(job, role, node);
            role.spares.push_back(node);
            --count;
        }
    }
}

}  // namespace rackfit::detail
