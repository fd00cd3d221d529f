#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/contest.hpp>
#include <rackfit/repair/detail/making_room.hpp>
#include <rackfit/repair/detail/write_plan.hpp>

namespace rackfit::detail {

/// A draft of the jobs, which may be listed more than once, in order of priority.
template <indexed_occupancy Cluster>
[[nodiscard]] draft<Cluster> admit_jobs(health<Cluster> nodes,
                                        std::vector<const typename Cluster::job_type*> jobs,
                                        bool thorough, rung_set rungs) {
    const auto& table = insider::ledger_of(*nodes.state).jobs();
    std::ranges::sort(jobs, {}, [&](const auto* job) {
        return std::pair{~job->terms.priority, *table.find(job->id)};
    });
    jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
    draft<Cluster> plan{overlay{nodes}, rungs};
    for (const auto* job : jobs) plan.admit(*job, thorough);
    return plan;
}

/// By priority, with borrowers last; then the jobs that need the fewest nodes, and of those the
/// ones with the largest slices or portions, which are the hardest to move.
template <indexed_occupancy Cluster>
[[nodiscard]] wound_order first_order(const draft<Cluster>& plan) {
    wound_order order(plan.wounds.size());
    std::iota(order.begin(), order.end(), 0U);
    if (plan.patients.size() < 2) return order;
    std::vector<std::uint32_t> needs(plan.patients.size());
    for (const wound& each : plan.wounds) needs[each.patient] += each.need();
    std::ranges::sort(order, {}, [&](std::uint32_t at) {
        const wound& hurt = plan.wounds[at];
        const request& wanted = plan.role_of(hurt).request;
        const std::uint32_t share =
            wanted.portion ? wanted.portion->gpus * wanted.portion->gpu_share : unlimited;
        return std::tuple{wanted.borrow,
                          ~plan.job_of(hurt).terms.priority,
                          needs[hurt.patient],
                          ~wanted.slice,
                          ~share,
                          at};
    });
    return order;
}

/// Mends the wounds of `start` in racks that have enough for all, and returns the others. `tried`
/// is the same draft after a pass of mending in place.
template <indexed_occupancy Cluster>
[[nodiscard]] wound_order mend_uncontested(draft<Cluster>& start, const draft<Cluster>& tried,
                                           const wound_order& order) {
    const tree& shape = start.shape();
    node_set short_racks{shape.nodes()};
    for (const wound& each : tried.wounds) {
        if (!each.mended && each.home) short_racks.insert(shape.nodes(*each.home));
    }
    wound_order contested;
    for (const std::uint32_t at : order) {
        wound& hurt = start.wounds[at];
        if (!start.is_open(hurt)) continue;
        if (!hurt.home || short_racks.count(shape.nodes(*hurt.home)) > 0 ||
            !mend_in_place(start, hurt)) {
            contested.push_back(at);
        }
    }
    return contested;
}

/// Slices that have traded nodes wait for each other's strays. Letting all strays go first breaks
/// that circle, but is safe only if every slice that had some is then mended.
template <indexed_occupancy Cluster>
bool trade_strays(draft<Cluster>& plan, const ladder<Cluster>& steps) {
    const auto has_strays = [](const wound& each) {
        return each.strays > 0 && !each.misplaced && !each.mended;
    };
    std::vector<bool> trades(plan.wounds.size());
    std::transform(plan.wounds.begin(), plan.wounds.end(), trades.begin(), has_strays);
    while (std::count(trades.begin(), trades.end(), true) > 1) {
        draft<Cluster> trial = plan;
        for (std::size_t at = 0; at < trades.size(); ++at) {
            if (!trades[at]) continue;
            const wound& hurt = trial.wounds[at];
            for (node_id& rank : trial.ranks_of(hurt)) {
                if (!trial.shape().nodes(*hurt.home).contains(rank))
                    trial.replace(hurt, rank, no_node);
            }
        }
        steps.mend_all_in_place(trial);
        bool is_safe = true;
        for (std::size_t at = 0; at < trades.size(); ++at) {
            if (trades[at] && !trial.wounds[at].mended) is_safe = trades[at] = false;
        }
        if (is_safe) {
            plan = std::move(trial);
            return true;
        }
    }
    return false;
}

/// The last two rungs. The budget is shared evenly among the searches that may be needed.
template <indexed_occupancy Cluster, class Cost>
void make_room_and_shrink(draft<Cluster>& plan, const ladder<Cluster>& steps,
                          const repair_options& options, const Cost& cost, const meter& work) {
    const auto open =
        std::ranges::count_if(plan.wounds, [&](const wound& each) { return plan.is_open(each); });
    if (open > 0) {
        const defrag_options allowed{
            .evict_only = options.evict_only,
            .evict_below = options.evict_below,
            .limits = options.limits,
            .now = options.now.value_or(0),
            .solver = options.solver,
            .budget = {work.left() / (2 * static_cast<std::uint64_t>(open)), options.budget.stop}};
        room_maker{plan.state(), allowed, cost, steps}.serve(plan);
    }
    steps.shrink(plan);
}

/// Improves on `plan`, which is `fresh` after a pass of mending in place. True if every way was
/// tried.
template <indexed_occupancy Cluster, class Cost>
bool climb_further(draft<Cluster>& plan, draft<Cluster> fresh, const wound_order& order,
                   const repair_options& options, const Cost& cost, meter& work) {
    wound_order contested = mend_uncontested(fresh, plan, order);
    meter search_work{work, work.left() / 4};
    contest<Cluster> rivals{std::move(fresh), std::move(contested), search_work};
    const bool is_exhaustive = rivals.search();
    if (options.rungs.contains(rung::defrag)) {
        plan = std::move(rivals.best_unshrunk());
        make_room_and_shrink(plan, ladder<Cluster>{order, true, work}, options, cost, work);
    }
    if (!options.rungs.contains(rung::defrag) || merit_of(plan) < merit_of(rivals.best())) {
        plan = std::move(rivals.best());
    }
    return is_exhaustive;
}

/// A job that is out of shape may still be running, and is the worse for going part of the way. So
/// one that is not whole in `tried`, though a misplaced slice has moved, is anchored in
/// `fresh`. False if there is none.
template <indexed_occupancy Cluster>
bool anchor_half_moved(const draft<Cluster>& tried, draft<Cluster>& fresh) {
    bool any = false;
    for (const wound& each : tried.wounds) {
        const auto& sick = tried.patients[each.patient];
        if (each.mended != rung::move || !each.misplaced || sick.evicted || tried.can_run(sick))
            continue;
        any = fresh.patients[each.patient].is_anchored = true;
    }
    return any;
}

/// Plans the repair of the jobs, which may be listed more than once. \pre The options are valid.
template <indexed_occupancy Cluster, class Cost>
[[nodiscard]] result<basic_repair_plan<typename Cluster::job_id>> plan_for(
    health<Cluster> nodes, const std::vector<const typename Cluster::job_type*>& jobs,
    bool thorough, const repair_options& options, const Cost& cost) {
    nodes.now = options.now;
    meter work{options.budget};
    draft<Cluster> mended = admit_jobs(nodes, jobs, thorough, options.rungs);
    const wound_order order = first_order(mended);
    const ladder<Cluster> steps{order, true, work};
    steps.mend_all_in_place(mended);
    const bool has_traded = thorough && trade_strays(mended, steps);
    if (is_intact(mended)) return write_plan(std::move(mended), true);

    draft<Cluster> fresh = has_traded ? mended : admit_jobs(nodes, jobs, thorough, options.rungs);
    for (;;) {
        draft<Cluster> plan = mended;
        const bool is_exhaustive = climb_further(plan, fresh, order, options, cost, work);
        if (anchor_half_moved(plan, fresh)) continue;
        const bool optimal = (is_exhaustive && !has_traded) || is_intact(plan);
        auto written = write_plan(std::move(plan), optimal);
        written.time = options.now.value_or(0);
        return written;
    }
}

}  // namespace rackfit::detail
