#pragma once

/// \file
/// What a host sees of its cluster at one moment, as plain data for `follow`.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/hold.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit {

/// The reason of a cordon that a snapshot has given, so that it and ours are lifted separately.
inline constexpr std::string_view scheduler_cordon = "scheduler";

/// All that holds of the nodes on one subject, such as their health or their labels.
struct node_facts {
    std::vector<node_id> down{};      ///< They have failed.
    std::vector<node_id> cordoned{};  ///< They take no new work.
    std::map<std::string, std::vector<node_id>>
        tags{};  ///< The nodes of each tag, taints included.

    /// They may overlap, and an earlier one then keeps the time that they share.
    std::vector<hold> holds{};

    /// Those of `cordoned` that the host says were closed by someone else. The cordon of any other
    /// node that we have cordoned is taken to be ours.
    std::vector<node_id> cordoned_by_others{};
};

/// It need not be whole: what it is silent on stays as it was.
template <key JobId>
struct basic_snapshot {
    /// By subject, under any names that the host keeps to. Each replaces what was last said on it.
    std::map<std::string, node_facts> facts{};

    /// What nodes have. That of a node with tenants changes only if every job is listed.
    std::map<node_id, node_capacity> capacities{};

    /// Running jobs, as the host knows them. The GPUs of a portion may be left for us to choose.
    std::vector<basic_job<JobId>> jobs{};

    /// A job that is not among them has ended.
    bool lists_every_job = false;
};

/// A snapshot of a `cluster`.
using snapshot = basic_snapshot<std::uint64_t>;

/// What the last snapshot said on one subject.
struct observed_facts {
    std::vector<node_id> down{};       ///< In ascending order.
    std::vector<node_id> cordoned{};   ///< In ascending order.
    std::vector<std::string> tags{};   ///< Their names, in ascending order.
    std::vector<std::string> holds{};  ///< Their names.

    friend bool operator==(const observed_facts&, const observed_facts&) = default;
};

/// What the last snapshot said of one job.
struct observed_job {
    std::vector<request> requests{};  ///< One for each role.
    job_terms terms{};                ///< As the host gave them.

    friend bool operator==(const observed_job&, const observed_job&) = default;
};

/// The part of a state that came from snapshots. All the rest is ours, and no snapshot undoes it.
/// Save it with the cluster, and let only `follow` change it.
template <key JobId>
struct basic_observations {
    std::map<std::string, observed_facts> facts{};   ///< By subject.
    std::unordered_map<JobId, observed_job> jobs{};  ///< By identifier.

    friend bool operator==(const basic_observations&, const basic_observations&) = default;
};

/// Those of a `cluster`.
using observations = basic_observations<std::uint64_t>;

/// A job that waits in the host's queue.
template <key JobId>
struct basic_queued_job {
    JobId id{};            ///< The host's name for it.
    gang wanted{};         ///< The usual job has one role.
    job_terms terms{};     ///< Those that it is to start with.
    std::string reason{};  ///< Why it waits, in the host's words.

    friend bool operator==(const basic_queued_job&, const basic_queued_job&) = default;
};

}  // namespace rackfit
