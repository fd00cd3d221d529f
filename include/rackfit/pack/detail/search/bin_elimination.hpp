#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/search/overload_search.hpp>

namespace rackfit::detail {

/// Takes bins away from the incumbent, forces their items into the others, and searches until they
/// fit. While there is no incumbent, it does the same with every bin and the items left over.
class bin_elimination {
public:
    /// `start` is where to begin while there is no incumbent. It need not hold every item.
    bin_elimination(const tally& problem, std::vector<pattern> start)
        : problem_{&problem}, start_{std::move(start)} {}

    /// It can be called again with more work.
    void run(incumbent& best, meter& work) {
        while (!best.proved()) {
            if (to_beat_ != best.cost() || moves_left_ == 0) {
                if (!work.spend(setup_steps(*problem_))) return;
                restart(best);
            }
            const std::uint64_t before = work.left();
            if (!search_->pay(work)) return;
            search_steps_ += before - work.left();
            if (!homeless_.empty()) {
                search_->insert(homeless_.back());
                homeless_.pop_back();
            } else if (search_->is_packing()) {
                best.offer(search_->patterns());
            } else {
                search_->move();
                --moves_left_;
            }
        }
    }

private:
    void restart(const incumbent& best) {
        std::vector<pattern> bins = best.found() ? best.patterns() : start_;
        stock left = problem_->all;
        for (const pattern& each : bins) left.take(each);
        if (best.found()) {
            drop_bins(bins, left, next_stride(best));
            move_to_larger_bins(bins, left);
        } else {
            open_unused_bins(bins, left);
        }
        homeless_ = one_by_one(left.items);
        std::ranges::reverse(homeless_);
        attempts_ = to_beat_ == best.cost() ? attempts_ + 1 : 1;
        search_.emplace(*problem_, bins, attempts_);
        moves_left_ = std::uint64_t{attempts_} * attempts_ * 20'000;
        to_beat_ = best.cost();
        search_steps_ = 0;
    }

    /// How many bins to drop at once: more while setting up takes longer than the search itself.
    amount next_stride(const incumbent& best) noexcept {
        const bool was_easy = to_beat_ > best.cost() && search_steps_ < 4 * setup_steps(*problem_);
        stride_ = std::min(was_easy ? 2 * stride_ : stride_ / 2, (best.cost() - best.bound()) / 8);
        return stride_ = std::max<amount>(stride_, 1);
    }

    /// The smallest bins go, and of those the emptiest.
    void drop_bins(std::vector<pattern>& bins, stock& left, amount count) const {
        std::vector<std::tuple<amount, amount, std::size_t>> order;
        for (const pattern& each : bins) {
            amount load = 0;
            for (const auto [kind, items] : each.portions) load += problem_->volumes[kind] * items;
            order.emplace_back(problem_->bin_volumes[each.type], load, order.size());
        }
        std::ranges::partial_sort(order,
                                  order.begin() + std::min<amount>(count, std::ssize(order)));
        for (auto next = order.begin(); count > 0; ++next) {
            pattern& dropped = bins[std::get<2>(*next)];
            const auto copies = static_cast<std::uint32_t>(std::min<amount>(count, dropped.copies));
            left.put_back({dropped.type, dropped.portions, copies});
            dropped.copies -= copies;
            count -= copies;
        }
    }

    /// Trades bins for unused ones that are no smaller in any dimension.
    void move_to_larger_bins(std::vector<pattern>& bins, stock& left) const {
        std::uint32_t spare = 0;
        for (std::size_t at = 0; at < bins.size(); ++at) {
            while (left.bins[spare] == 0) ++spare;
            pattern& old = bins[at];
            if (spare >= old.type || old.copies == 0 ||
                !fits(problem_->capacities[old.type], problem_->capacities[spare])) {
                continue;
            }
            const std::uint32_t moved = std::min(old.copies, left.bins[spare]);
            left.bins[spare] -= moved;
            left.bins[old.type] += moved;
            pattern rest{old.type, old.portions, old.copies - moved};
            old.type = spare;
            old.copies = moved;
            if (rest.copies > 0) bins.push_back(std::move(rest));
        }
    }

    const tally* problem_;
    std::vector<pattern> start_;
    std::optional<overload_search> search_;
    std::vector<std::uint32_t> homeless_;  // The largest is last.
    amount to_beat_ = 0;
    amount stride_ = 1;
    std::uint64_t search_steps_ = 0;
    std::uint32_t attempts_ = 0;
    std::uint64_t moves_left_ = 0;
};

}  // namespace rackfit::detail
