#pragma once

/// \file
/// Playing a site's own history: what really happened, a policy like the site's, and what another
/// would have gained.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/sim/detail/recorder.hpp>
#include <rackfit/sim/detail/validate.hpp>
#include <rackfit/sim/estimate.hpp>
#include <rackfit/sim/policy.hpp>

namespace rackfit::sim {

/// Like Slurm's `topology/block` with priorities and backfill: the tightest racks, and no job is
/// moved.
[[nodiscard]] inline policy block_policy() {
    return {.placing = placing::best_fit, .queueing = queueing::backfill};
}

/// What the jobs' `recorded_wait` say, in the form of a run. Only `started`, `waits` and
/// `useful_while_arriving` are set, and `seconds` is the time from the first arrival to the last.
/// Like a run under `rules`, it leaves out the jobs that could never fit the racks, and groups the
/// waits by the sizes that slicing gives. O(jobs log jobs).
///
/// \return `invalid` if a job has no recorded wait.
[[nodiscard]] inline result<outcome> recorded(const topology& racks, std::span<const job> jobs,
                                              const policy& rules = block_policy()) {
    if (jobs.empty()) return outcome{};
    const auto [first, last] = std::ranges::minmax(jobs, {}, &job::arrival);
    detail::recorder record{options{}};
    const cluster empty{racks};
    for (const job& each : jobs) {
        const result<> valid =
            each.recorded_wait
                ? detail::validate(each)
                : detail::invalid(
                      "the record must say both when it was submitted and when it started");
        if (!valid)
            return detail::invalid("job ", rackfit::detail::quote(each.name), ": ",
                                   valid.error().message());
        job cut = each;
        if (rules.slicing) rules.slicing(cut);
        if (!place(empty, request{.nodes = cut.nodes, .slice = cut.slice.value_or(1)})) continue;
        record.note_start(cut.nodes, *each.recorded_wait);
        record.totals().useful_while_arriving +=
            each.nodes * std::clamp<std::int64_t>(last.arrival - each.arrival - *each.recorded_wait,
                                                  0, each.seconds);
    }
    record.totals().seconds = last.arrival - first.arrival;
    return std::move(record).finish();
}

/// Counts the times of a log that has dates from `start` instead, and drops the faults that are
/// over by then.
inline void align_faults(fault_log& log, std::int64_t start) {
    const std::int64_t shift = std::exchange(log.epoch, start).value_or(start) - start;
    for (fault& each : log.faults) {
        each.start = std::clamp<std::int64_t>(each.start + shift, 0, max_span);
        if (each.end < max_span) each.end = std::clamp<std::int64_t>(each.end + shift, 0, max_span);
    }
    std::erase_if(log.faults, [](const fault& each) { return each.end == 0; });
}

/// The mean wait of all the jobs that started, in seconds.
[[nodiscard]] inline double mean_wait(const outcome& run) noexcept {
    double total = 0;
    for (const waits& each : run.waits) total += static_cast<double>(each.mean * each.jobs);
    return total / std::max(run.started, 1U);
}

/// A figure over several runs.
struct spread_of_runs {
    estimate typical{};  ///< Over the seeds, under the first assumptions.
    double least = 0;    ///< Over all seeds and assumptions.
    double most = 0;     ///< Likewise.
};

/// `runs` has a figure for each seed, under each set of assumptions. \pre None is empty.
[[nodiscard]] inline spread_of_runs spread_of(std::span<const std::vector<double>> runs) noexcept {
    spread_of_runs found{estimate_of(runs.front()), runs.front().front(), runs.front().front()};
    for (const std::vector<double>& seeds : runs) {
        found.least = std::min(found.least, std::ranges::min(seeds));
        found.most = std::max(found.most, std::ranges::max(seeds));
    }
    return found;
}

}  // namespace rackfit::sim
