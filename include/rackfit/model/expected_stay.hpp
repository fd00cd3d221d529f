#pragma once

#include <rackfit/model/detail/timing.hpp>

namespace rackfit {

/// When a job is expected to run: from its start, for the duration of its longest role. Without a
/// start it may be any time, and without a duration it never ends.
template <key JobId>
[[nodiscard]] period expected_stay(const basic_job<JobId>& job) noexcept {
    return detail::expected_stay(job.terms.start, job.roles);
}

}  // namespace rackfit
