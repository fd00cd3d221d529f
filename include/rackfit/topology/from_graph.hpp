#pragma once

#include <concepts>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <boost/graph/graph_traits.hpp>

#include <rackfit/topology/builder.hpp>

namespace rackfit {

/// How a host's graph names a vertex.
template <class Graph>
using vertex_of = typename boost::graph_traits<Graph>::vertex_descriptor;

/// Boost.Graph's IncidenceGraph, as far as `from_graph` uses it, with vertices that can be ordered.
template <class Graph>
concept incidence_graph = std::totally_ordered<vertex_of<Graph>> &&
                          requires(const Graph& graph, vertex_of<Graph> vertex) {
                              {
                                  target(*out_edges(vertex, graph).first, graph)
                              } -> std::convertible_to<vertex_of<Graph>>;
                          };

namespace detail {

struct no_payload {
    std::monostate operator()(const auto& /*vertex*/) const noexcept { return {}; }
};

/// What a callable gives for a vertex, as a value that owns its text.
template <class Callable, class Vertex, class Result = std::invoke_result_t<Callable&, Vertex>>
using owned_result = std::conditional_t<std::convertible_to<Result, std::string_view>, std::string,
                                        std::remove_cvref_t<Result>>;

}  // namespace detail

/// Builds a topology from the part of a host's graph that can be reached from `root`.
///
/// The children of `root` are the domains of the widest level, and so on down to the nodes. What
/// hangs below those, such as GPUs or cores, is left out. Edges back to a parent are ignored, so
/// the graph may be undirected. A vertex with two parents, or on a cycle, is `invalid`: reduce such
/// a graph with `boost::filtered_graph` first. O(edges log vertices).
///
/// `label_of` gives the label of a vertex, and `payload_of` the payload of one that is a node.
/// Siblings are in the order of their parent's edges.
template <incidence_graph Graph, std::invocable<vertex_of<Graph>> LabelOf,
          std::invocable<vertex_of<Graph>> PayloadOf = detail::no_payload,
          key Label = detail::owned_result<LabelOf, vertex_of<Graph>>,
          std::copyable Payload = detail::owned_result<PayloadOf, vertex_of<Graph>>>
[[nodiscard]] result<basic_topology<Label, Payload>> from_graph(const hierarchy& shape,
                                                                const Graph& graph,
                                                                vertex_of<Graph> root,
                                                                LabelOf label_of,
                                                                PayloadOf payload_of = {}) {
    using builder_type = basic_topology_builder<Label, Payload>;
    struct visit {
        vertex_of<Graph> vertex;
        vertex_of<Graph> parent;
        typename builder_type::handle domain;
    };

    builder_type builder{shape};
    std::set<vertex_of<Graph>> seen{root};
    std::vector<visit> parents{{root, root, {}}};
    for (std::size_t level = 0; level < shape.levels.size() && builder.ok(); ++level) {
        std::vector<visit> children;
        for (const visit& from : parents) {
            for (auto [edge, end] = out_edges(from.vertex, graph); edge != end; ++edge) {
                const vertex_of<Graph> child = target(*edge, graph);
                if (child == from.parent) continue;
                Label label{label_of(child)};
                if (!seen.insert(child).second) {
                    return detail::invalid("the graph is not a tree: two paths lead to ",
                                           detail::quote(label));
                }
                if (level + 1 == shape.levels.size()) {
                    builder.add_node(from.domain, std::move(label), Payload{payload_of(child)});
                } else {
                    children.push_back(
                        {child, from.vertex, builder.add_domain(from.domain, std::move(label))});
                }
            }
        }
        parents = std::move(children);
    }
    return std::move(builder).build();
}

}  // namespace rackfit
