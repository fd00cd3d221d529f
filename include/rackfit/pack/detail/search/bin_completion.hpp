#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/bounds/price_bound.hpp>

namespace rackfit::detail {

/// The exact search. It takes the largest item left, and tries each way to complete a bin around
/// it; with values, it also tries leaving out all that remain of that kind. It skips a bin to which
/// an item could be added, a bin whose price is too low for the rest to beat the incumbent, and a
/// stock that it has already reached at no greater cost. So with k kinds of at most c items in
/// equal bins it expands O(c^k) stocks, where a search over items would be exponential in c.
class bin_completion {
public:
    bin_completion(const tally& problem, price_bound bound, incumbent& best, meter& work)
        : problem_{&problem},
          bound_{std::move(bound)},
          best_{&best},
          work_{&work},
          left_{problem.all} {
        std::uint32_t densest = problem.kinds() - 1;
        densest_from_.resize(problem.kinds());
        for (std::uint32_t kind = problem.kinds(); kind-- > 0;) {
            if (price(kind) > 0 && wide_amount{price(kind)} * problem.volumes[densest] >=
                                       wide_amount{price(densest)} * problem.volumes[kind]) {
                densest = kind;
            }
            densest_from_[kind] = densest;
        }
    }

    /// If it ends within the work, the incumbent is proved.
    void run() {
        expand(0);
        while (!path_.empty() && !best_->proved() && !work_->spent()) {
            if (next_branch(path_.back())) {
                expand(path_.back().cost + branch_cost(path_.back()));
            } else {
                path_.pop_back();
            }
        }
        if (!work_->spent()) best_->raise_bound(best_->cost());
    }

private:
    /// One decision, whose present branch has been taken from the stock.
    struct node {
        std::uint32_t lead;
        amount cost;         // Of the decisions before it.
        amount stock_price;  // Before it.
        pattern bin{};
        std::vector<amount> room{};
        amount volume = 0;
        amount price = 0;
        std::uint32_t left_out = 0;
    };

    static constexpr std::size_t most_remembered = std::size_t{1} << 22;

    [[nodiscard]] amount price(std::uint32_t kind) const noexcept { return bound_.prices()[kind]; }

    [[nodiscard]] amount branch_cost(const node& at) const noexcept {
        return at.left_out > 0 ? at.left_out * problem_->values[at.lead]
                               : problem_->bin_cost(at.bin.type);
    }

    void expand(amount cost) {
        if (!work_->spend(2 * std::uint64_t{problem_->kinds() + problem_->types()} + 100)) return;
        if (cost >= best_->cost() || bound_.least_cost(left_) >= best_->cost() - cost) return;
        const auto lead = std::ranges::find_if(left_.items, [](auto count) { return count > 0; });
        if (lead == left_.items.end()) {
            std::vector<pattern> bins(path_.size());
            std::ranges::transform(path_, bins.begin(), &node::bin);
            best_->offer(std::move(bins));
        } else if (is_new(cost)) {
            path_.push_back({static_cast<std::uint32_t>(lead - left_.items.begin()), cost,
                             sum_of(left_.items, bound_.prices())});
        }
    }

    bool is_new(amount cost) {
        std::vector<std::uint32_t> key = left_.items;
        if (problem_->types() > 1 || problem_->may_leave_out()) {
            key.insert(key.end(), left_.bins.begin(), left_.bins.end());
        }
        if (const auto seen = reached_.find(key); seen != reached_.end()) {
            return std::exchange(seen->second, std::min(seen->second, cost)) > cost;
        }
        if (reached_.size() * (key.size() + 24) < most_remembered)
            reached_.emplace(std::move(key), cost);
        return true;
    }

    bool next_branch(node& at) {
        if (at.left_out > 0) {
            left_.items[at.lead] = at.left_out;
            return false;
        }
        for (; at.bin.type < problem_->types() && !work_->spent(); ++at.bin.type) {
            const bool is_open = !at.bin.portions.empty();
            if (!is_open && !open_bin(at)) continue;
            if (next_filling(at, is_open)) return true;
            ++left_.bins[at.bin.type];
        }
        if (!problem_->may_leave_out() || work_->spent()) return false;
        at.left_out = std::exchange(left_.items[at.lead], 0);
        return true;
    }

    bool open_bin(node& at) {
        const size_view capacity = problem_->capacities[at.bin.type];
        if (left_.bins[at.bin.type] == 0 || !fits(problem_->sizes[at.lead], capacity)) return false;
        --left_.bins[at.bin.type];
        at.room.assign(capacity.begin(), capacity.end());
        at.volume = problem_->bin_volumes[at.bin.type];
        return true;
    }

    /// Counts down through the fillings, like an odometer whose digits are the kinds.
    bool next_filling(node& at, bool has_filling) {
        const amount allowed = best_->cost() - 1 - at.cost - problem_->bin_cost(at.bin.type);
        const wide_amount needed =
            at.stock_price - bound_.most_price(left_.bins, std::max<amount>(allowed, 0));
        std::uint32_t from = at.lead;
        while (
            work_->spend((problem_->kinds() - from + 4) * problem_->step() + problem_->types())) {
            if (std::exchange(has_filling, true)) {
                from = at.bin.portions.back().kind + 1;
                load(at, from - 1, -1);
                if (--at.bin.portions.back().count == 0) at.bin.portions.pop_back();
                if (at.bin.portions.empty()) return false;
            }
            fill(at, from, needed);
            if (at.bin.portions.empty()) return false;
            if (at.price >= needed && is_full(at)) return true;
        }
        return false;
    }

    /// Adds as many as fit of each kind in turn, while the price that is needed can be reached.
    void fill(node& at, std::uint32_t from, wide_amount needed) {
        for (std::uint32_t kind = from; kind < problem_->kinds(); ++kind) {
            if (left_.items[kind] == 0) continue;
            const auto count = copies_that_fit(problem_->sizes[kind], at.room, left_.items[kind]);
            if (count == 0) continue;
            const std::uint32_t densest = densest_from_[kind];
            const wide_amount missing =
                std::min<wide_amount>(needed - at.price, incumbent::no_packing);
            if (missing > 0 &&
                wide_amount{price(densest)} * at.volume < missing * problem_->volumes[densest])
                return;
            load(at, kind, count);
            at.bin.portions.push_back({kind, count});
        }
    }

    void load(node& at, std::uint32_t kind, amount copies) noexcept {
        take_room(at.room, problem_->sizes[kind], copies);
        at.volume -= problem_->volumes[kind] * copies;
        at.price += price(kind) * copies;
        left_.items[kind] = static_cast<std::uint32_t>(left_.items[kind] - copies);
    }

    [[nodiscard]] bool is_full(const node& at) const noexcept {
        for (std::uint32_t kind = problem_->kinds(); kind-- > at.lead;) {
            if (left_.items[kind] > 0 && fits(problem_->sizes[kind], at.room)) return false;
        }
        return true;
    }

    const tally* problem_;
    price_bound bound_;
    incumbent* best_;
    meter* work_;
    stock left_;
    std::vector<std::uint32_t> densest_from_;  // The best price for its volume, from each kind on.
    std::vector<node> path_;
    std::map<std::vector<std::uint32_t>, amount> reached_;
};

}  // namespace rackfit::detail
