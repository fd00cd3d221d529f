#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/io/state.hpp>
#include <rackfit/operate/add_conditions.hpp>
#include <rackfit/repair/carry_over.hpp>

#include "support/racks.hpp"

namespace {

using namespace rackfit;
using reasons = std::vector<std::string>;

constexpr node_id first{0};

TEST_CASE("a node is cordoned until each of its reasons is lifted") {
    auto state = support::empty_racks(1);
    state.set_cordoned(first).value();
    CHECK(state.tags().empty());
    state.set_cordoned(first, true, "firmware").value();
    CHECK(state.cordons(first) == reasons{"", "firmware"});
    SUBCASE("the named one first") {
        state.set_cordoned(first, false, "firmware").value();
        CHECK(state.cordons(first) == reasons{""});
    }
    SUBCASE("the other first") {
        state.set_cordoned(first, false).value();
        state.set_cordoned(first, false, "cable").value();
        CHECK(state.cordons(first) == reasons{"firmware"});
    }
    CHECK(state.free_count() == 17);
    state.set_cordoned(first, false, state.cordons(first).front()).value();
    CHECK(state.free_count() == 18);
    CHECK(state.tags().empty());
}

TEST_CASE("reasons are saved, carried over, copied and undone") {
    auto state = support::empty_racks(2);
    const auto made = plan_defrag(state, drain{.nodes = {first}, .reason = "cable"}).value();
    io::state saved{state, {take(state, made, "H").value()}};
    saved.cluster = state;
    const io::json document = io::write_state(saved);
    io::state loaded = io::read_state(io::field{document});
    replan(loaded.cluster, loaded.plans[0]).value();
    finish(loaded.cluster, loaded.plans[0]).value();
    CHECK(loaded.cluster.cordons(first) == reasons{"cable"});

    const io::json again = io::write_state(loaded.cluster, {});
    CHECK(io::read_state(io::field{again}).cluster.cordons(first) == reasons{"cable"});
    CHECK(carry_over(loaded.cluster, support::empty_racks(3).topology())->cluster.cordons(first) ==
          reasons{"cable"});
    auto other = support::empty_racks(2);
    other.set_cordoned(first).value();
    add_conditions(other, loaded.cluster);
    {
        const auto undone = other.transaction();
        other.set_cordoned(first, false, "cable").value();
    }
    CHECK(other.cordons(first) == reasons{"", "cable"});
}

}  // namespace
