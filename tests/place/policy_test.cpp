#include <cstdint>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::by_rack;
using support::rack_counts;

template <class Policy>
rack_counts racks_chosen(const support::cluster& state, const request& wanted, Policy policy,
                         const place_options& options = {}) {
    return by_rack(state, place(state, wanted, policy, options).value().nodes);
}

TEST_CASE("each policy picks its own rack among those that fit") {
    const auto state = support::racks_with_free({3, 9, 18, 5, 5});
    const auto last = [](const candidate& each) { return ~to_index(each.domain); };
    CHECK(racks_chosen(state, {4, 4}, best_fit{}) == rack_counts{{'D', 4}});
    CHECK(racks_chosen(state, {4, 4}, first_fit{}) == rack_counts{{'B', 4}});
    CHECK(racks_chosen(state, {4, 4}, most_free{}) == rack_counts{{'C', 4}});
    CHECK(racks_chosen(state, {4, 4}, prefer(best_fit{}, last)) == rack_counts{{'E', 4}});
}

TEST_CASE("policies choose among several racks too, but never more racks") {
    const auto state = support::racks_with_free({2, 17, 18, 10, 11});
    CHECK(racks_chosen(state, {20}, best_fit{}) == rack_counts{{'A', 2}, {'C', 18}});
    CHECK(racks_chosen(state, {21}, best_fit{}) == rack_counts{{'D', 10}, {'E', 11}});
    CHECK(racks_chosen(state, {21}, first_fit{}) == rack_counts{{'B', 17}, {'C', 4}});
    CHECK(racks_chosen(state, {21}, most_free{}) == rack_counts{{'B', 3}, {'C', 18}});
}

TEST_CASE("neither the roomiest block nor the tightest wins if another needs fewer racks") {
    const support::cluster state{support::blocks_of({{6, 6, 6, 6}, {5, 5, 5, 5}, {12, 9}})};
    const rack_counts fewest = racks_chosen(state, {20}, best_fit{});
    CHECK(fewest == rack_counts{{'I', 11}, {'J', 9}});
    CHECK(racks_chosen(state, {20}, most_free{}).size() == 2);
}

TEST_CASE("racks can be compared before blocks") {
    const support::cluster state{support::blocks_of({{4, 4, 4}, {6}, {6}})};
    CHECK(racks_chosen(state, {12}, best_fit{}).size() == 3);
    CHECK(racks_chosen(state, {12}, best_fit{}, {.order = {"rack"}}) ==
          rack_counts{{'D', 6}, {'E', 6}});
    support::check_invalid(place(state, {}, {.order = {"row"}}), "order: there is no level 'row'");
}

TEST_CASE("a stop rule leaves a valid placement unproved, or the answer unknown") {
    const support::cluster state{support::blocks_of({{5, 5, 5, 5}, {12, 9}})};
    const place_options stopped{.budget = {.stop = [] { return true; }}};
    const auto placed = place(state, {20}, stopped);
    REQUIRE(placed);
    CHECK_FALSE(placed->optimal);
    CHECK(check(state.tree(), *placed));
    const request confined{.nodes = 20, .within = "block", .at_most = {{"rack", 2}}};
    support::check_fails(place(state, confined, stopped), status::unknown, "ran out of budget");
    CHECK(place(state, confined).status() == status::ok);
}

TEST_CASE("with no budget, a job that wants few racks still gets the roomiest") {
    const support::cluster state{support::blocks_of({{4, 4, 4}, {6}, {6}})};
    const rack_counts roomiest{{'D', 6}, {'E', 6}};
    CHECK(racks_chosen(state, {12}, best_fit{}, {.order = {"rack"}, .budget = {0}}) == roomiest);
    CHECK(racks_chosen(state, {.nodes = 12, .at_most = {{"rack", 2}}}, best_fit{},
                       {.budget = {0}}) == roomiest);
    CHECK(racks_chosen(state, {12}, best_fit{}, {.budget = {0}}).size() == 3);
}

TEST_CASE("the blind baseline takes the first free nodes, across racks") {
    const auto state = support::racks_with_free({3, 18});
    const placement placed = place_blind(state, {.nodes = 8, .slice = 8, .spares = 1}).value();
    CHECK(by_rack(state, placed.nodes) == rack_counts{{'A', 3}, {'B', 5}});
    CHECK(placed.spares.size() == 1);
    CHECK_FALSE(check(state.tree(), placed));
    CHECK(place_blind(state, {.nodes = 32, .slice = 4, .min_nodes = 4})->nodes.size() == 20);
    support::check_fails(place_blind(state, {22, 11}), status::blocked, "21 of 22 nodes fit");
    CHECK(place_blind(state, {37}).status() == status::impossible);
}

TEST_CASE("where the NVLink domain is a server, a slice is one node unless it names a level") {
    const cluster state{hgx(32)};
    CHECK(span_of(state.tree(), place(state, {20}).value().nodes) == std::vector{2U});
    CHECK(place(state, {2, 2}).status() == status::impossible);
    CHECK(place(state, {.nodes = 32, .slice = 16, .slice_level = "block"}).status() == status::ok);
    CHECK(place(state, {.nodes = 3, .at_most = {{"node", 2}}}).status() == status::impossible);
}

}  // namespace
