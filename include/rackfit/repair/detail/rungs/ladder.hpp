#pragma once

/// \file
/// Takes slices up the rungs, in a given order.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/rungs/in_place.hpp>
#include <rackfit/repair/detail/rungs/relocation.hpp>

namespace rackfit::detail {

/// Serves the slices of a draft greedily. Whatever can be mended in place is, before any move, and
/// again whenever a move frees nodes.
class ladder {
public:
    /// `order` and `work` must outlive it. See `relocate` for `keeps_together`.
    ladder(std::span<const std::uint32_t> order, bool keeps_together, meter& work) noexcept
        : order_{order}, keeps_together_{keeps_together}, work_{&work} {}

    /// The rungs as far as `move`, until no open slice can use any.
    void climb(repair_draft& draft) const {
        mend_all_in_place(draft);
        for (bool again = draft.rungs.contains(rung::move); again;) {
            again = false;
            draft.forget_attempts();
            for (const std::uint32_t at : order_) {
                if (draft.is_open(draft.slices[at]) && relocate(draft, at, keeps_together_, *work_))
                    again = may_have_made_room(draft, draft.slices[at]) || again;
            }
        }
    }

    void mend_all_in_place(repair_draft& draft) const {
        for (const std::uint32_t at : order_) {
            if (draft.is_open(draft.slices[at])) mend_in_place(draft, draft.slices[at]);
        }
        use_freed_nodes(draft);
    }

    /// The last rung. A job shrinks only if it can then run, and by one piece at a time, since what
    /// one frees may mend another.
    void shrink(repair_draft& draft) const {
        for (bool again = draft.rungs.contains(rung::shrink); again;) {
            again = false;
            for (std::uint32_t job = 0; job < draft.jobs.size(); ++job) {
                if (worst_droppable(draft, job) == nullptr) continue;
                repair_draft trial = draft;
                while (const slice_draft* worst = worst_droppable(trial, job)) {
                    drop_piece(trial, *worst);
                    if (may_have_made_room(trial, *worst) && !work_->spent()) climb(trial);
                }
                const auto keeps_balance = [&](const placement& role) {
                    return is_balanced(draft.shape(), role);
                };
                if (!trial.can_run(job) ||
                    !std::ranges::all_of(trial.jobs[job].roles, keeps_balance))
                    continue;
                draft = std::move(trial);
                again = true;
            }
        }
    }

private:
    /// A slice that leaves frees nodes, and can also make room under its job's own rules.
    bool may_have_made_room(repair_draft& draft, const slice_draft& left) const {
        const request& wanted = draft.role_of(left).request;
        return use_freed_nodes(draft) || is_coupled(wanted) || wanted.spread;
    }

    /// False if none were freed.
    bool use_freed_nodes(repair_draft& draft) const {
        const bool any = !draft.freed.empty();
        while (!draft.freed.empty()) {
            std::vector<node_id> freed = std::exchange(draft.freed, {});
            std::ranges::sort(freed);
            for (const std::uint32_t at : order_) {
                slice_draft& slice = draft.slices[at];
                if (!draft.is_open(slice) || !slice.home) continue;
                const node_range home = draft.shape().nodes(*slice.home);
                const auto next = std::ranges::lower_bound(freed, home[0]);
                if (next != freed.end() && home.contains(*next)) mend_in_place(draft, slice);
            }
        }
        return any;
    }

    /// Of the job's open slices in roles that may still shrink, the last that needs most, or null.
    static const slice_draft* worst_droppable(const repair_draft& draft, std::uint32_t job) {
        const slice_draft* worst = nullptr;
        for (const slice_draft& each : draft.slices_of(job)) {
            const request& wanted = draft.role_of(each).request;
            if (draft.is_open(each) && wanted.min_nodes &&
                wanted.nodes - wanted.ranks_per_step() >= *wanted.min_nodes &&
                (worst == nullptr || each.need() >= worst->need())) {
                worst = &each;
            }
        }
        return worst;
    }

    /// Its ranks stay, vacant, until the plan is written out, so that slices keep their numbers.
    static void drop_piece(repair_draft& draft, const slice_draft& slice) {
        placement& role = draft.role_of(slice);
        const std::uint32_t step = role.request.ranks_per_step();
        const std::uint32_t count = step / role.request.slice;
        const std::uint32_t first = round_down(slice.slice, count);
        for (node_id& rank :
             std::span{role.nodes}.subspan(std::size_t{first} * role.request.slice, step)) {
            draft.replace(slice, rank, no_node);
        }
        for (const slice_draft& each : draft.slices_of(slice.job, slice.role, first, first + count))
            draft.slices[draft.place_of(each)].mended = rung::shrink;
        role.request.nodes -= step;
        draft.release_idle_spares(slice);
    }

    std::span<const std::uint32_t> order_;
    bool keeps_together_;
    meter* work_;
};

}  // namespace rackfit::detail
