#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/topology/presets.hpp>

#include "defrag/fixtures.hpp"
#include "defrag/random_case.hpp"
#include "support/rules_oracle.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;
using support::dice;

request rack_local(std::uint32_t nodes) {
    return {.nodes = nodes, .slice = nodes};
}

TEST_CASE("roles that fit only together are placed") {
    const auto state = support::racks_with_free({10, 8});
    const auto roles =
        place(state, gang{{rack_local(6), rack_local(4), rack_local(4), rack_local(4)}}).value();
    CHECK(by_rack(state, roles[0].nodes) == rack_counts{{'A', 6}});
    check_fails(place(state, gang{{rack_local(6), rack_local(6), rack_local(6)}}), status::blocked,
                "each role fits alone");
    check_fails(place(state, gang{{rack_local(2), rack_local(11)}}), status::blocked,
                "role 1 alone");
    check_fails(place(state, gang{{rack_local(10)}, 3}), status::impossible, "empty cluster");
}

TEST_CASE("a role of no nodes is left out, and a gang of none is invalid") {
    const auto state = support::empty_racks(1);
    const request none{.nodes = 0, .slice = 4};
    const auto roles = place(state, gang{{none, rack_local(4)}}).value();
    REQUIRE(roles.size() == 1);
    CHECK(roles[0].nodes.size() == 4);
    support::check_invalid(place(state, gang{{rack_local(4)}}, {.order = {"rack"}}), "order:");
    support::check_invalid(place_batch(state, {}, {.order = {"rack"}}), "order:");
    support::check_invalid(place(state, {.portion = portion{.cpu = 1}}, {.order = {"rack"}}),
                           "order:");
    support::check_invalid(place(state, gang{{none}}), "roles: one at least");
    support::check_invalid(place(state, gang{{none, {.nodes = 10, .slice = 4}}}), "roles[1].nodes");
    support::check_invalid(place(state, gang{{{}}, 0}), "replicas:");
    support::check_invalid(place(state, gang{.roles = {{}}, .replica_within = "row"}),
                           "replica_within:");
}

TEST_CASE("many replicas fill every block, and one more is proved not to fit") {
    rackfit::cluster state{nvl72(128, {.domains_per_block = 4})};
    gang serving{.roles = {rack_local(10), {.nodes = 8, .slice = 4}},
                 .replicas = 128,
                 .replica_within = "block"};
    const auto roles = place(state, serving).value();
    ++serving.replicas;
    CHECK(place(state, serving).status() == status::impossible);
    CHECK(state.commit(1, roles));
    CHECK(state.free_count() == 0);
}

TEST_CASE("a gang is kept in one block where it can be, and a range of sizes gets what is left") {
    const support::cluster state{support::blocks_of({{18, 4}, {9, 9, 9}})};
    const auto roles = place(state, gang{{rack_local(8), rack_local(8), rack_local(8)}}).value();
    for (const placement& role : roles) CHECK(by_rack(state, role.nodes).begin()->first >= 'C');
    const auto ranged =
        place(state, gang{{rack_local(18), {.nodes = 40, .slice = 4, .min_nodes = 4}}}).value();
    CHECK(ranged[1].nodes.size() == 28);
}

TEST_CASE("a search that is cut short says unknown") {
    const gang pair{{rack_local(16), rack_local(4)}};
    CHECK(place(support::empty_racks(2), pair, {.budget = {.work = 0}}).status() ==
          status::unknown);
}

TEST_CASE("a gang's bonds are checked at its commit, and survive saving") {
    io::state saved{support::cluster{support::blocks_of({{4}, {4}})}};
    auto roles = place(saved.cluster, gang{.roles = {{}, {}}, .within = "block"}).value();
    auto apart = roles;
    apart[1].nodes[0] = node_id{7};
    support::check_invalid(saved.cluster.commit("g", apart), "bond 0 touch more than 1 block");
    saved.cluster.commit("g", roles).value();
    CHECK(io::parse(to_text(saved).value())->state.cluster.find_job("g")->roles == roles);
}

gang any_gang(dice& roll, const tree& shape) {
    gang wanted{.replicas = roll.one_of({1U, 1U, 2U, 3U})};
    for (std::uint32_t left = roll.between(1, 4 / wanted.replicas); left > 0; --left) {
        wanted.roles.push_back(crowded::any_request(roll, shape, wanted.replicas == 1 ? 3 : 2));
    }
    const auto level = [&] { return random_case::any_level(roll, shape); };
    if (roll.percent(25)) wanted.within = level();
    if (roll.percent(30)) wanted.at_most = {{level(), roll.between(1, 3)}};
    if (roll.percent(45)) wanted.replica_within = level();
    if (roll.percent(20)) wanted.replica_at_most = {{level(), 2}};
    return wanted;
}

/// Tries every set of nodes for each role. The limits are read from the gang as it was written.
class gang_oracle {
public:
    gang_oracle(const rackfit::cluster& state, const gang& wanted)
        : state_{&state}, wanted_{&wanted} {
        for (request role : wanted.roles) {
            role.nodes = role.min_nodes.value_or(role.nodes);
            std::vector<brute_force::mask>& ways = ways_.emplace_back();
            for (const placement& way : brute_force::all_placements(state, role)) {
                if (rackfit::cluster trial = state; trial.commit(999, way))
                    ways.push_back(brute_force::footprint{state.tree(), way}.nodes());
            }
        }
    }

    [[nodiscard]] bool fits(std::size_t next = 0, brute_force::mask all = 0,
                            brute_force::mask replica = 0) const {
        if (!keeps(all, wanted_->within, wanted_->at_most) ||
            !keeps(replica, wanted_->replica_within, wanted_->replica_at_most))
            return false;
        if (next == ways_.size() * wanted_->replicas) return true;
        if (next % ways_.size() == 0) replica = 0;
        return std::ranges::any_of(ways_[next % ways_.size()], [&](brute_force::mask way) {
            return (way & all) == 0 && fits(next + 1, all | way, replica | way);
        });
    }

private:
    [[nodiscard]] bool keeps(brute_force::mask nodes, const std::string& within,
                             std::vector<span_limit> limits) const {
        const tree& shape = state_->tree();
        if (!within.empty()) limits.push_back({within, 1});
        return std::ranges::all_of(limits, [&](const span_limit& limit) {
            const auto is_touched = [&](domain_id d) {
                return (brute_force::mask_of(shape.nodes(d)) & nodes) != 0;
            };
            return std::ranges::count_if(shape.domains(*shape.find_level(limit.level)),
                                         is_touched) <= limit.domains;
        });
    }

    const rackfit::cluster* state_;
    const gang* wanted_;
    std::vector<std::vector<brute_force::mask>> ways_;
};

rackfit::cluster lightly_used(dice& roll) {
    rackfit::cluster state = crowded::any_cluster(roll);
    for (std::uint64_t id = 0; id < 12; ++id) {
        if (roll.percent(60)) state.release(id);
    }
    return state;
}

TEST_CASE("a gang is placed exactly when brute force finds a way") {
    std::uint32_t placed = 0;
    constexpr std::uint32_t cases = 200;
    for (std::uint32_t seed = 0; seed < cases; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        rackfit::cluster state = lightly_used(roll);
        const gang wanted = any_gang(roll, state.tree());
        const auto roles = place(state, wanted);
        REQUIRE(roles.status() != status::unknown);
        REQUIRE(roles.has_value() == gang_oracle{state, wanted}.fits());
        if (!roles) continue;
        const auto entered = state.commit(100, *roles);
        REQUIRE_MESSAGE(entered, entered.error().message());
        ++placed;
    }
    CHECK(placed > cases / 4);
    CHECK(placed < cases * 9 / 10);
}

/// The cheapest jobs to take off so that the gang fits, by trying every set.
std::optional<std::int64_t> least_eviction(const rackfit::cluster& state, const gang& wanted) {
    std::optional<std::int64_t> least;
    for (std::uint32_t set = 0; set < 1U << state.jobs().size(); ++set) {
        rackfit::cluster trial = state;
        std::int64_t cost = 0;
        for (std::uint32_t bits = set; const job& each : state.jobs()) {
            if ((std::exchange(bits, bits >> 1U) & 1U) == 0 || !each.terms.movable) continue;
            trial.release(each.id);
            cost += stated_cost{}(each, disruption::eviction);
        }
        if (cost < least.value_or(cost + 1) && place(trial, wanted)) least = cost;
    }
    return least;
}

TEST_CASE("room is made for a gang at the least cost, and a gang that moves keeps its bonds") {
    std::uint32_t moved = 0;
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        rackfit::cluster state = crowded::any_cluster(roll);
        const gang wanted = any_gang(roll, state.tree());
        const auto made = plan_defrag(state, wanted, {.evict_only = true, .evict_below = 9});
        REQUIRE((made ? std::optional{made->cost} : std::nullopt) == least_eviction(state, wanted));
        if (!made) continue;
        REQUIRE(commit(state, *made, {{100, movable}}));
        for (std::uint64_t id = 0; id < 12; ++id) state.release(id);
        const auto away =
            plan_defrag(state, drain{.nodes = {state.find_job(100)->roles[0].nodes[0]}});
        if (!away) continue;
        REQUIRE(commit(state, *away));
        CHECK(oracle::is_in_shape(state.tree(), state.find_job(100)->roles));
        ++moved;
    }
    CHECK(moved > 20);
}

TEST_CASE("a batch leaves the densest job waiting where others are worth more together") {
    const auto state = support::racks_with_free({10});
    const std::vector<waiting_job> waiting{
        {rack_local(6), 70}, {rack_local(5), 50}, {rack_local(5), 50}};
    const batch chosen = place_batch(state, waiting).value();
    CHECK(chosen.value == 100);
    CHECK(chosen.upper_bound == 100);
    CHECK(chosen.jobs[0].empty());
    const batch hurried = place_batch(state, waiting, {.budget = {.work = 0}}).value();
    CHECK(hurried.value == 0);
    CHECK(hurried.upper_bound >= 100);
    support::check_invalid(place_batch(state, {{request{}}, {request{}, 0}}), "jobs[1].value");
}

TEST_CASE("a batch is worth no less than its jobs placed one by one") {
    cluster state{nvl72(48)};
    dice roll{7};
    std::vector<waiting_job> waiting;
    for (int number = 0; number < 200; ++number) {
        const std::uint32_t slice = roll.between(1, 9);
        waiting.push_back({request{.nodes = slice * roll.between(1, 3),
                                   .slice = slice,
                                   .within = roll.percent(50) ? "block" : ""}});
    }
    const batch chosen = place_batch(state, waiting, {.budget = {.work = 100'000}}).value();
    for (std::uint64_t id = 0; const waiting_job& each : waiting) {
        if (const auto placed = place(state, std::get<request>(each.wanted)))
            state.commit(id++, *placed).value();
    }
    CHECK(chosen.value >= state.tree().nodes().size() - state.free_count());
}

TEST_CASE("a batch may have more jobs than a gang has roles, up to its own limit") {
    const auto state = support::empty_racks(1);
    std::vector<waiting_job> waiting(max_roles + 1, {request{}});
    CHECK(place_batch(state, waiting, {.budget = {.work = 100'000}})->value == 18);
    waiting.resize(max_batch_roles + 1, {request{}});
    support::check_invalid(place_batch(state, waiting), "at most 65536");
}

TEST_CASE("hundreds of like replicas are placed on an empty cluster, under one limit or two") {
    const cluster state{nvl72(128)};
    gang wanted{.roles = {rack_local(2), {.nodes = 1}}, .replicas = 600, .replica_within = "block"};
    CHECK(place(state, wanted).value().size() == 1200);
    wanted.roles = {{.nodes = 6, .slice = 3}, rack_local(2), {.nodes = 1}};
    wanted.replicas = 120;
    wanted.replica_at_most = {{"rack", 2}};
    CHECK(oracle::is_in_shape(state.tree(), place(state, wanted).value()));
}

TEST_CASE("a batch is worth what the best subset is") {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        rackfit::cluster state = lightly_used(roll);
        std::vector<waiting_job> waiting;
        while (waiting.size() < 4)
            waiting.push_back({crowded::any_request(roll, state.tree(), 4), roll.between(1, 9)});
        waiting.push_back({waiting[0].wanted, roll.between(1, 9)});
        const defrag_options nobody_moves{.evict_only = true};
        brute_force::planner oracle{state, nobody_moves};
        std::int64_t best = 0;
        for (std::uint32_t set = 0; set < 1U << waiting.size(); ++set) {
            std::vector<request> some;
            std::int64_t value = 0;
            for (std::size_t i = 0; i < waiting.size(); ++i) {
                if ((set >> i & 1U) == 0) continue;
                some.push_back(std::get<request>(waiting[i].wanted));
                value += *waiting[i].value;
            }
            if (value > best && oracle.least_cost(some)) best = value;
        }
        const batch chosen = place_batch(state, waiting).value();
        REQUIRE(chosen.value == best);
        CHECK(chosen.upper_bound == best);
        for (std::uint64_t id = 100; const role_list& roles : chosen.jobs)
            CHECK((roles.empty() || state.commit(id++, roles)));
    }
}

TEST_CASE("many slices of two sizes that best fit cannot pack are placed within a small budget") {
    rackfit::cluster state{rackfit::nvl72(32)};
    for (std::uint32_t rack = 24; rack < 32; ++rack) {
        const std::uint32_t down = std::array{1U, 1U, 1U, 1U, 1U, 1U, 7U, 9U}[rack - 24];
        for (std::uint32_t node = 0; node < down; ++node)
            state.set_down(rackfit::node_id{18 * rack + node}).value();
    }
    const rackfit::gang wanted{{{.nodes = 3 * 6, .slice = 6}, {.nodes = 121 * 4, .slice = 4}}};
    CHECK(oracle::is_in_shape(state.tree(), place(state, wanted, {.budget = {100'000}}).value()));
}

}  // namespace
