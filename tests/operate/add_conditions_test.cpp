#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/operate/add_conditions.hpp>

#include "support/racks.hpp"

namespace {

using namespace rackfit;

TEST_CASE("a reading adds to the conditions of the nodes of the same names") {
    support::cluster state{support::blocks_of({{2, 2}})};
    support::cluster reading{support::blocks_of({{3, 2}})};
    const auto known = [&](const char* name) { return state.topology().find_node(name).value(); };
    const auto read = [&](const char* name) { return reading.topology().find_node(name).value(); };
    state.set_down(known("A0")).value();
    reading.set_down(read("A2")).value();
    reading.set_down(read("B1")).value();
    reading.set_cordoned(read("B0")).value();
    reading.set_tag(read("B0"), "slow").value();

    add_conditions(state, reading);
    CHECK(state.nodes(node_flag::down).to_vector() == std::vector{known("A0"), known("B1")});
    CHECK(state.nodes(node_flag::cordoned).to_vector() == std::vector{known("B0")});
    CHECK(state.nodes_tagged("slow") == std::vector{known("B0")});
}

}  // namespace
