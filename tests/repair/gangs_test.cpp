#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/gang.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/repair/spares.hpp>
#include <rackfit/topology/edit.hpp>

#include "repair/helpers.hpp"
#include "support/dice.hpp"
#include "support/rules_oracle.hpp"

namespace {

using namespace rackfit;
using namespace repair_tests;

/// Adopts the job "gang": a role of one slice on each list of nodes, under the limits of `wanted`.
void adopt_gang(support::cluster& state, gang wanted, const std::vector<names>& roles,
                const request& like = {}) {
    for (std::size_t role = 0; role < roles.size() / wanted.replicas; ++role) {
        request& each = wanted.roles.emplace_back(like);
        each.nodes = each.slice = detail::size32(roles[role]);
    }
    role_list placed;
    for (const request& each : requests_of(state.tree(), wanted).value()) {
        placed.push_back(placed_on(state, each, roles[placed.size()]));
    }
    state.adopt({"gang", placed}).value();
}

names gang_ranks(const support::cluster& state, std::size_t role) {
    return names_of(state, state.find_job("gang")->roles[role].nodes);
}

bool gang_is_in_shape(const support::cluster& state) {
    return oracle::is_in_shape(state.tree(), state.find_job("gang")->roles);
}

TEST_CASE("a role that moves stays in the block of the roles that it is bonded to") {
    auto state = cluster_of({{2, 2, 4}, {2}});
    adopt_gang(state, {.within = "block"}, {{"A0", "A1"}, {"B0", "B1"}});
    CHECK(rungs_of(fail(state, {"B0"}), "gang") == rungs{rung::move});
    CHECK(gang_ranks(state, 1) == names{"C0", "C1"});

    SUBCASE("and is blocked if that has no room") {
        const auto made = fail_racks(state, "C");
        CHECK(mended(made).empty());
        CHECK(gang_ranks(state, 0) == names{"A0", "A1"});
    }
}

TEST_CASE("bonded roles that are all damaged move together") {
    // The tightest rack for either role alone, C, lies in a block that cannot hold both.
    auto state = cluster_of({{2, 2}, {2}, {3, 3}});
    adopt_gang(state, {.within = "block"}, {{"A0", "A1"}, {"B0", "B1"}});
    const auto made = fail(state, {"A0", "B1"}, {.budget = {.work = 0}});
    CHECK(rungs_of(made, "gang") == rungs{rung::move, rung::move});
    CHECK(gang_is_in_shape(state));
    CHECK(support::free_in(state, 'C') == 2);
}

TEST_CASE("a replica moves without the others") {
    auto state = cluster_of({{2}, {2, 1}, {2}});
    adopt_gang(state, {.replicas = 2, .replica_within = "rack"}, {{"A0"}, {"A1"}, {"B0"}, {"B1"}});
    CHECK(mended(fail_racks(state, "A")) == names{"gang"});
    CHECK(gang_is_in_shape(state));
    CHECK(support::free_in(state, 'D') == 0);
    CHECK(gang_ranks(state, 2) == names{"B0"});
}

TEST_CASE("replacements and spares keep a bond that is narrower than the slices") {
    auto state = cluster_of({{2, 2, 2}});
    adopt_gang(state, {.at_most = {{"rack", 2}}}, {{"B0", "B1"}, {"C0"}},
               {.spares = 1, .slice_level = "block"});
    SUBCASE("a replacement") {
        CHECK(mended(fail(state, {"B0"})) == names{"gang"});
        CHECK(gang_ranks(state, 0) == names{"C1", "B1"});
    }
    SUBCASE("a spare") {
        const auto added = top_up(state);
        REQUIRE(added.size() == 1);
        CHECK(added[0].node == node(state, "C1"));
    }
}

TEST_CASE("a bond that a new topology breaks leaves its smaller side misplaced") {
    auto state = cluster_of({{2, 3, 2}, {2}});
    adopt_gang(state, {.within = "block"}, {{"A0", "A1"}, {"B0", "B1", "B2"}});
    const topology_edit changes{.put = {{"A0", {"block1", "D"}}, {"A1", {"block1", "D"}}}};
    auto carried = carry_over(state, edited(state.topology(), changes).value()).value();
    CHECK(carried.damaged ==
          std::vector<basic_damaged_slice<std::string>>{{.job = "gang", .misplaced = true}});
    CHECK(damaged_slices(carried.cluster) == carried.damaged);
    commit(carried.cluster, plan_repair(carried.cluster, carried.damaged).value()).value();
    CHECK(gang_ranks(carried.cluster, 0) == names{"C0", "C1"});
}

TEST_CASE("one stray comes home to its gang, and does not draw the gang after it") {
    auto state = cluster_of({{8}, {2, 2}});
    adopt_gang(state, {.within = "block"}, {{"B0", "B1"}, {"A0", "C0"}});
    commit(state, plan_repair(state, damaged_slices(state)).value()).value();
    CHECK(gang_ranks(state, 0) == names{"B0", "B1"});
    CHECK(gang_ranks(state, 1) == names{"C1", "C0"});
}

TEST_CASE("sound slices do not move part of the way to keeping a bond") {
    auto state = cluster_of({{4}, {2}});
    const std::vector<bond> bonds{{0, "block", 1}};
    const role_list roles{
        placed_on(state, {.nodes = 3, .slice = 3, .bonds = bonds}, {"A0", "A1", "A2"}),
        placed_on(state, {.nodes = 2, .bonds = bonds}, {"B0", "B1"})};
    state.adopt({"gang", roles}).value();
    const auto made = plan_repair(state, damaged_slices(state)).value();
    commit(state, made).value();
    CHECK(mended(made).empty());
    CHECK(gang_ranks(state, 1) == names{"B0", "B1"});
}

TEST_CASE("a role shrinks when its bond leaves it no room") {
    auto state = cluster_of({{2, 2, 2}, {2}});
    const gang wanted{.roles = {{.nodes = 4, .slice = 2, .min_nodes = 2}, {.nodes = 2, .slice = 2}},
                      .within = "block"};
    state.commit("gang", place(state, wanted).value()).value();
    const std::vector failed{role_of(state, "gang").nodes[0]};
    const auto made = fail(state, failed, {.rungs = rung_set::up_to(rung::shrink)});
    CHECK(rungs_of(made, "gang") == rungs{rung::shrink});
    CHECK(gang_is_in_shape(state));
}

/// Tries every rack for each of the `lost` slices. Only the count of nodes in a rack matters, so a
/// slice is written as the rack's first node.
bool can_be_rehoused(const tree& shape, role_list& roles, std::span<const slice_repair> lost,
                     std::vector<std::uint32_t>& rooms) {
    if (lost.empty()) return oracle::keeps_bonds(shape, roles);
    placement& role = roles[lost[0].role];
    const std::uint32_t size = role.request.slice;
    for (std::uint32_t rack = 0; rack < rooms.size(); ++rack) {
        if (rooms[rack] < size) continue;
        std::fill_n(role.nodes.begin() + std::size_t{lost[0].slice} * size, size,
                    shape.nodes(shape.leaves()[rack])[0]);
        rooms[rack] -= size;
        if (can_be_rehoused(shape, roles, lost.subspan(1), rooms)) return true;
        rooms[rack] += size;
    }
    return false;
}

gang any_small_gang(support::dice& roll) {
    gang wanted{.replicas = roll.between(1, 2)};
    for (int role = 0; role < 2; ++role) {
        const std::uint32_t slice = roll.between(1, 3);
        wanted.roles.push_back({.nodes = slice * roll.one_of({1U, 1U, 2U}), .slice = slice});
    }
    wanted.at_most = {roll.percent(50) ? span_limit{"block", roll.between(1, 2)}
                                       : span_limit{"rack", roll.between(2, 4)}};
    wanted.replica_within = roll.one_of({"", "", "block", "rack"});
    return wanted;
}

struct strike {
    std::vector<node_id> failed{};
    std::vector<std::uint32_t> rooms{};  ///< What each rack can offer the gang.
    std::uint32_t free = 0;
};

/// Chooses racks to fail, and starts movable jobs of one node in the others. Those fit anywhere, so
/// the defragmenter needs only enough free nodes in all.
strike fill_and_strike(support::cluster& state, support::dice& roll, bool may_defragment) {
    strike made;
    for (const domain_id rack : state.tree().leaves()) {
        const node_range all = state.tree().nodes(rack);
        if (roll.percent(state.free_count(rack) < 4 ? 60 : 5)) {
            made.failed.insert(made.failed.end(), all.begin(), all.end());
            made.rooms.push_back(0);
            continue;
        }
        const std::uint32_t at_first = state.free_count(rack);
        for (const node_id each : all) {
            if (!state.is_free(each) || !roll.percent(45)) continue;
            state.commit(detail::text(each), {.nodes = {each}}, {.movable = true}).value();
        }
        made.rooms.push_back(may_defragment ? at_first : state.free_count(rack));
        made.free += state.free_count(rack);
    }
    return made;
}

TEST_CASE("a gang that loses whole racks is mended just when brute force can mend it") {
    support::dice roll{5};
    std::map<std::optional<rung>, int> outcomes;
    for (int trial = 0; trial < 600; ++trial) {
        CAPTURE(trial);
        auto state = cluster_of({{4, 4, 4}, {4, 4}, {4, 4}});
        const auto roles = place(state, any_small_gang(roll));
        if (!roles) continue;
        state.commit("gang", *roles).value();
        const tree& shape = state.tree();

        const bool may_defragment = roll.percent(50);
        auto [failed, rooms, free] = fill_and_strike(state, roll, may_defragment);
        const auto made = fail(
            state, failed, {.rungs = rung_set::up_to(may_defragment ? rung::defrag : rung::move)});
        if (made.repairs.empty()) continue;

        const auto& repair = repair_of(made, "gang");
        role_list tried = *roles;
        std::uint32_t need = 0;
        for (const slice_repair& each : repair.slices) need += tried[each.role].request.slice;
        const bool is_possible =
            need <= free && can_be_rehoused(shape, tried, repair.slices, rooms);
        CHECK(repair.status == (is_possible ? status::ok : status::blocked));
        CHECK(gang_is_in_shape(state));
        ++outcomes[repair.slices[0].by];
    }
    CHECK(outcomes[rung::move] > 20);
    CHECK(outcomes[rung::defrag] > 10);
    CHECK(outcomes[std::nullopt] > 20);
}

}  // namespace
