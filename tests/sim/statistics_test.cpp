// Random workloads, against the laws that they are drawn from and the capacity model's figures.

#include <cmath>
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/sim/estimate.hpp>
#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/simulate.hpp>
#include <rackfit/topology/presets.hpp>

#include "support/dice.hpp"

namespace {

namespace sim = rackfit::sim;

sim::workload troubled(std::uint32_t jobs, std::uint64_t seed) {
    sim::workload load{.jobs = generate_jobs(sim::odd_mix(), jobs, seed),
                       .failures = {{3 * sim::day, 2 * sim::hour, sim::hour, seed}}};
    assume(load.jobs, {}, seed);
    pace(load.jobs, 130, seed);
    return load;
}

double share_down(const sim::outcome& run) {
    return static_cast<double>(run.usage.down) / static_cast<double>(run.usage.total());
}

}  // namespace

TEST_CASE("under any policy the node-hours add up, and all the work is done once") {
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        const sim::workload load = troubled(60, seed);
        sim::policy rules{.placing = static_cast<sim::placing>(seed % 3),
                          .queueing = static_cast<sim::queueing>(seed / 3 % 3),
                          .spares = dice.below(2),
                          .reserve = dice.below(2),
                          .thrift = dice.one_of<std::uint16_t>({0, 50})};
        if (dice.percent(60)) rules.defrag = {.budget = {sim::quick_plan_work}};
        const sim::options costs{.checkpoint_write = dice.below(100)};
        const auto run = simulate(rackfit::nvl72(8), load, rules, costs).value();

        std::int64_t work = 0;
        for (const sim::job& each : load.jobs) work += each.seconds * each.nodes;
        std::int64_t busy = 0;
        for (const sim::sample& each : run.timeline) busy += each.busy;
        CHECK(run.finished == 60);
        CHECK(run.usage.useful == work);
        CHECK(run.usage.busy() == busy);
        CHECK(run.usage.total() == 8 * 18L * run.seconds);
        CHECK((run.usage.spare > 0) ==
              (rules.reserve > 0 || (rules.spares > 0 && rules.placing != sim::placing::blind)));
        CHECK((run.rack_local() == 1) == (rules.placing != sim::placing::blind));
    }
}

TEST_CASE("a seed gives the same run on every compiler") {
    const sim::policy rules{.queueing = sim::queueing::backfill};
    const auto run = simulate(rackfit::nvl72(8), troubled(200, 7), rules).value();
    CHECK(run == simulate(rackfit::nvl72(8), troubled(200, 7), rules).value());
    CHECK(run.seconds == 314'865);
    CHECK(run.usage.restarts == 7'243'560);
}

TEST_CASE("a full queue at 2% unavailability uses the nodes that the model expects") {
    const auto usable = [](std::uint32_t slice) {
        const sim::job endless{.seconds = 10 * sim::day, .nodes = slice, .slice = slice};
        const sim::workload load{
            .jobs = std::vector(500, endless),
            .failures = {{.mean_uptime = 49 * sim::day, .mean_repair = sim::day}}};
        return simulate(rackfit::nvl72(128), load, {}, {.until_all_end = false})->busy_nodes();
    };
    CHECK(usable(18) == doctest::Approx(1602).epsilon(0.03));
    CHECK(usable(16) == doctest::Approx(2037).epsilon(0.003));
}

TEST_CASE("failures start in their steady state, whatever the law of repairs") {
    for (const auto median : {std::optional<std::int64_t>{}, std::optional{sim::day / 2}}) {
        const sim::workload load{.jobs = {{.seconds = 2 * sim::day}},
                                 .failures = {{9 * sim::day, sim::day, median}}};
        const auto run = simulate(rackfit::nvl72(1024), load).value();
        CHECK(share_down(run) == doctest::Approx(0.1).epsilon(0.05).scale(0));
    }
}

TEST_CASE("a log of faults keeps its unavailability on a larger cluster") {
    const sim::fault_log log{{"a", "b"},
                             {{rackfit::node_id{0}, 0, 300}, {rackfit::node_id{1}, 900, 1000}}};
    sim::workload load{.jobs = {{.arrival = 0}, {.arrival = 9'999}}};
    replay_faults(load, log, 4, 72, 1);
    CHECK(share_down(simulate(rackfit::nvl72(4), load).value()) ==
          doctest::Approx(0.1).epsilon(0.001));
}

TEST_CASE("generated jobs have the shares and the load that were asked for") {
    auto jobs = sim::generate_jobs({{1, 1, 25}, {16, 4, 75}}, 20'000, 1);
    pace(jobs, 100, 1);
    double small = 0;
    double all = 0;
    for (const sim::job& each : jobs) {
        all += static_cast<double>(each.seconds * each.nodes);
        small += each.nodes == 1 ? static_cast<double>(each.seconds) : 0;
    }
    const auto last = static_cast<double>(std::ranges::max(jobs, {}, &sim::job::arrival).arrival);
    CHECK(small / all == doctest::Approx(0.25).epsilon(0.02));
    CHECK(all / last == doctest::Approx(100).epsilon(0.01));
}

TEST_CASE("the portable exponential and logarithm agree with the library's") {
    for (const double value : {1e-9, 0.3, 1.0, 2.0, 17.5}) {
        CHECK(sim::detail::exact_log(value) == doctest::Approx(std::log(value)).epsilon(1e-6));
        CHECK(sim::detail::exact_exp(-value) * std::exp(value) == doctest::Approx(1).epsilon(1e-6));
    }
}

TEST_CASE("an estimate has Student's interval") {
    const sim::estimate found = sim::estimate_of(std::vector{1.0, 2.0, 3.0});
    CHECK(found.mean == 2);
    CHECK(*found.margin == doctest::Approx(4.303 / std::sqrt(3)));
    CHECK_FALSE(sim::estimate_of(std::vector{1.0}).margin);
}
