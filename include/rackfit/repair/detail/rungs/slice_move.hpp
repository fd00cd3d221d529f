#pragma once

/// \file
/// Which slices move together. A slice moves alone where it can; but the first of a group, of a
/// role with a limit on its span, or of a bond decides where the others must go, so those are
/// placed as one.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/repair_draft.hpp>

namespace rackfit::detail {

/// Open slices of one role, which are placed as one request.
struct slice_move {
    std::uint32_t job = 0;
    std::uint32_t role = 0;
    std::size_t depth = 0;  ///< They make whole groups at this many group levels, narrowest first.
    slice_order slices{};   ///< In ascending order.

    [[nodiscard]] bool has(std::uint32_t slice) const noexcept {
        return std::ranges::binary_search(slices, slice);
    }
};

/// Moves of one job, each of another role, in ascending order.
using bonded_move = std::vector<slice_move>;

[[nodiscard]] inline std::uint32_t slices_at_depth(const request& wanted, std::size_t depth) {
    return depth == 0 ? 1 : wanted.groups[depth - 1].nodes / wanted.slice;
}

/// The slice's group at that depth, if all of it is open; else nothing.
[[nodiscard]] inline slice_move whole_group(const repair_draft& draft, const slice_draft& slice,
                                            std::size_t depth) {
    const std::uint32_t count = slices_at_depth(draft.role_of(slice).request, depth);
    const std::uint32_t first = round_down(slice.slice, count);
    slice_move group{slice.job, slice.role, depth};
    for (const slice_draft& each : draft.slices_of(slice.job, slice.role, first, first + count)) {
        if (draft.is_open(each)) group.slices.push_back(draft.place_of(each));
    }
    if (group.slices.size() < count) group.slices.clear();
    return group;
}

/// All the widest groups of a role that are wholly open. Where nothing couples them, slices with
/// survivors are left out unless asked for: one that moves may free the nodes that let another
/// stay.
[[nodiscard]] inline slice_move whole_groups(const repair_draft& draft, std::uint32_t job,
                                             std::uint32_t role, bool with_survivors = false) {
    const request& wanted = draft.jobs[job].roles[role].request;
    slice_move all{job, role, wanted.groups.size()};
    for (const slice_draft& each : draft.slices_of(job, role)) {
        if (each.slice % slices_at_depth(wanted, all.depth) != 0 ||
            (!with_survivors && !is_coupled(wanted) && each.lost < wanted.slice))
            continue;
        std::ranges::copy(whole_group(draft, each, all.depth).slices,
                          std::back_inserter(all.slices));
    }
    return all;
}

/// Those of all the roles that have a bond of this number.
[[nodiscard]] inline bonded_move whole_bond(const repair_draft& draft, std::uint32_t job,
                                            std::uint32_t number) {
    bonded_move all;
    for (std::uint32_t role = 0; role < draft.jobs[job].roles.size(); ++role) {
        if (std::ranges::count(draft.jobs[job].roles[role].request.bonds, number, &bond::number) ==
            0)
            continue;
        if (slice_move move = whole_groups(draft, job, role); !move.slices.empty())
            all.push_back(std::move(move));
    }
    return all;
}

/// Those of all the job's roles.
[[nodiscard]] inline bonded_move open_slices(const repair_draft& draft, std::uint32_t job) {
    bonded_move all;
    for (std::uint32_t role = 0; role < draft.jobs[job].roles.size(); ++role) {
        if (slice_move move = whole_groups(draft, job, role, true); !move.slices.empty())
            all.push_back(std::move(move));
    }
    return all;
}

/// Offers an open slice the moves that it could be part of, the largest first, until `attempt`
/// takes one. `jointly` adds that of all the role's lost slices even if nothing couples them, which
/// keeps them close.
template <std::predicate<const bonded_move&> Attempt>
bool try_moves(repair_draft& draft, std::uint32_t at, bool jointly, Attempt attempt) {
    const slice_draft slice = draft.slices[at];
    const request wanted = draft.role_of(slice).request;
    for (const bond& each : wanted.bonds) {
        if (draft.tried_bonds.contains({slice.job, each.number})) continue;
        const bonded_move all = whole_bond(draft, slice.job, each.number);
        if (all.size() < 2 ||
            std::ranges::none_of(all, [&](const slice_move& move) { return move.has(at); }))
            continue;
        if (attempt(all)) return true;
        draft.tried_bonds.emplace(slice.job, each.number);
    }
    if ((jointly || is_coupled(wanted)) && !slice.tried_jointly) {
        const slice_move all = whole_groups(draft, slice.job, slice.role);
        if (all.slices.size() > slices_at_depth(wanted, all.depth) && all.has(at)) {
            if (attempt(bonded_move{all})) return true;
            for (const std::uint32_t each : all.slices) draft.slices[each].tried_jointly = true;
        }
    }
    for (std::size_t depth = wanted.groups.size() + 1; depth-- > 0;) {
        const slice_move group = whole_group(draft, slice, depth);
        if (!group.slices.empty() && attempt(bonded_move{group})) return true;
    }
    return false;
}

/// Takes the slices off their nodes, and returns those, rank by rank.
inline std::vector<node_id> vacate(repair_draft& draft, const bonded_move& moves) {
    std::vector<node_id> old;
    for (const slice_move& move : moves) {
        for (const std::uint32_t at : move.slices) {
            for (node_id& rank : draft.ranks_of(draft.slices[at])) {
                old.push_back(rank);
                draft.replace(draft.slices[at], rank, no_node);
            }
        }
    }
    return old;
}

/// Gives a vacated slice the nodes of slice `number` of `found`. Of the nodes that it had `before`,
/// a whole one that is among them keeps its rank.
inline void fill_slice(repair_draft& draft, const slice_draft& slice,
                       std::span<const node_id> before, const placement& found,
                       std::uint32_t number) {
    const auto ranks = draft.ranks_of(slice);
    std::vector<node_id> fresh(found.slice(number).begin(), found.slice(number).end());
    for (std::size_t rank = 0; !found.request.portion && rank < ranks.size(); ++rank) {
        if (std::erase(fresh, before[rank]) > 0) draft.replace(slice, ranks[rank], before[rank]);
    }
    for (std::size_t next = 0; node_id & rank : ranks) {
        if (rank != no_node) continue;
        draft.replace(slice, rank, fresh[next], found.gpus_of(number * ranks.size() + next));
        ++next;
    }
}

/// Gives the vacated slices of each move, whose nodes were `old`, those that were `found` for it.
inline void fill_moves(repair_draft& draft, const bonded_move& moves, std::span<const node_id> old,
                       std::span<const placement> found, rung by) {
    for (const slice_move& move : moves)
        draft.release_idle_spares(draft.slices[move.slices.front()]);
    std::span<const node_id> before = old;
    for (std::size_t at = 0; at < moves.size(); ++at) {
        for (std::uint32_t number = 0; number < moves[at].slices.size(); ++number) {
            slice_draft& slice = draft.slices[moves[at].slices[number]];
            fill_slice(draft, slice, before, found[at], number);
            before = before.subspan(found[at].request.slice);
            slice.mended = by;
        }
        placement& role = draft.jobs[moves[at].job].roles[moves[at].role];
        draft.view.set_claim(role, node_flag::spare, found[at].spares, true);
        std::ranges::copy(found[at].spares, std::back_inserter(role.spares));
    }
}

}  // namespace rackfit::detail
