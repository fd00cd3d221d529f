#pragma once

/// \file
/// A plan's dependencies as a Boost.Graph graph.

#include <cstddef>

#include <boost/graph/adjacency_list.hpp>

#include <rackfit/defrag/plan.hpp>

namespace rackfit {

/// A Boost.Graph graph whose vertices are the numbers of steps.
using step_graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

/// The steps as a graph with no cycle: vertex `i` is `plan.steps[i]`, and an edge leads from a step
/// to each that must wait for it.
template <key JobId>
[[nodiscard]] step_graph dependency_graph(const basic_defrag_plan<JobId>& plan) {
    step_graph graph{plan.steps.size()};
    for (std::size_t later = 0; later < plan.steps.size(); ++later) {
        for (const std::size_t earlier : plan.steps[later].after) add_edge(earlier, later, graph);
    }
    return graph;
}

}  // namespace rackfit
