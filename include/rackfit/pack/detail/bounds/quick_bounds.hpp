#pragma once

/// \file
/// Bounds that need no search.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/bounds/price_bound.hpp>

namespace rackfit::detail {

/// One number for each kind and for each type, which the items in a bin cannot exceed together.
struct measure {
    std::vector<amount> sizes;
    std::vector<amount> capacities;
};

[[nodiscard]] inline measure by_dimension(const tally& problem, std::uint32_t dimension) {
    const auto column = [dimension](const size_table& table) {
        std::vector<amount> parts(table.size());
        for (std::uint32_t row = 0; row < table.size(); ++row) parts[row] = table[row][dimension];
        return parts;
    };
    return {column(problem.sizes), column(problem.capacities)};
}

[[nodiscard]] inline measure by_volume(const tally& problem) {
    if (problem.sizes.dimensions() == 1) return by_dimension(problem, 0);
    return {problem.volumes, problem.bin_volumes};
}

/// \pre `price(a) + price(b) <= price(a + b)` up to each capacity, so that it serves as a limit.
template <std::invocable<amount> Price>
[[nodiscard]] price_bound priced_by_size(const tally& problem, measure scalar, Price price) {
    for (amount& size : scalar.sizes) size = price(size);
    for (amount& capacity : scalar.capacities) capacity = price(capacity);
    if (problem.may_leave_out()) {
        const amount unit = price_unit(problem);
        for (std::uint32_t kind = 0; kind < problem.kinds(); ++kind) {
            scalar.sizes[kind] = std::min(scalar.sizes[kind], problem.values[kind] * unit);
        }
    }
    return {problem, std::move(scalar.sizes), std::move(scalar.capacities)};
}

/// The bound of items that may be cut in pieces. With values, room is priced at the density of the
/// item that would be cut when the densest go first.
[[nodiscard]] inline price_bound volume_bound(const tally& problem, const measure& scalar) {
    if (!problem.may_leave_out()) return priced_by_size(problem, scalar, std::identity{});
    const std::vector<amount>& sizes = scalar.sizes;
    std::vector<std::uint32_t> densest(problem.kinds());
    std::iota(densest.begin(), densest.end(), 0U);
    std::ranges::sort(densest, [&](std::uint32_t a, std::uint32_t b) {
        return wide_amount{problem.values[a]} * sizes[b] >
               wide_amount{problem.values[b]} * sizes[a];
    });
    amount room = sum_of(problem.all.bins, scalar.capacities);
    for (const std::uint32_t cut : densest) {
        room -= sizes[cut] * problem.all.items[cut];
        if (room >= 0) continue;
        const wide_amount price = wide_amount{problem.values[cut]} * price_unit(problem);
        return priced_by_size(problem, scalar, [&](amount part) {
            return static_cast<amount>(
                std::min<wide_amount>(price * part / sizes[cut], incumbent::no_packing));
        });
    }
    return priced_by_size(problem, scalar, [](amount) { return amount{0}; });
}

/// Martello and Toth's L2, for equal bins, in O(kinds log kinds). For a threshold t of up to half a
/// bin, items below t are ignored, and an item that leaves less than t counts as a whole bin.
[[nodiscard]] inline amount threshold_bound(const tally& problem, std::uint32_t dimension) {
    const amount capacity = problem.capacities[0][dimension];
    if (capacity == 0) return 0;
    std::vector<std::pair<amount, amount>> changes;  // To the total, as t passes each point.
    amount total = 0;
    for (std::uint32_t kind = 0; kind < problem.kinds(); ++kind) {
        const amount size = problem.sizes[kind][dimension];
        const amount count = problem.all.items[kind];
        total += size * count;
        if (2 * size < capacity) changes.emplace_back(size, -size * count);
        if (2 * size > capacity) changes.emplace_back(capacity - size, (capacity - size) * count);
    }
    // At one point the losses come first, so no sum on the way is above a true one.
    std::ranges::sort(changes);
    amount most = total;
    for (const auto& [point, change] : changes) most = std::max(most, total += change);
    return divide_up(most, capacity);
}

/// Fekete and Schepers' dual feasible function u(k), for equal bins: a size is rounded down to
/// whole (k + 1)ths of a bin, which count as kths unless nothing was lost.
[[nodiscard]] inline price_bound rounded_bound(const tally& problem, std::uint32_t dimension,
                                               amount k) {
    const amount capacity = std::max<amount>(problem.capacities[0][dimension], 1);
    return priced_by_size(problem, by_dimension(problem, dimension), [&](amount size) {
        const amount parts = size * (k + 1) / capacity;
        return parts * (size * (k + 1) % capacity == 0 ? k : k + 1);
    });
}

/// For equal bins: items of which no two fit together, chosen greedily from the largest.
[[nodiscard]] inline amount conflict_bound(const tally& problem, meter& work) {
    size_table rooms{problem.sizes.dimensions()};
    amount apart = 0;
    for (std::uint32_t kind = 0; kind < problem.kinds(); ++kind) {
        const size_view size = problem.sizes[kind];
        std::uint32_t other = rooms.size();
        while (other > 0 && !fits(size, rooms[other - 1])) --other;
        if (!work.spend((rooms.size() - other + 1) * problem.step())) break;
        if (other > 0) continue;
        rooms.push_back(problem.capacities[0]);
        take_room(rooms[rooms.size() - 1], size);
        apart += fits(size, rooms[rooms.size() - 1]) ? 1 : problem.all.items[kind];
    }
    return apart;
}

/// Raises the bound on the bins until it meets the cost or the work is spent.
inline void apply_rounding_bounds(const tally& problem, incumbent& best, meter& work) {
    constexpr std::uint32_t rounds = 20;
    const std::uint64_t pass = 4 * std::uint64_t{problem.kinds() + problem.types()} + 64;
    if (problem.types() == 1 && !best.proved()) best.raise_bound(conflict_bound(problem, work));
    for (std::uint32_t round = 0; round < rounds; ++round) {
        for (std::uint32_t d = 0; d < problem.sizes.dimensions(); ++d) {
            if (best.proved() || !work.spend(2 * pass)) return;
            if (problem.types() == 1) {
                best.raise_bound(rounded_bound(problem, d, round + 1).least_cost(problem.all));
            }
            // Whole multiples of one item's size, which suits bins of any capacities.
            const amount slot = problem.sizes[std::size_t{round} * problem.kinds() / rounds][d];
            if (slot == 0) continue;
            const auto slots = [slot](amount size) { return size / slot; };
            best.raise_bound(
                priced_by_size(problem, by_dimension(problem, d), slots).least_cost(problem.all));
        }
    }
}

/// The volume and threshold bounds are free of charge, like the sorting that came before them.
inline void apply_quick_bounds(const tally& problem, incumbent& best, meter& work) {
    for (std::uint32_t d = 0; d < problem.sizes.dimensions(); ++d) {
        best.raise_bound(volume_bound(problem, by_dimension(problem, d)).least_cost(problem.all));
    }
    if (problem.sizes.dimensions() > 1) {
        best.raise_bound(volume_bound(problem, by_volume(problem)).least_cost(problem.all));
    }
    if (problem.may_leave_out()) return;
    if (problem.bin_prices.empty()) best.raise_bound(1);
    for (std::uint32_t d = 0; d < problem.sizes.dimensions(); ++d) {
        if (problem.types() == 1 && !best.proved()) best.raise_bound(threshold_bound(problem, d));
    }
    meter share{work, work.left() / 8};
    apply_rounding_bounds(problem, best, share);
}

}  // namespace rackfit::detail
