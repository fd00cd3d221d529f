#include <cstdint>
#include <set>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/rackfit.hpp>

#include "defrag/fixtures.hpp"

namespace {

using namespace fixtures;

TEST_CASE("victims come from one rack, and are as few as will do") {
    const auto evicted_with = [](bool a1_movable, bool b1_movable) {
        auto state = support::racks_with_free({18, 18});
        run_in(state, "a1", 4, 'A', {.movable = a1_movable});
        run_in(state, "a2", 2, 'A', movable);
        run_in(state, "b1", 8, 'B', {.movable = b1_movable});
        return plan_defrag(state, whole_slice, rackfit::node_cost{1}, evict_only);
    };
    CHECK(disturbed(evicted_with(true, true).value()) == names{"a1"});
    CHECK(disturbed(evicted_with(false, true).value()) == names{"b1"});
    check_fails(evicted_with(false, false), status::blocked,
                "rack 0 is 2 nodes short; the largest slice that fits is 14");
    check_fails(evicted_with(false, false), status::blocked,
                "job 'a1' has 4 nodes there and is pinned");
}

TEST_CASE("preemption looks at a full rack, although the fleet has room in total") {
    auto state = support::racks_with_free({18, 9, 9});
    for (int i = 0; i < 18; ++i) run_in(state, "small" + std::to_string(i), 1, 'A', movable);
    const auto made = plan_defrag(state, whole_slice, evict_only).value();
    CHECK(made.steps.size() == 16);
    CHECK(made.wave_count() == 1);
    CHECK(by_rack(state, made.placements[0].nodes) == rack_counts{{'A', 16}});
}

TEST_CASE("a waiting preemptor keeps its rack, and the freed nodes are guarded") {
    auto state = support::racks_with_free({18, 18});
    run_in(state, "a", 8, 'A', {.movable = true, .cost = 100});
    run_in(state, "b1", 8, 'B', movable);
    run_in(state, "b2", 8, 'B', movable);
    auto run = take(state, plan_defrag(state, whole_slice, evict_only).value(), "H").value();
    report(state, run, next_steps(state, run).value().front(), step_outcome::done).value();

    state.set_terms("a", {.movable = true, .cost = 1}).value();
    const auto newcomer = place(state, {.nodes = 8, .slice = 8}).value();
    CHECK(by_rack(state, newcomer.nodes) == rack_counts{{'A', 8}});
    replan(state, run, evict_only).value();
    CHECK(disturbed(run.rest) == names{"b2"});
    CHECK(by_rack(state, run.rest.placements[0].nodes) == rack_counts{{'B', 16}});
}

TEST_CASE("a hopeless request is proved so without a search, and a search cut short says unknown") {
    rackfit::cluster state{rackfit::nvl72(4000)};
    const rackfit::tree& shape = state.tree();
    for (const auto rack : shape.leaves()) {
        const auto nodes = shape.nodes(rack);
        const auto split = nodes.begin() + 3;
        state.commit(nodes.first(), {{.nodes = 3}, {nodes.begin(), split}}).value();
        state.commit(nodes.first() + 1, {{.nodes = 15}, {split, nodes.end()}}, movable).value();
    }
    const rackfit::defrag_options no_work{.evict_below = 1, .budget = {.work = 0}};
    const auto refused = plan_defrag(state, whole_slice, no_work);
    REQUIRE(refused.status() == status::blocked);
    CHECK(refused.error().shortfall()->largest_slice == 15);
    CHECK(plan_defrag(state, {.nodes = 15, .slice = 15}, no_work).status() == status::unknown);
}

TEST_CASE("an owner's replicas move one at a time, and only within the hour's budget") {
    auto state = support::racks_with_free({18, 6, 2});
    for (const char* id : {"s1", "s2", "s3"})
        run_in(state, id, 2, 'A', {.movable = true, .owner = "S"});
    const rackfit::drain empty_a{.domains = {support::rack(state, 'A')}};
    const auto made = plan_defrag(state, empty_a, {.limits = {.per_owner_at_once = 1}}).value();
    REQUIRE(made.wave_count() == 3);
    CHECK(made.steps[1].after == std::vector{0U});
    CHECK(made.steps[2].after == std::vector{1U});
    CHECK(plan_defrag(state, empty_a)->wave_count() == 1);

    run_in(state, "moved", 2, 'C', {.last_move = {{.time = 1000, .cost = 2}}});
    rackfit::defrag_options hourly{.limits = {.moves = 3, .window = 3600}, .now = 4599};
    check_fails(plan_defrag(state, empty_a, hourly), status::blocked,
                "the goal is out of budget: with no limits, a plan disturbs 3 jobs");
    hourly.now = 4600;
    CHECK(plan_defrag(state, empty_a, hourly));
}

TEST_CASE("consolidation knows where a job is eligible, and is not undone") {
    const auto with_b_wanting = [](const rackfit::selector& rule) {
        auto state = support::empty_racks(2);
        for (const auto node : state.tree().nodes())
            state.set_tag(node, to_index(node) < 18 ? "A" : "B").value();
        run_in(state, "a", {.nodes = 6, .slice = 6, .selector = {.all_of = {"A"}}}, "A",
               {.movable = true, .cost = 1});
        run_in(state, "b", {.nodes = 6, .slice = 6, .selector = rule}, "B", movable);
        return state;
    };
    auto state = with_b_wanting({});
    const auto made = plan_defrag(state, rackfit::consolidate{18}).value();
    CHECK(disturbed(made) == names{"b"});
    commit(state, made).value();
    CHECK(free_in(state, 'B') == 18);
    CHECK(plan_defrag(state, rackfit::consolidate{18})->steps.empty());
    CHECK(plan_defrag(with_b_wanting({.none_of = {"A"}}), rackfit::consolidate{18})->steps.empty());
}

TEST_CASE("a plan whose target has been taken is refused before anything stops") {
    auto state = support::racks_with_free({18, 4, 3});
    run_in(state, "a", 4, 'A', movable);
    const auto made = plan_defrag(state, whole_slice).value();
    SUBCASE("work lands on the target") {
        run_in(state, "late", 3, 'A');
        check_fails(take(state, made, "H"), status::conflict,
                    "the target: node 'A4' belongs to job 'late'");
        CHECK(state.holds().empty());
    }
    SUBCASE("work lands elsewhere") {
        run_in(state, "late", 3, 'C');
        CHECK(take(state, made, "H"));
    }
}

}  // namespace
