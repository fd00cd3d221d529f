#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/search/portfolio.hpp>
#include <rackfit/defrag/options.hpp>
#include <rackfit/defrag/solver.hpp>

namespace rackfit::detail::defrag {

/// What the solvers made of a problem.
struct verdict {
    std::optional<solution> best{};
    std::int64_t bound = 0;
    bool is_proved = true;  ///< That the choice is the cheapest, or that there is none.
};

/// Whether the ranks of the demands, and of all the jobs that cannot be evicted, cannot be packed
/// on the nodes. A job that may stay counts only if staying would be one way to move it.
[[nodiscard]] inline bool lacks_room_for_tenants(const problem& given, meter& work) {
    choice everybody = optimistic_choice(given.allowed);
    for (auto& [number, what] : everybody)
        what = given.allowed[number].has(action::evict) ? action::evict : action::move;
    choice_problem moved{given, everybody};
    std::vector<resolved_role>& roles = moved.placing().roles;
    auto next = roles.begin() + std::ssize(given.demands);
    for (const auto [number, what] : everybody) {
        for (std::size_t at = 0; what == action::move && at < given.roles_of(number).size();
             ++at, ++next) {
            const placement& role = given.roles_of(number)[at];
            const auto can_keep = [&](node_id node) {
                return node != no_node && next->usable->contains(node);
            };
            const bool counts = !role.request.borrow && std::ranges::all_of(role.nodes, can_keep);
            next->rule = {.need = counts ? size32(role.nodes) : 0,
                          .portion = role.request.portion,
                          .per_node = max_nodes};
        }
    }
    std::vector<std::uint32_t> numbers(roles.size());
    std::iota(numbers.begin(), numbers.end(), 0U);
    const search_space space{moved.placing()};
    const joint_draft draft{space, roles};
    return rank_packing{draft, numbers}.solve(work) == fit::no;
}

/// Whether the demands cannot be met even if everybody is displaced. It takes one pass.
[[nodiscard]] inline bool is_infeasible(search& shared) {
    const problem& given = shared.given();
    meter work = shared.work().apart(work_per_choice(given));
    const size_counts optimistic = optimistic_counts(given, given.allowed);
    std::vector<filling> fillings;
    if (!fit_by_best_fit(optimistic, fillings) &&
        (!may_fit(optimistic) || cut_finder{optimistic, work}.find())) {
        return true;
    }
    if (!given.shared.empty() && !given.is_direct) {
        meter share{work, work.left() / 2};
        if (lacks_room_for_tenants(given, share)) return true;
    }
    const auto is_plain_demand = [&](const demand& each) {
        return is_plain(*given.shape, each.wanted) && !each.wanted.spread && !each.wanted.borrow &&
               !each.region;
    };
    const auto may_stay = [](action_set may) { return may.has(action::stay); };
    if (std::ranges::all_of(given.demands, is_plain_demand) &&
        std::ranges::all_of(given.allowed, may_stay) &&
        given.bin_level == given.shape->slice_level() && given.is_uniform) {
        return false;  // The counts have told all.
    }
    return shared.fits(optimistic_choice(given.allowed), work) == fit::no;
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
    if (shared.is_closed()) return;
    defrag_search face{shared};
    options.solver ? options.solver(face) : portfolio{shared}.run();
}

/// Runs the caller's solver. `known` is a choice to start from.
[[nodiscard]] inline verdict run_search(const problem& given, const defrag_options& options,
                                        meter& work, seek wanted, const solution& known) {
    search shared{given, work, wanted};
    if (is_infeasible(shared)) return {};
    const auto may_stay = [](action_set may) { return may.has(action::stay); };
    if (!known.displaced.empty() || std::ranges::all_of(given.allowed, may_stay))
        shared.propose(known, work);
    if (options.limits.moves && given.job_quotas > 0 && !shared.best()) {
        const problem by_count = counting_moves(given);
        meter share{work, 32 * work_per_choice(given)};
        search fewest{by_count, share, seek::any};
        run_solver(fewest, options);
        if (!fewest.best() && fewest.is_closed()) return {};
        if (fewest.best()) shared.propose(*fewest.best(), work);
    }
    run_solver(shared, options);
    if (!shared.best() || wanted == seek::any)
        return {shared.best(), shared.bound(), shared.is_closed()};
    solution best = *shared.best();
    if (best.guide.empty()) {
        // A host's solver may have left anything to spare; the default one, only what is free. How
        // much of the budget it left must not matter.
        const auto is_suspect = [&](displacement each) {
            return (options.solver && !shared.is_closed()) ||
                   given.occupants[each.occupant].cost[each.what] == 0;
        };
        meter aside = work.apart(64 * work_per_choice(given));
        best.displaced = trimmed(shared, std::move(best.displaced), is_suspect, aside);
    }
    const bool is_proved = given.cost_of(best.displaced) == shared.bound();
    return {std::move(best), shared.bound(), is_proved};
}

/// The same problem for choices that cost at most `limit`, with no cost needlessly far above it.
[[nodiscard]] inline problem capped_at(problem given, std::int64_t limit) {
    given.cost_limit = limit;
    for (occupant& job : given.occupants) {
        for (std::int64_t& cost : job.cost.values) cost = std::min(cost, limit + 1);
    }
    return given;
}

/// `run_search`, even if a few vast costs would round the prices of all others to nothing: any plan
/// shows which jobs are too dear to matter, and their costs are then capped.
[[nodiscard]] inline verdict decide(const problem& given, const defrag_options& options,
                                    meter& work, seek wanted = seek::cheapest,
                                    const solution& known = {}) {
    if (wanted == seek::any || !price_scale{given}.is_coarse())
        return run_search(given, options, work, wanted, known);
    verdict first = run_search(given, options, work, seek::any, known);
    if (!first.best) return first;
    return run_search(capped_at(given, given.cost_of(first.best->displaced)), options, work, wanted,
                      *first.best);
}

}  // namespace rackfit::detail::defrag
