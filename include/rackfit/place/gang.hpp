#pragma once

/// \file
/// Placing all the roles of a job, or none.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/place/detail/bonded.hpp>
#include <rackfit/place/detail/gang_polisher.hpp>
#include <rackfit/place/detail/roster.hpp>
#include <rackfit/place/place.hpp>

namespace rackfit {

/// Finds nodes for all the roles of a gang, or for none. Commit the result as one job.
///
/// **Complete:** it searches over the roles together, so it is `blocked` only if no placement
/// exists, and `unknown` if the budget ran out first. Roles with a range of sizes get the largest
/// that fits, each in its turn.
///
/// It keeps the gang in one domain of the narrowest level that it can, or else in few of the
/// widest; but unlike that of a request, its span is not proved least.
///
/// \return The roles, in the order of `requests_of`.
template <occupancy State, std::same_as<gang> Gang>
[[nodiscard]] result<role_list, refusal> place(const State& state, const Gang& wanted,
                                               const place_options& options = {}) {
    if (!options.order.empty()) return detail::invalid("order: a gang takes none");
    const tree& shape = state.tree();
    const auto requests = requests_of(shape, wanted);
    if (!requests) return requests.error();
    const auto allowed =
        detail::access_for(state, detail::longest_of(*requests), options.hold, options.now);
    if (!allowed) return allowed.error();
    const detail::site offer = detail::site_of(state, *allowed);
    detail::selections known;
    std::vector<detail::part> parts;
    for (const request& role : *requests) parts.push_back(detail::part_for(state, role, 0, known));

    detail::meter work{options.budget};
    std::vector<std::vector<node_id>> nodes;
    const detail::fit verdict = detail::place_jointly(offer, parts, work, &nodes);
    if (verdict != detail::fit::yes)
        return detail::refuse_gang(state, wanted, offer, parts, verdict, options);
    detail::gang_polisher found{offer, std::move(parts), std::move(nodes), work};
    for (std::size_t role = 0; role < requests->size(); ++role) {
        found.grow(role, detail::resolve(shape, (*requests)[role])->need);
    }
    found.tighten();
    return found.roles(*requests);
}

}  // namespace rackfit
