#pragma once

/// \file
/// What a placement is given beside its request, and what it returns.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/core/budget.hpp>
#include <rackfit/model/placement.hpp>

namespace rackfit {

/// The choices for one call of `place`, or of its kin. What must last is in the `request`.
struct place_options {
    /// The levels whose span matters most, first to last; the others follow, widest first. With
    /// `{"rack"}` the job touches the fewest racks, even if they lie in more blocks. It is
    /// `invalid` for a gang, a batch or one rank of a portion, whose span is not proved least.
    std::vector<std::string> order{};

    /// The name of a hold whose nodes the job may use too. Give it to the commit as well.
    std::string hold{};

    /// The time on the host's clock. Give it to the commit as well, as `job_terms::start`.
    std::optional<std::int64_t> now{};

    /// The job will not be movable, so `end_together` keeps it near others that are not.
    bool pinned = false;

    /// Only the exact search uses it, which most requests never reach.
    rackfit::budget budget{};
};

/// A placement, as an allocator returns it.
struct proposal : placement {
    /// False if the budget ran out before the span, or a ranged request's size, was proved the
    /// best. The placement is valid either way.
    bool optimal = true;
};

}  // namespace rackfit
