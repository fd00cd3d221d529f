#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/problem/size_table.hpp>
#include <rackfit/pack/limits.hpp>

namespace rackfit::detail {

/// An amount and the index of its item or bin, ordered by amount and then by index.
class ranked {
public:
    ranked() = default;
    ranked(amount key, std::uint32_t index) noexcept : key_{key}, index_{index} {}

    [[nodiscard]] amount key() const noexcept { return key_; }
    [[nodiscard]] std::uint32_t index() const noexcept { return index_; }

    friend auto operator<=>(ranked, ranked) = default;

private:
    amount key_ = 0;
    std::uint32_t index_ = 0;
};

/// The rows from the largest to the smallest, and equal ones in their own order. A radix sort, in
/// one pass for each 11 bits of the largest.
[[nodiscard]] inline std::vector<ranked> largest_first(const size_table& rows,
                                                       const share_scale& scale) {
    std::vector<ranked> order(rows.size());
    amount largest = 0;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        order[row] = {scale.magnitude(rows[row]), row};
        largest = std::max(largest, order[row].key());
    }
    const int digit_bits = rows.size() < 512 ? 5 : 11;
    const std::size_t mask = (std::size_t{1} << digit_bits) - 1;
    std::vector<ranked> sorted(order.size());
    for (int shift = 0; largest >> shift != 0; shift += digit_bits) {
        const auto digit = [&](ranked each) {
            return ~static_cast<std::size_t>(each.key() >> shift) & mask;
        };
        std::vector<std::uint32_t> starts(mask + 1);
        for (const ranked each : order) ++starts[digit(each)];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
        for (const ranked each : order) sorted[starts[digit(each)]++] = each;
        std::swap(order, sorted);
    }
    return order;
}

}  // namespace rackfit::detail
