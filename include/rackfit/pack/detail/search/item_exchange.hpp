#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/knapsack/table.hpp>
#include <rackfit/pack/detail/search/overload_search.hpp>

namespace rackfit::detail {

/// The most valuable filling of one bin that is found within `step_limit` steps.
[[nodiscard]] inline pattern most_valuable_filling(const tally& problem, const stock& left,
                                                   std::uint32_t type, std::uint64_t step_limit,
                                                   meter& work) {
    knapsack_answer answer = solve_knapsack(problem,
                                            {.counts = left.items,
                                             .prices = problem.values,
                                             .capacity = problem.capacities[type],
                                             .volume = problem.bin_volumes[type],
                                             .step_limit = step_limit},
                                            work);
    if (answer.fillings.empty()) return {type};
    return {type, std::move(answer.fillings.back())};
}

/// Adds value to the incumbent by two random moves. A *refill* empties up to three bins and fills
/// each by a knapsack. A *swap* forces in an item that was left out, for items that are worth less
/// together, and searches until all fit.
class item_exchange {
public:
    explicit item_exchange(const tally& problem) : problem_{&problem} {}

    /// It can be called again with more work.
    void run(incumbent& best, meter& work) {
        while (!best.proved() && work.spend(setup_steps(*problem_))) {
            std::vector<pattern> bins = best.patterns();
            stock left = problem_->all;
            for (const pattern& each : bins) left.take(each);
            open_unused_bins(bins, left);
            if (random_() % 2 == 0) {
                best.offer(refill(std::move(bins), std::move(left), work));
            } else {
                best.offer(swap_in(bins, left, work));
            }
        }
    }

private:
    std::vector<pattern> refill(std::vector<pattern> bins, stock left, meter& work) {
        std::vector<std::uint32_t> emptied;
        for (auto tries = 1 + random_() % 3; tries > 0; --tries) {
            pattern& chosen = bins[random_() % bins.size()];
            if (chosen.copies == 0) continue;
            --chosen.copies;
            for (const auto [kind, count] : chosen.portions) left.items[kind] += count;
            emptied.push_back(chosen.type);
        }
        for (const std::uint32_t type : emptied) {
            bins.push_back(
                most_valuable_filling(*problem_, left, type, setup_steps(*problem_), work));
            for (const auto [kind, count] : bins.back().portions) left.items[kind] -= count;
        }
        return bins;
    }

    /// Returns nothing if it fails.
    std::vector<pattern> swap_in(std::span<const pattern> bins, const stock& left, meter& work) {
        const std::vector<std::uint32_t> kinds = choose_swap(left, work);
        if (kinds.empty()) return {};
        overload_search search{*problem_, bins, static_cast<std::uint32_t>(random_())};
        for (const std::uint32_t leaving : std::span{kinds}.subspan(1)) search.remove(leaving);
        search.insert(kinds.front());
        for (auto moves = 16U << random_() % 6; moves > 0 && search.pay(work); --moves) {
            if (search.is_packing()) return search.patterns();
            search.move();
        }
        return {};
    }

    /// The kind to come in, and then those to leave: a gain for which there is room in total.
    std::vector<std::uint32_t> choose_swap(const stock& left, meter& work) {
        std::vector<std::uint32_t> counts = problem_->all.items;
        std::vector<amount> room = total_capacity(*problem_);
        for (std::uint32_t kind = 0; kind < counts.size(); ++kind) {
            counts[kind] -= left.items[kind];
            take_room(room, problem_->sizes[kind], counts[kind]);
        }
        std::vector<std::uint32_t> inside = one_by_one(counts);
        const std::vector<std::uint32_t> outside = one_by_one(left.items);
        for (std::size_t tries = 4 * counts.size(); tries > 0 && work.spend(32); --tries) {
            std::vector<std::uint32_t> kinds{outside[random_() % outside.size()]};
            std::vector<amount> freed = room;
            amount gain = problem_->values[kinds[0]];
            const std::size_t least_leaving = random_() % 2;
            for (std::size_t at = 0; gain > 0; ++at) {
                if (at >= least_leaving && fits(problem_->sizes[kinds[0]], freed)) return kinds;
                if (at == inside.size()) break;
                std::swap(inside[at], inside[at + random_() % (inside.size() - at)]);
                kinds.push_back(inside[at]);
                give_room(freed, problem_->sizes[inside[at]]);
                gain -= problem_->values[inside[at]];
            }
        }
        return {};
    }

    const tally* problem_;
    std::minstd_rand random_;
};

}  // namespace rackfit::detail
