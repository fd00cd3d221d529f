#pragma once

/// \file
/// Defragmentations are committed whole, or carried out a step at a time among all else.

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <rackfit/defrag/execute.hpp>

#include "soak/world.hpp"
#include "support/rules_oracle.hpp"

namespace soak {

inline result<basic_defrag_plan<std::string>, refusal> plan_any_goal(world& at) {
    const defrag_options options{
        .evict_below = at.roll.one_of({0, 0, 1}), .now = at.now, .budget = small_budget()};
    const auto plan_for = [&](const auto& goal) { return plan_defrag(at.state(), goal, options); };
    const std::uint32_t kind = at.roll.below(100);
    if (kind < 15) return plan_for(at.any_gang());
    if (kind < 25) return plan_for(room_for{{at.any_portion(), at.any_request()}});
    if (kind < 30) return plan_for(consolidate{at.roll.between(4, 8)});
    if (kind < 65) return plan_for(drain{.nodes = {at.any_node(), at.any_node()}});
    return plan_for(room_for{{at.roll.percent(15) ? at.any_portion() : at.any_request()}});
}

/// The step has been done. `own_hold` is that of its plan, if it has one.
inline void note_step(world& at, const support::cluster& before,
                      const basic_step<std::string>& done, const std::string& own_hold = {}) {
    if (done.kind == step_kind::stop) return;
    const auto* const moved = at.state().find_job(done.job);
    ensure((moved == nullptr) == (done.kind == step_kind::evict), "a step is taken");
    if (moved == nullptr) return;
    ensure(oracle::is_in_shape(at.state().tree(), moved->roles), "a moved job keeps its rules");
    // A node that the job keeps may have lost a tag since a plan under way was made.
    const bool may_be_stale = !own_hold.empty() && !is_sound(before, done.from);
    ensure(may_be_stale || is_sound(at.state(), moved->roles), "a moved job has sound nodes");
    support::cluster without_plan = before;
    without_plan.release_hold(own_hold);
    check_new_ranks(without_plan, at.state(), *moved, at.now);
    at.count("moved", without_plan, done.from);
}

inline std::vector<basic_arrival<std::string>> any_arrivals(
    world& at, const basic_defrag_plan<std::string>& made) {
    std::vector<basic_arrival<std::string>> arrivals(made.is_gang ? 1 : made.placements.size());
    for (auto& each : arrivals) each = {at.fresh_name(), at.any_terms()};
    return arrivals;
}

inline void commit_whole(world& at, const basic_defrag_plan<std::string>& made) {
    const auto arrivals = any_arrivals(at, made);
    const support::cluster before = at.state();
    commit(at.state(), made, arrivals).value();

    ensure(std::ranges::includes(trespasses(before), trespasses(at.state())),
           "no move crosses a fence");
    ensure(at.state().holds() == before.holds(), "a plan leaves the holds as they were");
    std::set<std::string> disturbed;
    for (const auto& each : made.steps) {
        ensure(before.find_job(each.job)->terms.movable, "only a movable job is disturbed");
        disturbed.insert(each.job);
        note_step(at, before, each);
    }
    for (const auto& was : before.jobs()) {
        ensure(disturbed.contains(was.id) || *at.state().find_job(was.id) == was,
               "other jobs stay");
    }
    for (const auto& each : arrivals)
        at.count("room made", at.state(), at.state().find_job(each.id)->roles);
    for (const node_id node : made.drained) {
        ensure(at.state().job_on(node) == nullptr && at.state().job_keeping(node) == nullptr,
               "a drained node is idle");
        at.state().set_cordoned(node, false).value();
        ++at.tally["drained"];
    }
    if (made.gained > 0) ++at.tally["consolidated"];
}

inline void advance(world& at) {
    basic_execution<std::string>& run = at.saved.plans.front();
    const auto steps = next_steps(at.state(), run, at.now);
    if (steps && !steps->empty()) {
        const step_outcome how =
            at.roll.percent(85) ? step_outcome::done
                                : at.roll.one_of({step_outcome::failed, step_outcome::declined});
        const support::cluster before = at.state();
        report(at.state(), run, steps->front(), how, at.now).value();
        if (how == step_outcome::done) note_step(at, before, steps->front(), run.name);
        return;
    }
    if (steps) {
        finish(at.state(), run, at.now).value();
        for (const auto& each : run.arrivals)
            ensure(at.state().find_job(each.id) != nullptr, "a job that waited has started");
        ++at.tally["executed"];
    } else if (replan(at.state(), run, {.now = at.now, .budget = small_budget()})) {
        ++at.tally["replanned"];
        return;
    } else {
        abandon(at.state(), run);
        ++at.tally["abandoned"];
    }
    ensure(at.state().find_hold(run.name) == nullptr, "a plan's hold ends with it");
    at.saved.plans.clear();
}

inline void defragment(world& at) {
    if (!at.saved.plans.empty() && at.roll.percent(70)) {
        advance(at);
        return;
    }
    const auto made = plan_any_goal(at);
    ensure(made.status() != status::invalid, "every goal is understood");
    if (!made || made->steps.empty()) return;
    if (at.saved.plans.empty() && at.roll.percent(25)) {
        const auto arrivals = any_arrivals(at, *made);
        at.saved.plans.push_back(take(at.state(), *made, at.fresh_name(), arrivals).value());
    } else {
        commit_whole(at, *made);
    }
}

}  // namespace soak
