#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/hash_index.hpp>
#include <rackfit/core/detail/once_box.hpp>
#include <rackfit/core/detail/strong_components.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/core/small_vector.hpp>

#include "support/dice.hpp"

namespace {

using namespace rackfit;

static_assert(std::ranges::contiguous_range<small_vector<int, 2>>);
static_assert(std::ranges::random_access_range<node_range>);

/// The same change, to either kind of vector.
template <class Vector>
void change(Vector& items, unsigned kind, std::size_t size) {
    const auto at = static_cast<std::ptrdiff_t>(std::min(size, items.size()));
    const Vector other(size);
    if (kind == 0) items.resize(size);
    if (kind == 1) items.erase(items.begin() + at / 2, items.begin() + at);
    if (kind == 2) items.clear();
    if (kind == 3) items = other;
    if (kind == 4) items = Vector{items};
    if (kind == 5 && !items.empty()) items.pop_back();
    if (kind == 6) items.insert(items.begin() + at, "inserted");
    if (kind == 7 && !items.empty()) items.push_back(items.front());
    if (kind > 7) items.push_back(std::to_string(size));
}

TEST_CASE("a small vector behaves as std::vector does, on both sides of its inline size") {
    const auto agrees = [](const std::vector<std::pair<unsigned, unsigned>>& changes) {
        small_vector<std::string, 3> items;
        std::vector<std::string> expected;
        for (const auto& [kind, size] : changes) {
            change(items, kind % 12, size % 8);
            change(expected, kind % 12, size % 8);
            if (!std::ranges::equal(items, expected)) return false;
        }
        return true;
    };
    CHECK(rc::check(agrees));
}

TEST_CASE("a small vector checks the position in at") {
    const small_vector<int, 4> items{1, 2};
    CHECK(items.at(1) == 2);
    CHECK_THROWS_AS((void)items.at(2), std::out_of_range);
}

TEST_CASE("a small vector survives being moved to itself") {
    small_vector<int, 1> items{1, 2, 3};
    auto& alias = items;
    items = std::move(alias);
    CHECK(items == small_vector<int, 1>{1, 2, 3});
}

TEST_CASE("a hash index finds what a map does, however hashes collide") {
    support::dice roll{1};
    for (const std::uint32_t hashes : {1U, 7U, 1000U}) {
        detail::hash_index index;
        std::map<std::uint32_t, bool> present;
        for (int step = 0; step < 2000; ++step) {
            const std::uint32_t key = roll.below(60);
            const auto found =
                index.find(key % hashes, [&](std::uint32_t at) { return at == key; });
            REQUIRE(found.has_value() == present[key]);
            index.reserve(present.size());
            found ? index.erase(key % hashes, key) : index.insert(key % hashes, key);
            present[key] = !found;
        }
    }
}

TEST_CASE("a range of identifiers has its first and not its last") {
    constexpr node_range nodes{3, 6};
    CHECK(std::ranges::equal(nodes, std::vector{node_id{3}, node_id{4}, node_id{5}}));
    CHECK(nodes.contains(node_id{3}));
    for (const node_id outside : {node_id{2}, node_id{6}, no_node}) {
        CHECK_FALSE(nodes.contains(outside));
    }
}

TEST_CASE("a divisor is exact up to the limit on nodes") {
    support::dice roll{1};
    for (std::uint32_t number = 1; number <= max_nodes; number += 1 + roll.below(number / 8 + 1)) {
        const detail::divisor by{number};
        for (const std::uint32_t quotient : {1U, max_nodes / number, 2 * max_nodes / number - 1}) {
            REQUIRE(by.divide(quotient * number) == quotient);
            REQUIRE(by.divide(quotient * number - 1) == quotient - 1);
        }
    }
}

TEST_CASE("readers that fill a box at once all get one value, and a copy has its own") {
    const detail::once_box<std::string> box;
    std::array<const std::string*, 4> seen{};
    std::vector<std::thread> readers;
    readers.reserve(seen.size());
    for (const std::string*& each : seen) {
        readers.emplace_back(
            [&] { each = &box.get_or_make([] { return std::string(100, 'x'); }); });
    }
    for (std::thread& reader : readers) reader.join();
    CHECK(std::ranges::count(seen, box.get()) == 4);
    const std::vector copies(1, box);
    CHECK(copies[0].get() != box.get());
    CHECK(*copies[0].get() == *box.get());
}

TEST_CASE("two vertices share a strong component if each reaches the other") {
    constexpr std::uint32_t count = 8;
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        support::dice roll{seed};
        rackfit::detail::adjacency edges(count);
        for (int edge = 0; edge < 11; ++edge) edges[roll.below(count)].push_back(roll.below(count));
        std::vector<std::uint32_t> reached(count);  // A bit for each vertex.
        for (std::uint32_t step = 0; step < count * count; ++step) {
            reached[step % count] |= 1U << step % count;
            for (const std::uint32_t to : edges[step % count]) reached[step % count] |= reached[to];
        }
        const auto component = rackfit::detail::strong_components(edges);
        for (std::uint32_t pair = 0; pair < count * count; ++pair) {
            REQUIRE((component[pair / count] == component[pair % count]) ==
                    (reached[pair / count] == reached[pair % count]));
        }
    }
}

}  // namespace
