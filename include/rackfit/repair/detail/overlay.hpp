#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/model/detail/access.hpp>
#include <rackfit/repair/detail/diagnosis.hpp>

namespace rackfit::detail {

/// The nodes of a `basic_cluster` as they would be after the changes planned so far.
///
/// It records only the nodes that change hands, so mending in place costs the same on any cluster.
/// A mask of all the free nodes is built when a slice first has to move, and kept up from then on.
/// Fences are never lifted here, which may pass over some room but never offers too much.
template <indexed_occupancy Cluster>
class overlay {
public:
    using job_type = typename Cluster::job_type;

    explicit overlay(health<Cluster> nodes) noexcept : health_{nodes} {}

    [[nodiscard]] const Cluster& state() const noexcept { return *health_.state; }
    [[nodiscard]] const health<Cluster>& nodes() const noexcept { return health_; }

    /// The job that runs on the node now and still would, or null.
    [[nodiscard]] const job_type* runner(node_id node) const {
        return change_of(node).vacated ? nullptr : state().job_on(node);
    }

    /// Whether no other job runs on a node of this job's, or is to.
    [[nodiscard]] bool is_idle_for(const job_type& job, node_id node) const {
        const auto is_other = [&](const job_type* user) { return user != nullptr && user != &job; };
        return !is_other(runner(node)) && !is_other(change_of(node).taker);
    }

    /// Sound, and no job's spare, and in no hold that the job would meet. It may be in reserve,
    /// fenced, or have a runner.
    [[nodiscard]] bool is_unclaimed(const job_type& job, node_id node) const {
        return is_unowned(node) && !is_held_against(job, node);
    }

    [[nodiscard]] bool is_open(const job_type& job, node_id node) const {
        return runner(node) == nullptr && is_unclaimed(job, node);
    }

    /// Whether the node has tenants, or is to.
    [[nodiscard]] bool is_part_used(node_id node) const {
        return rooms_.contains(node) ||
               (state().part_used_nodes().contains(node) && !change_of(node).vacated);
    }

    /// Part-used, sound and in no hold that the job would meet. It may be fenced.
    [[nodiscard]] bool takes_tenant(const job_type& job, node_id node) const {
        return is_part_used(node) && health_.takes_work(node) && !is_held_against(job, node);
    }

    /// What the node has left for a tenant.
    [[nodiscard]] node_room room(node_id node) const {
        if (const auto found = rooms_.find(node); found != rooms_.end()) return found->second;
        return is_part_used(node) ? state().room(node) : whole_room(state().capacity(node));
    }

    /// Whether no fence keeps the role out of the leaf and, if it is exclusive, the domain around
    /// the leaf is its own already or empty.
    [[nodiscard]] bool may_enter(const job_type& job, const placement& role, domain_id leaf) const {
        const node_id node = shape().nodes(leaf)[0];
        if (state().is(node, node_flag::fenced) && is_fenced_against(job, node)) return false;
        for (const auto& [range, owner] : fences_) {
            if (owner != &job && range.contains(node)) return false;
        }
        const auto level = exclusive_level_of(shape(), role.request);
        if (!level) return true;
        const node_range domain = shape().nodes(shape().domain_of(node, *level));
        const auto is_inside = [&](node_id each) { return domain.contains(each); };
        return std::ranges::any_of(role.nodes, is_inside) ||
               std::ranges::any_of(role.spares, is_inside) ||
               std::ranges::none_of(domain, [&](node_id each) { return is_occupied(job, each); });
    }

    [[nodiscard]] const node_set& free_nodes() {
        if (free_) return *free_;
        free_ = state().free_nodes();
        for (const node_id node : health_.failed) free_->erase(node);
        for (const auto& [node, planned] : changes_) {
            is_free(node) ? free_->insert(node) : free_->erase(node);
        }
        return *free_;
    }

    /// The nodes outside the reserves that a role may take. O(nodes / 64) for a usual one.
    [[nodiscard]] node_set usable_by(const job_type& job, const placement& role) {
        node_set usable = free_nodes();
        const access allowed = access_of(job);
        for (const hold& each : allowed.calendar) {
            if (allowed.is_barred_by(each)) continue;
            for (const node_id node : each.nodes) {
                if (is_open(job, node) && !state().is(node, node_flag::fenced)) usable.insert(node);
            }
        }
        for (const auto& [range, owner] : fences_) usable.erase(range);
        if (const auto level = exclusive_level_of(shape(), role.request)) {
            node_set occupied = occupied_nodes(state(), allowed);
            for (const auto& [node, planned] : changes_) occupied.insert(node);
            drop_shared_domains(shape(), *level, occupied, usable);
            for (const domain_id own : domains_touched(shape(), all_nodes(role), *level)) {
                add_open_nodes(job, role, shape().nodes(own), usable);
            }
        }
        if (!role.request.selector.empty()) usable &= state().select(role.request.selector);
        return usable;
    }

    /// A tenant takes its portion of the node, on the GPUs that its role names.
    void take(const job_type& job, const placement& role, node_id node) {
        const request& wanted = role.request;
        if (wanted.portion) {
            adjust(rooms_.try_emplace(node, room(node)).first->second, *wanted.portion, role.gpus,
                   -1);
        }
        changes_[node].taker = &job;
        if (free_) free_->erase(node);
        if (const auto level = exclusive_level_of(shape(), wanted)) {
            const std::pair fence{shape().nodes(shape().domain_of(node, *level)), &job};
            if (fences_.empty() || fences_.back() != fence) fences_.push_back(fence);
        }
    }

    /// The job lets go of a rank's node or a spare. The tenants of a sound node leave it all
    /// together or not at all.
    void give_up(const job_type& job, node_id node) {
        if (health_.is_lost(node)) return;
        change& planned = changes_[node];
        if (planned.taker == &job) planned.taker = nullptr;
        planned.vacated = planned.vacated || state().job_on(node) == &job;
        planned.unkept = planned.unkept || state().job_keeping(node) == &job;
        if (free_ && is_free(node)) free_->insert(node);
        given_up_.push_back(node);
    }

    /// The nodes given up since the last call, in ascending order.
    [[nodiscard]] std::vector<node_id> drain_given_up() {
        std::ranges::sort(given_up_);
        return std::exchange(given_up_, {});
    }

private:
    struct change {
        bool vacated = false;  // The job that runs on it now has left.
        bool unkept = false;   // The job whose spare it is now has let it go.
        const job_type* taker = nullptr;
    };

    [[nodiscard]] const tree& shape() const noexcept { return state().tree(); }

    [[nodiscard]] change change_of(node_id node) const {
        const auto found = changes_.find(node);
        return found == changes_.end() ? change{} : found->second;
    }

    /// Nobody can tell when an overdue job will end, so every hold bars it.
    [[nodiscard]] access access_of(const job_type& job) const {
        if (!health_.now) return {};
        const period stay = rackfit::expected_stay(job);
        return stay.until > *health_.now ? access_during(state(), stay) : access{};
    }

    [[nodiscard]] bool is_held_against(const job_type& job, node_id node) const {
        return state().is(node, node_flag::held) && !access_of(job).holds(node);
    }

    [[nodiscard]] bool is_unowned(node_id node) const {
        const change planned = change_of(node);
        return health_.takes_work(node) && planned.taker == nullptr &&
               (planned.unkept || !state().is(node, node_flag::spare));
    }

    [[nodiscard]] bool is_free(node_id node) const {
        const auto is = [&](node_flag flag) { return state().is(node, flag); };
        return runner(node) == nullptr && is_unowned(node) && !is(node_flag::held) &&
               !is(node_flag::reserve) && !is(node_flag::fenced);
    }

    [[nodiscard]] bool is_occupied(const job_type& job, node_id node) const {
        return changes_.contains(node) || std::ranges::any_of(occupying_flags, [&](node_flag flag) {
                   return flag == node_flag::held ? is_held_against(job, node)
                                                  : state().is(node, flag);
               });
    }

    void add_open_nodes(const job_type& job, const placement& role, node_range domain,
                        node_set& usable) const {
        for (const domain_id leaf : domains_touched(shape(), domain, shape().leaf_level())) {
            if (!may_enter(job, role, leaf)) continue;
            for (const node_id node : shape().nodes(leaf)) {
                if (is_open(job, node) && !state().is(node, node_flag::reserve))
                    usable.insert(node);
            }
        }
    }

    /// Two jobs can fence one node, if they were adopted so or the topology has changed.
    [[nodiscard]] bool is_fenced_against(const job_type& job, node_id node) const {
        const auto is_exclusive = [](const placement& role) {
            return !role.request.exclusive.empty();
        };
        if (std::ranges::none_of(job.roles, is_exclusive)) return true;
        const auto fences = [&](const job_type* other, node_id beside) {
            return other != nullptr && other != &job &&
                   std::ranges::any_of(other->roles, [&](const placement& role) {
                       const auto level = exclusive_level_of(shape(), role.request);
                       return level &&
                              shape().nodes(shape().domain_of(beside, *level)).contains(node);
                   });
        };
        return std::ranges::any_of(shape().nodes(shape().domain_of(node, level_id{0})),
                                   [&](node_id each) {
                                       return fences(state().job_on(each), each) ||
                                              fences(state().job_keeping(each), each);
                                   });
    }

    health<Cluster> health_;
    std::map<node_id, change> changes_;
    std::map<node_id, node_room> rooms_;  // Of the nodes that gain a tenant.
    std::vector<std::pair<node_range, const job_type*>> fences_;
    std::vector<node_id> given_up_;
    std::optional<node_set> free_;
};

}  // namespace rackfit::detail
