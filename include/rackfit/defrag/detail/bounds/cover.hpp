#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/defrag/detail/problem/table.hpp>

namespace rackfit::detail::defrag {

/// More than any sum of prices. Two of them still add up without overflow.
inline constexpr std::int64_t unreachable = std::int64_t{1} << 61;

/// One way for a stage to contribute.
struct offer {
    std::int64_t price = 0;  ///< Not negative.
    std::uint32_t amount = 0;
    std::uint32_t count = 0;          ///< 0 or 1: what it takes of the limit.
    std::int64_t rest = unreachable;  ///< The least that all else costs if this one is taken.
};

/// The multiple-choice covering problem: take one offer from each stage, so that the amounts reach
/// a need and the counts keep a limit, at the least price.
///
/// It is a dynamic program on (count, amount), in O(offers * limit * need). A backward pass of the
/// same cost prices every other choice too.
class cover {
public:
    explicit cover(std::pmr::memory_resource* memory) : stages_{memory}, table_{memory} {}

    /// Starts afresh, for a problem of so many stages, and keeps the storage.
    void reset(std::uint32_t most_amount, std::uint32_t limit, std::size_t stages) {
        width_ = std::size_t{most_amount} + 1;
        cells_ = width_ * (std::size_t{limit} + 1);
        stages_.clear();
        stages_.reserve(stages);
        table_.assign(cells_ * (stages + 1), unreachable);
        for (std::size_t cell = 0; cell < cells_; cell += width_) table_[cell] = 0;
    }

    /// The offers must stay where they are until the next `reset`.
    void add_stage(std::span<offer> offers) {
        stages_.push_back(offers);
        std::int64_t* const next = table_.data() + stages_.size() * cells_;
        const std::int64_t* const last = next - cells_;
        for (const offer& each : offers) {
            for_each_move(each, [&, price = each.price](std::size_t from, std::size_t to) {
                next[to] = std::min(next[to], last[from] + price);
            });
        }
    }

    [[nodiscard]] std::uint32_t most_amount() const noexcept {
        return static_cast<std::uint32_t>(width_ - 1);
    }

    /// The least price of at least this amount.
    [[nodiscard]] std::int64_t price(std::uint32_t amount) const noexcept {
        return table_[table_.size() - width_ + amount];
    }

    /// Visits the offers that give that price, the last stage first. \pre It is reachable.
    template <std::invocable<const offer&> Visit>
    void trace(std::uint32_t amount, Visit visit) const {
        std::size_t row = cells_ - width_;
        for (std::size_t stage = stages_.size(); stage-- > 0;) {
            const std::int64_t* const last = table_.data() + stage * cells_;
            const std::int64_t wanted = last[cells_ + row + amount];
            const offer& taken = *std::ranges::find_if(stages_[stage], [&](const offer& each) {
                const std::size_t used = each.count * width_;
                return used <= row &&
                       last[row - used + excess(amount, each.amount)] + each.price == wanted;
            });
            visit(taken);
            row -= taken.count * width_;
            amount = excess(amount, taken.amount);
        }
    }

    /// Sets `rest` in every offer. `beyond[a]` is what the world outside costs if this gives `a`.
    void price_the_rest(std::span<const std::int64_t> beyond) {
        std::vector<std::int64_t> later(cells_, unreachable);
        std::vector<std::int64_t> earlier(cells_);
        std::ranges::copy(beyond, later.end() - static_cast<std::ptrdiff_t>(width_));
        for (std::size_t stage = stages_.size(); stage-- > 0; later.swap(earlier)) {
            const std::int64_t* const last = table_.data() + stage * cells_;
            std::ranges::fill(earlier, unreachable);
            for (offer& each : stages_[stage]) {
                each.rest = unreachable;
                for_each_move(each, [&](std::size_t from, std::size_t to) {
                    each.rest = std::min(each.rest, last[from] + later[to]);
                    earlier[from] = std::min(earlier[from], later[to] + each.price);
                });
            }
        }
    }

private:
    /// Visits each cell that taking the offer can lead to, with the cell that it leads from.
    template <std::invocable<std::size_t, std::size_t> Visit>
    void for_each_move(const offer& taken, Visit visit) const {
        const std::size_t width = width_;
        const std::size_t used = taken.count * width;
        const std::size_t covered = std::min<std::size_t>(taken.amount, width);
        for (std::size_t row = used; row < cells_; row += width) {
            for (std::size_t a = 0; a < covered; ++a) visit(row - used, row + a);
            for (std::size_t a = covered; a < width; ++a) visit(row - used + a - covered, row + a);
        }
    }

    std::size_t width_ = 1;
    std::size_t cells_ = 1;
    table<std::span<offer>> stages_;
    table<std::int64_t> table_;  ///< A layer before the first stage, and one after each.
};

}  // namespace rackfit::detail::defrag
