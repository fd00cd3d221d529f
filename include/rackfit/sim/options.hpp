#pragma once

#include <cstdint>
#include <functional>
#include <limits>

#include <rackfit/core/budget.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {

/// What each second in which something happens counts against `options::budget`.
inline constexpr std::uint64_t work_per_moment = 1000;

/// What interruptions and slow links cost, and what a run records.
struct options {
    /// The seconds of work between checkpoints. A failure loses what was done since the last one; a
    /// job that is moved saves its work first.
    std::int64_t checkpoint_interval = hour;

    /// The seconds that a job stalls for each checkpoint, up to the interval.
    std::int64_t checkpoint_write = 0;

    /// The seconds from a failure or a move until the job works again.
    std::int64_t restart = 600;

    /// The share of its throughput that a job loses while any slice crosses racks, up to 0.99. For
    /// your own step times it is `price_of_locality(steps)->hours`.
    double slowdown = 0.126;

    /// Run until the last job ends. Otherwise the run stops when the last one starts, so that a
    /// queue which was full from the start is full throughout.
    bool until_all_end = true;

    /// A job is dropped when the cluster has stood empty for it this long, with too much down.
    std::int64_t patience = 7 * day;

    /// How many defragmentations to record in full.
    std::uint32_t episodes = 0;

    /// Called once for each job, when it first starts or is dropped.
    std::function<void()> progress{};

    /// For the whole run, which is `unknown` if it is spent; by default there is no end to it. Each
    /// moment at which something happens counts as `work_per_moment`.
    rackfit::budget budget{.work = std::numeric_limits<std::uint64_t>::max()};

    /// A job that waits no longer counts in `waits::in_time`.
    std::int64_t wait_target = 0;
};

}  // namespace rackfit::sim
