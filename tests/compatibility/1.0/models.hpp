#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/capacity/checkpoints.hpp>
#include <rackfit/capacity/distribution.hpp>
#include <rackfit/capacity/interruptions.hpp>
#include <rackfit/capacity/locality.hpp>
#include <rackfit/capacity/sizing.hpp>
#include <rackfit/pack/bound.hpp>
#include <rackfit/pack/check.hpp>
#include <rackfit/pack/greedy.hpp>
#include <rackfit/pack/online.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>
#include <rackfit/sim/estimate.hpp>
#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/simulate.hpp>

#include "support.hpp"

namespace release_1_0 {

inline void use_packing() {
    const std::vector sizes{4, 4, 3, 3, 3, 3};
    const rf::packing rough =
        rf::pack_greedily(sizes, 10,
                          {.rule = rf::fit_rule::first, .order = rf::item_order::decreasing})
            .value();
    expect(rough.bins_used == 3 && rough.contents().at(0) == std::vector{0U, 1U});
    const rf::bounded_packing best = rf::pack(sizes, 10, {.budget = {}, .start = &rough}).value();
    expect(best.optimal && best.bins_used == 2 && best.lower_bound == 2);
    expect(rf::check_packing(sizes, 10, best).has_value() && *rf::bins_lower_bound(sizes, 10) == 2);
    expect(rf::pack(sizes, rf::bin_set::copies(1, 10)).status() == status::blocked);
    expect(rf::pack(sizes, 3).error().item().value() < 2);

    using pod = std::pair<std::array<int, 2>, int>;
    const std::vector<pod> pods{{{6, 1}, 7}, {{5, 1}, 4}, {{5, 1}, 4}};
    const std::vector<std::array<int, 2>> nodes{{10, 2}};
    const rf::valued_packing chosen =
        rf::pack_most_value(pods, rf::bin_set::listed(nodes), &pod::second, {}, &pod::first)
            .value();
    expect(chosen.value == 8 && chosen.upper_bound == 8 && chosen.bin_of[0] == rf::no_bin);

    auto online = rf::online_packer::over({10, 2}, rf::fit_rule::best).value();
    expect(online.add({6, 1}).value() == 0 && online.add({5, 1}).value() == 1);
}

inline void use_capacity() {
    using namespace std::chrono_literals;
    const rf::fleet racks{
        .racks = {{.racks = 128, .size = 18}}, .unavailability = 0.02, .rack_unavailability = 0};
    expect(is_near(rf::usable_nodes(racks, 18)->mean, 2304 * std::pow(0.98, 18)));
    expect(rf::usable_distribution(racks, 16)->quantile(0.5) == 2048);
    expect(rf::compare_slices(racks, {.sizes = {16, 18}, .tolerance = 0.01})->recommended.slice ==
           16);
    expect(rf::overtaking_point(racks, 9, 16, {.lead = 0}).value().has_value());
    const rf::job_shape job{.nodes = 16, .slice = 16, .spares = 0, .spread = false};
    expect(is_near(*rf::chance_of_whole(racks, job), std::pow(0.98, 16)));
    expect(is_near(*rf::chance_of_fit(racks, job), 1) && *rf::spares_needed(racks, job, 0.99) == 2);

    const rf::reliability parts{.node_mtbf = 1600h, .unavailability = 0.02, .rack_mtbf = rf::never};
    expect(is_near(rf::job_interruptions(parts, job)->any / 1h, 100));
    expect(rf::rack_interruptions(parts, racks.racks, 2)->beyond_spares > 1h);
    const rf::checkpointing costs{.mtbi = 100h, .write = 1min, .restart = 10min};
    const rf::time_span interval = rf::best_interval(costs).value();
    expect(is_near(*rf::effective_training_time(costs, interval), 0.98, 0.001));

    const rf::time_span slow =
        rf::step_time({.step = 1s, .communication = 0.25, .bandwidth = 100}, 50).value();
    expect(is_near(rf::price_of_locality({.local = 1s, .scattered = slow}, 10, 3)->per_hour, 6));
}

inline void use_simulator() {
    namespace sim = rf::sim;
    const sim::workload two_jobs{
        .jobs = {{.name = "first", .arrival = 0, .seconds = 100, .nodes = 16, .slice = 16},
                 {.name = "second", .arrival = 0, .seconds = 50, .nodes = 16}}};
    const sim::outcome in_turn = sim::simulate(rf::nvl72(1), two_jobs, {}).value();
    expect(in_turn.seconds == 150 && in_turn.finished == 2 && in_turn.usage.useful == 2400);
    const sim::policy shortest_first{
        .slicing = [](sim::job& each) { each.slice = each.nodes; },
        .rank = [](const sim::job& each) { return each.seconds; },
        .place =
            [](const rf::cluster& cluster, const rf::request& wanted,
               const rf::place_options& options) { return rf::place(cluster, wanted, options); }};
    expect(sim::simulate(rf::nvl72(1), two_jobs, shortest_first)->waits.back().longest == 50);
    expect(is_near(in_turn.goodput(), 16.0 / 18) && in_turn.waits.back().longest == 100);

    sim::workload load{.jobs = sim::generate_jobs(sim::odd_mix(), 20, 1),
                       .faults = {{.node = node_id{0}, .start = sim::hour, .end = sim::day}},
                       .failures = sim::failure_model{.seed = 1}};
    sim::assume(load.jobs, {.movable = 0.5, .estimate_error = 0.3}, 1);
    sim::pace(load.jobs, 100, 1);
    const sim::policy rules{.placing = sim::placing::end_together,
                            .queueing = sim::queueing::backfill,
                            .slicing = sim::slices_of{.size = 16},
                            .spares = 1,
                            .defrag = rf::defrag_options{.budget = {sim::quick_plan_work}}};
    const sim::options costs{.checkpoint_interval = sim::hour, .restart = 600, .episodes = 1};
    const sim::outcome run = sim::simulate(rf::nvl72(8), load, rules, costs).value();
    expect(run.finished + run.dropped == 20 && run.usage.total() == 144 * run.seconds);
    expect(is_near(sim::estimate_of(std::array{1.0, 3.0}).mean, 2));
}

inline void use_models() {
    use_packing();
    use_capacity();
    use_simulator();
}

}  // namespace release_1_0
