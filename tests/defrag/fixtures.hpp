#pragma once

#include <set>
#include <string>
#include <vector>

#include <rackfit/defrag/execute.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace fixtures {

using rackfit::status;
using rackfit::step_kind;
using rackfit::step_outcome;
using support::by_rack;
using support::check_fails;
using support::free_in;
using support::rack_counts;
using support::run_in;

using named_plan = rackfit::basic_defrag_plan<std::string>;
using names = std::set<std::string>;

inline const rackfit::job_terms movable{.movable = true};
inline const rackfit::request whole_slice{.nodes = 16, .slice = 16};
inline const rackfit::defrag_options evict_only{.evict_only = true, .evict_below = 1};

inline names disturbed(const named_plan& made) {
    names ids;
    for (const auto& step : made.steps) ids.insert(step.job);
    return ids;
}

/// "stop a, move b, resume a".
inline std::string story(const std::vector<rackfit::basic_step<std::string>>& steps) {
    std::string told;
    for (const auto& step : steps) {
        told += (told.empty() ? "" : ", ") + std::string{to_string(step.kind)} + " " + step.job;
    }
    return told;
}

/// A:3 beside `a` of 5, and B:1 beside `b` of 4. Only a swap opens 4 nodes in one rack, and neither
/// job fits in the other's rack while that one runs.
inline support::cluster swap_needed(const std::string& owner = "") {
    auto state = support::racks_with_free({8, 5});
    run_in(state, "a", 5, 'A', {.movable = true, .owner = owner});
    run_in(state, "b", 4, 'B', {.movable = true, .owner = owner});
    return state;
}

inline const rackfit::request after_swap{.nodes = 4, .slice = 4};

}  // namespace fixtures
