#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

namespace {

using namespace rackfit;

/// Jobs of 16 nodes with a spare fill 70% of the nodes.
cluster with_spares(const benchmark::State& state) {
    cluster busy{nvl72(static_cast<std::uint32_t>(state.range(0)))};
    for (std::uint64_t id = 0; 10 * busy.free_count() > 3 * busy.tree().nodes().size(); ++id) {
        busy.commit(id, place(busy, {.nodes = 16, .slice = 16, .spares = 1}).value()).value();
    }
    return busy;
}

void mend_and_undo(benchmark::State& state, cluster& busy, std::span<const node_id> failed) {
    const auto what_if = busy.transaction();
    const auto plan = plan_repair(busy, failed);
    if (!plan || plan->repairs.back().status != status::ok || !commit(busy, *plan)) {
        state.SkipWithError("a job was not mended");
    }
}

void repair(benchmark::State& state) {
    cluster busy = with_spares(state);
    std::mt19937 random{1};
    for ([[maybe_unused]] auto iteration : state) {
        const auto rack = static_cast<std::uint32_t>(random() % busy.jobs().size());
        const node_id failed = busy.tree().nodes(busy.tree().leaves()[rack])[rack % 16];
        mend_and_undo(state, busy, {&failed, 1});
    }
}

void repair_switch(benchmark::State& state) {
    cluster busy = with_spares(state);
    const node_range block = busy.tree().nodes(busy.tree().domains(level_id{0})[0]);
    const std::vector<node_id> failed(block.begin(), block.end());
    for ([[maybe_unused]] auto iteration : state) mend_and_undo(state, busy, failed);
}

BENCHMARK(repair)->Arg(128)->Arg(8192);
BENCHMARK(repair_switch)->Arg(128)->Arg(8192);

}  // namespace
