#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/place.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/topology/edit.hpp>
#include <rackfit/topology/uniform.hpp>

#include "repair/helpers.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::empty_racks;
using support::free_in;
using support::rack_counts;
using support::run_in;
using broken_slices = std::vector<basic_damaged_slice<std::string>>;

broken_slices change(support::cluster& state, const topology& next) {
    auto carried = carry_over(state, next).value();
    state = std::move(carried.cluster);
    return carried.damaged;
}

broken_slices edit(support::cluster& state, const topology_edit& changes) {
    return change(state, edited(state.topology(), changes).value());
}

named_plan mend(support::cluster& state, const broken_slices& broken) {
    auto made = plan_repair(state, broken).value();
    commit(state, made).value();
    return made;
}

/// The same racks and nodes, each rack in the block that `blocks` names for it.
topology regrouped(const support::cluster& state, const names& blocks) {
    const topology& old = state.topology();
    topology_builder builder{{.levels = {{"block"}, {"rack"}, {"node"}}}};
    for (const node_id each : old.tree().nodes()) {
        const domain_id rack = old.tree().leaf_of(each);
        builder.add_path({blocks.at(to_index(rack) - old.tree().leaves().first()), old.label(rack),
                          old.label(each)});
    }
    return std::move(builder).build().value();
}

TEST_CASE("a node that comes back in another rack counts once, there, and breaks its slice") {
    auto state = empty_racks(2);
    run_in(state, "j", 4, 'A');
    run_in(state, "filler", 13, 'A');
    const auto broken = edit(state, {.put = {{"A3", {"block0", "B"}}}});
    CHECK(broken == broken_slices{{.job = "j", .strays = 1}});
    CHECK(free_in(state, 'A') == 1);
    CHECK(free_in(state, 'B') == 18);
    CHECK(racks_of(state, "j") == rack_counts{{'A', 3}, {'B', 1}});

    CHECK(rungs_of(mend(state, broken), "j") == rungs{rung::rack});
    CHECK(ranks(state, "j") == names{"A0", "A1", "A2", "A17"});
    CHECK(free_in(state, 'B') == 19);
}

TEST_CASE("a new level above the racks loses no running usage") {
    support::cluster state{uniform_topology({.levels = {{"rack"}, {"node"}}}, {1, 18}).value()};
    run_in(state, "j", 16, 'A');
    CHECK(change(state, regrouped(state, {"P"})).empty());
    CHECK(place(state, {.nodes = 8, .slice = 8}).status() == status::blocked);
    CHECK(free_in(state, 'A') == 2);
    CHECK(state.release("j"));
    CHECK(free_in(state, 'A') == 18);
    CHECK_FALSE(state.release("j"));
    CHECK(free_in(state, 'A') == 18);
}

TEST_CASE("an edit whose target does not exist changes nothing") {
    auto state = empty_racks(2);
    run_in(state, "j", 4, 'A');
    const auto before = digest(state);
    const auto fault = [&](const topology_edit& changes) {
        return edited(state.topology(), changes).error().message();
    };
    CHECK(fault({.put = {{"A3", {"block0", "Z"}}}}) == "put: there is no domain 'block0/Z'");
    CHECK(fault({.put = {{"A3", {"block0"}}}}) == "node 'A3' must lie in a rack");
    CHECK(fault({.put = {{"A3", {"block0", "B"}}}, .remove = {"A3"}}) ==
          "put: node 'A3' is changed twice");
    CHECK(fault({.add = {{"block9", "C"}}}) == "add: there is no domain 'block9'");
    CHECK(fault({.add = {{"block0", "B"}}}) == "rack 'B' is listed twice");
    CHECK(fault({.remove = {"Z0"}}) == "remove: there is no node 'Z0'");
    CHECK(fault({.rename = {{{"block0", "A"}, "B"}}}) == "rack 'B' is listed twice");
    CHECK(state.topology().label(state.tree().leaf_of(node(state, "A3"))) == "A");
    CHECK(digest(state) == before);
}

TEST_CASE("a slice is bound to its rack, even if that was its block's only one") {
    auto state = empty_racks(1);
    adopt(state, "j", {.nodes = 4, .slice = 4}, {"A0", "A1", "A2", "A3"});
    run_in(state, "filler", 14, 'A');
    topology_edit second_rack{.add = {{"block0", "B"}}};
    for (int number = 0; number < 18; ++number) {
        second_rack.put.push_back({"B" + std::to_string(number), {"block0", "B"}});
    }
    CHECK(edit(state, second_rack).empty());
    CHECK(mended(fail(state, {"A0"}, {.rungs = rung_set::up_to(rung::reclaim)})).empty());
    CHECK(rungs_of(fail(state, {"A0"}), "j") == rungs{rung::move});
    CHECK(racks_of(state, "j") == rack_counts{{'B', 4}});
}

TEST_CASE("a new name for a fabric breaks nothing and loses nothing") {
    auto state = empty_racks(2);
    run_in(state, "j", {.nodes = 8, .slice = 4, .spares = 1, .within = "block"}, "AB", {.cost = 7});
    adopt(state, "borrower", {.borrow = true}, {"A4"});
    state.set_down(node(state, "A0")).value();
    state.set_cordoned(node(state, "A9")).value();
    state.set_tag(node(state, "B9"), "gb300").value();
    state.add_hold({"burn-in", nodes(state, {"B10"})}).value();
    state.set_reserve(2).value();
    const auto before = digest(state);
    CHECK(edit(state, {.rename = {{{"block0"}, "new-uuid"}, {{"block0", "A"}, "7"}}}).empty());
    CHECK(state.topology().path_name(support::rack(state, 'A')) == "new-uuid/7");
    CHECK(digest(state) == before);
    CHECK(state.has_tag(node(state, "B9"), "gb300"));
}

TEST_CASE("ranks whose nodes are removed fall vacant, and no job is lost") {
    auto state = cluster_of({{3, 2, 3}});
    run_in(state, "whole", 2, 'B');
    run_in(state, "part", {.nodes = 2, .slice = 2, .spares = 1}, "A");
    const auto broken = edit(state, {.remove = {"A0", "B0", "B1"}});
    CHECK(broken == broken_slices{{.job = "whole", .lost = 2}, {.job = "part", .lost = 1}});
    CHECK(ranks(state, "whole") == names{"", ""});
    CHECK(mended(mend(state, broken)) == names{"part", "whole"});
    CHECK(ranks(state, "part") == names{"A2", "A1"});
    CHECK(ranks(state, "whole") == names{"C0", "C1"});
}

TEST_CASE("a spare that leaves its rack is let go, and one that stays mends a stray first rank") {
    auto state = cluster_of({{4, 1}});
    run_in(state, "j", {.nodes = 2, .slice = 2, .spares = 2}, "A");
    CHECK(edit(state, {.put = {{"A3", {"block0", "B"}}}}).empty());
    CHECK(spares(state, "j") == names{"A2"});
    run_in(state, "filler", 2, 'B');
    CHECK(rungs_of(mend(state, edit(state, {.put = {{"A0", {"block0", "B"}}}})), "j") ==
          rungs{rung::spare});
    CHECK(ranks(state, "j") == names{"A2", "A1"});
}

TEST_CASE("a spare that would break a limit if it were used is let go") {
    auto state = cluster_of({{3, 1}});
    run_in(state, "j",
           {.nodes = 2, .slice = 2, .spares = 1, .slice_level = "block", .within = "rack"}, "A");
    CHECK(edit(state, {.put = {{"A2", {"block0", "B"}}}}).empty());
    CHECK(spares(state, "j").empty());
}

TEST_CASE("slices whose nodes have traded racks trade them back") {
    auto state = cluster_of({{3, 3}});
    run_in(state, "a", 3, 'A');
    run_in(state, "b", 3, 'B');
    const auto broken = edit(state, {.put = {{"A1", {"block0", "B"}}, {"B1", {"block0", "A"}}}});
    CHECK(mended(mend(state, broken)) == names{"a", "b"});
    CHECK(ranks(state, "a") == names{"A0", "B1", "A2"});
    CHECK(ranks(state, "b") == names{"B0", "A1", "B2"});
}

TEST_CASE("a rack that moves to another block breaks the slices that may not follow it") {
    auto state = cluster_of({{2, 2, 2, 2}});
    request wanted{.nodes = 6, .slice = 2};
    SUBCASE("within") {
        wanted.within = "block";
    }
    SUBCASE("a group") {
        wanted.groups = {{"block", 6}};
    }
    run_in(state, "j", wanted, "ABC");
    const auto broken = change(state, regrouped(state, {"Q", "P", "P", "P"}));
    CHECK(broken == broken_slices{{.job = "j", .misplaced = true}});
    mend(state, broken);
    CHECK(ranks(state, "j") == names{"D0", "D1", "B0", "B1", "C0", "C1"});
}

TEST_CASE("a stray does not make its rack count as one of the job's") {
    auto state = cluster_of({{1, 3}});
    adopt(state, "j", {.nodes = 4, .slice = 2, .within = "rack"}, {"A0", "B0", "B1", "B2"});
    CHECK(rungs_of(mend(state, damaged_slices(state)), "j") == rungs{std::nullopt});
    CHECK(ranks(state, "j") == names{"A0", "B0", "B1", "B2"});
}

TEST_CASE("racks that merge break a spread job") {
    auto state = cluster_of({{1, 1, 1}});
    run_in(state, "j", {.nodes = 2, .spread = true}, "AB");
    mend(state, edit(state, {.put = {{"B0", {"block0", "A"}}}}));
    CHECK(ranks(state, "j") == names{"A0", "C0"});
}

TEST_CASE("a topology that a job or the reserve cannot live on is refused") {
    auto state = cluster_of({{4}});
    SUBCASE("a level is gone") {
        run_in(state, "j", {.within = "block"}, "A");
        const auto flat = uniform_topology({.levels = {{"rack"}, {"node"}}}, {1, 4}).value();
        CHECK(
            carry_over(state, flat)
                .error()
                .message()
                .starts_with("job 'j' cannot be carried over: within: there is no level 'block'"));
    }
    SUBCASE("the racks are too small") {
        state.set_reserve(2).value();
        CHECK(carry_over(state, support::blocks_of({{2}})).status() == status::invalid);
    }
}

TEST_CASE("a node whose rack becomes known takes its payload, and leaves no stand-in behind") {
    basic_topology_builder<std::string, int> builder{{.levels = {{"rack"}, {"node"}}}};
    builder.add_path({"A", "n0"}, 1);
    builder.add_path({std::nullopt, "n1"}, 2);
    const auto next =
        edited(std::move(builder).build().value(), {.put = {{"n1", {"A"}}, {"n2", {"A"}, 3}}})
            .value();
    CHECK(next.tree().leaves().size() == 1);
    CHECK(next.payload(*next.find_node("n1")) == 2);
    CHECK(next.payload(*next.find_node("n2")) == 3);
}

}  // namespace
