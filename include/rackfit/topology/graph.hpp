#pragma once

/// \file
/// Makes `tree` and `basic_topology` Boost.Graph graphs, with edges from parent to child. They
/// model BidirectionalGraph, AdjacencyGraph, VertexListGraph and EdgeListGraph, and have a
/// `vertex_index` map. A vertex is a `domain_id`, and the nodes are vertices too.

#include <cstddef>
#include <cstdint>
#include <utility>

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/property_map.hpp>

#include <rackfit/topology/topology.hpp>

namespace rackfit {

/// The edge from a domain's parent down to it.
struct tree_edge {
    domain_id child{};  ///< It identifies the edge, as a domain has one parent.

    friend auto operator<=>(tree_edge, tree_edge) = default;
};

namespace detail {

struct edge_into {
    tree_edge operator()(domain_id child) const noexcept { return {child}; }
};

struct vertex_numbers {
    using key_type = domain_id;
    using value_type = std::size_t;
    using reference = std::size_t;
    using category = boost::readable_property_map_tag;

    std::size_t operator[](domain_id vertex) const noexcept { return to_index(vertex); }
    friend std::size_t get(vertex_numbers map, domain_id vertex) noexcept { return map[vertex]; }
};

struct vertex_number_map {
    using type = vertex_numbers;
    using const_type = vertex_numbers;
};

struct tree_graph_traits {
    struct traversal_category : boost::bidirectional_graph_tag,
                                boost::adjacency_graph_tag,
                                boost::vertex_list_graph_tag,
                                boost::edge_list_graph_tag {};
    using directed_category = boost::bidirectional_tag;
    using edge_parallel_category = boost::disallow_parallel_edge_tag;
    using vertex_descriptor = domain_id;
    using edge_descriptor = tree_edge;
    using vertex_iterator = domain_range::iterator;
    using adjacency_iterator = vertex_iterator;
    using edge_iterator = boost::transform_iterator<edge_into, vertex_iterator>;
    using out_edge_iterator = edge_iterator;
    using in_edge_iterator = edge_iterator;
    using vertices_size_type = std::size_t;
    using edges_size_type = std::size_t;
    using degree_size_type = std::size_t;

    static constexpr domain_id null_vertex() noexcept { return domain_id{~std::uint32_t{0}}; }
};

inline const tree& shape_of(const tree& graph) noexcept {
    return graph;  // NOLINT(bugprone-return-const-ref-from-parameter): it is never a temporary.
}

template <class Label, class Payload>
const tree& shape_of(const basic_topology<Label, Payload>& graph) noexcept {
    return graph.tree();
}

template <class Graph>
concept tree_graph = requires(const Graph& graph) { detail::shape_of(graph); };

inline auto edges_into(domain_range children) {
    using iterator = tree_graph_traits::edge_iterator;
    return std::pair{iterator{children.begin()}, iterator{children.end()}};
}

}  // namespace detail

/// @{
/// Boost.Graph's VertexListGraph: the root, and then each level in turn. O(1).
template <detail::tree_graph Graph>
[[nodiscard]] auto vertices(const Graph& graph) noexcept {
    const domain_range all = detail::shape_of(graph).domains();
    return std::pair{all.begin(), all.end()};
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t num_vertices(const Graph& graph) noexcept {
    return detail::shape_of(graph).domains().size();
}
/// @}

/// @{
/// Boost.Graph's EdgeListGraph: an edge into every vertex but the root, in their order. O(1).
template <detail::tree_graph Graph>
[[nodiscard]] auto edges(const Graph& graph) {
    return detail::edges_into({1, detail::shape_of(graph).domains().last()});
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t num_edges(const Graph& graph) noexcept {
    return num_vertices(graph) - 1;
}
/// @}

/// @{
/// Boost.Graph's IncidenceGraph and AdjacencyGraph: edges lead from a domain to its children. O(1).
template <detail::tree_graph Graph>
[[nodiscard]] domain_id source(tree_edge edge, const Graph& graph) noexcept {
    return detail::shape_of(graph).parent(edge.child);
}

template <detail::tree_graph Graph>
[[nodiscard]] domain_id target(tree_edge edge, const Graph& /*graph*/) noexcept {
    return edge.child;
}

template <detail::tree_graph Graph>
[[nodiscard]] auto adjacent_vertices(domain_id vertex, const Graph& graph) noexcept {
    const domain_range children = detail::shape_of(graph).children(vertex);
    return std::pair{children.begin(), children.end()};
}

template <detail::tree_graph Graph>
[[nodiscard]] auto out_edges(domain_id vertex, const Graph& graph) {
    return detail::edges_into(detail::shape_of(graph).children(vertex));
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t out_degree(domain_id vertex, const Graph& graph) noexcept {
    return detail::shape_of(graph).children(vertex).size();
}
/// @}

/// @{
/// Boost.Graph's BidirectionalGraph: every vertex but the root has one edge in. O(1).
template <detail::tree_graph Graph>
[[nodiscard]] auto in_edges(domain_id vertex, const Graph& /*graph*/) {
    return detail::edges_into({to_index(vertex), vertex == tree::root ? 0 : to_index(vertex) + 1});
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t in_degree(domain_id vertex, const Graph& /*graph*/) noexcept {
    return vertex == tree::root ? 0 : 1;
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t degree(domain_id vertex, const Graph& graph) noexcept {
    return in_degree(vertex, graph) + out_degree(vertex, graph);
}
/// @}

/// @{
/// Boost.Graph's `vertex_index` map, which is `to_index`.
template <detail::tree_graph Graph>
[[nodiscard]] detail::vertex_numbers get(boost::vertex_index_t /*tag*/, const Graph& /*graph*/) {
    return {};
}

template <detail::tree_graph Graph>
[[nodiscard]] std::size_t get(boost::vertex_index_t /*tag*/, const Graph& /*graph*/,
                              domain_id vertex) {
    return to_index(vertex);
}
/// @}

}  // namespace rackfit

// Doxygen cannot read a specialisation of a template that it has not seen.
/// \cond
template <>
struct boost::graph_traits<rackfit::tree> : rackfit::detail::tree_graph_traits {};

template <class Label, class Payload>
struct boost::graph_traits<rackfit::basic_topology<Label, Payload>>
    : rackfit::detail::tree_graph_traits {};

template <>
struct boost::graph_traits<const rackfit::tree> : rackfit::detail::tree_graph_traits {};

template <class Label, class Payload>
struct boost::graph_traits<const rackfit::basic_topology<Label, Payload>>
    : rackfit::detail::tree_graph_traits {};

template <>
struct boost::property_map<rackfit::tree, boost::vertex_index_t>
    : rackfit::detail::vertex_number_map {};

template <class Label, class Payload>
struct boost::property_map<rackfit::basic_topology<Label, Payload>, boost::vertex_index_t>
    : rackfit::detail::vertex_number_map {};
/// \endcond
