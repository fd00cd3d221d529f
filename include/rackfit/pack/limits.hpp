#pragma once

/// \file
/// Input beyond these limits is `invalid`. Within them the sum of all sizes, or of all values,
/// fits in 63 bits.

#include <cstddef>
#include <cstdint>

namespace rackfit {

/// The most items to pack, and the most bins in a list.
inline constexpr std::uint32_t max_items = std::uint32_t{1} << 22;

/// The most numbers in one size.
inline constexpr std::uint32_t max_dimensions = 64;

/// The most numbers in all the sizes together, and in all the capacities.
inline constexpr std::size_t max_size_numbers = std::size_t{1} << 25;

/// The largest number in a size or a capacity: 4 PiB, if it counts bytes.
inline constexpr std::int64_t max_size = std::int64_t{1} << 52;

/// The most that the largest such number may come to, times the count of the items or of the bins.
inline constexpr std::int64_t max_total_size = std::int64_t{1} << 62;

/// The largest value of an item.
inline constexpr std::int64_t max_amount = std::int64_t{1} << 40;

/// The highest price of a bin.
inline constexpr std::int64_t max_price = std::int64_t{1} << 30;

}  // namespace rackfit
