#pragma once

/// \file
/// The plans that are under way on a state, as data. `execute.hpp` adds and removes them.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <rackfit/defrag/execution.hpp>

namespace rackfit {

/// The plans under way on one state, the oldest first. No two have the same name.
template <key JobId>
using basic_plan_list = std::vector<basic_execution<JobId>>;

/// Those on a `cluster`.
using plan_list = basic_plan_list<std::uint64_t>;

/// The plan of this name, or null. The pointer is valid until a plan is added or removed. O(plans).
template <key JobId>
[[nodiscard]] basic_execution<JobId>* find_plan(basic_plan_list<JobId>& plans,
                                                std::string_view name) noexcept {
    const auto found = std::ranges::find(plans, name, &basic_execution<JobId>::name);
    return found == plans.end() ? nullptr : &*found;
}

}  // namespace rackfit
