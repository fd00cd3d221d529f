#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/defrag/plan_defrag.hpp>

#include "blocked_cases.hpp"

namespace {

/// One iteration plans every case once, from the cluster to the ordered steps.
template <class GoalOf>
void plan_every_case(benchmark::State& state, GoalOf goal_of,
                     const rackfit::defrag_options& options = {}) {
    const auto cases =
        benchmarks::make_blocked_cases(state.range(0), state.range(0) > 128 ? 11 : 51);
    std::vector<double> times;
    double proved = 0;
    for ([[maybe_unused]] auto iteration : state) {
        for (const benchmarks::blocked_case& each : cases) {
            times.push_back(benchmarks::microseconds_of([&] {
                const auto made = plan_defrag(each.state, goal_of(each), options);
                if (made ? made->optimal : made.status() != rackfit::status::unknown) ++proved;
            }));
        }
    }
    state.counters["median_us"] = benchmarks::median(times);
    state.counters["worst_us"] = std::ranges::max(times);
    state.counters["proved"] = proved / static_cast<double>(times.size());
}

void defrag_room(benchmark::State& state) {
    plan_every_case(state, [](const benchmarks::blocked_case& each) { return each.wanted; });
}

/// The host keeps a pool between calls.
void defrag_room_in_pool(benchmark::State& state) {
    std::pmr::unsynchronized_pool_resource pool{{.largest_required_pool_block = 1U << 22U}};
    plan_every_case(state, [](const benchmarks::blocked_case& each) { return each.wanted; },
                    {.memory = &pool});
}

void defrag_within_block(benchmark::State& state) {
    plan_every_case(state, [](const benchmarks::blocked_case& /*each*/) {
        return rackfit::request{.nodes = 64, .slice = 16, .within = "block"};
    });
}

void defrag_consolidate(benchmark::State& state) {
    plan_every_case(
        state, [](const benchmarks::blocked_case& /*each*/) { return rackfit::consolidate{16}; },
        {.limits = {.moves = 20}});
}

BENCHMARK(defrag_room)->Arg(128)->Arg(1024)->Arg(4096)->Unit(benchmark::kMillisecond);
BENCHMARK(defrag_room_in_pool)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(defrag_within_block)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(defrag_consolidate)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);

}  // namespace
