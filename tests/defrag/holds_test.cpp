#include <cstdint>
#include <optional>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/job_list.hpp"

namespace {

using namespace rackfit;

constexpr std::int64_t now = 1000;

/// Two racks of two. Job 1 is on node 0, and can go only to node 3, which is held for a period.
cluster one_way_out(std::optional<std::int64_t> duration, period held) {
    cluster state{support::small_racks(1, 2, 2)};
    state.commit(1, {{.duration = duration}, {node_id{0}}}, {.movable = true, .start = now - 10})
        .value();
    state.commit(2, {.nodes = {node_id{2}}}).value();
    state.add_hold({"firmware", {node_id{3}}, held}).value();
    return state;
}

TEST_CASE("a job is moved onto held nodes only if the rest of its stay misses the hold") {
    const request pair{.nodes = 2, .slice = 2};
    const auto outcome = [&](std::optional<std::int64_t> duration, period held,
                             std::optional<std::int64_t> time) {
        cluster state = one_way_out(duration, held);
        const auto plan = plan_defrag(state, pair, {.now = time});
        return plan ? commit(state, *plan, {{9}}).status() : plan.status();
    };
    const period later{now + 100, now + 200};
    CHECK(outcome(110, later, now) == status::ok);
    CHECK(outcome(111, later, now) == status::blocked);
    CHECK(outcome(std::nullopt, later, now) == status::blocked);
    CHECK(outcome(5, later, now) == status::blocked);  // It is overdue.
    CHECK(outcome(110, later, std::nullopt) == status::blocked);
    CHECK(outcome(std::nullopt, {0, now}, now) == status::ok);
}

TEST_CASE("a plan under way keeps a destination whose hold starts later, until then") {
    cluster state = one_way_out(50, {now + 100, now + 200});
    const auto plan = plan_defrag(state, request{.nodes = 2, .slice = 2}, {.now = now}).value();
    auto run = take(state, plan, "room", {{9}}).value();
    CHECK(state.find_hold("room")->during == period{0, now + 100});
    CHECK(place(state, {.duration = 1}, {.now = now}).status() == status::blocked);

    const step move = next_steps(state, run).value().at(0);
    CHECK(next_steps(state, run, now + 60).status() == status::conflict);
    report(state, run, move, step_outcome::done, now + 5).value();
    CHECK(finish(state, run, now + 5));
}

TEST_CASE("the checker judges holds by the plan's time") {
    const cluster state = one_way_out(50, {now + 100, now + 200});
    auto plan = plan_defrag(state, request{.nodes = 2, .slice = 2}, {.now = now}).value();
    CHECK(check(state, plan));
    plan.time.reset();
    CHECK(check(state, plan).error().message() == "the move of job 1: node '3' is held");
}

TEST_CASE("each job of a batch meets holds by its own duration") {
    const cluster state = one_way_out(50, {now + 100, now + 200});
    const batch chosen =
        place_batch(state, {{request{.duration = 50}}, {request{}}}, {.now = now}).value();
    REQUIRE(chosen.value == 2);
    CHECK(chosen.jobs[0][0].nodes[0] == node_id{3});
}

TEST_CASE("a job grows onto held nodes only if the rest of its stay misses the hold") {
    cluster state = one_way_out(50, {now + 100, now + 200});
    const placement running = state.find_job(1)->roles[0];
    CHECK(grow(state, running, 2, {.now = now + 45}).status() ==
          status::blocked);  // It is overdue.
    CHECK(
        state.extend(1, grow(state, running, 2, {.now = now + 30}).value(), 0, {.now = now + 30}));
}

TEST_CASE("a stored plan whose step waits for one that does not exist is invalid") {
    cluster state = one_way_out(50, {now + 100, now + 200});
    auto run =
        take(state, plan_defrag(state, request{.nodes = 2, .slice = 2}, {.now = now}).value(),
             "room")
            .value();
    run.rest.steps[0].after = {7};
    CHECK(next_steps(state, run).status() == status::invalid);
}

TEST_CASE("a job starts, grows, moves and is mended inside a hold that is its own") {
    cluster state{support::small_racks(1, 2, 2)};
    state.add_hold({.name = "team", .nodes = {node_id{1}, node_id{3}}, .owner = "red"}).value();
    state.commit(2, {.nodes = {node_id{2}}}).value();
    request wanted;
    job_terms terms{.movable = true};
    bool is_own = true;
    SUBCASE("by its terms") {
        terms.owner = "red";
    }
    SUBCASE("by its request's owner") {
        wanted.hold_owner = "red";
    }
    SUBCASE("by name") {
        wanted.hold = "team";
    }
    SUBCASE("not if its terms name another owner") {
        wanted.hold_owner = "red";
        terms.owner = "blue";
        is_own = false;
    }
    state.commit(1, {wanted, {node_id{0}}}, terms).value();
    CHECK(place(state, wanted).has_value() == (wanted != request{}));
    CHECK(grow(state, state.find_job(1)->roles[0], 2).has_value() == is_own);
    CHECK((plan_repair(state, node_id{0}).value().repairs[0].status == status::ok) == is_own);
    const auto plan = plan_defrag(state, request{.nodes = 2, .slice = 2, .hold_owner = "red"});
    REQUIRE(plan.has_value() == is_own);
    if (plan) CHECK(commit(state, *plan, {{9}}));
}

}  // namespace
