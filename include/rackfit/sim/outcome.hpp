#pragma once

#include <cstdint>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {

/// Node-seconds by use. They add up exactly to the nodes times the length of the run.
struct usage {
    std::int64_t useful = 0;
    std::int64_t down = 0;
    std::int64_t spare = 0;       ///< Idle as a job's spare or a rack's reserve.
    std::int64_t stranded = 0;    ///< Free while some job waited.
    std::int64_t restarts = 0;    ///< Restarting, writing checkpoints, and work that was lost.
    std::int64_t slow_links = 0;  ///< The extra time of jobs with a slice across racks.
    std::int64_t no_demand = 0;   ///< Free while no job waited.

    [[nodiscard]] std::int64_t busy() const noexcept { return useful + restarts + slow_links; }
    [[nodiscard]] std::int64_t healthy() const noexcept {
        return busy() + spare + stranded + no_demand;
    }
    [[nodiscard]] std::int64_t total() const noexcept { return healthy() + down; }

    friend bool operator==(const usage&, const usage&) = default;
};

/// The seconds from arrival to first start, for jobs of more than half of `nodes`, up to `nodes`.
struct waits {
    std::uint32_t nodes = 1;
    std::uint32_t jobs = 0;
    std::int64_t mean = 0;
    std::int64_t p95 = 0;
    std::int64_t longest = 0;

    friend bool operator==(const waits&, const waits&) = default;
};

/// A stretch of the run, in node-seconds; `waiting` is in job-seconds.
struct sample {
    std::int64_t seconds = 0;
    std::int64_t busy = 0;
    std::int64_t down = 0;
    std::int64_t spare = 0;
    std::int64_t stranded = 0;
    std::int64_t waiting = 0;

    friend bool operator==(const sample&, const sample&) = default;
};

/// A defragmentation, and the cluster before it. A job's identifier is its place in the workload.
struct episode {
    std::uint64_t waiting = 0;  ///< The job that it made room for.
    std::vector<rackfit::job> running{};
    std::vector<node_id> down{};
    rackfit::defrag_plan plan{};

    friend bool operator==(const episode&, const episode&) = default;
};

struct outcome {
    std::int64_t seconds = 0;
    sim::usage usage{};

    std::uint32_t started = 0;
    std::uint32_t finished = 0;

    /// Jobs that fit in no state of the cluster, outlast the patience, or fail 1,000 times in a row
    /// before a checkpoint.
    std::uint32_t dropped = 0;

    /// The time for which slices of several nodes ran, and for which they ran within one rack.
    std::int64_t slice_seconds = 0;
    std::int64_t local_slice_seconds = 0;

    std::uint64_t plans = 0;  ///< Defragmentations.
    std::uint64_t moves = 0;  ///< The jobs that those moved.

    std::uint64_t failures = 0;  ///< The times that a node went down after the start.

    /// What became of the jobs that failures struck.
    std::uint64_t repaired_in_place = 0;
    std::uint64_t repaired_by_moving = 0;
    std::uint64_t requeued = 0;

    std::vector<sim::waits> waits{};  ///< By size, in powers of two.
    std::vector<sample> timeline{};   ///< At most 256, and all but the last equally long.
    std::vector<episode> episodes{};  ///< Those with the most steps, up to 12, in order of time.

    /// The share of the healthy node-hours that did work which was kept.
    [[nodiscard]] double goodput() const noexcept { return ratio(usage.useful, usage.healthy()); }

    /// The share of the healthy node-hours that had a job.
    [[nodiscard]] double occupancy() const noexcept { return ratio(usage.busy(), usage.healthy()); }

    /// The mean number of nodes that had a job. With a full queue, those are the usable nodes.
    [[nodiscard]] double busy_nodes() const noexcept { return ratio(usage.busy(), seconds); }

    [[nodiscard]] double rack_local() const noexcept {
        return 1 - ratio(slice_seconds - local_slice_seconds, slice_seconds);
    }

    /// The price of the node-hours that were wanted and did no useful work.
    [[nodiscard]] double money_lost(double node_hour_price) const noexcept {
        return ratio(usage.total() - usage.useful - usage.no_demand, hour) * node_hour_price;
    }

    friend bool operator==(const outcome&, const outcome&) = default;

private:
    static double ratio(std::int64_t part, std::int64_t whole) noexcept {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    }
};

}  // namespace rackfit::sim
