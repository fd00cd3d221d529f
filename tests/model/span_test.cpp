#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/model/span.hpp>
#include <rackfit/topology/presets.hpp>

namespace {

using namespace rackfit;

TEST_CASE("span counts each domain once, and passes over vacant ranks") {
    const topology named = nvl72(4, {.domains_per_block = 2});
    const std::vector nodes{node_id{40}, node_id{0}, no_node, node_id{41}, node_id{18}};
    CHECK(span_of(named.tree(), nodes) == std::vector<std::uint32_t>{2, 3});
}

TEST_CASE("slices talk over NVLink, and the job over the fabric") {
    const topology named = nvl72(2);
    placement placed{{4, 2}, {node_id{0}, node_id{1}, node_id{18}, node_id{19}}};
    CHECK(slowest_slice_link(named.tree(), placed) == 1800U);
    CHECK(slowest_link(named.tree(), placed.nodes) == 50U);
    placed.nodes = {no_node, no_node, node_id{17}, node_id{18}};
    CHECK(slowest_slice_link(named.tree(), placed) == 50U);
}

TEST_CASE("the slowest link need not be the widest, and one that is not known gives nothing") {
    const hierarchy shape{.levels = {{"block", 90}, {"rack", 30}, {"node"}}};
    const topology named = uniform_topology(shape, {2, 2, 2}).value();
    const auto slowest = [&](const node_list& nodes) { return slowest_link(named.tree(), nodes); };
    CHECK(slowest({node_id{0}, node_id{2}}) == 90U);
    CHECK(slowest({node_id{0}, node_id{2}, node_id{1}}) == 30U);
    CHECK_FALSE(slowest({node_id{0}, node_id{1}, node_id{4}}));
    CHECK_FALSE(slowest({}));
}

}  // namespace
