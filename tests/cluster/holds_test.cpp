#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "support/dice.hpp"
#include "support/racks.hpp"

namespace {

using namespace rackfit;

/// Changes the holds of the cluster, and a plain list of them alike.
void change_holds(support::dice& roll, support::cluster& state, std::vector<hold>& list) {
    const std::int64_t time = roll.below(20);
    const hold added{std::to_string(roll.below(40)),
                     {node_id{roll.below(4)}},
                     {time, time + roll.between(1, 4)}};
    const auto is_named = [&](const hold& each) { return each.name == added.name; };
    const auto clashes = [&](const hold& each) {
        return is_named(each) ||
               (each.nodes == added.nodes && each.during.from < added.during.until &&
                time < each.during.until);
    };
    if (roll.percent(4)) {
        const auto is_over = [&](const hold& each) { return each.during.until <= time; };
        CHECK(state.expire_holds(time).size() == std::erase_if(list, is_over));
    } else if (roll.percent(25)) {
        CHECK(state.release_hold(added.name) == (std::erase_if(list, is_named) == 1));
    } else {
        const bool is_new = std::ranges::none_of(list, clashes);
        CHECK(state.add_hold(added).has_value() == is_new);
        if (is_new) list.push_back(added);
    }
    REQUIRE(state.holds() == list);
}

TEST_CASE("holds keep their order and their clashes through releases, expiry and undoing") {
    support::dice roll{3};
    auto state = support::empty_racks(1);
    std::vector<hold> list;
    for (int round = 0; round < 300; ++round) {
        change_holds(roll, state, list);
        {
            const auto undone = state.transaction();
            std::vector<hold> copy = list;
            for (int change = 0; change < 6; ++change) change_holds(roll, state, copy);
        }
        REQUIRE(state.holds() == list);
        for (const hold& each : list) CHECK(*state.find_hold(each.name) == each);
    }
}

}  // namespace
