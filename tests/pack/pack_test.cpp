#include <cstdint>
#include <vector>

#include <rackfit/pack/bound.hpp>
#include <rackfit/pack/greedy.hpp>
#include <rackfit/pack/pack.hpp>

#include "oracle.hpp"

namespace {

using namespace rackfit;

/// Pairs of a size and a count.
std::vector<int> with_counts(std::initializer_list<std::pair<int, std::size_t>> kinds) {
    std::vector<int> items;
    for (const auto& [size, count] : kinds) items.insert(items.end(), count, size);
    return items;
}

TEST_CASE("pack proves the optimum of small problems, or that there is no packing") {
    support::dice dice{1};
    int refusals = 0;
    for (int round = 0; round < 300; ++round) {
        CAPTURE(round);
        const auto given = oracle::random_problem(dice, 9, round % 2 == 0);
        const auto fewest = oracle::fewest_bins(given);
        const auto packed = pack(given.items, given.bin_set());
        REQUIRE(packed.status() == (fewest ? status::ok : status::blocked));
        refusals += fewest ? 0 : 1;
        if (!fewest) continue;
        oracle::check_complete(given, *packed);
        CHECK(packed->bins_used == fewest);
        CHECK(packed->optimal);
        CHECK(bins_lower_bound(given.items, given.bin_set()).value() <= fewest);
    }
    CHECK(refusals > 15);
}

TEST_CASE("wherever the budget ends, the answer is sound") {
    support::dice dice{2};
    for (int round = 0; round < 200; ++round) {
        CAPTURE(round);
        const auto given = oracle::random_problem(dice, 9, round % 2 == 0);
        const auto fewest = oracle::fewest_bins(given);
        const budget little{.work = dice.below(1U << dice.below(16))};
        const auto packed = pack(given.items, given.bin_set(), {.budget = little});
        if (packed) {
            oracle::check_complete(given, *packed);
            CHECK(packed->lower_bound <= fewest);
        } else {
            CHECK(!given.endless);
            CHECK((packed.status() == status::unknown || !fewest));
        }
    }
}

TEST_CASE("it finds perfect packings that the greedy rules miss") {
    support::dice dice{3};
    for (const auto& given :
         {oracle::cut_from_bins(dice, 16, {1000}, 3), oracle::cut_from_bins(dice, 12, {1000}, 7),
          oracle::cut_from_bins(dice, 12, {100, 4000, 70}, 3)}) {
        const auto greedy = pack_greedily(given.items, given.bin_set()).value();
        const auto packed = pack(given.items, given.bin_set()).value();
        oracle::check_complete(given, packed);
        CHECK(packed.optimal);
        CHECK(packed.bins_used < greedy.bins_used);
        CHECK(pack(given.items, given.bin_set()).value() == packed);
    }
}

TEST_CASE("few sizes with large counts take little work") {
    // First fit decreasing's worst case: 11 bins for every 9.
    const auto items = with_counts({{51, 6000}, {27, 6000}, {26, 6000}, {23, 12'000}});
    CHECK(pack_greedily(items, 100)->bins_used == 11'000);
    const auto packed = pack(items, 100, {.budget = {.work = 200'000}}).value();
    CHECK(packed.bins_used == 9000);
    CHECK(packed.optimal);
    CHECK(check_packing(items, 100, packed));
}

TEST_CASE("slices fit in part-used racks exactly when they can") {
    const auto racks = with_counts({{18, 2000}, {17, 1000}, {10, 1000}});
    // 18 = 7 + 7 + 4, 17 = 7 + 5 + 5 and 10 = 5 + 5.
    const auto slices = with_counts({{7, 5000}, {5, 4000}, {4, 2000}});
    const auto packed = pack(slices, bin_set::listed(racks)).value();
    CHECK(packed.bins_used == 4000);
    CHECK(check_packing(slices, bin_set::listed(racks), packed));
    // There are nodes enough for these, but not in the right racks.
    const auto others = with_counts({{7, 6001}, {6, 3000}});
    support::check_fails(pack(others, bin_set::listed(racks)), status::blocked,
                         "the 9001 items cannot fit in 4000 bins together");
    CHECK(bins_lower_bound(others, bin_set::listed(racks)).status() == status::blocked);
}

TEST_CASE("a few slices too many are found out among many racks that only small ones can use") {
    const auto racks = bin_set::listed(with_counts({{18, 1000}, {4, 3000}}));
    // Each of the large racks holds 7 + 6 + 5 or 6 + 6 + 6, and no other rack holds any of them.
    const auto slices = with_counts({{7, 700}, {6, 1601}, {5, 700}, {3, 40}, {1, 500}});
    CHECK(pack(slices, racks, {.budget = {.work = 2'000'000}}).status() == status::blocked);
}

TEST_CASE("a packing of merged sizes is one of the items") {
    support::dice dice{5};
    const auto given = oracle::cut_from_bins(dice, 200, {10'000}, 3);
    const detail::grouping groups{
        detail::read_packable(given.items, 10'000, std::identity{}).value()};
    const detail::coarsening merged{groups.problem(), 20};
    CHECK(merged.problem().kinds() <= 20);
    detail::incumbent rough{merged.problem()};
    const budget allowed;
    detail::meter work{allowed};
    detail::portfolio{merged.problem(), rough, detail::bin_elimination{merged.problem(), {}}}.run(
        work);
    const packing packed = detail::make_packing(groups.bins_of(merged.refine(rough.patterns())));
    oracle::check_complete(given, packed);
    CHECK(packed.bins_used < pack_greedily(given.items, 10'000)->bins_used);
}

TEST_CASE("it proves an optimum that is above the linear program's bound") {
    // Two families of three. Any two of a family fit together, so halves of three pairs cover it;
    // and for each two of different families there is a resource that they both need.
    std::vector items(6, oracle::size{4, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    for (std::size_t pair = 0; pair < 9; ++pair) {
        items[pair / 3][1 + pair] = items[3 + pair % 3][1 + pair] = 10;
    }
    const oracle::size capacity(10, 10);
    CHECK(bins_lower_bound(items, capacity).value() == 3);
    const auto packed = pack(items, capacity).value();
    CHECK(packed.bins_used == 4);
    CHECK(packed.optimal);
}

TEST_CASE("the bounds go beyond the volume") {
    const bound_options none{.budget = {.work = 0}};
    CHECK(bins_lower_bound(with_counts({{60, 10}, {45, 10}}), 100, none).value() == 15);
    CHECK(bins_lower_bound(with_counts({{34, 100}}), 100, none).value() == 34);
    CHECK(bins_lower_bound(with_counts({{34, 100}}), 100).value() == 50);
    const std::vector<oracle::size> clashing{{6, 6, 0}, {6, 0, 6}, {0, 6, 6}};
    CHECK(bins_lower_bound(clashing, {10, 10, 10}).value() == 3);
}

TEST_CASE("the stop rule ends the search, and is not asked again") {
    support::dice dice{4};
    const auto given = oracle::cut_from_bins(dice, 60, {1000, 1000, 1000}, 6);
    for (const int last_poll : {1, 20, 200}) {
        int polls = 0;
        const budget allowed{.work = UINT64_MAX, .stop = [&] { return ++polls >= last_poll; }};
        const auto packed = pack(given.items, given.bin_set(), {.budget = allowed}).value();
        oracle::check_complete(given, packed);
        CHECK(!packed.optimal);
        CHECK(polls == last_poll);
    }
}

TEST_CASE("a start is never made worse") {
    const std::vector items{5, 4, 3, 3, 3, 2};
    CHECK(pack(items, 10, {.budget = {.work = 0}})->bins_used == 3);
    packing start{{0, 1, 0, 1, 1, 0}};
    CHECK(pack(items, 10, {.budget = {.work = 0}, .start = &start})->bins_used == 2);
    start.bin_of[5] = 1;
    support::check_invalid(pack(items, 10, {.start = &start}),
                           "item 5, of size 2, overfills bin 1");
    start.bin_of[5] = no_bin;
    support::check_invalid(pack(items, 10, {.start = &start}), "leaves items out");
}

}  // namespace
