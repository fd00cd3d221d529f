#pragma once

/// \file
/// A shortcut ahead of `availability`: the same nodes, a leaf at a time, from a cluster's indexes.

#include <algorithm>
#include <cstdint>
#include <string>

#include <rackfit/rules/access.hpp>
#include <rackfit/rules/detail/index/cluster_indexes.hpp>

namespace rackfit::detail {

/// The nodes that a new job may use, if it `takes_any_selected_node` and does not borrow. Each
/// answer is for the nodes of one leaf, which must have some, with the first as bit 0.
class open_nodes {
public:
    /// All must outlive it.
    open_nodes(const cluster_indexes& state, const request& wanted, const access& allowed) noexcept
        : state_{&state}, wanted_{&wanted}, access_{&allowed} {}

    /// Whether its answers are those of `availability`.
    [[nodiscard]] bool applies() const noexcept {
        const selector& rule = wanted_->selector;
        return has_narrow_leaves(state_->shape) && rule.unsupported.empty() && !access_->reserve &&
               (rule.tolerates.empty() || state_->nodes().unavailable(state_->shape).tainted == 0);
    }

    [[nodiscard]] const cluster_indexes& state() const noexcept { return *state_; }
    [[nodiscard]] const request& wanted() const noexcept { return *wanted_; }

    [[nodiscard]] bool is_barred_by(const hold& other) const noexcept {
        return bars(other, *wanted_, *access_);
    }

    [[nodiscard]] std::uint64_t selected(node_range leaf) const {
        window nodes{~std::uint64_t{0} >> (word_bits - leaf.size())};
        keep_selected(wanted_->selector, nodes, [&](const std::string& tag) {
            return window{state_->tags[tag].window(leaf)};
        });
        return nodes.bits;
    }

    /// Those that are not free only because of holds that do not bar the job.
    [[nodiscard]] std::uint64_t backfill(node_range leaf) const noexcept {
        const std::uint64_t idle =
            flagged(node_flag::held, leaf) & ~flagged(node_flag::running, leaf);
        return idle == 0 ? 0 : idle & ~barred(leaf);
    }

    /// Those that it may have whole.
    [[nodiscard]] std::uint64_t usable(node_range leaf) const {
        return (state_->nodes().free().window(leaf) | backfill(leaf)) & selected(leaf);
    }

    /// Whether a tenant may have some of the node, its selector and the room there aside.
    [[nodiscard]] bool may_share(node_id node) const noexcept {
        const node_index& index = state_->nodes();
        return (!index[node_flag::running].contains(node) ||
                state_->claims.tenancy().part_used().contains(node)) &&
               !index.closed().contains(node) &&
               (!index[node_flag::held].contains(node) ||
                barred({to_index(node), to_index(node) + 1}) == 0);
    }

private:
    struct window {
        std::uint64_t bits;

        void operator&=(window other) noexcept { bits &= other.bits; }
        void operator-=(window other) noexcept { bits &= ~other.bits; }
    };

    [[nodiscard]] std::uint64_t flagged(node_flag flag, node_range nodes) const noexcept {
        return state_->nodes()[flag].window(nodes);
    }

    /// Those that the job may not use even if nothing runs on them.
    [[nodiscard]] std::uint64_t barred(node_range nodes) const noexcept {
        std::uint64_t out = state_->nodes().closed().window(nodes);
        for (const hold& each : state_->holds) {
            if (each.nodes.empty() || each.nodes.back() < nodes[0] ||
                to_index(each.nodes.front()) >= nodes.last() || !is_barred_by(each))
                continue;
            for (auto at = std::lower_bound(each.nodes.begin(), each.nodes.end(), nodes[0]);
                 at != each.nodes.end() && nodes.contains(*at); ++at)
                out |= bit(to_index(*at) - nodes.first());
        }
        return out;
    }

    const cluster_indexes* state_;
    const request* wanted_;
    const access* access_;
};

}  // namespace rackfit::detail
