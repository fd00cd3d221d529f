#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/gang.hpp>
#include <rackfit/repair/repair.hpp>

#include "defrag/oracle.hpp"
#include "random_case.hpp"
#include "support/job_list.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

cluster tagged_cluster(support::dice& roll) {
    cluster state{support::random_tree(roll, roll.between(2, 4), roll.between(8, 11), 3)};
    for (const node_id node : state.tree().nodes()) {
        state.set_tag(node, "new", roll.percent(60)).value();
        state.set_tag(node, "hot", roll.percent(30)).value();
        state
            .set_tag(node, "feed=" + std::to_string(roll.below(3)),
                     node == node_id{0} || roll.percent(85))
            .value();
        state.set_down(node, roll.percent(12)).value();
    }
    return state;
}

request any_request(support::dice& roll, const tree& shape) {
    const std::uint32_t slice = roll.between(1, 2);
    request wanted{.nodes = slice * roll.between(1, 4), .slice = slice};
    if (roll.percent(40)) wanted = random_case::any_request(roll, shape);
    wanted.min_nodes.reset();
    wanted.exclusive.clear();
    wanted.balanced = roll.percent(45);
    if (roll.percent(35)) wanted.nodes_per.push_back({"feed", roll.between(1, 3)});
    if (roll.percent(35))
        wanted.nodes_per.push_back({random_case::any_level(roll, shape), roll.between(1, 4)});
    if (roll.percent(45)) wanted.prefer = {{"new", 2}, {"hot", -3}};
    return wanted;
}

/// The span at each level, and then the points, negated.
std::vector<int> merit_of(const cluster& state, const placement& placed) {
    const std::vector<node_id> nodes = oracle::nodes_of(placed);
    std::vector<int> merit;
    for (const level_id level : state.tree().levels())
        merit.push_back(static_cast<int>(
            oracle::domains(state.tree(), nodes, state.tree().name(level)).size()));
    merit.push_back(0);
    for (const node_id node : nodes) {
        for (const auto& [tag, points] : placed.request.prefer)
            merit.back() -= state.has_tag(node, tag) ? points : 0;
    }
    return merit;
}

std::vector<placement> sound_placements(const cluster& state, const request& wanted) {
    auto all = brute_force::all_placements(state, wanted);
    std::erase_if(all, [&](const placement& each) {
        return std::ranges::any_of(oracle::nodes_of(each),
                                   [&](node_id node) { return !state.is_free(node); });
    });
    return all;
}

bool is_valid(const cluster& state, const placement& placed) {
    return oracle::is_in_shape(state.tree(), placed, true) &&
           oracle::keeps_feed_caps(state, placed);
}

TEST_CASE(
    "under caps, balance and preferences, place gives the least span and then the most points") {
    int placed_count = 0;
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        cluster state = tagged_cluster(roll);
        const request wanted = any_request(roll, state.tree());
        const std::vector<placement> all = sound_placements(state, wanted);
        const auto placed = place(state, wanted);
        REQUIRE(placed.has_value() == !all.empty());
        REQUIRE(placed.status() != status::unknown);
        if (!placed) continue;
        ++placed_count;
        REQUIRE(is_valid(state, *placed));
        CHECK(placed->optimal);
        for (const placement& other : all)
            REQUIRE(merit_of(state, *placed) <= merit_of(state, other));

        state.commit(1, *placed).value();
        if (const auto grown = grow(state, *placed, wanted.ranks_per_step())) {
            REQUIRE(is_valid(state, *grown));
            state.extend(1, *grown).value();
        }
        const auto plan = plan_repair(state, placed->nodes[0]).value();
        if (plan.repairs[0].status == status::ok) REQUIRE(is_valid(state, plan.repairs[0].to[0]));
        commit(state, plan).value();
    }
    CHECK(placed_count > 150);
}

TEST_CASE("a gang of two such roles is placed whenever some pair of placements shares no node") {
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state = tagged_cluster(roll);
        const gang wanted{{any_request(roll, state.tree()), any_request(roll, state.tree())}};
        const auto mask_of = [](const placement& each) {
            return brute_force::mask_of(oracle::nodes_of(each));
        };
        const std::vector<placement> seconds = sound_placements(state, wanted.roles[1]);
        const bool fits = std::ranges::any_of(
            sound_placements(state, wanted.roles[0]), [&](const placement& first) {
                return std::ranges::any_of(seconds, [&](const placement& second) {
                    return (mask_of(first) & mask_of(second)) == 0;
                });
            });
        const auto roles = place(state, wanted);
        REQUIRE(roles.has_value() == fits);
        for (const placement& role : roles.value_or({})) REQUIRE(is_valid(state, role));
    }
}

TEST_CASE("on a large cluster the usual cases of each rule are proved without a search") {
    cluster state{nvl72(512)};
    for (const node_id node : state.tree().nodes()) {
        const std::uint32_t rack = to_index(node) / 18;
        state.set_tag(node, "feed=" + std::to_string(rack % 3)).value();
        state.set_tag(node, "new", rack >= 256).value();
    }
    const auto racks_of = [&](const request& wanted) {
        const proposal placed = place(state, wanted, {.budget = {100'000}}).value();
        CHECK(placed.optimal);
        CHECK(is_valid(state, placed));
        return domains_touched(state.tree(), placed.nodes, state.tree().leaf_level());
    };
    CHECK(racks_of({.nodes = 190, .balanced = true}).size() == 11);
    CHECK(racks_of({.nodes = 128, .slice = 4, .nodes_per = {{"rack", 8}}}).size() == 16);
    CHECK(racks_of({.nodes = 96, .slice = 16, .nodes_per = {{"feed", 32}}}).size() == 6);
    CHECK(racks_of({.nodes = 128, .slice = 16, .prefer = {{"new"}}}).front() >=
          state.tree().leaves()[256]);
}

TEST_CASE("a refusal names the rule to blame, and a bad name is invalid") {
    cluster state{support::small_racks(1, 2, 4)};
    for (const std::uint32_t node : {5U, 6U, 7U}) state.set_down(node_id{node}).value();
    support::check_fails(place(state, {.nodes = 5, .balanced = true}), status::blocked,
                         "it would fit if it were not balanced");
    support::check_fails(place(state, {.nodes = 5, .nodes_per = {{"rack", 2}}}), status::impossible,
                         "it would fit but for nodes_per");
    support::check_invalid(place(state, {.nodes_per = {{"power", 2}}}),
                           "nodes_per: there is no level or grouping 'power'");
    support::check_invalid(place(state, {.nodes_per = {{"rack", 2}, {"rack", 3}}}),
                           "nodes_per: 'rack' is given twice");
    support::check_invalid(place(state, {.prefer = {{"a"}, {"a"}}}), "prefer: 'a' is given twice");
}

TEST_CASE("a job that breaks its balance or a cap is damaged, and repair brings it back") {
    cluster state{support::small_racks(1, 3, 4)};
    request wanted{.nodes = 4};
    SUBCASE("balance") {
        wanted.balanced = true;
    }
    SUBCASE("a cap") {
        wanted.nodes_per = {{"rack", 2}};
    }
    const placement lopsided{wanted, {node_id{0}, node_id{1}, node_id{2}, node_id{4}}};
    CHECK(state.commit(1, lopsided).status() == status::invalid);
    state.adopt({1, {lopsided}}).value();
    REQUIRE(damaged_slices(state) ==
            std::vector<damaged_slice>{{.job = 1, .slice = 2, .misplaced = true}});
    commit(state, plan_repair(state, damaged_slices(state)).value()).value();
    CHECK(is_valid(state, state.find_job(1)->roles[0]));
}

}  // namespace
