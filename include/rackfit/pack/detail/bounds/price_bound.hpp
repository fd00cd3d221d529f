#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/search/incumbent.hpp>
#include <rackfit/pack/limits.hpp>

namespace rackfit::detail {

/// The price of one unit of cost. Prices are finer than costs, but never above `max_amount`.
[[nodiscard]] inline amount price_unit(const tally& problem) noexcept {
    if (problem.may_leave_out()) return max_amount / std::ranges::max(problem.values);
    return max_amount / 16 /
           (problem.bin_prices.empty() ? 1
                                       : std::max<amount>(std::ranges::max(problem.bin_prices), 1));
}

/// The form of nearly every bound here. Give each kind a price, and each type a *limit* that the
/// prices in one such bin cannot exceed. Then the bins that are used must have limits that cover
/// the price of all the items; and whatever price all the bins cannot cover is value left out.
///
/// The argument is exact in integers, wherever the prices came from.
class price_bound {
public:
    /// \pre Prices are not negative, their sum is within `max_total_size`, and each is no more than
    /// the value in price units, if any.
    price_bound(const tally& problem, std::vector<amount> prices, std::vector<amount> limits)
        : prices_{std::move(prices)},
          limits_{std::move(limits)},

          value_unit_{problem.may_leave_out() ? price_unit(problem) : 0} {
        for (std::uint32_t type = 0; type < limits_.size(); ++type) {
            if (limits_[type] > 0) richest_.push_back({type, problem.bin_cost(type)});
        }
        std::ranges::sort(richest_, [&](const bin_type& a, const bin_type& b) {
            return wide_amount{limits_[a.type]} * b.cost > wide_amount{limits_[b.type]} * a.cost;
        });
    }

    [[nodiscard]] std::span<const amount> prices() const noexcept { return prices_; }

    /// No packing of this stock costs less.
    [[nodiscard]] amount least_cost(const stock& left) const noexcept {
        wide_amount uncovered = sum_of(left.items, prices_);
        wide_amount cost = 0;
        for (const auto [type, each] : richest_) {
            const wide_amount covered =
                std::min(uncovered, wide_amount{left.bins[type]} * limits_[type]);
            if (covered > 0) cost += (covered * each + limits_[type] - 1) / limits_[type];
            uncovered -= covered;
        }
        if (value_unit_ == 0)
            return uncovered > 0 ? incumbent::no_packing : static_cast<amount>(cost);
        return uncovered > 0 ? divide_up(static_cast<amount>(uncovered), value_unit_) : 0;
    }

    /// The inverse: items of a greater price than this cost more than `cost` in these bins.
    [[nodiscard]] wide_amount most_price(std::span<const std::uint32_t> bins,
                                         amount cost) const noexcept {
        wide_amount covered = wide_amount{cost} * value_unit_;
        for (const auto [type, each] : richest_) {
            const wide_amount all = wide_amount{bins[type]} * limits_[type];
            if (bins[type] * each > cost) return covered + wide_amount{cost} * limits_[type] / each;
            covered += all;
            cost -= bins[type] * each;
        }
        return covered;
    }

private:
    struct bin_type {
        std::uint32_t type;
        amount cost;
    };

    std::vector<amount> prices_;
    std::vector<amount> limits_;
    std::vector<bin_type> richest_;  // By limit for their cost.
    amount value_unit_;              // 0 if the cost is in bins.
};

}  // namespace rackfit::detail
