#pragma once

/// \file
/// The conditions of nodes change, and so does the topology; the state is saved and loaded.

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/repair/carry_over.hpp>
#include <rackfit/topology/edit.hpp>

#include "soak/failures.hpp"

namespace soak {

/// A few nodes for ever, or a rack or block for a while. It may clash with another hold.
inline void change_holds(world& at) {
    at.state().expire_holds(at.now);
    if (at.roll.percent(20) && !at.state().release_hold("always")) {
        (void)at.state().add_hold({"always", {at.any_node(), at.any_node()}});
    }
    const node_range nodes = at.state().tree().nodes(at.any_domain(level_id{at.roll.below(2)}));
    const std::int64_t from = at.now + at.roll.between(0, 250);
    (void)at.state().add_hold({"window", {nodes.begin(), nodes.end()}, {from, from + 20}});
}

inline void change_conditions(world& at) {
    at.state().set_cordoned(at.any_node(), at.roll.percent(5)).value();
    at.state().set_tag(at.any_node(), "old", at.roll.percent(15)).value();
    if (at.roll.percent(20)) at.state().set_down(at.any_node()).value();
    if (at.roll.percent(10)) at.state().set_reserve(at.roll.one_of({0U, 0U, 1U, 2U})).value();
    if (at.roll.percent(50)) change_holds(at);
}

inline std::set<std::string> holds_on(const support::cluster& state, node_id node) {
    std::set<std::string> found;
    for (const hold& each : state.holds()) {
        if (std::ranges::count(each.nodes, node) == 0) continue;
        found.insert(detail::text(each.name, " ", each.during.from, " ", each.during.until));
    }
    return found;
}

/// What is known of a node follows its name. A plan that is abandoned takes its hold with it.
inline void check_nodes_follow(support::cluster was, const support::cluster& now,
                               const std::vector<std::string>& abandoned = {}) {
    for (const std::string& name : abandoned) was.release_hold(name);
    for (const node_id node : was.tree().nodes()) {
        const auto same = now.topology().find_node(was.topology().label(node));
        if (!same) continue;
        for (const node_flag flag : {node_flag::down, node_flag::cordoned}) {
            ensure(was.is(node, flag) == now.is(*same, flag), "a node keeps its condition");
        }
        ensure(was.has_tag(node, "old") == now.has_tag(*same, "old"), "a node keeps its tags");
        ensure(holds_on(was, node) == holds_on(now, *same), "a node stays in its holds");
        ensure(was.room(node) == now.room(*same), "a node keeps its room");
        const auto* const runner = was.job_on(node);
        ensure(runner == nullptr || runs_on(now, now.find_job(runner->id), *same),
               "a rank follows its node's name");
    }
}

inline void edit_topology(world& at) {
    constexpr std::uint32_t usual_nodes = 72;
    const topology& named = at.state().topology();
    const std::string fresh = "new" + at.fresh_name();
    const auto any_rack = [&] { return named.path(at.any_domain(level_id{1})); };
    topology_edit changes;
    const std::uint32_t kind = at.roll.below(5);
    if (kind == 0) {
        changes.rename = {{named.path(at.any_domain(level_id{at.roll.below(2)})), fresh}};
    } else if (kind <= 2) {  // Two nodes trade racks, so the racks stay near their size.
        const node_id one = at.any_node();
        const node_id other = at.any_node();
        if (one == other) return;
        changes.put = {{named.label(one), named.path(named.tree().leaf_of(other))},
                       {named.label(other), named.path(named.tree().leaf_of(one))}};
    } else if (named.tree().nodes().size() < usual_nodes) {
        changes.put = {{fresh, any_rack()}};
    } else {
        changes.remove = {named.label(at.any_node())};
    }

    auto carried = carry_over(at.state(), edited(named, changes).value(), at.saved.plans).value();
    ensure(kind != 0 || carried.damaged.empty(), "a new name breaks nothing");
    ensure(carried.cluster.jobs().size() == at.state().jobs().size(), "an edit loses no job");
    check_nodes_follow(at.state(), carried.cluster, carried.abandoned);
    for (const auto& each : carried.damaged) {
        at.count("damaged by an edit", at.state(), at.state().find_job(each.job)->roles);
    }
    at.saved = {std::move(carried.cluster), std::move(carried.plans)};
    mend(at, carried.damaged, true);
}

inline void save_and_load(world& at) {
    auto loaded = io::parse(io::to_text(at.saved).value()).value().state;
    ensure(std::ranges::equal(loaded.cluster.jobs(), at.state().jobs()), "jobs survive saving");
    for (const node_flag flag : all_flags) {
        ensure(loaded.cluster.nodes(flag) == at.state().nodes(flag), "flags survive saving");
    }
    check_nodes_follow(at.state(), loaded.cluster);
    ensure(loaded.plans == at.saved.plans, "plans survive saving");
    at.saved = std::move(loaded);
    for (const auto& each : at.state().jobs()) at.count("saved", at.state(), each.roles);
    if (!at.saved.plans.empty()) ++at.tally["plan saved"];
}

}  // namespace soak
