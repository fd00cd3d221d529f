#pragma once

/// \file
/// A pod, with the group and the rank that its own system gives it.

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/managed.hpp>
#include <rackfit/io/detail/kubernetes/resources.hpp>
#include <rackfit/io/detail/text/time_text.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline std::string namespace_of(const field& object) {
    const std::string space = scalar(object, {"metadata", "namespace"});
    return space.empty() ? "default" : space;
}

/// The gang that a scheduler places as one, or else the widest workload. Empty for neither.
[[nodiscard]] inline std::string group_of(const field& spec, const label_map& marks) {
    if (std::string name = scalar(spec, {"schedulinggroup", "podgroupname"}); !name.empty())
        return name;
    if (const std::string name = scalar(spec, {"workloadref", "name"}); !name.empty()) {
        const std::string replica = scalar(spec, {"workloadref", "podgroupreplicakey"});
        return text(name, "-", scalar(spec, {"workloadref", "podgroup"}),
                    replica.empty() ? "" : "-", replica);
    }
    std::string name = first_label(
        marks, {"kueue.x-k8s.io/pod-group-name", "grove.io/podgang", "pod-group-name",
                "scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name",
                "scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io",
                "pod-group.scheduling.sigs.k8s.io/name", "gang.scheduling.koordinator.sh/name"});
    if (!name.empty()) return name;
    name = first_label(marks, {"leaderworkerset.sigs.k8s.io/name"});
    if (!name.empty())
        return text(name, "-", first_label(marks, {"leaderworkerset.sigs.k8s.io/group-index"}));
    return first_label(marks, {"jobset.sigs.k8s.io/jobset-name", "training.kubeflow.org/job-name",
                               "ray.io/cluster", "volcano.sh/job-name",
                               "batch.kubernetes.io/job-name", "job-name"});
}

inline void read_role_and_rank(const label_map& marks, kubernetes_pod& pod) {
    pod.rules.role = first_label(
        marks, {"kueue.x-k8s.io/podset", "jobset.sigs.k8s.io/replicatedjob-name",
                "grove.io/podclique", "kai.scheduler/subgroup-name", "volcano.sh/task-spec",
                "training.kubeflow.org/replica-type", "ray.io/group"});
    const bool leads =
        is_one_of(pod.rules.role, {"master", "launcher", "chief", "leader", "headgroup"});
    const auto number = [&](std::initializer_list<std::string_view> keys) {
        return to_count(first_label(marks, keys)).value_or(0);
    };
    pod.rank = {
        leads ? 0U : 1U,
        number({"jobset.sigs.k8s.io/job-global-index", "jobset.sigs.k8s.io/job-index"}),
        number({first_label(marks, {"kueue.x-k8s.io/pod-group-pod-index-label"}),
                "kueue.x-k8s.io/pod-group-pod-index", "leaderworkerset.sigs.k8s.io/worker-index",
                "grove.io/podclique-pod-index", "batch.kubernetes.io/job-completion-index",
                "training.kubeflow.org/replica-index", "volcano.sh/task-index",
                "apps.kubernetes.io/pod-index"})};
}

/// A claim that is made from a template has its name in the pod's status.
[[nodiscard]] inline std::vector<std::string> claims_of(const field& spec, const field& status,
                                                        const std::string& space) {
    label_map made;
    for_each_element(member(status, "resourceclaimstatuses"), [&](const field& each) {
        made[scalar(each, {"name"})] = scalar(each, {"resourceclaimname"});
    });
    std::vector<std::string> claims;
    for_each_element(member(spec, "resourceclaims"), [&](const field& each) {
        const std::string name =
            scalar(each, {"resourceclaimname"}) + first_label(made, {scalar(each, {"name"})});
        claims.push_back(text("claim/", space, "/", name, " template/", space, "/",
                              scalar(each, {"resourceclaimtemplatename"})));
    });
    return claims;
}

[[nodiscard]] inline std::vector<std::string> volume_claims_of(const field& spec) {
    std::vector<std::string> claims;
    for_each_element(member(spec, "volumes"), [&](const field& each) {
        if (std::string name = scalar(each, {"persistentvolumeclaim", "claimname"}); !name.empty())
            claims.push_back(std::move(name));
    });
    return claims;
}

inline void read_pod_terms(const field& object, const label_map& marks, kubernetes_pod& pod) {
    const field spec = member(object, "spec");
    const field status = member(object, "status");
    if (const field priority = member(spec, "priority"); is_given(priority)) {
        using range = std::numeric_limits<std::int32_t>;
        pod.priority = static_cast<std::int32_t>(priority.blame(
            [&] { return read_whole(scalar(priority), true, range::min(), range::max()); }));
    }
    pod.created = parse_date(scalar(object, {"metadata", "creationtimestamp"})).value_or(0);
    pod.start = parse_date(scalar(status, {"starttime"}));
    if (pod.start < 0) pod.start.reset();
    pod.rules.wanted.duration = to_count(scalar(spec, {"activedeadlineseconds"}));
    if (!pod.rules.wanted.duration)
        pod.rules.wanted.duration =
            to_count(first_label(marks, {"kueue.x-k8s.io/max-exec-time-seconds"}));
    for_each_element(member(status, "conditions"), [&](const field& each) {
        if (is_word(scalar(each, {"type"}), "podscheduled"))
            pod.waits_for = scalar(each, {"reason"});
    });
}

inline void read_group(const field& object, const label_map& marks, kubernetes_pod& pod) {
    const field metadata = member(object, "metadata");
    pod.group = group_of(member(object, "spec"), marks);
    pod.is_gang = !pod.group.empty();
    pod.batch_job = first_label(marks, {"batch.kubernetes.io/job-name", "job-name"});
    for_each_element(member(metadata, "ownerreferences"), [&](const field& owner) {
        pod.is_daemon = pod.is_daemon || is_word(scalar(owner, {"kind"}), "daemonset");
        if (pod.group.empty()) pod.group = scalar(owner, {"name"});
    });
    pod.group_size = read_count(marks,
                                {"rackfit/size", "kueue.x-k8s.io/pod-group-total-count",
                                 "leaderworkerset.sigs.k8s.io/size",
                                 "pod-group.scheduling.sigs.k8s.io/min-available",
                                 "gang.scheduling.koordinator.sh/min-available"},
                                1, pod.rules)
                         .value_or(0);
}

[[nodiscard]] inline label_map marks_of(const field& metadata) {
    label_map marks = read_labels(member(metadata, "labels"));
    marks.merge(read_labels(member(metadata, "annotations")));
    return marks;
}

/// Any user can write a pod, so a fault in one must not stop the listing. The pod is refused, and
/// the parts that can be read still are.
inline void read_pod_parts(const field& object, kubernetes_pod& pod) {
    const field metadata = member(object, "metadata");
    const field spec = member(object, "spec");
    const auto attempt = [&](auto read) {
        const auto done = guarded([&] { return read(), true; });
        if (!done && pod.fault.empty()) pod.fault = done.error().message();
        return done.has_value();
    };
    label_map marks;
    attempt([&] { pod.labels = read_labels(member(metadata, "labels")); });
    if (!attempt([&] { marks = marks_of(metadata); })) marks = pod.labels;
    pod.has_known_needs = attempt([&] {
        pod.asks = read_pod_requests(spec);
        pod.claims = claims_of(spec, member(object, "status"), pod.space);
    });
    attempt([&] { pod.rules = read_pod_rules(spec, marks, pod.labels); });
    attempt([&] { pod.repels = read_repelled(spec, pod.space); });
    attempt([&] { pod.volume_claims = volume_claims_of(spec); });
    attempt([&] { read_group(object, marks, pod); });
    attempt([&] { read_managed(spec, marks, pod); });
    read_role_and_rank(marks, pod);
    attempt([&] { read_pod_terms(object, marks, pod); });
    if (pod.group.empty()) {
        pod.is_bare = true;
        pod.group = required_scalar(metadata, "name");
    }
    if (!pod.fault.empty()) refuse(pod.rules, "a pod cannot be read: " + pod.fault);
}

/// Nothing for one that has failed, or was deleted before it had a node.
[[nodiscard]] inline std::optional<kubernetes_pod> read_kubernetes_pod(const field& object,
                                                                       std::string_view source) {
    const field metadata = member(object, "metadata");
    const field spec = member(object, "spec");
    const field status = member(object, "status");
    kubernetes_pod pod{.label = locate(source, object).label,
                       .space = namespace_of(object),
                       .name = scalar(metadata, {"name"}),
                       .node = scalar(spec, {"nodename"}),
                       .nominated = scalar(status, {"nominatednodename"})};
    pod.is_ending = is_given(member(metadata, "deletiontimestamp"));
    pod.has_succeeded = is_word(scalar(status, {"phase"}), "succeeded");
    if (is_word(scalar(status, {"phase"}), "failed") || (pod.node.empty() && pod.is_ending))
        return std::nullopt;
    read_pod_parts(object, pod);
    return pod;
}

}  // namespace rackfit::io::detail
