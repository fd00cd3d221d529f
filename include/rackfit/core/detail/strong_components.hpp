#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>

namespace rackfit::detail {

/// The vertices that the edges of each vertex lead to.
using adjacency = std::vector<std::vector<std::uint32_t>>;

/// The number of each vertex's strongly connected component. No edge leads to a higher number.
///
/// Tarjan's algorithm, in O(vertices + edges) and without recursion. Boost.Graph's would bring over
/// a thousand headers into every file that plans.
[[nodiscard]] inline std::vector<std::uint32_t> strong_components(const adjacency& edges) {
    constexpr std::uint32_t none = ~std::uint32_t{0};
    struct visit {
        std::uint32_t vertex;
        std::uint32_t depth;  // Its place in `open`.
        std::size_t next_edge = 0;
    };
    std::vector<std::uint32_t> component(edges.size(), none);
    std::vector<std::uint32_t> lowest(edges.size(), none);  // The least depth that it reaches.
    std::vector<std::uint32_t> open;                        // Seen, but in no component yet.
    std::vector<visit> path;
    const auto enter = [&](std::uint32_t vertex) {
        path.push_back({vertex, lowest[vertex] = size32(open)});
        open.push_back(vertex);
    };
    for (std::uint32_t root = 0, count = 0; root < edges.size(); ++root) {
        if (lowest[root] == none) enter(root);
        while (!path.empty()) {
            auto& [vertex, depth, next_edge] = path.back();
            if (next_edge == edges[vertex].size()) {
                const bool is_first = lowest[vertex] == depth;
                for (; is_first && open.size() > depth; open.pop_back())
                    component[open.back()] = count;
                count += static_cast<std::uint32_t>(is_first);
                path.pop_back();
            } else if (const std::uint32_t to = edges[vertex][next_edge]; lowest[to] == none) {
                enter(to);
            } else {
                if (component[to] == none) lowest[vertex] = std::min(lowest[vertex], lowest[to]);
                ++next_edge;
            }
        }
    }
    return component;
}

}  // namespace rackfit::detail
