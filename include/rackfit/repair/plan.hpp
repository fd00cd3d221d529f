#pragma once

/// \file
/// A repair, as data.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/repair/options.hpp>

namespace rackfit {

/// What becomes of one damaged slice.
struct slice_repair {
    std::uint32_t role = 0;   ///< The role's place in the job, from 0.
    std::uint32_t slice = 0;  ///< Its number before any shrinking.

    /// The last rung that it needs. Nothing if it stays as it is, failed nodes and all.
    std::optional<rung> by{};

    /// If it stays as it is: the nodes that its rack lacks to mend it in place.
    std::uint32_t short_by = 0;

    friend bool operator==(const slice_repair&, const slice_repair&) = default;
};

/// What becomes of one damaged job.
template <key JobId>
struct basic_job_repair {
    /// The job that lost ranks, or has a slice out of place.
    JobId job{};

    /// `ok` if it can run again. Otherwise `blocked`, or `unknown` if a search for room ran out of
    /// budget; those of its slices that can be mended still are.
    rackfit::status status = status::ok;

    role_list from{};  ///< Its roles as they are.
    role_list
        to{};  ///< Its roles afterwards. Unless it is `ok`, some ranks still have no sound node.

    /// One for each damaged slice.
    small_vector<slice_repair, 1> slices{};

    /// Why it is not `ok`.
    std::string message{};

    friend bool operator==(const basic_job_repair&, const basic_job_repair&) = default;
};

/// The answer to a batch of failures. Nothing has changed until it is given to `commit`.
template <key JobId>
struct basic_repair_plan {
    /// The nodes to mark down, in ascending order.
    small_vector<node_id, 2> failed{};

    /// One for each damaged job, higher priorities first.
    small_vector<basic_job_repair<JobId>, 1> repairs{};

    /// The borrowers that must stop, as they are now.
    std::vector<basic_job<JobId>> reclaimed_from{};

    /// What the rung `defrag` does to sound jobs. The host carries these out after it has
    /// stopped those, and before it restarts the damaged jobs.
    std::vector<basic_step<JobId>> steps{};

    /// When it was made: `repair_options::now`.
    std::optional<std::int64_t> time{};

    /// False if jobs compete, and the search ended before it had tried every way to serve them.
    bool optimal = true;

    friend bool operator==(const basic_repair_plan&, const basic_repair_plan&) = default;
};

using job_repair = basic_job_repair<std::uint64_t>;    ///< The repair of a job on a `cluster`.
using repair_plan = basic_repair_plan<std::uint64_t>;  ///< A repair for a `cluster`.

}  // namespace rackfit
