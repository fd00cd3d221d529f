#pragma once

/// \file
/// Settles what each running job has of each node, so that every job can be recorded.
///
/// A role that fills its nodes gets them whole. One that shares them gets the portion that it is
/// known to take. If that is unknown or does not fit, it gets all that is left, which no new job
/// can then be given; and a *seat*, a resource that exists so that even a role which finds nothing
/// left is a tenant.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/job_draft.hpp>
#include <rackfit/rules/detail/node_room.hpp>

namespace rackfit::io::detail {

inline constexpr std::string_view seat = "rackfit/seat";

template <key JobId>
class share_settler {
public:
    /// `capacities` are those that are about to replace the cluster's. Both must outlive it.
    share_settler(const basic_cluster<JobId>& cluster, std::map<node_id, node_capacity>& capacities)
        : cluster_{&cluster}, capacities_{&capacities}, users_(cluster.tree().nodes().size()) {
        for (const node_id node : cluster.tree().nodes())
            largest_ = most_of(largest_, capacity(node));
        smallest_ = largest_;
        for (const node_id node : cluster.tree().nodes()) {
            const node_capacity& has = capacity(node);
            if (has.gpus < largest_.gpus) continue;
            if (has.cpu > 0) smallest_.cpu = std::min(smallest_.cpu, has.cpu);
            if (has.memory > 0) smallest_.memory = std::min(smallest_.memory, has.memory);
        }
    }

    void settle(std::vector<job_draft>& jobs) {
        std::vector<std::pair<job_draft*, role_draft*>> running;
        for (job_draft& job : jobs) {
            for (role_draft& role : job.roles) {
                job.waits_for ? settle_waiting(role) : void(running.emplace_back(&job, &role));
            }
        }
        for (const auto& [job, role] : running) {
            for (const auto& [node, ranks] : ranks_by_node(role->placed)) ++users_[to_index(node)];
        }
        std::erase_if(running, [&](const auto& each) {
            return take_whole(*each.second) || take_portion(each.second->placed);
        });
        for (const auto& [job, role] : running) {
            take_the_rest(role->placed);
            job->pin("what it takes of a shared node is not known");
        }
    }

    /// The GPUs of a node that no role has taken, if it has tenants.
    [[nodiscard]] std::optional<std::uint32_t> gpus_left(node_id node) const {
        const auto found = rooms_.find(node);
        return found == rooms_.end() ? std::nullopt
                                     : std::optional{found->second.gpu_total() / whole_gpu};
    }

    /// Whether some tenant of the node takes an amount that is not known.
    [[nodiscard]] bool has_seat(node_id node) const { return seated_.contains(node); }

    [[nodiscard]] bool is_used(node_id node) const { return users_[to_index(node)] > 0; }

    [[nodiscard]] const node_capacity& capacity(node_id node) const {
        const auto found = capacities_->find(node);
        return found == capacities_->end() ? cluster_->capacity(node) : found->second;
    }

private:
    static node_capacity most_of(const node_capacity& a, const node_capacity& b) {
        return {std::max(a.gpus, b.gpus), std::max(a.cpu, b.cpu), std::max(a.memory, b.memory)};
    }

    static std::map<node_id, std::uint32_t> ranks_by_node(const placement& role) {
        std::map<node_id, std::uint32_t> counts;
        for (const node_id node : role.nodes) ++counts[node];
        counts.erase(no_node);
        return counts;
    }

    /// Drops what cannot be judged on a node that has this: all, if it is the GPUs.
    static void keep_known(std::optional<portion>& each, const node_capacity& has) {
        if (!each) return;
        if (has.cpu == 0) each->cpu = 0;
        if (has.memory == 0) each->memory = 0;
        if ((each->gpus > 0 && has.gpus == 0) || !rackfit::detail::validate(*each)) each.reset();
    }

    static bool fills(const portion& each, std::uint32_t ranks, const node_capacity& has) {
        return (has.gpus > 0 && each.gpus * ranks >= has.gpus) ||
               (has.cpu > 0 && each.cpu * ranks >= has.cpu);
    }

    static void make_whole(role_draft& role, std::uint32_t ranks_a_node) {
        request& wanted = role.placed.request;
        if (wanted.portion) role.gpus_needed = wanted.portion->gpus * ranks_a_node;
        wanted.portion.reset();
        wanted.ranks_per_node.reset();
    }

    void settle_waiting(role_draft& role) const {
        std::optional<portion>& each = role.placed.request.portion;
        keep_known(each, largest_);
        // A whole node says nothing of CPU and memory, so each must have enough.
        if (!each || (fills(*each, 1, largest_) && each->gpus <= largest_.gpus &&
                      each->cpu <= smallest_.cpu && each->memory <= smallest_.memory))
            make_whole(role, 1);
    }

    /// The nodes of a role that has as many ranks on each, and no node in two slices. Else none.
    static std::vector<node_id> one_for_each_node(const placement& role,
                                                  std::uint32_t ranks_a_node) {
        const std::uint32_t slice = role.request.slice;
        if (slice % ranks_a_node != 0 || role.nodes.size() % slice != 0) return {};
        std::vector<node_id> nodes;
        std::map<node_id, std::size_t> slice_of;
        for (std::size_t rank = 0; rank < role.nodes.size(); ++rank) {
            const auto [first, is_new] = slice_of.try_emplace(role.nodes[rank], rank / slice);
            if (first->first == no_node || first->second != rank / slice) return {};
            if (is_new) nodes.push_back(first->first);
        }
        return nodes;
    }

    bool take_whole(role_draft& role) const {
        request& wanted = role.placed.request;
        const std::map<node_id, std::uint32_t> counts = ranks_by_node(role.placed);
        for (const auto& [node, ranks] : counts) keep_known(wanted.portion, capacity(node));
        const std::uint32_t each = counts.empty() ? 1 : counts.begin()->second;
        for (const auto& [node, ranks] : counts) {
            if (users_[to_index(node)] > 1 || ranks != each ||
                (wanted.portion && !fills(*wanted.portion, ranks, capacity(node))))
                return false;
        }
        if (each > 1) {
            const std::vector<node_id> nodes = one_for_each_node(role.placed, each);
            if (nodes.empty()) return false;
            role.placed.nodes = {nodes.begin(), nodes.end()};
            wanted.nodes /= each;
            wanted.slice /= each;
            for (group& outer : wanted.groups) outer.nodes /= each;
        }
        make_whole(role, each);
        return true;
    }

    node_room& room(node_id node) {
        const auto [known, is_new] = rooms_.try_emplace(node);
        if (is_new) known->second = rackfit::detail::whole_room(capacity(node));
        return known->second;
    }

    bool take_portion(const placement& role) {
        using namespace rackfit::detail;
        const std::optional<portion>& each = role.request.portion;
        const std::map<node_id, std::uint32_t> counts = ranks_by_node(role);
        const auto fits = [&](const auto& at) {
            return ranks_that_fit(room(at.first), *each, at.second) == at.second;
        };
        if (!each || !std::ranges::all_of(counts, fits)) return false;
        for (const node_id node : role.nodes) {
            if (node != no_node) adjust(room(node), *each, gpus_for(room(node), *each), -1);
        }
        return true;
    }

    /// Its ranks must be alike, so it takes what its fullest node has left. The caller is to close
    /// the rest of the others.
    void take_the_rest(placement& role) {
        portion rest{.gpus = max_gpus, .cpu = max_resource_amount};
        for (const auto& [node, ranks] : ranks_by_node(role)) {
            rest.gpus = std::min(rest.gpus, room(node).gpu_total() / whole_gpu / ranks);
            rest.cpu = std::min(rest.cpu, room(node).cpu / ranks);
            node_capacity& has = capacities_->try_emplace(node, capacity(node)).first->second;
            if (rackfit::detail::amount_of(has.resources, seat) == 0)
                has.resources.push_back({std::string{seat}, max_nodes});
            seated_.insert(node);
        }
        role.request.portion = rest;
        std::ignore = take_portion(role);
        role.request.portion->resources = {{std::string{seat}, 1}};
    }

    const basic_cluster<JobId>* cluster_;
    std::map<node_id, node_capacity>* capacities_;
    std::vector<std::uint32_t> users_;  // The roles on each node.
    node_capacity largest_;
    node_capacity smallest_;  // Of the nodes with the most GPUs.
    std::map<node_id, node_room> rooms_;
    std::set<node_id> seated_;
};

}  // namespace rackfit::io::detail
