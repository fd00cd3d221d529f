#pragma once

/// \file
/// What happens to a simulated cluster. Times are whole seconds.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/core/ids.hpp>

namespace rackfit::sim {

inline constexpr std::int64_t hour = 3600;      ///< In seconds.
inline constexpr std::int64_t day = 24 * hour;  ///< In seconds.

/// The longest run, and the longest job, fault or interval in it: a century.
inline constexpr std::int64_t max_span = 36'525 * day;

/// The most jobs in a workload.
inline constexpr std::uint32_t max_jobs = 10'000'000;

/// A job as it is submitted.
struct job {
    std::string name{};        ///< For messages. It need not be unique.
    std::int64_t arrival = 0;  ///< From any epoch. A run starts with the first arrival.
    std::int64_t seconds = 1;  ///< Its work: the run time if nothing slows or interrupts it.
    std::uint32_t nodes = 1;   ///< Whole nodes: a multiple of the slice.

    /// The nodes that must share a rack. Without this, `policy::slicing` decides.
    std::optional<std::uint32_t> slice{};

    /// The run time that the scheduler is told, if any.
    std::optional<std::int64_t> estimate{};

    /// Whether defragmentation may move it. It may not, unless this says so.
    std::optional<bool> movable{};

    /// A greater number is more important. `queueing::fifo` ignores it.
    std::int32_t priority = 0;

    /// How long it really waited, if it is from a record. No run depends on it.
    std::optional<std::int64_t> recorded_wait{};

    friend bool operator==(const job&, const job&) = default;
};

/// A node is down from `start` until `end`, counted from the start of the run. Faults may overlap.
struct fault {
    node_id node{};          ///< Of the simulated topology; in a `fault_log`, a place in its list.
    std::int64_t start = 0;  ///< 0 or more.
    std::int64_t end = max_span;  ///< Not before `start`. By default the node never returns.

    friend bool operator==(const fault&, const fault&) = default;
};

/// Nodes fail independently at a constant rate. A run starts in the steady state, with some down.
struct failure_model {
    std::int64_t mean_uptime = 234 * day;   ///< Of one node, from its return until it next fails.
    std::int64_t mean_repair = 133 * hour;  ///< From a failure until the node is back.

    /// With a median, repair times are log-normal. Without, they are exponential.
    std::optional<std::int64_t> median_repair{};

    /// The same seed gives the same failures, on every compiler.
    std::uint64_t seed = 1;
};

/// The jobs and the failures of a run. Failures do not depend on what runs, so every policy meets
/// the same ones.
struct workload {
    std::vector<job> jobs{};      ///< In any order. Those that arrive together queue in this one.
    std::vector<fault> faults{};  ///< Failures at given times, in any order.

    /// The faults recur after this long, and had done so before the run started.
    std::optional<std::int64_t> faults_recur{};

    /// Failures at random, as well as those in `faults`.
    std::optional<failure_model> failures{};
};

/// Faults as they were recorded, perhaps on another cluster.
struct fault_log {
    /// The names of the servers that failed. Each fault's `node` is a place in this list.
    std::vector<std::string> servers{};
    std::vector<fault> faults{};  ///< Their times count from the start of the log.

    /// That start in seconds since 1970, if the log has dates.
    std::optional<std::int64_t> epoch{};
};

}  // namespace rackfit::sim
