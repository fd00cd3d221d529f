// Prices, rules, removal and sizes in bytes.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/pack/cheapest.hpp>
#include <rackfit/pack/online.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>

#include "pack/oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using positions = std::vector<std::uint32_t>;

bool has(const positions& list, std::size_t at) {
    return std::ranges::count(list, at) > 0;
}

positions some_below(support::dice& dice, std::size_t count) {
    positions chosen;
    for (std::uint32_t at = 0; at < count; ++at) {
        if (dice.percent(45)) chosen.push_back(at);
    }
    return chosen;
}

packing_rules any_rules(support::dice& dice, std::size_t items, std::size_t bins) {
    packing_rules rules;
    while (dice.percent(45))
        rules.only_in.push_back({some_below(dice, items), some_below(dice, bins)});
    while (dice.percent(45)) rules.apart.push_back(some_below(dice, items));
    return rules;
}

/// Bins that are in use.
struct open_bin {
    std::uint32_t kind;
    oracle::size room;
    positions items{};

    [[nodiscard]] bool takes(std::uint32_t item, const oracle::size& size,
                             const packing_rules& rules) const {
        const auto bars = [&](const restriction& each) {
            return has(each.items, item) && !has(each.bins, kind);
        };
        const auto parts = [&](const positions& set) {
            return has(set, item) && std::ranges::find_first_of(items, set) != items.end();
        };
        return oracle::fits(size, room) && std::ranges::none_of(rules.only_in, bars) &&
               std::ranges::none_of(rules.apart, parts);
    }

    void add(std::uint32_t item, const oracle::size& size) {
        room = oracle::minus(room, size);
        items.push_back(item);
    }
};

std::optional<std::int64_t> least_price(const std::vector<oracle::size>& items,
                                        const std::vector<bin_kind>& kinds,
                                        const packing_rules& rules,
                                        const std::vector<open_bin>& open = {},
                                        std::uint32_t item = 0) {
    if (item == items.size()) return 0;
    std::optional<std::int64_t> least;
    for (std::size_t at = 0; at < open.size() + kinds.size(); ++at) {
        std::vector<open_bin> next = open;
        std::int64_t price = 0;
        if (at >= open.size()) {
            const auto kind = static_cast<std::uint32_t>(at - open.size());
            if (std::ranges::count(open, kind, &open_bin::kind) == kinds[kind].count.value_or(99))
                continue;
            next.push_back({kind, kinds[kind].capacity});
            price = kinds[kind].price;
        }
        open_bin& bin = next[std::min(at, open.size())];
        if (!bin.takes(item, items[item], rules)) continue;
        bin.add(item, items[item]);
        if (const auto rest = least_price(items, kinds, rules, next, item + 1))
            least = std::min(least.value_or(INT64_MAX), *rest + price);
    }
    return least;
}

TEST_CASE("the cheapest packing under rules agrees with brute force") {
    int packed_count = 0;
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        oracle::problem given = oracle::random_problem(dice, 5, false);
        given.bins.resize(std::min<std::size_t>(given.bins.size(), 3));
        const auto unit = dice.one_of<std::int64_t>({1, 1, 7, max_price / 30});
        std::vector<bin_kind> kinds;
        for (const oracle::size& capacity : given.bins) {
            kinds.push_back({capacity, unit * dice.below(30) + (unit > 7 ? dice.below(5) : 0)});
            if (dice.percent(40)) kinds.back().count = dice.below(3);
        }
        const packing_rules rules = any_rules(dice, given.items.size(), kinds.size());
        const auto least = least_price(given.items, kinds, rules);
        const auto packed = pack_cheapest(given.items, kinds, {.rules = rules});
        REQUIRE(packed.has_value() == least.has_value());
        REQUIRE(packed.status() != status::unknown);
        if (!packed) continue;
        ++packed_count;
        REQUIRE(packed->price == least);
        REQUIRE(packed->lower_bound == least);

        std::int64_t price = 0;
        const auto contents = packed->contents();
        for (std::size_t at = 0; at < contents.size(); ++at) {
            open_bin bin{packed->kind_of.at(at), kinds[packed->kind_of[at]].capacity};
            price += kinds[bin.kind].price;
            REQUIRE(std::ranges::count(packed->kind_of, bin.kind) <=
                    kinds[bin.kind].count.value_or(99));
            for (const std::uint32_t item : contents[at]) {
                REQUIRE(bin.takes(item, given.items[item], rules));
                bin.add(item, given.items[item]);
            }
        }
        REQUIRE(price == least);
    }
    CHECK(packed_count > 150);
}

TEST_CASE("the fewest bins under rules agree with brute force") {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        const oracle::problem given = oracle::random_problem(dice, 5, false);
        const packing_rules rules = any_rules(dice, given.items.size(), given.bins.size());
        std::vector<bin_kind> kinds;
        kinds.reserve(given.bins.size());
        for (const oracle::size& capacity : given.bins) kinds.push_back({capacity, 1, 1});
        const auto least = least_price(given.items, kinds, rules);
        const auto packed = pack(given.items, given.bin_set(), {.rules = rules});
        REQUIRE(packed.has_value() == least.has_value());
        if (!packed) continue;
        REQUIRE(packed->bins_used == least);
        REQUIRE(check_packing(given.items, given.bin_set(), *packed, std::identity{}, rules));
    }
}

TEST_CASE("thousands of items get a price that is proved, or nearly") {
    support::dice dice{1};
    std::vector<oracle::size> pods;
    while (pods.size() < 2000)
        pods.push_back({dice.one_of({1, 2, 4, 8}), dice.one_of({4, 16, 48})});
    const auto packed = pack_cheapest(pods, {{{4, 48}, 13}, {{8, 64}, 22, 300}, {{8, 192}, 31}},
                                      {.budget = {3'000'000}})
                            .value();
    CHECK(packed.price <= packed.lower_bound + packed.lower_bound / 200);
}

TEST_CASE("rules are checked, and hold for a subset too") {
    const std::vector items{1, 1, 1};
    const packing_rules apart{.apart = {{0, 1, 2}}};
    CHECK(pack(items, 5, {.rules = apart})->bins_used == 3);
    CHECK(pack_most_value(items, bin_set::copies(2, 5), std::identity{}, {.rules = apart})->value ==
          2);
    using support::check_invalid;
    check_invalid(check_packing(items, 5, {{0, 1, 1}}, std::identity{}, apart),
                  "item 2 breaks a rule in bin 1");
    check_invalid(pack(items, 5, {.rules = {.apart = {{3}}}}), "apart: there is no item 3");
    check_invalid(pack(items, 5, {.rules = {.only_in = {{{0}, {0}}}}}), "a fixed set of bins");
    check_invalid(pack_cheapest(items, {{{5}, -1}}), "the price of kind 0");
    support::check_fails(pack_cheapest(items, {{{5}}}, {.rules = {.only_in = {{{1}, {}}}}}),
                         status::impossible, "item 1, of size 1, fits no bin that it may go in");
}

TEST_CASE("sizes in bytes are exact") {
    constexpr std::int64_t tebibyte = std::int64_t{1} << 40;
    CHECK(pack(std::vector{tebibyte + 1, tebibyte - 1}, 2 * tebibyte)->bins_used == 1);
    CHECK(pack(std::vector{tebibyte + 1, tebibyte}, 2 * tebibyte)->lower_bound == 2);
    support::check_invalid(pack(std::vector(1025, 1), max_size), "use a larger unit");
}

TEST_CASE("the online packer gives the room of a removed item to the next") {
    for (const fit_rule rule : {fit_rule::first, fit_rule::best, fit_rule::worst}) {
        for (const std::size_t dimensions : {1U, 2U}) {
            const auto size = [&](std::int64_t each) { return oracle::size(dimensions, each); };
            auto packer = online_packer::over(bin_set::copies(2, size(10)), rule).value();
            CHECK(packer.add(size(7)).value() == 0);
            CHECK(packer.add(size(8)).value() == 1);
            CHECK(packer.add(size(9)).status() == status::blocked);
            support::check_invalid(packer.remove(0, size(8)), "bin 0 holds less than");
            support::check_invalid(packer.remove(2, size(1)), "bin 2 has had no item");
            CHECK(packer.remove(1, size(8)));
            CHECK(packer.add(size(9)).value() == 1);
        }
    }
}

}  // namespace
