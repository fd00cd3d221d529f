#pragma once

/// \file
/// How a simulated scheduler decides.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {

/// Gives a slice to a job that has none. One that is no larger than `size` is a single slice. A
/// larger one gets the nearest whole number of slices, and a run time that keeps its node-hours.
struct slices_of {
    std::uint32_t size = 16;  ///< Nodes in a slice.

    /// Jobs that have slices of this size are cut again too.
    std::optional<std::uint32_t> replacing{};

    /// No job gets fewer nodes than it asked for.
    bool rounds_up = false;

    /// Changes the job in place. \pre `size > 0`
    void operator()(job& each) const noexcept {
        if (each.slice && each.slice != replacing) return;
        if (!each.slice && each.nodes <= size) {
            each.slice = each.nodes;
            return;
        }
        const std::uint32_t nodes =
            std::max((each.nodes + (rounds_up ? size - 1 : size / 2)) / size, 1U) * size;
        const auto rescaled = [&](std::int64_t time) {
            return std::clamp<std::int64_t>((time * each.nodes + nodes / 2) / nodes, 1, max_span);
        };
        each.seconds = rescaled(each.seconds);
        if (each.estimate) each.estimate = rescaled(*each.estimate);
        each.nodes = nodes;
        each.slice = size;
    }
};

/// Which allocator chooses the nodes of a job.
enum class placing : std::uint8_t {
    blind,         ///< The first free nodes. A slice that crosses racks slows its job.
    best_fit,      ///< Slices stay in racks.
    end_together,  ///< The same, using the jobs' estimates.
};

/// Which of the waiting jobs may start.
enum class queueing : std::uint8_t {
    fifo,      ///< In order of arrival. Nobody passes a job that waits.
    priority,  ///< The same, but higher priorities go first.

    /// As `priority`, but the first job holds the nodes on which it can start earliest, and others
    /// may pass it if, by their estimates, they cannot delay it.
    backfill,
};

/// A budget with which plans cost about as little as with the default, in a fraction of the time.
inline constexpr std::uint64_t quick_plan_work = 300'000;

/// A simulated scheduler. The default keeps slices in racks, and moves no job to make room.
struct policy {
    sim::placing placing = placing::end_together;  ///< Unless `place` is given.
    sim::queueing queueing = queueing::fifo;       ///< `rank` may give it another order.

    /// How many jobs behind the first are tried for backfill.
    std::uint32_t backfill_depth = 32;

    /// Called on every job, and must leave it with a slice.
    std::function<void(job&)> slicing = slices_of{};

    /// Held beside each slice that takes more than half a rack, as far as the rack has room.
    std::uint32_t spares = 0;

    /// Nodes that each rack keeps for repairs.
    std::uint32_t reserve = 0;

    /// With these, jobs are moved to make room for the first in the queue. None is evicted.
    std::optional<defrag_options> defrag{};

    /// Room often comes by itself, and sooner than a restart would take. So a plan waits until the
    /// node-seconds that have stood free for the job are this percentage of those of its restarts.
    std::uint16_t thrift = 0;

    /// Adds rules to the request of each job, such as `balanced` or `nodes_per`. It must leave the
    /// job on as many whole nodes.
    std::function<void(const job&, request&)> rules{};

    /// Your own order for the queue, in place of arrival or priority: the least goes first.
    std::function<std::int64_t(const job&)> rank{};

    /// Your own allocator, in place of `placing`. Each job's identifier in the cluster is its place
    /// in the workload. A placement that the cluster will not commit ends the run with that error.
    std::function<result<proposal, refusal>(const cluster&, const request&, const place_options&)>
        place{};

    /// With `defrag`, a plan is put off while `wait_or_move` advises that.
    bool may_wait = false;
};

}  // namespace rackfit::sim
