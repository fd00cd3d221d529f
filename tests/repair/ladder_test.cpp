#include <optional>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/place/place.hpp>
#include <rackfit/topology/presets.hpp>

#include "repair/helpers.hpp"
#include "support/rules_oracle.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::empty_racks;
using support::free_in;
using support::rack_counts;
using support::run_in;

TEST_CASE("a spare takes the failed rank, and no other rank changes") {
    auto state = empty_racks(1);
    adopt(state, "j", {.nodes = 4, .slice = 4, .spares = 1}, {"A5", "A6", "A7", "A8"}, {"A1"});
    CHECK(rungs_of(fail(state, {"A6"}), "j") == rungs{rung::spare});
    CHECK(ranks(state, "j") == names{"A5", "A1", "A7", "A8"});
    CHECK(spares(state, "j").empty());
    CHECK(state.is(node(state, "A6"), node_flag::down));
    CHECK(state.job_on(node(state, "A6")) == nullptr);
}

TEST_CASE("one slice is mended in place, another moves alone, and a third is untouched") {
    auto state = empty_racks(4);
    run_in(state, "j", {.nodes = 48, .slice = 16}, "ABC");
    run_in(state, "filler", 2, 'A');
    const names before = ranks(state, "j");
    CHECK(rungs_of(fail(state, {"A3", "B0", "B9"}), "j") == rungs{rung::move, rung::rack});
    const names after = ranks(state, "j");
    CHECK(racks_of(state, "j") == rack_counts{{'B', 16}, {'C', 16}, {'D', 16}});
    for (std::size_t rank = 16; rank < 48; ++rank) {
        CHECK((after[rank] == before[rank]) == (rank != 16 && rank != 25));
    }
    CHECK(free_in(state, 'A') == 15);
}

TEST_CASE("of a repair and a placement that want one node, the second to commit is a conflict") {
    auto state = empty_racks(1);
    run_in(state, "j", 17, 'A');
    const auto repair = plan_repair(state, {node(state, "A0")}).value();
    const auto placed = place(state, {.nodes = 1}).value();

    auto other = state;
    commit(state, repair).value();
    const auto repaired = digest(state);
    CHECK(state.commit("new", placed).status() == status::conflict);
    CHECK(digest(state) == repaired);

    other.commit("new", placed).value();
    const auto committed = digest(other);
    CHECK(commit(other, repair).status() == status::conflict);
    CHECK(digest(other) == committed);
}

TEST_CASE("a plan is voided by what it relies on, and by nothing else") {
    auto state = empty_racks(2);
    run_in(state, "j", {.nodes = 4, .slice = 4, .spares = 1}, "A");
    const auto repair = plan_repair(state, {node(state, "A0")}).value();
    SUBCASE("the spare has failed") {
        state.set_down(node(state, "A4")).value();
        CHECK(commit(state, repair).error().message() == "node 'A4' is down");
    }
    SUBCASE("the spare has been lent") {
        adopt(state, "borrower", {.borrow = true}, {"A4"});
        CHECK(commit(state, repair).status() == status::conflict);
    }
    SUBCASE("the job has ended") {
        state.release("j");
        CHECK(commit(state, repair).status() == status::conflict);
    }
    SUBCASE("it has been applied") {
        commit(state, repair).value();
        CHECK(commit(state, repair).error().message() == "job 'j' has changed");
    }
    SUBCASE("other nodes have changed") {
        run_in(state, "new", 13, 'A');
        state.set_down(node(state, "B0")).value();
        CHECK(commit(state, repair).has_value());
    }
}

TEST_CASE("a node that does not exist is invalid") {
    CHECK(plan_repair(empty_racks(1), {node_id{18}}).status() == status::invalid);
}

TEST_CASE("failures climb from the spare to the reserve, a free node, a lent spare and a move") {
    auto state = cluster_of({{8, 8}});
    state.set_reserve(1).value();
    adopt(state, "j", {.nodes = 4, .slice = 4, .spares = 2}, {"A0", "A1", "A2", "A3"},
          {"A4", "A5"});
    adopt(state, "borrower", {.borrow = true}, {"A4"});
    CHECK(rungs_of(fail(state, {"A0"}), "j") == rungs{rung::spare});
    CHECK(ranks(state, "j")[0] == "A5");
    state.set_reserve(2).value();
    CHECK(rungs_of(fail(state, {"A1"}), "j") == rungs{rung::rack});
    CHECK(ranks(state, "j")[1] == "A7");
    CHECK(rungs_of(fail(state, {"A2"}), "j") == rungs{rung::rack});
    CHECK(state.find_job("borrower") != nullptr);

    const auto reclaimed = fail(state, {"A3"});
    CHECK(rungs_of(reclaimed, "j") == rungs{rung::reclaim});
    CHECK(reclaimed.reclaimed_from.at(0).id == "borrower");
    CHECK(state.find_job("borrower") == nullptr);
    CHECK(ranks(state, "j") == names{"A5", "A7", "A6", "A4"});

    CHECK(rungs_of(fail(state, {"A4"}), "j") == rungs{rung::move});
    CHECK(ranks(state, "j") == names{"B0", "B1", "B2", "B3"});
    CHECK(spares(state, "j") == names{"B4", "B5"});
}

TEST_CASE("a reserve of two lets slices of 16 or 8 survive two failures") {
    for (const std::uint32_t slice : {16U, 8U}) {
        auto state = empty_racks(1);
        state.set_reserve(2).value();
        state.commit("j", place(state, {.nodes = 16, .slice = slice}).value()).value();
        CHECK(mended(fail(state, {"A0"})) == names{"j"});
        CHECK(mended(fail(state, {"A15"})) == names{"j"});
        CHECK(mended(fail(state, {"A1"})).empty());
    }
}

TEST_CASE("a lent reserve is taken back from as few borrowers as will do, the least important") {
    auto state = cluster_of({{8}});
    state.set_reserve(4).value();
    run_in(state, "j", 4, 'A');
    adopt(state, "high", {.borrow = true}, {"A4"}, {}, {.priority = 1});
    adopt(state, "low", {.borrow = true}, {"A5"});
    adopt(state, "pair", {.nodes = 2, .borrow = true}, {"A6", "A7"});
    const auto evicted_by = [&](const names& failed) {
        const auto made = plan_repair(state, nodes(state, failed)).value();
        REQUIRE(made.reclaimed_from.size() == 1);
        return made.reclaimed_from[0].id;
    };
    CHECK(evicted_by({"A0"}) == "low");
    CHECK(evicted_by({"A0", "A1"}) == "pair");
}

TEST_CASE("nobody is evicted for a slice that would still be short") {
    auto state = cluster_of({{5}});
    run_in(state, "j", {.nodes = 4, .slice = 4, .spares = 1}, "A");
    adopt(state, "borrower", {.borrow = true}, {"A4"});
    const auto made = fail(state, {"A0", "A1"});
    CHECK(made.reclaimed_from.empty());
    CHECK(repair_of(made, "j").slices[0].short_by == 1);
}

TEST_CASE("another job's spares, held nodes, cordoned ones and ineligible ones are never taken") {
    auto state = cluster_of({{8}});
    for (const char* name : {"A0", "A1", "A3", "A4", "A5", "A6"}) {
        state.set_tag(node(state, name), "gb300").value();
    }
    adopt(state, "j", {.nodes = 2, .slice = 2, .spares = 1, .selector = {.all_of = {"gb300"}}},
          {"A0", "A1"}, {"A6"});
    adopt(state, "other", {.spares = 1}, {"A2"}, {"A3"});
    state.add_hold({"maintenance", {node(state, "A4")}}).value();
    state.set_cordoned(node(state, "A5")).value();
    state.set_cordoned(node(state, "A6")).value();
    const auto made = fail(state, {"A0"});
    CHECK(repair_of(made, "j").status == status::blocked);
    CHECK(repair_of(made, "j").message ==
          "slice 0 is 1 node short in rack block0/A; no other rack has room for 2 nodes under the "
          "job's rules");
    CHECK(ranks(state, "j") == names{"A0", "A1"});
}

TEST_CASE("a spare that fails is dropped, and is no replacement") {
    auto state = empty_racks(1);
    run_in(state, "j", {.nodes = 4, .slice = 4, .spares = 2}, "A");
    CHECK(fail(state, {"A4"}).repairs.empty());
    CHECK(spares(state, "j") == names{"A5"});
    CHECK(rungs_of(fail(state, {"A0", "A5", "A6"}), "j") == rungs{rung::rack});
    CHECK(ranks(state, "j")[0] == "A7");
}

TEST_CASE("a blocked job has its mendable slices mended, and is finished when room appears") {
    auto state = cluster_of({{4, 5, 4}});
    run_in(state, "j", {.nodes = 8, .slice = 4}, "AB");
    run_in(state, "filler", 4, 'C');
    CHECK(rungs_of(fail(state, {"A0", "B0"}), "j") == rungs{std::nullopt, rung::rack});
    CHECK(ranks(state, "j") == names{"A0", "A1", "A2", "A3", "B4", "B1", "B2", "B3"});
    state.release("filler");
    commit(state, plan_repair(state, damaged_slices(state)).value()).value();
    CHECK(racks_of(state, "j") == rack_counts{{'B', 4}, {'C', 4}});
    CHECK(damaged_slices(state).empty());
}

TEST_CASE("only the rungs that the caller allows are used") {
    auto state = empty_racks(2);
    run_in(state, "j", {.nodes = 8, .slice = 4, .spares = 1, .min_nodes = 4}, "AA");
    for (const rung only : {rung::spare, rung::rack, rung::move, rung::shrink}) {
        auto copy = state;
        CHECK(rungs_of(fail(copy, {"A0"}, {.rungs = {only}}), "j") == rungs{only});
        CHECK(racks_of(copy, "j").contains('B') == (only == rung::move));
    }
    CHECK(repair_of(fail(state, {"A0"}, {.rungs = {}}), "j").message.ends_with("is not allowed"));
}

TEST_CASE("the survivors of a slice that moves mend its neighbour") {
    auto state = cluster_of({{8, 8}});
    run_in(state, "j", {.nodes = 8, .slice = 4}, "AA");
    CHECK(rungs_of(fail(state, {"A0", "A4"}), "j") == rungs{rung::move, rung::rack});
    CHECK(ranks(state, "j") == names{"B0", "B1", "B2", "B3", "A1", "A5", "A6", "A7"});
}

TEST_CASE("a slice moves without its spares, or onto the job's own, if need be") {
    auto state = cluster_of({{3, 3, 2}});
    run_in(state, "j", {.nodes = 4, .slice = 2, .spares = 1}, "AB");
    SUBCASE("without") {
        CHECK(mended(fail_racks(state, "A")) == names{"j"});
        CHECK(spares(state, "j") == names{"B2"});
    }
    SUBCASE("onto") {
        auto wide = cluster_of({{3, 4}});
        run_in(wide, "j", {.nodes = 4, .slice = 2, .spares = 1}, "AB");
        CHECK(mended(fail_racks(wide, "A")) == names{"j"});
        CHECK(ranks(wide, "j") == names{"B2", "B3", "B0", "B1"});
    }
}

TEST_CASE("a moved slice keeps to the job's rules") {
    auto state = cluster_of({{4, 8, 5}, {4}});
    request wanted{.nodes = 8, .slice = 4};
    rack_counts expected{{'B', 4}, {'C', 4}};
    SUBCASE("with none, it adds the least span") {
        expected = {{'B', 8}};
    }
    SUBCASE("spread") {
        wanted.spread = true;
    }
    SUBCASE("within") {
        wanted.spread = true;
        wanted.within = "block";
        run_in(state, "filler", 2, 'C');
        expected = {{'A', 4}, {'B', 4}};
    }
    SUBCASE("exclusive") {
        wanted.spread = true;
        wanted.exclusive = "rack";
        run_in(state, "filler", 1, 'C');
        expected = {{'B', 4}, {'D', 4}};
    }
    run_in(state, "j", wanted, "AB");
    fail(state, {"A0"});
    CHECK(racks_of(state, "j") == expected);
}

TEST_CASE("an exclusive job is mended behind its own fence, which keeps others out") {
    auto state = cluster_of({{4, 1}});
    run_in(state, "j", {.nodes = 2, .slice = 2, .exclusive = "rack"}, "A");
    run_in(state, "other", 1, 'B');
    CHECK(mended(fail(state, {"A0", "B0"})) == names{"j"});
}

TEST_CASE("slices that must stay together move together when their rack or switch fails") {
    auto state = cluster_of({{4, 4}, {2, 2}, {4, 2, 2}, {2, 2}});
    SUBCASE("a job within a rack") {
        run_in(state, "j", {.nodes = 4, .within = "rack"}, "AAAA");
        fail_racks(state, "AB");
        CHECK(racks_of(state, "j") == rack_counts{{'E', 4}});
    }
    SUBCASE("a job that only prefers it") {
        run_in(state, "j", {.nodes = 4}, "AAAA");
        fail_racks(state, "AB");
        CHECK(racks_of(state, "j") == rack_counts{{'E', 4}});
    }
    SUBCASE("a group within a block") {
        run_in(state, "j", {.nodes = 8, .slice = 2, .groups = {{"block", 8}}}, "AABB");
        fail_racks(state, "AB");
        CHECK(racks_of(state, "j") == rack_counts{{'E', 4}, {'F', 2}, {'G', 2}});
    }
    SUBCASE("but part of a group stays in its block") {
        run_in(state, "j", {.nodes = 8, .slice = 2, .groups = {{"block", 4}}}, "EFHI");
        fail_racks(state, "FH");
        CHECK(racks_of(state, "j") == rack_counts{{'E', 4}, {'H', 2}, {'I', 2}});
    }
}

TEST_CASE("a slice of a block is mended from the rack that lost a node, and within its limits") {
    auto state = cluster_of({{2, 2, 3}});
    adopt(state, "j", {.nodes = 4, .slice = 4, .slice_level = "block", .at_most = {{"rack", 2}}},
          {"B0", "B1", "C0", "C1"});
    fail(state, {"C0"});
    CHECK(ranks(state, "j") == names{"B0", "B1", "C2", "C1"});
    fail(state, {"C1"});
    CHECK(oracle::is_in_shape(state.tree(), role_of(state, "j")));
    CHECK(racks_of(state, "j") == rack_counts{{'A', 2}, {'B', 2}});
    CHECK(ranks(state, "j")[0] == "B0");
}

TEST_CASE("a slice that moves within its block leaves no spare behind in another rack") {
    auto state = cluster_of({{3, 2}});
    run_in(state, "j",
           {.nodes = 2, .slice = 2, .spares = 1, .slice_level = "block", .within = "rack"}, "A");
    fail(state, {"A0", "A1"});
    CHECK(ranks(state, "j") == names{"B0", "B1"});
    CHECK(spares(state, "j").empty());
}

TEST_CASE("the failed nodes that a blocked job keeps still count towards its limits") {
    auto state = cluster_of({{2, 1}});
    adopt(state, "j", {.nodes = 2, .slice_level = "block", .within = "rack"}, {"A0", "A1"});
    CHECK(rungs_of(fail_racks(state, "A"), "j") == rungs{std::nullopt, std::nullopt});
}

TEST_CASE("where each server is its own NVLink domain, a failed one's rank moves") {
    support::cluster state{hgx(4)};
    state.commit("j", place(state, {.nodes = 2}).value()).value();
    CHECK(rungs_of(fail(state, {"node0"}), "j") == rungs{rung::move});
    CHECK(ranks(state, "j") == names{"node2", "node1"});
}

TEST_CASE("a job adopted across racks has only its failed node replaced") {
    auto state = cluster_of({{3, 3}});
    adopt(state, "j", {.nodes = 5, .slice = 5}, {"A0", "A1", "A2", "B0", "B1"});
    CHECK(mended(fail(state, {"B0"})) == names{"j"});
    CHECK(ranks(state, "j") == names{"A0", "A1", "A2", "B2", "B1"});
}

TEST_CASE("every role of a job is mended, from any of its spares") {
    auto state = cluster_of({{4, 2, 2}});
    state
        .adopt({"j",
                {placed_on(state, {.nodes = 2, .slice = 2, .spares = 1}, {"A0", "A1"}, {"A2"}),
                 placed_on(state, {}, {"A3"}),
                 placed_on(state, {.nodes = 2, .slice = 2}, {"B0", "B1"})}})
        .value();
    CHECK(rungs_of(fail(state, {"A3", "B1"}), "j") == rungs{rung::spare, rung::move});
    CHECK(names_of(state, state.find_job("j")->roles[1].nodes) == names{"A2"});
    CHECK(names_of(state, state.find_job("j")->roles[2].nodes) == names{"C0", "C1"});
}

TEST_CASE("an elastic job shrinks by as few slices as will do, and only if it can then run") {
    const repair_options shrinking{.rungs = rung_set::up_to(rung::shrink)};
    auto state = cluster_of({{8, 4}});
    run_in(state, "j", {.nodes = 12, .slice = 4, .min_nodes = 8}, "AAB");
    SUBCASE("not unless asked") {
        CHECK(mended(fail(state, {"A0"})).empty());
    }
    SUBCASE("one slice gives its survivors to another") {
        CHECK(rungs_of(fail(state, {"A0", "A4"}, shrinking), "j") ==
              rungs{rung::rack, rung::shrink});
        CHECK(ranks(state, "j") == names{"A5", "A1", "A2", "A3", "B0", "B1", "B2", "B3"});
        CHECK(role_of(state, "j").request.nodes == 8);
    }
    SUBCASE("not below its least") {
        const auto made = fail(state, {"A0", "B0"}, shrinking);
        CHECK(rungs_of(made, "j") == rungs{std::nullopt, std::nullopt});
        CHECK(repair_of(made, "j").message.ends_with("the job cannot shrink below 8"));
        CHECK(role_of(state, "j").nodes.size() == 12);
    }
}

}  // namespace
