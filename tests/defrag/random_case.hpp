#pragma once

/// \file
/// Small crowded clusters, whose jobs have every kind of rule and lie anywhere that these allow.

#include <cstdint>
#include <string>

#include "defrag/oracle.hpp"
#include "place/random_case.hpp"

namespace crowded {

using namespace rackfit;
using support::dice;

inline request any_request(dice& roll, const tree& shape, std::uint32_t most) {
    for (;;) {
        const std::uint32_t slice = roll.between(1, 3);
        request wanted{.nodes = slice * roll.between(1, 2), .slice = slice};
        if (roll.percent(45)) wanted = random_case::any_request(roll, shape);
        if (roll.percent(15)) wanted.avoid = {node_id{roll.below(shape.nodes().size())}};
        if (roll.percent(15))
            wanted.nodes_per = {{roll.one_of({"l0", "feed"}), roll.between(2, 3)}};
        wanted.balanced = roll.percent(20);
        wanted.borrow = wanted.spares == 0 && wanted.exclusive.empty() && roll.percent(8);
        if (wanted.nodes / wanted.slice * (wanted.slice + wanted.spares) <= most) return wanted;
    }
}

inline job_terms any_terms(dice& roll, std::int64_t cost_unit) {
    return {.movable = roll.percent(88),
            .priority = static_cast<std::int32_t>(roll.below(3)),
            .cost = roll.percent(5) ? 0 : roll.between(1, 20) * cost_unit - roll.below(2),
            .owner = roll.one_of<const char*>({"", "a", "b"})};
}

inline topology any_topology(dice& roll) {
    if (roll.percent(40))
        return support::random_tree(roll, roll.between(2, 4), roll.between(8, 12), 3);
    hierarchy shape{.levels = {{"l0"}, {"l1"}, {"l2"}}};
    if (roll.percent(15)) shape.slice_level = roll.percent(70) ? "l0" : "l2";
    return uniform_topology(
               shape, roll.one_of<std::vector<std::uint32_t>>({{2, 2, 3}, {1, 3, 4}, {3, 1, 4}}))
        .value();
}

/// Some nodes fail, are cordoned or are held after the jobs have started.
inline cluster any_cluster(dice& roll) {
    cluster state{any_topology(roll)};
    const tree& shape = state.tree();
    for (const node_id node : shape.nodes()) state.set_tag(node, "new", roll.percent(75)).value();
    for (const node_id node : shape.nodes())
        state.set_tag(node, "feed=" + std::to_string(roll.below(3))).value();
    const auto cost_unit = roll.one_of<std::int64_t>({1, 1, 1000, max_cost / 20});
    const std::uint32_t left_free = roll.between(3, 6);
    for (std::uint64_t id = 0; id < 12 && state.jobs().size() < 5 && state.free_count() > left_free;
         ++id) {
        auto ways = brute_force::all_placements(state, any_request(roll, shape, 3));
        roll.shuffle(ways);
        const job_terms terms = any_terms(roll, cost_unit);
        for (const placement& way : ways) {
            if (state.commit(id, way, terms)) break;
        }
    }
    const auto any_node = [&] { return node_id{roll.below(shape.nodes().size())}; };
    if (roll.percent(20)) state.set_down(any_node()).value();
    if (roll.percent(10)) state.set_cordoned(any_node()).value();
    if (roll.percent(10)) state.add_hold({"other", {any_node()}}).value();
    return state;
}

inline defrag_options any_options(dice& roll) {
    defrag_options options;
    if (roll.percent(35)) options.evict_below = roll.between(1, 3);
    if (options.evict_below) options.evict_only = !roll.percent(75);
    if (roll.percent(15)) options.limits.moves = roll.between(0, 3);
    if (roll.percent(15)) options.limits.cost = roll.between(0, 30);
    if (roll.percent(15)) options.limits.per_owner = roll.between(0, 1);
    return options;
}

/// One that does not fit as things are, unless twenty tries find none.
inline request blocked_request(dice& roll, const cluster& state) {
    request wanted;
    for (int tries = 0; tries < 20 && place(state, wanted).status() != status::blocked; ++tries) {
        wanted = any_request(roll, state.tree(), std::max(state.free_count(), 2U) + roll.below(2));
    }
    return wanted;
}

inline drain any_drain(dice& roll, const tree& shape) {
    if (roll.percent(50)) return {.domains = {shape.leaves()[roll.below(shape.leaves().size())]}};
    return {.nodes = {node_id{roll.below(shape.nodes().size())},
                      node_id{roll.below(shape.nodes().size())}}};
}

inline brute_force::mask mask_of(const tree& shape, const drain& goal) {
    brute_force::mask nodes = brute_force::mask_of(goal.nodes);
    for (const domain_id domain : goal.domains) nodes |= brute_force::mask_of(shape.nodes(domain));
    return nodes;
}

}  // namespace crowded
