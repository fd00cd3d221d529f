#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;
using support::check_warns;
using support::outline;

std::string node_object(std::string_view name, std::string_view labels,
                        std::string_view more = "") {
    return detail::text("---\nkind: Node\nmetadata: {name: ", name, ", labels: {", labels, "}}\n",
                        more, "\n");
}

std::string pod_object(std::string_view metadata, std::string_view node, int gpus = 4,
                       std::string_view phase = "Running") {
    return detail::text("---\nkind: Pod\nmetadata: {", metadata, "}\nstatus: {phase: ", phase,
                        "}\nspec: {nodeName: ", node,
                        ", containers: [{resources: {limits: {nvidia.com/gpu: ", gpus, "}}}]}\n");
}

TEST_CASE("a clique is a rack inside its cluster UUID, and a node with none is alone") {
    const auto read = io::parse(
        node_object("a", "nvidia.com/gpu.clique: u1.7") +
        node_object("b", "nvidia.com/gpu.clique: u2.7") +
        node_object("c", "nvidia.com/gpu.clique: U1.8") + node_object("d", "") +
        node_object("e", "nvidia.com/gpu.clique: 00000000-0000-0000-0000-000000000000.0"));
    CHECK(outline(read) == "cluster_uuid rack node: u1/7/a u1/8/c u2/7/b ?/?/d ?/?/e");
    check_warns(read, "no rack is known for 'd', 'e'");
}

TEST_CASE("a provider's network lies above the NVLink domain, unless it would split one") {
    const std::string key = "network.topology.nvidia.com/";
    const std::string rack = key + "accelerator: r";
    const auto read =
        io::parse(node_object("a", rack + ", " + key + "spine: s, " + key + "leaf: l1") +
                  node_object("b", rack + ", " + key + "leaf: l2"));
    CHECK(outline(read) == "spine rack node: s/r/a s/r/b");
    check_warns(read, "'network.topology.nvidia.com/leaf' is left out");

    const std::string inner =
        "cloud.google.com/gce-topology-subblock: s, cloud.google.com/gce-topology-block: ";
    CHECK(outline(node_object("a", inner + "x") + node_object("b", inner + "y")) ==
          "gce-topology-block rack node: x/s/a y/s/b");
    const std::string fabric = "oci.oraclecloud.com/host.gpu_memory_fabric_id: ";
    CHECK(outline(node_object("a", fabric + "f") + node_object("b", fabric + "no-imds-data")) ==
          "rack node: f/a ?/b");
}

TEST_CASE("the levels may be named by the user, or by a Kueue Topology") {
    const std::string nodes = node_object("a", "x/row: 1, x/shelf: 2");
    const std::string kueue =
        "---\nkind: Topology\nmetadata: {name: t}\nspec: {levels: [{nodeLabel: x/row}, "
        "{nodeLabel: x/shelf}, {nodeLabel: kubernetes.io/hostname}]}\n";
    CHECK(outline(nodes + kueue) == "row shelf node: 1/2/a");
    CHECK(outline(io::parse(nodes + kueue, {}, {.levels = {"x/shelf"}})) == "shelf node: 2/a");
    check_invalid(io::parse(nodes, {}, {.levels = {"x/hall"}}), "no node has the label 'x/hall'");
    check_invalid(io::parse(nodes + kueue + kueue), "choose one of the topologies 't', 't'");
    check_warns(io::parse(nodes), "no label of a topology is recognised");
}

TEST_CASE("readiness, cordons and taints count, in JSON as in YAML") {
    const auto read = io::parse(R"({"kind": "NodeList", "items": [
        {"metadata": {"name": "a"}, "status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}},
        {"metadata": {"name": "b"}, "spec": {"unschedulable": true}},
        {"Metadata": {"Name": "c"}, "spec": {"taints": [{"key": "k", "effect": "NoSchedule"}]},
         "status": {"allocatable": {"nvidia.com/gpu": "4"},
                    "conditions": [{"type": "Ready", "status": "True"}]}}]})");
    REQUIRE(support::conditions(read) == "xct");
    CHECK(read->state.cluster.has_tag(node_id{2}, "taint=k"));
    CHECK(read->state.cluster.tree().hierarchy().gpus_per_node == 4U);

    CHECK(support::conditions(io::parse(node_object("a", "", "spec: {unschedulable: true}"))) ==
          "c");
    check_invalid(io::parse("{\"kind\": \"NodeList\", \"items\": [\n{\"metadata\": {}}]}"),
                  "input:2: items[0].metadata: the key 'name' is missing");
}

TEST_CASE("a node takes work only if Kubernetes shows that it can") {
    const auto has = [](std::string_view capacity, std::string_view left) {
        return detail::text("status: {capacity: {", capacity, "}, allocatable: {", left, "}}");
    };
    const std::string sound = has("amd.com/gpu: 4", "amd.com/gpu: 4");
    const std::string model = "nvidia.com/gpu.product: GB200";
    const auto read = io::parse(
        node_object("a", model + ", nvidia.com/gpu.clique: u.1, taint: x",
                    sound + "\nspec: {taints: [{key: amd.com/gpu, effect: NoSchedule}]}") +
        node_object("b", "", has("amd.com/gpu: 4", "amd.com/gpu: 3")) +
        node_object("c", "", has("cpu: 8, rdma/hca: 1", "cpu: 7500m")) +
        node_object("d", model, sound) + node_object("e", "", sound) +
        "---\nkind: Pod\nmetadata: {name: p}\nstatus: {nominatedNodeName: e}\nspec: {containers: "
        "[{resources: {limits: {amd.com/gpu: 4}}}]}\n");
    CHECK(support::taints(read) ==
          "lost-gpu: b; no-accelerator: c; no-clique: d; nominated:default/p: e");
    CHECK(read->state.queue.at(0).wanted.roles[0].selector.tolerates ==
          std::vector<std::string>{"nominated:default/p"});
    check_invalid(io::parse(R"({"kind": "PodList", "metadata": {"continue": "x"}, "items": []})"),
                  "one page of a longer one");
}

TEST_CASE("the NVLink domain is a level whichever are named") {
    const std::string nodes = node_object("a", "x/leaf: l, nvidia.com/gpu.clique: u.1") +
                              node_object("b", "x/leaf: l, nvidia.com/gpu.clique: u.2");
    CHECK(outline(io::parse(nodes, {}, {.levels = {"x/leaf"}})) ==
          "leaf cluster_uuid rack node: l/u/1/a l/u/2/b");
    CHECK(io::parse(nodes, {}, {.nvlink_level = "cluster_uuid"})
              ->state.cluster.tree()
              .slice_level() == level_id{0});
    check_invalid(io::parse(nodes, {}, {.nvlink_level = "hall"}), "there is no level 'hall'");
}

TEST_CASE("live pods with GPUs occupy their nodes, job by job in rank order") {
    std::string nodes;
    for (const char* name : {"a", "b", "c", "d", "e", "f"}) nodes += node_object(name, "");
    const std::string rank =
        "namespace: ml, labels: {job-name: j, batch.kubernetes.io/job-completion-index: ";
    const std::string pods = pod_object(rank + "1}", "a") + pod_object(rank + "0}", "b") +
                             pod_object("name: lone", "c") + pod_object("name: cpu", "d", 0) +
                             pod_object("name: done", "e", 4, "Succeeded") +
                             pod_object("ownerReferences: [{kind: DaemonSet, name: d}]", "f");
    CHECK(support::jobs(io::reader{}.parse(pods).parse(nodes).finish()) ==
          "ml/j: b a; default/lone: c");
}

TEST_CASE("a node that has never reported is down, but a manifest is not") {
    CHECK(support::conditions(io::parse(node_object("a, uid: u1", "") + node_object("b", ""))) ==
          "x.");
}

}  // namespace
