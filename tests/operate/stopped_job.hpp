#pragma once

#include <string>

#include <rackfit/operate/execute.hpp>

#include "support/racks.hpp"

namespace support {

/// The plan "swap" exchanges job "a" of rack A and job "b" of rack B, and has stopped "b". Job "c"
/// runs on C0, with C1 as its spare.
struct stopped_job {
    cluster state{blocks_of({{8, 5, 2}})};
    rackfit::basic_plan_list<std::string> plans;

    stopped_job() {
        run_in(state, "a", 5, 'A', {.movable = true});
        run_in(state, "b", 4, 'B', {.movable = true});
        run_in(state, "c", {.spares = 1}, "C");
        take(state, plans, plan_defrag(state, {.nodes = 4, .slice = 4}).value(), "swap").value();
        auto& run = plans.front();
        report(state, run, next_steps(state, run).value().at(0), rackfit::step_outcome::done)
            .value();
    }

    [[nodiscard]] rackfit::node_id node(const std::string& name) const {
        return state.topology().find_node(name).value();
    }
};

}  // namespace support
