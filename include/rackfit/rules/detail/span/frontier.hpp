#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/small_vector.hpp>

namespace rackfit::detail {

/// The trade-off between span and amount in a subtree: for each span worth having, the most that it
/// can hold.
///
/// A *label* is a count of domains for each level, and an amount. Labels are kept in lexicographic
/// order of their counts, and one is kept only if it holds more than those before it. Adding the
/// same counts to all preserves that order, so frontiers combine by merging. A level with a limit
/// cannot be traded against the others: such levels come first, and labels compete only with those
/// that agree on them.
///
/// The labels lie end to end in one array, since their width is known only at run time.
class frontier {
public:
    using counts = std::span<const std::uint32_t>;

    frontier(std::uint32_t levels, std::uint32_t limited_levels) noexcept
        : levels_{levels}, limited_{limited_levels} {}

    [[nodiscard]] std::uint32_t size() const noexcept { return size_; }

    [[nodiscard]] counts span(std::uint32_t label) const noexcept {
        return {cells_.data() + std::size_t{label} * (levels_ + 1), levels_};
    }

    [[nodiscard]] std::uint32_t amount(std::uint32_t label) const noexcept {
        return cells_[std::size_t{label} * (levels_ + 1) + levels_];
    }

    void clear() noexcept {
        cells_.clear();
        size_ = 0;
    }

    /// Adds a label unless it is beaten. \pre Its counts are not below the last label's.
    void push(counts added, std::uint32_t added_amount) {
        if (size_ > 0) {
            const counts last = span(size_ - 1);
            const std::uint32_t agreed = common_prefix(added, last);
            if (agreed >= limited_ && added_amount <= cells_.back()) return;
            if (agreed == levels_) {
                cells_.back() = added_amount;
                return;
            }
        }
        for (const std::uint32_t count : added) cells_.push_back(count);
        cells_.push_back(added_amount);
        ++size_;
    }

    /// Whether there is a label with exactly these counts that holds `least`. O(log n).
    [[nodiscard]] bool has(counts wanted, std::uint32_t least) const noexcept {
        std::uint32_t low = 0;
        for (std::uint32_t high = size_; low < high;) {
            const std::uint32_t middle = low + (high - low) / 2;
            if (precedes(span(middle), wanted)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < size_ && common_prefix(span(low), wanted) == levels_ && amount(low) >= least;
    }

    [[nodiscard]] static bool precedes(counts a, counts b) noexcept {
        const std::uint32_t agreed = common_prefix(a, b);
        return agreed < a.size() && a[agreed] < b[agreed];
    }

private:
    [[nodiscard]] static std::uint32_t common_prefix(counts a, counts b) noexcept {
        std::uint32_t length = 0;
        while (length < a.size() && a[length] == b[length]) ++length;
        return length;
    }

    small_vector<std::uint32_t, 24> cells_;
    std::uint32_t levels_;
    std::uint32_t limited_;
    std::uint32_t size_ = 0;
};

}  // namespace rackfit::detail
