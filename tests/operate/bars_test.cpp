// What bars a job though it has not asked for that: taints, separate fabrics, and a rule that
// cannot be expressed. Each must hold in every planner.

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_fails;

status repair_of(const support::cluster& state, node_id failed) {
    return plan_repair(state, std::vector{failed}).value().repairs.at(0).status;
}

TEST_CASE("a taint bars every job that does not tolerate it") {
    for (const bool tolerates : {false, true}) {
        support::cluster state{support::blocks_of({{1, 1}})};
        const request wanted{.selector = {.tolerates = {tolerates ? "burn-in" : "other"}}};
        support::run_in(state, "a", wanted, "A", {.movable = true});
        state.set_tag(node_id{1}, "taint=burn-in").value();
        const status expected = tolerates ? status::ok : status::blocked;
        CHECK(place(state, wanted).status() == expected);
        CHECK(grow(state, state.find_job("a")->roles[0], 1).status() == expected);
        CHECK(plan_defrag(state, drain{.nodes = {node_id{0}}}).status() == expected);
        CHECK(repair_of(state, node_id{0}) == expected);
        CHECK(state.commit("b", placement{wanted, {node_id{1}}}).has_value() == tolerates);
    }
}

TEST_CASE("a node is free again with its last taint, and a refusal names them") {
    support::cluster state{support::blocks_of({{1}})};
    for (const char* const tag : {"taint=a", "taint=b"}) state.set_tag(node_id{0}, tag).value();
    check_fails(place(state, request{.selector = {.tolerates = {"a"}}}), status::blocked,
                "1 tainted; the taints are 'b'");
    state.set_tag(node_id{0}, "taint=a", false).value();
    {
        const auto trial = state.transaction();
        state.set_tag(node_id{0}, "taint=b", false).value();
        CHECK(state.free_count() == 1);
    }
    CHECK(state.unavailable() == exclusions{.tainted = 1});
}

TEST_CASE("a job with a rule that cannot be expressed keeps its nodes, and gets no other") {
    auto state = support::empty_racks(2);
    state
        .adopt({"a",
                {placement{{.selector = {.unsupported = "it is odd"}}, {node_id{0}}}},
                {.movable = true}})
        .value();
    CHECK(damaged_slices(state).empty());
    check_fails(grow(state, state.find_job("a")->roles[0], 1), status::blocked, "since it is odd");
    CHECK(plan_defrag(state, drain{.nodes = {node_id{0}}}).status() == status::blocked);
    CHECK(repair_of(state, node_id{0}) == status::blocked);
}

support::cluster two_fabrics() {
    topology_builder builder{{.levels = {{"rack"}, {"node"}}, .disconnected = true}};
    for (const std::string rack : {"A", "B"}) {
        for (const char node : {'0', '1', '2', '3'}) builder.add_path({rack, rack + node});
    }
    return support::cluster{std::move(builder).build().value()};
}

TEST_CASE("no job spans two fabrics") {
    auto state = two_fabrics();
    CHECK(place(state, request{.nodes = 6, .slice = 2}).status() == status::impossible);
    CHECK(place(state, gang{.roles = {{.nodes = 3}, {.nodes = 3}}}).status() == status::impossible);
    CHECK(place(state, request{.nodes = 6, .at_most = {{"rack", max_nodes}}}));
    support::check_invalid(state.commit("a", placement{{.nodes = 2}, {node_id{3}, node_id{4}}}),
                           "more than 1 rack");

    support::run_in(state, "a", {.nodes = 4}, "AAAA", {.movable = true});
    support::run_in(state, "b", 1, 'B');
    CHECK(grow(state, state.find_job("a")->roles[0], 1).status() != status::ok);
    CHECK(repair_of(state, node_id{0}) == status::blocked);
    CHECK(plan_defrag(state, drain{.nodes = {node_id{0}}}).status() == status::blocked);
}

TEST_CASE("consolidation counts the slices of every fabric") {
    auto state = two_fabrics();
    for (const char* const rack : {"A", "B"})
        support::run_in(state, rack, 1, *rack, {.movable = true});
    const auto plan = plan_defrag(state, consolidate{2}).value();
    CHECK(plan.gained == 1);
    CHECK(commit(state, plan));
}

}  // namespace
