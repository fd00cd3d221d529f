// Places and defragments on a scheduler's own tables, with no rackfit::cluster to keep in step.

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/check.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/topology/builder.hpp>

namespace {

struct machine {
    std::string rack;
    std::string name;
    bool idle;
};

struct task {
    std::string name;
    std::vector<std::string> machines;  ///< All in one rack.
    bool has_checkpoints;
};

/// The adaptor. Each node's payload is its row in the table of machines.
struct table_view {
    rackfit::basic_topology<std::string, std::size_t> topology;
    const std::vector<machine>* machines;
    const std::vector<task>* tasks;

    // `place` needs only these two.
    [[nodiscard]] const rackfit::tree& tree() const { return topology.tree(); }
    [[nodiscard]] bool is_free(rackfit::node_id node) const {
        return (*machines)[topology.payload(node)].idle;
    }

    // The planner needs the jobs too. Each is made as it is read.
    using job_id = std::string;
    [[nodiscard]] auto jobs() const {
        return std::views::transform(*tasks, [this](const task& each) {
            rackfit::placement placed;
            for (const auto& name : each.machines)
                placed.nodes.push_back(*topology.find_node(name));
            placed.request.nodes = placed.request.slice =
                static_cast<unsigned>(placed.nodes.size());
            return rackfit::basic_job<job_id>{
                each.name, {placed}, {.movable = each.has_checkpoints}};
        });
    }
};
static_assert(rackfit::job_occupancy<table_view>);

}  // namespace

int main() {
    std::vector<machine> machines{
        {"A", "h1", false}, {"B", "h2", true}, {"A", "h3", true}, {"B", "h4", false}};
    std::vector<task> tasks{{"database", {"h1"}, false}, {"eval", {"h4"}, true}};

    const rackfit::hierarchy levels{.levels = {{"rack"}, {"node"}}};
    rackfit::basic_topology_builder<std::string, std::size_t> builder{levels};
    for (std::size_t row = 0; row < machines.size(); ++row) {
        builder.add_path({machines[row].rack, machines[row].name}, row);
    }
    const auto topology = std::move(builder).build();
    if (!topology) return 1;
    const table_view view{*topology, &machines, &tasks};

    const rackfit::request pair{.nodes = 2, .slice = 2};
    const auto refused = rackfit::place(view, pair);
    if (refused) return 1;
    std::cout << refused.error().message(*topology) << '\n';

    // The host enters each step in its own tables, in the plan's order.
    const auto plan = rackfit::plan_defrag(view, pair);
    if (!plan || !check(view, *plan)) return 1;
    for (const auto& step : plan->steps) {
        task& moved = *std::ranges::find(tasks, step.job, &task::name);
        for (const auto& name : std::exchange(moved.machines, {})) {
            machines[topology->payload(*topology->find_node(name))].idle = true;
        }
        if (step.kind == rackfit::step_kind::stop) continue;
        for (const rackfit::node_id node : step.to[0].nodes) {
            machines[topology->payload(node)].idle = false;
            moved.machines.push_back(topology->label(node));
            std::cout << moved.name << " moves to " << topology->label(node) << '\n';
        }
    }

    const auto placed = rackfit::place(view, pair);
    return placed && topology->label(placed->nodes[0]) == "h2" ? 0 : 1;
}
