#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/state.hpp>
#include <rackfit/operate/maintain.hpp>

#include "../benchmarks/ager.hpp"
#include "defrag/fixtures.hpp"
#include "support/rules_oracle.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;
using support::rack;
using racks = std::vector<domain_id>;
using resident = basic_resident<std::string>;

/// Plays the rest of a maintenance, and counts the moves of each job.
template <class Cluster>
auto play_out(Cluster& state, maintenance goal) {
    std::map<typename Cluster::job_id, int> moves;
    for (;; goal.domains = racks_waiting(state, goal.reason)) {
        const auto wave = plan_maintenance(state, goal, {.budget = {4'000'000}}).value();
        if (wave.racks.empty()) return moves;
        CHECK(wave.racks.size() <= goal.at_once);
        begin_wave(state, goal, wave.racks).value();
        commit(state, wave.moves).value();
        for (const auto& step : wave.moves.steps)
            moves[step.job] += step.kind == step_kind::stop ? 0 : 1;
        CHECK(end_wave(state, goal.reason));
    }
}

TEST_CASE("each job moves once, and one that restarts takes all its slices") {
    auto state = support::empty_racks(6);
    run_in(state, "wide", {.nodes = 32, .slice = 16}, "AD", movable);
    run_in(state, "thin", {.nodes = 16, .slice = 8}, "BC", movable);
    run_in(state, "small", 6, 'B', movable);
    run_in(state, "tiny", 2, 'E', movable);
    const maintenance goal{{tree::root}};
    const auto first = plan_maintenance(state, goal).value();
    CHECK(first.racks == racks{rack(state, 'F')});
    std::int64_t foreseen = first.moves.cost;
    for (const expected_wave& each : first.later) foreseen += each.cost;
    CHECK(first.later.size() == 5);
    CHECK(foreseen == 32 + 16 + 6 + 2);
    CHECK(play_out(state, goal) ==
          std::map<std::string, int>{{"wide", 1}, {"thin", 1}, {"small", 1}, {"tiny", 1}});
    CHECK(state.tags().empty());
    CHECK(state.free_count() == 6 * 18 - 56);
}

TEST_CASE("gangs, selectors and tenants keep their rules through a maintenance") {
    cluster state = benchmarks::ager{12, 3}.aged(6, 60);
    for (const job& each : std::vector(state.jobs().begin(), state.jobs().end()))
        state.set_terms(each.id, movable).value();
    int moves = 0;
    for (const auto& [id, count] : play_out(state, {{tree::root}, 2})) moves += count;
    CHECK(racks_waiting(state, "maintenance").empty());
    CHECK(moves < 3 * std::ssize(state.jobs()) / 2);
    for (const job& each : state.jobs()) CHECK(oracle::is_in_shape(state.tree(), each.roles));
}

TEST_CASE("pinned jobs block their racks, and say until when") {
    auto state = support::empty_racks(4);
    run_in(state, "timed", {.nodes = 2, .slice = 1, .duration = 9000}, "AB", {.start = 0});
    run_in(state, "endless", 1, 'C');
    const auto made = plan_maintenance(state, {{tree::root}, 2}, {.now = 100}).value();
    CHECK(made.racks == racks{rack(state, 'D')});
    CHECK(made.later.empty());
    CHECK(made.blockers == std::vector<resident>{{rack(state, 'A'), "timed", 9000},
                                                 {rack(state, 'B'), "timed", 9000},
                                                 {rack(state, 'C'), "endless"}});
}

TEST_CASE("a rack that is about to empty comes first, and its job is waited for") {
    auto state = support::empty_racks(3);
    run_in(state, "long", {.nodes = 4, .slice = 4, .duration = 90'000}, "A",
           {.movable = true, .start = 0});
    run_in(state, "ending", {.nodes = 16, .slice = 16, .duration = 1000}, "B",
           {.movable = true, .start = 0});
    run_in(state, "other", 8, 'C', movable);
    const maintenance goal{{tree::root}};
    const auto made = plan_maintenance(state, goal, {.now = 900}).value();
    CHECK(made.awaited == std::vector<resident>{{rack(state, 'B'), "ending", 1000}});
    CHECK(made.moves.steps.empty());
    begin_wave(state, goal, made.racks).value();
    check_fails(end_wave(state, goal.reason), status::conflict, "'ending' is still on");
    state.release("ending");
    CHECK(end_wave(state, goal.reason)->size() == 18);
}

TEST_CASE("a maintenance goes on after a restart, and lifts no other cordon") {
    auto state = support::empty_racks(2);
    const maintenance goal{{tree::root}, 1, 0, "firmware"};
    const node_id faulty = state.tree().nodes(rack(state, 'A'))[3];
    begin_wave(state, goal, racks{rack(state, 'A')}).value();
    state.set_cordoned(faulty).value();
    const io::json saved = io::write_state(state, {});
    state = io::read_state(io::field{saved}).cluster;
    check_fails(begin_wave(state, goal, racks{rack(state, 'B')}), status::conflict, "under way");
    end_wave(state, "firmware").value();
    CHECK(state.nodes(node_flag::cordoned).to_vector() == std::vector{faulty});
    CHECK(racks_waiting(state, "firmware") == racks{rack(state, 'B')});
}

TEST_CASE("a rack that can be emptied is found behind many that cannot") {
    auto state = support::empty_racks(12);
    for (char name = 'A'; name < 'K'; ++name) {
        const std::string own(1, name);
        for (const node_id node : state.tree().nodes(rack(state, name)))
            state.set_tag(node, own).value();
        run_in(state, own, {.selector = {.all_of = {own}}}, own, movable);
    }
    run_in(state, "free to go", 17, 'K', movable);
    maintenance goal;
    for (char name = 'A'; name <= 'K'; ++name) goal.domains.push_back(rack(state, name));
    CHECK(plan_maintenance(state, goal).value().racks == racks{rack(state, 'K')});
}

TEST_CASE("a rack whose jobs have nowhere to go is put off, or refused if it is the last") {
    auto state = support::empty_racks(3);
    run_in(state, "a", 18, 'A', movable);
    run_in(state, "b", 9, 'B', movable);
    run_in(state, "c", 9, 'C', movable);
    CHECK(plan_maintenance(state, {{tree::root}, 2})->racks.size() == 1);
    run_in(state, "d", 1, 'C');
    CHECK(plan_maintenance(state, {{rack(state, 'A')}}).status() == status::blocked);
    support::check_invalid(plan_maintenance(state, {{tree::root}, 0}), "at_once");
    support::check_invalid(plan_maintenance(state, {{domain_id{999}}}), "no domain");
}

}  // namespace
