#pragma once

/// \file
/// A plan by names, which is all that a script needs of it.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/plan.hpp>
#include <rackfit/io/write_placement.hpp>

namespace rackfit::io::detail {

using name_list = std::vector<std::string>;

/// A job and the nodes of its ranks, each once.
struct script_step {
    step_kind kind = step_kind::move;
    std::string job{};
    name_list from{};
    name_list to{};
    std::uint32_t wave = 0;
};

struct plan_outline {
    std::vector<script_step> steps{};
    std::vector<script_step> arrivals{};
    name_list drained{};  ///< Without those that are closed already, whose reason must stay.
    std::string reason{};
    name_list open{};  ///< The nodes that may take work now, or once the plan's jobs have left.
};

/// A program would take the name for a flag or for a list, however it is quoted.
[[nodiscard]] inline std::string checked_name(std::string name) {
    const auto is_unfit = [](unsigned char each) {
        return each < ' ' || each == 0x7F || each == ',';
    };
    if (name.empty() || name.starts_with('-') || std::ranges::any_of(name, is_unfit))
        reject(excerpt(name), " cannot be named in a command");
    return name;
}

[[nodiscard]] inline name_list host_names(const topology& named,
                                          const std::vector<node_id>& nodes) {
    name_list names = plain_names(named, nodes);
    for (std::string& each : names) each = checked_name(std::move(each));
    return names;
}

[[nodiscard]] inline name_list hosts_of(const topology& named, std::span<const placement> roles) {
    std::vector<node_id> nodes;
    std::set<node_id> seen{no_node};
    for (const placement& role : roles)
        std::ranges::copy_if(role.nodes, std::back_inserter(nodes),
                             [&](node_id node) { return seen.insert(node).second; });
    return host_names(named, nodes);
}

template <key JobId>
[[nodiscard]] plan_outline outline_of(const basic_cluster<JobId>& state,
                                      const basic_defrag_plan<JobId>& plan,
                                      const std::vector<basic_arrival<JobId>>& arrivals) {
    if (!arrivals.empty() && arrivals.size() != plan.jobs_awaited())
        reject("arrivals: the plan makes room for ",
               rackfit::detail::counted(plan.jobs_awaited(), "job"));
    const topology& named = state.topology();
    plan_outline out{.reason = plan.reason.empty() ? "rackfit" : "rackfit: " + plan.reason};
    node_set open = state.free_nodes();
    open |= state.part_used_nodes();
    open |= state.nodes(node_flag::reserve);
    for (const auto& step : plan.steps) {
        out.steps.push_back({step.kind, checked_name(text(step.job)), hosts_of(named, step.from),
                             hosts_of(named, step.to), step.wave});
        open.insert(all_nodes(step.from));
    }
    for (std::size_t at = 0; at < arrivals.size(); ++at)
        out.arrivals.push_back({.job = checked_name(text(arrivals[at].id)),
                                .to = hosts_of(named, plan.roles_awaited(at))});
    node_set drained{named.tree().nodes()};
    drained.insert(plan.drained);
    open -= drained;
    for (node_set* nodes : {&open, &drained}) {
        *nodes -= state.nodes(node_flag::down);
        *nodes -= state.nodes(node_flag::cordoned);
    }
    out.drained = host_names(named, drained.to_vector());
    out.open = host_names(named, open.to_vector());
    return out;
}

}  // namespace rackfit::io::detail
