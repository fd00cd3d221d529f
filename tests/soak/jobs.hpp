#pragma once

/// \file
/// Jobs start, wait behind a hold, grow and end.

#include <algorithm>
#include <cstdint>
#include <string>

#include <rackfit/place/earliest_gang.hpp>
#include <rackfit/place/grow_gang.hpp>

#include "soak/world.hpp"

namespace soak {

inline void start(world& at, const role_list& roles, const commit_options& options = {}) {
    const auto before = trespasses(at.state());
    at.state().commit(at.fresh_name(), roles, at.any_terms(), options).value();
    ensure(trespasses(at.state()) == before, "no new job crosses a fence");
    at.count("placed", at.state(), roles);
}

inline void start_job(world& at) {
    const auto placed = place(at.state(), at.any_request(), {.now = at.now});
    if (placed) start(at, {*placed});
}

/// Roles that have no bond, and are placed one after the other.
inline void start_two_roles(world& at) {
    role_list roles;
    {
        const auto trial = at.state().transaction();
        for (const char* const role : {"first", "second"}) {
            request wanted = at.any_request();
            wanted.borrow = wanted.borrow && roles.empty();
            const auto placed = place(at.state(), wanted);
            if (!placed) return;
            at.state().commit(role, *placed).value();
            roles.push_back(*placed);
        }
    }
    // A role that borrows can shift the reserve under the next.
    const bool is_started = at.state().commit(at.fresh_name(), roles, at.any_terms()).has_value();
    ensure(is_started || roles[0].request.borrow, "a placement commits");
}

inline void start_gang(world& at) {
    const auto roles = place(at.state(), at.any_gang(), {.now = at.now, .budget = small_budget()});
    if (roles) start(at, *roles);
}

inline void start_tenants(world& at) {
    for (int count = 0; count < 8; ++count) {
        const node_id node = at.any_node();
        if (at.state().part_used_nodes().contains(node)) continue;
        at.state().set_capacity(node, {.gpus = at.roll.one_of({2U, 4U}), .cpu = 8}).value();
    }
    for (std::uint32_t count = at.roll.between(1, 3); count > 0; --count) {
        const auto placed = place(at.state(), at.any_portion(), {.now = at.now});
        if (placed) start(at, {*placed});
    }
}

/// Holds the nodes of a forecast. If that is for now, the job starts on them.
inline void hold_forecast(world& at, const hold& kept, const role_list& roles) {
    at.state().add_hold(kept).value();
    if (kept.during.from == at.now) start(at, roles, {.hold = kept.name});
    at.count("forecast", at.state(), roles);
}

inline void plan_ahead(world& at) {
    at.state().release_hold("waiting");
    const place_options options{.now = at.now, .budget = small_budget()};
    if (at.roll.percent(40)) {
        const auto planned = earliest(at.state(), at.any_gang(), options);
        if (planned) hold_forecast(at, hold_for("waiting", *planned), planned->roles);
    } else {
        const auto planned = earliest(
            at.state(), at.roll.percent(30) ? at.any_portion() : at.any_request(), options);
        if (planned) hold_forecast(at, hold_for("waiting", *planned), {*planned});
    }
}

inline void grow_job(world& at) {
    const auto* const chosen = at.any_job();
    if (chosen == nullptr || !is_sound(at.state(), chosen->roles)) return;
    const std::string id = chosen->id;
    const std::size_t role = at.roll.below(chosen->roles.size());
    const request& wanted = chosen->roles[role].request;
    const auto grown =
        grow(at.state(), chosen->roles, role, wanted.ranks_per_step(), {.budget = small_budget()});
    ensure(grown.status() != status::invalid, "any job may grow");
    if (!grown) return;

    const support::cluster before = at.state();
    at.state().extend(id, *grown, role).value();
    const auto& now = *at.state().find_job(id);
    ensure(is_sound(at.state(), now.roles), "a job that has grown keeps its rules");
    ensure(trespasses(at.state()) == trespasses(before), "no growth crosses a fence");
    check_new_ranks(before, at.state(), now);
    at.count("grown", at.state(), now.roles);
}

inline void end_job(world& at) {
    const auto* const chosen = at.any_job();
    if (chosen == nullptr) return;
    const std::string id = chosen->id;
    if (at.roll.percent(90)) {
        at.state().release(id);
    } else {
        at.state().release(id, {at.any_node(), at.any_node(), at.any_node()}).value();
    }
}

/// Exclusive jobs and large gangs seldom find room otherwise.
inline void end_jobs_of_a_block(world& at) {
    for (const node_id node : at.state().tree().nodes(at.any_domain(level_id{0}))) {
        while (const auto* const runner = at.state().job_on(node))
            at.state().release(std::string{runner->id});
    }
}

}  // namespace soak
