#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/graph/adjacency_list.hpp>
#include <range/v3/range/conversion.hpp>

#include <rackfit/topology/difference.hpp>
#include <rackfit/topology/edit.hpp>
#include <rackfit/topology/from_graph.hpp>
#include <rackfit/topology/graph.hpp>
#include <rackfit/topology/views.hpp>

#include "support.hpp"

namespace release_1_0 {

inline void use_presets() {
    const rf::topology racks = rf::nvl72(4, {.domains_per_block = 2, .bandwidth = 100});
    const rf::tree& shape = racks.tree();
    const rf::domain_id rack = racks.find_domain({"block1", "rack2"}).value();
    const node_id node = racks.find_node("node36").value();
    expect(shape.nodes().size() == 72 && shape.leaves().size() == 4 && shape.levels().size() == 3);
    expect(shape.leaf_of(node) == rack && shape.nodes(rack).contains(node) && to_index(node) == 36);
    expect(shape.level_of(rack) == shape.slice_level() && shape.name(shape.leaf_level()) == "rack");
    expect(shape.domain_of(node, shape.find_level("block").value()) == shape.parent(rack));
    expect(shape.children(rf::tree::root).size() == 2 && shape.is_node(shape.domain_of(node)));
    expect(shape.common_ancestor(node_id{0}, node) == rf::tree::root);
    expect(shape.distance(node_id{0}, node_id{1}) == 2 && shape.bandwidth(rack) == 1800U);
    expect(shape.hierarchy().gpus_per_node == 4U && racks.path_name(rack) == "block1/rack2");

    const std::vector apart{node_id{0}, node_id{18}};
    expect(rf::span_of(shape, apart) == std::vector{1U, 2U});
    expect(rf::domains_touched(shape, apart, shape.leaf_level()).size() == 2);
    expect(rf::slowest_link(shape, apart) == 100U);
    expect(rf::slowest_slice_link(shape, slice_at(0, 2)) == 1800U);

    expect(rf::nvl36x2(1).tree().leaves().size() == 2 && rf::hgx(3).tree().nodes().size() == 3);
    const rf::topology wide = rf::nvl_multi_rack(1, 8);
    expect(wide.tree().largest_domain(wide.tree().slice_level()) == 144);

    rf::node_set nodes{shape.nodes()};
    nodes.insert(shape.nodes(rack));
    nodes.erase(node);
    expect(nodes.size() == 17 && !nodes.contains(node) && nodes.to_vector().front() == node_id{37});
    nodes &= rf::node_set::full(shape.nodes());
    expect(nodes.count(shape.nodes(rack)) == 17);
}

inline void use_builders() {
    const rf::hierarchy levels{.levels = {{"rack", 1800}, {"node"}}, .slice_level = "rack"};
    rf::basic_topology_builder<std::string, int> builder{levels};
    builder.add_node(builder.add_domain({}, "A"), "a1", 11);
    builder.add_path({"A", "a2"}, 12);
    builder.add_path({std::nullopt, "stray"}, 13);
    expect(builder.ok());
    const auto built = std::move(builder).build().value();
    const node_id stray = built.find_node("stray").value();
    expect(built.payload(stray) == 13 && built.tree().is_unknown(built.tree().leaf_of(stray)));

    const rf::domain_id rack = built.find_domain({"A"}).value();
    expect((rf::views::nodes(built.tree(), rack) | rf::views::payloads(built) |
            ranges::to_vector) == std::vector{11, 12});
    expect((rf::views::domains(built.tree(), rf::level_id{0}) | rf::views::labels(built)).front() ==
           "A");
    expect(num_vertices(built.tree()) == 6 && out_degree(rack, built.tree()) == 2);

    const rf::topology before = rf::from_paths(levels, {{"A", "a1"}, {"A", "a2"}}).value();
    const rf::topology after =
        rf::edited(
            before,
            {.add = {{"B"}}, .put = {{"b1", {"B"}}}, .remove = {"a2"}, .rename = {{{"A"}, "Z"}}})
            .value();
    const rf::topology_difference changes = rf::difference(before, after);
    expect(changes.only_in_first.size() == 1 && changes.only_in_second.size() == 1);
    expect(changes.moved.empty() && after.path(after.tree().leaf_of(node_id{0}))[0] == "Z");
    expect(rf::from_paths(levels, {{"A", "a1"}, {"B", "a1"}}).status() == status::invalid);

    boost::adjacency_list<> graph;
    add_edge(0, 1, graph);
    add_edge(1, 2, graph);
    const auto from_host =
        rf::from_graph(levels, graph, 0, [](auto at) { return std::to_string(at); });
    expect(from_host.value().label(node_id{0}) == "2");
}

inline void use_trees() {
    use_presets();
    use_builders();
}

}  // namespace release_1_0
