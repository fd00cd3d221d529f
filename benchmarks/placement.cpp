#include <cstdint>
#include <random>

#include <benchmark/benchmark.h>

#include <rackfit/rackfit.hpp>

#include "workloads.hpp"

namespace {

using namespace rackfit;
using namespace benchmarks;

void cycle(benchmark::State& state) {
    measure_cycles(state, [](std::uint32_t racks) {
        return churn{plain_scheduler{cluster{nvl72(racks)}}, racks * 18};
    });
}

void place_16_nodes(benchmark::State& state) {
    measure_place(state, fragmented(nvl72(racks_of(state))), {.nodes = 16, .slice = 16});
}

void place_128_nodes(benchmark::State& state) {
    measure_place(state, fragmented(nvl72(racks_of(state))), {.nodes = 128, .slice = 16});
}

void what_if_128_nodes(benchmark::State& state) {
    measure_what_if(state, fragmented(nvl72(racks_of(state))), {.nodes = 128, .slice = 16});
}

/// Several slices share a rack, so the greedy answer is not always least.
void place_small_slices(benchmark::State& state) {
    measure_place(state, fragmented(nvl72(racks_of(state))), {.nodes = 128, .slice = 4});
}

/// 70% full, and no rack has more than 11 nodes free.
cluster scattered(const benchmark::State& state) {
    std::mt19937 random{1};
    return leaving_free(nvl72(racks_of(state)), [&](std::uint32_t /*size*/) {
        return static_cast<std::uint32_t>(random() % 12);
    });
}

void refuse(benchmark::State& state) {
    measure_place(state, scattered(state), {.nodes = 16, .slice = 16}, status::blocked);
}

void refuse_128_nodes(benchmark::State& state) {
    measure_place(state, scattered(state), {.nodes = 128, .slice = 16}, status::blocked);
}

BENCHMARK(cycle)->Arg(128)->Arg(8192)->Arg(65536);
BENCHMARK(place_16_nodes)->Arg(128)->Arg(1024);
BENCHMARK(place_128_nodes)->Arg(128)->Arg(1024)->Arg(8192)->Arg(65536);
BENCHMARK(what_if_128_nodes)->Arg(128)->Arg(1024);
BENCHMARK(place_small_slices)->Arg(128)->Arg(1024)->Arg(8192);
BENCHMARK(refuse)->Arg(8192);
BENCHMARK(refuse_128_nodes)->Arg(128)->Arg(8192);

}  // namespace
