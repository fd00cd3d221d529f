#include <optional>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/topology/edit.hpp>

#include "repair/helpers.hpp"
#include "support/job_list.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::rack_counts;
using support::run_in;

const repair_options every_rung{.rungs = rung_set::up_to(rung::shrink)};

names disturbed(const named_plan& made) {
    names ids;
    for (const auto& step : made.steps) {
        if (step.kind != step_kind::resume) ids.push_back(step.job);
    }
    std::ranges::sort(ids);
    return ids;
}

TEST_CASE("a neighbour makes way in the slice's own rack, but only when that is asked for") {
    auto state = cluster_of({{6, 2}});
    run_in(state, "j", 4, 'A');
    run_in(state, "neighbour", 2, 'A', {.movable = true});
    CHECK(mended(fail(state, {"A1"})).empty());

    repair_options options = every_rung;
    options.now = 100;
    const auto made = fail(state, {"A1"}, options);
    CHECK(rungs_of(made, "j") == rungs{rung::defrag});
    CHECK(ranks(state, "j") == names{"A0", "A4", "A2", "A3"});
    CHECK(racks_of(state, "neighbour") == rack_counts{{'B', 2}});
    CHECK(state.find_job("neighbour")->terms.last_move == move_record{100, 2});
}

TEST_CASE("a repair with no time does not set back the checkpoint of a job that makes way") {
    auto state = cluster_of({{6, 2}});
    run_in(state, "j", 4, 'A');
    run_in(state, "neighbour", 2, 'A', {.movable = true, .checkpoint = 900});
    CHECK(rungs_of(fail(state, {"A1"}, every_rung), "j") == rungs{rung::defrag});
    CHECK(state.find_job("neighbour")->terms.checkpoint == 900);
}

TEST_CASE("the cheaper room is made, and a job that makes way can take the survivors' place") {
    auto state = cluster_of({{6, 4, 2}});
    run_in(state, "j", 4, 'A');
    run_in(state, "neighbour", 2, 'A', {.movable = true, .cost = 5});
    run_in(state, "other", 3, 'B', {.movable = true, .cost = 4});
    SUBCASE("elsewhere") {
        CHECK(disturbed(fail(state, {"A0"}, every_rung)) == names{"other"});
        CHECK(racks_of(state, "j") == rack_counts{{'B', 4}});
        CHECK(racks_of(state, "other") == rack_counts{{'A', 3}});
    }
    SUBCASE("at home, by the caller's own costs") {
        const auto made = plan_repair(state, {node(state, "A0")}, node_cost{}, every_rung).value();
        CHECK(disturbed(made) == names{"neighbour"});
    }
}

TEST_CASE("room is made under the damaged job's own rules") {
    auto state = cluster_of({{2, 4, 2}, {2, 1, 1}});
    run_in(state, "j", {.nodes = 4, .slice = 2, .spread = true, .within = "block"}, "AB");
    run_in(state, "beside", 1, 'B', {.movable = true, .cost = 1});
    run_in(state, "allowed", 1, 'C', {.movable = true, .cost = 9});
    run_in(state, "abroad", 1, 'D', {.movable = true, .cost = 1});
    CHECK(disturbed(fail_racks(state, "A", every_rung)) == names{"allowed"});
    CHECK(racks_of(state, "j") == rack_counts{{'B', 2}, {'C', 2}});
}

TEST_CASE("nobody is moved in vain, or beyond the limits of the whole repair") {
    auto state = cluster_of({{3, 3, 1, 1}});
    request wanted{.nodes = 4, .slice = 2};
    SUBCASE("a rigid job") {}
    SUBCASE("an elastic one") {
        wanted.min_nodes = 2;
    }
    run_in(state, "j", wanted, "AB");
    run_in(state, "a", 1, 'A', {.movable = true});
    run_in(state, "b", 1, 'B', {.movable = true});
    const auto failed = nodes(state, {"A0", "B0"});
    const auto unlimited = plan_repair(state, failed, every_rung).value();
    CHECK(rungs_of(unlimited, "j") == rungs{rung::defrag, rung::defrag});
    CHECK(unlimited.steps.at(1).after == std::vector<std::uint32_t>{0});

    repair_options options = every_rung;
    options.limits.moves = 1;
    const auto limited = fail(state, failed, options);
    CHECK(limited.steps.size() == (wanted.min_nodes ? 1 : 0));
    CHECK(mended(limited).size() == limited.steps.size());
}

TEST_CASE("a repair may evict less important work, and is void if that has been pinned since") {
    auto state = cluster_of({{3}});
    run_in(state, "j", 2, 'A', {.priority = 1});
    run_in(state, "low", 1, 'A', {.movable = true});
    repair_options options = every_rung;
    CHECK(mended(plan_repair(state, {node(state, "A0")}, options).value()).empty());
    options.evict_below = 1;
    const auto made = plan_repair(state, {node(state, "A0")}, options).value();
    auto pinned = state;
    pinned.set_terms("low", {}).value();
    CHECK(commit(pinned, made).status() == status::conflict);
    commit(state, made).value();
    CHECK(state.find_job("low") == nullptr);
    CHECK(ranks(state, "j") == names{"A2", "A1"});
}

TEST_CASE("a job can be evicted after one of its nodes was removed") {
    auto old = support::empty_racks(1);
    run_in(old, "j", 8, 'A', {.movable = true});
    auto state =
        carry_over(old, edited(old.topology(), {.remove = {"A3"}}).value()).value().cluster;
    const defrag_options evicting{.evict_below = 1};
    CHECK(plan_defrag(state, {.nodes = 18, .slice = 18}, evicting).status() == status::impossible);
    CHECK(state.find_job("j") != nullptr);

    commit(state, plan_defrag(state, {.nodes = 16, .slice = 16}, evicting).value(), {{"new"}})
        .value();
    CHECK(state.find_job("j") == nullptr);
    CHECK(support::free_in(state, 'A') == 1);
}

TEST_CASE("a plan under way is carried over, derailed or abandoned, as the change demands") {
    auto state = cluster_of({{1, 4, 2, 2}});
    run_in(state, "pinned", 1, 'A');
    run_in(state, "j", 2, 'B', {.movable = true});
    const auto run =
        take(state, plan_defrag(state, {.nodes = 4, .slice = 4}).value(), "room", {{"new"}})
            .value();
    const auto without = [&](const std::string& name) {
        return carry_over(state, edited(state.topology(), {.remove = {name}}).value(), {run})
            .value();
    };
    SUBCASE("another node is removed") {
        auto carried = without("A0");
        auto& next = carried.plans.at(0);
        const auto step = next_steps(carried.cluster, next).value().at(0);
        report(carried.cluster, next, step, step_outcome::done).value();
        finish(carried.cluster, next).value();
        CHECK(ranks(carried.cluster, "new") == names{"B0", "B1", "B2", "B3"});
    }
    SUBCASE("a destination is") {
        auto carried = without("C0");
        auto& next = carried.plans.at(0);
        CHECK(next_steps(carried.cluster, next).status() == status::conflict);
        replan(carried.cluster, next).value();
        CHECK(names_of(carried.cluster, next.rest.steps.at(0).to[0].nodes) == names{"D0", "D1"});
    }
    SUBCASE("a node of the target is") {
        const auto carried = without("B3");
        CHECK(carried.abandoned == names{"room"});
        CHECK(carried.cluster.holds().empty());
    }
}

TEST_CASE("a reserve that a failure has used up is room for a slice that must move") {
    rackfit::cluster state{support::small_racks(1, 2, 3)};
    const auto node = [](std::uint32_t number) { return rackfit::node_id{number}; };
    state.commit(1, {{.nodes = 2, .slice = 2}, {node(0), node(1)}}).value();
    state.set_reserve(1).value();
    const std::vector failed{node(0), node(1), node(3)};
    const auto plan =
        plan_repair(state, failed, {.rungs = rackfit::rung_set::up_to(rackfit::rung::defrag)})
            .value();
    CHECK(plan.repairs[0].to[0].nodes == rackfit::node_list{node(4), node(5)});
    CHECK(commit(state, plan));
}

}  // namespace
