#pragma once

/// \file
/// The problem as the solvers see it. Equal items form a *kind* and equal bins a *type*, so a
/// million slices of five sizes in racks of one size are five numbers, and no search tries equal
/// things in turn.
///
/// Both goals are a *cost* to be made least: the bins used, or their price, when every item must be
/// packed; or the
/// value left out, when items have values.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/pack/detail/problem/size_table.hpp>

namespace rackfit::detail {

struct item_portion {
    std::uint32_t kind;
    std::uint32_t count;
};

/// Some bins of one type that are filled alike. A kind appears once at most.
struct pattern {
    std::uint32_t type = 0;
    std::vector<item_portion> portions{};
    std::uint32_t copies = 1;
};

/// The portions that these items make. It sorts them.
[[nodiscard]] inline std::vector<item_portion> portions_of(std::span<std::uint32_t> kinds) {
    std::ranges::sort(kinds);
    std::vector<item_portion> portions;
    for (const std::uint32_t kind : kinds) {
        if (portions.empty() || portions.back().kind != kind) portions.push_back({kind, 0});
        ++portions.back().count;
    }
    return portions;
}

/// How many items there are of each kind, and bins of each type.
struct stock {
    std::vector<std::uint32_t> items;
    std::vector<std::uint32_t> bins;

    /// How many copies of the pattern there is stock for.
    [[nodiscard]] std::uint32_t enough_for(const pattern& filled) const noexcept {
        std::uint32_t copies = bins[filled.type];
        for (const auto [kind, count] : filled.portions) {
            copies = std::min(copies, items[kind] / count);
        }
        return copies;
    }

    void take(const pattern& filled) noexcept {
        bins[filled.type] -= filled.copies;
        for (const auto [kind, count] : filled.portions) items[kind] -= count * filled.copies;
    }

    void put_back(const pattern& filled) noexcept {
        bins[filled.type] += filled.copies;
        for (const auto [kind, count] : filled.portions) items[kind] += count * filled.copies;
    }
};

[[nodiscard]] inline amount sum_of(std::span<const std::uint32_t> counts) noexcept {
    return std::accumulate(counts.begin(), counts.end(), amount{0});
}

[[nodiscard]] inline amount sum_of(std::span<const std::uint32_t> counts,
                                   std::span<const amount> each) noexcept {
    return std::inner_product(counts.begin(), counts.end(), each.begin(), amount{0});
}

/// Kinds and types run from the largest to the smallest, and every kind fits in some type.
struct tally {
    size_table sizes;
    size_table capacities;
    std::vector<amount> volumes;
    std::vector<amount> bin_volumes;
    stock all;

    /// The positive value of each kind, if items may be left out.
    std::vector<amount> values;

    /// The price of a bin of each type, if they do not all cost 1.
    std::vector<amount> bin_prices;

    [[nodiscard]] std::uint32_t kinds() const noexcept { return sizes.size(); }
    [[nodiscard]] std::uint32_t types() const noexcept { return capacities.size(); }
    [[nodiscard]] bool may_leave_out() const noexcept { return !values.empty(); }

    [[nodiscard]] amount bin_cost(std::uint32_t type) const noexcept {
        if (may_leave_out()) return 0;
        return bin_prices.empty() ? 1 : bin_prices[type];
    }

    [[nodiscard]] amount cost_of(std::span<const std::uint32_t> bins) const noexcept {
        return bin_prices.empty() ? sum_of(bins) : sum_of(bins, bin_prices);
    }

    /// The steps that comparing or adding two sizes counts for.
    [[nodiscard]] std::uint64_t step() const noexcept { return 1 + sizes.dimensions() / 4; }
};

[[nodiscard]] inline std::vector<amount> total_capacity(const tally& problem) {
    std::vector<amount> total(problem.capacities.dimensions());
    for (std::uint32_t type = 0; type < problem.types(); ++type) {
        give_room(total, problem.capacities[type], problem.all.bins[type]);
    }
    return total;
}

}  // namespace rackfit::detail
