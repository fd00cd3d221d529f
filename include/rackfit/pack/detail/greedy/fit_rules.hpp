#pragma once

/// \file
/// Each function returns the bin of each item, with `no_bin` for those that found no room.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/greedy/best_fit_decreasing.hpp>
#include <rackfit/pack/detail/greedy/scalar_bins.hpp>
#include <rackfit/pack/detail/greedy/vector_bins.hpp>
#include <rackfit/pack/detail/problem/instance.hpp>

namespace rackfit::detail {

[[nodiscard]] constexpr bool seeks_tightest(fit_rule rule) noexcept {
    return rule == fit_rule::best || rule == fit_rule::norm;
}

/// Calls `use` with the empty bins, in the structure that suits the rule.
template <class Use>
auto with_bins_for(const bin_table& bins, fit_rule rule, Use use) {
    if (bins.capacities.dimensions() > 1) return use(vector_bins{bins, rule});
    if (seeks_tightest(rule)) return use(room_set{bins});
    return use(room_tree{bins, rule != fit_rule::first});
}

/// Only scans of vector bins are charged for. When the work is spent, few bins are tried.
[[nodiscard]] inline std::vector<std::uint32_t> fit_in_order(const pack_instance& given,
                                                             std::span<const ranked> order,
                                                             fit_rule rule, meter& work) {
    std::vector<std::uint32_t> bin_of(given.items.size(), no_bin);
    const auto add_all = [&]<class Bins>(Bins bins) {
        for (const ranked item : order) {
            const size_view size = given.items[item.index()];
            if constexpr (std::same_as<Bins, vector_bins>) {
                const bool has_time = work.spend(bins.size() * (size.size() / 2 + 1));
                bin_of[item.index()] = has_time ? bins.add(size) : bins.add_with_short_scan(size);
            } else {
                bin_of[item.index()] = bins.add(size);
            }
        }
    };
    with_bins_for(given.bins, rule, add_all);
    return bin_of;
}

/// O(n (n + bins) dimensions). It stops when the work is spent.
[[nodiscard]] inline std::vector<std::uint32_t> fill_bin_by_bin(const pack_instance& given,
                                                                std::vector<ranked> left,
                                                                fit_rule rule, meter& work) {
    const auto& [capacities, endless] = given.bins;
    const share_scale scale{capacities};
    std::vector<std::uint32_t> bin_of(given.items.size(), no_bin);
    for (std::uint32_t bin = 0; !left.empty() && (endless || bin < capacities.size()); ++bin) {
        const size_view capacity = capacities[endless ? 0 : bin];
        std::vector<amount> room(capacity.begin(), capacity.end());
        while (true) {
            if (!work.spend(left.size() * room.size())) return bin_of;
            best_match chosen;
            for (std::uint32_t at = 0; at < left.size(); ++at) {
                const size_view size = given.items[left[at].index()];
                if (fits(size, room)) chosen.consider(at, mismatch(rule, size, room, scale));
            }
            if (chosen.index == no_bin) break;
            const auto item = left.begin() + chosen.index;
            take_room(room, given.items[item->index()]);
            bin_of[item->index()] = bin;
            left.erase(item);
        }
    }
    return bin_of;
}

/// \pre With endless bins, every item fits in an empty one.
[[nodiscard]] inline std::vector<std::uint32_t> fit_greedily(const pack_instance& given,
                                                             greedy_options how, meter& work) {
    std::vector<ranked> order;
    if (how.order == item_order::given) {
        for (std::uint32_t item = 0; item < given.items.size(); ++item) order.emplace_back(0, item);
        return fit_in_order(given, order, how.rule, work);
    }
    order = largest_first(given.items, share_scale{given.bins.capacities});
    const bool is_scalar = given.items.dimensions() == 1;
    if (how.order == item_order::decreasing) {
        if (is_scalar && seeks_tightest(how.rule)) return best_fit_decreasing(order, given.bins);
        return fit_in_order(given, order, how.rule, work);
    }
    if (!is_scalar) return fill_bin_by_bin(given, std::move(order), how.rule, work);
    // A bin that always takes the largest scalar that fits gets what first fit decreasing gives it.
    // Worst fit takes the smallest instead.
    if (how.rule == fit_rule::worst) std::ranges::sort(order);
    return fit_in_order(given, order, fit_rule::first, work);
}

}  // namespace rackfit::detail
