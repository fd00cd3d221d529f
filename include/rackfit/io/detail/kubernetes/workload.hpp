#pragma once

/// \file
/// What is kept of Kubernetes' objects until all have been read.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/node_filter.hpp>

namespace rackfit::io::detail {

using label_map = std::map<std::string, std::string, std::less<>>;

/// By resource: CPU in thousandths of a core, memory in MiB, and devices by count.
using amount_map = std::map<std::string, std::int64_t, std::less<>>;

struct kubernetes_node {
    std::string name;
    label_map labels{};  ///< The keys are in lower case.
    amount_map capacity{};
    amount_map allocatable{};
    std::uint32_t gpus = 0;  ///< Of `accelerator`, which is the resource that counts them.
    std::string accelerator{};
};

/// An empty key or effect matches any, and so does a value that is not given.
struct toleration {
    std::string key;
    std::optional<std::string> value;
    std::string effect;

    friend bool operator==(const toleration&, const toleration&) = default;
};

/// Where the pods of a role may go. Levels are still label keys, and sizes count pods.
struct pod_rules {
    std::string role{};
    request wanted{};
    node_filter filter{};
    std::vector<toleration> tolerations{};
    std::string podset_group{};  ///< Roles that have the same share the domain of their `within`.
    std::string gpu_type{};

    /// Pods that it must be near or away from, as "key=value", which must all be of its own job.
    std::vector<std::string> peers{};

    friend bool operator==(const pod_rules&, const pod_rules&) = default;
};

struct kubernetes_pod {
    std::string label;  ///< Of its location.
    std::string space;
    std::string name{};
    std::string group{};
    std::string node{};  ///< Empty while it waits.
    std::string nominated{};
    bool is_daemon = false;
    label_map labels{};
    amount_map asks{};
    std::vector<std::string> claims{};  ///< Each has the keys in `kubernetes_objects::claims` of a
                                        ///< claim and its template.
    pod_rules rules{};
    std::array<std::uint32_t, 3> rank{};  ///< Leaders first; then by Job; then by index.
    std::int32_t priority = 0;
    std::int64_t created = 0;
    std::optional<std::int64_t> start{};
    std::string waits_for{};
};

/// The GPUs that a ResourceSlice has.
struct device_slice {
    std::string node;
    std::string driver;
    std::uint32_t generation = 0;
    std::uint32_t gpus = 0;
    bool is_tainted = false;
};

/// What a PodGroup or a PodGang asks of all its pods together.
struct group_rules {
    std::string within{};
    std::string prefer_within{};
    std::string unsupported{};
};

struct kubernetes_objects {
    std::vector<kubernetes_node> nodes{};
    std::vector<kubernetes_pod> pods{};
    std::vector<device_slice> slices{};

    /// The GPUs of "claim/NAMESPACE/NAME" and "template/NAMESPACE/NAME", where they can be counted.
    std::map<std::string, std::uint32_t> claims{};

    std::map<std::string, group_rules> groups{};  ///< By "NAMESPACE/NAME".
    std::vector<std::pair<std::string, std::vector<std::string>>> topologies{};  ///< Kueue's.
};

}  // namespace rackfit::io::detail
