#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/sim/estimate.hpp>

#include "study.hpp"

namespace cli::simulation {
namespace {

/// One run's figures, in the order in which they are reported.
json figures_of(const study& plan, const sim::outcome& run) {
    const auto hours = [](std::int64_t seconds) {
        return static_cast<double>(seconds) / sim::hour;
    };
    json figures{{"goodput", run.goodput()},
                 {"occupancy", run.occupancy()},
                 {"busy_nodes", run.busy_nodes()},
                 {"rack_local", run.rack_local()},
                 {"hours", hours(run.seconds)},
                 {"node_hours", hours(run.usage.total())},
                 {"useful", hours(run.usage.useful)},
                 {"down", hours(run.usage.down)},
                 {"spare", hours(run.usage.spare)},
                 {"stranded", hours(run.usage.stranded)},
                 {"restarts", hours(run.usage.restarts)},
                 {"slow_links", hours(run.usage.slow_links)},
                 {"no_demand", hours(run.usage.no_demand)},
                 {"started", run.started},
                 {"finished", run.finished},
                 {"dropped", run.dropped},
                 {"plans", run.plans},
                 {"moves", run.moves},
                 {"failures", run.failures},
                 {"repaired_in_place", run.repaired_in_place},
                 {"repaired_by_moving", run.repaired_by_moving},
                 {"requeued", run.requeued}};
    if (plan.gpu_hour_price) {
        const double lost = run.money_lost(*plan.gpu_hour_price * gpus_per_node(plan.racks));
        figures["money_lost"] = lost;
        figures["money_lost_a_day"] = run.seconds > 0 ? 24 * lost / hours(run.seconds) : 0;
    }
    return figures;
}

/// For objects that all have the same numbers, an estimate of each.
json estimates_of(const std::vector<json>& runs) {
    json all = json::object();
    for (const auto& member : runs.front().items()) {
        std::vector<double> values;
        values.reserve(runs.size());
        for (const json& run : runs) values.push_back(run[member.key()]);
        const sim::estimate found = sim::estimate_of(values);
        json& entry = all[member.key()] = {{"mean", found.mean}};
        io::put(entry, "margin", found.margin);
    }
    return all;
}

json waits_of(const std::vector<sim::outcome>& runs) {
    std::map<std::uint32_t, std::vector<json>> by_size;
    for (const sim::outcome& run : runs) {
        for (const sim::waits& each : run.waits) {
            by_size[each.nodes].push_back({{"jobs", each.jobs},
                                           {"wait", each.mean},
                                           {"p95", each.p95},
                                           {"longest", each.longest}});
        }
    }
    json all = json::array();
    for (const auto& [nodes, rows] : by_size) all.emplace_back(estimates_of(rows))["nodes"] = nodes;
    return all;
}

}  // namespace

json summarise(const study& plan, const outcomes& runs) {
    const rackfit::tree& shape = plan.racks.tree();
    json summary = success();
    summary["nodes"] = shape.nodes().size();
    summary["racks"] = shape.domains(shape.slice_level()).size();
    summary["jobs"] = plan.inputs.jobs;
    if (plan.inputs.trace) summary["skipped"] = plan.inputs.trace->skipped;
    summary["full_queue"] = plan.inputs.is_full_queue;
    summary["seeds"] = plan.seeds;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        std::vector<json> figures;
        for (const sim::outcome& run : runs[at]) figures.push_back(figures_of(plan, run));
        summary["policies"].push_back({{"name", plan.policies[at].name},
                                       {"figures", estimates_of(figures)},
                                       {"waits", waits_of(runs[at])}});
    }
    return summary;
}

}  // namespace cli::simulation
