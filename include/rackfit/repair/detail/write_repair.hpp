#pragma once

/// \file
/// Turns a finished draft into a plan.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/entries.hpp>
#include <rackfit/repair/detail/planner.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit::detail {

/// "slice 2 is 1 node short in rack b0/r3; no other rack has room for 16 nodes".
[[nodiscard]] inline std::string explain_slice(const repair_draft& draft,
                                               const slice_draft& slice) {
    const request& wanted = draft.role_of(slice).request;
    const std::string home = slice.home ? draft.view.state().name(*slice.home) : "";
    std::string sentence = text("slice ", slice.slice);
    if (draft.jobs[slice.job].roles.size() > 1) sentence += text(" of role ", slice.role);
    const char* const rank = wanted.portion ? "rank" : "node";
    const bool is_lone_part = wanted.portion && wanted.nodes == 1 && slice.lost > 0;
    if (is_lone_part) {
        sentence = slice.home ? text("its node is lost, and ", home, " has no room for its portion")
                              : "its node is lost";
    } else if (!slice.home) {
        sentence += " has no node left";
    } else if (slice.misplaced) {
        sentence += " lies where the job's rules do not allow it";
    } else {
        sentence += text(" is ", counted(shortage_at_home(draft, slice), rank), " short in ", home);
    }
    const bool is_proved = draft.jobs[slice.job].is_proved;
    if (!wanted.selector.unsupported.empty()) {
        sentence += text("; no node is known to suit it, since ", wanted.selector.unsupported);
    } else if (!is_proved) {
        sentence += "; the search for room ran out of budget";
    } else if (!draft.rungs.contains(rung::move)) {
        sentence += "; moving it is not allowed";
    } else if (is_lone_part) {
        sentence += "; no node elsewhere has room for it";
    } else {
        sentence +=
            text("; no other ", draft.shape().name(slice_level_of(draft.shape(), wanted)),
                 " has room for ", counted(wanted.slice, rank),
                 is_plain(draft.shape(), wanted) && !wanted.spread ? "" : " under the job's rules");
    }
    if (draft.rungs.contains(rung::defrag) && is_proved) {
        sentence += "; moving other jobs would not let the job run";
    }
    if (draft.rungs.contains(rung::shrink)) {
        sentence += wanted.min_nodes ? text("; the job cannot shrink below ", *wanted.min_nodes)
                                     : "; the job cannot shrink";
    }
    return sentence;
}

/// Lets go of the spares that strays have left behind, and gives a slice that has moved those that
/// it lacks, as far as its new rack has free nodes.
inline void settle_spares(repair_draft& draft, const slice_draft& slice) {
    const placement& role = draft.role_of(slice);
    if (slice.strays > 0 && draft.can_run(slice.job)) draft.release_idle_spares(slice);
    if (role.request.spares == 0 || (slice.mended != rung::move && slice.mended != rung::defrag))
        return;
    const domain_id rack = draft.rack_of(slice);
    const auto count_inside = [&](const auto& nodes) {
        return static_cast<std::uint32_t>(std::ranges::count_if(
            nodes, [&](node_id n) { return draft.shape().nodes(rack).contains(n); }));
    };
    const std::uint32_t wanted =
        count_inside(role.nodes) / role.request.slice * role.request.spares;
    add_spares(draft.view, draft.jobs[slice.job].roles, slice.role, draft.access_of(slice.job),
               rack, excess(wanted, count_inside(role.spares)));
}

[[nodiscard]] inline basic_job_repair<job_number> write_repair(const repair_draft& draft,
                                                               std::uint32_t number) {
    const job_draft& mended = draft.jobs[number];
    const role_list& from = draft.reader->roles(mended.number);
    basic_job_repair<job_number> repair{
        .job = mended.number, .from = from, .to = mended.evicted ? from : mended.roles};
    for (const slice_draft& slice : draft.slices_of(number)) {
        repair.slices.push_back(
            {slice.role, slice.slice, mended.evicted ? std::nullopt : slice.mended});
        if (!draft.is_open(slice)) continue;
        repair.slices.back().short_by = shortage_at_home(draft, slice);
        if (repair.status != status::ok) continue;
        repair.status = mended.is_proved ? status::blocked : status::unknown;
        repair.message = explain_slice(draft, slice);
    }
    if (mended.evicted) {
        repair.status = status::blocked;
        repair.message = "it is evicted from a node that it borrowed";
    }
    for (placement& role : repair.to) {  // Closes the gaps that shrinking has left.
        const std::size_t step = role.request.ranks_per_step();
        if (role.request.nodes != role.nodes.size())
            drop_pieces(draft.shape(), role,
                        [&](std::uint32_t piece) { return role.nodes[piece * step] == no_node; });
    }
    return repair;
}

/// Plans the repair of the jobs, which may be listed more than once. `find_slices` gives the damage
/// of one. \pre The options are valid.
template <class>
result<numbered_repair> plan_repair_of(const state_view& view, job_reader& jobs,
                                       std::vector<job_number> damaged, damage_finder find_slices,
                                       const repair_options& options) {
    sort_by(damaged, [&](job_number job) { return ~jobs.terms(job).priority; });
    repair_draft draft{view, &jobs, options.now, options.rungs};
    for (std::set<job_number> seen; const job_number job : damaged) {
        if (seen.insert(job).second) draft.add_job(job, find_slices(view, jobs.roles(job)));
    }
    const auto is_optimal = mend(draft, options);
    if (!is_optimal) return is_optimal.error();
    for (const slice_draft& slice : draft.slices) {
        if (!draft.jobs[slice.job].evicted) settle_spares(draft, slice);
    }
    numbered_repair plan{
        .steps = std::move(draft.steps), .time = options.now, .optimal = *is_optimal};
    for (std::uint32_t job = 0; job < draft.jobs.size(); ++job)
        plan.repairs.push_back(write_repair(draft, job));
    plan.reclaimed_from.reserve(draft.evictions.size());
    for (const job_number borrower : draft.evictions)
        plan.reclaimed_from.push_back({borrower, jobs.roles(borrower), jobs.terms(borrower)});
    if (!jobs.fault()) return jobs.fault().error();
    return plan;
}

}  // namespace rackfit::detail
