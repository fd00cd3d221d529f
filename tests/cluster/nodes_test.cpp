#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

TEST_CASE("only a placement that names a hold gets its nodes, which stay held when it ends") {
    auto state = support::empty_racks(1);
    state.add_hold({"h", {node_id{5}, node_id{0}}}).value();
    support::check_invalid(state.add_hold({"h"}), "'h' is in use");
    CHECK(place(state, {18, 18}).status() == status::blocked);

    const placement whole = place(state, {18, 18}, {.hold = "h"}).value();
    support::check_fails(state.commit("J", whole), status::conflict, "node 'A0' is held");
    CHECK(state.commit("J", whole, {}, {.hold = "h"}));
    state.release("J");
    CHECK(state.free_count() == 16);
}

TEST_CASE("with a reserve of two, a rack offers 16 nodes until a third fails") {
    auto state = support::empty_racks(1);
    support::check_invalid(state.set_reserve(18), "would leave no node in any rack");
    state.set_reserve(2).value();
    const placement on_reserve{{1}, {node_id{17}}};
    support::check_fails(state.commit("J", on_reserve), status::conflict, "is in reserve");
    CHECK(support::cluster{state}.commit("J", on_reserve, {}, {.reserve = true}));

    std::vector<std::uint32_t> offered;
    for (const node_id node : node_range{0, 3}) {
        state.set_down(node).value();
        offered.push_back(state.free_count());
    }
    CHECK(offered == std::vector<std::uint32_t>{16, 16, 15});
}

TEST_CASE("a borrower runs on a spare, which stays its keeper's") {
    auto state = support::empty_racks(1);
    support::run_in(state, "J", {.nodes = 17, .slice = 17, .spares = 1}, "A");
    CHECK(place(state, {}).status() == status::blocked);
    state.commit("filler", place(state, {.borrow = true}).value()).value();
    CHECK(state.is_borrowing(node_id{17}));
    state.release("filler");
    CHECK_FALSE(state.is_borrowing(node_id{17}));
    CHECK(state.job_keeping(node_id{17}) == state.find_job("J"));
}

TEST_CASE("a selector takes nodes with all of some tags, any of others, and none of the rest") {
    cluster state{nvl72(8)};
    for (const node_id node : state.tree().nodes()) {
        for (const std::uint32_t factor : {2U, 3U, 5U, 7U}) {
            state.set_tag(node, std::to_string(factor), to_index(node) % factor == 0).value();
        }
    }
    const auto placed = place(
        state, {.nodes = 144, .min_nodes = 1, .selector = {{"2"}, {"3", "5", "absent"}, {"7"}}});
    node_set chosen{state.tree().nodes()};
    chosen.insert(placed.value().nodes);
    for (std::uint32_t n = 0; n < state.tree().nodes().size(); ++n) {
        CHECK(chosen.contains(node_id{n}) ==
              (n % 2 == 0 && (n % 3 == 0 || n % 5 == 0) && n % 7 != 0));
    }
    for (const node_id node : state.nodes_tagged("5")) state.set_tag(node, "5", false).value();
    CHECK(state.tags() == std::vector<std::string>{"2", "3", "7"});
}

TEST_CASE("a change to a node that does not exist is invalid") {
    cluster state{nvl72(1)};
    support::check_invalid(state.set_down(node_id{18}), "there is no node 18");
    support::check_invalid(state.set_tag(no_node, "t"), "there is no node");
    support::check_invalid(state.add_hold({"h", {node_id{18}}}), "there is no node 18");
    support::check_invalid(state.release(1, {node_id{18}}), "there is no node 18");
}

TEST_CASE("free nodes are stranded where they make no whole slice") {
    const auto state = support::racks_with_free({18, 15, 7});
    CHECK(fragmentation(state, 16).value() == slice_figures{40, 1, 24});
    CHECK(fragmentation(state, 4).value() == slice_figures{40, 8, 8});
    support::check_invalid(fragmentation(state, 0), "slice: must be at least 1");
}

}  // namespace
