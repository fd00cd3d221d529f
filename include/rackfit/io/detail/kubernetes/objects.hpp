#pragma once

/// \file
/// Kubernetes' Node and Pod, Kueue's Topology, and lists of them.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/sources/findings.hpp>

namespace rackfit::io::detail {

/// A node with no conditions at all is a manifest, not a report, and counts as ready.
[[nodiscard]] inline bool is_ready(const field& node) {
    const field status = member(node, "status");
    const field conditions = member(status, "conditions");
    bool ready = !is_given(conditions);
    for_each_element(conditions, [&](const field& each) {
        if (is_word(scalar(each, {"type"}), "ready")) {
            ready = is_word(scalar(each, {"status"}), "true");
        }
    });
    return ready;
}

inline void read_kubernetes_node(const field& node, findings& found) {
    const field metadata = member(node, "metadata");
    const field spec = member(node, "spec");
    if (!is_given(metadata)) node.fail("the key 'metadata' is missing");
    kubernetes_node read{required_scalar(metadata, "name")};
    read.gpus = to_count(scalar(node, {"status", "allocatable", "nvidia.com/gpu"})).value_or(0);
    if (const field labels = member(metadata, "labels"); is_given(labels)) {
        labels.for_each_member([&](const std::string& key, const field& value) {
            read.labels.emplace_back(lower_case(trim(key)), scalar(value));
        });
    }
    node_report report{
        {read.name}, {.down = !is_ready(node), .cordoned = is_true(member(spec, "unschedulable"))}};
    report.gpus = read.gpus;
    for_each_element(member(spec, "taints"), [&](const field& taint) {
        const std::string key = scalar(taint, {"key"});
        if (key == "node.kubernetes.io/unschedulable") {
            report.condition.cordoned = true;
        } else if (!is_word(scalar(taint, {"effect"}), "prefernoschedule")) {
            report.tags.push_back("taint=" + key);
        }
    });
    found.nodes.push_back(std::move(report));
    found.labelled.push_back(std::move(read));
}

/// Through a device plugin, or through a claim of dynamic resource allocation.
[[nodiscard]] inline bool asks_for_gpus(const field& spec) {
    bool asks = !member(spec, "resourceclaims").value().empty();
    const auto check_amount = [&](const std::string& resource, const field& amount) {
        const std::string name = lower_case(resource);
        if (contains(name, "gpu") || name.starts_with("nvidia.com/mig-")) {
            asks = asks || scalar(amount) != "0";
        }
    };
    const auto check_container = [&](const field& container) {
        const field resources = member(container, "resources");
        for (const std::string_view key : {"requests", "limits"}) {
            const field amounts = member(resources, key);
            if (is_given(amounts)) amounts.for_each_member(check_amount);
        }
    };
    for_each_element(member(spec, "containers"), check_container);
    for_each_element(member(spec, "initcontainers"), check_container);
    return asks;
}

/// The first of these labels or annotations that the object has.
[[nodiscard]] inline std::string first_label(const field& metadata,
                                             std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        for (const std::string_view kind : {"labels", "annotations"}) {
            if (std::string value = scalar(metadata, {kind, key}); !value.empty()) return value;
        }
    }
    return {};
}

/// A pod counts if it has a node, has not ended, and uses GPUs; but not one of a DaemonSet, which
/// runs beside every job. Its job is the widest group that it is known to belong to.
inline void read_kubernetes_pod(const field& pod, std::string_view source, findings& found) {
    const field metadata = member(pod, "metadata");
    const field spec = member(pod, "spec");
    std::string node = scalar(spec, {"nodename"});
    if (node.empty() || is_one_of(scalar(pod, {"status", "phase"}), {"succeeded", "failed"}) ||
        !asks_for_gpus(spec)) {
        return;
    }
    std::string group =
        first_label(metadata, {"kueue.x-k8s.io/pod-group-name", "scheduling.k8s.io/group-name",
                               "jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name",
                               "ray.io/cluster", "batch.kubernetes.io/job-name", "job-name"});
    bool is_daemon = false;
    for_each_element(member(metadata, "ownerreferences"), [&](const field& owner) {
        is_daemon = is_daemon || is_word(scalar(owner, {"kind"}), "daemonset");
        if (group.empty()) group = scalar(owner, {"name"});
    });
    if (is_daemon) return;
    if (group.empty()) group = required_scalar(metadata, "name");
    std::string space = scalar(metadata, {"namespace"});
    if (space.empty()) space = "default";
    const std::string rank = first_label(
        metadata, {"batch.kubernetes.io/job-completion-index",
                   "training.kubeflow.org/replica-index", "apps.kubernetes.io/pod-index"});
    const auto slice = to_count(first_label(metadata, {"kueue.x-k8s.io/podset-slice-size"}));
    found.pods.push_back({{.label = locate(source, pod).label,
                           .id = text(space, "/", group),
                           .nodes = {std::move(node)},
                           .shape = {.segment = slice},
                           .owner = space},
                          to_count(rank).value_or(0)});
}

inline void read_kueue_topology(const field& object, findings& found) {
    const field spec = member(object, "spec");
    std::vector<std::string> keys;
    for_each_element(member(spec, "levels"), [&](const field& level) {
        keys.push_back(required_scalar(level, "nodelabel"));
    });
    if (keys.empty()) object.fail("the Topology has no levels");
    found.kueue_topologies.emplace_back(scalar(object, {"metadata", "name"}), std::move(keys));
}

/// The items of a NodeList or a PodList from the API server do not state their kind.
inline void read_kubernetes_object(const field& object, std::string_view source, findings& found,
                                   std::string kind = {}) {
    if (const std::string own = scalar(object, {"kind"}); !own.empty()) kind = lower_case(own);
    if (const field items = member(object, "items"); is_given(items) || kind.ends_with("list")) {
        if (!scalar(object, {"metadata", "continue"}).empty()) {
            found.warn(std::string{source}, "the list is one page of a longer one");
        }
        const std::string item_kind = kind.substr(0, kind.rfind("list"));
        for_each_element(items, [&](const field& each) {
            read_kubernetes_object(each, source, found, item_kind);
        });
    } else if (kind == "node") {
        read_kubernetes_node(object, found);
    } else if (kind == "pod") {
        read_kubernetes_pod(object, source, found);
    } else if (kind == "topology") {
        read_kueue_topology(object, found);
    } else if (kind.empty()) {
        object.fail("the key 'kind' is missing");
    } else {
        found.warn(locate(source, object).label, "the kind ", excerpt(kind), " is ignored");
    }
}

/// Joins the pods of each job, in the order of their ranks.
inline void add_jobs_of_pods(findings& found) {
    std::unordered_map<std::string, std::size_t> position;
    for (const std::size_t at : order_by(found.pods, &kubernetes_pod::rank)) {
        kubernetes_pod& pod = found.pods[at];
        const auto [job, is_new] = position.try_emplace(pod.job.id, found.jobs.size());
        if (is_new) {
            found.jobs.push_back(std::move(pod.job));
        } else {
            found.jobs[job->second].nodes.push_back(std::move(pod.job.nodes[0]));
        }
    }
}

}  // namespace rackfit::io::detail
