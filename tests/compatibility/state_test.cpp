// The state that 1.0.0 saved has every field of format 1. Each must still mean what it did.

#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "released_state.hpp"

namespace {

using namespace rackfit;

TEST_CASE("the nodes and jobs in a state of 1.0.0 keep their meaning") {
    const auto cluster = io::parse(released::state_1_0).value().state.cluster;
    const auto node = [&](const char* name) { return cluster.topology().find_node(name).value(); };
    const tree& shape = cluster.tree();
    CHECK(shape.hierarchy() ==
          hierarchy{{{"block", 50}, {"rack", 1800}, {"node", 1800}}, "rack", 25, 4});
    CHECK(shape.leaves().size() == 10);
    CHECK(shape.is_unknown(shape.leaf_of(node("x1"))));
    CHECK(cluster.is(node("a6"), node_flag::down));
    CHECK(cluster.is(node("b6"), node_flag::cordoned));
    CHECK(cluster.has_tag(node("x1"), "slow"));
    CHECK(cluster.reserve() == 1);
    CHECK(cluster.free_count() == 3);
    CHECK(cluster.capacity(node("c5")) ==
          node_capacity{8, 96'000, std::int64_t{1} << 52, {{"adapter", 4}}});
    CHECK(cluster.find_hold("firmware")->during == period{90'000, 93'600});

    const auto& train = *cluster.find_job("train");
    CHECK(train.roles[0] ==
          placement{.request = {.nodes = 4,
                                .slice = 2,
                                .spares = 1,
                                .spread = true,
                                .min_nodes = 4,
                                .duration = 7200,
                                .slice_level = "rack",
                                .within = "block",
                                .at_most = {{"rack", 2}},
                                .groups = {{"block", 4}},
                                .selector = {{"partition=train"}, {"gb200", "gb300"}, {"slow"}}},
                    .nodes = {node("a2"), node("a1"), node("b1"), node("b2")},
                    .spares = {node("a3"), node("b3")}});
    CHECK(train.terms == job_terms{.movable = true,
                                   .priority = -7,
                                   .cost = std::int64_t{1} << 40,
                                   .checkpoint = 900,
                                   .restart = 60,
                                   .owner = "vision",
                                   .last_move = move_record{800, 5},
                                   .start = 100});
    CHECK(cluster.is_borrowing(node("a3")));
    CHECK(cluster.is(node("d3"), node_flag::fenced));
    const placement& role = cluster.find_job("serve")->roles[1];
    CHECK(role.nodes[1] == no_node);
    CHECK(role.request.bonds.at(0) == bond{0, "block", 1});
    const placement& tenant = cluster.find_job("notebook")->roles[0];
    CHECK(tenant.gpus.at(0) == 0b100'0010);
    CHECK(tenant.request.portion == portion{2, 500, 8000, 64, {{"adapter", 1}}});
}

TEST_CASE("the plans in a state of 1.0.0 keep their meaning") {
    const auto plans = io::parse(released::state_1_0).value().state.plans;
    const auto& room = plans.at(0).rest;
    CHECK(room.is_gang);
    CHECK(room.placements.size() == 2);
    CHECK(!room.optimal);
    CHECK(room.time == 1000);
    CHECK(room.cost == 11);
    CHECK(room.lower_bound == 9);
    CHECK(room.wave_count() == 3);
    CHECK(room.steps.at(3).kind == step_kind::resume);
    CHECK(room.steps[3].after == std::vector{1U, 2U});
    CHECK(plans[0].arrivals.at(0).id == "waiting");
    CHECK(plans[0].arrivals[0].terms.priority == 3);
    const auto& steps = plans.at(1).rest.steps;
    CHECK(steps.at(0).from.size() == 2);
    CHECK(steps.at(1).to[0].gpus.at(0) == 0b11);
    CHECK(steps.at(2).to[0].spares.size() == 2);
    const auto& past = plans.at(1).history;
    CHECK(past.stopped.at(0) == "halted");
    CHECK(past.exempt.at(0) == "alone");
    CHECK(past.avoided.size() == 1);
    CHECK(past.paid.at(0).owner == "speech");
    CHECK(plans[1].derailed);
    CHECK(plans[1].rest.drained.size() == 1);
    CHECK(plans.at(2).rest.gained == 1);
    CHECK(plans[2].rest.opened.nodes.size() == 2);
}

}  // namespace
