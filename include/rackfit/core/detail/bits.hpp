#pragma once

#include <bit>
#include <cstdint>

namespace rackfit::detail {

inline constexpr std::uint32_t word_bits = 64;

/// The bit that stands for `position` within its word.
[[nodiscard]] constexpr std::uint64_t bit(std::uint64_t position) noexcept {
    return std::uint64_t{1} << (position % word_bits);
}

/// The bits from that of `position` upwards.
[[nodiscard]] constexpr std::uint64_t bits_from(std::uint64_t position) noexcept {
    return ~std::uint64_t{0} << (position % word_bits);
}

/// \pre `word != 0`
[[nodiscard]] constexpr std::uint32_t lowest_bit(std::uint64_t word) noexcept {
    return static_cast<std::uint32_t>(std::countr_zero(word));
}

/// \pre `word != 0`
[[nodiscard]] constexpr std::uint32_t highest_bit(std::uint64_t word) noexcept {
    return word_bits - 1 - static_cast<std::uint32_t>(std::countl_zero(word));
}

/// The word with the bit for `position` set or cleared.
[[nodiscard]] constexpr std::uint64_t with_bit(std::uint64_t word, std::uint64_t position,
                                               bool value) noexcept {
    return value ? word | bit(position) : word & ~bit(position);
}

/// The 1 to 64 bits from position `first` on, moved down to bit 0. `low` and `high` are the words
/// of the first and of the last. Whether those differ cannot be predicted, so this has no branch.
[[nodiscard]] constexpr std::uint64_t bits_at(std::uint32_t first, std::uint32_t count,
                                              std::uint64_t low, std::uint64_t high) noexcept {
    return (low >> (first % word_bits) | high << 1U << (~first % word_bits)) &
           (~std::uint64_t{0} >> (word_bits - count));
}

[[nodiscard]] constexpr std::uint32_t count_bits(std::uint64_t word) noexcept {
#if defined(__x86_64__) && !defined(__POPCNT__)
    // Without the instruction g++ calls a library routine, which costs more than the counting.
    word -= (word >> 1U) & 0x5555'5555'5555'5555U;
    word = (word & 0x3333'3333'3333'3333U) + ((word >> 2U) & 0x3333'3333'3333'3333U);
    word = (word + (word >> 4U)) & 0x0F0F'0F0F'0F0F'0F0FU;
    return static_cast<std::uint32_t>((word * 0x0101'0101'0101'0101U) >> 56U);
#else
    return static_cast<std::uint32_t>(std::popcount(word));
#endif
}

}  // namespace rackfit::detail
