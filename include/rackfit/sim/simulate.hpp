#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/sim/detail/engine.hpp>
#include <rackfit/sim/detail/validate.hpp>
#include <rackfit/sim/options.hpp>
#include <rackfit/sim/outcome.hpp>
#include <rackfit/sim/policy.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {
namespace detail {

/// The jobs with their slices, and with times from the first arrival.
[[nodiscard]] inline result<std::vector<job>> prepare(std::vector<job> jobs, const policy& rules) {
    std::int64_t first = max_seconds;
    for (job& each : jobs) {
        result<> valid = validate(each);
        if (valid && rules.slicing) rules.slicing(each);
        if (valid) valid = each.slice ? validate(each) : invalid("slice: the rule gave it none");
        if (!valid) {
            return invalid("job ", rackfit::detail::quote(each.name), ": ",
                           valid.error().message());
        }
        first = std::min(first, each.arrival);
    }
    for (job& each : jobs) each.arrival -= first;
    return jobs;
}

}  // namespace detail

/// Plays a workload on an empty cluster under a policy, event by event, with the library's own
/// allocator, repair and planner. The outcome depends on the arguments alone, on every compiler.
/// Runs share nothing, so many threads may make them at once.
///
/// **Cost:** O(log jobs) for each event, beside the decisions that it calls for.
///
/// \return The outcome; `invalid`, for bad arguments or a run that outlasts `max_span`; or
/// `unknown`, if the budget ran out.
[[nodiscard]] inline result<outcome> simulate(const topology& racks, const workload& load,
                                              const policy& rules = {}, const options& costs = {}) {
    if (auto valid = detail::validate(load, racks.tree().nodes()); !valid) return valid.error();
    if (auto valid = detail::validate(costs); !valid) return valid.error();
    const auto jobs = detail::prepare(load.jobs, rules);
    if (!jobs) return jobs.error();
    cluster empty{racks};
    if (rules.reserve > 0) {
        if (auto set = empty.set_reserve(rules.reserve); !set) return set.error();
    }
    return detail::engine{std::move(empty), load, *jobs, rules, costs}.run();
}

}  // namespace rackfit::sim
