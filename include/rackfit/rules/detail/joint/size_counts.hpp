#pragma once

/// \file
/// Whether items fit in bins, when both are given as counts by size. Racks of equal room are then
/// alike, so the cost depends on the size of a rack, and hardly on how many there are. Two quick
/// tests settle nearly every case, and the packer of `pack/` the rest.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/pack/detail/any_packing.hpp>
#include <rackfit/rules/count_rules.hpp>

namespace rackfit::detail {

/// How many there are of each size, from 0 up. For racks of 18 it allocates nothing.
using histogram = small_vector<std::int64_t, 20>;

struct histogram_order {
    [[nodiscard]] bool operator()(const histogram& a, const histogram& b) const noexcept {
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
    }
};

/// Bins by their room, and items by their size. The last size, which no bin has, stands for all
/// larger ones.
struct size_counts {
    histogram rooms;
    histogram items;

    size_counts() = default;
    explicit size_counts(std::uint32_t largest_bin)
        : rooms(largest_bin + 2), items(largest_bin + 2) {}

    [[nodiscard]] std::uint32_t largest() const noexcept { return size32(rooms) - 1; }

    void add_items(const count_rules& rule, level_id bin_level) noexcept {
        const std::uint32_t size = rule.item_size(bin_level);
        items[std::min(size, largest())] += rule.need / size;
    }
};

/// Each of `bins` bins that had `room` took `each` items of `size`.
struct filling {
    std::uint32_t size;
    std::uint32_t room;
    std::uint32_t each;
    std::int64_t bins;
};

/// A sufficient test: best fit decreasing, in O(sizes * largest). The fillings are appended in the
/// order made.
[[nodiscard]] inline bool fit_by_best_fit(size_counts left, std::vector<filling>& made) {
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

/// A necessary test. For each size t, the items of t and more must fit by their count of t's, and
/// by their volume in the part of each room that such items can fill. O(sizes * largest).
[[nodiscard]] inline bool may_fit(const size_counts& all) {
    small_vector<std::uint32_t, 20> fillable(all.rooms.size());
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

/// The counts as the packer takes them. Single nodes go anywhere, so they are left out, with the
/// bins that nothing else fits in.
[[nodiscard]] inline tally as_tally(const size_counts& all) {
    tally problem;
    const amount smallest = std::find_if(all.items.begin() + 2, all.items.end(),
                                         [](std::int64_t count) { return count > 0; }) -
                            all.items.begin();
    for (amount size = all.largest(); size > 1; --size) {
        const auto add = [&](const histogram& counts, size_table& sizes, auto& volumes,
                             auto& stock) {
            const std::int64_t count = counts[static_cast<std::size_t>(size)];
            if (count == 0 || size < smallest) return;
            sizes.push_back({&size, 1});
            volumes.push_back(size);
            stock.push_back(static_cast<std::uint32_t>(count));
        };
        add(all.items, problem.sizes, problem.volumes, problem.all.items);
        add(all.rooms, problem.capacities, problem.bin_volumes, problem.all.bins);
    }
    return problem;
}

/// Exact, unless the work runs out. On `yes`, `made` says how, from the largest items down.
[[nodiscard]] inline fit fit_exactly(size_counts all, std::vector<filling>& made, meter& work) {
    made.clear();
    if (fit_by_best_fit(all, made)) return fit::yes;
    if (!may_fit(all)) return fit::no;

    // An item that fills a bin may as well go there: whatever else would can swap with it.
    made.clear();
    for (std::uint32_t size = 2; size <= all.largest(); ++size) {
        const std::int64_t exact = std::min(all.items[size], all.rooms[size]);
        if (exact > 0) made.push_back({size, size, 1, exact});
        all.items[size] -= exact;
        all.rooms[size] -= exact;
    }
    if (!may_fit(all)) return fit::no;
    const tally problem = as_tally(all);
    incumbent packing{problem};
    if (const fit verdict = seek_any_packing(problem, packing, work); verdict != fit::yes)
        return verdict;

    for (pattern bin : packing.patterns()) {
        sort_by(bin.portions, [](const item_portion& each) { return each.kind; });
        auto room = static_cast<std::uint32_t>(problem.bin_volumes[bin.type]);
        all.rooms[room] -= bin.copies;
        for (const auto [kind, count] : bin.portions) {
            const auto size = static_cast<std::uint32_t>(problem.volumes[kind]);
            made.push_back({size, room, count, bin.copies});
            all.items[size] -= std::int64_t{count} * bin.copies;
            room -= size * count;
        }
        all.rooms[room] += bin.copies;
    }
    sort_by(made, [](const filling& each) { return ~each.size; });
    return fit_by_best_fit(std::move(all), made) ? fit::yes : fit::no;
}

}  // namespace rackfit::detail
