#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/problem/tally.hpp>

namespace rackfit::detail {

/// The best packing known, and how much better any could be.
class incumbent {
public:
    /// More than any packing costs.
    static constexpr amount no_packing = (amount{1} << 62) + 1;

    /// With none found, the cost is that of packing nothing, or more than any bins could cost.
    explicit incumbent(const tally& problem)
        : problem_{&problem},
          cost_{problem.may_leave_out() ? sum_of(problem.all.items, problem.values)
                                        : dearest(problem) + 1},
          found_{problem.may_leave_out()} {}

    /// Keeps the patterns if they are a packing, and cost less.
    bool offer(std::vector<pattern> patterns) {
        std::erase_if(patterns, [](const pattern& each) {
            return each.copies == 0 || each.portions.empty();
        });
        const amount cost = cost_of(patterns);
        if (cost >= cost_) return false;
        patterns_ = std::move(patterns);
        cost_ = cost;
        found_ = true;
        return true;
    }

    void raise_bound(amount proved) noexcept { bound_ = std::max(bound_, proved); }

    [[nodiscard]] bool found() const noexcept { return found_; }
    [[nodiscard]] const std::vector<pattern>& patterns() const noexcept { return patterns_; }
    [[nodiscard]] amount cost() const noexcept { return cost_; }
    [[nodiscard]] amount bound() const noexcept { return bound_; }

    /// The packing is optimal; or, if none was found, none exists.
    [[nodiscard]] bool proved() const noexcept { return bound_ >= cost_; }

private:
    [[nodiscard]] static amount dearest(const tally& problem) noexcept {
        const amount all = problem.cost_of(problem.all.bins);
        return problem.bin_prices.empty() ? std::min(all, sum_of(problem.all.items)) : all;
    }

    [[nodiscard]] amount cost_of(const std::vector<pattern>& patterns) const {
        stock left = problem_->all;
        for (const pattern& each : patterns) left.take(each);
        if (problem_->may_leave_out()) return sum_of(left.items, problem_->values);
        if (sum_of(left.items) > 0) return no_packing;
        return problem_->cost_of(problem_->all.bins) - problem_->cost_of(left.bins);
    }

    const tally* problem_;
    std::vector<pattern> patterns_;
    amount cost_;
    amount bound_ = 0;
    bool found_;
};

}  // namespace rackfit::detail
