// Which damaged jobs are served, when sound ones may be moved for them.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "repair/helpers.hpp"
#include "support/count_oracle.hpp"
#include "support/dice.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;
using support::run_in;

const repair_options with_moves{.rungs = rung_set::up_to(rung::defrag)};

TEST_CASE("one slice does not take the room that a move needs for both") {
    auto state = cluster_of({{4, 4, 3, 4, 4}});
    run_in(state, "damaged", {.nodes = 4, .slice = 2}, "AB");
    run_in(state, "sound", {.nodes = 6, .slice = 3}, "DE", {.movable = true});
    CHECK(mended(fail_racks(state, "AB", with_moves)) == names{"damaged"});
}

TEST_CASE("a lesser job does not take the room that a move for a greater one needs") {
    auto state = cluster_of({{5, 2, 6, 2}});
    run_in(state, "greater", 5, 'A', {.priority = 3});
    run_in(state, "lesser", 2, 'B');
    run_in(state, "sound", 2, 'C', {.movable = true});
    const auto made = fail_racks(state, "AB", with_moves);
    CHECK(mended(made) == names{"greater"});
    CHECK(made.optimal);
}

/// The jobs that run again, at priorities 2, 1 and 0.
using tally = std::array<int, 3>;

/// Each damaged slice of a chosen job, and each movable job, goes anywhere. A failure takes whole
/// racks.
tally best_tally(const support::cluster& state, const std::string& dead) {
    std::vector<std::uint32_t> rooms(state.tree().leaves().size());
    std::vector<std::uint32_t> movers;
    std::vector<std::pair<std::int32_t, std::vector<std::uint32_t>>> damaged;
    for (std::size_t rack = 0; rack < rooms.size(); ++rack)
        rooms[rack] = state.free_count(state.tree().leaves()[static_cast<std::uint32_t>(rack)]);
    for (const auto& job : state.jobs()) {
        const std::uint32_t size = job.roles[0].request.slice;
        std::vector<std::uint32_t> lost;
        for (const auto& [rack, nodes] : racks_of(state, job.id)) {
            if (dead.find(rack) != std::string::npos) lost.insert(lost.end(), nodes / size, size);
            if (!job.terms.movable) continue;
            rooms[static_cast<std::size_t>(rack - 'A')] += nodes;
            movers.insert(movers.end(), nodes / size, size);
        }
        if (!lost.empty()) damaged.emplace_back(job.terms.priority, lost);
    }
    for (const char rack : dead) rooms[static_cast<std::size_t>(rack - 'A')] = 0;
    tally best{};
    for (std::uint32_t chosen = 0; chosen < 1U << damaged.size(); ++chosen) {
        tally running{};
        std::vector<std::uint32_t> items = movers;
        for (std::size_t at = 0; at < damaged.size(); ++at) {
            if ((chosen >> at & 1U) == 0) continue;
            ++running.at(static_cast<std::size_t>(2 - damaged[at].first));
            items.insert(items.end(), damaged[at].second.begin(), damaged[at].second.end());
        }
        std::ranges::sort(items, std::greater{});
        if (running > best && oracle::packs(items, rooms)) best = running;
    }
    return best;
}

/// Only jobs outside the first two racks may move.
support::cluster five_busy_racks(support::dice& roll) {
    auto state = cluster_of({{6, 6, 6, 6, 6}});
    for (int number = 0; number < 9; ++number) {
        const std::uint32_t slice = roll.between(2, 5);
        std::string where = roll.one_of({"A", "B", "AB", "C", "D", "E", "CD", "DE"});
        std::erase_if(where, [&](char rack) { return support::free_in(state, rack) < slice; });
        if (where.empty()) continue;
        run_in(state, std::to_string(number),
               {.nodes = slice * static_cast<std::uint32_t>(where.size()), .slice = slice}, where,
               {.movable = where[0] > 'B' && roll.percent(85), .priority = roll.one_of({0, 1, 2})});
    }
    return state;
}

TEST_CASE("with moves, as many jobs are mended as brute force finds, higher priority first") {
    int with_steps = 0;
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        auto state = five_busy_racks(roll);
        const tally best = best_tally(state, "AB");
        const auto made = fail_racks(state, "AB", with_moves);
        tally running{};
        for (const std::string& id : mended(made))
            ++running.at(static_cast<std::size_t>(2 - state.find_job(id)->terms.priority));
        CHECK(running == best);
        with_steps += made.steps.empty() ? 0 : 1;
    }
    CHECK(with_steps > 10);
}

}  // namespace
