#pragma once

/// \file
/// Starts a placed job on any state, with the checks of `basic_cluster::commit`.

#include <optional>
#include <span>

#include <rackfit/model/commit_options.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/rules/state_change.hpp>

namespace rackfit {

/// Starts a job of one or more roles, all or nothing. A state that cannot look its jobs up has them
/// all read.
///
/// \return `conflict` if a node that the placement relies on has changed since it was planned; or
/// `invalid` if the identifier is in use, or the placement does not meet its own request.
template <changeable_occupancy State>
result<> commit(State& state, const typename State::job_id& id, std::span<const placement> roles,
                const job_terms& terms = {}, const commit_options& options = {}) {
    detail::state_change change{state, {.reserve = options.reserve}, options.now};
    if (change.jobs().find(id)) return detail::invalid("id: ", detail::quote(id), " is in use");
    if (auto valid = detail::validate(terms); !valid) return valid;
    if (auto valid = check(state.tree(), roles); !valid) return valid;
    const auto named =
        detail::access_for(change.view().state(), options.hold, std::nullopt, std::nullopt);
    if (!named) return named.error();
    change.allow_hold(named->own_hold);
    change.start({id, {roles.begin(), roles.end()}, terms});
    return change.apply();
}

/// `commit` for a job of one role.
template <changeable_occupancy State>
result<> commit(State& state, const typename State::job_id& id, const placement& placed,
                const job_terms& terms = {}, const commit_options& options = {}) {
    return commit(state, id, std::span{&placed, 1}, terms, options);
}

}  // namespace rackfit
