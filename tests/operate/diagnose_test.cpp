#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/operate/diagnose.hpp>

#include "defrag/fixtures.hpp"
#include "defrag/random_case.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;

/// "within, nodes=8".
template <key JobId>
std::string changes_in(const basic_diagnosis<JobId>& found) {
    std::string told;
    for (const request_change& each : found.changes)
        told += (told.empty() ? "" : ", ") + each.field +
                (each.value ? "=" + std::to_string(*each.value) : "");
    return told;
}

TEST_CASE("a job that lacks a whole slice is shown each way to start") {
    auto state = support::racks_with_free({18, 18, 12});
    run_in(state, "cheap", {.nodes = 3, .slice = 3, .duration = 5000}, "A",
           {.movable = true, .priority = 2, .start = 0});
    run_in(state, "lowly", {.nodes = 4, .slice = 4, .duration = 900}, "B",
           {.movable = true, .start = 0});
    const auto found = diagnose(state, gang{{whole_slice}}, {.evict_below = 1, .now = 100}).value();
    CHECK(found.refused->shortfall()->largest_slice == 15);
    REQUIRE(found.misses.size() == 3);
    CHECK(found.misses[0] == near_miss{support::rack(state, 'A'), 1, "rack", 0});
    CHECK(found.misses[2].short_by == 4);
    CHECK(found.start->during.from == 900);
    CHECK(story(found.moves->steps) == "move cheap");
    CHECK(story(found.evictions->steps) == "evict lowly");
    CHECK(changes_in(found) == "slice=8, nodes_and_slice=15");
}

TEST_CASE("the rule that binds comes first, and the size last") {
    support::cluster state{support::blocks_of({{8, 8}, {8, 8}})};
    run_in(state, "a", 8, 'A');
    run_in(state, "c", 8, 'C');
    const auto changes = [&](const gang& wanted) {
        return changes_in(diagnose(state, wanted).value());
    };
    CHECK(changes({{{.nodes = 12, .slice = 4, .within = "block"}}}) == "within, nodes=8");
    CHECK(changes({{{.nodes = 12, .slice = 6, .spares = 5}}}) == "spares=2");
    CHECK(changes({{{.nodes = 20}}}) == "nodes=16");
    CHECK(changes({{{.nodes = 23, .slice = 23}}}) == "nodes_and_slice=8");
    CHECK(diagnose(state, gang{{{.nodes = 24, .slice = 8, .within = "rack"}}})->binding ==
          "within");
    CHECK(changes({{{.nodes = 2, .slice = 2}, {.nodes = 3, .slice = 3}}, 5}) ==
          "replicas=3, nodes_and_slice=1");
    CHECK_FALSE(diagnose(state, gang{{{.nodes = 16}}})->refused);
    support::check_invalid(diagnose(state, gang{{{.nodes = 3, .slice = 2}}}), "slice");
}

TEST_CASE("every change that is offered fits, and every plan works") {
    int offered = 0;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state = crowded::any_cluster(roll);
        const auto found =
            diagnose(state, gang{{crowded::blocked_request(roll, state)}}, {.evict_below = 2})
                .value();
        for (const request_change& each : found.changes)
            CHECK(place(state, each.wanted.roles.front()));
        if (found.moves) CHECK(check(state, *found.moves, {}));
        if (found.evictions)
            CHECK(check(state, *found.evictions, {.evict_only = true, .evict_below = 2}));
        offered += found.changes.empty() ? 0 : 1;
    }
    CHECK(offered > 30);
}

}  // namespace
