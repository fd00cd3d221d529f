// Clusters with gangs, selectors and tenants, too large for brute force.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/cluster/fragmentation.hpp>
#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/plan_defrag.hpp>

#include "../benchmarks/ager.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

cluster aged(std::uint32_t seed) {
    return benchmarks::ager{24, seed}.aged(8);
}

request blocked_job(const cluster& state) {
    return {.nodes = 12 * (fragmentation(state, 12)->fit + 2), .slice = 12};
}

/// The greatest number if there is no plan.
std::int64_t cost_with(const cluster& state, const defrag_options& options) {
    const auto made = plan_defrag(state, blocked_job(state), options);
    if (!made) return std::numeric_limits<std::int64_t>::max();
    const auto verdict = check(state, *made, options);
    CHECK_MESSAGE(verdict, verdict.error().message());
    CHECK(made->lower_bound <= made->cost);
    return made->cost;
}

TEST_CASE("more work never gives a dearer plan") {
    int improved = 0;
    for (std::uint32_t seed = 1; seed <= 4; ++seed) {
        CAPTURE(seed);
        const cluster state = aged(seed);
        std::int64_t last = cost_with(state, {.evict_below = 2, .budget = {0}});
        for (std::uint64_t work = 10'000; work < 4'000'000; work *= 4) {
            const std::int64_t cost = cost_with(state, {.evict_below = 2, .budget = {work}});
            CHECK(cost <= last);
            improved += cost < last ? 1 : 0;
            last = cost;
        }
    }
    CHECK(improved >= 4);
}

TEST_CASE("a tighter limit, or fewer kinds of step, never beats the bound of a freer plan") {
    const budget work{2'000'000};
    int proved = 0;
    for (std::uint32_t seed = 1; seed <= 5; ++seed) {
        CAPTURE(seed);
        const cluster state = aged(seed);
        const auto free =
            plan_defrag(state, blocked_job(state), {.evict_below = 2, .budget = work});
        if (!free) continue;
        proved += free->optimal ? 1 : 0;
        CHECK(cost_with(state, {.evict_only = true, .evict_below = 2, .budget = work}) >=
              free->cost);
        CHECK(cost_with(state, {.evict_below = 1, .budget = work}) >= free->lower_bound);
        CHECK(cost_with(state, {.evict_below = 2, .limits = {.moves = 3}, .budget = work}) >=
              free->lower_bound);
    }
    CHECK(proved > 0);
}

TEST_CASE("consolidation gains no less under a looser limit") {
    const cluster state = aged(5);
    std::uint32_t gained = 0;
    for (const std::optional<std::uint32_t> moves : {std::optional{1U}, {4U}, {}}) {
        const defrag_options options{.limits = {.moves = moves}, .budget = {10'000'000}};
        const defrag_plan made = plan_defrag(state, consolidate{12}, options).value();
        CHECK(check(state, made, options));
        CHECK(made.gained >= gained);
        gained = made.gained;
    }
    CHECK(gained > 1);
}

TEST_CASE("the ejection solver plans alone, within the bound of the exact one") {
    int planned = 0;
    for (std::uint32_t seed = 1; seed <= 4; ++seed) {
        CAPTURE(seed);
        const cluster state = aged(seed);
        const auto exact = plan_defrag(state, blocked_job(state),
                                       {.solver = exact_solver{}, .budget = {3'000'000}});
        if (!exact) continue;
        const std::int64_t cost =
            cost_with(state, {.solver = ejection_solver{}, .budget = {2'000'000}});
        CHECK(cost >= exact->lower_bound);
        planned += cost <= 2 * exact->cost ? 1 : 0;
    }
    CHECK(planned >= 2);
}

TEST_CASE("once told to stop, every goal asks only a few times more") {
    const cluster state = aged(6);
    for (const int patience : {0, 3, 30}) {
        int asked = 0;
        const defrag_options options{.evict_below = 1,
                                     .budget = {.stop = [&] { return ++asked > patience; }}};
        SUBCASE("room") {
            (void)plan_defrag(state, request{.nodes = 128, .slice = 8}, options);
        }
        SUBCASE("consolidation") {
            CHECK(plan_defrag(state, consolidate{8}, options));
        }
        CHECK(asked <= patience + 8);
    }
}

TEST_CASE("a search that is cut short names the bound that it reached") {
    int bounded = 0;
    for (std::uint32_t seed = 1; seed <= 4; ++seed) {
        const cluster state = aged(seed);
        const std::int64_t least = cost_with(state, {.budget = {3'000'000}});
        const auto gives_up = [&](defrag_search& search) { search.raise_bound(least - 1); };
        const auto made = plan_defrag(state, blocked_job(state), {.solver = gives_up});
        if (made.status() != status::unknown) continue;
        support::check_fails(made, status::unknown, "less than " + std::to_string(least - 1));
        ++bounded;
    }
    CHECK(bounded > 0);
}

TEST_CASE("a rack of tenants is drained into an empty cluster") {
    cluster state{nvl72(8)};
    const domain_id rack = state.tree().leaves()[0];
    std::uint64_t id = 0;
    for (const node_id node : state.tree().nodes(rack)) {
        for (std::uint32_t gpu = 0; gpu < 4; ++gpu)
            state
                .commit(id++,
                        placement{{.nodes = 1, .portion = portion{.gpus = 1}},
                                  {node},
                                  {},
                                  {gpu_mask{1} << gpu}},
                        {.movable = true})
                .value();
    }
    const defrag_plan made = plan_defrag(state, drain{{rack}}).value();
    CHECK(made.steps.size() == 72);
    CHECK(made.optimal);
}

}  // namespace
