#pragma once

/// \file
/// Every goal, in the one form that the planner takes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <rackfit/defrag/execution.hpp>
#include <rackfit/defrag/goal.hpp>
#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/gang_roles.hpp>
#include <rackfit/rules/resolved_role.hpp>

namespace rackfit::detail::defrag {

/// A role that room is to be made for.
struct demand {
    request wanted{};
    resolved_role role{};    ///< For the least of its sizes. Its job is below the count of demands.
    std::uint32_t most = 0;  ///< The greatest of them, with spares.
    access allowed{};
    std::optional<node_set> region{};

    /// The region is referred to, and so must stay where it is.
    [[nodiscard]] access confined_access() const noexcept {
        access confined = allowed;
        if (region) confined.region = &*region;
        return confined;
    }
};

struct objective {
    std::vector<demand> demands{};
    bool is_gang = false;            ///< The demands are the roles of one job.
    std::vector<node_id> drained{};  ///< In ascending order.
    const hold* own_hold = nullptr;
    basic_history<job_number> past{};
    bool wants_reason = true;         ///< Saying why there is no plan may take another search.
    std::string reason{};             ///< That of the cordon on what is drained.
    std::vector<job_number> ended{};  ///< The view lacks these jobs. In ascending order.
    std::map<job_number, const node_set*> regions{};  ///< Where a job must go, if it moves.
};

/// \pre The request is valid.
[[nodiscard]] inline demand demand_for(const tree& shape, const request& wanted,
                                       const access& allowed) {
    return {wanted, resolve_role(shape, wanted), resolve(shape, wanted)->need, allowed};
}

/// Room for jobs that start `now`. A fault names the request by its place, if `field` is not null.
[[nodiscard]] inline result<objective> room_for_all(const state_reader& state,
                                                    std::span<const request> requests, bool is_gang,
                                                    seconds now, const char* field) {
    objective made{.is_gang = is_gang};
    const seconds longest = duration_of(requests);
    std::uint64_t nodes = 0;
    for (const request& each : requests) {
        auto rule = resolve(state, each);
        if (!rule)
            return field == nullptr
                       ? rule.error()
                       : invalid(field, "[", made.demands.size(), "].", rule.error().message());
        nodes += rule->least;
        if (nodes > max_nodes)
            return invalid("requests: they need more than ", max_nodes, " nodes");
        made.demands.push_back(
            demand_for(state.shape, each, {expected_stay(now, is_gang ? longest : each.duration)}));
        made.demands.back().role.job = is_gang ? 0 : size32(made.demands) - 1;
    }
    return made;
}

[[nodiscard]] inline result<objective> objective_for(const state_reader& state, const request& goal,
                                                     seconds now) {
    return room_for_all(state, {&goal, 1}, false, now, nullptr);
}

[[nodiscard]] inline result<objective> objective_for(const state_reader& state,
                                                     const room_for& goal, seconds now) {
    return room_for_all(state, goal.requests, false, now, "requests");
}

[[nodiscard]] inline result<objective> objective_for(const state_reader& state, const gang& goal,
                                                     seconds now) {
    const auto roles = requests_of(state, goal);
    if (!roles) return roles.error();
    return room_for_all(state, *roles, true, now, "roles");
}

[[nodiscard]] inline result<objective> objective_for(const state_reader& state, const drain& goal,
                                                     seconds /*now*/) {
    const tree& shape = state.shape;
    node_set nodes{shape.nodes()};
    for (const domain_id domain : goal.domains) {
        if (!shape.domains().contains(domain))
            return invalid("domains: there is no domain ", domain);
        nodes.insert(shape.nodes(domain));
    }
    for (const node_id node : goal.nodes) {
        if (!shape.nodes().contains(node)) return invalid("nodes: there is no node ", node);
        nodes.insert(node);
    }
    return objective{.drained = nodes.to_vector(), .reason = goal.reason};
}

/// The free slices of `slice` nodes that `nodes` hold.
[[nodiscard]] inline std::uint32_t slices_in(const tree& shape, const node_set& nodes,
                                             std::uint32_t slice) noexcept {
    std::uint32_t slices = 0;
    for (const domain_id domain : shape.domains(shape.slice_level())) {
        slices += nodes.count(shape.nodes(domain)) / slice;
    }
    return slices;
}

/// What is left of a plan under way: its placements, then any slices that it opens, and last the
/// slices of that size that are free elsewhere, which it must not spend to open these.
///
/// Each keeps its size and its racks. Within those any nodes will do, so that one job that
/// declines, or one node that fails, does not end the plan.
template <key JobId>
[[nodiscard]] result<objective> objective_for(const state_view& view,
                                              const basic_defrag_plan<JobId>& rest,
                                              const hold* own_hold, seconds now) {
    const tree& shape = view.shape();
    std::vector<placement> targets = rest.placements;
    if (!rest.opened.nodes.empty()) targets.push_back(rest.opened);
    std::vector<request> requests;
    requests.reserve(targets.size() + 1);
    for (const placement& target : targets) requests.push_back(target.request);
    if (!rest.opened.nodes.empty()) {
        request elsewhere = rest.opened.request;
        const node_set free =
            availability{view, rest.opened.request, {expected_stay(now, std::nullopt)}}.usable();
        elsewhere.nodes = slices_in(shape, free, elsewhere.slice) * elsewhere.slice;
        if (elsewhere.nodes > 0) requests.push_back(elsewhere);
    }
    auto made = room_for_all(view.state(), requests, rest.is_gang, now, "placements");
    if (!made) return made;
    made->drained = rest.drained;
    made->reason = rest.reason;
    made->own_hold = own_hold;
    for (demand& each : made->demands) each.allowed.own_hold = own_hold;
    for (std::size_t at = 0; at < targets.size(); ++at) {
        demand& each = made->demands[at];
        count_rules& rule = each.role.rule;
        rule.need = rule.least = each.most;
        each.region.emplace(shape.nodes());
        const level_id level = std::min(rule.slice_level, shape.rack_level());
        for (const domain_id rack : domains_touched(shape, all_nodes(targets[at]), level))
            each.region->insert(shape.nodes(rack));
    }
    return made;
}

}  // namespace rackfit::detail::defrag
