#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/sequence.hpp>
#include <rackfit/defrag/detail/settle.hpp>
#include <rackfit/defrag/detail/survey.hpp>
#include <rackfit/defrag/solver.hpp>

namespace rackfit::detail::defrag {

/// What the solvers made of a problem.
struct verdict {
    std::optional<choice> lifted{};
    std::int64_t bound = 0;
    bool is_proved = true;  ///< That the choice is the cheapest, or that there is none.
};

/// Whether the demands cannot be met even if everybody is lifted. It takes one pass.
[[nodiscard]] inline bool is_hopeless(search& shared) {
    const problem& given = shared.given();
    const budget allowed{work_per_choice(given)};
    meter work{allowed};
    const census kindest = kindest_census(given, given.allowed);
    std::vector<filling> fillings;
    if (!fit_greedily(kindest, fillings) &&
        (!may_fit(kindest) || cut_finder{kindest, work}.find())) {
        return true;
    }
    const auto is_plain_demand = [](const demand& each) {
        return is_plain(each.wanted) && !each.wanted.spread && !each.wanted.borrow &&
               !each.selected;
    };
    const auto may_stay = [](action_set may) { return may.has(action::stay); };
    if (std::ranges::all_of(given.demands, is_plain_demand) &&
        std::ranges::all_of(given.allowed, may_stay) &&
        given.bin_level == given.shape->slice_level() && given.fences.empty()) {
        return false;  // The counts have told all.
    }
    return shared.fits(kindest_choice(given.allowed), work) == fit::no;
}

/// The same problem with a cost of 1 for each job, and the limit on moves as its limit on cost. A
/// bound is far better at showing that a cost is out of reach than that a quota is.
[[nodiscard]] inline problem counting_moves(problem given) {
    std::int64_t total = 0;
    for (occupant& job : given.occupants) {
        const std::int64_t moves = std::ranges::count(job.quotas, 0U);
        job.quotas.erase(std::ranges::remove(job.quotas, 0U).begin(), job.quotas.end());
        job.cost = {{0, moves, moves}};
        total += moves;
    }
    given.cost_limit = std::min<std::int64_t>(total, given.quotas[0]);
    return given;
}

inline void run_solver(search& shared, const defrag_options& options) {
    options.solver ? options.solver(shared) : solve_by_default(shared);
}

/// Runs the caller's solver. `known` is a choice to start from.
[[nodiscard]] inline verdict solve(const problem& given, const defrag_options& options, meter& work,
                                   seek wanted, const choice& known) {
    search shared{given, work, wanted};
    if (is_hopeless(shared)) return {};
    // What follows the solver must not depend on how much of the budget it left.
    const budget allowed{64 * work_per_choice(given)};
    meter aside{allowed};
    const auto may_stay = [](action_set may) { return may.has(action::stay); };
    if (!known.empty() || std::ranges::all_of(given.allowed, may_stay))
        shared.propose(known, aside);
    if (options.limits.moves && !given.quotas.empty() && !shared.best()) {
        const problem by_count = counting_moves(given);
        meter share{work, work.left() / 2};
        search fewest{by_count, share, seek::any};
        run_solver(fewest, options);
        if (!fewest.best() && fewest.is_closed()) return {};
        if (fewest.best()) shared.propose(*fewest.best(), aside);
    }
    run_solver(shared, options);
    if (!shared.best() || wanted == seek::any) return {shared.best(), 0, shared.is_closed()};

    const auto is_suspect = [&](lift each) {
        return !shared.is_closed() || given.occupants[each.occupant].cost[each.what] == 0;
    };
    choice lifted = trimmed(shared, *shared.best(), is_suspect, aside);
    const bool is_proved = given.cost_of(lifted) == shared.bound();
    return {std::move(lifted), shared.bound(), is_proved};
}

/// The same problem for choices that cost at most `limit`, with no cost needlessly far above it.
[[nodiscard]] inline problem capped_at(problem given, std::int64_t limit) {
    given.cost_limit = limit;
    for (occupant& job : given.occupants) {
        for (std::int64_t& cost : job.cost.values) cost = std::min(cost, limit + 1);
    }
    return given;
}

/// `solve`, even if a few vast costs would round the prices of all others to nothing: any plan
/// shows which jobs are too dear to matter, and their costs are then capped.
[[nodiscard]] inline verdict decide(const problem& given, const defrag_options& options,
                                    meter& work, seek wanted = seek::cheapest,
                                    const choice& known = {}) {
    if (wanted == seek::any || !price_scale{given}.is_coarse())
        return solve(given, options, work, wanted, known);
    meter share{work, work.left() / 2};
    verdict first = solve(given, options, share, seek::any, known);
    if (!first.lifted && first.is_proved) return first;
    const std::int64_t limit = first.lifted ? given.cost_of(*first.lifted) : given.cost_limit;
    return solve(capped_at(given, limit), options, work, wanted, first.lifted.value_or(known));
}

/// Makes the plan for a choice. Nothing if the limit on an owner's jobs at once allows no order.
template <job_occupancy State>
[[nodiscard]] std::optional<basic_defrag_plan<typename State::job_id>> write_plan(
    survey<State>& seen, const verdict& decided, const defrag_options& options) {
    const problem& given = seen.given();
    settlement settled = settler{given, *decided.lifted}.run();
    std::vector<change> changes;
    std::vector<std::pair<const typename State::job_id*, std::int64_t>> payers;
    std::list<role_list> tenant_roles;
    std::map<std::string_view, std::uint32_t> owners;
    for (std::size_t at = 0; at < settled.roles.size(); ++at) {
        const auto [occupant, what] = (*decided.lifted)[at];
        const auto members = seen.members(occupant);
        for (std::size_t number = 0; number < members.size(); ++number) {
            const auto& job = *members[number].job;
            const role_list* to = &settled.roles[at];
            if (members.size() > 1 && !to->empty())
                to = &tenant_roles.emplace_back(role_list{(*to)[number]});
            if (*to == job.roles) continue;
            payers.emplace_back(&job.id, members[number].cost[what]);
            changes.push_back({&job.roles, to, job.size(), {}, seen.is_stopped(job)});
            if (options.limits.per_owner_at_once && !job.terms.owner.empty()) {
                changes.back().owner =
                    owners.try_emplace(job.terms.owner, size32(owners)).first->second;
            }
        }
    }
    const auto order =
        sequencer{*given.shape, changes, options.limits.per_owner_at_once.value_or(0)}.run();
    if (!order) return std::nullopt;

    basic_defrag_plan<typename State::job_id> made{.placements = std::move(settled.placements),
                                                   .is_gang = given.is_gang,
                                                   .lower_bound = decided.bound,
                                                   .time = options.now};
    for (const auto& payer : payers) made.cost += payer.second;
    made.optimal = made.cost == made.lower_bound;
    made.steps.reserve(order->size());
    std::vector<bool> has_stopped(changes.size());
    for (const scheduled& each : *order) {
        const auto [id, cost] = payers[each.change];
        const role_list& from = *changes[each.change].from;
        const role_list& to = *changes[each.change].to;
        const bool is_second = has_stopped[each.change];
        made.steps.push_back({.kind = each.kind,
                              .job = *id,
                              .from = is_second ? halfway(from, to) : from,
                              .to = each.kind == step_kind::stop ? halfway(from, to) : to,
                              .cost = is_second ? 0 : cost,
                              .after = each.after,
                              .wave = each.wave});
        has_stopped[each.change] = true;
    }
    return made;
}

}  // namespace rackfit::detail::defrag
