// Each method alone. In `pack` the first to succeed would hide a fault in the others.

#include <cstdint>
#include <vector>

#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>

#include "oracle.hpp"

namespace {

using namespace rackfit;

/// A problem as the methods take it, with no packing or bound yet.
struct bench {
    explicit bench(const oracle::problem& given, bool has_values = false,
                   std::uint64_t steps = 50'000'000)
        : groups{detail::read_packable(given.items, given.bin_set(), std::identity{}).value(),
                 has_values ? given.values : std::vector<std::int64_t>{}},
          allowed{.work = steps} {}

    [[nodiscard]] packing packed() const {
        return detail::make_packing(groups.bins_of(best.patterns()));
    }

    detail::grouping groups;
    const detail::tally& problem = groups.problem();
    detail::incumbent best{problem};
    budget allowed;
    detail::meter work{allowed};
};

/// The least cost: bins, with one too many if there is no packing, or value left out.
std::int64_t least_cost(const oracle::problem& given, bool has_values) {
    if (!has_values) {
        return oracle::fewest_bins(given).value_or(std::min(given.bins.size(), given.items.size()) +
                                                   1);
    }
    return std::reduce(given.values.begin(), given.values.end()) - oracle::most_value(given);
}

/// Runs `check(problem, has values, least cost)` on equal bins, listed bins and subsets in turn.
template <class Check>
void for_small_problems(std::uint32_t seed, Check check) {
    support::dice dice{seed};
    for (int round = 0; round < 210; ++round) {
        CAPTURE(round);
        auto given = oracle::random_problem(dice, 9, round % 3 == 0);
        for (auto& value : given.values) ++value;
        check(given, round % 3 == 2, least_cost(given, round % 3 == 2));
    }
}

TEST_CASE("bin completion finds and proves the optimum, with either kind of prices") {
    for_small_problems(1, [](const oracle::problem& given, bool has_values, std::int64_t least) {
        for (const bool uses_duals : {false, true}) {
            bench run{given, has_values};
            detail::pattern_program program{run.problem, {}};
            program.solve(0, detail::incumbent::no_packing, run.work);
            const auto by_volume =
                detail::volume_bound(run.problem, detail::by_volume(run.problem));
            const auto prices = uses_duals ? program.proof().value_or(by_volume) : by_volume;
            detail::bin_completion{run.problem, prices, run.best, run.work}.run();
            CHECK(run.best.proved());
            CHECK(run.best.cost() == least);
            oracle::check_loads(given, run.packed());
        }
    });
}

TEST_CASE("no bound is above the optimum, and the linear program's is nearly always on it") {
    int misses = 0;
    for_small_problems(2, [&](const oracle::problem& given, bool has_values, std::int64_t least) {
        bench run{given, has_values};
        const std::int64_t none_found = run.best.cost();
        detail::apply_quick_bounds(run.problem, run.best, run.work);
        if (has_values) detail::apply_merged_bound(run.problem, run.best, run.work);
        detail::pattern_program program{run.problem, {}};
        CHECK(program.solve(0, none_found, run.work) == detail::pattern_program::outcome::solved);
        CHECK(std::min(std::max(run.best.bound(), program.bound()), none_found) <= least);
        misses += !has_values && program.bound() < least ? 1 : 0;
    });
    CHECK(misses <= 4);
}

TEST_CASE("the searches that prove nothing still nearly always reach the optimum") {
    int dive_misses = 0;
    int local_misses = 0;
    for_small_problems(3, [&](const oracle::problem& given, bool has_values, std::int64_t least) {
        const auto misses = [&](auto search) {
            bench run{given, has_values, 300'000};
            run.best.raise_bound(least);
            search(run);
            CHECK(run.best.cost() >= least);
            oracle::check_loads(given, run.packed());
            return run.best.cost() > least ? 1 : 0;
        };
        dive_misses += misses([](bench& run) {
            detail::dive{run.problem, {run.problem, {}}}.run(run.best, run.work);
        });
        local_misses += misses([&](bench& run) {
            if (has_values) {
                detail::item_exchange{run.problem}.run(run.best, run.work);
            } else {
                detail::bin_elimination{run.problem, {}}.run(run.best, run.work);
            }
        });
    });
    CHECK(dive_misses <= 6);
    CHECK(local_misses <= 6);
}

TEST_CASE("both knapsack methods find the best filling") {
    support::dice dice{4};
    for (int round = 0; round < 300; ++round) {
        auto given = oracle::random_problem(dice, 10, false);
        given.bins.resize(1);
        for (auto& value : given.values) ++value;
        bench run{given, true};
        const detail::knapsack asked{.counts = run.problem.all.items,
                                     .prices = run.problem.values,
                                     .capacity = run.problem.capacities[0],
                                     .volume = run.problem.bin_volumes[0],
                                     .wants_many = round % 2 == 0};
        std::vector answers{detail::knapsack_search{run.problem, asked, run.work}.run()};
        if (detail::knapsack_table table{run.problem, asked};
            asked.capacity.size() == 1 && table.is_small()) {
            answers.push_back(std::move(table).run());
        }
        for (const auto& answer : answers) {
            CHECK(answer.limit == oracle::most_value(given));
            detail::incumbent best{run.problem};
            const std::int64_t total = best.cost();
            for (const auto& filling : answer.fillings) best.offer({{0, filling}});
            CHECK(total - best.cost() == answer.limit);
            oracle::check_loads(given, detail::make_packing(run.groups.bins_of(best.patterns())));
        }
    }
}

}  // namespace
