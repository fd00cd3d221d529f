#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/defrag/plan_defrag.hpp>

#include "ager.hpp"
#include "blocked_cases.hpp"

namespace {

using outcome = rackfit::result<rackfit::defrag_plan, rackfit::refusal>;

std::vector<rackfit::cluster> aged_clusters(std::int64_t racks) {
    std::vector<rackfit::cluster> all;
    for (std::uint32_t seed = 1; seed <= (racks > 128 ? 7U : 21U); ++seed)
        all.push_back(benchmarks::ager{static_cast<std::uint32_t>(racks), seed}.aged());
    return all;
}

/// Four slices of 16 more than fit.
rackfit::request blocked_job(const rackfit::cluster& state) {
    return {.nodes = 16 * (fragmentation(state, 16)->fit + 4), .slice = 16};
}

/// The first two racks whose jobs may all move.
rackfit::drain two_racks(const rackfit::cluster& state) {
    rackfit::node_set pinned{state.tree().nodes()};
    for (const auto& job : state.jobs()) {
        for (const rackfit::placement& role : job.roles) {
            if (job.terms.movable) continue;
            pinned.insert(role.nodes);
            pinned.insert(role.spares);
        }
    }
    rackfit::drain goal;
    for (const rackfit::domain_id rack : state.tree().leaves()) {
        if (goal.domains.size() < 2 && pinned.count(state.tree().nodes(rack)) == 0)
            goal.domains.push_back(rack);
    }
    return goal;
}

/// One iteration plans once on each cluster. `gap` is the mean of 1 - bound / cost.
template <std::invocable<const rackfit::cluster&> Plan>
void plan_on_aged(benchmark::State& state, Plan plan) {
    const std::vector<rackfit::cluster> clusters = aged_clusters(state.range(0));
    std::vector<double> times;
    std::map<std::string, double> totals{{"unknown", 0}, {"proved", 0}, {"gap", 0}};
    const auto note = [&](const outcome& made) {
        const bool is_unknown = made.status() == rackfit::status::unknown;
        totals["unknown"] += is_unknown ? 1 : 0;
        const bool is_proved = made ? made->optimal : !is_unknown;
        totals["proved"] += is_proved ? 1 : 0;
        if (made && made->cost > 0)
            totals["gap"] +=
                1 - static_cast<double>(made->lower_bound) / static_cast<double>(made->cost);
    };
    for ([[maybe_unused]] auto iteration : state) {
        for (const rackfit::cluster& each : clusters)
            times.push_back(benchmarks::microseconds_of([&] { note(plan(each)); }) / 1000);
    }
    state.counters["median_ms"] = benchmarks::median(times);
    state.counters["worst_ms"] = std::ranges::max(times);
    for (const auto& [name, total] : totals)
        state.counters[name] = total / static_cast<double>(times.size());
}

void aged_room(benchmark::State& state) {
    plan_on_aged(state, [](const auto& aged) { return plan_defrag(aged, blocked_job(aged)); });
}

void aged_preempt(benchmark::State& state) {
    plan_on_aged(state, [](const auto& aged) {
        return plan_defrag(aged, blocked_job(aged), {.evict_below = 2});
    });
}

void aged_drain(benchmark::State& state) {
    plan_on_aged(state, [](const auto& aged) { return plan_defrag(aged, two_racks(aged)); });
}

void aged_consolidate(benchmark::State& state) {
    plan_on_aged(state, [](const auto& aged) {
        return plan_defrag(aged, rackfit::consolidate{16}, {.limits = {.moves = 10}});
    });
}

/// The hardest goal, on a deadline of 50 ms: see how far past that `worst_ms` is.
void aged_deadline(benchmark::State& state) {
    using clock = std::chrono::steady_clock;
    plan_on_aged(state, [](const auto& aged) {
        const auto end = clock::now() + std::chrono::milliseconds{50};
        return plan_defrag(aged, rackfit::consolidate{16},
                           {.budget = {.stop = [end] { return clock::now() >= end; }}});
    });
}

BENCHMARK(aged_room)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(aged_preempt)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(aged_drain)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(aged_consolidate)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);
BENCHMARK(aged_deadline)->Arg(128)->Arg(1024)->Unit(benchmark::kMillisecond);

}  // namespace
