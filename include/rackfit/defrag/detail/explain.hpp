#pragma once

/// \file
/// Says why there is no plan.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <rackfit/defrag/detail/problem/problem_reader.hpp>
#include <rackfit/defrag/detail/search/decide.hpp>
#include <rackfit/place/detail/explain.hpp>

namespace rackfit::detail::defrag {

/// ", as job 17 has 3 nodes there and is pinned": the job that must stay and has most of a domain.
[[nodiscard]] inline std::string name_obstacle(const problem& given, const problem_reader& reader,
                                               domain_id domain) {
    const node_range nodes = given.shape->nodes(domain);
    std::string note;
    std::size_t most = 0;
    for (job_number job = 0; job < given.jobs->size(); ++job) {
        const char* const reason = reader.pinned_because(job);
        if (reason == nullptr) continue;
        std::size_t count = 0;
        for (const placement& role : given.jobs->peek_roles(job)) {
            for_each_node(role, [&](node_id node) { count += nodes.contains(node) ? 1U : 0U; });
        }
        if (count <= most) continue;
        most = count;
        note = text(", as ", given.jobs->name(job), " has ", counted(count, "node"), " there and ",
                    reason);
    }
    return note;
}

/// Adds to the refusal of one demand which that is, and what stands in its way.
[[nodiscard]] inline refusal beyond_any_plan(const refusal& alone, const problem& given,
                                             const problem_reader& reader, std::uint32_t number) {
    std::string note = alone.note();
    if (given.demands.size() > 1)
        note += text(note.empty() ? "" : "; ", "that is ", given.is_gang ? "role " : "request ",
                     number);
    if (alone.status() == status::blocked) {
        const auto& nearest = alone.shortfall()->nearest;
        note += text(note.empty() ? "" : ", and ", "no plan can make room",
                     nearest ? name_obstacle(given, reader, nearest->domain) : "");
    }
    return {alone.status(), *alone.shortfall(), std::move(note)};
}

/// The refusal for a demand that does not fit even with everybody displaced, if there is one.
[[nodiscard]] inline std::optional<refusal> refuse_a_demand(const problem& given,
                                                            const problem_reader& reader,
                                                            const meter& whole) {
    choice_problem optimistic{given, optimistic_choice(given.allowed)};
    const state_view& view = optimistic.placing().view();
    meter work = whole.apart(64 * work_per_choice(given));
    for (std::uint32_t number = 0; number < given.demands.size() && work.spend(given.rooms.size());
         ++number) {
        const demand& each = given.demands[number];
        const resolved_role& role = optimistic.placing().roles[number];
        const availability open{view, each.wanted, each.confined_access()};
        if (is_lone_rank(role.rule, role.members)) {
            if (error alone = explain_portion(open); alone.status() == status::impossible)
                return alone;
            continue;
        }
        const allocator source{view, role.rule, *role.usable};
        if (const auto [amount, is_proved] = source.largest(role.rule.need, work);
            amount > 0 || !is_proved) {
            continue;
        }
        return beyond_any_plan(explain(open, source, {}, true, work), given, reader, number);
    }
    return std::nullopt;
}

/// What a plan would take if there were no limits, if one is found.
[[nodiscard]] inline std::optional<std::string> describe_unlimited_plan(
    problem given, const defrag_options& options, meter& work) {
    const std::int64_t limit = std::exchange(given.cost_limit, 0);
    for (occupant& job : given.occupants) {
        given.cost_limit += std::ranges::max(job.cost.values);
        job.quotas.resize(0);
    }
    if (given.job_quotas == 0 && given.cost_limit == limit) return std::nullopt;
    given.quotas.clear();
    given.job_quotas = 0;
    const verdict unlimited = decide(given, options, work);
    if (!unlimited.best) return std::nullopt;
    return text("the goal is out of budget: with no limits, a plan disturbs ",
                counted(unlimited.best->displaced.size(), "job"), " at a cost of ",
                given.cost_of(unlimited.best->displaced));
}

/// For a problem that is proved to have no plan.
[[nodiscard]] inline refusal explain_failure(const problem& given, const problem_reader& reader,
                                             const defrag_options& options, meter& work) {
    if (auto refused = refuse_a_demand(given, reader, work)) return std::move(*refused);
    const choice_problem on_empty{given, {}, cause::selector};

    if (on_empty.solve(&work) == fit::no)
        return error{status::impossible, "the jobs would not fit together on an empty cluster"};
    return error{
        status::blocked,
        describe_unlimited_plan(given, options, work)
            .value_or("no plan reaches the goal and leaves room for the jobs that it moves")};
}

}  // namespace rackfit::detail::defrag
