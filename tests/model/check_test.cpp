#include <cstdint>
#include <initializer_list>

#include <doctest/doctest.h>

#include <rackfit/rules/check.hpp>
#include <rackfit/topology/uniform.hpp>

#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;

/// On two blocks of two racks of four nodes.
result<> checked(const request& wanted, std::initializer_list<std::uint32_t> ranks = {0},
                 std::initializer_list<std::uint32_t> spares = {}) {
    const auto named = uniform_topology({.levels = {{"block"}, {"rack"}, {"node"}}}, {2, 2, 4});
    placement placed{wanted};
    for (const std::uint32_t node : ranks) placed.nodes.push_back(node_id{node});
    for (const std::uint32_t node : spares) placed.spares.push_back(node_id{node});
    return check(named.value().tree(), placed);
}

TEST_CASE("a malformed request is invalid, and the message starts with the member at fault") {
    check_invalid(checked({.nodes = max_nodes + 1}), "nodes: must be at most");
    check_invalid(checked({.nodes = 2, .slice = 4}), "nodes: 2 is not a multiple");
    check_invalid(checked({.nodes = 2, .spares = 1U << 31U}), "spares: with them");
    check_invalid(checked({.spares = 1, .borrow = true}), "borrow: ");
    check_invalid(checked({.duration = -1}), "duration: ");
    check_invalid(checked({.within = "row"}), "within: there is no level 'row'; the levels are");
    check_invalid(checked({.slice_level = "row"}), "slice_level: there is no level");
    check_invalid(checked({.exclusive = "row"}), "exclusive: there is no level");
    check_invalid(checked({.at_most = {{"rack", 0}}}), "at_most: must be 1 to");
    check_invalid(checked({.groups = {{"rack", 1}}}), "groups: 'rack' must be wider than 'rack'");
    for (const std::uint32_t size : {0U, 3U, 8U}) {
        check_invalid(checked({.nodes = 4, .slice = 2, .min_nodes = size}), "min_nodes: ");
        check_invalid(checked({.nodes = 4, .slice = 2, .groups = {{"block", size}}}), "groups: ");
    }
}

TEST_CASE("a placement must have one existing node for each rank") {
    CHECK(checked({2}, {9, 0}));
    check_invalid(checked({2}, {0}), "1 rank for 2 nodes");
    check_invalid(checked({2}, {0, 16}), "there is no node 16");
    check_invalid(checked({2}, {0, 0}), "node 0 is listed twice");
    check_invalid(checked({2}, {0, to_index(no_node)}), "rank 1 is vacant");
}

TEST_CASE("a placement must keep each rule of its request") {
    const request spread{.nodes = 4, .slice = 2, .spread = true};
    CHECK(checked(spread, {0, 1, 4, 5}));
    check_invalid(checked(spread, {0, 1, 3, 4}), "ranks 2 to 3 do not share a rack");
    check_invalid(checked(spread, {0, 1, 2, 3}), "two slices share a rack");

    const request grouped{.nodes = 4, .groups = {{"block", 2}}};
    CHECK(checked(grouped, {0, 4, 8, 12}));
    check_invalid(checked(grouped, {0, 8, 4, 12}), "ranks 0 to 1 do not share a block");

    const request limited{.nodes = 3, .within = "block", .at_most = {{"rack", 2}}};
    CHECK(checked(limited, {0, 1, 4}));
    check_invalid(checked(limited, {0, 1, 8}), "more than 1 block");
    check_invalid(checked({.nodes = 3, .at_most = {{"rack", 2}}}, {0, 4, 8}), "more than 2 racks");

    const request spared{.nodes = 2, .spares = 1};
    CHECK(checked(spared, {0, 4}, {5, 1}));
    check_invalid(checked(spared, {0, 4}, {1, 2}), "each slice must have 1 in its rack");
    check_invalid(checked(spared, {0, 4}, {1, 4}), "listed twice");
}

}  // namespace
