#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "support/dice.hpp"

namespace {

using namespace rackfit;

/// The fewest blocks and then racks that hold the slices, by a table of every count of both.
std::vector<std::uint32_t> least_blocks_and_racks(const cluster& state, const request& wanted) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> most{{{0, 0}, 0}};
    for (const domain_id block : state.tree().domains(level_id{0})) {
        std::vector<std::uint32_t> slices;
        for (const domain_id rack : state.tree().children(block))
            slices.push_back(state.free_count(rack) / wanted.slice);
        std::ranges::sort(slices, std::greater{});
        for (const auto before = most; auto [counts, held] : before) {
            auto [blocks, racks] = counts;
            ++blocks;
            for (const std::uint32_t more : slices) {
                std::uint32_t& best = most[{blocks, ++racks}];
                best = std::max(best, held += more);
            }
        }
    }
    for (const auto& [counts, held] : most) {
        if (held * wanted.slice >= wanted.nodes) return {counts.first, counts.second};
    }
    return {};
}

TEST_CASE(
    "pricing racks never costs a job a block or a rack, on clusters too large for brute force") {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        cluster state{nvl72(48, {.domains_per_block = roll.between(3, 8)})};
        for (const domain_id rack : state.tree().leaves()) {
            const std::uint32_t down = roll.percent(20) ? 0 : roll.between(5, 18);
            for (std::uint32_t at = 0; at < down; ++at)
                state.set_down(state.tree().nodes(rack)[at]).value();
        }
        for (const std::uint32_t slice : {1U, 2U, 4U, 6U}) {
            const request wanted{.nodes = slice * roll.between(20 / slice, 200 / slice),
                                 .slice = slice};
            const proposal placed = place(state, wanted).value();
            REQUIRE(placed.optimal);
            REQUIRE(span_of(state.tree(), placed.nodes) == least_blocks_and_racks(state, wanted));
        }
    }
}

}  // namespace
