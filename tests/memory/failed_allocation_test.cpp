// Whichever allocation fails inside a change, the state is as it was.

#include <cstddef>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow_gang.hpp>
#include <rackfit/repair/spares.hpp>

#include "memory/strong_guarantee.hpp"
#include "repair/helpers.hpp"

namespace {

using namespace rackfit;
using repair_tests::adopt;
using repair_tests::node;
using repair_tests::nodes;
using strong::check_each_allocation;
using strong::copy_of;
using strong::host;

/// Too long for a string to hold without allocating.
std::string long_name(const std::string& name) {
    return name + ", with a name that is on the heap";
}

job_terms owned_terms() {
    return {.movable = true, .checkpoint = 0, .owner = long_name("owner"), .start = 0};
}

request tenant_request() {
    return {.portion = {{1, 500, 0, 0, {{long_name("adapter"), 1}}}}};
}

/// It has some of everything. Rack F is empty, and larger than a placement holds without
/// allocating.
host busy_host() {
    support::cluster state{support::blocks_of({{6, 6, 6}, {6, 6, 26}})};
    for (const node_id each : state.tree().nodes()) {
        state.set_capacity(each, {4, 0, 0, {{long_name("adapter"), 4}}}).value();
        state.set_tag(each, long_name("new")).value();
    }
    state.set_tag(node(state, "E0"), long_name("rare")).value();
    adopt(state, long_name("spares"), {.nodes = 3, .slice = 3, .spares = 2}, {"A0", "A1", "A2"},
          {"A3", "A4"}, owned_terms());
    adopt(state, long_name("borrower"), {.borrow = true}, {"A4"});
    adopt(state, long_name("exclusive"),
          {.nodes = 2, .slice = 2, .exclusive = "rack", .selector = {{long_name("new")}}},
          {"B0", "B1"}, {}, owned_terms());
    const request role{.nodes = 2, .slice = 2, .bonds = {{0, "block", 1}}};
    state
        .adopt({long_name("gang"),
                {repair_tests::placed_on(state, role, {"D0", "D1"}),
                 repair_tests::placed_on(state, role, {"E0", "E1"})},
                owned_terms()})
        .value();
    for (const char* const name : {"tenant", "other tenant"}) {
        const placement part{
            .request = tenant_request(), .nodes = {node(state, "C0")}, .gpus = {1}};
        state.commit(long_name(name), part, owned_terms()).value();
    }
    support::run_in(state, long_name("plain"), 2, 'C', owned_terms());
    state.add_hold({long_name("early"), nodes(state, {"D3", "D4"}), {10, 20}}).value();
    state.add_hold({long_name("late"), nodes(state, {"D4"}), {20, 30}}).value();
    state.set_reserve(1).value();
    return {state};
}

TEST_CASE("a job starts whole or not at all") {
    const host start = busy_host();
    role_list roles;
    SUBCASE("plain") {
        roles = {place(start.cluster, {.nodes = 2, .slice = 2}).value()};
    }
    SUBCASE("large, with spares and a rack to itself") {
        roles = {place(start.cluster, {.nodes = 21, .slice = 21, .spares = 3, .exclusive = "rack"})
                     .value()};
    }
    SUBCASE("a gang") {
        const gang wanted{.roles = {{.nodes = 2, .slice = 2}, {.spares = 1}}, .within = "block"};
        roles = place(start.cluster, wanted).value();
    }
    SUBCASE("beside other tenants") {
        roles = {place(start.cluster, tenant_request()).value()};
    }
    SUBCASE("the first tenant of a node") {
        roles = {place(start.cluster, {.portion = {{.gpus = 4}}}).value()};
    }
    const std::string id = long_name("new");
    const job_terms terms = owned_terms();
    check_each_allocation(start, [&](host& at) { at.cluster.commit(id, roles, terms).value(); });
    check_each_allocation(start, [&](host& at) { at.cluster.adopt({id, roles, terms}).value(); });
}

TEST_CASE("the table of jobs grows, and reuses a slot, whole or not at all") {
    host state = busy_host();
    for (int number = 0; number < 12; ++number) {
        const auto placed = place(state.cluster, {}).value();
        const std::string id = long_name(std::to_string(number));
        state =
            check_each_allocation(state, [&](host& at) { at.cluster.commit(id, placed).value(); });
        if (number % 4 == 0) state.cluster.release(id);
    }
}

TEST_CASE("a job ends, shrinks, grows and changes its terms whole or not at all") {
    const host start = busy_host();
    const support::cluster seen = copy_of(start);
    for (const auto& job : seen.jobs()) {
        CAPTURE(job.id);
        check_each_allocation(start, [&](host& at) { at.cluster.release(job.id); });
        check_each_allocation(
            start, [&](host& at) { at.cluster.release(job.id, {job.roles[0].nodes[0]}).value(); });
        check_each_allocation(start, [&](host& at) {
            at.cluster.set_terms(job.id, {.owner = long_name("another")}).value();
        });
    }
    for (const std::string& id : {long_name("spares"), long_name("exclusive"), long_name("gang")}) {
        const role_list& roles = start.cluster.find_job(id)->roles;
        const auto grown = grow(start.cluster, roles, 0, roles[0].request.slice).value();
        check_each_allocation(start, [&](host& at) { at.cluster.extend(id, grown).value(); });
    }
}

TEST_CASE("holds and the conditions of nodes change whole or not at all") {
    const host start = busy_host();
    const node_id idle = node(start.cluster, "F0");
    const node_id tagged = node(start.cluster, "E0");
    const std::vector<strong::change> changes{
        [&](host& at) { at.cluster.add_hold({long_name("more"), {idle}}).value(); },
        [&](host& at) { at.cluster.release_hold(long_name("early")); },
        [&](host& at) { at.cluster.expire_holds(30); },
        [&](host& at) { at.cluster.set_down(idle).value(); },
        [&](host& at) { at.cluster.set_cordoned(idle).value(); },
        [&](host& at) { at.cluster.set_tag(idle, long_name("fresh")).value(); },
        [&](host& at) { at.cluster.set_tag(idle, long_name("rare")).value(); },
        [&](host& at) { at.cluster.set_tag(tagged, long_name("rare"), false).value(); },
        [&](host& at) {
            at.cluster.set_capacity(idle, {9, 1, 1, {{long_name("disk"), 1}}}).value();
        },
        [&](host& at) { at.cluster.set_reserve(2).value(); }};
    for (std::size_t number = 0; number < changes.size(); ++number) {
        CAPTURE(number);
        check_each_allocation(start, changes[number]);
    }
}

TEST_CASE("a repair, and the return of its nodes, are entered whole or not at all") {
    host start = busy_host();
    std::vector<node_id> failed;
    rung expected = rung::spare;
    SUBCASE("from a spare") {
        failed = nodes(start.cluster, {"A0"});
    }
    SUBCASE("from a borrower, beside a gang and tenants") {
        failed = nodes(start.cluster, {"A0", "A1", "A5", "C0", "C1", "D0"});
        expected = rung::reclaim;
    }
    SUBCASE("by a move") {
        failed = nodes(start.cluster, {"A0", "A1", "A3", "A4", "B0"});
        expected = rung::move;
    }
    SUBCASE("by moving another job") {
        start.cluster.set_reserve(0).value();
        adopt(start.cluster, long_name("large"), {.nodes = 25, .slice = 25},
              repair_tests::names_of(start.cluster, node_range{30, 55}));
        adopt(start.cluster, long_name("small"), {}, {"F25"}, {}, owned_terms());
        failed = nodes(start.cluster, {"F0"});
        expected = rung::defrag;
    }
    const auto made = plan_repair(copy_of(start), failed, {rung_set::up_to(rung::defrag)}).value();
    REQUIRE(made.repairs.at(0).slices[0].by == expected);
    const host mended =
        check_each_allocation(start, [&](host& at) { commit(at.cluster, made).value(); });
    check_each_allocation(mended, [&](host& at) { (void)restore(at.cluster, failed).value(); });
}

TEST_CASE("spares are topped up all or none") {
    host start = busy_host();
    for (const char* const rank : {"F0", "F1"})
        adopt(start.cluster, long_name(rank), {.spares = 3}, {rank});
    check_each_allocation(start, [](host& at) { top_up(at.cluster); });
}

/// Room for a slice of 3 takes a swap, so one job must stop; a drain of rack C moves tenants.
host crowded_host() {
    support::cluster state{support::blocks_of({{6, 5, 2}})};
    support::run_in(state, long_name("three"), 3, 'A', owned_terms());
    support::run_in(state, long_name("pinned"), 2, 'A');
    support::run_in(state, long_name("four"), 4, 'B', owned_terms());
    for (const node_id each : nodes(state, {"C0", "C1"})) {
        state.set_capacity(each, {4, 0, 0, {{long_name("adapter"), 4}}}).value();
        const placement part{.request = tenant_request(), .nodes = {each}, .gpus = {1}};
        state.commit(long_name(state.topology().label(each)), part, owned_terms()).value();
    }
    state.set_terms(long_name("C1"), {}).value();
    return {state};
}

TEST_CASE("a defragmentation is entered, and each of its steps, whole or not at all") {
    host state = crowded_host();
    basic_defrag_plan<std::string> made;
    std::vector<basic_arrival<std::string>> arrivals{{long_name("waiting"), owned_terms()}};
    step_kind expected = step_kind::stop;
    SUBCASE("a swap") {
        made = plan_defrag(copy_of(state), room_for{{{.nodes = 2, .slice = 2}}}).value();
    }
    SUBCASE("an eviction") {
        made = plan_defrag(copy_of(state), room_for{{{.nodes = 5, .slice = 5}}}, {.evict_below = 1})
                   .value();
        expected = step_kind::evict;
    }
    SUBCASE("a drain") {
        made = plan_defrag(copy_of(state), drain{.nodes = nodes(state.cluster, {"C0"})}).value();
        expected = step_kind::move;
        arrivals.clear();
    }
    REQUIRE(made.steps.at(0).kind == expected);
    check_each_allocation(state, [&](host& at) { commit(at.cluster, made, arrivals).value(); });

    state = check_each_allocation(state, [&](host& at) {
        at.run = take(at.cluster, made, long_name("plan"), arrivals).value();
    });
    for (const auto& each : made.steps) {
        const auto reporting = [&](step_outcome how) {
            return [&each, how](host& at) { report(at.cluster, at.run, each, how, 5).value(); };
        };
        check_each_allocation(state, reporting(step_outcome::failed));
        check_each_allocation(state, reporting(step_outcome::declined));
        check_each_allocation(state, [](host& at) { abandon(at.cluster, at.run); });
        state = check_each_allocation(state, reporting(step_outcome::done));
    }
    check_each_allocation(state, [&](host& at) { finish(at.cluster, at.run, 6).value(); });
}

TEST_CASE("a plan is made again whole or not at all") {
    host state = crowded_host();
    const auto made =
        plan_defrag(copy_of(state), drain{.nodes = nodes(state.cluster, {"C0"})}).value();
    state.run = take(state.cluster, made, long_name("plan")).value();
    state.cluster
        .set_capacity(node(state.cluster, "A5"), state.cluster.capacity(node(state.cluster, "C0")))
        .value();
    report(state.cluster, state.run, made.steps.at(0), step_outcome::failed).value();
    check_each_allocation(state, [](host& at) { replan(at.cluster, at.run).value(); });
}

}  // namespace
