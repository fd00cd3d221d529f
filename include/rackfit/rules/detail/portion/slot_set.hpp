#pragma once

/// \file
/// How many ranks of a role each node can take.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// Nodes, each with a number of *slots*. A role of whole nodes has one on each, so the searches for
/// least span count slots, and need not know what a rank takes.
class slot_set {
public:
    explicit slot_set(node_set nodes) : nodes_{std::move(nodes)} {}

    /// For a role that has a portion. The view has its `members`, which count against its cap on
    /// a node. O(nodes).
    slot_set(const state_view& view, const count_rules& rule, node_set usable,
             std::span<const node_id> members)
        : nodes_{std::move(usable)}, counts_(view.shape().nodes().size()), spares_{nodes_.range()} {
        const level_id level = view.shape().node_level();
        for (const node_id node : members) ++counts_[to_index(node)];
        const node_room* last = nullptr;
        std::uint32_t fitting = 0;
        nodes_.for_each([&](node_id node) {
            const node_room& room = view.room(node);
            if (std::exchange(last, &room) != &room)
                fitting = ranks_that_fit(room, *rule.portion, rule.per_node);
            const auto left = excess<std::uint32_t>(rule.per_node, counts_[to_index(node)]);
            set(node, rule.holds(level, std::min(fitting, left)));
        });
        if (rule.unit == rule.slice) return;
        node_set whole = nodes_;
        whole -= view.part_used(whole.range());
        for (const domain_id domain : view.shape().domains(rule.slice_level))
            set_spares_aside(rule, view.shape().nodes(domain), whole);
    }

    [[nodiscard]] const node_set& nodes() const noexcept { return nodes_; }

    /// Whether the node's one slot stands for the whole of it, as a spare beside portions.
    [[nodiscard]] bool is_spare(node_id node) const noexcept {
        return !counts_.empty() && spares_.contains(node);
    }

    [[nodiscard]] std::uint32_t count(node_id node) const noexcept {
        if (!nodes_.contains(node)) return 0;
        return counts_.empty() ? 1 : counts_[to_index(node)];
    }

    [[nodiscard]] std::uint32_t count(node_range within) const noexcept {
        if (counts_.empty()) return nodes_.count(within);
        std::uint32_t total = 0;
        for (const node_id node : within) total += count(node);
        return total;
    }

    /// Each node once for each of its slots, in ascending order.
    [[nodiscard]] std::vector<node_id> to_vector(node_range within) const {
        std::vector<node_id> slots;
        for (const node_id node : nodes_.to_vector(within))
            slots.insert(slots.end(), count(node), node);
        return slots;
    }

    /// \pre That is no more than it has.
    void set(node_id node, std::uint32_t slots) noexcept {
        if (slots == 0) nodes_.erase(node);
        if (!counts_.empty()) counts_[to_index(node)] = static_cast<std::uint16_t>(slots);
    }

    template <std::predicate<node_id> Test>
    void erase_if(Test test) {
        nodes_.erase_if(test);
    }

private:
    /// A spare is a whole node. So the domain keeps the slots of as many slices as it can hold once
    /// the whole nodes with the fewest slots are their spares.
    void set_spares_aside(const count_rules& rule, node_range domain, const node_set& whole) {
        const std::uint32_t each = rule.unit - rule.slice;
        std::vector<node_id> idle = whole.to_vector(domain);
        sort_by(idle, [&](node_id node) { return std::pair{count(node), ~to_index(node)}; });
        std::uint32_t slots = count(domain);
        std::uint32_t slices = 0;
        for (; (slices + 1) * std::size_t{each} <= idle.size(); ++slices) {
            const auto next = std::span{idle}.subspan(std::size_t{slices} * each, each);
            std::uint32_t lost = 0;
            for (const node_id node : next) lost += count(node);
            if (slots - lost < (slices + 1) * rule.slice) break;
            slots -= lost;
            spares_.insert(next);
        }
        std::uint32_t left = slices * rule.slice;
        for (const bool is_whole : {false, true}) {
            for (const node_id node : nodes_.to_vector(domain)) {
                if (whole.contains(node) != is_whole) continue;
                set(node, is_spare(node) ? 1 : std::min(count(node), left));
                if (!is_spare(node)) left -= count(node);
            }
        }
    }

    node_set nodes_;
    std::vector<std::uint16_t> counts_;  // By node. Empty if each has one.
    node_set spares_;
};

}  // namespace rackfit::detail
