#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/limits.hpp>

namespace rackfit::detail {

/// \pre `dividend >= 0 && divisor > 0`
template <std::integral T>
[[nodiscard]] constexpr T divide_up(T dividend, T divisor) noexcept {
    return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

[[nodiscard]] constexpr std::uint32_t round_down(std::uint32_t value, std::uint32_t step) noexcept {
    return value - value % step;
}

/// Divides by one number many times over. It multiplies by the reciprocal, which is quicker, and
/// which a compiler can do for several values at once.
class divisor {
public:
    /// It is exact for values below 2 to this power (Granlund and Montgomery, 1994).
    static constexpr std::uint32_t value_bits = 23;

    /// \pre `number > 0`
    constexpr explicit divisor(std::uint32_t number) noexcept
        : shift_{value_bits + static_cast<std::uint32_t>(std::bit_width(number))},
          reciprocal_{static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / number + 1)} {}

    [[nodiscard]] constexpr std::uint32_t divide(std::uint32_t value) const noexcept {
        return static_cast<std::uint32_t>((std::uint64_t{value} * reciprocal_) >> shift_);
    }

private:
    std::uint32_t shift_;
    std::uint32_t reciprocal_;
};
static_assert(max_nodes >> divisor::value_bits == 0);

/// `a - b`, or 0 if that would be negative.
template <std::integral T>
[[nodiscard]] constexpr T excess(T a, T b) noexcept {
    return a > b ? a - b : 0;
}

/// The greatest number above `low` and up to `high` for which `holds`, or else `low`. It must hold
/// for all below one for which it does. `high` is tried first, as it often does.
template <std::unsigned_integral T, std::predicate<T> Holds>
[[nodiscard]] T greatest_for_which(T low, T high, Holds holds) {
    for (T next = high; low < high; next = high - (high - low) / 2) {
        if (holds(next)) {
            low = next;
        } else {
            high = next - 1;
        }
    }
    return low;
}

/// The size of a container that the limits keep small, in the width that counts have.
template <class Range>
    requires requires(const Range& range) { range.size(); }
[[nodiscard]] constexpr std::uint32_t size32(const Range& range) noexcept {
    RACKFIT_ASSERT(range.size() <= UINT32_MAX);
    return static_cast<std::uint32_t>(range.size());
}

}  // namespace rackfit::detail
