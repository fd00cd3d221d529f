// Replicas that are spread over fault domains, and the preferred level.

#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow_gang.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/racks.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_fails;
using support::check_invalid;

gang one_a_rack(std::uint32_t replicas) {
    return {
        .roles = {{.nodes = 2, .slice = 2}}, .replicas = replicas, .replicas_per = {{"rack", 1}}};
}

TEST_CASE("replicas stay apart when they grow, move and are mended") {
    support::cluster state{support::blocks_of({{6, 2, 2}})};
    state.commit("serve", place(state, one_a_rack(2)).value(), {.movable = true}).value();
    const auto roles = [&] { return state.find_job("serve")->roles; };
    const auto rack_of = [&](std::size_t role) {
        return state.tree().leaf_of(roles()[role].nodes[0]);
    };
    REQUIRE(state.free_count(support::rack(state, 'A')) == 6);

    SUBCASE("growth") {
        state.extend("serve", grow(state, roles(), 0, 2).value(), 0).value();
        check_fails(grow(state, roles(), 1, 2), status::impossible, "bonds");
    }
    SUBCASE("a drain") {
        CHECK(plan_defrag(state, drain{{rack_of(0), rack_of(1)}}).status() == status::blocked);
        commit(state, plan_defrag(state, drain{{rack_of(0)}}).value()).value();
    }
    SUBCASE("repair") {
        const auto made =
            plan_repair(state, std::vector{roles()[0].nodes[0], roles()[1].nodes[0]}).value();
        CHECK(made.repairs[0].status == status::blocked);
        commit(state, made).value();
    }
    CHECK(oracle::keeps_replica_caps(state, roles()));
}

TEST_CASE("replicas that share a rack are refused, or reported as damage") {
    support::cluster state{support::blocks_of({{4, 4}})};
    role_list roles = place(state, one_a_rack(2)).value();
    roles[0].nodes = {node_id{0}, node_id{1}};
    roles[1].nodes = {node_id{2}, node_id{3}};
    check_invalid(state.commit("serve", roles), "replicas_per");

    state.adopt({"serve", roles}).value();
    commit(state, plan_repair(state, damaged_slices(state)).value()).value();
    CHECK(support::free_in(state, 'B') == 2);
}

TEST_CASE("more replicas than domains are impossible, on any size of cluster") {
    const cluster state{nvl72(64)};
    CHECK(place(state, one_a_rack(64)));
    check_fails(place(state, one_a_rack(65)), status::impossible, "replicas_per");
    check_invalid(place(state, gang{.roles = {{}}, .replicas_per = {{"feed", 1}}}),
                  "replicas_per: there is no level or grouping 'feed'");
    check_invalid(place(state, {.replicas_per = {{"rack", 1}}}), "the replicas of a gang");
}

TEST_CASE("the answer says how near to its preferred level a job came") {
    const support::cluster state{support::blocks_of({{4, 4}, {4}})};
    const auto reached = [&](std::uint32_t nodes) {
        const auto level = level_reached(
            state.tree(), place(state, {.nodes = nodes, .prefer_within = "rack"}).value());
        return level ? state.tree().name(*level) : "none";
    };
    CHECK(reached(4) == "rack");
    CHECK(reached(8) == "block");
    CHECK(reached(9) == "none");
    check_invalid(place(state, {.within = "rack", .prefer_within = "block"}), "is wider than");
}

TEST_CASE("the preferred level comes before the order of a call") {
    const support::cluster state{support::blocks_of({{2, 2, 2}, {4}})};
    request wanted{.nodes = 6};
    const auto span = [&] {
        return span_of(state.tree(), place(state, wanted, {.order = {"rack"}})->nodes);
    };
    CHECK(span() == std::vector{2U, 2U});
    wanted.prefer_within = "block";
    CHECK(span() == std::vector{1U, 3U});
}

}  // namespace
