#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/state.hpp>
#include <rackfit/operate/execute.hpp>

#include "defrag/fixtures.hpp"
#include "support/count_oracle.hpp"
#include "support/dice.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;

const defrag_options may_shrink{.evict_below = 1, .shrink = true};

/// Three full racks, with a slice of the elastic job in each.
support::cluster with_elastic_job(std::uint32_t min_nodes) {
    auto state = support::empty_racks(3);
    run_in(state, "elastic", {.nodes = 48, .slice = 16, .min_nodes = min_nodes}, "ABC", movable);
    return state;
}

TEST_CASE("an elastic job gives up a slice for its share of the cost, if that is allowed") {
    auto state = with_elastic_job(32);
    CHECK(story(plan_defrag(state, whole_slice, {.evict_below = 1})->steps) == "evict elastic");
    support::check_invalid(plan_defrag(state, whole_slice, {.shrink = true}), "evict_below");

    const named_plan made = plan_defrag(state, whole_slice, may_shrink).value();
    CHECK(story(made.steps) == "shrink elastic");
    CHECK(made.cost == 32);
    CHECK(made.optimal);
    CHECK(check(state, made, may_shrink));
    CHECK_FALSE(check(state, made, {.evict_below = 1}));
    commit(state, made, {{"new"}}).value();
    CHECK(state.find_job("elastic")->roles[0].nodes.size() == 32);
}

TEST_CASE("no job shrinks below its least size") {
    const auto state = with_elastic_job(32);
    const request two{.nodes = 32, .slice = 16};
    CHECK(story(plan_defrag(state, two, may_shrink)->steps) == "evict elastic");
    const named_plan deeper = plan_defrag(with_elastic_job(16), two, may_shrink).value();
    CHECK(story(deeper.steps) == "shrink elastic");
    CHECK_FALSE(check(state, deeper, may_shrink));
}

TEST_CASE("a job shrinks off a drained rack") {
    auto state = with_elastic_job(32);
    const named_plan made =
        plan_defrag(state, drain{{support::rack(state, 'B')}}, may_shrink).value();
    commit(state, made).value();
    CHECK(by_rack(state, state.find_job("elastic")->roles[0].nodes) ==
          rack_counts{{'A', 16}, {'C', 16}});
}

TEST_CASE("a plan that shrinks is saved, and carried out after that") {
    io::state before{with_elastic_job(32)};
    take(before.cluster, before.plans, plan_defrag(before.cluster, whole_slice, may_shrink).value(),
         "H", {{"new"}})
        .value();
    const io::json saved = io::write_state(before);
    io::state after = io::read_state(io::field{saved});
    auto& run = *find_plan(after.plans, "H");
    const auto steps = next_steps(after.cluster, run).value();
    REQUIRE(story(steps) == "shrink elastic");
    report(after.cluster, run, steps[0], step_outcome::done).value();
    finish(after.cluster, run).value();
    CHECK(after.cluster.find_job("elastic")->roles[0].nodes.size() == 32);
    CHECK(after.cluster.find_job("new")->roles[0].nodes.size() == 16);
}

/// Every fate of every job, on bare counts.
class every_shrinking {
public:
    every_shrinking(const support::cluster& state, const request& wanted)
        : state_{&state}, jobs_(state.jobs().begin(), state.jobs().end()) {
        std::vector<std::uint32_t> rooms;
        for (const domain_id rack : state.tree().leaves()) rooms.push_back(state.free_count(rack));
        explore(0, 0, rooms, std::vector(wanted.nodes / wanted.slice, wanted.slice));
    }

    std::optional<std::int64_t> least;

private:
    void explore(std::size_t next, std::int64_t cost, std::vector<std::uint32_t> rooms,
                 std::vector<std::uint32_t> items) {
        if (least && cost >= *least) return;
        if (next == jobs_.size()) {
            if (oracle::packs(items, rooms)) least = cost;
            return;
        }
        const placement& role = jobs_[next].roles[0];
        const std::uint32_t size = role.request.slice;
        const std::uint32_t all = (1U << role.slice_count()) - 1;
        const bool may_lose = jobs_[next].terms.priority == 0;
        for (std::uint32_t lost = 0; lost <= all; ++lost) {
            std::vector<std::uint32_t> freed = rooms;
            std::uint32_t nodes = 0;
            for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
                if ((lost >> slice & 1U) == 0) continue;
                freed[to_index(state_->tree().leaf_of(role.slice(slice)[0])) -
                      state_->tree().leaves().first()] += size;
                nodes += size;
            }
            const bool keeps_enough =
                role.request.nodes - nodes >= role.request.min_nodes.value_or(max_nodes);
            if (lost == 0 || (may_lose && (lost == all || keeps_enough)))
                explore(next + 1, cost + 2 * std::int64_t{nodes}, freed, items);
            if (lost < all) continue;
            items.insert(items.end(), role.slice_count(), size);
            explore(next + 1, cost + nodes, freed, items);
        }
    }

    const support::cluster* state_;
    std::vector<basic_job<std::string>> jobs_;
};

support::cluster full_of_elastic_jobs(support::dice& roll) {
    support::cluster state{support::blocks_of({{6, 5, 6}})};
    for (int number = 0; number < 8 && state.jobs().size() < 5; ++number) {
        request wanted{.nodes = 0, .slice = roll.between(1, 3)};
        std::string where;
        for (const char rack : {'A', 'B', 'C'}) {
            if (roll.percent(65) && free_in(state, rack) >= wanted.slice) where += rack;
        }
        wanted.nodes = wanted.slice * static_cast<std::uint32_t>(where.size());
        if (where.size() > 1 && roll.percent(80))
            wanted.min_nodes = wanted.slice * roll.between(1, 2);
        if (!where.empty())
            run_in(state, std::to_string(number), wanted, where,
                   {.movable = true, .priority = roll.one_of({0, 0, 0, 1})});
    }
    return state;
}

TEST_CASE("with shrinking, a plan costs what brute force finds") {
    int shrunk = 0;
    for (std::uint32_t seed = 0; seed < 120; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        auto state = full_of_elastic_jobs(roll);
        const std::uint32_t slice = roll.between(2, 4);
        const request wanted{.nodes = slice * roll.between(1, 2), .slice = slice};
        const auto least = every_shrinking{state, wanted}.least;
        const auto made = plan_defrag(state, wanted, may_shrink);
        REQUIRE(made.has_value() == least.has_value());
        if (!made) continue;
        CHECK(made->cost == *least);
        CHECK(made->optimal);
        CHECK(check(state, *made, may_shrink));
        CHECK(commit(state, *made, {{"new"}}));
        shrunk += story(made->steps).find("shrink") != std::string::npos ? 1 : 0;
    }
    CHECK(shrunk > 30);
}

}  // namespace
