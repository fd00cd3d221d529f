// Faults that other schedulers have had.

#include <string>
#include <utility>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::by_rack;
using support::rack_counts;
using support::racks_with_free;

TEST_CASE("cliques with one number in two fabrics are two racks") {
    topology_builder builder{{.levels = {{"fabric"}, {"clique"}, {"node"}}}};
    for (int node = 0; node < 18; ++node) {
        builder.add_path({node < 9 ? "u1" : "u2", "7", std::to_string(node)});
    }
    const auto placed = place(cluster{std::move(builder).build().value()}, {16, 16});
    REQUIRE(placed.status() == status::impossible);
    CHECK(placed.error().shortfall()->largest_slice == 9);
}

TEST_CASE("nodes with no rack label never make a slice, but run jobs that need no locality") {
    topology_builder builder{{.levels = {{"rack"}, {"node"}}}};
    for (const char* node : {"a", "b", "c"}) builder.add_path({"A", node});
    for (const char* node : {"v", "w", "x", "y", "z"}) builder.add_path({std::nullopt, node});
    const cluster state{std::move(builder).build().value()};

    support::check_fails(place(state, {4, 4}), status::impossible, "5 in no known domain");
    CHECK(place(state, {.nodes = 6}).status() == status::ok);
}

TEST_CASE("slices are equal even where uneven groups would fill fewer racks") {
    const auto state = racks_with_free({18, 18, 13});
    CHECK(by_rack(state, place(state, {.nodes = 36, .slice = 12, .spread = true}).value().nodes) ==
          rack_counts{{'A', 12}, {'B', 12}, {'C', 12}});
    support::check_fails(place(state, {48, 16}), status::blocked, "2 of 3 slices fit");
}

TEST_CASE("a job that overflows one rack still takes the fewest") {
    const auto state = racks_with_free({3, 3, 3});
    CHECK(by_rack(state, place(state, {.nodes = 6}).value().nodes).size() == 2);
}

TEST_CASE("a job that must lie in one rack grows only there") {
    auto state = racks_with_free({10, 18});
    const placement running = place(state, {.nodes = 8, .within = "rack"}).value();
    state.commit("J", running).value();

    support::check_fails(grow(state, running, 4), status::blocked, "rack 0 is 2 nodes short");
    const placement grown = grow(state, running, 2).value();
    CHECK(by_rack(state, grown.nodes) == rack_counts{{'A', 10}});
    CHECK(std::equal(running.nodes.begin(), running.nodes.end(), grown.nodes.begin()));
}

TEST_CASE("a node that goes silent and answers again is its job's all along") {
    auto state = support::empty_racks(1);
    support::run_in(state, "J", 16, 'A');
    for (const bool silent : {true, false}) {
        state.set_down(node_id{3}, silent).value();
        CHECK(place(state, {3, 3}).status() == status::blocked);
        CHECK(state.job_on(node_id{3}) == state.find_job("J"));
    }
}

TEST_CASE("ranks do not interleave across racks when host names do") {
    topology_builder builder{{.levels = {{"rack"}, {"node"}}}};
    for (int host = 1; host <= 8; ++host) {
        builder.add_path({host % 2 == 1 ? "A" : "B", std::to_string(host)});
    }
    const cluster state{std::move(builder).build().value()};
    std::string hosts;
    for (const node_id node : place(state, {8, 4}).value().nodes) {
        hosts += state.topology().label(node);
    }
    CHECK(hosts == "13572468");
}

TEST_CASE("sizes of zero, and slices that do not divide the job, are invalid") {
    const auto state = support::empty_racks(1);
    support::check_invalid(place(state, {0, 16}), "nodes: must be at least 1");
    support::check_invalid(place(state, {1, 0}), "slice: must be at least 1");
    support::check_invalid(place(state, {10, 4}), "10 is not a multiple of the slice, 4");
}

}  // namespace
