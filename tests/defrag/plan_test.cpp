#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <boost/graph/topological_sort.hpp>
#include <doctest/doctest.h>

#include <rackfit/defrag/graph.hpp>
#include <rackfit/rackfit.hpp>

#include "defrag/fixtures.hpp"

namespace {

using namespace fixtures;

TEST_CASE("a request that fits gets an empty plan, and the placement that place gives") {
    const auto state = support::racks_with_free({5, 17, 9, 16});
    const rackfit::request wanted{.nodes = 24, .slice = 8};
    const auto made = plan_defrag(state, wanted).value();
    CHECK(made.steps.empty());
    CHECK(made.placements == std::vector<rackfit::placement>{place(state, wanted).value()});
}

TEST_CASE("a job pays once, and its slices that need not move keep their nodes and ranks") {
    auto state = support::racks_with_free({18, 10, 10, 8});
    run_in(state, "wide", {.nodes = 16, .slice = 4}, "BACA", {.movable = true, .cost = 7});
    const auto made = plan_defrag(state, {.nodes = 14, .slice = 14}).value();
    CHECK(made.cost == 7);
    REQUIRE(story(made.steps) == "move wide");
    const auto& from = made.steps[0].from[0];
    const auto& to = made.steps[0].to[0];
    int kept = 0;
    for (std::uint32_t slice = 0; slice < 4; ++slice)
        kept += std::ranges::equal(from.slice(slice), to.slice(slice)) ? 1 : 0;
    CHECK(kept == 3);
}

TEST_CASE("draining one node of a slice replaces that node alone") {
    auto state = support::empty_racks(2);
    run_in(state, "job", 16, 'A', movable);
    const auto made = plan_defrag(state, rackfit::drain{.nodes = {rackfit::node_id{5}}}).value();
    rackfit::node_list expected = state.find_job("job")->roles[0].nodes;
    expected[5] = rackfit::node_id{16};
    commit(state, made).value();
    CHECK(state.find_job("job")->roles[0].nodes == expected);
    CHECK(state.is(rackfit::node_id{5}, rackfit::node_flag::cordoned));
}

TEST_CASE("a move waits for the one that frees its nodes, and nobody is stopped") {
    auto state = support::racks_with_free({18, 8, 3});
    run_in(state, "a", 6, 'A', movable);
    run_in(state, "b", 3, 'B', movable);
    const auto made = plan_defrag(state, whole_slice).value();
    CHECK(story(made.steps) == "move b, move a");
    const auto graph = dependency_graph(made);
    CHECK(num_edges(graph) == 1);
    std::vector<std::size_t> last_first;
    boost::topological_sort(graph, std::back_inserter(last_first));
    CHECK(last_first == std::vector<std::size_t>{1, 0});
}

TEST_CASE("a cycle is broken by stopping its smallest job") {
    const auto made = plan_defrag(swap_needed(), after_swap).value();
    CHECK(story(made.steps) == "stop b, move a, resume b");
    CHECK(made.wave_count() == 3);
    CHECK(made.cost == 9);
}

TEST_CASE("a cycle is not planned where it would take down too many of an owner's jobs") {
    const auto state = swap_needed("team");
    CHECK(plan_defrag(state, after_swap, {.limits = {.per_owner_at_once = 2}}));
    check_fails(plan_defrag(state, after_swap, {.limits = {.per_owner_at_once = 1}}),
                status::unknown, "an owner's jobs at once");
}

TEST_CASE("a job is evicted only if it is less important, and if that is cheaper than moving") {
    auto state = support::racks_with_free({18, 4});
    run_in(state, "a", 4, 'A', {.movable = true, .priority = 5});
    const auto kind_with = [&](std::int32_t below, std::uint32_t factor) {
        return plan_defrag(state, whole_slice, rackfit::stated_cost{factor}, {.evict_below = below})
            .value()
            .steps.at(0)
            .kind;
    };
    CHECK(kind_with(6, 0) == step_kind::evict);
    CHECK(kind_with(5, 0) == step_kind::move);
    CHECK(kind_with(6, 1) == step_kind::move);
}

TEST_CASE("a job that was moved lately is left alone") {
    auto state = support::racks_with_free({18, 4});
    run_in(state, "a", 4, 'A', {.movable = true, .last_move = {{.time = 100}}});
    check_fails(plan_defrag(state, whole_slice, {.limits = {.cooldown = 60}, .now = 159}),
                status::blocked, "job 'a' has 4 nodes there and was moved lately");
    CHECK(plan_defrag(state, whole_slice, {.limits = {.cooldown = 60}, .now = 160}));
    CHECK_MESSAGE(plan_defrag(state, whole_slice), "with no cooldown, the time does not matter");
}

TEST_CASE("the usual costs count nodes and lost work, and stop at the limit") {
    using enum rackfit::disruption;
    auto state = support::empty_racks(1);
    run_in(state, "a", 4, 'A', {.cost = 9, .checkpoint = 100, .restart = 30});
    const auto& job = *state.find_job("a");
    CHECK(rackfit::stated_cost{}(job, move) == 9);
    CHECK(rackfit::node_cost{3}(job, eviction) == 12);
    CHECK(rackfit::lost_work{.now = 160}(job, move) == 4 * 90);
    CHECK(rackfit::lost_work{.now = 50}(job, move) == 4 * 30);
    CHECK(rackfit::lost_work{.now = std::numeric_limits<std::int64_t>::max()}(job, eviction) ==
          rackfit::max_cost);
}

TEST_CASE("vast costs do not hide the differences between small ones") {
    auto state = support::empty_racks(24);
    for (char rack = 'A'; rack < 'A' + 24; ++rack) {
        const std::string name(1, rack);
        run_in(state, name + " vast", 2, rack, {.movable = true, .cost = rackfit::max_cost});
        for (const char* const job : {"1", "2", "3"})
            run_in(state, name + job, 2, rack, {.movable = true, .cost = 'Y' - rack});
    }
    const auto made = plan_defrag(state, {.nodes = 64, .slice = 16}, {.budget = {2'000'000}});
    CHECK(made.value().cost == 3 * (1 + 2 + 3 + 4));
    CHECK(made.value().optimal);
}

TEST_CASE("a range of sizes gets room for its least, and all that then fits") {
    auto state = support::racks_with_free({18, 3, 3, 3, 3});
    run_in(state, "a", {.nodes = 12, .slice = 1}, "AAAAAAAAAAAA", movable);
    const auto made = plan_defrag(state, {.nodes = 64, .slice = 8, .min_nodes = 8}).value();
    CHECK(made.placements[0].nodes.size() == 8);
    CHECK(made.placements[0].request.min_nodes == 8);
}

TEST_CASE("a borrower's way to a reserve is found in any rack") {
    auto state = support::racks_with_free({2, 4});
    state.set_reserve(2).value();
    const rackfit::request borrower{.nodes = 2, .slice = 2, .borrow = true};
    run_in(state, "pinned", 2, 'B');
    const auto reserved = state.nodes(rackfit::node_flag::reserve).to_vector();
    state.commit("fixed", {borrower, {reserved[0], reserved[1]}}).value();
    state.commit("guest", {borrower, {reserved[2], reserved[3]}}, movable).value();
    CHECK(disturbed(plan_defrag(state, borrower, evict_only).value()) == names{"guest"});
}

TEST_CASE("solvers chain, and a stop rule ends the search") {
    const auto state = swap_needed();
    using rackfit::exact_solver;
    CHECK(plan_defrag(state, after_swap, {.solver = exact_solver{.work = 0}}).status() ==
          status::unknown);
    CHECK(plan_defrag(state, after_swap, {.solver = chain(exact_solver{.work = 0}, exact_solver{})})
              ->optimal);
    CHECK(plan_defrag(state, after_swap, {.budget = {.stop = [] { return true; }}}).status() ==
          status::unknown);
}

TEST_CASE("what cannot be planned is refused with its cause") {
    auto state = support::racks_with_free({18, 10});
    run_in(state, "a", 4, 'A', movable);
    using support::check_invalid;
    check_invalid(plan_defrag(state, {.nodes = 10, .slice = 4}), "nodes: 10 is not a multiple");
    check_invalid(plan_defrag(state, rackfit::room_for{{{}, {.nodes = 0}}}), "requests[1].nodes");
    check_invalid(plan_defrag(state, rackfit::drain{.nodes = {rackfit::node_id{36}}}),
                  "no node 36");
    check_invalid(plan_defrag(state, rackfit::consolidate{0}), "slice: must be");
    check_invalid(plan_defrag(state, whole_slice, {.limits = {.per_owner_at_once = 0}}),
                  "at least 1");
    check_invalid(plan_defrag(state, whole_slice, [](const auto&, auto) { return -1; }), "job 'a'");
    check_fails(plan_defrag(state, {.nodes = 19, .slice = 19}), status::impossible,
                "empty cluster");
    check_fails(plan_defrag(state, rackfit::room_for{{whole_slice, whole_slice, whole_slice}}),
                status::impossible, "together");
    check_fails(plan_defrag(state, rackfit::drain{{support::rack(state, 'B')}}), status::blocked,
                "job 'pinned B' must leave, but is pinned");
}

/// A host's own table, which has no flags and makes its jobs on the fly.
struct job_table_view {
    using job_id = std::string;
    const support::cluster* real;

    [[nodiscard]] const rackfit::tree& tree() const { return real->tree(); }
    [[nodiscard]] bool is_free(rackfit::node_id node) const { return real->is_free(node); }
    [[nodiscard]] bool is(rackfit::node_id node, rackfit::node_flag flag) const {
        return real->is(node, flag);
    }
    [[nodiscard]] std::vector<support::cluster::job_type> jobs() const {
        return {real->jobs().begin(), real->jobs().end()};
    }
};

TEST_CASE("a host's own table gets the plan that the cluster does") {
    auto state = support::racks_with_free({18, 8, 3});
    run_in(state, "a", {.nodes = 4, .slice = 4, .spares = 2}, "A", movable);
    run_in(state, "b", 3, 'B', movable);
    const job_table_view view{&state};
    const auto made = rackfit::plan_defrag(view, whole_slice).value();
    CHECK(made == plan_defrag(state, whole_slice).value());
    CHECK(check(view, made));
}

TEST_CASE("the checker finds each way in which a plan can be wrong") {
    auto state = swap_needed("team");
    named_plan made = plan_defrag(state, after_swap).value();
    REQUIRE(check(state, made));
    const auto refuses = [&](status expected, const char* cause) {
        check_fails(check(state, made), expected, cause);
    };
    auto& a_goes_to = made.steps[1].to[0];
    SUBCASE("a missing dependency") {
        made.steps[1].after.clear();
        refuses(status::invalid, "does not wait for");
    }
    SUBCASE("a step out of order") {
        made.steps[0].after = {2};
        refuses(status::invalid, "out of order");
    }
    SUBCASE("a job left stopped") {
        made.steps.pop_back();
        refuses(status::invalid, "never resumed");
    }
    SUBCASE("a false cost") {
        ++made.cost;
        refuses(status::invalid, "cost:");
    }
    SUBCASE("a false bound") {
        ++made.lower_bound;
        refuses(status::invalid, "lower_bound:");
    }
    SUBCASE("a slice across racks") {
        a_goes_to.nodes[0] = rackfit::node_id{17};
        refuses(status::invalid, "do not share a rack");
    }
    SUBCASE("a changed request") {
        a_goes_to.request.spread = true;
        refuses(status::invalid, "asks for");
    }
    SUBCASE("a node of a job that stays") {
        a_goes_to.nodes[0] = rackfit::node_id{18};
        refuses(status::conflict, "'B0' belongs to job 'pinned B'");
    }
    SUBCASE("a failed destination") {
        state.set_down(a_goes_to.nodes[4]).value();
        refuses(status::conflict, "is down");
    }
    SUBCASE("a job pinned since") {
        state.set_terms("a", {}).value();
        refuses(status::conflict, "pinned");
    }
    SUBCASE("a job that has ended") {
        state.release("a");
        refuses(status::conflict, "no such job");
    }
    SUBCASE("a limit passed") {
        support::check_invalid(check(state, made, {.limits = {.moves = 1}}), "limits.moves");
        support::check_invalid(check(state, made, {.limits = {.cost = 8}}), "limits.cost");
        support::check_invalid(check(state, made, {.limits = {.per_owner = 1}}),
                               "limits.per_owner:");
        support::check_invalid(check(state, made, {.limits = {.per_owner_at_once = 1}}), "at_once");
        support::check_invalid(check(state, made, evict_only), "may not be moved");
    }
}

}  // namespace
