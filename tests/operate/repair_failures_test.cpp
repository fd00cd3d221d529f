#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/operate/repair_failures.hpp>

#include "operate/stopped_job.hpp"

namespace {

using namespace rackfit;
using support::stopped_job;

TEST_CASE_FIXTURE(stopped_job, "a failure is mended and committed, around any stopped job") {
    REQUIRE(plans.front().history.stopped == std::vector<std::string>{"b"});
    SUBCASE("while a job is stopped") {}
    SUBCASE("with no plan under way") {
        abandon(state, plans, "swap").value();
    }
    const auto plan = repair_failures(state, plans, {node("C0"), node("C0")}).value();

    REQUIRE(plan.repairs.size() == 1);
    CHECK(plan.repairs[0].job == "c");
    CHECK(std::vector(plan.failed.begin(), plan.failed.end()) == std::vector{node("C0")});
    CHECK(state.is(node("C0"), node_flag::down));
    CHECK(state.find_job("c")->roles[0].nodes[0] == node("C1"));
    CHECK(damaged_slices(state, plans).empty());
}

TEST_CASE_FIXTURE(stopped_job, "only the jobs on the failed nodes are mended") {
    state.set_down(node("C0")).value();
    CHECK(repair_failures(state, plans, node("A7")).value().repairs.empty());
    CHECK(state.is(node("A7"), node_flag::down));
    CHECK(damaged_slices(state, plans).at(0).job == "c");
}

TEST_CASE_FIXTURE(stopped_job, "a repair that is refused marks no node down") {
    CHECK(repair_failures(state, plans, {node("C0"), node_id{99}}).status() == status::invalid);
    CHECK(repair_failures(state, plans, node("C0"), {.now = -1}).status() == status::invalid);
    CHECK_FALSE(state.is(node("C0"), node_flag::down));
}

}  // namespace
