#pragma once

/// \file
/// Makes workloads, and fills in what a trace lacks. A seed gives the same draws on every compiler.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/sim/detail/random.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim {

/// The jobs of one shape in a mix.
struct job_class {
    std::uint32_t nodes = 1;  ///< In each job: a multiple of `slice`.
    std::uint32_t slice = 1;  ///< The nodes that must share a rack.
    std::uint32_t share = 1;  ///< Of the node-hours, in any unit.
};

/// What `generate_jobs` draws from.
using job_mix = std::vector<job_class>;

/// Mostly large training jobs.
[[nodiscard]] inline job_mix large_mix() {
    return {{1, 1, 4},    {2, 1, 3},    {4, 1, 5},     {8, 4, 8},    {16, 4, 10},
            {32, 16, 20}, {64, 16, 20}, {128, 16, 20}, {256, 16, 10}};
}

/// Powers of two, up to 128 nodes.
[[nodiscard]] inline job_mix mixed_mix() {
    return {{1, 1, 5},    {2, 2, 5},    {4, 4, 10},   {8, 8, 15},
            {16, 16, 20}, {32, 16, 15}, {64, 16, 15}, {128, 16, 15}};
}

/// Sizes that pack badly together.
[[nodiscard]] inline job_mix odd_mix() {
    return {{1, 1, 8},  {2, 2, 6},    {3, 3, 6},    {4, 4, 10},  {6, 6, 10},
            {9, 9, 10}, {12, 12, 10}, {16, 16, 20}, {64, 16, 20}};
}

/// Mostly small jobs, among which a few large ones must find whole racks.
[[nodiscard]] inline job_mix small_mix() {
    return {{1, 1, 20},   {2, 2, 15},   {4, 4, 15},   {8, 8, 15},
            {16, 16, 15}, {64, 16, 10}, {128, 16, 10}};
}

/// Jobs that all wait from the start. Run times are log-normal, with a median of two hours times
/// the fourth root of the nodes, a sigma of 1.2, and a cap at 30 medians.
/// O(count log classes).
/// \pre Every class has nodes, and some class has a share.
[[nodiscard]] inline std::vector<job> generate_jobs(const job_mix& mix, std::uint32_t count,
                                                    std::uint64_t seed) {
    const auto median = [](const job_class& of) {
        return 2 * hour * std::sqrt(std::sqrt(static_cast<double>(of.nodes)));
    };
    std::vector<std::uint64_t> weights;
    for (const job_class& each : mix) {
        weights.push_back(
            static_cast<std::uint64_t>(0x1p42 * each.share / each.nodes / median(each)));
    }
    std::partial_sum(weights.begin(), weights.end(), weights.begin());
    RACKFIT_ASSERT(!weights.empty() && weights.back() > 0);

    detail::random dice{seed, detail::stream::jobs};
    std::vector<job> jobs;
    jobs.reserve(count);
    while (jobs.size() < count) {
        const auto drawn = std::ranges::upper_bound(weights, dice.below(weights.back()));
        const job_class& kind = mix.begin()[drawn - weights.begin()];
        const double seconds = median(kind) * std::fmin(dice.log_normal(1, 1.2), 30);
        jobs.push_back({.name = "job" + std::to_string(jobs.size() + 1),
                        .seconds = detail::whole_seconds(seconds, max_span),
                        .nodes = kind.nodes,
                        .slice = kind.slice});
    }
    return jobs;
}

/// What to suppose of the jobs that do not say.
struct assumptions {
    double movable = 0.8;  ///< The chance that a job may be moved.

    /// The sigma of the log-normal error of an estimate, up to 10. Nothing for no estimates.
    std::optional<double> estimate_error = 0.3;
};

/// Draws `movable` and `estimate` for each job that lacks them, and leaves what is there. O(jobs).
inline void assume(std::vector<job>& jobs, const assumptions& supposed, std::uint64_t seed) {
    detail::random dice{seed, detail::stream::assumptions};
    for (job& each : jobs) {
        each.movable = each.movable.value_or(dice.uniform() < supposed.movable);
        const double guess =
            dice.log_normal(static_cast<double>(each.seconds), supposed.estimate_error.value_or(0));
        if (!each.estimate && supposed.estimate_error) {
            each.estimate = detail::whole_seconds(guess, max_span);
        }
    }
}

/// Times the arrivals so that they bring work for `demand` nodes on average. Times that differ are
/// stretched or squeezed; jobs that all arrive at once become a Poisson stream. \pre `demand > 0`
inline void pace(std::vector<job>& jobs, double demand, std::uint64_t seed) {
    RACKFIT_ASSERT(demand > 0);
    if (jobs.empty()) return;
    double work = 0;
    for (const job& each : jobs) work += static_cast<double>(each.seconds * each.nodes);
    const auto [least, most] = std::ranges::minmax_element(jobs, {}, &job::arrival);
    const std::int64_t first = least->arrival;
    const auto range = static_cast<double>(most->arrival - first);
    const double span = std::fmin(work / demand, max_span);
    detail::random dice{seed, detail::stream::arrivals};
    for (job& each : jobs) {
        const double at =
            range > 0 ? static_cast<double>(each.arrival - first) / range : dice.uniform();
        each.arrival = std::llround(at * span);
    }
}

/// Puts jobs that were listed by kind in a random order.
inline void shuffle(std::vector<job>& jobs, std::uint64_t seed) {
    detail::random{seed, detail::stream::jobs}.shuffle(jobs);
}

/// Plays the log of a fleet of `servers`, sound ones included, on a cluster of `nodes`, for ever.
/// The nodes are dealt at random into such fleets, and each starts at a random point of the log. So
/// faults that came together still do, though not in one rack. \pre `servers >= log.servers.size()`
inline void replay_faults(workload& load, const fault_log& log, std::uint32_t servers,
                          std::uint32_t nodes, std::uint64_t seed) {
    RACKFIT_ASSERT(servers >= log.servers.size());
    if (log.faults.empty()) return;
    std::int64_t cycle = 1;
    for (const fault& each : log.faults) {
        cycle = std::max(cycle, each.end < max_span ? each.end : each.start + 1);
    }
    detail::random dice{seed, detail::stream::fault_log};
    std::vector<std::uint32_t> seats(std::size_t{servers} *
                                     rackfit::detail::divide_up(nodes, servers));
    std::iota(seats.begin(), seats.end(), 0U);
    dice.shuffle(seats);
    load.faults_recur = cycle;
    for (std::size_t fleet = 0; fleet < seats.size(); fleet += servers) {
        const auto shift = static_cast<std::int64_t>(dice.below(static_cast<std::uint64_t>(cycle)));
        for (const fault& each : log.faults) {
            const std::uint32_t node = seats[fleet + to_index(each.node)];
            const std::int64_t start = (each.start + shift) % cycle;
            const std::int64_t end = start + std::min(each.end, cycle) - each.start;
            if (node < nodes)
                load.faults.push_back({node_id{node}, start, std::min(end, max_span)});
        }
    }
}

}  // namespace rackfit::sim
