#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include <rackfit/model/check.hpp>
#include <rackfit/model/detail/access.hpp>
#include <rackfit/model/span.hpp>

namespace rackfit::detail {

/// A state as a job would find it at some later time, if every running job ends when it is
/// expected to and nothing else changes. The present state must outlive it.
template <job_occupancy State>
class future {
public:
    /// The hold `own`, if there is one, bars nothing.
    future(const State& state, std::int64_t now, const hold* own)
        : state_{&state},
          own_{own},
          running_(tree().nodes().size()),
          spare_(running_.size()),
          fenced_(running_.size()) {
        for (const auto& job : state.jobs()) {
            // A job that is overdue is still there now.
            const std::int64_t end = std::max(rackfit::expected_stay(job).until, now + 1);
            ends_.push_back(end);
            for (const placement& role : job.roles) note(role, end);
        }
        free_from_.reserve(running_.size());
        for (const node_id node : tree().nodes()) {
            std::int64_t time = 0;
            for (const node_flag flag : all_flags) {
                if (flag != node_flag::held) time = std::max(time, end_of(node, flag));
            }
            free_from_.push_back(time);
        }
    }

    /// When the jobs are expected to end, in no order.
    [[nodiscard]] const std::vector<std::int64_t>& ends() const noexcept { return ends_; }

    /// Looks at the start of the stay, and at the holds that meet any part of it.
    void look_at(period stay) {
        time_ = stay.from;
        held_ = barred_nodes(*state_, node_flag::held, access_during(*state_, stay, own_));
        if constexpr (divisible_occupancy<State>) {
            rooms_.clear();
            for (const tenant& each : tenants_) {
                if (each.end > time_) continue;
                node_room& left =
                    rooms_.try_emplace(each.node, state_->room(each.node)).first->second;
                adjust(left, each.takes, each.gpus, 1);
            }
        }
    }

    [[nodiscard]] const rackfit::tree& tree() const noexcept { return state_->tree(); }

    [[nodiscard]] bool is_free(node_id node) const {
        return free_from_[to_index(node)] <= time_ && !held_.contains(node);
    }

    [[nodiscard]] bool is(node_id node, node_flag flag) const {
        return flag == node_flag::held ? held_.contains(node) : end_of(node, flag) > time_;
    }

    [[nodiscard]] bool has_tag(node_id node, std::string_view tag) const
        requires tagged_occupancy<State>
    {
        return state_->has_tag(node, tag);
    }

    [[nodiscard]] const node_capacity& capacity(node_id node) const
        requires divisible_occupancy<State>
    {
        return state_->capacity(node);
    }

    [[nodiscard]] const node_room& room(node_id node) const
        requires divisible_occupancy<State>
    {
        const auto found = rooms_.find(node);
        return found == rooms_.end() ? state_->room(node) : found->second;
    }

    [[nodiscard]] node_set part_used_nodes() const
        requires divisible_occupancy<State>
    {
        node_set nodes{tree().nodes()};
        for (const tenant& each : tenants_) {
            if (each.end > time_) nodes.insert(each.node);
        }
        return nodes;
    }

private:
    struct tenant {
        node_id node;
        portion takes;
        gpu_mask gpus;
        std::int64_t end;
    };

    /// When the node loses the flag. It keeps for ever one that no job accounts for.
    [[nodiscard]] std::int64_t end_of(node_id node, node_flag flag) const {
        std::int64_t end = 0;
        if (flag == node_flag::running) end = running_[to_index(node)];
        if (flag == node_flag::spare) end = spare_[to_index(node)];
        if (flag == node_flag::fenced) end = fenced_[to_index(node)];
        return end == 0 && has_flag(*state_, node, flag) ? max_seconds : end;
    }

    void note(const placement& role, std::int64_t end) {
        if (role.request.portion && role.nodes[0] != no_node) {
            tenants_.push_back({role.nodes[0], *role.request.portion, role.gpus, end});
        }
        for (const node_id node : role.nodes) {
            // A node that has tenants is busy until the last has left.
            if (node != no_node) running_[to_index(node)] = std::max(running_[to_index(node)], end);
        }
        for (const node_id node : role.spares) {
            (flagged_occupancy<State> ? spare_ : running_)[to_index(node)] = end;
        }
        const auto level = exclusive_level_of(tree(), role.request);
        if (!level) return;
        for (const domain_id domain : domains_touched(tree(), all_nodes(role), *level)) {
            for (const node_id node : tree().nodes(domain)) {
                fenced_[to_index(node)] = std::max(fenced_[to_index(node)], end);
            }
        }
    }

    const State* state_;
    const hold* own_;
    std::vector<std::int64_t> running_;  ///< Until when, for each node; 0 if no job says.
    std::vector<std::int64_t> spare_;
    std::vector<std::int64_t> fenced_;
    std::vector<std::int64_t> free_from_;  ///< Holds aside.
    std::vector<std::int64_t> ends_;
    std::vector<tenant> tenants_;
    std::map<node_id, node_room> rooms_;  ///< Of the nodes that a tenant has left by then.
    node_set held_;
    std::int64_t time_ = 0;
};

}  // namespace rackfit::detail
