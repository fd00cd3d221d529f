#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/search/incumbent.hpp>
#include <rackfit/pack/limits.hpp>

namespace rackfit::detail {

/// The price of one unit of cost. Prices are finer than costs, but never above `max_amount`.
[[nodiscard]] inline amount price_unit(const tally& problem) noexcept {
    return problem.may_leave_out() ? max_amount / std::ranges::max(problem.values)
                                   : max_amount / 16;
}

/// The form of nearly every bound here. Give each kind a price, and each type a *limit* that the
/// prices in one such bin cannot exceed. Then the bins that are used must have limits that cover
/// the price of all the items; and whatever price all the bins cannot cover is value left out.
///
/// The argument is exact in integers, wherever the prices came from.
class price_bound {
public:
    /// \pre Prices are from 0 to `max_amount`, and no more than the value in price units, if any.
    price_bound(const tally& problem, std::vector<amount> prices, std::vector<amount> limits)
        : prices_{std::move(prices)},
          limits_{std::move(limits)},
          richest_(limits_.size()),
          value_unit_{problem.may_leave_out() ? price_unit(problem) : 0} {
        std::iota(richest_.begin(), richest_.end(), 0U);
        std::ranges::sort(richest_, std::greater{}, [&](auto type) { return limits_[type]; });
    }

    [[nodiscard]] std::span<const amount> prices() const noexcept { return prices_; }

    /// No packing of this stock costs less.
    [[nodiscard]] amount least_cost(const stock& left) const noexcept {
        wide_amount uncovered = sum_of(left.items, prices_);
        amount bins = 0;
        for (const std::uint32_t type : richest_) {
            if (uncovered <= 0 || limits_[type] == 0) break;
            const amount used = std::min<amount>(
                left.bins[type], divide_up(static_cast<amount>(uncovered), limits_[type]));
            uncovered -= wide_amount{used} * limits_[type];
            bins += used;
        }
        if (value_unit_ == 0) return uncovered > 0 ? incumbent::no_packing : bins;
        return uncovered > 0 ? divide_up(static_cast<amount>(uncovered), value_unit_) : 0;
    }

    /// The inverse: items of a greater price than this cost more than `cost` in these bins.
    [[nodiscard]] wide_amount most_price(std::span<const std::uint32_t> bins,
                                         amount cost) const noexcept {
        wide_amount covered = wide_amount{cost} * value_unit_;
        amount allowed = value_unit_ == 0 ? cost : max_items;
        for (const std::uint32_t type : richest_) {
            const amount used = std::min<amount>(bins[type], allowed);
            covered += wide_amount{used} * limits_[type];
            allowed -= used;
        }
        return covered;
    }

private:
    std::vector<amount> prices_;
    std::vector<amount> limits_;
    std::vector<std::uint32_t> richest_;
    amount value_unit_;  // 0 if the cost is in bins.
};

}  // namespace rackfit::detail
