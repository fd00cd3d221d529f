#pragma once

/// \file
/// Says why there is no plan.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <rackfit/defrag/detail/planner.hpp>
#include <rackfit/place/detail/explain.hpp>
#include <rackfit/place/detail/place_portion.hpp>

namespace rackfit::detail::defrag {

/// "; job 17, which is pinned, has 3 of its nodes": the job that must stay and has most of a
/// domain.
template <job_occupancy State>
[[nodiscard]] std::string name_obstacle(const State& state, const survey<State>& seen,
                                        domain_id domain) {
    const node_range nodes = state.tree().nodes(domain);
    std::string note;
    std::uint32_t most = 0;
    for (const auto& job : state.jobs()) {
        const char* const reason = seen.pinned_because(job);
        if (reason == nullptr) continue;
        std::uint32_t count = 0;
        for (const placement& role : job.roles) {
            for_each_node(role, [&](node_id node) { count += nodes.contains(node) ? 1U : 0U; });
        }
        if (count <= most) continue;
        most = count;
        note = text(", as job ", quote(job.id), " has ", counted(count, "node"), " there and ",
                    reason);
    }
    return note;
}

/// The refusal for a demand that does not fit even with everybody lifted, if there is one.
template <job_occupancy State>
[[nodiscard]] std::optional<refusal> refuse_a_demand(const State& state, survey<State>& seen,
                                                     const hold* own_hold) {
    const problem& given = seen.given();
    const site kindest = site_without(given, kindest_choice(given.allowed));
    const std::vector<part> parts = part_maker{given}.parts_for({});
    const budget allowed{64 * work_per_choice(given)};
    meter work{allowed};
    for (std::uint32_t number = 0; number < parts.size() && work.spend(given.rooms.size());
         ++number) {
        const demand& each = given.demands[number];
        if (each.rule.need == 0) continue;
        const allocator source{state.tree(), each.rule, joint_draft{kindest, parts}.usable(number),
                               each.members};
        if (const auto [amount, is_proved] = source.largest(each.rule.need, work);
            amount > 0 || !is_proved) {
            continue;
        }
        const refusal alone = explain(state, each.wanted, {own_hold, each.wanted.borrow}, source,
                                      each.members, true, work);
        std::string note =
            parts.size() > 1 ? text("that is ", given.is_gang ? "role " : "request ", number) : "";
        if (alone.status() == status::blocked) {
            const auto& nearest = alone.shortfall()->nearest;
            note += text(note.empty() ? "" : ", and ", "no plan can make room",
                         nearest ? name_obstacle(state, seen, nearest->domain) : "");
        }
        return refusal{alone.status(), *alone.shortfall(), std::move(note)};
    }
    return std::nullopt;
}

/// Whether the demands fit together on a cluster that is empty and healthy.
[[nodiscard]] inline fit fit_when_empty(const problem& given) {
    const site empty = empty_site(*given.shape, given.bin_level);
    const budget allowed{work_per_choice(given)};
    meter work{allowed};
    const std::vector<part> parts = part_maker{given}.parts_for({});
    return place_jointly(empty, parts, work);
}

/// What a plan would take if there were no limits, if one is found.
[[nodiscard]] inline std::optional<std::string> name_price(problem given,
                                                           const defrag_options& options,
                                                           meter& work) {
    const std::int64_t limit = std::exchange(given.cost_limit, 0);
    for (occupant& job : given.occupants) {
        given.cost_limit += std::ranges::max(job.cost.values);
        job.quotas.resize(0);
    }
    if (given.quotas.empty() && given.cost_limit == limit) return std::nullopt;
    given.quotas.clear();
    const verdict unlimited = decide(given, options, work);
    if (!unlimited.lifted) return std::nullopt;
    return text("the goal is out of budget: with no limits, a plan disturbs ",
                counted(unlimited.lifted->size(), "job"), " at a cost of ",
                given.cost_of(*unlimited.lifted));
}

/// For a problem that is proved to have no plan.
template <job_occupancy State>
[[nodiscard]] refusal explain_failure(const State& state, survey<State>& seen,
                                      const aim<typename State::job_id>& target,
                                      const defrag_options& options, meter& work) {
    if (auto refused = refuse_a_demand(state, seen, target.own_hold)) return std::move(*refused);
    if constexpr (divisible_occupancy<State>) {
        for (const demand& each : target.demands) {
            if (!each.wanted.portion) continue;
            if (auto alone = place_portion(state, each.wanted, tightest_portion{}, {});
                alone.status() == status::impossible)
                return alone.error();
        }
    }
    if (fit_when_empty(seen.given()) == fit::no) {
        return error{status::impossible, "the jobs would not fit together on an empty cluster"};
    }
    return error{
        status::blocked,
        name_price(seen.given(), options, work)
            .value_or("no plan reaches the goal and leaves room for the jobs that it moves")};
}

}  // namespace rackfit::detail::defrag
