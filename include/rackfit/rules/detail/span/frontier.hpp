#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/small_vector.hpp>

namespace rackfit::detail {

/// A count of domains for each level that is compared.
using level_counts = std::array<std::uint32_t, max_levels>;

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

    [[nodiscard]] std::uint32_t levels() const noexcept { return levels_; }
    [[nodiscard]] std::uint32_t size() const noexcept { return size_; }

    [[nodiscard]] counts span(std::uint32_t label) const noexcept {
        return {cells_.data() + std::size_t{label} * (levels_ + 1), levels_};
    }

    [[nodiscard]] level_counts copy_of_span(std::uint32_t label) const noexcept {
        level_counts copy{};
        for (std::uint32_t column = 0; column < levels_; ++column)
            copy[column] = span(label)[column];
        return copy;
    }

    [[nodiscard]] std::uint32_t amount(std::uint32_t label) const noexcept {
        return cells_[std::size_t{label} * (levels_ + 1) + levels_];
    }

    void clear() noexcept {
        cells_.clear();
        size_ = 0;
    }

    /// Whether a label makes another needless. \pre The other's counts are not below its own.
    [[nodiscard]] bool beats(std::uint32_t label, counts other,
                             std::uint32_t other_amount) const noexcept {
        return other_amount <= amount(label) &&
               (limited_ == 0 || common_prefix(other, span(label)) >= limited_);
    }

    /// Adds a label unless it is beaten. \pre Its counts are not below the last label's.
    void push(counts added, std::uint32_t added_amount) {
        if (size_ > 0) {
            if (beats(size_ - 1, added, added_amount)) return;
            if (common_prefix(added, span(size_ - 1)) == levels_) {
                cells_.back() = added_amount;
                return;
            }
        }
        const std::size_t first = cells_.size();
        cells_.resize_for_overwrite(first + added.size() + 1);
        std::uint32_t* cell = cells_.data() + first;
        for (const std::uint32_t count : added) *cell++ = count;
        *cell = added_amount;
        ++size_;
    }

    /// The label that has just these counts at its levels, if there is one. O(log n).
    [[nodiscard]] std::optional<std::uint32_t> find(const level_counts& all) const noexcept {
        const counts wanted{all.data(), levels_};
        std::uint32_t low = 0;
        for (std::uint32_t high = size_; low < high;) {
            const std::uint32_t middle = low + (high - low) / 2;
            if (precedes(span(middle), wanted)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == size_ || common_prefix(span(low), wanted) < levels_) return std::nullopt;
        return low;
    }

    /// Whether there is such a label that holds `least`.
    [[nodiscard]] bool has(const level_counts& wanted, std::uint32_t least) const noexcept {
        const auto found = find(wanted);
        return found && amount(*found) >= least;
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

/// A count that wraps below 0 matches no label.
[[nodiscard]] inline level_counts less_by(level_counts all, frontier::counts part) noexcept {
    for (std::size_t column = 0; column < part.size(); ++column) all[column] -= part[column];
    return all;
}

}  // namespace rackfit::detail
