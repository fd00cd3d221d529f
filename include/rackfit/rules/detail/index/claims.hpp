#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/model/job.hpp>
#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/detail/index/node_index.hpp>
#include <rackfit/rules/detail/index/tenancy.hpp>

namespace rackfit::detail {

/// Who claims each node. It keeps the flags in step with the jobs, and checks nothing.
///
/// A node has a *runner* and a *keeper*, the jobs whose rank and whose spare it is; a lent spare
/// has both, and a part-used node's runner is one of its tenants. Fences and reserves are derived,
/// so that no sequence of changes can leave one behind.
class claims {
public:
    explicit claims(const tree& shape)
        : index_{shape},
          runners_(shape.nodes().size()),
          keepers_(shape.nodes().size()),
          exclusive_nodes_(shape.leaves().last()),
          borrowing_{shape.nodes()},
          tenancy_{shape} {}

    [[nodiscard]] const node_index& index() const noexcept { return index_; }
    [[nodiscard]] const detail::tenancy& tenancy() const noexcept { return tenancy_; }
    [[nodiscard]] detail::tenancy& tenancy() noexcept { return tenancy_; }
    [[nodiscard]] std::uint32_t reserve() const noexcept { return reserve_; }

    /// The slot of the job. \pre The node is `running`.
    [[nodiscard]] std::uint32_t runner(node_id node) const noexcept {
        return runners_[to_index(node)];
    }

    /// The slot of the job. \pre The node is `spare`.
    [[nodiscard]] std::uint32_t keeper(node_id node) const noexcept {
        return keepers_[to_index(node)];
    }

    /// Whether a job that borrows runs on the node.
    [[nodiscard]] bool is_borrowing(node_id node) const noexcept {
        return borrowing_.contains(node);
    }

    /// The nodes in the domain of jobs that are exclusive at its level.
    [[nodiscard]] std::uint32_t exclusive_count(domain_id domain) const noexcept {
        return exclusive_nodes_[to_index(domain)];
    }

    /// The one step that may throw: call it before attaching roles.
    void prepare(std::span<const placement> roles) {
        for (const placement& role : roles)
            for_each_part(role, [&](node_id node, gpu_mask /*gpus*/) { tenancy_.prepare(node); });
    }

    void attach(const tree& shape, std::uint32_t slot, const role_list& roles) noexcept {
        for (const placement& role : roles) {
            for_each_part(role, [&](node_id node, gpu_mask gpus) {
                tenancy_.add(slot, node, *role.request.portion, gpus);
            });
            for (const node_id node : role.nodes) {
                if (node != no_node) runners_[to_index(node)] = slot;
            }
            for (const node_id node : role.spares) keepers_[to_index(node)] = slot;
            mark(shape, role, true);
        }
    }

    void detach(const tree& shape, std::uint32_t slot, const role_list& roles) noexcept {
        for (const placement& role : roles) {
            mark(shape, role, false);
            for_each_part(role, [&](node_id node, gpu_mask gpus) {
                tenancy_.remove(slot, node, *role.request.portion, gpus);
                if (tenancy_.tenants(node).empty()) return;
                runners_[to_index(node)] = tenancy_.tenants(node).front();
                index_.assign(shape, node_flag::running, node, true);
            });
        }
    }

    /// For a job that claims nothing but these ranks.
    void attach(const tree& shape, std::uint32_t slot, const leaf_nodes& ranks) noexcept {
        ranks.for_each(
            [slot, runners = runners_.data()](node_id n) { runners[to_index(n)] = slot; });
        index_.set_running(shape, ranks, true);
        if (reserve_ > 0) settle_around(shape, ranks.first);
    }

    void detach(const tree& shape, const leaf_nodes& ranks) noexcept {
        index_.set_running(shape, ranks, false);
        if (reserve_ > 0) settle_around(shape, ranks.first);
    }

    /// A rank leaves `node` for a spare of its job or, if `is_undone`, goes back. The job neither
    /// borrows nor has exclusive domains.
    [[gnu::flatten]] void promote(const tree& shape, std::uint32_t slot, node_id node,
                                  node_id spare, bool is_undone) noexcept {
        runners_[to_index(is_undone ? node : spare)] = keepers_[to_index(spare)] = slot;
        // The spare always has one of its two flags, so it is never counted as free.
        index_.assign(shape, is_undone ? node_flag::spare : node_flag::running, spare, true);
        index_.assign(shape, is_undone ? node_flag::running : node_flag::spare, spare, false);
        index_.assign(shape, node_flag::running, node, is_undone);
        settle_reserves(shape, std::array{node, spare});
    }

    /// For `down`, `cordoned` and `held`.
    void assign(const tree& shape, node_flag flag, std::span<const node_id> nodes,
                bool value) noexcept {
        index_.assign(shape, flag, nodes, value);
        settle_reserves(shape, nodes);
    }

    [[gnu::flatten]] void assign(const tree& shape, node_flag flag, node_id node,
                                 bool value) noexcept {
        index_.assign(shape, flag, node, value);
        if (reserve_ > 0) settle_around(shape, to_index(node));
    }

    void set_reserve(const tree& shape, std::uint32_t nodes) noexcept {
        reserve_ = nodes;
        for (const domain_id domain : shape.domains(shape.slice_level())) settle(shape, domain);
    }

    /// Brings the reserves up to date after the roles were attached or detached. It is a step of
    /// its own so that a reserve cannot take the nodes of a job that is only being reassigned.
    void settle_reserves(const tree& shape, const role_list& roles) noexcept {
        if (reserve_ == 0) return;
        for (const placement& role : roles) {
            settle_reserves(shape, role.nodes);
            settle_reserves(shape, role.spares);
        }
    }

private:
    void mark(const tree& shape, const placement& role, bool value) noexcept {
        index_.assign(shape, node_flag::running, role.nodes, value);
        if (!role.spares.empty()) index_.assign(shape, node_flag::spare, role.spares, value);
        if (role.request.borrow) {
            for (const node_id node : role.nodes) {
                if (node != no_node) value ? borrowing_.insert(node) : borrowing_.erase(node);
            }
        }
        if (const auto level = exclusive_level_of(shape, role.request)) {
            for_each_node(role,
                          [&](node_id n) { fence(shape, shape.domain_of(n, *level), value); });
        }
    }

    /// A domain is fenced while it has any node of a job that is exclusive at its level.
    void fence(const tree& shape, domain_id domain, bool value) noexcept {
        std::uint32_t& count = exclusive_nodes_[to_index(domain)];
        if (value ? count++ > 0 : --count > 0) return;
        for (const node_id node : shape.nodes(domain)) {
            domain_id above = shape.leaf_of(node);
            while (above != tree::root && exclusive_nodes_[to_index(above)] == 0) {
                above = shape.parent(above);
            }
            index_.assign(shape, node_flag::fenced, node, above != tree::root);
        }
    }

    void settle_reserves(const tree& shape, std::span<const node_id> changed) noexcept {
        if (reserve_ == 0) return;
        node_range settled;
        for (const node_id node : changed) {
            if (node == no_node || settled.contains(node)) continue;
            const domain_id domain = shape.domain_of(node, shape.slice_level());
            settle(shape, domain);
            settled = shape.nodes(domain);
        }
    }

    void settle_around(const tree& shape, std::uint32_t node) noexcept {
        settle(shape, shape.domain_of(node_id{node}, shape.slice_level()));
    }

    /// A reserve is there to absorb failures, so a failed node that nobody runs on counts as a part
    /// of it that is used up: with two in reserve, a rack of 18 offers 16 until a third fails. The
    /// rest is the nodes that borrowers run on, and then the last idle ones.
    [[gnu::noinline]] void settle(const tree& shape, domain_id domain) noexcept {
        const auto is = [&](node_id node, node_flag flag) { return index_[flag].contains(node); };
        const auto is_sound = [&](node_id node) {
            return !is(node, node_flag::down) && !is(node, node_flag::cordoned) &&
                   !is(node, node_flag::tainted) && !is(node, node_flag::held) &&
                   !is(node, node_flag::spare);
        };
        const node_range nodes = shape.nodes(domain);
        std::uint32_t wanted = shape.is_unknown(domain) ? 0 : reserve_;
        std::uint32_t borrowed = 0;
        for (const node_id node : nodes) {
            if (wanted > 0 && is(node, node_flag::down) && !is(node, node_flag::running)) --wanted;
            if (is_sound(node) && borrowing_.contains(node)) ++borrowed;
        }
        std::uint32_t lent = std::min(wanted, borrowed);
        std::uint32_t idle = wanted - lent;
        for (std::uint32_t offset = nodes.size(); offset-- > 0;) {
            const node_id node = nodes[offset];
            std::uint32_t& left = borrowing_.contains(node) ? lent : idle;
            const bool kept = left > 0 && is_sound(node) &&
                              (borrowing_.contains(node) || !is(node, node_flag::running));
            if (kept) --left;
            index_.assign(shape, node_flag::reserve, node, kept);
        }
    }

    node_index index_;
    std::vector<std::uint32_t> runners_;
    std::vector<std::uint32_t> keepers_;
    std::vector<std::uint32_t> exclusive_nodes_;
    node_set borrowing_;
    detail::tenancy tenancy_;
    std::uint32_t reserve_ = 0;
};

}  // namespace rackfit::detail
