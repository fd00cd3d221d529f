#include <vector>

#include <doctest/doctest.h>

#include <rackfit/operate/edit_rules.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/racks.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

TEST_CASE("an edit that the job's nodes break is damage, which a repair mends") {
    support::cluster state{support::blocks_of({{6, 6}, {6}})};
    request rules{.nodes = 4, .slice = 2};
    support::run_in(state, "train", rules, "AA");
    support::run_in(state, "other", 1, 'A');
    state.set_tag(node_id{0}, "old").value();
    std::size_t damaged = 1;

    SUBCASE("a selector") {
        rules.selector.none_of = {"old"};
    }
    SUBCASE("avoid") {
        rules.avoid = {node_id{2}, node_id{3}};
    }
    SUBCASE("spread") {
        rules.spread = true;
    }
    SUBCASE("a cap") {
        rules.nodes_per = {{"rack", 3}};
    }
    SUBCASE("exclusive") {
        rules.exclusive = "rack";
        damaged = 2;
    }
    SUBCASE("a rule that it keeps already") {
        rules.within = "rack";
        damaged = 0;
    }

    const auto damage = edit_rules(state, "train", {&rules, 1}).value();
    CHECK(damage.size() == damaged);
    CHECK(damage == damaged_slices(state));
    commit(state, plan_repair(state, damage).value()).value();

    const placement& role = state.find_job("train")->roles[0];
    CHECK(role.request == rules);
    CHECK(oracle::is_in_shape(state.tree(), role));
    for (const node_id node : role.nodes) CHECK(oracle::is_selected(state, rules, node));
    CHECK(state.is(node_id{4}, node_flag::fenced) == false);
    CHECK(damaged_slices(state).empty());
}

TEST_CASE("an edit lets go of the spares that it refuses, and a bad one changes nothing") {
    support::cluster state{support::blocks_of({{6}})};
    request rules{.nodes = 2, .slice = 2, .spares = 2};
    support::run_in(state, "train", rules, "A");
    rules.avoid = {node_id{3}};
    CHECK(edit_rules(state, "train", {&rules, 1})->empty());
    CHECK(state.is_free(node_id{3}));

    const auto before = *state.find_job("train");
    const auto edit = [&](const request& wanted) {
        return edit_rules(state, "train", {&wanted, 1});
    };
    support::check_invalid(edit({.nodes = 4}), "nodes: ");
    support::check_invalid(edit({.nodes = 2, .within = "row"}), "there is no level 'row'");
    support::check_invalid(edit_rules(state, "nobody", {&rules, 1}), "there is no job");
    CHECK(*state.find_job("train") == before);
}

}  // namespace
