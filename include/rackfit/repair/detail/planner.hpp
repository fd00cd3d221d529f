#pragma once

/// \file
/// From damaged jobs to a finished draft.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/search/job_set_search.hpp>
#include <rackfit/repair/detail/search/repair_order_search.hpp>

namespace rackfit::detail {

/// By priority, with borrowers last; then the jobs that need the fewest nodes, and of those the
/// ones with the largest slices or portions, which are the hardest to move. So the tenants of a
/// failed node are packed by best fit decreasing, which is not exact.
[[nodiscard]] inline slice_order first_order(const repair_draft& draft) {
    slice_order order(draft.slices.size());
    std::iota(order.begin(), order.end(), 0U);
    if (draft.jobs.size() < 2) return order;
    std::vector<std::uint32_t> needs(draft.jobs.size());
    for (const slice_draft& each : draft.slices) needs[each.job] += each.need();
    std::ranges::sort(order, {}, [&](std::uint32_t at) {
        const slice_draft& slice = draft.slices[at];
        const request& wanted = draft.role_of(slice).request;
        const std::uint32_t share =
            wanted.portion ? wanted.portion->gpus * wanted.portion->gpu_share : unlimited;
        return std::tuple{wanted.borrow,    ~draft.priority_of(slice.job),
                          needs[slice.job], ~wanted.slice,
                          ~share,           at};
    });
    return order;
}

/// Mends the slices of `start` in racks that have enough for all, and returns the others. `tried`
/// is the same draft after a pass of mending in place.
[[nodiscard]] inline slice_order mend_in_roomy_racks(repair_draft& start, const repair_draft& tried,
                                                     const slice_order& order) {
    const tree& shape = start.shape();
    node_set short_racks{shape.nodes()};
    for (const slice_draft& each : tried.slices) {
        if (!each.mended && each.home) short_racks.insert(shape.nodes(*each.home));
    }
    slice_order competing;
    for (const std::uint32_t at : order) {
        slice_draft& slice = start.slices[at];
        if (!start.is_open(slice)) continue;
        if (!slice.home || short_racks.count(shape.nodes(*slice.home)) > 0 ||
            !mend_in_place(start, slice)) {
            competing.push_back(at);
        }
    }
    return competing;
}

/// Slices that have traded nodes wait for each other's strays. Letting all strays go first breaks
/// that circle, but is safe only if every slice that had some is then mended.
inline bool trade_strays(repair_draft& draft, const ladder& steps) {
    slice_order trading;
    for (const slice_draft& each : draft.slices) {
        if (each.strays > 0 && !each.misplaced && draft.is_open(each))
            trading.push_back(draft.place_of(each));
    }
    while (trading.size() > 1) {
        repair_draft trial = draft;
        for (const std::uint32_t at : trading) {
            for (node_id& rank : trial.ranks_of(trial.slices[at])) {
                if (trial.is_out_of_place(trial.slices[at], rank))
                    trial.replace(trial.slices[at], rank, no_node);
            }
        }
        steps.mend_all_in_place(trial);
        if (std::erase_if(trading, [&](std::uint32_t at) { return !trial.slices[at].mended; }) > 0)
            continue;
        draft = std::move(trial);
        return true;
    }
    return false;
}

/// The last two rungs: first job by job from the best of the search, which disturbs least, and then
/// for any better set of jobs from `start`. It says whether that has proved `draft` the best.
[[nodiscard]] inline result<bool> make_room_and_shrink(repair_draft& draft,
                                                       const repair_draft& start,
                                                       repair_draft unshrunk, const ladder& steps,
                                                       const repair_options& options, meter& work) {
    const defrag_options allowed{.evict_only = options.evict_only,
                                 .evict_below = options.evict_below,
                                 .limits = options.limits,
                                 .now = options.now,
                                 .solver = options.solver,
                                 .budget = {work.left()}};
    room_maker maker{allowed, steps, work};
    maker.serve(unshrunk);
    steps.shrink(unshrunk);
    if (score_of(unshrunk) >= score_of(draft)) draft = std::move(unshrunk);
    const auto open = std::ranges::count_if(
        start.slices, [&](const slice_draft& each) { return start.is_open(each); });
    const fit better = open > 1 && !draft.is_intact()
                           ? job_set_search{start, draft, maker, steps, work}.run()
                           : fit::no;
    if (!maker.fault()) return maker.fault().error();
    for (job_draft& job : draft.jobs) job.is_proved = job.is_proved && better != fit::unknown;
    return better == fit::no && std::ranges::all_of(draft.jobs, &job_draft::is_proved);
}

/// A misplaced job may still be running, and moving only some of its slices would stop it for
/// nothing. Marks each job that `tried` does that to as `must_stay` in `fresh`. False if there is
/// none.
inline bool keep_half_moved_in_place(const repair_draft& tried, repair_draft& fresh) {
    bool any = false;
    for (const slice_draft& each : tried.slices) {
        if (each.mended != rung::move || !each.misplaced || tried.jobs[each.job].evicted ||
            tried.can_run(each.job))
            continue;
        any = fresh.jobs[each.job].must_stay = true;
    }
    return any;
}

/// Serves the slices of a draft as well as it can, and says whether every way was tried. \pre The
/// options are valid.
[[nodiscard]] inline result<bool> mend(repair_draft& draft, const repair_options& options) {
    meter work{options.budget};
    const slice_order order = first_order(draft);
    const ladder steps{order, true, work};
    repair_draft in_place = draft;
    steps.mend_all_in_place(in_place);
    const bool has_traded = trade_strays(in_place, steps);
    if (in_place.is_intact()) {
        draft = std::move(in_place);
        return true;
    }
    for (repair_draft fresh = has_traded ? in_place : std::move(draft);;) {
        repair_draft start = fresh;
        slice_order competing = mend_in_roomy_racks(start, in_place, order);
        meter search_work{work, work.left() / 4};
        repair_order_search search{start, std::move(competing), search_work};
        bool is_exhaustive = search.run();
        draft = std::move(search.best());
        if (options.rungs.contains(rung::defrag) && !draft.is_intact()) {
            const auto is_proved = make_room_and_shrink(
                draft, start, std::move(search.best_unshrunk()), steps, options, work);
            if (!is_proved) return is_proved.error();
            is_exhaustive = is_exhaustive && *is_proved;
        }
        if (!keep_half_moved_in_place(draft, fresh))
            return (is_exhaustive && !has_traded) || draft.is_intact();
    }
}

}  // namespace rackfit::detail
