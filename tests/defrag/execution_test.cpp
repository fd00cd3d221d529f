#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "defrag/fixtures.hpp"
#include "defrag/random_case.hpp"
#include "support/rules_oracle.hpp"

namespace {

using namespace fixtures;

/// `a1` is the cheapest to move out of A; `a2` and `a3` together would do as well.
support::cluster with_a_second_way() {
    auto state = support::racks_with_free({18, 2, 4, 4});
    run_in(state, "a1", 2, 'A', {.movable = true, .cost = 1, .checkpoint = 0, .owner = "team"});
    run_in(state, "a2", 1, 'A', movable);
    run_in(state, "a3", 1, 'A', movable);
    return state;
}

TEST_CASE("a plan is carried out step by step, with its destinations held") {
    auto state = swap_needed();
    auto run = take(state, plan_defrag(state, after_swap, {.now = 50}).value(), "H",
                    {{"waiting", {.checkpoint = 50}}})
                   .value();
    check_fails(report(state, run, run.rest.steps[1], step_outcome::done), status::conflict,
                "no move of job 'a' is due");
    check_fails(finish(state, run), status::conflict, "steps left");
    for (const char* expected : {"stop b", "move a", "resume b"}) {
        CHECK(state.free_count() == 0);
        const auto steps = next_steps(state, run).value();
        REQUIRE(story(steps) == expected);
        report(state, run, steps[0], step_outcome::done).value();
    }
    finish(state, run, 80).value();
    CHECK(state.find_job("waiting")->terms == rackfit::job_terms{.checkpoint = 80, .start = 80});
    CHECK(by_rack(state, state.find_job("waiting")->roles[0].nodes) == rack_counts{{'A', 4}});
    CHECK(state.find_job("b")->terms.last_move == rackfit::move_record{50, 4});
    CHECK(state.holds().empty());
    check_fails(next_steps(state, run), status::conflict, "has ended");
}

TEST_CASE("after a setback the rest is planned again, towards the same rack") {
    auto state = with_a_second_way();
    auto run = take(state, plan_defrag(state, whole_slice).value(), "H").value();
    const auto first = next_steps(state, run).value().at(0);
    REQUIRE(by_rack(state, first.to[0].nodes) == rack_counts{{'B', 2}});
    std::string expected = "move a1";
    SUBCASE("a job declines") {
        report(state, run, first, step_outcome::declined).value();
        expected = "move a2, move a3";
    }
    SUBCASE("a move fails") {
        report(state, run, first, step_outcome::failed).value();
    }
    SUBCASE("a destination fails") {
        state.set_down(first.to[0].nodes[0]).value();
    }
    CHECK(next_steps(state, run).status() == status::conflict);
    replan(state, run).value();
    const auto steps = next_steps(state, run).value();
    CHECK(story(steps) == expected);
    CHECK(steps[0].to != first.to);
    CHECK(by_rack(state, run.rest.placements[0].nodes) == rack_counts{{'A', 16}});
}

TEST_CASE("what has been disturbed counts against the limits of the next plan") {
    auto state = with_a_second_way();
    const rackfit::defrag_options three_moves{.limits = {.moves = 3}};
    const rackfit::request wanted{.nodes = 17, .slice = 17};
    auto run = take(state, plan_defrag(state, wanted, three_moves).value(), "H").value();
    const auto steps = next_steps(state, run).value();
    REQUIRE(story(steps) == "move a1, move a2");
    report(state, run, steps[1], step_outcome::failed).value();
    report(state, run, steps[0], step_outcome::done, 70).value();
    CHECK(state.find_job("a1")->terms.checkpoint == 70);
    const auto before = run;
    check_fails(replan(state, run, {.limits = {.moves = 1}}), status::blocked, "out of budget");
    CHECK(run == before);
    CHECK(replan(state, run, three_moves));
}

TEST_CASE("a refusal to plan again does not say that idle nodes of other racks are shared") {
    auto state = support::racks_with_free({16, 2});
    run_in(state, "a", 2, 'A', movable);
    auto run = take(state, plan_defrag(state, whole_slice).value(), "H").value();
    report(state, run, run.rest.steps.at(0), step_outcome::declined).value();
    CHECK(replan(state, run).error().shortfall().value().ruled_out ==
          rackfit::exclusions{.unselected = 2, .busy = 20});
}

TEST_CASE(
    "a move with no time sets back none of the job's, and an arrival's start is its checkpoint") {
    auto state = support::racks_with_free({16, 2});
    run_in(state, "a", 2, 'A', {.movable = true, .checkpoint = 900, .last_move = {{800, 1}}});
    auto run =
        take(state, plan_defrag(state, whole_slice).value(), "H", {{"big", movable}}).value();
    report(state, run, run.rest.steps.at(0), step_outcome::done).value();
    CHECK(state.find_job("a")->terms.checkpoint == 900);
    CHECK(state.find_job("a")->terms.last_move == rackfit::move_record{800, 2});
    finish(state, run, 950).value();
    CHECK(state.find_job("big")->terms.checkpoint == 950);
}

TEST_CASE("a cost is shown each job just as the cluster has it") {
    const auto state = swap_needed();
    const auto same = swap_needed();  // Reading a job changes how it is kept.
    const auto cost = [&](const auto& job, rackfit::disruption /*how*/) {
        return job == *same.find_job(job.id) ? 1 : 100;
    };
    CHECK(plan_defrag(state, after_swap, cost).value().cost == 2);
}

TEST_CASE("a job that ends by itself needs no step") {
    auto state = swap_needed();
    auto run = take(state, plan_defrag(state, after_swap).value(), "H").value();
    state.release("b");
    const auto steps = next_steps(state, run).value();
    REQUIRE(story(steps) == "move a");
    report(state, run, steps[0], step_outcome::done).value();
    CHECK(finish(state, run));
    CHECK(free_in(state, 'A') == 8);
}

TEST_CASE("a plan is not taken for a job that could not start") {
    auto state = swap_needed();
    const auto made = plan_defrag(state, after_swap).value();
    support::check_invalid(take(state, made, "H", {{"a"}}), "id: 'a' is in use");
    support::check_invalid(take(state, made, "H", {{"new", {.cost = -1}}}), "arrivals[0].cost");
    support::check_invalid(take(state, made, "H", {{"x"}, {"y"}}), "makes room for 1 job");
    const auto for_two = plan_defrag(state, rackfit::room_for{{{}, {}}}).value();
    support::check_invalid(take(state, for_two, "H", {{"x"}, {"x"}}), "'x' is listed twice");
    CHECK(state.holds().empty());
}

TEST_CASE("nobody is moved for a job that has started elsewhere") {
    auto state = with_a_second_way();
    auto run = take(state, plan_defrag(state, whole_slice).value(), "H", {{"big"}}).value();
    state.commit("big", place(state, {}).value()).value();
    check_fails(next_steps(state, run), status::conflict, "'big', which the plan is for");
    check_fails(replan(state, run), status::conflict, "has started elsewhere");
    state.release("big");
    CHECK(next_steps(state, run));
}

TEST_CASE("a move that has become late for a hold is not begun, but is recorded if it was done") {
    auto state = support::racks_with_free({18, 4});
    run_in(state, "a", {.nodes = 4, .slice = 4, .duration = 100}, "A",
           {.movable = true, .start = 0});
    state
        .add_hold({"firmware",
                   state.free_nodes().to_vector(state.tree().nodes(support::rack(state, 'B'))),
                   {200, 300}})
        .value();
    auto run = take(state, plan_defrag(state, whole_slice, {.now = 10}).value(), "H").value();
    const auto step = next_steps(state, run, 50).value().at(0);
    check_fails(next_steps(state, run, 150), status::conflict, "is held");
    report(state, run, step, step_outcome::done, 150).value();
    CHECK(state.find_job("a")->roles == step.to);
}

TEST_CASE("the rack that an exclusive job takes whole is counted, so a hopeless goal is proved") {
    support::cluster state{support::blocks_of({{4, 4}, {4, 4}})};
    run_in(state, "alone", {.exclusive = "rack"}, "A", movable);
    run_in(state, "spared", {.nodes = 2, .spares = 1, .balanced = true}, "BC", movable);
    run_in(state, "pairs", {.nodes = 4, .slice = 2, .balanced = true}, "BC", movable);
    run_in(state, "one", {.avoid = {rackfit::node_id{3}, rackfit::node_id{5}}}, "D", movable);
    const rackfit::request wanted{.nodes = 4, .balanced = true, .avoid = {rackfit::node_id{1}}};
    CHECK(plan_defrag(state, wanted).status() == status::blocked);
}

TEST_CASE("abandoning releases the hold, and hands back the jobs that are stopped") {
    auto state = swap_needed();
    auto run = take(state, plan_defrag(state, after_swap).value(), "H").value();
    report(state, run, next_steps(state, run)->at(0), step_outcome::done).value();
    const auto stopped = abandon(state, run);
    REQUIRE(stopped.size() == 1);
    CHECK(stopped[0].id == "b");
    CHECK(state.free_count() == 8);
}

TEST_CASE("a commit that fails half way changes nothing") {
    rackfit::io::state saved{swap_needed()};
    const std::string before = to_text(saved).value();
    const auto made = plan_defrag(saved.cluster, after_swap).value();
    support::check_invalid(commit(saved.cluster, made, {{"a"}}), "is in use");
    CHECK(to_text(saved).value() == before);
}

TEST_CASE("a saved plan that contradicts itself is refused, with the place") {
    rackfit::io::state saved{swap_needed()};
    saved.plans.push_back(
        take(saved.cluster, plan_defrag(saved.cluster, after_swap).value(), "H").value());
    saved.plans[0].rest.steps[1].after = {2};
    support::check_invalid(rackfit::io::parse(to_text(saved).value()),
                           "plans[0].steps[1].after[0]: must be an earlier step");
    saved.plans[0].rest.steps[1].after = {0};
    saved.plans[0].arrivals = {{"x"}, {"y"}};
    support::check_invalid(rackfit::io::parse(to_text(saved).value()),
                           "plans[0].arrivals: the plan makes room for 1 job");
}

using numbered_state = rackfit::io::basic_state<std::uint64_t>;

rackfit::result<rackfit::defrag_plan, rackfit::refusal> any_plan(
    support::dice& roll, const rackfit::cluster& state, const rackfit::defrag_options& options) {
    if (roll.percent(25))
        return plan_defrag(state, crowded::any_drain(roll, state.tree()), options);
    if (roll.percent(25))
        return plan_defrag(state, rackfit::consolidate{roll.between(2, 4)}, options);
    return plan_defrag(state, crowded::blocked_request(roll, state), options);
}

/// Reports one step, after which a job may end, a node fail, or new work arrive.
void stumble_on(support::dice& roll, numbered_state& host, const std::vector<rackfit::step>& due) {
    const rackfit::step& step = due[roll.below(due.size())];
    const auto setback = roll.one_of({step_outcome::failed, step_outcome::declined});
    const auto noted =
        report(host.cluster, host.plans[0], step, roll.percent(80) ? step_outcome::done : setback);
    REQUIRE_MESSAGE(noted, noted.error().message());
    if (roll.percent(10)) host.cluster.release(roll.below(8));
    if (roll.percent(10)) host.cluster.set_down(rackfit::node_id{roll.below(8)}).value();
    if (const auto placed = place(host.cluster, {}); placed && roll.percent(30)) {
        host.cluster.commit(200 + to_index(placed->nodes[0]), *placed).value();
    }
}

/// Restarts from its saved state before each step. False if it had to give up.
bool see_through(support::dice& roll, numbered_state& host,
                 const rackfit::defrag_options& options) {
    for (;;) {
        numbered_state loaded =
            rackfit::io::parse<std::uint64_t>(to_text(host).value()).value().state;
        REQUIRE(loaded.plans.size() == 1);
        REQUIRE(to_text(loaded).value() == to_text(host).value());
        host = std::move(loaded);
        const auto due = next_steps(host.cluster, host.plans[0]);
        if (due && due->empty()) return true;
        if (due) {
            stumble_on(roll, host, *due);
            continue;
        }
        REQUIRE_MESSAGE(due.status() == status::conflict, due.error().message());
        if (!replan(host.cluster, host.plans[0], options)) return false;
        const auto again = next_steps(host.cluster, host.plans[0]);
        REQUIRE_MESSAGE(again, again.error().message());
    }
}

TEST_CASE("through setbacks and restarts, an execution ends with every job whole and no hold") {
    std::uint32_t finished = 0;
    std::uint32_t abandoned = 0;
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        numbered_state host{crowded::any_cluster(roll)};
        const auto options = crowded::any_options(roll);
        const auto made = any_plan(roll, host.cluster, options);
        if (!made || made->steps.empty()) continue;
        const std::vector<rackfit::arrival> arrivals(made->placements.size(), {100});
        host.plans.push_back(take(host.cluster, *made, "plan", arrivals).value());
        if (see_through(roll, host, options)) {
            CHECK(finish(host.cluster, host.plans[0]));
            CHECK((host.cluster.find_job(100) == nullptr) == arrivals.empty());
            ++finished;
        } else {
            abandon(host.cluster, host.plans[0]);
            ++abandoned;
        }
        CHECK(host.cluster.find_hold("plan") == nullptr);
        for (const auto& job : host.cluster.jobs())
            CHECK(oracle::is_in_shape(host.cluster.tree(), job.roles[0]));
    }
    CHECK(finished > 30);
    CHECK(abandoned > 3);
}

}  // namespace
