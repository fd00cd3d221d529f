#include <cstdint>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/earliest.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/job_list.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

/// On two racks of three nodes, it may have only nodes 0, 3 and 5.
request choosy() {
    return {.avoid = {node_id{4}, node_id{1}, node_id{2}}};
}

std::vector<std::uint32_t> numbers_of(const placement& placed) {
    std::vector<std::uint32_t> all;
    for (const node_id node : all_nodes(placed)) all.push_back(to_index(node));
    return all;
}

TEST_CASE("no way of starting a job gives it a node that it avoids") {
    cluster state{support::small_racks(1, 2, 3)};
    request wanted = choosy();
    wanted.spares = 1;
    const std::vector<std::uint32_t> only{3, 5};
    CHECK(numbers_of(place(state, wanted).value()) == only);
    CHECK(numbers_of(place(state, gang{{wanted, {}}}).value()[0]) == only);
    CHECK(numbers_of(place_batch(state, {{request{.nodes = 3}}, {wanted}}).value().jobs[1].at(0)) ==
          only);
    CHECK(numbers_of(earliest(state, wanted).value()) == only);
    CHECK(numbers_of(place(state, {.avoid = {node_id{0}}, .portion = portion{1}}).value()) ==
          std::vector<std::uint32_t>{1});
    CHECK(numbers_of(grow(state, placement{choosy(), {node_id{0}}}, 2).value()) ==
          std::vector<std::uint32_t>{0, 3, 5});
    support::check_fails(state.commit(1, {choosy(), {node_id{1}}}), status::conflict,
                         "node '1' is one that the job avoids");
}

TEST_CASE("a refusal names the avoided nodes, and one that does not exist is invalid") {
    const cluster state{support::small_racks(1, 2, 3)};
    request wanted = choosy();
    wanted.nodes = 4;
    support::check_fails(place(state, wanted), status::impossible, "ruled out: 3 avoided");
    support::check_invalid(place(state, {.avoid = {node_id{6}}}), "avoid: there is no node 6");
}

TEST_CASE("a running job is neither moved nor mended onto a node that it avoids") {
    cluster state{support::small_racks(1, 2, 3)};
    state.commit(1, {choosy(), {node_id{0}}}, {.movable = true}).value();
    state.commit(2, {.nodes = {node_id{3}}}).value();
    CHECK(numbers_of(plan_repair(state, node_id{0}).value().repairs[0].to[0]) ==
          std::vector<std::uint32_t>{5});
    auto plan = plan_defrag(state, request{.nodes = 3, .slice = 3}).value();
    CHECK(numbers_of(plan.steps.at(0).to[0]) == std::vector<std::uint32_t>{5});
    plan.steps[0].to[0].nodes[0] = node_id{4};
    support::check_fails(check(state, plan), status::conflict,
                         "node '4' is one that the job avoids");
}

TEST_CASE("the avoided nodes follow their names to a new topology") {
    cluster state{support::small_racks(1, 2, 3)};
    state.commit(1, {choosy(), {node_id{0}}}).value();
    topology_builder next{state.tree().hierarchy()};
    for (const char* name : {"4", "0", "2"}) next.add_path({"0", "0", name});
    const auto carried = carry_over(state, std::move(next).build().value()).value();
    CHECK(carried.cluster.find_job(1)->roles[0].request.avoid ==
          std::vector{node_id{0}, node_id{2}});
}

}  // namespace
