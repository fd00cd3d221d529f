#pragma once

#include <compare>
#include <cstdint>
#include <set>
#include <utility>

#include <rackfit/core/ids.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit::detail {

/// The part-used nodes that have some GPU left, the least room first: the order in which
/// `tightest_portion` likes them for whole GPUs.
///
/// An entry that is not in use waits in a second set, so that only `prepare` allocates.
class room_order {
public:
    struct entry {
        std::uint32_t gpu_total = 0;
        std::int64_t cpu = 0;
        std::int64_t memory = 0;
        node_id node{};

        friend auto operator<=>(const entry&, const entry&) = default;
    };
    using iterator = std::multiset<entry>::const_iterator;

    /// The first that has so many thousandths of a GPU left.
    [[nodiscard]] iterator from(std::uint32_t gpu_total) const noexcept {
        return listed_.lower_bound({gpu_total});
    }

    [[nodiscard]] iterator end() const noexcept { return listed_.end(); }

    /// Makes room for one more node.
    void prepare() { unused_.insert(unused_.end(), entry{}); }

    /// Both are O(log nodes), and pass over a node that has no GPU left.
    void insert(node_id node, const node_room& room) noexcept {
        const entry added = entry_for(node, room);
        if (added.gpu_total == 0) return;
        auto handle = unused_.extract(unused_.begin());
        handle.value() = added;
        listed_.insert(std::move(handle));
    }

    void erase(node_id node, const node_room& room) noexcept {
        const entry gone = entry_for(node, room);
        if (gone.gpu_total == 0) return;
        auto handle = listed_.extract(gone);
        handle.value() = {};
        unused_.insert(unused_.begin(), std::move(handle));
    }

private:
    [[nodiscard]] static entry entry_for(node_id node, const node_room& room) noexcept {
        return {room.gpu_total(), room.cpu, room.memory, node};
    }

    std::multiset<entry> listed_;
    std::multiset<entry> unused_;
};

}  // namespace rackfit::detail
