#include <cstdint>
#include <ranges>
#include <vector>

#include <rackfit/pack/subset.hpp>

#include "oracle.hpp"

namespace {

using namespace rackfit;

struct waiting_job {
    oracle::size size;
    std::int64_t value;
};

valued_packing choose(const oracle::problem& given, const budget& allowed = {}) {
    std::vector<waiting_job> jobs;
    jobs.reserve(given.items.size());
    for (const auto& item : given.items) jobs.push_back({item, given.values[jobs.size()]});
    valued_packing chosen =
        pack_most_value(jobs, given.bin_set(), &waiting_job::value, {allowed}, &waiting_job::size)
            .value();
    oracle::check_loads(given, chosen);
    std::int64_t value = 0;
    for (std::size_t item = 0; item < jobs.size(); ++item) {
        if (chosen.bin_of[item] != no_bin) value += jobs[item].value;
    }
    CHECK(chosen.value == value);
    return chosen;
}

TEST_CASE("the subset of a small problem is the best, and with less work its bound still holds") {
    support::dice dice{1};
    for (int round = 0; round < 200; ++round) {
        CAPTURE(round);
        auto given = oracle::random_problem(dice, 10, false);
        if (dice.percent(30)) given.bins.erase(given.bins.begin());
        if (given.bins.size() > 3) given.bins.resize(3);
        const std::int64_t most = oracle::most_value(given);
        const valued_packing chosen = choose(given);
        CHECK(chosen.value == most);
        CHECK(chosen.optimal);
        CHECK(choose(given, {.work = dice.below(1U << dice.below(18))}).upper_bound >= most);
    }
}

TEST_CASE("it finds the items that fill the bins among decoys") {
    support::dice dice{2};
    auto given = oracle::cut_from_bins(dice, 10, {1000}, 3);
    given.bins.resize(10);
    given.endless = false;
    for (const auto& item : given.items) given.values.push_back(10 * item[0]);
    for (int decoy = 0; decoy < 30; ++decoy) {
        given.items.push_back({dice.between(100, 600)});
        given.values.push_back(9 * given.items.back()[0]);
    }
    const valued_packing chosen = choose(given);
    CHECK(chosen.value == 100'000);
    CHECK(chosen.optimal);
}

TEST_CASE("one bin is a knapsack, which is solved for many items") {
    support::dice dice{3};
    oracle::problem given{.bins = {{100'000'000}}};
    for (int item = 0; item < 2000; ++item) {
        given.items.push_back({dice.between(1, 1'000'000)});
        given.values.push_back(dice.between(1, 1'000'000));
    }
    const valued_packing chosen = choose(given);
    CHECK(chosen.optimal);
    CHECK(chosen.value > choose(given, {.work = 0}).value);
}

TEST_CASE("a subset needs fixed bins and values within the limit") {
    const std::vector items{3, 4};
    support::check_invalid(pack_most_value(items, 10, std::identity{}), "a fixed set of bins");
    const auto refused =
        pack_most_value(items, bin_set::copies(1, 10), [](int size) { return 3 - size; });
    support::check_invalid(refused, "the value of item 1 must be from 0 to");
    CHECK(refused.error().item() == 1);
}

}  // namespace
