#pragma once

#include <cstdint>

#include <rackfit/core/limits.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/sim/options.hpp>
#include <rackfit/sim/workload.hpp>

namespace rackfit::sim::detail {

using rackfit::detail::invalid;

[[nodiscard]] constexpr bool is_span(std::int64_t seconds, std::int64_t least = 1) noexcept {
    return seconds >= least && seconds <= max_span;
}

[[nodiscard]] inline error not_a_span(const char* field, std::int64_t least = 1) {
    return invalid(field, ": must be ", least, " to ", max_span, " seconds");
}

[[nodiscard]] inline result<> validate(const job& each) {
    if (each.arrival < 0 || each.arrival > max_seconds) {
        return invalid("arrival: must be 0 to ", max_seconds, " seconds");
    }
    if (!is_span(each.seconds)) return not_a_span("seconds");
    if (!is_span(each.estimate.value_or(1))) return not_a_span("estimate");
    if (!is_span(each.recorded_wait.value_or(0), 0)) return not_a_span("recorded_wait", 0);
    if (each.nodes == 0 || each.nodes > max_nodes)
        return invalid("nodes: must be 1 to ", max_nodes);
    if (each.slice == 0U || each.nodes % each.slice.value_or(1) != 0) {
        return invalid("slice: must divide its ", each.nodes, " nodes");
    }
    return {};
}

[[nodiscard]] inline result<> validate(const failure_model& model) {
    if (!is_span(model.mean_uptime)) return not_a_span("mean_uptime");
    if (!is_span(model.mean_repair)) return not_a_span("mean_repair");
    if (model.median_repair.value_or(1) < 1 || model.median_repair > model.mean_repair) {
        return invalid("median_repair: must be from 1 second to the mean");
    }
    return {};
}

/// All but the jobs.
[[nodiscard]] inline result<> validate(const workload& load, node_range nodes) {
    if (load.jobs.size() > max_jobs) return invalid("jobs: there are more than ", max_jobs);
    for (const fault& each : load.faults) {
        if (!nodes.contains(each.node)) return invalid("faults: there is no node ", each.node);
        if (each.start < 0 || !is_span(each.end, each.start)) {
            return invalid("faults: one on node ", each.node,
                           " must start and then end, within 0 to ", max_span, " seconds");
        }
    }
    if (!is_span(load.faults_recur.value_or(1))) return not_a_span("faults_recur");
    return load.failures ? validate(*load.failures) : result<>{};
}

[[nodiscard]] inline result<> validate(const options& costs) {
    if (!is_span(costs.checkpoint_interval)) return not_a_span("checkpoint_interval");
    if (costs.checkpoint_write < 0 || costs.checkpoint_write > costs.checkpoint_interval) {
        return invalid("checkpoint_write: must be from 0 to the interval between checkpoints");
    }
    if (!is_span(costs.restart, 0)) return not_a_span("restart", 0);
    if (!is_span(costs.patience, 0)) return not_a_span("patience", 0);
    if (!is_span(costs.wait_target, 0)) return not_a_span("wait_target", 0);
    if (!(costs.slowdown >= 0 && costs.slowdown <= 0.99)) {
        return invalid("slowdown: must be 0 to 0.99");
    }
    return {};
}

}  // namespace rackfit::sim::detail
