// A role of a gang grows within the bonds that it has with the others.

#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/grow_gang.hpp>
#include <rackfit/place/place.hpp>

#include "support/dice.hpp"
#include "support/racks.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

/// Whether some free nodes, in ascending order, make the first role one slice longer.
bool some_slice_extends(const support::cluster& state, rackfit::role_list roles) {
    const std::uint32_t slice = roles[0].request.slice;
    roles[0].request.nodes += slice;
    for (const rackfit::domain_id rack : state.tree().leaves()) {
        const auto free = state.free_nodes().to_vector(state.tree().nodes(rack));
        if (free.size() < slice) continue;
        rackfit::role_list grown = roles;
        for (std::uint32_t rank = 0; rank < slice; ++rank) grown[0].nodes.push_back(free[rank]);
        if (oracle::is_in_shape(state.tree(), grown)) return true;
    }
    return false;
}

TEST_CASE("a bonded role grows whenever some nodes keep its bonds") {
    int diverted = 0;
    int refused = 0;
    for (std::uint32_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        support::cluster state{support::blocks_of({{4, 5, 3}, {4, 6}})};
        const std::uint32_t slice = dice.between(1, 3);
        const std::vector<rackfit::bond> bonds{
            {0, dice.one_of({"rack", "rack", "block"}), dice.between(1, 2)}};
        for (int count = 0; count < 7; ++count)
            state.set_down(rackfit::node_id{dice.below(22)}).value();
        const auto first = rackfit::place(
            state, {.nodes = slice, .slice = slice, .spread = dice.percent(30), .bonds = bonds});
        const auto second = rackfit::place(state, {.bonds = bonds}, rackfit::most_free{});
        if (!first) continue;
        const rackfit::role_list roles{*first, *second};
        if (!state.commit("gang", roles)) continue;
        for (int count = 0; count < 12; ++count)
            state.set_cordoned(rackfit::node_id{dice.below(22)}).value();

        const auto grown = grow(state, roles, 0, slice);
        REQUIRE(grown.has_value() == some_slice_extends(state, roles));
        refused += grown ? 0 : 1;
        if (!grown) continue;
        diverted += grown->optimal ? 0 : 1;
        REQUIRE(state.extend("gang", *grown));
        CHECK(oracle::is_in_shape(state.tree(), state.find_job("gang")->roles));
    }
    CHECK(diverted > 5);
    CHECK(refused > 20);
}

TEST_CASE("a role that borrows does not grow onto a spare of its own job") {
    using rackfit::node_id;
    support::cluster state{support::blocks_of({{4}})};
    const rackfit::role_list roles{{{.borrow = true}, {node_id{0}}},
                                   {{.spares = 1}, {node_id{1}}, {node_id{2}}}};
    state.commit("job", roles).value();
    CHECK(grow(state, roles, 0, 1).value().nodes[1] == node_id{3});
    CHECK(grow(state, roles, 0, 2).status() == rackfit::status::impossible);
}

TEST_CASE("an exclusive job does not grow in its rack while another job fences that too") {
    using rackfit::node_id;
    support::cluster state{support::blocks_of({{3, 1}})};
    const rackfit::placement running{{.exclusive = "rack"}, {node_id{0}}};
    state.adopt({"job", {running}}).value();
    CHECK(grow(state, running, 1).value().nodes[1] == node_id{1});
    state.adopt({"other", {{{.exclusive = "block"}, {node_id{3}}}}}).value();
    CHECK(grow(state, running, 1).status() == rackfit::status::blocked);
}

TEST_CASE("growth that a bond forbids is refused, even if it was planned before") {
    using rackfit::node_id;
    using rackfit::status;
    support::cluster state{support::blocks_of({{2, 1, 1}})};
    const rackfit::request bonded{.bonds = {{0, "rack", 2}}};
    const rackfit::role_list together{{bonded, {node_id{0}}}, {bonded, {node_id{1}}}};
    const rackfit::role_list apart{{bonded, {node_id{0}}}, {bonded, {node_id{3}}}};
    state.commit("gang", together).value();
    support::check_invalid(grow(state, together[0], 1), "give all the roles");
    support::check_invalid(grow(state, together, 2, 1), "no role 2");

    const auto grown = grow(state, together, 0, 1).value();
    state.reassign("gang", apart).value();
    support::check_fails(state.extend("gang", grown), status::conflict, "bond");
    support::check_fails(grow(state, apart, 0, 2), status::impossible, "bonds");
    state.set_down(node_id{1}).value();
    support::check_fails(grow(state, apart, 0, 1), status::blocked, "bonds");
}

}  // namespace
