#pragma once

/// \file
/// Nodes fail and return, and jobs are mended.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/repair/spares.hpp>

#include "soak/world.hpp"
#include "support/rules_oracle.hpp"

namespace soak {

/// `damage` is the nodes that have failed or, for a thorough repair, the damaged slices.
template <class Damage>
void mend(world& at, const Damage& damage, bool thorough) {
    repair_options options{
        .rungs = {}, .evict_below = at.roll.one_of({0, 0, 1}), .budget = small_budget()};
    if (at.roll.percent(80)) options.now = at.now;
    for (const rung each : all_rungs) {
        if (at.roll.percent(each <= rung::move ? 90 : 50)) options.rungs.insert(each);
    }
    const auto made = plan_repair(at.state(), damage, options).value();
    const support::cluster before = at.state();
    commit(at.state(), made).value();
    check_repair(before, at.state(), made, thorough, options.now);

    for (const auto& repair : made.repairs) {
        if (repair.status == status::ok) at.count("repaired", before, repair.from);
        for (const slice_repair& each : repair.slices) {
            ensure(!each.by || options.rungs.contains(*each.by), "only allowed rungs are used");
            const std::string outcome{each.by ? to_string(*each.by) : "blocked"};
            const request& wanted = repair.from[each.role].request;
            ++at.tally[outcome];
            if (wanted.portion) ++at.tally["tenant " + outcome];
            if (!wanted.bonds.empty()) ++at.tally["gang " + outcome];
        }
        const auto is_held_and_new = [&](node_id node) {
            return node != no_node && before.is(node, node_flag::held) &&
                   before.job_on(node) == nullptr && before.job_keeping(node) == nullptr;
        };
        if (std::ranges::any_of(repair.to[0].nodes, is_held_and_new))
            ++at.tally["mended from a hold"];
    }
}

inline void fail_nodes(world& at) {
    std::vector<node_id> failed;
    for (std::uint32_t count = at.roll.between(1, 3); count > 0; --count)
        failed.push_back(at.any_node());
    if (at.roll.percent(8)) {
        const node_range all =
            at.state().tree().nodes(at.any_domain(level_id{at.roll.one_of({0U, 1U, 1U})}));
        failed.insert(failed.end(), all.begin(), all.end());
    }
    mend(at, failed, false);
}

inline void repair_backlog(world& at) {
    const auto damaged = damaged_slices(at.state());
    for (const auto& each : at.state().jobs()) {
        const auto listed =
            std::ranges::count(damaged, each.id, &basic_damaged_slice<std::string>::job);
        ensure(is_sound(at.state(), each.roles) == (listed == 0),
               "a job is damaged just when it is not sound");
    }
    mend(at, damaged_slices(at.state(), at.saved.plans), true);
}

inline void return_nodes(world& at) {
    std::vector<node_id> back = at.state().nodes(node_flag::down).to_vector();
    std::erase_if(back, [&](node_id) { return at.roll.percent(50); });
    const support::cluster was = at.state();
    const auto before = trespasses(at.state());
    for (const auto& [id, node] : restore(at.state(), back).value()) {
        ensure(oracle::keeps_bonds(was.tree(), at.state().find_job(id)->roles) ||
                   !oracle::keeps_bonds(was.tree(), was.find_job(id)->roles),
               "a new spare breaks no bond");
        ensure(at.state().job_keeping(node) == at.state().find_job(id), "a new spare is the job's");
        ensure(!at.state().is(node, node_flag::down), "a new spare is sound");
        ++at.tally["topped up"];
    }
    ensure(trespasses(at.state()) == before, "no spare crosses a fence");
}

}  // namespace soak
