// Repair beside holds that have a period.

#include <cstdint>
#include <optional>

#include <doctest/doctest.h>

#include "repair/helpers.hpp"

namespace {

using namespace repair_tests;

TEST_CASE("a job is mended from held nodes only if it will have left them") {
    support::cluster state = cluster_of({{3, 3}});
    rackfit::request wanted{.nodes = 2, .slice = 2, .duration = 100};
    names ranks_then{"A0", "A1"};
    names failed{"A0"};
    rackfit::rung expected = rackfit::rung::rack;
    SUBCASE("in its rack") {}
    SUBCASE("in another rack, which it has to itself") {
        wanted.exclusive = "rack";
        failed = {"A0", "A2"};
        expected = rackfit::rung::move;
    }
    SUBCASE("as a tenant") {
        wanted = {.duration = 100, .portion = {{.cpu = 1}}};
        ranks_then = {"A0"};
        for (const auto each : state.tree().nodes()) state.set_capacity(each, {.cpu = 1}).value();
    }
    adopt(state, "job", wanted, ranks_then, {}, {.start = 0});

    const auto rung_with_hold = [&](std::int64_t from, std::optional<std::int64_t> now) {
        support::cluster held = state;
        const auto all = held.tree().nodes();
        held.add_hold({"firmware", {all.begin(), all.end()}, {from, 1000}}).value();
        return rungs_of(fail(held, nodes(held, failed), {.now = now}), "job").at(0);
    };
    CHECK(rung_with_hold(100, 50) == expected);
    CHECK_FALSE(rung_with_hold(99, 50));
    CHECK_FALSE(rung_with_hold(500, 100));  // It is overdue.
    CHECK_FALSE(rung_with_hold(100, std::nullopt));
}

}  // namespace
