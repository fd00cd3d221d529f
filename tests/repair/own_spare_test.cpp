#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/place.hpp>

#include "helpers.hpp"
#include "support/dice.hpp"

namespace {

using namespace rackfit;

/// Jobs with spares, borrowers on some of those, and a few nodes down or cordoned.
support::cluster racks_with_spares(support::dice& roll) {
    support::cluster state = support::empty_racks(4);
    state.set_reserve(roll.below(2)).value();
    for (int id = 0; id < 10; ++id) {
        const std::uint32_t slice = roll.between(1, 4);
        request wanted{.nodes = slice * roll.between(1, 3), .slice = slice, .borrow = id > 7};
        if (!wanted.borrow) wanted.spares = roll.below(3);
        if (const auto placed = place(state, wanted))
            state.commit(std::to_string(id), *placed).value();
    }
    for (const node_id node : state.tree().nodes()) {
        state.set_down(node, roll.percent(3)).value();
        state.set_cordoned(node, roll.percent(5)).value();
    }
    return state;
}

void check_same_nodes(const support::cluster& a, const support::cluster& b) {
    REQUIRE(std::ranges::equal(a.jobs(), b.jobs()));
    REQUIRE(a.free_count() == b.free_count());
    for (const node_flag flag : all_flags) REQUIRE(a.nodes(flag) == b.nodes(flag));
}

TEST_CASE(
    "the fast path for one failure gives the ladder's plan, and the state that it describes") {
    int from_spares = 0;
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const support::cluster before = racks_with_spares(roll);
        support::cluster state = before;
        for (const node_id node : state.tree().nodes()) {
            const auto* const job = state.job_on(node);
            if (job == nullptr || !detail::find_own_spare(state, *job, node)) continue;
            ++from_spares;
            const auto plan = plan_repair(state, {node}).value();
            // A filter, though it refuses nothing, keeps the planner off the fast path.
            const host_policy general{
                .filter = [](const auto*, const request&, node_id) { return true; }};
            REQUIRE(plan == plan_repair(state, {node}, general).value());

            support::cluster expected = before;
            auto mended = *before.job_on(node);
            placement& role = mended.roles.front();
            const auto spare = std::ranges::find_if(role.spares, [&](node_id each) {
                return state.tree().leaf_of(each) == state.tree().leaf_of(node);
            });
            REQUIRE(spare != role.spares.end());
            *std::ranges::find(role.nodes, node) = *spare;
            role.spares.erase(spare);
            expected.set_down(node).value();
            expected.release(mended.id);
            expected.adopt(mended).value();

            auto what_if = state.transaction();
            commit(state, plan).value();
            check_same_nodes(state, expected);
            state.release(mended.id);
            what_if.roll_back();
            check_same_nodes(state, before);
        }
    }
    CHECK(from_spares > 100);
}

}  // namespace
