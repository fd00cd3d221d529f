#pragma once

/// \file
/// Bins that take scalar items one at a time, each in O(log bins). `add` returns the item's bin, or
/// `no_bin` if none has room. \pre With endless bins, the item fits in an empty one.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/pack/bin_set.hpp>
#include <rackfit/pack/detail/problem/ranking.hpp>
#include <rackfit/pack/rule.hpp>

namespace rackfit::detail {

/// First and worst fit. A tournament tree holds the most room below each vertex, and worst fit is
/// the first fit of an item as large as the root.
class room_tree {
public:
    room_tree(const bin_table& bins, bool worst_fit)
        : fresh_{bins.endless ? bins.capacities[0][0] : closed}, worst_fit_{worst_fit} {
        rebuild(bins.endless ? size_view{} : bins.capacities.cells());
    }

    std::uint32_t add(size_view size) {
        if (most_[1] < size[0]) {
            if (fresh_ == closed) return no_bin;
            if (open_ == leaves()) rebuild(size_view{most_}.subspan(leaves()));
            set(open_, fresh_ - size[0]);
            return open_++;
        }
        const amount wanted = worst_fit_ ? most_[1] : size[0];
        std::size_t vertex = 1;
        while (vertex < leaves()) vertex = 2 * vertex + (most_[2 * vertex] < wanted ? 1 : 0);
        const auto bin = static_cast<std::uint32_t>(vertex - leaves());
        set(bin, most_[vertex] - size[0]);
        return bin;
    }

    /// Gives a bin that had `room` this much more.
    void remove(std::uint32_t bin, size_view room, size_view size) noexcept {
        set(bin, room[0] + size[0]);
    }

private:
    static constexpr amount closed = -1;

    [[nodiscard]] std::size_t leaves() const noexcept { return most_.size() / 2; }

    /// Leaves space for at least one more bin.
    void rebuild(size_view rooms) {
        const std::size_t width = std::bit_ceil(rooms.size() + 1);
        std::vector<amount> most(2 * width, closed);
        std::ranges::copy(rooms, most.data() + width);
        for (std::size_t vertex = width - 1; vertex > 0; --vertex) {
            most[vertex] = std::max(most[2 * vertex], most[2 * vertex + 1]);
        }
        open_ = size32(rooms);
        most_ = std::move(most);
    }

    void set(std::uint32_t bin, amount room) noexcept {
        most_[leaves() + bin] = room;
        for (std::size_t vertex = (leaves() + bin) / 2; vertex > 0; vertex /= 2) {
            most_[vertex] = std::max(most_[2 * vertex], most_[2 * vertex + 1]);
        }
    }

    std::vector<amount> most_;
    amount fresh_;
    std::uint32_t open_ = 0;
    bool worst_fit_;
};

/// Best fit, on bins in the order of their room.
class room_set {
public:
    explicit room_set(const bin_table& bins) : endless_{bins.endless} {
        if (endless_) {
            fresh_ = bins.capacities[0][0];
            return;
        }
        for (const amount room : bins.capacities.cells()) rooms_.emplace(room, size32(rooms_));
    }

    std::uint32_t add(size_view size) {
        auto tightest = rooms_.lower_bound({size[0], 0});
        if (tightest == rooms_.end()) {
            if (!endless_) return no_bin;
            tightest = rooms_.emplace(fresh_, size32(rooms_)).first;
        }
        const ranked bin = *tightest;
        auto node = rooms_.extract(tightest);
        node.value() = {bin.key() - size[0], bin.index()};
        rooms_.insert(std::move(node));
        return bin.index();
    }

    void remove(std::uint32_t bin, size_view room, size_view size) noexcept {
        auto node = rooms_.extract({room[0], bin});
        node.value() = {room[0] + size[0], bin};
        rooms_.insert(std::move(node));
    }

private:
    std::set<ranked> rooms_;
    amount fresh_ = 0;
    bool endless_;
};

}  // namespace rackfit::detail
