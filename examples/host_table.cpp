// Places, defragments and repairs on a scheduler's own tables, with no second state to keep in
// step.

#include <cstddef>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/place/commit.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/repair/repair.hpp>
#include <rackfit/topology/builder.hpp>

#include "host_table.hpp"

namespace {

bool start(host::tables& tables, const std::string& name) {
    const auto placed = rackfit::place(tables, {.nodes = 1}, rackfit::most_free{});
    return placed && rackfit::commit(tables, name, *placed, {.movable = true});
}

/// Each of two racks has a job, so a slice of three fits in neither.
bool make_room(host::tables& tables) {
    const rackfit::request slice{.nodes = 3, .slice = 3};
    const auto refused = rackfit::place(tables, slice);
    if (refused) return false;
    std::cout << refused.error().message(tables.topology()) << '\n';

    const auto plan = rackfit::plan_defrag(tables, slice);
    if (!plan) return false;
    auto run = rackfit::take(tables, *plan, "room for train", {{"train"}});
    while (run) {
        const auto steps = next_steps(tables, *run);
        if (!steps || steps->empty()) break;
        for (const auto& step : *steps) {
            std::cout << step.kind << ' ' << step.job << '\n';
            if (!report(tables, *run, step, rackfit::step_outcome::done)) return false;
        }
    }
    return run && finish(tables, *run);
}

bool mend(host::tables& tables, const std::string& failed) {
    const auto plan = rackfit::plan_repair(tables, tables.node_named(failed));
    if (!plan || !commit(tables, *plan)) return false;
    const auto& repair = plan->repairs.front();
    std::cout << repair.job << " restarts on " << tables.row(repair.to[0].nodes[0]).name << '\n';
    return repair.status == rackfit::status::ok;
}

}  // namespace

int main() {
    std::vector<host::machine> machines{{"A", "h1"}, {"B", "h2"}, {"A", "h3"},
                                        {"B", "h4"}, {"A", "h5"}, {"B", "h6"}};
    machines[0].task = "database";

    const rackfit::hierarchy levels{.levels = {{"rack"}, {"node"}}};
    rackfit::basic_topology_builder<std::string, std::size_t> builder{levels};
    for (std::size_t row = 0; row < machines.size(); ++row) {
        builder.add_path({machines[row].rack, machines[row].name}, row);
    }
    const auto topology = std::move(builder).build();
    if (!topology) return 1;
    host::tables tables{*topology, machines, {{"database", {}, {"h1"}}}};

    if (!start(tables, "eval") || !make_room(tables) || !mend(tables, "h1")) return 1;
    return tables.machines[1].task == "train" && tables.machines[4].task == "database" ? 0 : 1;
}
