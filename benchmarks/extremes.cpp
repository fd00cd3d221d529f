/// \file
/// The awkward ends: large jobs, narrow selectors, durations, deep trees, wide domains, many jobs.

#include <cstdint>
#include <optional>
#include <utility>

#include <benchmark/benchmark.h>

#include <rackfit/rackfit.hpp>

#include "workloads.hpp"

namespace {

using namespace rackfit;
using namespace benchmarks;

topology five_levels(std::uint32_t racks) {
    const hierarchy shape{.levels = {{"hall"}, {"row"}, {"block"}, {"rack"}, {"node"}}};
    return uniform_topology(shape, {racks / 512, 8, 4, 16, 18}).value();
}

/// As many nodes as `racks` of 18 have, in leaves of 576.
topology wide_domains(std::uint32_t racks) {
    const hierarchy shape{.levels = {{"block"}, {"domain"}, {"node"}}};
    return uniform_topology(shape, {racks / 128, 4, 576}).value();
}

/// A host that says how long each job will run, and what the time is.
struct timed_scheduler : plain_scheduler {
    std::optional<job> start(std::uint32_t size) {
        const std::int64_t now = next_id;
        const auto duration = 1 + std::int64_t{next_id} * 7919 % state.tree().nodes().size();
        const auto placed =
            place(state, {.nodes = size, .slice = size, .duration = duration}, {.now = now});
        if (!placed) return std::nullopt;
        state.commit(next_id, *placed, {.start = now}).value();
        return job{next_id++, size};
    }
};

/// A host that gives each job terms, as one that defragments must.
struct priced_scheduler : plain_scheduler {
    std::optional<job> start(std::uint32_t size) {
        const auto placed = place(state, {.nodes = size, .slice = size});
        if (!placed) return std::nullopt;
        state.commit(next_id, *placed, {.movable = true, .cost = size}).value();
        return job{next_id++, size};
    }
};

template <scheduler Host, topology (*Shape)(std::uint32_t), std::uint32_t Sizes = 5>
void cycle_of(benchmark::State& state) {
    const auto make = [](std::uint32_t racks) {
        return churn<Host, Sizes>{Host{cluster{Shape(racks)}}, racks * 18};
    };
    measure_cycles(state, make, Sizes == 1 ? 16 : 3);
}

topology usual(std::uint32_t racks) {
    return nvl72(racks);
}

/// Three racks in eleven are full, or nearly.
cluster mostly_empty(std::uint32_t racks) {
    std::uint32_t number = 0;
    return leaving_free(nvl72(racks), [&](std::uint32_t size) {
        return ++number * 7919 % 11 < 3 ? number % 5 : size;
    });
}

void place_half_the_cluster(benchmark::State& state) {
    measure_place(state, mostly_empty(racks_of(state)),
                  {.nodes = racks_of(state) * 9, .slice = 16});
}

void what_if_half_the_cluster(benchmark::State& state) {
    measure_what_if(state, mostly_empty(racks_of(state)),
                    {.nodes = racks_of(state) * 9, .slice = 16});
}

/// One rack in twenty is eligible.
void place_selected(benchmark::State& state) {
    cluster busy = fragmented(nvl72(racks_of(state)));
    for (const node_id node : busy.tree().nodes()) {
        if (to_index(node) / 18 % 20 == 0) busy.set_tag(node, "gb300").value();
    }
    const auto nodes = static_cast<std::uint32_t>(state.range(1));
    measure_place(state, busy, {.nodes = nodes, .slice = 16, .selector = {.all_of = {"gb300"}}});
}

void place_five_levels(benchmark::State& state) {
    const request wanted{.nodes = static_cast<std::uint32_t>(state.range(1)),
                         .slice = static_cast<std::uint32_t>(state.range(2))};
    measure_place(state, fragmented(five_levels(racks_of(state))), wanted);
}

void place_wide_domains(benchmark::State& state) {
    measure_place(state, fragmented(wide_domains(racks_of(state))), {.nodes = 4096, .slice = 64});
}

BENCHMARK(cycle_of<priced_scheduler, usual>)->Name("cycle_with_terms")->Arg(128)->Arg(8192);
BENCHMARK(cycle_of<timed_scheduler, usual>)->Name("cycle_with_durations")->Arg(128)->Arg(8192);
BENCHMARK(cycle_of<plain_scheduler, five_levels>)->Name("cycle_five_levels")->Arg(8192);
BENCHMARK(cycle_of<plain_scheduler, wide_domains>)->Name("cycle_wide_domains")->Arg(8192);
BENCHMARK(cycle_of<plain_scheduler, usual, 1>)->Name("cycle_single_nodes")->Arg(8192);
BENCHMARK(place_half_the_cluster)->Arg(8192);
BENCHMARK(what_if_half_the_cluster)->Arg(8192);
BENCHMARK(place_selected)->ArgsProduct({{8192}, {16, 128}});
BENCHMARK(place_five_levels)->Args({8192, 1024, 16})->Args({8192, 16384, 1});
BENCHMARK(place_wide_domains)->Arg(8192);

}  // namespace
