#pragma once

/// \file
/// Whether items fit in bins, when both are given as counts by size. Racks of equal room are then
/// alike, so the cost depends on the size of a rack, and hardly on how many there are.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/meter.hpp>

namespace rackfit::detail {

enum class fit : std::uint8_t { yes, no, unknown };

/// How many there are of each size, from 0 up.
using histogram = std::vector<std::int64_t>;

/// Bins by their room, and items by their size.
struct census {
    histogram rooms;
    histogram items;

    census() = default;
    explicit census(std::uint32_t largest) : rooms(largest + 1), items(largest + 1) {}

    [[nodiscard]] std::uint32_t largest() const noexcept { return size32(rooms) - 1; }
};

/// Each of `bins` bins that had `room` took `each` items of `size`.
struct filling {
    std::uint32_t size;
    std::uint32_t room;
    std::uint32_t each;
    std::int64_t bins;
};

/// Best fit decreasing, in O(sizes * largest). The fillings are appended in the order made.
[[nodiscard]] inline bool fit_greedily(census left, std::vector<filling>& made) {
    for (std::uint32_t size = left.largest(); size > 0; --size) {
        std::int64_t& items = left.items[size];
        for (std::uint32_t room = size; items > 0; ++room) {
            if (room > left.largest()) return false;
            while (items > 0 && left.rooms[room] > 0) {
                const std::int64_t each = std::min<std::int64_t>(room / size, items);
                const filling next{size, room, static_cast<std::uint32_t>(each),
                                   std::min(left.rooms[room], items / each)};
                left.rooms[room] -= next.bins;
                left.rooms[room - next.each * size] += next.bins;
                items -= each * next.bins;
                made.push_back(next);
            }
        }
    }
    return true;
}

/// A necessary condition. For each size t, the items of t and more must fit by their count of t's,
/// and by their volume in the part of each room that such items can fill. O(sizes * largest).
[[nodiscard]] inline bool may_fit(const census& all) {
    std::vector<std::uint32_t> fillable(all.rooms.size());
    for (std::uint32_t size = all.largest(); size > 0; --size) {
        if (all.items[size] == 0) continue;
        std::int64_t slots = 0;
        std::int64_t volume = 0;
        for (std::uint32_t room = size; room <= all.largest(); ++room) {
            fillable[room] = std::max(fillable[room], fillable[room - size] + size);
            slots += (all.rooms[room] - all.items[room]) * (room / size);
            volume += all.rooms[room] * fillable[room] - all.items[room] * room;
        }
        if (slots < 0 || volume < 0) return false;
    }
    return true;
}

/// Tries every room for each item, the largest item first, and remembers the dead ends.
class histogram_search {
public:
    histogram_search(census all, std::vector<filling>& made, meter& work)
        : left_{std::move(all)}, made_{&made}, work_{&work} {}

    [[nodiscard]] fit run() {
        // Single nodes go anywhere, so only the other items are searched, a call deep for each.
        constexpr std::int64_t deepest = 8192;
        const auto larger = left_.items.begin() + 2;
        if (std::accumulate(larger, left_.items.end(), std::int64_t{0}) > deepest) {
            return fit::unknown;
        }
        const auto sizes = std::count_if(larger, left_.items.end(), [](auto n) { return n > 0; });
        step_work_ = (static_cast<std::uint64_t>(sizes) + 4) * left_.largest();
        if (descend(left_.largest())) return fit::yes;
        return work_->spent() ? fit::unknown : fit::no;
    }

private:
    bool descend(std::uint32_t size) {
        while (size > 1 && left_.items[size] == 0) --size;
        if (size == 1) return fit_greedily(left_, *made_);
        // The rooms alone name a state: their volume tells how many items have been placed.
        if (!work_->spend(step_work_) || !may_fit(left_) || dead_ends_.contains(left_.rooms)) {
            return false;
        }
        for (std::uint32_t room = size; room <= left_.largest(); ++room) {
            if (left_.rooms[room] == 0) continue;
            shift(size, room, 1);
            made_->push_back({size, room, 1, 1});
            if (descend(size)) return true;
            made_->pop_back();
            shift(size, room, -1);
            if (room == size) break;  // Whatever else would fill that room can swap with the item.
        }
        dead_ends_.insert(left_.rooms);
        return false;
    }

    void shift(std::uint32_t size, std::uint32_t room, std::int64_t count) noexcept {
        left_.items[size] -= count;
        left_.rooms[room] -= count;
        left_.rooms[room - size] += count;
    }

    census left_;
    std::vector<filling>* made_;
    meter* work_;
    std::uint64_t step_work_ = 0;
    std::set<histogram> dead_ends_;
};

/// Exact, unless the work runs out. On `yes`, `made` says how.
[[nodiscard]] inline fit fit_histogram(const census& all, std::vector<filling>& made, meter& work) {
    made.clear();
    if (fit_greedily(all, made)) return fit::yes;
    if (!may_fit(all)) return fit::no;
    made.clear();
    return histogram_search{all, made, work}.run();
}

}  // namespace rackfit::detail
