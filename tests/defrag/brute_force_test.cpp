#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>

#include "defrag/random_case.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::dice;

constexpr std::uint32_t cases_a_goal = 120;

/// The plan checks out, can be entered, and leaves every job that it moved in shape.
void check_works(const cluster& state, const defrag_plan& made, const defrag_options& options) {
    const auto verdict = check(state, made, options);
    REQUIRE_MESSAGE(verdict, verdict.error().message());
    cluster after = state;
    std::vector<arrival> arrivals;
    for (std::uint64_t id = 100; arrivals.size() < made.placements.size(); ++id)
        arrivals.push_back({id});
    const auto entered = commit(after, made, arrivals);
    REQUIRE_MESSAGE(entered, entered.error().message());
    for (const step& each : made.steps) {
        const job* moved = after.find_job(each.job);
        REQUIRE((moved == nullptr) == (each.kind == step_kind::evict));
        if (moved != nullptr) CHECK(oracle::is_in_shape(after.tree(), moved->roles.front()));
    }
    CHECK(after.holds() == state.holds());
}

/// Returns whether some job had to be disturbed.
template <class Goal>
bool check_against(std::optional<std::int64_t> least, const cluster& state, const Goal& goal,
                   defrag_options options) {
    const auto made = plan_defrag(state, goal, options);
    if (!least) {
        REQUIRE_FALSE(made);
        CHECK(made.status() != status::unknown);
        return false;
    }
    REQUIRE_MESSAGE(made, made.error().message());
    CHECK(made->cost == *least);
    CHECK(made->lower_bound == *least);
    check_works(state, *made, options);

    // Weaker searches may miss the optimum, but must be as safe and as honest.
    for (const std::uint64_t work : {0U, 3'000U, 1'000'000U}) {
        options.budget.work = work;
        if (work == 1'000'000) options.solver = greedy_solver{};
        const auto rough = plan_defrag(state, goal, options);
        if (!rough) {
            CHECK(rough.status() == status::unknown);
            continue;
        }
        CHECK(rough->lower_bound <= *least);
        CHECK(rough->cost >= *least);
        check_works(state, *rough, options);
    }
    return !made->steps.empty();
}

/// Counts the seeded cases for which `try_case(roll, state, options)` says that a job was
/// disturbed.
template <std::predicate<dice&, const cluster&, const defrag_options&> TryCase>
std::uint32_t count_disturbing(std::uint32_t cases, TryCase try_case) {
    std::uint32_t disturbing = 0;
    for (std::uint32_t seed = 0; seed < cases; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        const cluster state = crowded::any_cluster(roll);
        const defrag_options options = crowded::any_options(roll);
        disturbing += try_case(roll, state, options) ? 1U : 0U;
    }
    return disturbing;
}

TEST_CASE("making room for one request costs what brute force finds") {
    const auto try_case = [](dice& roll, const cluster& state, const defrag_options& options) {
        const request wanted = crowded::blocked_request(roll, state);
        const auto least = brute_force::planner{state, options}.least_cost({wanted});
        return check_against(least, state, wanted, options);
    };
    CHECK(count_disturbing(2 * cases_a_goal, try_case) > cases_a_goal / 3);
}

TEST_CASE("making room for several requests costs what brute force finds") {
    const auto try_case = [](dice& roll, const cluster& state, const defrag_options& options) {
        const room_for goal{{crowded::any_request(roll, state.tree(), 3),
                             crowded::any_request(roll, state.tree(), 3)}};
        const auto least = brute_force::planner{state, options}.least_cost(goal.requests);
        return check_against(least, state, goal, options);
    };
    CHECK(count_disturbing(cases_a_goal, try_case) > cases_a_goal / 10);
}

TEST_CASE("draining costs what brute force finds") {
    const auto try_case = [](dice& roll, const cluster& state, const defrag_options& options) {
        const drain goal = crowded::any_drain(roll, state.tree());
        brute_force::planner oracle{state, options, crowded::mask_of(state.tree(), goal)};
        return check_against(oracle.least_cost({}), state, goal, options);
    };
    CHECK(count_disturbing(cases_a_goal, try_case) > cases_a_goal / 5);
}

TEST_CASE("consolidation gains as many slices as brute force, as cheaply, and then rests") {
    std::uint32_t gaining = 0;
    for (std::uint32_t seed = 0; seed < cases_a_goal; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        cluster state = crowded::any_cluster(roll);
        defrag_options options = crowded::any_options(roll);
        options.evict_only = false;
        const std::uint32_t slice = roll.between(2, 4);
        const auto made = plan_defrag(state, consolidate{slice}, options).value();

        options.evict_below.reset();
        brute_force::planner oracle{state, options};
        std::uint32_t slices = fragmentation(state, slice)->fit;
        std::int64_t least = 0;
        std::uint32_t gain = 0;
        for (; const auto cost = oracle.least_cost({{.nodes = ++slices * slice, .slice = slice}});
             ++gain)
            least = *cost;
        CHECK(made.gained == gain);
        CHECK(made.cost == least);
        CHECK(made.optimal);
        check_works(state, made, options);

        commit(state, made).value();
        CHECK(fragmentation(state, slice)->fit == slices - 1);
        CHECK(plan_defrag(state, consolidate{slice}, options)->steps.empty());
        gaining += gain > 0 ? 1U : 0U;
    }
    CHECK(gaining > cases_a_goal / 8);
}

TEST_CASE("plans keep the limit on an owner's jobs at once, and respect reserves") {
    std::uint32_t planned = 0;
    for (std::uint32_t seed = 0; seed < cases_a_goal; ++seed) {
        CAPTURE(seed);
        dice roll{seed};
        cluster state = crowded::any_cluster(roll);
        if (roll.percent(30)) (void)state.set_reserve(1);
        const defrag_options options{.limits = {.per_owner_at_once = 1}};
        const auto made = plan_defrag(state, crowded::blocked_request(roll, state), options);
        if (!made) continue;
        check_works(state, *made, options);
        planned += made->steps.size() > 1 ? 1U : 0U;
    }
    CHECK(planned > cases_a_goal / 25);
}

}  // namespace
