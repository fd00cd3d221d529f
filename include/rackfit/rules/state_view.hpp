#pragma once

/// \file
/// The one overlay: any state, as it would be after some jobs left and others came.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include <rackfit/rules/detail/host/policy_reader.hpp>
#include <rackfit/rules/detail/host/state_reader.hpp>
#include <rackfit/rules/detail/node_room.hpp>

namespace rackfit::detail {

/// A state with changes laid over it, and the policy of the host that is planning on it.
///
/// It keeps only what has changed, a word of nodes at a time, so making, changing and copying it
/// cost the same on any cluster. A reserve is not refilled here: a plan relies only on what it
/// frees.
class state_view {
public:
    /// Both must outlive it.
    state_view(const state_reader& state, const policy_reader& policy) noexcept
        : state_{&state}, policy_{&policy} {}

    /// A view over this one, which must outlive it and not change, with the roles of a job taken
    /// out.
    [[nodiscard]] state_view without(std::span<const placement> roles = {}) const {
        state_view above{*state_, *policy_};
        if (!is_unchanged()) above.below_ = this;
        above.take_out(roles);
        return above;
    }

    [[nodiscard]] const tree& shape() const noexcept { return state_->shape; }
    [[nodiscard]] const state_reader& state() const noexcept { return *state_; }
    [[nodiscard]] const policy_reader& policy() const noexcept { return *policy_; }

    [[nodiscard]] bool is_unchanged() const noexcept { return below_ == nullptr && words_.empty(); }

    /// \pre The flag is not `fenced`.
    [[nodiscard]] bool is(node_id node, node_flag flag) const {
        if (const auto word = words_.find(to_index(node) / word_bits); word != words_.end()) {
            const change& bits = word->second[static_cast<std::size_t>(flag)];
            if ((bits.known & bit(to_index(node))) != 0)
                return (bits.values & bit(to_index(node))) != 0;
        }
        return below_ != nullptr ? below_->is(node, flag) : state_->is(node, flag);
    }

    [[nodiscard]] node_set flagged(node_flag flag, node_range range) const {
        node_set nodes =
            below_ != nullptr ? below_->flagged(flag, range) : state_->flagged(flag, range);
        if (flag == node_flag::fenced) {
            update_fences(nodes);
            return nodes;
        }
        const std::uint32_t first = range.first() / word_bits;
        for (auto at = words_.lower_bound(first);
             at != words_.end() && at->first - first < nodes.words().size(); ++at) {
            const change& bits = at->second[static_cast<std::size_t>(flag)];
            std::uint64_t& word = nodes.words()[at->first - first];
            word = (word & ~bits.known) | (bits.values & nodes.mask(at->first));
        }
        return nodes;
    }

    /// The nodes that have no flag.
    [[nodiscard]] node_set free(node_range range) const {
        if (is_unchanged()) return state_->free(range);
        node_set nodes = node_set::full(range);
        for (const node_flag flag : all_flags) nodes -= flagged(flag, range);
        return nodes;
    }

    [[nodiscard]] node_set part_used(node_range range) const {
        node_set nodes = below_ != nullptr ? below_->part_used(range) : state_->part_used(range);
        for (auto at = rooms_.lower_bound(node_id{range.first()});
             at != rooms_.end() && range.contains(at->first); ++at) {
            has_tenants(at->first) ? nodes.insert(at->first) : nodes.erase(at->first);
        }
        return nodes;
    }

    /// What the node has left for a tenant.
    [[nodiscard]] const node_room& room(node_id node) const {
        if (const auto found = rooms_.find(node); found != rooms_.end()) return found->second;
        return below_ != nullptr ? below_->room(node) : state_->room(node);
    }

    /// Vacant ranks are passed over, here and below. \pre The flag is not `fenced`.
    void set(node_flag flag, std::span<const node_id> nodes, bool value = true) {
        auto word = words_.end();
        for (const node_id node : nodes) {
            if (node == no_node) continue;
            if (word == words_.end() || word->first != to_index(node) / word_bits)
                word = words_.try_emplace(to_index(node) / word_bits).first;
            change& bits = word->second[static_cast<std::size_t>(flag)];
            bits.known |= bit(to_index(node));
            bits.values = (bits.values & ~bit(to_index(node))) | (value ? bit(to_index(node)) : 0);
        }
    }

    /// Gives a role these nodes whole, or takes them from it, with the fence of an exclusive role.
    /// `claim` is `running` or `spare`.
    void set_claim(const placement& role, node_flag claim, std::span<const node_id> nodes,
                   bool value) {
        set(claim, nodes, value);
        if (value && !role.request.borrow) set(node_flag::reserve, nodes, false);
        const auto level = exclusive_level_of(shape(), role.request);
        for (const node_id node : level ? nodes : nodes.first(0)) {
            if (node != no_node) fences_[shape().domain_of(node, *level)] += value ? 1 : -1;
        }
    }

    /// The same for one of its ranks, whether that takes all of its node or a part.
    void set_rank(const placement& role, std::size_t rank, bool value) {
        const node_id node = role.nodes[rank];
        set_claim(role, node_flag::running, {&node, 1}, value);
        if (role.request.portion && node != no_node)
            set_part(node, *role.request.portion, role.gpus_of(rank), value);
    }

    /// Takes a part of a node, or gives it back. The node is `running` while any part is taken.
    void set_part(node_id node, const portion& part, gpu_mask gpus, bool value) {
        adjust(rooms_.try_emplace(node, room(node)).first->second, part, gpus, value ? -1 : 1);
        set(node_flag::running, {&node, 1}, has_tenants(node));
    }

    /// Gives every node all its room.
    void forget_tenants() {
        part_used(shape().nodes()).for_each([&](node_id node) {
            rooms_[node] = whole_room(state_->capacity(node));
            set(node_flag::running, {&node, 1}, false);
        });
    }

    void put_in(std::span<const placement> roles) { set_claims(roles, true); }
    void take_out(std::span<const placement> roles) { set_claims(roles, false); }

private:
    struct change {
        std::uint64_t known = 0;  // The nodes whose flag the view decides.
        std::uint64_t values = 0;
    };

    void set_claims(std::span<const placement> roles, bool value) {
        for (const placement& role : roles) {
            set_claim(role, node_flag::running, role.nodes, value);
            for_each_part(role, [&](node_id node, gpu_mask gpus) {
                set_part(node, *role.request.portion, gpus, value);
            });
            if (!role.spares.empty()) set_claim(role, node_flag::spare, role.spares, value);
        }
    }

    /// Every portion takes something, so a node that is whole has no tenant.
    [[nodiscard]] bool has_tenants(node_id node) const {
        return room(node) != whole_room(state_->capacity(node));
    }

    [[nodiscard]] std::int64_t exclusive_count(domain_id domain) const {
        const auto changed = fences_.find(domain);
        return (changed == fences_.end() ? 0 : changed->second) +
               (below_ != nullptr ? below_->exclusive_count(domain)
                                  : state_->exclusive_count(domain));
    }

    /// Two jobs can fence one node, if they were adopted so or the topology has changed.
    void update_fences(node_set& fenced) const {
        for (const auto& [domain, added] : fences_) {
            const node_range nodes = overlap(shape().nodes(domain), fenced.range());
            if (added > 0) fenced.insert(nodes);
            if (added >= 0) continue;
            for (const domain_id leaf : domains_touched(shape(), nodes, shape().leaf_level())) {
                domain_id above = leaf;
                while (above != tree::root && exclusive_count(above) <= 0)
                    above = shape().parent(above);
                if (above == tree::root) fenced.erase(shape().nodes(leaf));
            }
        }
    }

    const state_reader* state_;
    const policy_reader* policy_;
    const state_view* below_ = nullptr;
    std::map<std::uint32_t, std::array<change, all_flags.size()>> words_;
    std::map<node_id, node_room> rooms_;
    std::map<domain_id, std::int64_t> fences_;  // The change in each domain's `exclusive_count`.
};

/// All that a planner of new jobs reads of its host. It serves one call, and the state and the
/// policy must outlive it.
template <occupancy State, planning_policy<State> Policy = host_policy<>>
struct node_context {
    explicit node_context(const State& given, const Policy& callables = {})
        : state{given}, policy{as_host_policy(callables)} {}
    node_context(const node_context&) = delete;
    node_context& operator=(const node_context&) = delete;
    ~node_context() = default;

    state_adaptor<State> state;
    policy_adaptor_for<Policy, State> policy;
    state_view view{state, policy};
};

}  // namespace rackfit::detail
