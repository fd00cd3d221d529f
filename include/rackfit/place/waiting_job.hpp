#pragma once

/// \file
/// What `place_batch` takes and returns.

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit {

/// A job that waits to start.
struct waiting_job {
    /// What it needs.
    std::variant<request, gang> wanted{};

    /// What starting it is worth, from 1 to `max_cost`. The default is its ranks and spares.
    std::optional<std::int64_t> value{};
};

/// The jobs that `place_batch` chose to start.
struct batch {
    /// The roles of each job, in the order given. There are none for a job that is left waiting.
    std::vector<role_list> jobs{};

    /// What the jobs that start are worth together.
    std::int64_t value = 0;

    /// No choice of the jobs is worth more.
    std::int64_t upper_bound = 0;

    /// The value meets the bound, as it does unless the budget ran out.
    bool optimal = true;
};

}  // namespace rackfit
