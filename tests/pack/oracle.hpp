#pragma once

/// \file
/// Small random problems, and their answers by brute force. None of it uses the library's code.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/pack/bin_set.hpp>
#include <rackfit/pack/packing.hpp>

#include "support/dice.hpp"
#include "support/status.hpp"

namespace oracle {

using size = std::vector<std::int64_t>;

inline bool fits(const size& item, const size& room) {
    return std::ranges::equal(item, room, std::less_equal{});
}

inline size minus(size room, const size& item) {
    std::ranges::transform(room, item, room.begin(), std::minus{});
    return room;
}

struct problem {
    std::vector<size> items{};
    std::vector<size> bins{};  ///< If they are endless, one for each item.
    bool endless = false;
    std::vector<std::int64_t> values{};

    [[nodiscard]] rackfit::bin_set bin_set() const {
        return endless ? rackfit::bin_set{bins[0]} : rackfit::bin_set::listed(bins);
    }
};

/// Every item fits in the first bin. Some sizes are 0, some repeat, and some problems are scaled up
/// to the limit.
inline problem random_problem(support::dice& dice, std::uint32_t most_items, bool endless) {
    const auto dimensions = dice.one_of<std::size_t>({1, 1, 2, 3});
    const auto capacity = dice.one_of<std::uint32_t>({6, 18, 60});
    const std::int64_t scale =
        dice.percent(20) ? dice.one_of({rackfit::max_amount, rackfit::max_size}) / capacity : 1;
    const auto draw = [&](std::uint32_t least, std::uint32_t most) {
        size drawn(dimensions);
        for (auto& part : drawn) {
            part = scale * dice.between(least, most);
            if (part > 0 && scale > 1) part -= dice.below(3);
        }
        return drawn;
    };
    problem made{.bins = {size(dimensions, scale * capacity)}, .endless = endless};
    const std::uint32_t least = dice.percent(30) ? 0 : capacity / 5;
    for (std::uint32_t left = dice.between(1, most_items); left > 0; --left) {
        const bool repeats = !made.items.empty() && dice.percent(30);
        made.items.push_back(repeats ? made.items.back() : draw(least, capacity * 3 / 5));
        made.values.push_back(std::min(scale, rackfit::max_amount / capacity) *
                              dice.below(capacity));
    }
    for (std::size_t left = endless ? made.items.size() - 1 : dice.below(6); left > 0; --left) {
        const bool repeats = endless || dice.percent(40);
        made.bins.push_back(repeats ? made.bins.back() : draw(capacity / 3, capacity));
    }
    return made;
}

/// For each subset of the items, the fewest bins that hold it, if any do.
inline std::vector<std::optional<std::uint32_t>> bins_by_subset(const problem& given) {
    const std::size_t subsets = std::size_t{1} << given.items.size();
    std::vector<std::optional<std::uint32_t>> fewest(subsets);
    fewest[0] = 0;
    for (const size& bin : given.bins) {
        std::vector<size> rooms{bin};
        for (const size& item : given.items) {
            for (std::size_t at = 0, end = rooms.size(); at < end; ++at) {
                rooms.push_back(minus(rooms[at], item));
            }
        }
        const auto before = fewest;
        for (std::size_t added = 1; added < subsets; ++added) {
            if (std::ranges::min(rooms[added]) < 0) continue;
            for (std::size_t both = added; both < subsets; both = (both + 1) | added) {
                if (const auto rest = before[both ^ added]) {
                    fewest[both] = std::min(fewest[both].value_or(*rest + 1), *rest + 1);
                }
            }
        }
    }
    return fewest;
}

inline std::optional<std::uint32_t> fewest_bins(const problem& given) {
    return bins_by_subset(given).back();
}

inline std::int64_t most_value(const problem& given) {
    const auto fewest = bins_by_subset(given);
    std::vector<std::int64_t> values{0};
    for (const std::int64_t value : given.values) {
        for (std::size_t at = 0, end = values.size(); at < end; ++at) {
            values.push_back(values[at] + value);
        }
    }
    std::int64_t most = 0;
    for (std::size_t subset = 0; subset < fewest.size(); ++subset) {
        if (fewest[subset]) most = std::max(most, values[subset]);
    }
    return most;
}

/// Checks that no bin is overfull and that the bins are counted rightly. Returns the items packed.
inline std::size_t check_loads(const problem& given, const rackfit::packing& packed) {
    REQUIRE(packed.bin_of.size() == given.items.size());
    std::vector<size> rooms = given.bins;
    std::multiset<std::uint32_t> used;
    bool all_fit = true;
    for (std::size_t item = 0; item < given.items.size(); ++item) {
        const std::uint32_t bin = packed.bin_of[item];
        if (bin == rackfit::no_bin) continue;
        all_fit = all_fit && fits(given.items[item], rooms.at(bin));
        rooms[bin] = minus(rooms[bin], given.items[item]);
        used.insert(bin);
    }
    CHECK(all_fit);
    CHECK(packed.bins_used == std::set(used.begin(), used.end()).size());
    if (given.endless) CHECK(packed.bins_used == packed.contents().size());
    return used.size();
}

inline void check_complete(const problem& given, const rackfit::packing& packed) {
    CHECK(check_loads(given, packed) == given.items.size());
}

/// Items that fill `bins` bins exactly, `pieces` to a bin, in a random order.
inline problem cut_from_bins(support::dice& dice, std::uint32_t bins, const size& capacity,
                             std::uint32_t pieces) {
    problem made{.endless = true};
    for (std::uint32_t bin = 0; bin < bins; ++bin) {
        size room = capacity;
        for (std::uint32_t left = pieces; left > 1; --left) {
            size piece = room;
            for (auto& part : piece) part = part / left * dice.between(75, 125) / 100;
            room = minus(room, piece);
            made.items.push_back(piece);
        }
        made.items.push_back(room);
    }
    dice.shuffle(made.items);
    made.bins.assign(made.items.size(), capacity);
    return made;
}

}  // namespace oracle
