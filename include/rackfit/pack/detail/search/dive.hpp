#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/linear_program/pattern_program.hpp>

namespace rackfit::detail {

/// Rounds a fractional packing to a whole one. It fixes the whole part of every pattern, or else
/// one bin of a pattern that is nearly whole, and solves the program again for what is left. The
/// first step leaves fewer bins to decide than the program has rows, however large the counts.
///
/// A single bin that raises the estimate is chosen a few other ways first. From a dead end it goes
/// back by a random number of steps.
class dive {
public:
    dive(const tally& problem, pattern_program solved)
        : problem_{&problem}, root_{std::move(solved)}, program_{root_}, left_{problem.all} {}

    /// It can be called again with more work.
    void run(incumbent& best, meter& work, amount good_enough = 0) {
        while (!best.proved() && !(best.found() && best.cost() <= good_enough)) {
            target_ = std::max(target_, best.bound());
            const amount spent = fixed_cost_;
            // Every other descent is quick, and generates patterns only to keep its target.
            const amount enough = dead_ends_ % 2 == 0 ? target_ - spent : 0;
            const auto outcome = program_.solve(enough, best.cost() - spent, work);
            if (outcome == pattern_program::outcome::paused) return;
            if (outcome == pattern_program::outcome::failed) {
                back_off(true);
            } else {
                step(spent + std::max(program_.estimate(), program_.bound()), best);
            }
            program_.restrict_to(left_);
        }
    }

private:
    static constexpr std::uint32_t most_retries = 3;

    void step(amount estimate, incumbent& best) {
        if (estimate > target_ && retries_left_ > 0) {
            // The next step, on the stock before the last one, makes another guess.
            retry_ = std::exchange(retries_left_, 0);
            undo_to(marks_.size() - 1);
            return;
        }
        const std::uint32_t retry = std::exchange(retry_, 0);
        target_ = std::max(target_, estimate);
        std::vector<pattern_program::usage> usages = program_.usages();
        if (usages.empty()) best.offer(fixed_);
        if (usages.empty() || estimate >= best.cost()) {
            back_off(false);
            return;
        }
        marks_.push_back(fixed_.size());
        retries_left_ = 0;
        if (retry == 0 && fix_whole_parts(usages)) return;
        fix_one_bin(usages, retry > 0 || dead_ends_ > 0);
        retries_left_ = retry > 0 ? retry - 1 : most_retries;
    }

    /// After a dead end a few copies are held back, since the fault may have been among them.
    bool fix_whole_parts(const std::vector<pattern_program::usage>& usages) {
        constexpr amount once = covering_simplex::once;
        const amount held_back = dead_ends_ % 4;
        for (const auto& [filled, times] : usages) {
            const amount whole = (times + (once >> 10)) / once;
            const amount wanted = whole > 1 ? whole - held_back : whole;
            const amount copies = std::min<amount>(wanted, left_.enough_for(filled));
            if (copies > 0) fix(filled, static_cast<std::uint32_t>(copies));
        }
        return fixed_.size() > marks_.back();
    }

    void fix_one_bin(std::vector<pattern_program::usage>& usages, bool by_lot) {
        for (auto& [filled, times] : usages) {
            times = std::min(times, covering_simplex::once);
            if (by_lot) times *= static_cast<amount>(64 + random_() % 256);
        }
        fix(std::ranges::max_element(usages, {}, &pattern_program::usage::times)->filled, 1);
    }

    void fix(pattern filled, std::uint32_t copies) {
        filled.copies = copies;
        left_.take(filled);
        fixed_cost_ += problem_->bin_cost(filled.type) * copies;
        fixed_.push_back(std::move(filled));
    }

    void undo_to(std::size_t steps) {
        for (; marks_.size() > steps; marks_.pop_back()) {
            for (; fixed_.size() > marks_.back(); fixed_.pop_back()) {
                left_.put_back(fixed_.back());
                fixed_cost_ -= problem_->bin_cost(fixed_.back().type) * fixed_.back().copies;
            }
        }
    }

    void back_off(bool to_the_root) {
        ++dead_ends_;
        const bool starts_over = to_the_root || marks_.empty() || dead_ends_ % 4 == 0;
        undo_to(starts_over ? 0 : random_() % marks_.size());
        if (marks_.empty()) program_ = root_;
        target_ = 0;
        retry_ = 0;
        retries_left_ = 0;
    }

    const tally* problem_;
    pattern_program root_;
    pattern_program program_;
    stock left_;
    std::vector<pattern> fixed_;
    std::vector<std::size_t> marks_;  // The size of `fixed_` before each step.
    amount fixed_cost_ = 0;
    amount target_ = 0;               // The cost that this descent still hopes for.
    std::uint32_t retries_left_ = 0;  // For the last step.
    std::uint32_t retry_ = 0;         // Those that were left for a step that has just been undone.
    std::uint32_t dead_ends_ = 0;
    std::minstd_rand random_;
};

}  // namespace rackfit::detail
