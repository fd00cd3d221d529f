#include <string>

#include <doctest/doctest.h>

#include <rackfit/operate/execute.hpp>

#include "operate/stopped_job.hpp"
#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_fails;
using support::run_in;

/// Two plans are under way on four racks of four: "first" clears A of job "a" for job "x", and
/// "second" clears B of job "b" for job "y".
struct two_plans {
    support::cluster state{support::blocks_of({{4, 4, 4, 4}})};
    basic_plan_list<std::string> plans;

    two_plans() {
        run_in(state, "a", 1, 'A', {.movable = true, .cost = 1});
        run_in(state, "b", 1, 'B', {.movable = true, .cost = 2});
        run_in(state, "c", 2, 'C');
        run_in(state, "d", 2, 'D');
        take(state, plans, clear_a_rack(), "first", {{"x"}}).value();
        take(state, plans, clear_a_rack(), "second", {{"y"}}).value();
    }

    [[nodiscard]] basic_defrag_plan<std::string> clear_a_rack() const {
        return plan_defrag(state, {.nodes = 4, .slice = 4}).value();
    }
};

TEST_CASE_FIXTURE(two_plans, "plans under way are listed by age, and found by name") {
    REQUIRE(plans.size() == 2);
    CHECK(find_plan(plans, "first") == &plans.front());
    CHECK(find_plan(plans, "second") == &plans.back());
    CHECK(find_plan(plans, "third") == nullptr);
    CHECK(plans.back().rest.steps.at(0).job == "b");
}

TEST_CASE_FIXTURE(two_plans, "a finished plan leaves the list, and the other goes on") {
    auto& run = *find_plan(plans, "first");
    report(state, run, next_steps(state, run).value().at(0), step_outcome::done).value();
    const auto ended = finish(state, plans, run.name, 70).value();

    CHECK(ended.name == "first");
    CHECK(state.find_job("x")->roles[0].nodes == ended.rest.placements.at(0).nodes);
    CHECK(state.find_job("x")->terms.start == 70);
    REQUIRE(plans.size() == 1);
    CHECK(next_steps(state, plans.front()).value().at(0).job == "b");
}

TEST_CASE_FIXTURE(two_plans, "a call that is refused leaves the list and the holds as they were") {
    const auto before = plans;
    const auto stale = plans.front().rest;
    check_fails(finish(state, plans, "first"), status::conflict, "steps left");
    check_fails(finish(state, plans, "third"), status::invalid, "no plan 'third'");
    check_fails(abandon(state, plans, "third"), status::invalid, "no plan 'third'");
    check_fails(take(state, plans, stale, "second"), status::invalid, "under way already");
    CHECK(take(state, plans, stale, "third").status() == status::conflict);
    CHECK((plans == before));
    CHECK(state.holds().size() == 2);
}

TEST_CASE_FIXTURE(support::stopped_job, "an abandoned plan hands back the job that it stopped") {
    const auto stopped = abandon(state, plans, "swap").value();
    REQUIRE(stopped.size() == 1);
    CHECK(stopped[0].id == "b");
    CHECK(state.find_job("b") == nullptr);
    CHECK(plans.empty());
    CHECK(state.holds().empty());
}

}  // namespace
