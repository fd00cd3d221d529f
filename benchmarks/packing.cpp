#include <algorithm>
#include <cstdint>
#include <ctime>
#include <random>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/pack/greedy.hpp>
#include <rackfit/pack/pack.hpp>

namespace {

using namespace rackfit;

/// Sizes are uniform from 1 to the capacity.
std::vector<std::int64_t> million_items(std::int64_t capacity) {
    std::mt19937_64 random{1};
    std::vector<std::int64_t> items(1'000'000);
    for (auto& size : items) {
        size = 1 + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(capacity));
    }
    return items;
}

/// The counter `sorts` is the CPU time as a multiple of what `std::sort` takes on the same items.
/// The two take turns, so that a busy machine slows both alike.
void pack_million(benchmark::State& state, greedy_options how) {
    const std::vector<std::int64_t> items = million_items(state.range(0));
    std::clock_t sorting = 0;
    std::clock_t packing = 0;
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        std::vector<std::int64_t> sorted = items;
        sorting -= std::clock();
        std::sort(sorted.begin(), sorted.end());  // NOLINT(modernize-use-ranges): the yardstick.
        benchmark::DoNotOptimize(sorted);
        sorting += std::clock();
        state.ResumeTiming();

        packing -= std::clock();
        auto packed = pack_greedily(items, state.range(0), how).value();
        benchmark::DoNotOptimize(packed);
        packing += std::clock();
    }
    state.counters["sorts"] = static_cast<double>(packing) / static_cast<double>(sorting);
}

/// Slices of five sizes, which best fit decreasing does not pack optimally, go into racks of 18.
void pack_slices(benchmark::State& state) {
    std::vector<int> slices;
    for (const int size : {9, 7, 6, 5, 4}) {
        slices.insert(slices.end(), static_cast<std::size_t>(state.range(0) / 5), size);
    }
    for ([[maybe_unused]] auto iteration : state) {
        if (!pack(slices, 18).value().optimal) state.SkipWithError("it was not proved optimal");
    }
}

void capacities(benchmark::internal::Benchmark* each) {
    each->Arg(18)->Arg(1000)->Arg(1'000'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(pack_million, best_decreasing, {fit_rule::best})->Apply(capacities);
BENCHMARK_CAPTURE(pack_million, first_decreasing, {fit_rule::first})->Apply(capacities);
BENCHMARK(pack_slices)->Arg(1000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

}  // namespace
