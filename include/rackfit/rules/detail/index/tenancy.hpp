#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/model/placement.hpp>
#include <rackfit/rules/detail/index/room_order.hpp>
#include <rackfit/rules/detail/node_room.hpp>
#include <rackfit/topology/node_set.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

[[nodiscard]] inline node_capacity usual_capacity(const tree& shape) {
    return {.gpus = std::min(shape.hierarchy().gpus_per_node.value_or(0), max_gpus)};
}

/// The capacity of each node, and its *tenants*: the jobs that each use a part of it.
///
/// Nodes of equal capacity share a *kind*, and a node gets an entry only when it first has a
/// tenant. So a cluster of whole-node jobs pays a bit a node for all this.
class tenancy {
public:
    explicit tenancy(const tree& shape)
        : part_used_{shape.nodes()}, node_count_{shape.nodes().size()} {
        const node_capacity usual = usual_capacity(shape);
        kinds_.push_back({usual, whole_room(usual), node_count_});
    }

    [[nodiscard]] const node_set& part_used() const noexcept { return part_used_; }
    [[nodiscard]] const room_order& by_room() const noexcept { return by_room_; }

    /// Whether all the nodes have the same capacity.
    [[nodiscard]] bool is_uniform() const noexcept {
        return kinds_[kind_of(node_id{0})].nodes == node_count_;
    }

    [[nodiscard]] std::uint32_t kind_of(node_id node) const noexcept {
        return kind_of_.empty() ? 0 : kind_of_[to_index(node)];
    }

    [[nodiscard]] const node_capacity& capacity(node_id node) const noexcept {
        return kinds_[kind_of(node)].has;
    }

    [[nodiscard]] const node_room& room(node_id node) const noexcept {
        return part_used_.contains(node) ? entry_of(node).room : kinds_[kind_of(node)].whole;
    }

    /// The slots of the jobs.
    [[nodiscard]] std::span<const std::uint32_t> tenants(node_id node) const noexcept {
        return part_used_.contains(node) ? std::span{entry_of(node).tenants}
                                         : std::span<const std::uint32_t>{};
    }

    /// The number of the kind that has this capacity. It changes no node. O(kinds).
    [[nodiscard]] std::uint32_t kind_for(const node_capacity& has) {
        kind_of_.resize(node_count_);
        const auto found = std::ranges::find(kinds_, has, &kind::has);
        const auto number = static_cast<std::uint32_t>(found - kinds_.begin());
        if (found == kinds_.end()) kinds_.push_back({has, whole_room(has)});
        return number;
    }

    /// \pre `kind_for` has been called, and the node has no tenant.
    void set_kind(node_id node, std::uint32_t number) {
        if (!entry_number_.empty() && entry_number_[to_index(node)] != none) {
            entries_[entry_number_[to_index(node)]].room = node_room{kinds_[number].whole};
        }
        --kinds_[std::exchange(kind_of_[to_index(node)], number)].nodes;
        ++kinds_[number].nodes;
    }

    /// Does all that may throw, so that one more tenant can then be added to the node.
    void prepare(node_id node) {
        entry_number_.resize(node_count_, none);
        if (entry_number_[to_index(node)] == none) {
            by_room_.prepare();
            entries_.push_back({kinds_[kind_of(node)].whole, {}});
            entry_number_[to_index(node)] = size32(entries_) - 1;
        }
        entry& own = entries_[entry_number_[to_index(node)]];
        if (own.tenants.size() == own.tenants.capacity())
            own.tenants.reserve(2 * own.tenants.size() + 1);
    }

    /// Adds one rank of a job. \pre `prepare` has been called.
    void add(std::uint32_t slot, node_id node, const portion& part, gpu_mask gpus) {
        entry& own = entries_[entry_number_[to_index(node)]];
        if (!own.tenants.empty()) by_room_.erase(node, own.room);
        const auto place = std::lower_bound(own.tenants.begin(), own.tenants.end(), slot);
        if (place == own.tenants.end() || *place != slot) own.tenants.insert(place, slot);
        adjust(own.room, part, gpus, -1);
        part_used_.insert(node);
        by_room_.insert(node, own.room);
    }

    /// Removes one rank of a job that is leaving the node altogether.
    void remove(std::uint32_t slot, node_id node, const portion& part, gpu_mask gpus) noexcept {
        entry& own = entries_[entry_number_[to_index(node)]];
        if (!own.tenants.empty()) by_room_.erase(node, own.room);
        std::erase(own.tenants, slot);
        adjust(own.room, part, gpus, 1);
        own.tenants.empty() ? part_used_.erase(node) : by_room_.insert(node, own.room);
    }

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    struct kind {
        node_capacity has;
        node_room whole;
        std::uint32_t nodes = 0;
    };

    struct entry {
        node_room room;
        std::vector<std::uint32_t> tenants;
    };

    [[nodiscard]] const entry& entry_of(node_id node) const noexcept {
        return entries_[entry_number_[to_index(node)]];
    }

    node_set part_used_;
    std::uint32_t node_count_;
    std::vector<kind> kinds_;
    std::vector<std::uint32_t> kind_of_;
    std::vector<entry> entries_;
    std::vector<std::uint32_t> entry_number_;
    room_order by_room_;
};

}  // namespace rackfit::detail
