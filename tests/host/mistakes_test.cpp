#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/earliest.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/job_list.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;

placement on(const std::vector<std::uint32_t>& nodes) {
    placement placed{.request = {.nodes = static_cast<std::uint32_t>(nodes.size())}};
    for (const std::uint32_t node : nodes) placed.nodes.push_back(node_id{node});
    return placed;
}

/// Every call that reads the jobs names the fault, and changes nothing.
void check_refused(support::job_list& host, const std::string& fault) {
    const auto before = host.rows;
    const request wanted{.nodes = 4, .slice = 4};
    const placement target{.request = {}, .nodes = {node_id{7}}};
    check_invalid(plan_defrag(host, wanted), fault);
    check_invalid(plan_defrag(host, consolidate{4}), fault);
    check_invalid(earliest(host, wanted), fault);
    check_invalid(plan_repair(host, node_id{0}), fault);
    check_invalid(damaged_slices(host), fault);
    check_invalid(top_up(host), fault);
    check_invalid(restore(host, node_id{0}), fault);
    check_invalid(commit(host, basic_repair_plan<std::string>{.failed = {node_id{7}}}), fault);
    check_invalid(commit(host, basic_defrag_plan<std::string>{.placements = {target}}, {{"new"}}),
                  fault);
    check_invalid(take(host, {.placements = {target}}, "room", {{"new"}}), fault);
    CHECK(host.rows == before);
    CHECK(host.facts.empty());
    CHECK(host.kept.empty());
}

TEST_CASE("a table of jobs that contradicts itself is invalid, and the job is named") {
    support::job_list host{support::small_racks(1, 2, 4)};
    host.record("good", {on({0, 1})}, {.movable = true});
    placement bad = on({4, 5});
    job_terms terms{.movable = true};
    std::string fault;
    SUBCASE("no nodes") {
        bad.nodes.clear();
        fault = "placement: it has 0 ranks for 2 nodes";
    }
    SUBCASE("fewer nodes than its request") {
        bad.nodes.pop_back();
        fault = "placement: it has 1 rank for 2 nodes";
    }
    SUBCASE("a slice of 0") {
        bad.request.slice = 0;
        fault = "slice: must be at least 1";
    }
    SUBCASE("a node past the tree") {
        bad.nodes[1] = node_id{5000};
        fault = "placement: there is no node 5000";
    }
    SUBCASE("a node twice") {
        bad.nodes[1] = node_id{4};
        fault = "placement: node '4' is listed twice";
    }
    SUBCASE("another row's node") {
        bad.nodes[1] = node_id{1};
        fault = "node '1' is also in job 'good'";
    }
    SUBCASE("another row's node as a spare") {
        bad.spares = {node_id{1}};
        fault = "node '1' is also in job 'good'";
    }
    SUBCASE("a negative cost") {
        terms.cost = -1;
        fault = "cost: must be 0 to";
    }
    host.record("bad", {bad}, terms);
    check_refused(host, "job 'bad': " + fault);
}

TEST_CASE("so is one that the nodes contradict") {
    support::job_list host{support::small_racks(1, 2, 4)};
    host.record("a", {{{.spares = 1, .exclusive = "rack"}, {node_id{0}}, {node_id{1}}}}, {});
    std::string fault;
    SUBCASE("no roles") {
        host.rows[0].roles.clear();
        fault = "job 'a': roles: a job needs one at least";
    }
    SUBCASE("a job twice") {
        host.rows.push_back({"a", {on({0})}});
        fault = "job 'a' is listed twice";
    }
    SUBCASE("a rank on a free node") {
        host.rows.push_back({"b", {on({6})}});
        fault = "job 'b': it has node '6', which lacks the flag `running`";
    }
    SUBCASE("a spare with no flag") {
        host.claims.erase({node_id{1}, node_flag::spare});
        fault = "it has node '1', which lacks the flag `spare`";
    }
    SUBCASE("a fence with no flag") {
        host.claims.erase({node_id{0}, node_flag::fenced});
        fault = "it has node '0', which lacks the flag `fenced`";
    }
    check_refused(host, fault);
}

/// It has no tags, and tells only of failures.
struct terse_host {
    using job_id = std::string;
    const support::job_list* full;

    [[nodiscard]] const rackfit::tree& tree() const { return full->tree(); }
    [[nodiscard]] bool is_free(node_id node) const { return full->is_free(node); }
    [[nodiscard]] bool is(node_id node, node_flag flag) const {
        return flag == node_flag::down && full->is(node, flag);
    }
    [[nodiscard]] const auto& jobs() const { return full->jobs(); }
};

TEST_CASE("a request that needs what the state cannot tell is invalid") {
    support::job_list full{support::small_racks(1, 2, 4)};
    const terse_host host{&full};
    const request tagged{.selector = {.none_of = {"old"}}};
    const std::string fault = "selector: this state has no tags";
    check_invalid(place(host, tagged), fault);
    check_invalid(place(host, gang{{tagged}}), "roles[0]." + fault);
    check_invalid(place_batch(host, {{tagged}}), "jobs[0]." + fault);
    check_invalid(grow(host, placement{tagged, {node_id{0}}}, 1), fault);
    check_invalid(plan_defrag(host, tagged), fault);
    check_invalid(plan_defrag(host, request{.portion = portion{1}}),
                  "portion: this state has no parts");

    full.record("running", {{tagged, {node_id{0}}}}, {.movable = true});
    check_invalid(plan_repair(host, node_id{0}), "job 'running': " + fault);
}

TEST_CASE("a job that borrows takes no node that is_free denies, though no flag says why") {
    support::job_list full{support::small_racks(1, 1, 4)};
    full.record("a", {on({0, 1})}, {});
    const terse_host host{&full};
    CHECK(place(host, {.nodes = 2, .borrow = true}).value().nodes == on({2, 3}).nodes);
    CHECK(place(host, {.nodes = 3, .borrow = true}).status() == status::blocked);
}

TEST_CASE("no plan gives the waiting job a dead node of a job that it moves") {
    support::job_list full{support::small_racks(1, 2, 2)};
    full.record("pinned", {on({0})}, {});
    full.record("movable", {on({2})}, {.movable = true});
    const terse_host host{&full};
    const request pair{.nodes = 2, .slice = 2};
    const auto plan = plan_defrag(host, pair).value();

    full.set_down(node_id{2}, true);
    CHECK(plan_defrag(full, pair).status() == status::blocked);
    CHECK(check(full, plan).error().message() == "the target: node '2' is down");

    // A flag that hides the rank on a node would let two jobs have it.
    check_invalid(plan_defrag(host, pair),
                  "job 'movable': it has node 2, which lacks the flag `running`");
}

}  // namespace
