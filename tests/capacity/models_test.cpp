#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/capacity/checkpoints.hpp>
#include <rackfit/capacity/distribution.hpp>
#include <rackfit/capacity/interruptions.hpp>
#include <rackfit/capacity/locality.hpp>
#include <rackfit/capacity/sizing.hpp>

#include "support/dice.hpp"

namespace {

using namespace rackfit;
using namespace std::chrono_literals;

doctest::Approx closely(double value) {
    return doctest::Approx(value).epsilon(1e-9);
}

/// The chance of each number of slices, from every way in which each rack's nodes can be down.
std::map<std::uint32_t, double> enumerate_slices(const fleet& machines, std::uint32_t unit,
                                                 std::uint32_t most_in_rack) {
    std::map<std::uint32_t, double> total{{0, 1}};
    for (const auto [racks, size] : machines.racks) {
        for (std::uint32_t rack = 0; rack < racks; ++rack) {
            std::map<std::uint32_t, double> next;
            for (const auto& [slices, chance] : total) {
                next[slices] += chance * machines.rack_unavailability;
                for (std::uint32_t up = 0; up < 1U << size; ++up) {
                    const auto healthy = static_cast<std::uint32_t>(std::popcount(up));
                    next[slices + std::min(healthy / unit, most_in_rack)] +=
                        chance * (1 - machines.rack_unavailability) *
                        std::pow(1 - machines.unavailability, healthy) *
                        std::pow(machines.unavailability, size - healthy);
                }
            }
            total = next;
        }
    }
    return total;
}

fleet small_fleet(support::dice& roll) {
    return {.racks = {{roll.between(1, 7), roll.between(1, 6)}, {roll.between(1, 3), 5}},
            .unavailability = roll.one_of({0.0, 0.03, 0.31, 0.87, 1.0}),
            .rack_unavailability = roll.one_of({0.0, 0.0, 0.13, 1.0})};
}

TEST_CASE("moments and quantiles of usable nodes are those of an enumeration") {
    support::dice roll{1};
    for (int round = 0; round < 100; ++round) {
        const fleet machines = small_fleet(roll);
        const std::uint32_t slice = roll.between(1, 6);
        const node_distribution usable = usable_distribution(machines, slice).value();
        double mean = 0;
        double square = 0;
        double below = 0;
        for (const auto& [slices, chance] : enumerate_slices(machines, slice, 6)) {
            const std::uint32_t nodes = slices * slice;
            CHECK(usable.chance_of_at_least(nodes) == closely(1 - below));
            if (chance > 1e-9) CHECK(usable.quantile(below + chance / 2) == nodes);
            mean += chance * nodes;
            square += chance * nodes * nodes;
            below += chance;
        }
        CHECK(usable_nodes(machines, slice).value().mean == closely(mean));
        CHECK(usable_nodes(machines, slice).value().variance == closely(square - mean * mean));
    }
}

TEST_CASE("the chance of fit counts spares and spread as an enumeration does") {
    support::dice roll{2};
    for (int round = 0; round < 100; ++round) {
        const fleet machines = small_fleet(roll);
        const std::uint32_t slice = roll.between(1, 3);
        const std::uint32_t wanted = roll.between(1, 6);
        const job_shape job{wanted * slice, slice, roll.below(2), roll.percent(50)};
        double fits = 0;
        for (const auto& [slices, chance] :
             enumerate_slices(machines, slice + job.spares, job.spread ? 1 : 6)) {
            if (slices >= wanted) fits += chance;
        }
        CHECK(chance_of_fit(machines, job).value() == closely(fits));
    }
}

TEST_CASE("quantiles of a large fleet stay with its moments") {
    const fleet machines{.racks = {{65'536, 18}}, .unavailability = 0.02};
    const node_estimate moments = usable_nodes(machines, 18).value();
    const node_distribution usable = usable_distribution(machines, 18).value();
    CHECK(std::abs(usable.quantile(0.5) - moments.mean) < 18);
    CHECK(std::abs(usable.quantile(0.158655) - (moments.mean - moments.deviation())) < 36);
}

TEST_CASE("a model that outlasts its budget is unknown") {
    const fleet machines{.racks = {{4096, 18}}, .unavailability = 0.3};
    CHECK(usable_distribution(machines, 1, {.budget = {1000}}).status() == status::unknown);
    CHECK(compare_slices(machines, {.budget = {.work = 100}}).status() == status::unknown);
    CHECK(overtaking_point(machines, 16, 8, {.budget = {1000}}).status() == status::unknown);
}

TEST_CASE("the usual sizes are the powers of two, half a rack and the whole, from 8 up") {
    const auto sizes_for = [](const std::vector<rack_group>& racks) {
        std::vector<std::uint32_t> sizes;
        for (const slice_yield& each : compare_slices({racks}).value().sizes) {
            sizes.push_back(each.slice);
        }
        return sizes;
    };
    using sizes = std::vector<std::uint32_t>;
    CHECK(sizes_for({{4, 18}}) == sizes{8, 9, 16, 18});
    CHECK(sizes_for({{4, 36}}) == sizes{8, 16, 18, 32, 36});
    CHECK(sizes_for({{1, 17}, {9, 18}}) == sizes{8, 9, 16, 18});
    CHECK(sizes_for({{4, 6}}) == sizes{6});
}

TEST_CASE("the recommendation keeps to the allowed sizes and the tolerance") {
    const fleet machines{.racks = {{128, 18}}, .unavailability = 0.02};
    CHECK(compare_slices(machines, {.sizes = {18, 9}}).value().recommended.slice == 9);
    CHECK(compare_slices(machines, {.tolerance = 0}).value().recommended.slice == 8);
    CHECK(compare_slices(machines, {.tolerance = 0.3}).value().recommended.slice == 18);
    CHECK(compare_slices({.racks = {{128, 18}}}, {.tolerance = 0}).value().best.slice == 18);
}

TEST_CASE("one size overtakes another where their curves meet") {
    fleet machines{.racks = {{128, 18}}};
    machines.unavailability = overtaking_point(machines, 16, 18).value().value();
    CHECK(machines.unavailability > 0);
    CHECK(usable_nodes(machines, 16).value().mean ==
          closely(usable_nodes(machines, 18).value().mean));
    machines.unavailability = 0.1;
    CHECK(overtaking_point(machines, 16, 18).value() == 0.1);
}

TEST_CASE("the spares needed are the fewest that reach the target") {
    const fleet machines{.racks = {{128, 18}}, .unavailability = 0.02};
    CHECK(chance_of_whole(machines, {32, 16}).value() == closely(std::pow(0.98, 32)));
    for (const double target : {0.5, 0.9, 0.99, 0.999999}) {
        const std::uint32_t spares = spares_needed(machines, {64, 8}, target).value();
        REQUIRE(spares > 0);
        CHECK(chance_of_whole(machines, {64, 8, spares}).value() >= target);
        CHECK(chance_of_whole(machines, {64, 8, spares - 1}).value() < target);
    }
    CHECK(spares_needed(machines, {64, 8}, 0.1).value() == 0);
    CHECK(spares_needed(machines, {128, 16}, 0.999).status() == status::impossible);
    CHECK(spares_needed(machines, {19, 19}, 0).status() == status::impossible);
}

TEST_CASE("spares put off the failures that cost a slice its rack, but not rack outages") {
    reliability parts{.node_mtbf = 1600h, .unavailability = 0.02};
    const interruption_times bare = job_interruptions(parts, {32, 16}).value();
    CHECK(bare.any / 1h == closely(50));
    CHECK(bare.beyond_spares / 1h == closely(50));

    // With one spare, the odds that it is in use are 17 * 0.02 to 0.98.
    const interruption_times spared = job_interruptions(parts, {32, 16, 1}).value();
    CHECK(spared.any / 1h == closely(50));
    CHECK(spared.beyond_spares / 1h == closely(50 * (0.34 + 0.98) / 0.34));
    CHECK(rack_interruptions(parts, {{2, 17}, {5, 1}}, 1).value().beyond_spares ==
          spared.beyond_spares);

    parts = {.rack_mtbf = 100h};
    CHECK(job_interruptions(parts, {32, 16, 2}).value().beyond_spares / 1h == closely(50));
    CHECK(job_interruptions({}, {32, 16}).value().any == never);
}

TEST_CASE("no interval gives more training time than the best") {
    for (const time_span write : {1s, 60s, 7200s}) {
        const checkpointing costs{.mtbi = 5h, .write = write, .restart = 10min};
        const time_span best = best_interval(costs).value();
        for (const double factor : {0.1, 0.99, 1.01, 10.0}) {
            CHECK(effective_training_time(costs, best * factor).value() <
                  effective_training_time(costs, best).value());
        }
    }
    CHECK(best_interval({.mtbi = 500'000s, .write = 1s}).value().count() ==
          doctest::Approx(1000).epsilon(0.001));
}

TEST_CASE("training time has the right limits") {
    CHECK(effective_training_time({.write = 1min}, 3min).value() == closely(0.75));
    CHECK(effective_training_time({}, best_interval({}).value()).value() == 1);
    CHECK(effective_training_time({.mtbi = 1h}, never).value() == 0);
    CHECK(best_interval({.mtbi = 1h}).value() == 0s);
    CHECK(effective_training_time({.mtbi = 1h, .restart = 1h}, 0s).value() ==
          closely(std::exp(-1)));
}

TEST_CASE("only the share of a step spent communicating slows with the link") {
    const step_profile measured{.step = 2s, .communication = 0.01, .bandwidth = 1800};
    CHECK(step_time(measured, 1800).value().count() == closely(2));
    CHECK(step_time(measured, 50).value().count() == closely(1.98 + 0.02 * 36));
}

TEST_CASE("the models refuse bad input by the name of the field") {
    const auto field_of = [](const auto& outcome) {
        REQUIRE(outcome.status() == status::invalid);
        return outcome.error().message().substr(0, outcome.error().message().find(':'));
    };
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const fleet machines{.racks = {{2, 18}}};
    CHECK(field_of(usable_nodes({}, 1)) == "racks");
    CHECK(field_of(usable_nodes({{{max_nodes, 2}}}, 1)) == "racks");
    CHECK(field_of(usable_distribution({{{1, 1}}, nan}, 1)) == "unavailability");
    CHECK(field_of(usable_distribution(machines, 0)) == "slice");
    CHECK(field_of(chance_of_fit(machines, {10, 4})) == "nodes");
    CHECK(field_of(chance_of_fit(machines, {4, 4, ~0U})) == "spares");
    CHECK(field_of(compare_slices(machines, {.sizes = {0}})) == "slice");
    CHECK(field_of(compare_slices(machines, {.tolerance = -1})) == "tolerance");
    CHECK(field_of(overtaking_point(machines, 0, 8)) == "slice");
    CHECK(field_of(spares_needed(machines, {}, 1)) == "target");
    CHECK(field_of(job_interruptions({.node_mtbf = 0s}, {})) == "node_mtbf");
    CHECK(field_of(rack_interruptions({}, {{1, 18}}, 18)) == "reserve");
    CHECK(field_of(best_interval({.write = -1s})) == "write");
    CHECK(field_of(effective_training_time({}, time_span{nan})) == "interval");
    CHECK(field_of(step_time({1s, 2, 50}, 50)) == "communication");
    CHECK(field_of(price_of_locality({1s, 0s})) == "scattered_step");
    CHECK(field_of(price_of_locality({1s, 2s}, 8, -1)) == "price");
}

}  // namespace
