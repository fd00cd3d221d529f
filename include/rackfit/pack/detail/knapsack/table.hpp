#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <rackfit/pack/detail/knapsack/search.hpp>

namespace rackfit::detail {

/// The dynamic program over room, for scalars, in O(capacity kinds log count). Unlike a search, it
/// is no slower when prices are nearly in proportion to sizes.
class knapsack_table {
public:
    knapsack_table(const tally& problem, const knapsack& asked)
        : asked_{&asked}, width_{static_cast<std::size_t>(asked.capacity[0]) + 1} {
        for (std::uint32_t kind = 0; kind < problem.kinds(); ++kind) {
            if (asked.prices[kind] == 0) continue;
            const size_view size = problem.sizes[kind];
            // Lots of 1, 2, 4 and so on, and a remainder, can make up any count.
            std::uint32_t left = copies_that_fit(size, asked.capacity, asked.counts[kind]);
            for (std::uint32_t count = 1; left > 0; count = std::min(2 * count, left)) {
                lots_.push_back({{kind, count}, static_cast<std::size_t>(size[0] * count)});
                left -= count;
            }
        }
    }

    [[nodiscard]] bool is_small() const noexcept { return lots_.size() + 8 <= most_cells / width_; }

    /// \pre `is_small()`
    [[nodiscard]] std::uint64_t steps() const noexcept { return (lots_.size() + 8) * width_ / 3; }

    /// When many fillings are wanted, it gives the best that ends with each lot.
    /// \pre `is_small()`
    [[nodiscard]] knapsack_answer run() && {
        knapsack_answer answer;
        std::vector<amount> best(width_);
        taken_.resize(lots_.size() * width_);
        for (std::size_t at = 0; at < lots_.size(); ++at) {
            const auto& [items, size] = lots_[at];
            const amount price = asked_->prices[items.kind] * items.count;
            if (asked_->wants_many && best[width_ - 1 - size] + price > asked_->floor) {
                answer.fillings.push_back(filling(at, width_ - 1 - size, {items}));
            }
            add_lot(best, std::span{taken_}.subspan(at * width_, width_), size, price);
        }
        if (!asked_->wants_many && best.back() > asked_->floor) {
            answer.fillings.push_back(filling(lots_.size(), width_ - 1, {}));
        }
        answer.limit = best.back();
        return answer;
    }

private:
    static constexpr std::size_t most_cells = std::size_t{1} << 24;

    struct lot {
        item_portion items;
        std::size_t size;
    };

    static void add_lot(std::span<amount> best, std::span<std::uint8_t> taken, std::size_t size,
                        amount price) noexcept {
        for (std::size_t room = best.size(); room-- > size;) {
            const amount with = best[room - size] + price;
            const amount without = best[room];
            best[room] = std::max(with, without);
            taken[room] = with > without ? 1 : 0;
        }
    }

    /// Adds the best filling of `room` from the first `lots` lots.
    [[nodiscard]] std::vector<item_portion> filling(std::size_t lots, std::size_t room,
                                                    std::vector<item_portion> chosen) const {
        for (std::size_t at = lots; at-- > 0;) {
            if (taken_[at * width_ + room] == 0) continue;
            const auto& [items, size] = lots_[at];
            if (chosen.empty() || chosen.back().kind != items.kind)
                chosen.push_back({items.kind, 0});
            chosen.back().count += items.count;
            room -= size;
        }
        return chosen;
    }

    const knapsack* asked_;
    std::size_t width_;
    std::vector<lot> lots_;
    std::vector<std::uint8_t> taken_;
};

/// Searches for as long as the table would take, and then falls back on the table.
[[nodiscard]] inline knapsack_answer solve_knapsack(const tally& problem, const knapsack& asked,
                                                    meter& work) {
    if (asked.capacity.size() == 1) {
        if (knapsack_table table{problem, asked}; table.is_small() && table.steps() < work.left()) {
            meter trial{work, table.steps() / 4};
            knapsack_answer found = knapsack_search{problem, asked, trial}.run();
            if (found.limit || !work.spend(table.steps())) return found;
            return std::move(table).run();
        }
    }
    return knapsack_search{problem, asked, work}.run();
}

}  // namespace rackfit::detail
