#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/repair/carry_over.hpp>
#include <rackfit/topology/edit.hpp>

#include "repair/helpers.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;

/// One block of racks, whose nodes have 4 GPUs.
support::cluster equipped(const std::vector<std::uint32_t>& racks) {
    auto state = cluster_of({racks});
    for (const node_id each : state.tree().nodes()) state.set_capacity(each, {.gpus = 4}).value();
    return state;
}

void start_tenant(support::cluster& state, const std::string& id, const std::string& on,
                  gpu_mask gpus, const job_terms& terms = {}) {
    placement placed = placed_on(state, {.portion = portion{detail::count_bits(gpus)}}, {on});
    placed.gpus = {gpus};
    state.commit(id, placed, terms).value();
}

TEST_CASE("every tenant of a failed node is placed again, in its own rack first") {
    auto state = equipped({3, 2});
    start_tenant(state, "one", "A0", 0b0001);
    start_tenant(state, "three", "A0", 0b1110);
    start_tenant(state, "neighbour", "A2", 0b1011);
    start_tenant(state, "far", "B0", 0b0001);
    const auto made = fail(state, {"A0"});
    CHECK(mended(made) == names{"one", "three"});
    CHECK(made.reclaimed_from.empty());
    CHECK(rungs_of(made, "one") == rungs{rung::rack});
    CHECK(ranks(state, "three") == names{"A1"});
    CHECK(racks_of(state, "one") == support::rack_counts{{'A', 1}});
    CHECK(state.tenants_on(node(state, "A0")).empty());
}

TEST_CASE("a tenant moves to a part-used node before it breaks up another") {
    auto state = equipped({1, 1, 1});
    start_tenant(state, "lost", "A0", 0b0011);
    start_tenant(state, "far", "C0", 0b0101);
    SUBCASE("on the GPUs that are free there") {
        CHECK(rungs_of(fail(state, {"A0"}), "lost") == rungs{rung::move});
        CHECK(ranks(state, "lost") == names{"C0"});
        CHECK(role_of(state, "lost").gpus[0] == 0b1010);
    }
    SUBCASE("but not if that is held") {
        state.add_hold({"hold", nodes(state, {"C0"})}).value();
        fail(state, {"A0"});
        CHECK(ranks(state, "lost") == names{"B0"});
    }
    SUBCASE("and only if moving is allowed") {
        const auto made = fail(state, {"A0"}, {.rungs = rung_set::up_to(rung::reclaim)});
        CHECK(repair_of(made, "lost").message ==
              "its node is lost, and rack block0/A has no room for its portion; moving it is not "
              "allowed");
    }
}

TEST_CASE("a tenant passes over a node that is too small for it") {
    auto state = equipped({3});
    state.set_capacity(node(state, "A1"), {.gpus = 1}).value();
    start_tenant(state, "lost", "A0", 0b0011);
    fail(state, {"A0"});
    CHECK(ranks(state, "lost") == names{"A2"});
}

TEST_CASE("the last node goes to a tenant or to a slice, by priority, and never to both") {
    for (const std::int32_t priority : {-1, 1}) {
        auto state = equipped({3});
        start_tenant(state, "tenant", "A0", 0b0001, {.priority = priority});
        adopt(state, "whole", {}, {"A1"});
        CHECK(mended(fail(state, {"A0", "A1"})) == names{priority > 0 ? "tenant" : "whole"});
    }
}

TEST_CASE("a part-used node does not replace a whole one") {
    auto state = equipped({2, 1});
    adopt(state, "whole", {}, {"A0"});
    start_tenant(state, "first", "A1", 0b0001, {.movable = true});
    start_tenant(state, "second", "B0", 0b0001);
    SUBCASE("while it has tenants") {
        CHECK(mended(fail(state, {"A0"})).empty());
    }
    SUBCASE("until they are moved") {
        const auto made = fail(state, {"A0"}, {.rungs = rung_set::up_to(rung::defrag)});
        CHECK(rungs_of(made, "whole") == rungs{rung::defrag});
        CHECK(ranks(state, "whole") == names{"A1"});
        CHECK(ranks(state, "first") == names{"B0"});
    }
}

TEST_CASE("other tenants are moved to make room for one") {
    auto state = equipped({1, 2});
    start_tenant(state, "lost", "A0", 0b1111);
    start_tenant(state, "movable", "B0", 0b0011, {.movable = true});
    start_tenant(state, "pinned", "B1", 0b0011);
    const auto made = fail(state, {"A0"}, {.rungs = rung_set::up_to(rung::defrag)});
    CHECK(rungs_of(made, "lost") == rungs{rung::defrag});
    CHECK(ranks(state, "lost") == names{"B0"});
    CHECK(ranks(state, "movable") == names{"B1"});
}

TEST_CASE("capacities and tenants are carried over, and one whose node is gone can be repaired") {
    auto state = equipped({2, 1});
    start_tenant(state, "first", "A0", 0b0001);
    start_tenant(state, "second", "A0", 0b0010);
    start_tenant(state, "staying", "B0", 0b1001);
    auto carried = carry_over(state, edited(state.topology(), {.remove = {"A0"}}).value()).value();
    support::cluster& next = carried.cluster;
    CHECK(next.capacity(node(next, "A1")).gpus == 4);
    CHECK(next.room(node(next, "B0")) == state.room(node(state, "B0")));
    CHECK(carried.damaged.size() == 2);
    CHECK(ranks(next, "first") == names{""});

    commit(next, plan_repair(next, carried.damaged).value()).value();
    CHECK(next.tenants_on(node(next, "B0")).size() == 3);
    CHECK(damaged_slices(next).empty());
}

}  // namespace
