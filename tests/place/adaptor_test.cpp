#include <cstdint>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "random_case.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

/// The least that a host can offer.
struct bare_view {
    const cluster* state;

    [[nodiscard]] const rackfit::tree& tree() const { return state->tree(); }
    [[nodiscard]] bool is_free(node_id node) const { return state->is_free(node); }
};

/// All that a cluster knows, but none of its indexes, so it never takes the fast path.
struct unindexed_view : bare_view {
    [[nodiscard]] bool is(node_id node, node_flag flag) const { return state->is(node, flag); }
    [[nodiscard]] bool has_tag(node_id node, std::string_view tag) const {
        return state->has_tag(node, tag);
    }
};

static_assert(occupancy<bare_view> && !flagged_occupancy<bare_view>);
static_assert(tagged_occupancy<unindexed_view> && !indexed_occupancy<unindexed_view>);
static_assert(indexed_occupancy<cluster> && holding_occupancy<cluster> && job_occupancy<cluster>);

void check_same_answer(const cluster& state, const request& wanted) {
    const auto indexed = place(state, wanted);
    const auto general = place(unindexed_view{{&state}}, wanted);
    REQUIRE(indexed.status() == general.status());
    if (indexed) {
        REQUIRE(*indexed == *general);
    } else {
        REQUIRE(indexed.error().message() == general.error().message());
        REQUIRE(indexed.error().shortfall() == general.error().shortfall());
    }
}

TEST_CASE("the fast path and the indexes give the answers of a pass over every node") {
    for (std::uint32_t seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        cluster state = random_case::used_cluster(
            roll, support::random_tree(roll, roll.between(2, 4), roll.between(20, 200)));
        if (roll.percent(30)) state.set_reserve(1).value();
        for (std::uint64_t id = 0; id < 10; ++id) {
            const std::uint32_t size = roll.between(1, 20);
            check_same_answer(state, {.nodes = size, .slice = size, .spares = roll.below(2)});
            const std::uint32_t slice = roll.between(1, 4);
            check_same_answer(state, {.nodes = slice * roll.between(1, 6),
                                      .slice = slice,
                                      .spares = roll.below(2),
                                      .within = state.tree().name(state.tree().leaf_level())});
            request wanted = random_case::any_request(roll, state.tree());
            wanted.borrow = wanted.spares == 0 && wanted.exclusive.empty() && roll.percent(20);
            check_same_answer(state, wanted);
            if (const auto placed = place(state, wanted)) state.commit(id, *placed).value();
        }
    }
}

TEST_CASE("a state that knows only what is free has no tags, no holds, and one cause") {
    cluster state{nvl72(1)};
    state.set_down(node_id{0}).value();
    const bare_view view{&state};

    CHECK(place(view, {.nodes = 17, .slice = 17})->nodes.front() == node_id{1});
    CHECK(place(view, {.nodes = 18}).error().shortfall()->ruled_out == exclusions{.busy = 1});
    support::check_invalid(place(view, {.selector = {.all_of = {"new"}}}),
                           "selector: this state has no tags");
    support::check_invalid(place(view, {.selector = {.none_of = {"new"}}}),
                           "selector: this state has no tags");
    support::check_invalid(place(view, {}, {.hold = "h"}), "hold: there is none named 'h'");
}

}  // namespace
