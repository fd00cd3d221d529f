#pragma once

/// \file
/// How many racks a workload needs.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include <rackfit/sim/simulate.hpp>
#include <rackfit/topology/presets.hpp>

namespace rackfit::sim {

/// Of the jobs of each size, this share starts within this time. With no wait, that is the chance
/// that a job fits when it arrives.
struct service_target {
    std::int64_t wait = 0;  ///< Seconds.
    double share = 0.95;    ///< Above 0, and at most 1.
};

/// How a cluster of some size serves a workload.
struct sizing {
    std::uint32_t racks = 0;  ///< NVL72 racks, in blocks of 16.
    double share = 0;  ///< That started in time, of the size of job that fared worst. 0 if any job
                       ///< was dropped.
    double lost = 0;   ///< The share of the busy node-hours that went to restarts.

    friend bool operator==(const sizing&, const sizing&) = default;
};

namespace detail {

/// The most nodes that would run at once if no job waited.
[[nodiscard]] inline std::int64_t peak_demand(const workload& load) {
    std::map<std::int64_t, std::int64_t> changes;
    for (const job& each : load.jobs) {
        changes[each.arrival] += each.nodes;
        changes[each.arrival + each.seconds] -= each.nodes;
    }
    std::int64_t peak = 0;
    for (std::int64_t busy = 0; const auto& [time, change] : changes)
        peak = std::max(peak, busy += change);
    return peak;
}

[[nodiscard]] inline result<sizing> serve(std::uint32_t racks, std::span<const workload> loads,
                                          const policy& rules, const options& costs) {
    std::map<std::uint32_t, std::pair<double, double>> by_size;
    sizing found{racks, 1};
    for (const workload& load : loads) {
        const auto run = simulate(nvl72(racks), load, rules, costs);
        if (!run) return run.error();
        if (run->dropped > 0) return sizing{racks};
        for (const waits& each : run->waits) {
            by_size[each.nodes].first += each.in_time;
            by_size[each.nodes].second += each.jobs;
        }
        found.lost +=
            static_cast<double>(run->usage.restarts) /
            static_cast<double>(std::max<std::int64_t>(run->usage.busy(), 1) * std::ssize(loads));
    }
    for (const auto& [nodes, jobs] : by_size)
        found.share = std::min(found.share, jobs.first / jobs.second);
    return found;
}

}  // namespace detail

/// The fewest NVL72 racks on which a policy meets a target, over all the workloads together: one
/// for each seed, say. Call it for each slice size and number of spares to compare them.
///
/// It bisects, so the answer meets the target and one rack fewer does not. By chance, some smaller
/// cluster still might.
///
/// **Cost:** O(log racks) runs of each workload.
///
/// \return `blocked` if even eight times the peak demand falls short; `invalid`, also for `faults`,
/// which name the nodes of one cluster; or what `simulate` returns.
[[nodiscard]] inline result<sizing> least_racks(std::span<const workload> loads,
                                                const policy& rules, service_target target,
                                                options costs = {}) {
    constexpr std::int64_t most_racks = 65'536;
    if (!(target.share > 0 && target.share <= 1))
        return detail::invalid("share: must be above 0, and at most 1");
    std::int64_t peak = 0;
    for (const workload& load : loads) {
        if (!load.faults.empty())
            return detail::invalid("faults: give rates of failure, which hold for any size");
        if (auto jobs = detail::prepare(load.jobs, rules); !jobs) return jobs.error();
        peak = std::max(peak, detail::peak_demand(load));
    }
    if (peak == 0) return detail::invalid("jobs: there are none");
    costs.wait_target = target.wait;
    costs.until_all_end = true;

    const std::int64_t at_peak = peak / rackfit::detail::nvl72_rack_nodes + 1;
    const auto limit = static_cast<std::uint32_t>(std::min(8 * at_peak, most_racks));
    std::optional<sizing> enough;
    for (std::uint32_t too_few = 0, racks = std::max(limit / 8, 1U);
         !enough || too_few + 1 < enough->racks;) {
        const auto tried = detail::serve(racks, loads, rules, costs);
        if (!tried) return tried.error();
        if (tried->share >= target.share) {
            enough = *tried;
        } else if (too_few = racks; racks == limit) {
            return error{status::blocked,
                         rackfit::detail::text("even ", racks, " racks do not meet the target")};
        }
        racks = enough ? (too_few + enough->racks) / 2 : std::min(2 * racks, limit);
    }
    return *enough;
}

}  // namespace rackfit::sim
