#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/repair/spares.hpp>

#include "repair/helpers.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::run_in;
using slice_ids = std::vector<basic_slice_id<std::string>>;

TEST_CASE("a node that returns tops up the spares, higher priority first") {
    auto state = cluster_of({{6}});
    run_in(state, "low", {.nodes = 2, .slice = 2, .spares = 1}, "A");
    run_in(state, "high", {.nodes = 2, .slice = 2, .spares = 1}, "A", {.priority = 1});
    fail(state, {"A0", "A3"});
    CHECK(slices_without_spares(state) == slice_ids{{"low"}, {"high"}});

    const auto added = restore(state, nodes(state, {"A0"})).value();
    CHECK(added == std::vector<basic_new_spare<std::string>>{{"high", node(state, "A0")}});
    CHECK(slices_without_spares(state) == slice_ids{{"low"}});

    CHECK(restore(state, nodes(state, {"A3"})).has_value());
    CHECK(spares(state, "low") == names{"A3"});
    CHECK(top_up(state).empty());
}

TEST_CASE("a node that returns goes to the reserve, or to a waiting repair, before any spare") {
    auto state = cluster_of({{6}});
    run_in(state, "keeper", {.nodes = 2, .slice = 2, .spares = 1}, "A");
    run_in(state, "other", 3, 'A');
    fail(state, {"A0"});
    SUBCASE("the reserve") {
        state.set_reserve(1).value();
        CHECK(restore(state, nodes(state, {"A0"})).value().empty());
    }
    SUBCASE("a repair") {
        fail(state, {"A3"});
        CHECK(restore(state, nodes(state, {"A0"})).value().empty());
        CHECK(mended(plan_repair(state, damaged_slices(state)).value()) == names{"other"});
    }
    SUBCASE("else a spare") {
        CHECK(restore(state, nodes(state, {"A0"})).value().size() == 1);
    }
}

TEST_CASE("a spare that is down gives way to a sound node in the same rack") {
    auto state = cluster_of({{4, 4}});
    run_in(state, "j", {.nodes = 2, .slice = 2, .spares = 1}, "A");
    state.set_down(node(state, "A2")).value();
    CHECK(slices_without_spares(state) == slice_ids{{"j"}});
    top_up(state);
    CHECK(spares(state, "j") == names{"A3"});
}

TEST_CASE("a node that a blocked job still holds is that job's again when it returns") {
    auto state = cluster_of({{2}});
    run_in(state, "j", 2, 'A');
    fail(state, {"A0"});
    CHECK(restore(state, std::vector{node(state, "A0"), node_id{9}}).status() == status::invalid);
    CHECK(damaged_slices(state).size() == 1);
    CHECK(restore(state, nodes(state, {"A0"})).has_value());
    CHECK(damaged_slices(state).empty());
}

TEST_CASE("a slice has a spare while its job or its rack's reserve has one, lent or not") {
    auto state = cluster_of({{3, 3}});
    run_in(state, "j", {.nodes = 4, .slice = 2}, "AB");
    CHECK(slices_without_spares(state).empty());
    state.set_reserve(1).value();
    adopt(state, "borrower", {.borrow = true}, {"A2"});
    CHECK(slices_without_spares(state).empty());
    fail(state, {"B0"});
    CHECK(slices_without_spares(state) == slice_ids{{"j", 0, 1}});
}

}  // namespace
