#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include <rackfit/defrag/detail/problem/problem.hpp>

namespace rackfit::detail::defrag {

/// Turns costs into *prices*: fixed-point numbers, as fine as they can be with no sum of them near
/// overflow. Floating point would let a compiler's choice of instructions change a plan. A cost is
/// rounded down and a bound up, so bounds stay true.
class price_scale {
public:
    explicit price_scale(const problem& given) {
        std::int64_t total = 0;
        std::int64_t divisor = 0;
        for (const occupant& job : given.occupants) {
            total += std::max(job.cost[action::move], job.cost[action::evict]);
            for (const std::int64_t cost : job.cost.values) {
                if (cost == 0) continue;
                if (divisor != 1) divisor = std::gcd(divisor, cost);
                least_ = std::min(least_, cost);
            }
        }
        std::uint64_t volume = given.shape->nodes().size();
        for (const demand& each : given.demands) volume += each.role.rule.need;
        for (const piece& each : given.pieces) volume += std::uint64_t{each.item_size} * each.items;

        unit_ = std::max<std::int64_t>(divisor, 1);
        total = std::max<std::int64_t>(total / unit_, 1);
        constexpr int sum_bits = 50;  // The weights and the number of cuts take 9 more.
        const int spare_bits = sum_bits - static_cast<int>(std::bit_width(volume)) -
                               static_cast<int>(std::bit_width(static_cast<std::uint64_t>(total)));
        if (spare_bits >= 0) {
            factor_ <<= spare_bits;
            most_ = total * factor_;
        } else {
            unit_ <<= -spare_bits;
            most_ = (total >> -spare_bits) + 1;
        }
    }

    [[nodiscard]] std::int64_t price(std::int64_t cost) const noexcept {
        return (unit_ == 1 ? cost : cost / unit_) * factor_;
    }

    /// The least cost that has this price or more.
    [[nodiscard]] std::int64_t cost(std::int64_t price) const noexcept {
        return divide_up(std::clamp<std::int64_t>(price, 0, most_ + 1), factor_) * unit_;
    }

    /// The price of displacing everybody. No other price is set above it.
    [[nodiscard]] std::int64_t most() const noexcept { return most_; }

    /// The least cost that is not 0, as a price.
    [[nodiscard]] std::int64_t least() const noexcept {
        return std::clamp<std::int64_t>(price(std::min(least_, cost(most_))), 1, most_);
    }

    /// Whether great costs leave the least with too few bits of price to be told apart.
    [[nodiscard]] bool is_coarse() const noexcept { return factor_ == 1 && least_ / unit_ < 16; }

private:
    std::int64_t unit_ = 1;
    std::int64_t factor_ = 1;
    std::int64_t most_ = 1;
    std::int64_t least_ = max_cost;
};

}  // namespace rackfit::detail::defrag
