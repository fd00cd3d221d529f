#pragma once

/// \file
/// A plan under way, as data.

#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/defrag/plan.hpp>

namespace rackfit {

/// A disruption that has happened.
template <key JobId>
struct basic_payment {
    JobId job{};            ///< The job that was disturbed, which may have ended since.
    std::string owner{};    ///< Whom it counts against.
    std::int64_t cost = 0;  ///< That of its step.

    friend bool operator==(const basic_payment&, const basic_payment&) = default;
};

/// What has come of the steps so far, which any later plan for the same target must respect.
template <key JobId>
struct basic_history {
    std::vector<JobId> stopped{};              ///< They wait to resume.
    std::vector<JobId> exempt{};               ///< They are not to be disturbed again.
    std::vector<node_id> avoided{};            ///< A job failed to start on them.
    std::vector<basic_payment<JobId>> paid{};  ///< They count against the limits.

    friend bool operator==(const basic_history&, const basic_history&) = default;
};

/// A plan that is being carried out. It is plain data, so that it can be saved beside its cluster;
/// `take` makes one, and only the functions of `execute.hpp` should change it.
template <key JobId>
struct basic_execution {
    /// That of its hold in the cluster.
    std::string name{};

    /// The target, and the steps that are not done yet.
    basic_defrag_plan<JobId> rest{};

    /// What has come of the steps that were reported.
    basic_history<JobId> history{};

    /// A step has failed or been declined, and the rest has not been planned again.
    bool derailed = false;

    /// The jobs that `finish` is to start.
    std::vector<basic_arrival<JobId>> arrivals{};

    friend bool operator==(const basic_execution&, const basic_execution&) = default;
};

/// An execution on a `cluster`.
using execution = basic_execution<std::uint64_t>;

/// How the host fared with a step.
enum class step_outcome : std::uint8_t {
    /// The job is on the nodes of `to`, or has been stopped or evicted.
    done,

    /// The job is where it was. Its new nodes are not tried again; if it had none, it is exempt.
    failed,

    /// The job is where it was, and is exempt from now on. A stopped job that declines is released.
    declined,
};

}  // namespace rackfit
