#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/earliest_gang.hpp>
#include <rackfit/place/grow_gang.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/job_list.hpp"

namespace {

using namespace rackfit;
using numbers = std::vector<std::uint32_t>;

numbers nodes_of(const placement& placed) {
    numbers all;
    for (const node_id node : all_nodes(placed)) all.push_back(to_index(node));
    return all;
}

/// Four racks of four nodes. Job 7 runs on nodes 0 and 1, and pinned jobs on nodes 4 and 8.
cluster three_jobs() {
    cluster state{support::small_racks(1, 4, 4)};
    state.commit(7, {{.nodes = 2, .slice = 2}, {node_id{0}, node_id{1}}}, {.movable = true})
        .value();
    state.commit(1, {.nodes = {node_id{4}}}).value();
    state.commit(2, {.nodes = {node_id{8}}}).value();
    return state;
}

/// Every planner must put a slice of two on the `expected` nodes, once rack 0 is out of use.
void check_every_planner(const auto& policy, const numbers& expected) {
    const request pair{.nodes = 2, .slice = 2};
    cluster state = three_jobs();
    const drain first_rack{{state.tree().leaves()[0]}};
    CHECK(nodes_of(plan_defrag(state, first_rack, policy).value().steps.at(0).to[0]) == expected);

    for (const node_id node : {node_id{2}, node_id{3}}) state.set_down(node).value();
    CHECK(nodes_of(plan_repair(state, {node_id{0}, node_id{1}}, policy).value().repairs[0].to[0]) ==
          expected);
    CHECK(nodes_of(place(state, pair, policy).value()) == expected);
    CHECK(nodes_of(place(state, gang{{pair}}, policy).value()[0]) == expected);
    CHECK(nodes_of(place_batch(state, {{pair}}, policy).value().jobs[0][0]) == expected);
    CHECK(nodes_of(earliest(state, pair, policy).value()) == expected);
    CHECK(nodes_of(earliest(state, gang{{pair}}, policy).value().roles[0]) == expected);
    CHECK(nodes_of(plan_defrag(state, pair, policy).value().placements[0]) == expected);
    const numbers grown = nodes_of(grow(state, state.find_job(7)->roles, 0, 2, policy).value());
    CHECK(numbers(grown.begin() + 2, grown.end()) == expected);
}

constexpr auto last_nodes = [](node_id node) { return -static_cast<int>(to_index(node)); };

TEST_CASE("every planner takes the same filter, node score and domain score") {
    const auto not_five = [](const std::uint64_t*, const request&, node_id node) {
        return node != node_id{5};
    };
    check_every_planner(host_policy<>{}, {5, 6});
    check_every_planner(host_policy{.filter = not_five}, {6, 7});
    check_every_planner(host_policy{.node_score = last_nodes}, {6, 7});
    check_every_planner(host_policy{.domain_score = most_free{}}, {12, 13});
    check_every_planner(host_policy{.node_score = last_nodes, .domain_score = most_free{}},
                        {14, 15});
}

TEST_CASE("the scores reach each role of a gang, and the nodes that mend a slice in place") {
    const cluster state = three_jobs();
    const host_policy policy{.node_score = last_nodes};
    const role_list roles =
        place(state, gang{{{.nodes = 2, .slice = 2}, {.nodes = 3, .slice = 3}}}, policy).value();
    CHECK(nodes_of(roles[0]) == numbers{2, 3});
    CHECK(nodes_of(roles[1]) == numbers{5, 6, 7});
    CHECK(nodes_of(plan_repair(state, node_id{0}, policy).value().repairs[0].to[0]) ==
          numbers{3, 1});
    CHECK(nodes_of(place(state, {.portion = portion{1}}, policy).value()) == numbers{3});
}

TEST_CASE("the filter is told which job it is asked about, and a refusal counts what it refuses") {
    const host_policy policy{.filter = [](const std::uint64_t* job, const request&, node_id node) {
        return job == nullptr ? to_index(node) < 4 : *job != 7 || to_index(node) >= 14;
    }};
    const cluster state = three_jobs();
    const request rack{.nodes = 4, .slice = 4};
    const auto refused = place(state, rack, policy);
    REQUIRE(refused.status() == status::blocked);
    CHECK(refused.error().shortfall()->ruled_out == exclusions{.unselected = 10, .busy = 4});

    const auto plan = plan_defrag(state, rack, policy).value();
    CHECK(nodes_of(plan.placements[0]) == numbers{0, 1, 2, 3});
    CHECK(nodes_of(plan.steps.at(0).to[0]) == numbers{14, 15});
}

TEST_CASE("a job gets no spare that the filter refuses, and does not use one") {
    cluster state{support::small_racks(1, 1, 4)};
    state.commit(1, place(state, {.spares = 1}).value()).value();
    const host_policy policy{.filter = [](const std::uint64_t*, const request&, node_id node) {
        return node == node_id{3};
    }};
    CHECK(plan_repair(state, node_id{0}, policy).value().repairs[0].to[0].nodes[0] == node_id{3});
    commit(state, plan_repair(state, node_id{1}).value()).value();
    CHECK(top_up(state, policy) == std::vector<new_spare>{{1, node_id{3}}});
}

TEST_CASE("a host's own solver needs only the public search, which refuses what does not work") {
    cluster state = three_jobs();
    state.commit(3, {.nodes = {node_id{12}}}, {.movable = true, .cost = 5}).value();
    std::vector<status> answers;
    const auto dearest_first = [&](defrag_search& search) {
        REQUIRE(search.candidates() == 2);
        CHECK(search.roles(1)[0].nodes[0] == node_id{12});
        CHECK(search.cost(1, disruption::move) == 5);
        CHECK_FALSE(search.cost(1, disruption::eviction));
        CHECK_FALSE(search.must_leave(1));
        for (const disturbance each : {disturbance{9}, {1, disruption::eviction}, {1}, {1}})
            answers.push_back(search.propose({&each, 1}));
    };
    const request rack{.nodes = 4, .slice = 4};
    const auto own = plan_defrag(state, rack,
                                 {.solver =
                                      [&](defrag_search& search) {
                                          dearest_first(search);
                                          search.raise_bound(5);
                                      }})
                         .value();
    CHECK(answers == std::vector{status::invalid, status::invalid, status::ok, status::blocked});
    CHECK(own.steps.at(0).job == 3);
    CHECK(plan_defrag(state, rack, {.solver = chain(dearest_first, exact_solver{})}).value().cost ==
          2);
}

}  // namespace
