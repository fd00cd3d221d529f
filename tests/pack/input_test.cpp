#include <array>
#include <cstdint>
#include <forward_list>
#include <ranges>
#include <string>
#include <vector>

#include <rackfit/pack/check.hpp>
#include <rackfit/pack/pack.hpp>

#include "oracle.hpp"

namespace {

using namespace rackfit;

static_assert(any_size<std::uint8_t> && any_size<const std::array<int, 2>&>);
static_assert(!any_size<double> && !any_size<bool> && !any_size<std::vector<float>>);

TEST_CASE("items and bins are any ranges, with projections") {
    struct host {
        std::string name;
        std::array<std::uint16_t, 2> free;
    };
    const std::forward_list<host> hosts{{"small", {2, 2}}, {"large", {8, 9}}};
    auto pods = std::views::iota(1, 6) | std::views::filter([](int id) { return id % 2 == 1; });
    const auto demand = [](int id) { return std::array{2, id}; };
    const auto packed = pack(pods, bin_set::listed(hosts, &host::free), {}, demand).value();
    CHECK(packed.contents() == std::vector<std::vector<std::uint32_t>>{{}, {0, 1, 2}});
    CHECK(packed.bins_used == 1);
}

TEST_CASE("an item that fits no bin is named") {
    const auto refused = pack(std::vector{4, 20, 19}, 18);
    support::check_fails(refused, status::impossible, "item 1, of size 20, fits no bin");
    CHECK(refused.error().item() == 1);
    const std::vector<oracle::size> bins{{8, 1}, {1, 8}};
    support::check_fails(pack(std::vector<oracle::size>{{1, 1}, {2, 2}}, bin_set::listed(bins)),
                         status::impossible, "item 1, of size (2, 2), fits no bin");
    CHECK(pack(bins, bin_set::copies(0, {8, 8})).status() == status::impossible);
}

TEST_CASE("nothing, and items of no size") {
    CHECK(pack(std::vector<int>{}, {1, 2}).value() == bounded_packing{});
    const auto packed = pack(std::vector{0, 0}, 0).value();
    CHECK(packed.bins_used == 1);
    CHECK(packed.optimal);
}

TEST_CASE("sizes beyond the limits are invalid") {
    using support::check_invalid;
    check_invalid(pack(std::vector{1, -1}, 5), "the size of item 1 must be");
    check_invalid(pack(std::vector{UINT64_MAX}, 5), "the size of item 0 must be");
    check_invalid(pack(std::vector{1}, max_size + 1), "the capacity must be");
    check_invalid(pack(std::vector{1}, bin_set::listed(std::vector{1, -1})), "of bin 1 must be");
    check_invalid(pack(std::vector(1, oracle::size{}), 5), "1 to 64 numbers");
    check_invalid(pack(std::vector(1, oracle::size(65)), 5), "1 to 64 numbers");
    check_invalid(pack(std::vector{1}, {1, 1}), "item 0 has 1 dimension, but a bin has 2");
    check_invalid(pack(std::vector<oracle::size>{{1}, {1, 1}}, 5), "item 1 has 2 dimensions");
    check_invalid(pack(std::views::iota(0U, max_items + 1), max_amount), "at most 4194304 items");
    check_invalid(pack(std::vector{1}, bin_set::copies(SIZE_MAX, {1, 1})), "at most 4194304 bins");
}

TEST_CASE("the checker finds each kind of fault") {
    const std::vector items{6, 4, 5};
    const bin_set bins = bin_set::copies(2, 10);
    CHECK(check_packing(items, bins, {{0, 0, no_bin}}));
    support::check_invalid(check_packing(items, bins, {{0, 1, 0}}), "overfills bin 0");
    support::check_invalid(check_packing(items, bins, {{0, 1, 2}}), "an unknown bin, 2");
    support::check_invalid(check_packing(items, bins, {{0, 1}}), "of 2 items, not 3");
}

}  // namespace
