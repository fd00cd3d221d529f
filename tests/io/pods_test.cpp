// Pods as jobs: their groups, ranks, portions and rules.

#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>
#include <rackfit/repair/damage.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using detail::text;
using support::allowed_to;
using support::jobs;
using support::request_of;

/// Nodes a to h, two to a clique and four to a block. Those of the last clique are tainted.
std::string eight_node_objects(std::string_view has = "cpu: 96, nvidia.com/gpu: 4") {
    std::string all;
    for (int at = 0; at < 8; ++at) {
        const std::string name(1, static_cast<char>('a' + at));
        all += text("---\nkind: Node\nmetadata: {name: ", name,
                    ", labels: {nvidia.com/gpu.clique: u.", at / 2, ", x/block: b", at / 4,
                    ", x/size: ", at, "}}\nstatus: {allocatable: {", has, "}}\n");
        if (at >= 6)
            all += text("spec: {taints: [{key: team, value: ", name, ", effect: NoSchedule}]}\n");
    }
    return all;
}

std::string pod(std::string_view node, std::string_view marks, std::string_view spec = "",
                std::string_view asks = "nvidia.com/gpu: 4") {
    return text("---\nkind: Pod\nmetadata: {name: p", node, ", labels: {", marks,
                "}}\nspec: {nodeName: '", node, "', containers: [{resources: {limits: {", asks,
                "}}}], ", spec, "}\n");
}

support::read_result with_pods(const std::string& pods) {
    return io::parse(eight_node_objects() + pods);
}

TEST_CASE("pods are grouped and ranked as their own systems do it") {
    const auto pair = [](const std::string& second, const std::string& first,
                         std::string_view spec = "") {
        return jobs(with_pods(pod("a", second, spec) + pod("b", first, spec)));
    };
    const std::string set = "jobset.sigs.k8s.io/jobset-name: j, jobset.sigs.k8s.io/job-index: ";
    CHECK(pair(set + "1, batch.kubernetes.io/job-completion-index: 0",
               set + "0, batch.kubernetes.io/job-completion-index: 1") == "default/j: b a");
    const std::string lws =
        "leaderworkerset.sigs.k8s.io/name: j, leaderworkerset.sigs.k8s.io/group-index: ";
    CHECK(pair(lws + "0, leaderworkerset.sigs.k8s.io/worker-index: 1", lws + "0") ==
          "default/j-0: b a");
    CHECK(pair(lws + "0", lws + "1") == "default/j-0: a; default/j-1: b");
    CHECK(pair("grove.io/podgang: j, grove.io/podclique: x",
               "grove.io/podgang: j, grove.io/podclique: y") == "default/j: a | b");
    CHECK(pair("", "", "schedulingGroup: {podGroupName: j}") == "default/j: a b");
    for (const std::string key : {"pod-group-name", "scheduling.k8s.io/group-name",
                                  "scheduling.x-k8s.io/pod-group", "kueue.x-k8s.io/pod-group-name"})
        CHECK(pair(key + ": j, job-name: x", key + ": j, job-name: y") == "default/j: a b");
}

TEST_CASE("a pod takes its devices, and other pods their CPU") {
    const auto read =
        with_pods(pod("a", "job-name: j", "priority: -1", "cpu: 500m, nvidia.com/gpu: 1") +
                  pod("a", "job-name: k", "", "nvidia.com/gpu: 2") +
                  pod("a", "job-name: logs", "", "cpu: 6"));
    CHECK(jobs(read) == "default/j: a; default/k: a");
    CHECK(read->state.cluster.room(node_id{0}).gpu_total() == whole_gpu);
    CHECK(read->state.cluster.room(node_id{0}).cpu == 89'500);
    CHECK(read->state.cluster.find_job("default/j")->terms.priority == -1);
    CHECK(jobs(io::parse(eight_node_objects("example.com/chip: 2") +
                         pod("a", "", "", "example.com/chip: 2"))) == "default/pa: a");
}

TEST_CASE("GPUs are counted from ResourceSlices and claims") {
    const std::string devices =
        "---\nkind: ResourceSlice\nspec: {driver: gpu.nvidia.com, nodeName: a, devices: [{name: "
        "g0}, {name: g1}, {name: g2}]}\n"
        "---\nkind: ResourceSlice\nspec: {driver: compute-domain.nvidia.com, nodeName: a, devices: "
        "[{name: channel}]}\n"
        "---\nkind: ResourceClaim\nmetadata: {name: c}\nstatus: {allocation: {devices: {results: "
        "[{driver: gpu.nvidia.com, device: g1}]}}}\n";
    const auto with_claim = [&](std::string_view name) {
        return io::parse(
            eight_node_objects("cpu: 96") + devices +
            pod("a", "", text("resourceClaims: [{name: x, resourceClaimName: ", name, "}]"), ""));
    };
    CHECK(with_claim("c").value().state.cluster.room(node_id{0}).gpu_total() == 2 * whole_gpu);
    CHECK_FALSE(request_of(with_claim("unread"), "default/pa").portion);
}

TEST_CASE("a pod keeps to its selector, its affinity and what it tolerates") {
    const auto allowed = [](const std::string& spec) {
        return allowed_to(with_pods(pod("a", "", spec)), "default/pa");
    };
    const auto affinity = [](std::string_view terms) {
        return text(
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
            "{nodeSelectorTerms: [",
            terms, "]}}}");
    };
    CHECK(allowed("") == "a b c d e f");
    CHECK(allowed("nodeSelector: {x/block: b0}") == "a b c d");
    CHECK(allowed("tolerations: [{key: team, value: g}]") == "a b c d e f g");
    CHECK(allowed("tolerations: [{operator: Exists}]") == "a b c d e f g h");
    CHECK(allowed("tolerations: [{key: team, operator: Exists, effect: NoExecute}]") ==
          "a b c d e f");
    CHECK(allowed(affinity("{matchExpressions: [{key: x/size, operator: Lt, values: [2]}]}, "
                           "{matchFields: [{key: metadata.name, operator: In, values: [e]}]}")) ==
          "a b e");
    CHECK(allowed(affinity("{matchExpressions: [{key: x/size, operator: NotIn, values: [1, 2]}, "
                           "{key: x/none, operator: DoesNotExist}]}")) == "a d e f");
    CHECK(allowed("topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}]").empty());
    CHECK(allowed("nodeSelector: {x/unknown: y}").empty());
}

TEST_CASE("a job keeps the topology that it asks for, in sizes that count pods") {
    const std::string kueue = "job-name: j, kueue.x-k8s.io/podset-";
    const std::string in_block = kueue +
                                 "required-topology: x/block, "
                                 "kueue.x-k8s.io/podset-preferred-topology: nvidia.com/gpu.clique";
    CHECK(request_of(with_pods(pod("a", in_block) + pod("c", in_block)), "default/j") ==
          request{.nodes = 2, .within = "block", .prefer_within = "rack"});
    CHECK(
        damaged_slices(with_pods(pod("a", in_block) + pod("e", in_block))->state.cluster).size() ==
        1);
    CHECK(jobs(with_pods(pod("a", in_block) + pod("", in_block))) == "default/j: a -");

    std::string halves;
    for (const char* const node : {"a", "a", "b", "b"})
        halves += pod(node,
                      kueue +
                          "slice-required-topology: nvidia.com/gpu.clique, "
                          "kueue.x-k8s.io/podset-slice-size: 4",
                      "", "nvidia.com/gpu: 2");
    CHECK(request_of(with_pods(halves), "default/j") == request{.nodes = 2, .slice = 2});
    CHECK(request_of(with_pods(pod("a", kueue + "required-topology: x/hall")), "default/j")
              .selector.unsupported == "its topology label 'x/hall' is no level");
    CHECK(request_of(with_pods(pod("a", kueue + "slice-size: 2")), "default/j")
              .selector.unsupported ==
          "the number of its pods, 1, is not a multiple of its slice size, 2");
}

TEST_CASE("affinity for a job's own pods keeps it in one domain, and for others pins it") {
    const std::string near =
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
        "[{topologyKey: nvidia.com/gpu.clique, labelSelector: {matchLabels: {app: x}}}]}}";
    const std::string own =
        pod("a", "job-name: j, app: x", near) + pod("b", "job-name: j, app: x", near);
    CHECK(request_of(with_pods(own), "default/j") == request{.nodes = 2, .within = "rack"});
    CHECK(allowed_to(with_pods(own + pod("c", "job-name: k, app: x")), "default/j").empty());
}

/// A pod of the controller's, which waits behind the gate unless `marks` give it an order.
std::string managed_pod_object(std::string_view name, std::string_view marks,
                               std::string_view spec = "") {
    const bool is_gated = marks.find("rackfit/order") == std::string_view::npos;
    return text("---\nkind: Pod\nmetadata: {name: ", name, ", labels: {", marks,
                "}}\nspec: {containers: [{resources: {limits: {nvidia.com/gpu: 4}}}], ",
                is_gated && spec.empty() ? "schedulingGates: [{name: rackfit/placement}]" : spec,
                "}\n");
}

std::string hindrance_of(const std::string& objects) {
    return with_pods(objects).value().pod_groups.at(0).hindrance;
}

TEST_CASE("a group is held up until all the pods that its Job, its group or a label counts exist") {
    const std::string two =
        managed_pod_object("p0", "job-name: j") + managed_pod_object("p1", "job-name: j");
    const auto job = [](std::string_view more) {
        return text("---\nkind: Job\nmetadata: {name: j}\n", more, "\n");
    };
    const std::string lacks_one = "not all of its 3 pods exist";
    CHECK(hindrance_of(two).starts_with("the number of its pods is not known"));
    CHECK(hindrance_of(two + job("spec: {parallelism: 2}")).empty());
    CHECK(hindrance_of(two + job("spec: {parallelism: 3}")) == lacks_one);
    CHECK(hindrance_of(two + job("spec: {parallelism: 3}\nstatus: {succeeded: 1}")).empty());
    CHECK(hindrance_of(two + job("spec: {parallelism: 2, suspend: true}")) ==
          "its Job is suspended");
    CHECK(hindrance_of(two + "---\nkind: PodGroup\nmetadata: {name: j}\nspec: {minMember: 3}\n") ==
          lacks_one);
    CHECK(hindrance_of(two + managed_pod_object("p2", "job-name: j, rackfit/size: 3")).empty());
    CHECK(hindrance_of(managed_pod_object(
              "p", "", "schedulingGates: [{name: rackfit/placement}, {name: x}]")) ==
          "it waits behind another scheduling gate");
    CHECK(with_pods(two + job("spec: {parallelism: 3}")).value().state.queue.at(0).reason ==
          lacks_one);
}

TEST_CASE("a JobSet is held up until it has each Job that waits for no other") {
    const std::string set =
        "jobset.sigs.k8s.io/jobset-name: s, jobset.sigs.k8s.io/replicatedjob-name: w";
    const auto with_jobs = [&](std::string_view jobs_of_set) {
        return hindrance_of(managed_pod_object("p", set) +
                            text("---\nkind: Job\nmetadata: {name: s-w-0, labels: {", set, "}}\n",
                                 "---\nkind: JobSet\nmetadata: {name: s}\nspec: {replicatedJobs: [",
                                 jobs_of_set, "]}\n"));
    };
    CHECK(with_jobs("{name: w}").empty());
    CHECK(with_jobs("{name: w, replicas: 2}") == "not all the Jobs of its JobSet exist");
    CHECK_FALSE(with_jobs("{name: w}, {name: x}").empty());
    CHECK(with_jobs("{name: w}, {name: x, dependsOn: [{name: w}]}").empty());
}

std::string mounting(std::string_view name, std::string_view claim, std::string_view more = "") {
    return managed_pod_object(
        name, "job-name: j, rackfit/size: 1, rackfit/movable: 'true'",
        text("schedulingGates: [{name: rackfit/placement}], volumes: [{emptyDir: {}}, "
             "{persistentVolumeClaim: {claimName: ",
             claim, "}}], ", more));
}

/// A claim, and its volume with those terms of affinity.
std::string volume(std::string_view name, std::string_view terms) {
    return text("---\nkind: PersistentVolumeClaim\nmetadata: {name: ", name,
                "}\nspec: {volumeName: ", name,
                "}\n---\nkind: PersistentVolume\nmetadata: {name: ", name,
                "}\nspec: {nodeAffinity: {required: {nodeSelectorTerms: [", terms, "]}}}\n");
}

std::string term_for(std::string_view sizes) {
    return text("{matchExpressions: [{key: x/size, operator: In, values: [", sizes, "]}]}");
}

TEST_CASE("a group is held up while a claim of its cannot be mounted, or pinned if it runs") {
    const auto with_claim = [](std::string_view claim) {
        const std::string storage =
            text("---\nkind: StorageClass\nmetadata: {name: late}\n",
                 "volumeBindingMode: WaitForFirstConsumer\n---\nkind: PersistentVolumeClaimList\n",
                 "items: [", claim, "]\n");
        std::string cause = hindrance_of(mounting("p", "data") + storage);
        const auto running = with_pods(mounting("p", "data", "nodeName: a") + storage).value();
        CHECK(running.pod_groups.at(0).hindrance.empty());
        CHECK(running.pod_groups.at(0).pinned == cause);
        CHECK(running.state.cluster.find_job("default/j")->terms.movable == cause.empty());
        return cause;
    };
    CHECK(hindrance_of(mounting("p", "data")).empty());  // Claims are not listed.
    CHECK(with_claim("") == "its volume claim 'data' does not exist");
    CHECK(with_claim("{metadata: {name: data, namespace: other}}").ends_with("does not exist"));
    CHECK(with_claim("{metadata: {name: data}}").ends_with("is not bound"));
    CHECK(with_claim("{metadata: {name: data}, spec: {storageClassName: late}}").empty());
    CHECK(with_claim("{metadata: {name: data}, spec: {volumeName: v}}").empty());
    CHECK(with_claim("{metadata: {name: data}, spec: {volumeName: v, storageClassName: late}, "
                     "status: {phase: Lost}}")
              .ends_with("is not bound"));
    CHECK(with_claim("{metadata: {name: data, deletionTimestamp: now}, spec: {volumeName: v}}")
              .ends_with("is being deleted"));
}

TEST_CASE("a job keeps to the nodes that reach its volumes, and is pinned if they lie apart") {
    const auto allowed = [](std::string_view own, std::string_view of_volume) {
        const std::string spec = text(
            "volumes: [{persistentVolumeClaim: {claimName: v}}], affinity: {nodeAffinity: "
            "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [",
            own, "]}}}");
        return allowed_to(with_pods(pod("a", "", spec) + volume("v", of_volume)), "default/pa");
    };
    CHECK(allowed("", "") == "a b c d e f");
    CHECK(allowed("", term_for("0, 1")) == "a b");
    CHECK(allowed(term_for("0, 1") + ", " + term_for("2, 3"),
                  term_for("0, 2") + ", " + term_for("4")) == "a c");

    const auto with_disk_on = [](std::string_view sizes) {
        const auto worker = [](std::string_view node, std::string_view disk) {
            return pod(node, "job-name: j",
                       text("volumes: [{persistentVolumeClaim: {claimName: all}}, "
                            "{persistentVolumeClaim: {claimName: ",
                            disk, "}}]"));
        };
        return with_pods(
            worker("a", "v") + worker("b", "w") + pod("c", "job-name: j", "", "cpu: 1") +
            volume("all", term_for("0, 1, 2")) + volume("v", term_for("0, 1")) +
            volume("w", term_for(sizes)) + "---\njob_rules: [{name: j, movable: true}]\n");
    };
    const auto is_movable = [](const support::read_result& read) {
        return read.value().state.cluster.find_job("default/j")->terms.movable;
    };
    CHECK(allowed_to(with_disk_on("0, 1"), "default/j") == "a b");
    CHECK(is_movable(with_disk_on("0, 1")));
    CHECK(allowed_to(with_disk_on("1"), "default/j") == "a b c");
    CHECK_FALSE(is_movable(with_disk_on("1")));
}

TEST_CASE("the controller's words give a job its terms, and a wrong one refuses only that job") {
    const auto waiting = [](std::string_view marks) {
        const auto read = with_pods(managed_pod_object("p", marks) + pod("a", ""));
        CHECK(jobs(read) == "default/pa: a");
        return read.value().state.queue.at(0);
    };
    const auto job = waiting("rackfit/movable: 'true', rackfit/cost: 7, rackfit/spares: 1");
    CHECK((job.terms.movable && job.terms.cost == 7 && job.wanted.roles[0].spares == 1));
    for (const char* const marks :
         {"rackfit/movable: perhaps", "rackfit/spare: 1", "rackfit/cost: -1", "rackfit/size: 0"})
        CHECK(waiting(marks).wanted.roles[0].selector.unsupported.find("rackfit/") !=
              std::string::npos);
    CHECK_FALSE(with_pods(pod("a", "rackfit/movable: 'true'"))
                    .value()
                    .state.cluster.find_job("default/pa")
                    ->terms.movable);
}

TEST_CASE("pods that wait stay in their slices when others of their job have succeeded") {
    // A letter for each index: it has succeeded, it waits, or it runs.
    const auto ranks = [](std::string_view states, int at_once) {
        std::string all =
            text("---\nkind: Job\nmetadata: {name: j}\nspec: {parallelism: ", at_once, "}\n");
        for (std::size_t at = 0; at < states.size(); ++at) {
            std::string marks =
                text("job-name: j, batch.kubernetes.io/job-completion-index: ", at,
                     ", kueue.x-k8s.io/podset-slice-required-topology: nvidia.com/gpu.clique, "
                     "kueue.x-k8s.io/podset-slice-size: 2");
            if (states[at] != 'w') marks += text(", rackfit/order: o, rackfit/rank: ", at);
            all += managed_pod_object(
                text("p", at), marks,
                states[at] == 'w' ? "" : text("nodeName: ", std::string(1, "abcdef"[at])));
            if (states[at] == 's') all += "status: {phase: Succeeded}\n";
        }
        return with_pods(all).value().pod_groups.at(0).roles.at(0);
    };
    using names = std::vector<std::string>;
    CHECK(ranks("sssw", 4) == names{"", "p3"});
    CHECK(ranks("swws", 4) == names{"", "p1", "p2", ""});
    CHECK(ranks("srrw", 4) == names{"", "p1", "p2", "p3"});
    CHECK(ranks("srw", 2) == names{"p2", "p1"});
    CHECK(ranks("ssw", 2) == names{"p2", ""});
}

TEST_CASE("a pod that the controller has steered has its node and its rank, and no new rule") {
    const auto steered = [](std::string_view node, int rank, std::string_view more = "") {
        return managed_pod_object(
            text("p", node, more),
            text("job-name: j, rackfit/order: o, rackfit/node: ", node, ", rackfit/rank: ", rank),
            text("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                 "{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [",
                 node, "]}]}]}}}, nodeName: '", more.empty() ? "" : node, "'"));
    };
    const auto read = with_pods(steered("a", 1) + steered("b", 0));
    CHECK(jobs(read) == "default/j: b a");
    CHECK(allowed_to(read, "default/j") == "a b c d e f");

    const auto mended = with_pods(steered("a", 1) + managed_pod_object("new", "job-name: j") +
                                  steered("b", 0, ", deletionTimestamp: '2026-01-01T00:00:00Z'"));
    CHECK(jobs(mended) == "default/j: - a; default/j (ending): b");
    CHECK(mended->pod_groups.at(0).roles.at(0) == std::vector<std::string>{"new", "pa"});
    CHECK(mended->pod_groups.at(0).ending == std::vector<std::string>{"pb"});
}

TEST_CASE("a running pod's anti-affinity keeps the pods that it selects out of its domain") {
    const auto allowed = [](std::string_view labels, std::string_view more) {
        const std::string against = text(
            "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
            "[{topologyKey: x/block, labelSelector: {matchLabels: {app: x}}, ",
            more, "}]}}");
        return allowed_to(with_pods(pod("a", "", against, "cpu: 1") + pod("e", labels)),
                          "default/pe");
    };
    CHECK(allowed("app: x", "") == "e f");
    CHECK(allowed("app: y", "") == "a b c d e f");
    CHECK(allowed("app: x", "namespaces: [other]") == "a b c d e f");
}

TEST_CASE("a malformed pod is pinned and keeps its node, and the rest is read") {
    for (const std::string& bad :
         {pod("a", "", "", "nvidia.com/gpu: many"), pod("a", "", "priority: high"),
          pod("a", "x: [1]"), pod("a", "", "tolerations: [7]"), pod("a", "", "nodeSelector: [x]"),
          pod("a", "",
              "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
              "{nodeSelectorTerms: [{matchExpressions: [{key: k, operator: Like}]}]}}}"),
          pod("a", "",
              "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
              "[{labelSelector: {matchLabels: {app: x}}}]}}")}) {
        CAPTURE(bad);
        const auto read = with_pods(bad + pod("b", ""));
        REQUIRE(jobs(read) == "default/pa: a; default/pb: b");
        CHECK(support::conditions(read) == "##....tt");
        CHECK(allowed_to(read, "default/pa").empty());
        support::check_warns(read, "so the pod is pinned");
    }
}

}  // namespace
