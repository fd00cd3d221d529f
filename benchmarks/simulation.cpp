#include <cstdint>

#include <benchmark/benchmark.h>

#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/simulate.hpp>
#include <rackfit/topology/presets.hpp>

namespace {

namespace sim = rackfit::sim;

/// One iteration plays a full queue on 128 racks, with failures and defragmentation.
void simulate_jobs(benchmark::State& state) {
    const auto racks = rackfit::nvl72(128);
    const auto count = static_cast<std::uint32_t>(state.range(0));
    sim::workload load{.jobs = generate_jobs(sim::mixed_mix(), count, 1),
                       .failures = sim::failure_model{}};
    assume(load.jobs, {}, 1);
    const sim::policy rules{.defrag = {{.budget = {sim::quick_plan_work}}}};
    for ([[maybe_unused]] auto iteration : state) {
        const sim::outcome run = simulate(racks, load, rules, {.until_all_end = false}).value();
        state.counters["goodput"] = run.goodput();
        state.counters["plans"] = static_cast<double>(run.plans);
        state.counters["failures"] = static_cast<double>(run.failures);
    }
}

}  // namespace

BENCHMARK(simulate_jobs)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kSecond);
