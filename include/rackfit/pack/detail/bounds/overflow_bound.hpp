#pragma once

#include <rackfit/pack/detail/linear_program/pattern_program.hpp>

namespace rackfit::detail {

/// Tries to prove that a fixed set of bins cannot hold all the items, by bounding how many must be
/// left out. The program for the fewest bins can miss that when only a few too many are.
class overflow_bound {
public:
    explicit overflow_bound(const tally& problem) : counted_{each_worth_one(problem)} {}

    overflow_bound(const overflow_bound&) = delete;
    overflow_bound& operator=(const overflow_bound&) = delete;

    /// It can be called again with more work.
    void run(incumbent& best, meter& work) {
        if (is_over_) return;
        is_over_ = program_.solve(0, 1, work) != pattern_program::outcome::paused;
        if (program_.bound() > 0) best.raise_bound(incumbent::no_packing);
    }

private:
    static tally each_worth_one(tally problem) {
        problem.values.assign(problem.kinds(), 1);
        return problem;
    }

    tally counted_;
    pattern_program program_{counted_, {}};
    bool is_over_ = false;
};

}  // namespace rackfit::detail
