#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/problem/size_table.hpp>

namespace rackfit::detail {

struct matrix_entry {
    std::uint32_t row;
    std::int32_t factor;
};

/// Small enough that two of them can be added.
inline constexpr amount saturated = amount{1} << 61;

[[nodiscard]] constexpr amount saturate(wide_amount value) noexcept {
    return static_cast<amount>(std::clamp<wide_amount>(value, -saturated, saturated));
}

/// The inverse of a square matrix of integers, kept up to date as its columns are replaced. It is
/// dense, column after column, in fixed point with 42 bits of fraction.
class basis_inverse {
public:
    static constexpr int fraction_bits = 42;
    static constexpr amount least_pivot = amount{1} << (fraction_bits - 20);

    /// `fixed` is in this class's format, and the answer in that of `other`.
    [[nodiscard]] static wide_amount product(amount fixed, amount other) noexcept {
        return wide_amount{fixed} * other >> fraction_bits;
    }

    [[nodiscard]] static amount quotient(amount other, amount fixed) noexcept {
        return saturate((wide_amount{other} << fraction_bits) / fixed);
    }

    explicit basis_inverse(std::size_t rows) : rows_{rows} { reset(); }

    /// Makes it the identity.
    void reset() {
        largest_ = amount{1} << fraction_bits;
        cells_.assign(rows_ * rows_, 0);
        for (std::size_t row = 0; row < rows_; ++row) cells_[row * rows_ + row] = largest_;
    }

    [[nodiscard]] amount at(std::size_t row, std::size_t column) const noexcept {
        return cells_[column * rows_ + row];
    }

    [[nodiscard]] std::uint64_t take_steps() noexcept { return std::exchange(steps_, 0); }

    /// The answer is in this class's format.
    [[nodiscard]] std::vector<amount> times(std::span<const matrix_entry> entries) {
        wide_amount most = 0;
        for (const matrix_entry each : entries)
            most += wide_amount{largest_} * std::abs(each.factor);
        steps_ += rows_ * (entries.size() + 4) / 6 + 32;
        return most < saturated ? sum_columns<amount>(entries) : sum_columns<wide_amount>(entries);
    }

    [[nodiscard]] std::vector<amount> times(size_view dense) {
        return multiply(dense, [this](auto i, auto j) { return at(i, j); });
    }

    [[nodiscard]] std::vector<amount> transposed_times(size_view dense) {
        return multiply(dense, [this](auto i, auto j) { return at(j, i); });
    }

    void negate_row(std::size_t row) noexcept {
        for (std::size_t at = row; at < cells_.size(); at += rows_) cells_[at] = -cells_[at];
    }

    /// Replaces column `row` of the matrix by the one for which `times` gave `direction`. False,
    /// with the inverse spoilt, if the matrix is too near to singular for this precision.
    [[nodiscard]] bool pivot(std::size_t row, size_view direction) {
        if (std::abs(direction[row]) < least_pivot) return false;
        std::vector<std::pair<std::size_t, amount>> others;
        amount steepest = 0;
        for (std::size_t other = 0; other < rows_; ++other) {
            if (other == row || direction[other] == 0) continue;
            others.emplace_back(other, direction[other]);
            steepest = std::max(steepest, std::abs(direction[other]));
        }
        if (!make_headroom(divide_row(row, direction[row]), steepest)) return false;
        for (std::size_t column = 0; column < rows_; ++column) {
            const std::span<amount> cells{cells_.data() + column * rows_, rows_};
            const amount multiple = cells[row];
            if (multiple == 0) continue;
            for (const auto& [other, slope] : others) {
                cells[other] -= static_cast<amount>(product(slope, multiple));
            }
            steps_ += others.size() / 3 + 4;
        }
        steps_ += 2 * rows_;
        return true;
    }

private:
    /// Anything smaller is taken for a rounding error. Dropping it keeps pivots sparse.
    static constexpr amount noise = amount{1} << (fraction_bits - 30);

    template <class Sum>
    [[nodiscard]] std::vector<amount> sum_columns(std::span<const matrix_entry> entries) const {
        std::vector<Sum> sums(rows_);
        for (const auto [column, factor] : entries) {
            const size_view cells{cells_.data() + column * rows_, rows_};
            for (std::size_t row = 0; row < cells.size(); ++row)
                sums[row] += Sum{cells[row]} * factor;
        }
        std::vector<amount> answer(rows_);
        std::ranges::transform(sums, answer.begin(), [](Sum sum) {
            const auto value = static_cast<amount>(std::clamp<Sum>(sum, -saturated, saturated));
            return std::abs(value) < noise ? 0 : value;
        });
        return answer;
    }

    template <class Cell>
    std::vector<amount> multiply(size_view dense, Cell cell) {
        std::vector<amount> answer(rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            wide_amount sum = 0;
            for (std::size_t other = 0; other < rows_; ++other) {
                sum += product(cell(row, other), dense[other]);
            }
            answer[row] = saturate(sum);
        }
        steps_ += cells_.size() / 3;
        return answer;
    }

    /// Returns the largest magnitude in the row.
    amount divide_row(std::size_t row, amount divisor) noexcept {
        amount largest = 0;
        for (std::size_t at = row; at < cells_.size(); at += rows_) {
            cells_[at] = std::abs(cells_[at]) < noise ? 0 : quotient(cells_[at], divisor);
            largest = std::max(largest, std::abs(cells_[at]));
        }
        return largest;
    }

    /// Shows that no cell can overflow in a pivot, so that its inner loop need not check.
    bool make_headroom(amount in_row, amount steepest) noexcept {
        const wide_amount growth = product(in_row, steepest) + 1;
        largest_ = std::max(largest_, in_row);
        if (largest_ + growth >= saturated) {
            largest_ = 0;
            for (const amount cell : cells_) largest_ = std::max(largest_, std::abs(cell));
        }
        largest_ = saturate(largest_ + growth);
        return largest_ < saturated;
    }

    std::size_t rows_;
    std::vector<amount> cells_;
    amount largest_ = 0;  // No cell has a greater magnitude.
    std::uint64_t steps_ = 0;
};

}  // namespace rackfit::detail
