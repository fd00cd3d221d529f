// Small runs whose every figure can be worked out by hand.

#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/sim/simulate.hpp>
#include <rackfit/topology/presets.hpp>

namespace {

namespace sim = rackfit::sim;

sim::job one_slice(std::uint32_t nodes, std::int64_t seconds, std::int64_t arrival = 0) {
    return {.arrival = arrival,
            .seconds = seconds,
            .nodes = nodes,
            .slice = nodes,
            .estimate = seconds,
            .movable = true};
}

sim::outcome play(std::uint32_t racks, const sim::workload& load, const sim::policy& rules = {},
                  const sim::options& costs = {}) {
    return simulate(rackfit::nvl72(racks), load, rules, costs).value();
}

std::int64_t longest_wait(const sim::outcome& run, std::uint32_t nodes) {
    return std::ranges::find(run.waits, nodes, &sim::waits::nodes)->longest;
}

sim::fault fault_on(std::uint32_t node, std::int64_t start, std::int64_t end) {
    return {rackfit::node_id{node}, start, end};
}

/// At 10, each of two racks is left with one job of 8 nodes, and a job of 16 arrives.
sim::workload scattered(std::int64_t small_seconds) {
    return {{one_slice(10, 10), one_slice(8, small_seconds), one_slice(10, 10),
             one_slice(8, small_seconds), one_slice(16, 100, 10)}};
}

}  // namespace

TEST_CASE("a run is stopped as any search is") {
    const sim::workload load{.jobs = std::vector(100, one_slice(18, 10))};
    const auto ends_with = [&](const rackfit::budget& allowed) {
        return simulate(rackfit::nvl72(1), load, {}, {.budget = allowed}).status();
    };
    CHECK(ends_with({.work = 200 * sim::work_per_moment}) == rackfit::status::ok);
    CHECK(ends_with({.work = 50 * sim::work_per_moment}) == rackfit::status::unknown);
    CHECK(ends_with({.stop = [] { return true; }}) == rackfit::status::unknown);
}

TEST_CASE("free nodes are stranded while a job waits, and otherwise not wanted") {
    const auto run = play(1, {{one_slice(10, 50, 1020), one_slice(10, 100, 1000)}});
    CHECK(run.seconds == 150);
    CHECK(run.usage == sim::usage{.useful = 1500, .stranded = 8 * 80L, .no_demand = 8 * 70L});
    CHECK(run.waits == std::vector<sim::waits>{{16, 2, 40, 80, 80, 1}});
    CHECK(run.money_lost(3600) == doctest::Approx(640));
}

TEST_CASE("a slice across racks slows its job") {
    const sim::workload load{{one_slice(10, 874), one_slice(10, 874)}};
    const auto blind = play(2, load, {.placing = sim::placing::blind});
    CHECK(blind.seconds == 1000);
    CHECK(blind.usage.slow_links == 1260);
    CHECK(blind.rack_local() == doctest::Approx(874.0 / 1874));
    CHECK(play(2, load).seconds == 874);
}

TEST_CASE("a failure costs the work since the checkpoint, and a restart") {
    const sim::options costs{.checkpoint_interval = 100, .restart = 30};
    sim::workload load{{one_slice(16, 1000)}, {fault_on(0, 250, 400)}};
    const auto mended = play(1, load, {.spares = 1}, costs);
    CHECK(mended.seconds == 1080);
    CHECK(mended.usage.restarts == 16 * 80);
    CHECK(mended.usage.down == 150);
    CHECK(mended.usage.spare == 1080);
    CHECK(mended.repaired_in_place == 1);

    load.jobs = {one_slice(18, 1000)};
    CHECK(play(2, load, {}, costs).repaired_by_moving == 1);
    const auto stuck = play(1, load, {}, costs);
    CHECK(stuck.requeued == 1);
    CHECK(stuck.seconds == 400 + 30 + 800);
}

TEST_CASE("writing checkpoints takes time") {
    const auto run =
        play(1, {{one_slice(1, 900)}}, {}, {.checkpoint_interval = 30, .checkpoint_write = 10});
    CHECK(run.seconds == 1200);
    CHECK(run.usage.restarts == 300);
}

TEST_CASE("a node is down while any of its faults lasts, and faults can recur") {
    sim::workload load{{one_slice(1, 1000)}, {fault_on(17, 10, 30), fault_on(17, 20, 50)}};
    CHECK(play(1, load).usage.down == 40);
    CHECK(play(1, load).failures == 1);
    load.faults = {fault_on(17, 90, 120)};
    load.faults_recur = 100;
    CHECK(play(1, load).usage.down == 300);
}

TEST_CASE("defragmentation starts a job at the price of a restart") {
    const sim::policy moving{.defrag = rackfit::defrag_options{}};
    const auto run = play(2, scattered(5000), moving, {.episodes = 1});
    CHECK(run.moves == 1);
    CHECK(run.usage.restarts == 8 * 600);
    CHECK(run.seconds == 5600);
    CHECK(longest_wait(run, 16) == 0);
    REQUIRE(run.episodes.size() == 1);
    CHECK(run.episodes[0].waiting == 4);
    CHECK(longest_wait(play(2, scattered(5000)), 16) == 4990);
}

TEST_CASE("thrift waits for room that comes sooner than a restart") {
    const sim::policy thrifty{.defrag = rackfit::defrag_options{}, .thrift = 100};
    CHECK(play(2, scattered(50), thrifty).moves == 0);
    const auto run = play(2, scattered(5000), thrifty);
    CHECK(run.moves == 1);
    CHECK(longest_wait(run, 16) == 8 * 600 / 20);
}

TEST_CASE("backfill lets short jobs pass, and never starves a large one") {
    sim::workload load{{one_slice(8, 60), one_slice(16, 100), one_slice(4, 90), one_slice(2, 30)}};
    for (std::int64_t time = 1; time < 1000; time += 10)
        load.jobs.push_back(one_slice(1, 25, time));
    const auto run = play(1, load, {.queueing = sim::queueing::backfill});
    CHECK(longest_wait(run, 16) == 60);
    CHECK(longest_wait(run, 2) == 0);
    CHECK(longest_wait(run, 4) == 160);
    CHECK(longest_wait(play(1, load), 2) == 160);
}

TEST_CASE("the queue follows priorities, or the user's own order") {
    sim::workload load{{one_slice(16, 100), one_slice(4, 10)}};
    load.jobs[1].priority = 1;
    CHECK(longest_wait(play(1, load), 4) == 100);
    CHECK(longest_wait(play(1, load, {.queueing = sim::queueing::priority}), 4) == 0);
    const auto shortest_first = [](const sim::job& each) { return each.seconds; };
    CHECK(longest_wait(play(1, load, {.rank = shortest_first}), 16) == 10);
}

TEST_CASE("the user's own allocator is used, and checked") {
    const sim::workload load{{one_slice(8, 100), one_slice(8, 100), one_slice(18, 100)}};
    sim::policy own{.place = [](const auto& state, const auto& wanted, const auto& how) {
        return rackfit::place(state, wanted, rackfit::most_free{}, how);
    }};
    CHECK(play(2, load).seconds == 100);
    CHECK(play(2, load, own).seconds == 200);
    own.place = [](const auto& state, const auto& wanted, const auto& /*how*/) {
        return rackfit::place(rackfit::cluster{state.topology()}, wanted);
    };
    CHECK(simulate(rackfit::nvl72(2), load, own).error().status() == rackfit::status::conflict);
}

TEST_CASE("a job that can never finish is dropped, and the run ends") {
    CHECK(play(1, {{one_slice(19, 10), one_slice(1, 10)}}).dropped == 1);
    const auto short_of_nodes =
        play(1, {{one_slice(18, 10), one_slice(1, 10)}, {fault_on(0, 0, sim::max_span)}});
    CHECK(short_of_nodes.dropped == 1);
    CHECK(short_of_nodes.finished == 1);
    const sim::workload hopeless{.jobs = {one_slice(8, sim::day)},
                                 .failures = {{.mean_uptime = 100, .mean_repair = 1}}};
    CHECK(play(1, hopeless).dropped == 1);
    CHECK(play(1, {}).seconds == 0);
}

TEST_CASE("bad arguments to a run are named") {
    const auto fault_of = [](const sim::workload& load, const sim::options& costs = {}) {
        return simulate(rackfit::nvl72(1), load, {}, costs).error().message();
    };
    CHECK(fault_of({{{.name = "x", .nodes = 5, .slice = 2}}}) ==
          "job 'x': slice: must divide its 5 nodes");
    CHECK(fault_of({{}, {fault_on(18, 0, 1)}}) == "faults: there is no node 18");
    CHECK(fault_of({}, {.slowdown = 1}).starts_with("slowdown"));
    CHECK(fault_of({}, {.checkpoint_interval = 0}).starts_with("checkpoint_interval"));
    CHECK(fault_of({{one_slice(18, sim::max_span), one_slice(18, 1)}}).ends_with("a century"));
}

TEST_CASE("the rule for slices keeps a job's node-hours") {
    sim::job small{.seconds = 90, .nodes = 12};
    sim::job large{.seconds = 90, .nodes = 30};
    sim::slices_of{16}(small);
    sim::slices_of{16}(large);
    CHECK(small == sim::job{.seconds = 90, .nodes = 12, .slice = 12});
    CHECK(large == sim::job{.seconds = 84, .nodes = 32, .slice = 16});
    sim::slices_of{18, 16}(small);
    sim::slices_of{18, 16}(large);
    CHECK(small.slice == 12U);
    CHECK(large == sim::job{.seconds = 75, .nodes = 36, .slice = 18});
}

TEST_CASE("every job keeps the rules of the policy") {
    sim::job pairs = one_slice(12, 100);
    pairs.slice = 2;
    const sim::workload load{{pairs, one_slice(18, 100)}};
    CHECK(play(2, load).seconds == 100);
    const auto cap_pairs = [](const sim::job& each, rackfit::request& wanted) {
        if (each.slice == 2) wanted.nodes_per = {{"rack", 6}};
    };
    CHECK(play(2, load, {.rules = cap_pairs}).seconds == 200);
}
