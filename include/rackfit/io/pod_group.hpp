#pragma once

#include <string>
#include <vector>

namespace rackfit::io {

/// The Kubernetes pods that make one job, by their names, for a host that acts on them.
struct pod_group {
    /// The job's, which is "NAMESPACE/NAME".
    std::string id;

    /// The pod of each rank of each role, or "" for a rank that has none. Pods that fill a node
    /// together are one rank of a running job, so its placement may be shorter by a whole factor.
    std::vector<std::vector<std::string>> roles{};

    /// Those that take no accelerator, and so have no rank.
    std::vector<std::string> others{};

    /// Those that the controller has placed, and that are terminating. Until they are gone, they
    /// are the pinned job "ID (ending)".
    std::vector<std::string> ending{};

    /// Why none of its pods is to start yet, as when some do not exist. Empty if they may.
    std::string hindrance{};

    /// Why it might not start again if it were stopped. Empty if nothing is known against that.
    std::string pinned{};

    friend bool operator==(const pod_group&, const pod_group&) = default;
};

}  // namespace rackfit::io
