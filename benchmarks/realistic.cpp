/// \file
/// A cycle for the jobs that a real queue has.
///
/// Sizes and run times follow the 125,303 GPU jobs of the Helios Venus trace (Hu et al., SC '21,
/// CC BY 4.0). The partitions, holds, failures and gangs are this benchmark's own.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/place/gang.hpp>

#include "workloads.hpp"

namespace {

using namespace rackfit;

struct job_class {
    std::uint32_t per_mille;
    std::uint32_t gpus;
    std::int64_t mean_seconds;
};

/// The trace's sizes, rounded up to these.
constexpr std::array<job_class, 9> classes{{{519, 1, 6300},
                                            {55, 2, 18000},
                                            {74, 4, 11900},
                                            {252, 8, 9900},
                                            {42, 16, 18000},
                                            {36, 32, 15600},
                                            {9, 64, 9700},
                                            {9, 128, 3100},
                                            {4, 256, 5800}}};

constexpr std::uint32_t gpus_per_node = 4;
constexpr std::int64_t hour = 3600;

/// Jobs arrive at a rate that would fill every GPU, each with a time limit and one of three
/// partitions. Those of less than a node share one, and one in twenty of the others is a gang, with
/// a leader in the same block. A job that is refused is dropped. One node in a hundred is down, and
/// three holds of one rack in 128 each move on through the cluster.
class realistic_host {
public:
    explicit realistic_host(std::uint32_t racks) : state_{nvl72(racks)}, racks_{racks} {
        for (const node_id node : state_.tree().nodes()) {
            state_.set_tag(node, partition_at(to_index(node) / 18 * 8 / racks)).value();
            state_.set_down(node, below(100) == 0).value();
        }
        double gpu_seconds = 0;
        for (const auto [share, gpus, seconds] : classes)
            gpu_seconds += share / 1000.0 * gpus * static_cast<double>(seconds);
        interval_ = gpu_seconds / (gpus_per_node * state_.tree().nodes().size());
    }

    void cycle() {
        const auto now = static_cast<std::int64_t>(interval_ * static_cast<double>(++arrivals_));
        for (; !ends_.empty() && ends_.top().first <= now; ends_.pop())
            state_.release(ends_.top().second);
        while (now >= next_hold_) move_holds();

        const job_class& size = any_class();
        // A tenth of the jobs have most of the time, as in the trace.
        const std::int64_t longest =
            below(10) == 0 ? 19 * size.mean_seconds : size.mean_seconds / 9;
        const std::int64_t seconds = 1 + below(static_cast<std::uint64_t>(longest));
        request wanted{.duration = seconds + seconds * below(100) / 100};
        wanted.selector.all_of.emplace_back(partition_at(below(8)));
        if (size.gpus < gpus_per_node) {
            wanted.portion = portion{.gpus = size.gpus};
        } else {
            wanted.nodes = size.gpus / gpus_per_node;
            wanted.slice = std::min(wanted.nodes, 16U);
        }
        const bool is_gang = !wanted.portion && below(20) == 0;
        if (is_gang ? start(with_leader(wanted), now) : start(wanted, now)) {
            ends_.emplace(now + seconds, arrivals_);
        } else {
            ++refusals_;
        }
    }

    [[nodiscard]] std::size_t jobs() const { return ends_.size(); }

    void report(benchmark::State& state) const {
        state.counters["refused"] = static_cast<double>(refusals_) / static_cast<double>(arrivals_);
        state.counters["busy"] = 1.0 * state_.unavailable().busy / state_.tree().nodes().size();
    }

private:
    [[nodiscard]] std::uint32_t below(std::uint64_t bound) {
        return static_cast<std::uint32_t>(random_() % bound);
    }

    [[nodiscard]] static const char* partition_at(std::uint32_t eighth) {
        if (eighth < 5) return "partition=train";
        return eighth < 7 ? "partition=serve" : "partition=debug";
    }

    [[nodiscard]] const job_class& any_class() {
        std::size_t at = 0;
        for (std::uint32_t left = below(1000); left >= classes[at].per_mille; ++at)
            left -= classes[at].per_mille;
        return classes[at];
    }

    [[nodiscard]] static gang with_leader(const request& workers) {
        return {.roles = {workers, {.duration = workers.duration, .selector = workers.selector}},
                .within = "block"};
    }

    template <class Wanted>
    bool start(const Wanted& wanted, std::int64_t now) {
        const auto placed = place(state_, wanted, {.now = now});
        if (placed) state_.commit(arrivals_, *placed, {.movable = true, .start = now}).value();
        return placed.has_value();
    }

    /// Each is made 16 hours ahead, and lasts for 8.
    void move_holds() {
        state_.expire_holds(next_hold_);
        const auto number = static_cast<std::uint32_t>(next_hold_ / (8 * hour));
        const std::uint32_t size = racks_ / 128 * 18;
        const node_range nodes{number * 37 % 128 * size, (number * 37 % 128 + 1) * size};
        const period during{next_hold_ + 16 * hour, next_hold_ + 24 * hour};
        state_.add_hold({std::to_string(number), {nodes.begin(), nodes.end()}, during}).value();
        next_hold_ += 8 * hour;
    }

    using end = std::pair<std::int64_t, std::uint64_t>;

    cluster state_;
    std::uint32_t racks_;
    std::mt19937 random_{1};
    std::priority_queue<end, std::vector<end>, std::greater<>> ends_;
    double interval_ = 0;
    std::int64_t next_hold_ = 0;
    std::uint64_t arrivals_ = 0;
    std::uint64_t refusals_ = 0;
};

void cycle_realistic(benchmark::State& state) {
    constexpr std::uint32_t arrivals_per_rack = 340;  // Four days, the longest that a job runs.
    benchmarks::measure_cycles(
        state, [](std::uint32_t racks) { return realistic_host{racks}; }, arrivals_per_rack)
        .report(state);
}

BENCHMARK(cycle_realistic)->Arg(128)->Arg(8192);

}  // namespace
