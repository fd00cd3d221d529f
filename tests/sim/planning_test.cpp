// Replays of a record, and the racks that a workload needs.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/trace.hpp>
#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/least_racks.hpp>
#include <rackfit/sim/replay.hpp>

#include "support/status.hpp"

namespace {

using namespace rackfit;

constexpr const char* history =
    "JobID|Submit|Start|Elapsed|NNodes\n"
    "1|2026-01-05T10:00:00|2026-01-05T10:00:00|01:00:00|16\n"
    "2|2026-01-05T10:10:00|2026-01-05T11:00:00|02:00:00|16\n"
    "3|2026-01-05T12:00:00|2026-01-05T12:00:30|00:10:00|1\n";

TEST_CASE("a record gives its waits and its use, and the baseline repeats a simple one") {
    const auto jobs = io::parse_trace(history).value().jobs;
    const sim::outcome record = sim::recorded(nvl72(1), jobs).value();
    CHECK(record.seconds == 2 * sim::hour);
    CHECK(record.useful_while_arriving == sim::hour * 2 * 16);
    CHECK(sim::mean_wait(record) == doctest::Approx((3000 + 30) / 3.0));

    const sim::outcome run = simulate(nvl72(1), {jobs}, sim::block_policy()).value();
    CHECK(run.useful_while_arriving == record.useful_while_arriving);
    CHECK(run.waits.back() == record.waits.back());
    support::check_invalid(sim::recorded(nvl72(1), io::parse_trace("nodes,seconds\n1,5\n")->jobs),
                           "when it started");
}

TEST_CASE("a dated log of faults is laid beside the jobs") {
    auto log = io::parse_faults(
                   "node,start,end\na,2026-01-01 00:00:00,2026-01-02 00:00:00\n"
                   "b,2026-01-05 09:00:00,2026-01-05 11:00:00\nc,2026-01-05 12:00:00,\n")
                   .value();
    align_faults(log, io::parse_trace(history)->jobs.front().arrival);
    CHECK(log.faults ==
          std::vector<sim::fault>{{node_id{1}, 0, sim::hour}, {node_id{2}, 2 * sim::hour}});
}

TEST_CASE("a policy that may wait moves nobody for room that is about to come") {
    const sim::workload load{{{.seconds = 1000, .nodes = 10, .estimate = 1000, .movable = true},
                              {.seconds = 10, .nodes = 8},
                              {.seconds = 9000, .nodes = 8, .estimate = 9000, .movable = true},
                              {.arrival = 990, .seconds = 100, .nodes = 16}}};
    sim::policy rules{.placing = sim::placing::best_fit, .defrag = defrag_options{}};
    CHECK(simulate(nvl72(2), load, rules)->moves == 1);
    rules.may_wait = true;
    const sim::outcome patient = simulate(nvl72(2), load, rules).value();
    CHECK(patient.moves == 0);
    CHECK(patient.waits.back().longest == 10);
}

TEST_CASE("the racks to buy meet the target, and one fewer do not") {
    std::vector<sim::workload> loads{{sim::generate_jobs(sim::odd_mix(), 60, 1)}};
    pace(loads[0].jobs, 60, 1);
    const auto meets = [&](std::uint32_t racks) {
        const sim::outcome run =
            simulate(nvl72(racks), loads[0], {}, {.wait_target = sim::hour}).value();
        return run.dropped == 0 && std::ranges::all_of(run.waits, [](const sim::waits& each) {
                   return each.p95 <= sim::hour;
               });
    };
    const sim::sizing found = least_racks(loads, {}, {sim::hour}).value();
    CHECK(meets(found.racks));
    CHECK_FALSE(meets(found.racks - 1));
    CHECK(least_racks(loads, {}, {0, 1})->racks >= found.racks);

    support::check_invalid(least_racks(loads, {}, {0, 2}), "share");
    loads[0].jobs.push_back({.nodes = 19, .slice = 19});
    CHECK(least_racks(loads, {}, {}).status() == status::blocked);
}

}  // namespace
