#pragma once

/// \file
/// What `earliest` returns.

#include <string>
#include <utility>

#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/place/options.hpp>

namespace rackfit {

/// When and where a request will fit. `optimal` is false if the budget ran out before each earlier
/// time was ruled out, or before the span was proved the least.
struct forecast : proposal {
    /// From its start until its expected end.
    period during{};
};

/// A hold that keeps the nodes of a forecast, so that only jobs which cannot delay it enter them.
/// That of portions keeps their whole nodes. When the time comes, place and commit the job under
/// the hold's name, and release the hold.
[[nodiscard]] inline hold hold_for(std::string name, const forecast& planned) {
    return {std::move(name), all_nodes(planned), planned.during};
}

/// When and where a gang will fit.
struct gang_forecast {
    /// Where each goes then, in the order of `requests_of`.
    role_list roles{};
    /// From its start until its longest role is expected to end.
    period during{};
    /// False if the budget ran out before each earlier time was ruled out.
    bool optimal = true;
};

/// A hold on the nodes of all the roles, for the whole stay.
[[nodiscard]] inline hold hold_for(std::string name, const gang_forecast& planned) {
    return {std::move(name), all_nodes(planned.roles), planned.during};
}

}  // namespace rackfit
