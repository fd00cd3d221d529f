#include <array>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_fails;
using support::check_invalid;
using support::free_in;

TEST_CASE("a stale commit is a conflict that names the node, and changes elsewhere do not matter") {
    auto state = support::empty_racks(2);
    const placement plan = place(state, {4, 4}).value();
    support::run_in(state, "elsewhere", 18, 'B');
    support::run_in(state, "rival", 1, 'A');
    check_fails(state.commit("J", plan), status::conflict, "node 'A0' belongs to job 'rival'");
    CHECK(free_in(state, 'A') == 17);
    CHECK(state.release("rival"));
    CHECK_FALSE(state.release("rival"));
    CHECK(state.commit("J", plan));
}

TEST_CASE("a commit checks the selector again, the shape, and the terms") {
    auto state = support::empty_racks(2);
    const placement plan = place(state, {.selector = {.none_of = {"old"}}}).value();
    state.set_tag(plan.nodes[0], "old").value();
    check_fails(state.commit("J", plan), status::conflict, "does not match the selector");
    check_invalid(state.commit("J", {{2, 2}, {node_id{17}, node_id{18}}}), "do not share a rack");
    check_invalid(state.commit("J", {{2, 2}, {node_id{1}, node_id{1}}}), "'A1' is listed twice");
    check_invalid(state.commit("J", {{1}, {node_id{36}}}), "there is no node 36");
    check_invalid(state.commit("J", {{1}, {node_id{1}}}, {.cost = -1}), "cost: ");
    CHECK(state.jobs().empty());
}

TEST_CASE("the roles of a job start together or not at all") {
    auto state = support::empty_racks(1);
    const std::array<placement, 2> roles{{{{1}, {node_id{0}}}, {{1}, {node_id{1}}}}};
    state.set_cordoned(node_id{1}).value();
    check_fails(state.commit("J", roles), status::conflict, "node 'A1' is cordoned");
    CHECK(state.is_free(node_id{0}));
    state.set_cordoned(node_id{1}, false).value();
    CHECK(state.commit("J", roles));
    CHECK(state.find_job("J")->size() == 2);
}

TEST_CASE("a job is adopted as it is, unless another has one of its nodes") {
    auto state = support::empty_racks(2);
    state.set_down(node_id{17}).value();
    const placement broken{{.nodes = 3, .slice = 3, .spares = 1},
                           {node_id{17}, no_node, node_id{18}}};
    CHECK(state.adopt({"J", {broken}}));
    CHECK(state.find_job("J")->roles.front() == broken);
    check_fails(state.adopt({"K", {broken}}), status::conflict, "belongs to job 'J'");
    check_invalid(state.adopt({"K"}), "roles: a job needs one at least");
}

TEST_CASE("a partial release frees nodes only in the racks that they are in") {
    auto state = support::empty_racks(2);
    support::run_in(state, "J", {.nodes = 6}, "AAAAAB");
    for (int repeat = 0; repeat < 2; ++repeat) {
        CHECK(state.release("J", {node_id{0}, node_id{1}, node_id{2}}));
        CHECK(free_in(state, 'A') == 16);
        CHECK(free_in(state, 'B') == 17);
        CHECK(state.free_count(state.tree().parent(support::rack(state, 'A'))) == 33);
        CHECK(state.free_count() == 33);
    }
}

TEST_CASE("a slice that is released whole takes its spares along, and the last ends the job") {
    auto state = support::empty_racks(2);
    support::run_in(state, "J", {.nodes = 4, .slice = 2, .spares = 1, .min_nodes = 4}, "AB");
    state.release("J", {node_id{0}}).value();
    CHECK(state.find_job("J")->roles[0].nodes ==
          node_list{no_node, node_id{1}, node_id{18}, node_id{19}});
    state.release("J", {node_id{1}}).value();
    CHECK(free_in(state, 'A') == 18);
    CHECK(check(state.tree(), state.find_job("J")->roles[0]));
    state.release("J", {node_id{18}, node_id{19}}).value();
    CHECK(state.jobs().empty());
    CHECK(state.free_count() == 36);
}

TEST_CASE("a job keeps a failed node through reassignment, and takes only available ones") {
    auto state = support::empty_racks(1);
    support::run_in(state, "J", 2, 'A');
    support::run_in(state, "K", 1, 'A');
    state.set_down(node_id{0}).value();
    const auto move_to = [&](node_id node) {
        return state.reassign("J", {{{2, 2}, {node_id{0}, node}}});
    };
    check_fails(move_to(node_id{2}), status::conflict, "belongs to job 'K'");
    CHECK(state.job_on(node_id{1}) == state.find_job("J"));
    CHECK(move_to(node_id{3}));
    CHECK(state.is_free(node_id{1}));
}

TEST_CASE("growth that was planned before the job changed is a conflict") {
    auto state = support::empty_racks(1);
    support::run_in(state, "J", {.nodes = 2}, "AA");
    const placement grown = grow(state, state.find_job("J")->roles[0], 2).value();
    check_invalid(state.extend("J", grown, 1), "the job has no role 1");
    check_fails(state.extend("K", grown), status::conflict, "there is no job 'K'");
    state.release("J", {node_id{0}}).value();
    check_fails(state.extend("J", grown), status::conflict, "job 'J' has changed");
}

TEST_CASE("a transaction that is left undoes even what an inner one committed") {
    auto state = support::empty_racks(1);
    support::run_in(state, "J", 2, 'A');
    std::vector<support::cluster> copies;
    {
        const auto outer = state.transaction();
        auto inner = state.transaction();
        state.set_terms("J", {.priority = 3}).value();
        support::run_in(state, "K", 4, 'A');
        inner.commit();
        copies.push_back(state);
    }
    CHECK(state.find_job("J")->terms == job_terms{});
    CHECK(state.find_job("K") == nullptr);
    CHECK(copies.front().free_count() == 12);
    CHECK(copies.front().find_job("J")->terms.priority == 3);
}

TEST_CASE("a job reads back as it was committed, whether or not it is kept in brief") {
    support::cluster state{support::blocks_of({{100, 18}})};
    const job_terms terms{.movable = true, .owner = "an owner whose name is too long to be inline"};
    const auto at = [](std::initializer_list<std::uint32_t> numbers) {
        node_list nodes;
        for (const std::uint32_t number : numbers) nodes.push_back(node_id{number});
        return nodes;
    };
    for (const node_list& nodes :
         {at({0, 1, 63}), at({5, 63, 68}), at({5, 6, 69}), at({7, 5, 6}), at({98, 99, 100})}) {
        for (const job_terms& given : {job_terms{}, terms}) {
            const bool is_in_one_rack = to_index(nodes.back()) < 100;
            const placement placed{{.nodes = 3, .slice = is_in_one_rack && given.movable ? 3U : 1U},
                                   nodes};
            state.commit("J", placed, given).value();
            {
                const auto what_if = state.transaction();
                state.release("J");
                state.commit("K", {{}, {nodes[0]}}, {.priority = 1}).value();
            }
            const support::cluster copy = state;
            CHECK(copy.free_count() == 115);
            CHECK(*copy.job_on(nodes[2]) == basic_job<std::string>{"J", {placed}, given});
            state.release("J");
            CHECK(state.free_count() == 118);
        }
    }
}

}  // namespace
