#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/topology/presets.hpp>

#include "support/status.hpp"

namespace {

using namespace rackfit;
using counts = std::vector<std::uint32_t>;

counts domains_by_level(const topology& named) {
    counts sizes;
    for (const level_id level : named.tree().levels()) {
        sizes.push_back(named.tree().domains(level).size());
    }
    return sizes;
}

std::uint32_t nvlink_nodes(const topology& named) {
    return named.tree().largest_domain(named.tree().slice_level());
}

TEST_CASE("an NVL72 rack carries 1.8 TB/s a GPU and 130 in all, and 50 GB/s beyond") {
    const topology named = nvl72(17);
    const tree& shape = named.tree();
    CHECK(domains_by_level(named) == counts{2, 17, 306});
    CHECK(shape.bandwidth(shape.leaves()[0]) == 1800U);
    CHECK(shape.bandwidth(shape.common_ancestor(node_id{17}, node_id{18})) == 50U);
    CHECK(nvl72(1, {.bandwidth = 100}).tree().bandwidth(tree::root) == 100U);
}

TEST_CASE("each preset has its own NVLink domain") {
    CHECK(nvlink_nodes(nvl72(2)) == 18);
    CHECK(nvlink_nodes(nvl36x2(3)) == 18);
    CHECK(domains_by_level(nvl36x2(3)) == counts{1, 3, 6, 54});
    CHECK(nvlink_nodes(nvl_multi_rack(2, 8)) == 144);
    CHECK(nvlink_nodes(hgx(9)) == 1);
    CHECK(domains_by_level(hgx(9, {.domains_per_block = 4})) == counts{3, 9});
}

TEST_CASE("a preset of no nodes, or too many, is the caller's mistake") {
    CHECK_THROWS_AS((void)nvl72(0), bad_result_access);
    CHECK_THROWS_AS((void)nvl72(1, {.domains_per_block = 0}), bad_result_access);
    CHECK_THROWS_AS((void)nvl_multi_rack(1U << 31U, 1U << 31U), bad_result_access);
}

TEST_CASE("a uniform topology numbers each level, and refuses a size that would wrap") {
    const hierarchy shape{.levels = {{"pod"}, {"rack"}, {"host"}}};
    const topology named = uniform_topology(shape, {2, 3, 4}).value();
    CHECK(named.path_name(named.tree().domain_of(node_id{23})) == "pod1/rack5/host23");
    support::check_invalid(uniform_topology(shape, {2, 3}), "3 levels, but 2 fan-outs");
    support::check_invalid(uniform_topology(shape, {2, 0, 4}), "at least 1");
    support::check_invalid(uniform_topology(shape, {1U << 31U, 1U << 31U, 4}), "more than");
}

}  // namespace
