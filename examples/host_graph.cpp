// Places a job on a scheduler's own Boost.Graph model of its resources, such as Flux has.

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include <boost/graph/adjacency_list.hpp>

#include <rackfit/place/place.hpp>
#include <rackfit/topology/from_graph.hpp>

namespace {

struct resource {
    std::string name;
    std::optional<std::uint64_t> job{};
};

/// An edge leads from a resource to each that it contains.
using resource_graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, resource>;
using vertex = resource_graph::vertex_descriptor;

/// The adaptor. Only the shape is copied, once; who has a node is read from the graph each time.
struct graph_view {
    rackfit::basic_topology<std::string, vertex> topology;
    const resource_graph* graph;

    [[nodiscard]] const rackfit::tree& tree() const { return topology.tree(); }
    [[nodiscard]] bool is_free(rackfit::node_id node) const {
        return !(*graph)[topology.payload(node)].job;
    }
};

/// Two racks of three nodes, each of which has GPUs. It returns the root.
vertex add_resources(resource_graph& graph) {
    const auto add = [&](vertex parent, std::string name) {
        const vertex child = add_vertex({std::move(name)}, graph);
        add_edge(parent, child, graph);
        return child;
    };
    const vertex root = add_vertex({"cluster"}, graph);
    for (const std::string name : {"a", "b"}) {
        const vertex rack = add(root, name);
        for (const char slot : {'1', '2', '3'}) {
            const vertex node = add(rack, name + slot);
            for (const char* gpu : {"gpu0", "gpu1"}) add(node, gpu);
        }
    }
    return root;
}

}  // namespace

int main() {
    resource_graph graph;
    const vertex root = add_resources(graph);
    const auto topology = rackfit::from_graph(
        {.levels = {{"rack"}, {"node"}}}, graph, root,
        [&](vertex each) { return graph[each].name; },
        /*payload_of=*/[](vertex each) { return each; });
    if (!topology) return 1;
    const graph_view view{*topology, &graph};

    // Each rack has room for one pair, so the third is refused.
    for (std::uint64_t job = 1; job <= 3; ++job) {
        const auto placed = rackfit::place(view, {.nodes = 2, .slice = 2});
        if (!placed) {
            std::cout << "job " << job << ": " << placed.error().message(*topology) << '\n';
            return job == 3 ? 0 : 1;
        }
        for (const rackfit::node_id node : placed->nodes) {
            resource& taken = graph[topology->payload(node)];
            taken.job = job;
            std::cout << "job " << job << " has " << taken.name << '\n';
        }
    }
    return 1;
}
