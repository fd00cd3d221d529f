#pragma once

/// \file
/// What is kept of Kubernetes' objects until all have been read.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/node_filter.hpp>
#include <rackfit/io/pod_group.hpp>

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

/// What a pod that has opted in to the controller says, or the controller has written on it.
struct managed_pod {
    bool movable = false;
    std::optional<std::int64_t> cost{};
    std::optional<std::uint32_t> rank{};  ///< In its role, once it has been given a node.
    bool has_other_gate = false;
};

/// A term of a pod's anti-affinity: no pod that it selects may join that pod's domain of a label.
struct repelled_pods {
    std::string key;
    node_term selector{};
    std::vector<std::string> spaces{};  ///< Empty for all.

    friend bool operator==(const repelled_pods&, const repelled_pods&) = default;
};

struct kubernetes_pod {
    std::string label;  ///< Of its location.
    std::string space;
    std::string name{};
    std::string group{};
    std::string node{};  ///< Empty while it waits.
    std::string nominated{};
    bool is_daemon = false;
    bool is_bare = false;  ///< It has no group and no owner.
    bool is_gang = false;  ///< Its group is one whose pods start together.
    bool is_ending = false;
    bool has_succeeded = false;
    std::string batch_job{};       ///< The name of its Job.
    std::uint32_t group_size = 0;  ///< As the pod states it.
    std::optional<managed_pod> managed{};
    std::vector<repelled_pods> repels{};
    label_map labels{};
    std::string fault{};  ///< The first part of it that could not be read.
    bool has_known_needs = true;
    amount_map asks{};
    std::vector<std::string> claims{};  ///< Each has the keys in `kubernetes_objects::claims` of a
                                        ///< claim and its template.
    std::vector<std::string> volume_claims{};
    pod_rules rules{};
    std::array<std::uint32_t, 3> rank{};  ///< Leaders first; then by Job; then by index.
    std::int32_t priority = 0;
    std::int64_t created = 0;
    std::optional<std::int64_t> start{};
    std::string waits_for{};
};

[[nodiscard]] inline std::string group_id(const kubernetes_pod& pod) {
    return text(pod.space, "/", pod.group);
}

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
    std::uint32_t size = 0;  ///< The least with which it starts.
};

/// A Job of the batch API.
struct batch_job {
    std::string group;  ///< That of its pods, as "NAMESPACE/NAME".
    std::uint32_t parallelism = 1;
    std::uint32_t active = 0;  ///< The pods that it is to have now.
    bool is_suspended = false;

    /// In a JobSet: its replicated job, the Jobs of that, and those of the whole set.
    std::string replicated_job{};
    std::uint32_t replicas = 0;
    std::uint32_t global_replicas = 0;
};

struct volume_claim {
    std::string volume;  ///< Empty until it is bound.
    std::string storage_class;
    bool is_ending = false;
};

struct storage_objects {
    bool lists_claims = false;                     ///< So one that is not here does not exist.
    std::map<std::string, volume_claim> claims{};  ///< By "NAMESPACE/NAME".
    std::map<std::string, std::vector<node_term>> reach{};  ///< Of volumes with a node affinity.
    std::set<std::string> bound_on_use{};  ///< The classes whose claims wait for a pod.
};

struct kubernetes_objects {
    std::vector<kubernetes_node> nodes{};
    std::vector<kubernetes_pod> pods{};
    std::vector<device_slice> slices{};
    storage_objects storage{};

    /// The GPUs of "claim/NAMESPACE/NAME" and "template/NAMESPACE/NAME", where they can be counted.
    std::map<std::string, std::uint32_t> claims{};

    std::map<std::string, group_rules> groups{};    ///< By "NAMESPACE/NAME".
    std::map<std::string, batch_job> batch_jobs{};  ///< By "NAMESPACE/NAME".

    /// Of each JobSet, the Jobs that each replicated job has from the start.
    std::map<std::string, std::map<std::string, std::uint32_t>> job_sets{};

    std::map<std::string, pod_group> members{};  ///< By their identifiers.
    std::vector<std::pair<std::string, std::vector<std::string>>> topologies{};  ///< Kueue's.
};

}  // namespace rackfit::io::detail
