#pragma once

#include <cstdint>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {

/// Node-seconds by use. They add up exactly to the nodes times the length of the run.
struct usage {
    std::int64_t useful = 0;      ///< Work that was kept.
    std::int64_t down = 0;        ///< Failed, and not yet back.
    std::int64_t spare = 0;       ///< Idle as a job's spare or a rack's reserve.
    std::int64_t stranded = 0;    ///< Free while some job waited.
    std::int64_t restarts = 0;    ///< Restarting, writing checkpoints, and work that was lost.
    std::int64_t slow_links = 0;  ///< The extra time of jobs with a slice across racks.
    std::int64_t no_demand = 0;   ///< Free while no job waited.

    /// The node-seconds that had a job, to whatever end.
    [[nodiscard]] std::int64_t busy() const noexcept { return useful + restarts + slow_links; }

    /// The node-seconds that were not down.
    [[nodiscard]] std::int64_t healthy() const noexcept {
        return busy() + spare + stranded + no_demand;
    }

    /// The nodes times the length of the run.
    [[nodiscard]] std::int64_t total() const noexcept { return healthy() + down; }

    friend bool operator==(const usage&, const usage&) = default;
};

/// The seconds from arrival to first start, for jobs of more than half of `nodes`, up to `nodes`.
struct waits {
    std::uint32_t nodes = 1;    ///< A power of two.
    std::uint32_t jobs = 0;     ///< How many of that size started.
    std::int64_t mean = 0;      ///< Rounded down.
    std::int64_t p95 = 0;       ///< The least wait that 95% of them did not exceed.
    std::int64_t longest = 0;   ///< The worst. A job that never started does not count.
    std::uint32_t in_time = 0;  ///< How many started within `options::wait_target`.

    friend bool operator==(const waits&, const waits&) = default;
};

/// A stretch of the run. Divide a sum by `seconds` for the mean number of nodes or jobs.
struct sample {
    std::int64_t seconds = 0;   ///< Its length.
    std::int64_t busy = 0;      ///< Node-seconds that had a job.
    std::int64_t down = 0;      ///< Node-seconds that were down.
    std::int64_t spare = 0;     ///< Node-seconds idle as spares or in reserve.
    std::int64_t stranded = 0;  ///< Node-seconds free while some job waited.
    std::int64_t waiting = 0;   ///< Job-seconds in the queue.

    friend bool operator==(const sample&, const sample&) = default;
};

/// A defragmentation, and the cluster before it. A job's identifier is its place in the workload.
struct episode {
    std::uint64_t waiting = 0;            ///< The job that it made room for.
    std::vector<rackfit::job> running{};  ///< Every job that had nodes, before any moved.
    std::vector<node_id> down{};          ///< In ascending order.
    rackfit::defrag_plan plan{};          ///< It was carried out at once, and in full.

    friend bool operator==(const episode&, const episode&) = default;
};

/// What came of a run. Times are seconds.
struct outcome {
    std::int64_t seconds = 0;  ///< The length of the run, from the first arrival.
    sim::usage usage{};        ///< Where the node-seconds went.

    std::uint32_t started = 0;   ///< Jobs that started. A restart does not count again.
    std::uint32_t finished = 0;  ///< Jobs that did all their work before the run ended.

    /// Jobs that fit in no state of the cluster, outlast the patience, or fail 1,000 times in a row
    /// before a checkpoint.
    std::uint32_t dropped = 0;

    /// The time for which slices of several nodes ran, summed over the slices.
    std::int64_t slice_seconds = 0;

    /// The part of that for which they lay within one rack.
    std::int64_t local_slice_seconds = 0;

    std::uint64_t plans = 0;  ///< Defragmentations.
    std::uint64_t moves = 0;  ///< The jobs that those moved.

    std::uint64_t failures = 0;  ///< The times that a node went down after the start.

    /// The times that a failure struck a job, and it was mended with no slice moved.
    std::uint64_t repaired_in_place = 0;

    /// The times that it took more than that to mend one.
    std::uint64_t repaired_by_moving = 0;

    /// The times that one could not be mended, and went back to its place in the queue.
    std::uint64_t requeued = 0;

    std::vector<sim::waits> waits{};  ///< By size, in powers of two.
    std::vector<sample> timeline{};   ///< At most 256, and all but the last equally long.

    /// The defragmentations with the most steps, in order of time: `options::episodes` of them at
    /// most. Plans of 12 steps or more count as equal.
    std::vector<episode> episodes{};

    /// The useful node-seconds from the first arrival to the last. Where all jobs finish in the
    /// end, this tells which policy got through them faster.
    std::int64_t useful_while_arriving = 0;

    /// The share of the healthy node-hours that did work which was kept.
    [[nodiscard]] double goodput() const noexcept { return ratio(usage.useful, usage.healthy()); }

    /// The share of the healthy node-hours that had a job.
    [[nodiscard]] double occupancy() const noexcept { return ratio(usage.busy(), usage.healthy()); }

    /// The mean number of nodes that had a job. With a full queue, those are the usable nodes.
    [[nodiscard]] double busy_nodes() const noexcept { return ratio(usage.busy(), seconds); }

    /// The share of `slice_seconds` that was within one rack, or 1 if there were none.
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
