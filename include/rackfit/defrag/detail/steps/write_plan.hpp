#pragma once

/// \file
/// From a choice of jobs to the steps of a plan.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/steps/named.hpp>
#include <rackfit/defrag/detail/steps/node_assignment.hpp>
#include <rackfit/defrag/detail/steps/sequence.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/rules/detail/resize.hpp>

namespace rackfit::detail::defrag {

/// Nothing if the limit on an owner's jobs at once allows no order.
[[nodiscard]] inline std::optional<numbered_plan> write_plan(const problem& given,
                                                             const solution& chosen,
                                                             const defrag_options& options,
                                                             const meter& work) {
    node_assignment assigned{given, chosen, work};
    numbered_plan made{.placements = std::move(assigned.placements),
                       .is_gang = given.is_gang,
                       .time = options.now};
    std::vector<change> changes;
    changes.reserve(chosen.displaced.size());
    std::map<std::string_view, std::uint32_t> owners;
    const std::map<job_number, role_list> kept = kept_by_shrinking(given, chosen.displaced);
    auto next = assigned.roles.begin();
    for (const auto [occupant, what] : chosen.displaced) {
        const defrag::occupant& each = given.occupants[occupant];
        const role_list& from = given.jobs->roles(each.job);
        const bool shrinks = kept.contains(each.job);
        const role_list& to = shrinks ? kept.at(each.job) : *next;
        ++next;
        if (to == from) continue;
        made.cost += each.cost[what];
        if (const auto earlier = each.whole == occupant
                                     ? changes.end()
                                     : std::ranges::find(changes, each.job, &change::job);
            earlier != changes.end()) {
            earlier->cost += each.cost[what];
            continue;
        }
        change& added = changes.emplace_back(
            change{each.job, each.cost[what], &from, &to, each.is_stopped, shrinks});
        const std::string& owner = given.jobs->terms(each.job).owner;
        if (options.limits.per_owner_at_once && !owner.empty())
            added.owner = owners.try_emplace(owner, size32(owners)).first->second;
    }
    const auto order =
        sequencer{given.view, changes, options.limits.per_owner_at_once.value_or(0)}.run();
    if (!order) return std::nullopt;

    made.steps.reserve(order->size());
    std::vector<bool> has_stopped(changes.size());
    for (const scheduled& each : *order) {
        const change& of_job = changes[each.change];
        const role_list& from = *of_job.from;
        const role_list& to = *of_job.to;
        const bool is_second = has_stopped[each.change];
        made.steps.push_back({.kind = each.kind,
                              .job = of_job.job,
                              .from = is_second ? claims_kept(from, to) : from,
                              .to = each.kind == step_kind::stop ? claims_kept(from, to) : to,
                              .cost = is_second ? 0 : of_job.cost,
                              .after = each.after,
                              .wave = each.wave});
        has_stopped[each.change] = true;
    }
    return made;
}

}  // namespace rackfit::detail::defrag
