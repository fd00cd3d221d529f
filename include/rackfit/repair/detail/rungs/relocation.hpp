#pragma once

/// \file
/// The rung that moves slices, under their job's rules and with the least added span.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include <rackfit/repair/detail/rungs/move_demands.hpp>
#include <rackfit/repair/detail/rungs/nodes_beside.hpp>
#include <rackfit/rules/solve.hpp>

namespace rackfit::detail {

/// `solve`, with some work allowed even once the budget is spent: every slice is offered a move.
[[nodiscard]] inline fit solve_with_least_work(const placement_problem& problem, meter& work,
                                               std::vector<assignment>& found) {
    const budget least{.work = 100'000 +
                               256 * (problem.roles.size() + problem.shape().leaves().size())};
    const bool is_ample = work.left() / 4 > least.work;
    meter share = is_ample ? meter{work, work.left() / 4} : meter{least};
    const fit verdict = solve(problem, share, &found);
    if (verdict == fit::yes) apply_policy(problem, found, share);
    if (!is_ample) work.spend(least.work - share.left());
    return verdict;
}

/// Whether a move also asks for spares beside the slices, and whether it may use the spares that
/// the job has elsewhere.
enum class move_terms : std::uint8_t { with_new_spares, ranks_only, onto_own_spares };

/// Makes all the moves, or none. `avoided` may be null.
inline bool make_move(repair_draft& draft, const bonded_move& moves, move_terms terms,
                      const node_set* avoided, meter& work) {
    job_draft& job = draft.jobs[moves.front().job];
    // A portion cannot be offered as a node, so then the moves are planned with their slices gone.
    std::optional<repair_draft> vacated;
    if (std::ranges::any_of(moves, [&](const slice_move& move) {
            return job.roles[move.role].request.portion.has_value();
        }))
        vacate(vacated.emplace(draft), moves);
    const repair_draft& start = vacated ? *vacated : draft;

    std::vector<node_id> offered;
    for (const slice_move& move : moves) {
        const placement& role = job.roles[move.role];
        if (move.slices.size() == 1 && !vacated)
            std::ranges::copy(role.slice(draft.slices[move.slices.front()].slice),
                              std::back_inserter(offered));
        if (terms == move_terms::onto_own_spares)
            std::ranges::copy(role.spares, std::back_inserter(offered));
    }
    const auto is_offered = [&](node_id node) { return std::ranges::count(offered, node) > 0; };

    std::vector<defrag::demand> demands =
        demands_of(draft, moves, terms == move_terms::with_new_spares,
                   start.jobs[moves.front().job].roles, offered);
    placement_problem problem{start.view};
    for (std::size_t at = 0; at < moves.size(); ++at) {
        defrag::demand& each = demands[at];
        if (avoided != nullptr) *each.region -= *avoided;
        // A spare that stays counts in an inner limit, so it cannot be offered as if it had left.
        if (!has_inner_limit(draft.shape(), each.wanted))
            std::erase_if(each.role.members, is_offered);
        problem.add(each.role, each.wanted, each.confined_access());
    }
    for (std::size_t at = moves.size(); at < demands.size(); ++at)
        problem.roles.push_back(demands[at].role);

    std::vector<assignment> found;
    const fit verdict = solve_with_least_work(problem, work, found);
    job.is_proved = job.is_proved && verdict != fit::unknown;
    if (verdict != fit::yes) return false;
    std::vector<placement> placed;
    placed.reserve(moves.size());
    for (std::size_t at = 0; at < moves.size(); ++at)
        placed.push_back(
            extended(draft.shape(), {demands[at].wanted}, demands[at].role.rule, found[at]));
    fill_moves(draft, moves, vacate(draft, moves), placed, rung::move);
    return true;
}

/// Moves an open slice, with any that must go with it. With `keeps_together` it looks first for
/// room for spares too, and keeps a job's lost slices together; that is better for the job, but may
/// leave less for others. The job's spares in other racks are the last resort.
inline bool relocate(repair_draft& draft, std::uint32_t slice, bool keeps_together, meter& work,
                     const node_set* avoided = nullptr) {
    const job_draft& job = draft.jobs[draft.slices[slice].job];
    return !job.must_stay && try_moves(draft, slice, keeps_together, [&](const bonded_move& moves) {
        const auto wants_spares = [&](const slice_move& each) {
            return job.roles[each.role].request.spares > 0;
        };
        const auto has_spares = [&](const slice_move& each) {
            return !job.roles[each.role].spares.empty();
        };
        const auto make = [&](move_terms terms) {
            return make_move(draft, moves, terms, avoided, work);
        };
        return (keeps_together && std::ranges::any_of(moves, wants_spares) &&
                make(move_terms::with_new_spares)) ||
               make(move_terms::ranks_only) ||
               (draft.rungs.contains(rung::spare) && std::ranges::any_of(moves, has_spares) &&
                make(move_terms::onto_own_spares));
    });
}

}  // namespace rackfit::detail
