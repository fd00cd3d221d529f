#pragma once

/// \file
/// Kubernetes' objects, and lists of them.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/batch.hpp>
#include <rackfit/io/detail/kubernetes/volumes.hpp>
#include <rackfit/io/detail/sources/findings.hpp>

namespace rackfit::io::detail {

/// A tag with this prefix has a taint in full, as "taint:key=value:NoSchedule", for tolerations.
inline constexpr std::string_view full_taint_prefix = "taint:";

/// The API server gives each node a `uid`, and one of those with no conditions has never reported.
/// A node with neither is a manifest, and counts as ready.
[[nodiscard]] inline bool is_ready(const field& metadata, const field& status) {
    const field conditions = member(status, "conditions");
    bool ready = !is_given(conditions) && !is_given(member(metadata, "uid"));
    for_each_element(conditions, [&](const field& each) {
        if (is_word(scalar(each, {"type"}), "ready"))
            ready = is_word(scalar(each, {"status"}), "true");
    });
    return ready;
}

/// A `NoSchedule` that is named after the node's accelerator only keeps off pods that ask for none.
inline void read_taints(const field& spec, const kubernetes_node& node, node_report& report) {
    for_each_element(member(spec, "taints"), [&](const field& taint) {
        const std::string key = scalar(taint, {"key"});
        const std::string effect = scalar(taint, {"effect"});
        if (key == "node.kubernetes.io/unschedulable") {
            report.condition.cordoned = true;
        } else if (!is_word(effect, "prefernoschedule") &&
                   !(is_word(effect, "noschedule") && node.capacity.contains(key) &&
                     kind_of_device(key) == device_kind::accelerator)) {
            report.taint(key);
            report.tags.push_back(
                text(full_taint_prefix, key, "=", scalar(taint, {"value"}), ":", effect));
        }
    });
}

inline void read_kubernetes_node(const field& object, findings& found) {
    const field metadata = member(object, "metadata");
    const field spec = member(object, "spec");
    const field status = member(object, "status");
    if (!is_given(metadata)) object.fail("the key 'metadata' is missing");
    kubernetes_node node{.name = required_scalar(metadata, "name"),
                         .capacity = read_amounts_by_name(member(status, "capacity")),
                         .allocatable = read_amounts_by_name(member(status, "allocatable"))};
    node.capacity.insert(node.allocatable.begin(), node.allocatable.end());
    if (node.allocatable.empty()) node.allocatable = node.capacity;

    node_report report{
        {node.name},
        {.down = !is_ready(metadata, status), .cordoned = is_true(member(spec, "unschedulable"))}};
    for (const auto& [key, value] : read_labels(member(metadata, "labels"))) {
        node.labels.emplace(lower_case(key), value);
        report.tags.push_back(text(tag_key(key), "=", value));
    }
    read_taints(spec, node, report);
    found.nodes.push_back(std::move(report));
    found.kubernetes.nodes.push_back(std::move(node));
}

inline void read_kueue_topology(const field& object, kubernetes_objects& found) {
    const field spec = member(object, "spec");
    std::vector<std::string> keys;
    for_each_element(member(spec, "levels"), [&](const field& level) {
        keys.push_back(required_scalar(level, "nodelabel"));
    });
    if (keys.empty()) object.fail("the Topology has no levels");
    found.topologies.emplace_back(scalar(object, {"metadata", "name"}), std::move(keys));
}

/// False if the kind is none that says what pods are to have.
inline bool read_pod_demand(const field& object, const std::string& kind,
                            kubernetes_objects& found) {
    const field spec = member(object, "spec");
    const std::string name = text(namespace_of(object), "/", scalar(object, {"metadata", "name"}));
    if (kind == "podgroup" || kind == "podgang") {
        found.groups[name] = read_group_rules(spec);
    } else if (kind == "job") {
        found.batch_jobs[name] = read_batch_job(object);
    } else if (kind == "jobset") {
        found.job_sets[name] = read_job_set(spec);
    } else if (kind == "resourceclaim") {
        if (const auto gpus = gpus_claimed(object)) found.claims["claim/" + name] = *gpus;
    } else if (kind == "resourceclaimtemplate") {
        if (const auto gpus = gpus_requested(member(spec, "spec")))
            found.claims["template/" + name] = *gpus;
    } else {
        return read_storage(object, kind, name, found.storage);
    }
    return true;
}

inline void read_kubernetes_item(const field& object, const std::string& kind,
                                 std::string_view source, findings& found) {
    if (kind == "node") {
        read_kubernetes_node(object, found);
    } else if (kind == "pod") {
        found.lists_jobs = true;
        auto pod = read_kubernetes_pod(object, source);
        if (pod && !pod->fault.empty())
            found.warn(std::string{source}, pod->fault, ", so the pod is pinned");
        if (pod) found.kubernetes.pods.push_back(std::move(*pod));
    } else if (kind == "topology") {
        read_kueue_topology(object, found.kubernetes);
    } else if (kind == "resourceslice") {
        read_resource_slice(object, found.kubernetes);
    } else if (kind.empty()) {
        object.fail("the key 'kind' is missing");
    } else if (kind == "status") {
        object.fail("Kubernetes reports an error: ", excerpt(scalar(object, {"message"})));
    } else if (!read_pod_demand(object, kind, found.kubernetes)) {
        found.warn(locate(source, object).label, "the kind ", excerpt(kind), " is ignored");
    }
}

/// The items of a NodeList or a PodList from the API server do not state their kind. `kubectl` does
/// not say what an empty list is of, and only pods can well be none.
inline void read_kubernetes_object(const field& object, std::string_view source, findings& found,
                                   std::string kind = {}) {
    if (const std::string own = scalar(object, {"kind"}); !own.empty()) kind = lower_case(own);
    const field items = member(object, "items");
    if (!is_given(items) && !kind.ends_with("list")) {
        read_kubernetes_item(object, kind, source, found);
        return;
    }

    const field metadata = member(object, "metadata");
    if (const field more = member(metadata, "continue"); !scalar(more).empty())
        more.fail("the list is one page of a longer one: get all of it, as kubectl does");
    if (kind == "podlist" || (kind == "list" && items.value().empty())) found.lists_jobs = true;
    if (kind == "persistentvolumeclaimlist") found.kubernetes.storage.lists_claims = true;
    const std::string item_kind = kind.substr(0, kind.rfind("list"));
    for_each_element(
        items, [&](const field& each) { read_kubernetes_object(each, source, found, item_kind); });
}

}  // namespace rackfit::io::detail
