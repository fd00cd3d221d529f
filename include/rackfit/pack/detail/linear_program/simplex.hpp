#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/linear_program/basis_inverse.hpp>

namespace rackfit::detail {

/// The revised simplex method for a covering program whose columns the caller supplies:
///
///     least  cost . x + penalty . shortfall,  where  A x + shortfall >= demand,  x, shortfall >= 0
///
/// It works in fixed point, since compilers round floating point differently. Its answers are
/// therefore approximate, and serve only as advice: bounds and packings are derived from them
/// exactly.
class covering_simplex {
public:
    /// The value of a column that is used once.
    static constexpr amount once = amount{1} << 36;

    static constexpr std::uint32_t no_label = std::numeric_limits<std::uint32_t>::max();

    struct column {
        std::vector<matrix_entry> entries;
        amount cost = 0;
        std::uint32_t label = no_label;  ///< The caller's. Columns made here have none.
    };

    explicit covering_simplex(std::vector<amount> penalties)
        : penalties_{std::move(penalties)}, inverse_{penalties_.size()} {
        for (std::uint32_t row = 0; row < rows(); ++row) basis_.push_back(unit_column(row, 1));
    }

    [[nodiscard]] std::size_t rows() const noexcept { return penalties_.size(); }
    [[nodiscard]] std::span<const column> basis() const noexcept { return basis_; }
    [[nodiscard]] std::span<const amount> values() const noexcept { return values_; }
    [[nodiscard]] std::span<const amount> duals() const noexcept { return duals_; }

    /// The steps taken since this was last called.
    [[nodiscard]] std::uint64_t take_steps() noexcept { return inverse_.take_steps(); }

    /// Keeps the basis. A column that would be negative is replaced by its opposite, at the penalty
    /// for all that this covers, and later pivots drive that out.
    void set_demand(std::vector<amount> demand) {
        demand_ = std::move(demand);
        compute_values();
        for (std::uint32_t row = 0; row < rows(); ++row) {
            if (values_[row] >= 0) continue;
            values_[row] = -values_[row];
            inverse_.negate_row(row);
            basis_[row] = opposite(std::move(basis_[row]));
        }
        compute_duals();
    }

    [[nodiscard]] wide_amount objective() const noexcept {
        wide_amount sum = 0;
        for (std::size_t row = 0; row < rows(); ++row)
            sum += wide_amount{duals_[row]} * demand_[row];
        return sum;
    }

    [[nodiscard]] amount reduced_cost(const column& each) const noexcept {
        wide_amount sum = each.cost;
        for (const auto [row, factor] : each.entries) sum -= wide_amount{duals_[row]} * factor;
        return saturate(sum);
    }

    /// How much the column saves for the distance that the solution moves, squared and to scale.
    /// Entering the steepest takes fewer pivots than entering the cheapest.
    [[nodiscard]] wide_amount steepness(const column& each) {
        constexpr int coarser = basis_inverse::fraction_bits - 10;
        amount length = 1 << 20;
        for (const amount slope : inverse_.times(each.entries)) {
            const amount coarse = std::min<amount>(std::abs(slope) >> coarser, 1 << 24);
            length += coarse * coarse;
        }
        const wide_amount saving = reduced_cost(each);
        return saving * saving / length;
    }

    /// The surplus or shortfall column with the least reduced cost, if that is below `threshold`.
    [[nodiscard]] std::optional<column> cheapest_unit_column(amount threshold) const {
        std::optional<matrix_entry> best;
        for (std::uint32_t row = 0; row < rows(); ++row) {
            const amount cost = std::min(duals_[row], penalties_[row] - duals_[row]);
            if (cost >= threshold) continue;
            threshold = cost;
            best = {row, duals_[row] < 0 ? -1 : 1};
        }
        return best ? std::optional{unit_column(best->row, best->factor)} : std::nullopt;
    }

    /// One pivot, in O(rows^2). False if the arithmetic has broken down, for good.
    [[nodiscard]] bool enter(const column& entering) {
        const std::vector<amount> direction = inverse_.times(entering.entries);
        const std::optional<std::uint32_t> leaving = ratio_test(direction);
        const amount saving = reduced_cost(entering);
        if (!leaving || !inverse_.pivot(*leaving, direction)) return false;
        const amount value = basis_inverse::quotient(values_[*leaving], direction[*leaving]);
        for (std::uint32_t row = 0; row < rows(); ++row) {
            values_[row] = std::max<amount>(
                0, saturate(values_[row] - basis_inverse::product(direction[row], value)));
            duals_[row] =
                saturate(duals_[row] + basis_inverse::product(inverse_.at(*leaving, row), saving));
        }
        values_[*leaving] = value;
        basis_[*leaving] = entering;
        if (++pivots_ % (2 * rows() + 16) == 0) start_inverting();
        return true;
    }

    /// Now and then the basis is inverted afresh, to shed rounding errors. That goes a pivot at a
    /// time so that it can be paused, and nothing but `go_on_inverting` may be called meanwhile.
    [[nodiscard]] bool is_inverting() const noexcept { return !uninverted_.empty(); }

    /// False if the arithmetic has broken down, for good.
    [[nodiscard]] bool go_on_inverting() {
        const std::vector<amount> direction = inverse_.times(uninverted_.back().entries);
        const auto merit = [&](std::uint32_t row) {
            return basis_[row].entries.empty() ? std::abs(direction[row]) : -1;
        };
        std::uint32_t best = 0;
        for (std::uint32_t row = 1; row < rows(); ++row) {
            if (merit(row) > merit(best)) best = row;
        }
        if (!inverse_.pivot(best, direction)) return false;
        basis_[best] = std::move(uninverted_.back());
        uninverted_.pop_back();
        if (is_inverting()) return true;
        compute_values();
        for (amount& value : values_) value = std::max<amount>(value, 0);
        compute_duals();
        return true;
    }

private:
    [[nodiscard]] column unit_column(std::uint32_t row, std::int32_t sign) const {
        return {{{row, sign}}, sign > 0 ? penalties_[row] : 0};
    }

    [[nodiscard]] column opposite(column negative) const {
        wide_amount cost = 0;
        for (auto& [row, factor] : negative.entries) {
            factor = -factor;
            if (factor > 0) cost += wide_amount{penalties_[row]} * factor;
        }
        return {std::move(negative.entries), saturate(cost)};
    }

    [[nodiscard]] std::optional<std::uint32_t> ratio_test(size_view direction) const noexcept {
        std::optional<std::uint32_t> best;
        for (std::uint32_t row = 0; row < rows(); ++row) {
            if (direction[row] < basis_inverse::least_pivot) continue;
            const wide_amount lead = !best ? 1
                                           : wide_amount{values_[*best]} * direction[row] -
                                                 wide_amount{values_[row]} * direction[*best];
            if (lead > 0 || (lead == 0 && direction[row] > direction[*best])) best = row;
        }
        return best;
    }

    /// Each demand is eased by its own tiny amount, so that pivots do not stall on ties.
    void compute_values() {
        std::vector<amount> eased(rows());
        for (std::uint32_t row = 0; row < rows(); ++row) {
            const std::uint32_t scattered = (row + 1) * 2'654'435'761U;
            eased[row] = demand_[row] * once - (once >> 19) - (scattered >> 15);
        }
        values_ = inverse_.times(size_view{eased});
    }

    void compute_duals() {
        std::vector<amount> costs(rows());
        std::ranges::transform(basis_, costs.begin(), &column::cost);
        duals_ = inverse_.transposed_times(costs);
    }

    /// Short columns go first, which keeps the inverse sparse for longer.
    void start_inverting() {
        std::vector<std::pair<std::size_t, std::size_t>> order;
        order.reserve(rows());
        for (const column& each : basis_) order.emplace_back(each.entries.size(), order.size());
        std::ranges::sort(order, std::greater{});
        for (const auto& [length, row] : order)
            uninverted_.push_back(std::exchange(basis_[row], {}));
        inverse_.reset();
    }

    std::vector<amount> penalties_;
    basis_inverse inverse_;
    std::vector<column> basis_;
    std::vector<column> uninverted_;
    std::vector<amount> demand_;
    std::vector<amount> values_;
    std::vector<amount> duals_;
    std::size_t pivots_ = 0;
};

}  // namespace rackfit::detail
