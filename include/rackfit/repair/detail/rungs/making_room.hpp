#pragma once

/// \file
/// The rung that moves sound jobs: the defragmenter, run on the view of a draft.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/plan_for.hpp>
#include <rackfit/repair/detail/rungs/ladder.hpp>

namespace rackfit::detail {

class room_maker {
public:
    /// All must outlive it.
    room_maker(const defrag_options& options, const ladder& steps, meter& work)
        : options_{&options}, ladder_{&steps}, work_{&work} {}

    [[nodiscard]] const result<>& fault() const noexcept { return fault_; }

    /// Takes the jobs in order of priority, and disturbs nobody for one that still could not run.
    /// The work is shared evenly among the searches that may be needed.
    void serve(repair_draft& draft) {
        const auto open = std::ranges::count_if(
            draft.slices, [&](const slice_draft& each) { return draft.is_open(each); });
        share_ = work_->left() / (2 * static_cast<std::uint64_t>(open) + 1);
        for (std::uint32_t job = 0; job < draft.jobs.size() && fault_; ++job) {
            if (draft.jobs[job].evicted || draft.can_run(job)) continue;
            is_proved_ = true;
            std::optional<repair_draft> mended = with_room_for(draft, job);
            if (!mended) {
                repair_draft afresh = draft;
                if (reopen_moves(afresh, job)) mended = with_room_for(std::move(afresh), job);
            }
            if (mended) {
                draft = std::move(*mended);
            } else {
                draft.jobs[job].is_proved = is_proved_;
            }
        }
    }

    /// Makes room for the open slices of all these jobs by one plan, in which any slice may go
    /// anywhere. The draft changes only on `yes`; a slice whose group stays in part is still open
    /// then.
    fit serve_together(repair_draft& draft, std::span<const std::uint32_t> jobs) {
        repair_draft vacated = draft;
        std::vector<bonded_move> moves;
        for (const std::uint32_t job : jobs) {
            if (bonded_move all = open_slices(draft, job); !all.empty())
                vacate(vacated, moves.emplace_back(std::move(all)));
        }
        if (moves.empty()) return fit::yes;
        std::vector<defrag::demand> demands;
        std::vector<std::size_t> firsts;
        for (const bonded_move& each : moves) {
            firsts.push_back(demands.size());
            for (defrag::demand& role :
                 demands_of(draft, each, false, vacated.jobs[each.front().job].roles, {}))
                demands.emplace_back(std::move(role)).role.job = size32(firsts) - 1;
        }
        is_proved_ = true;
        share_ = work_->left() / 4;
        const auto room = search(draft, vacated.view, std::move(demands));
        if (!room) return is_proved_ ? fit::no : fit::unknown;
        enter(draft, *room, [&] {
            std::vector<std::vector<node_id>> old(moves.size());
            for (std::size_t at = 0; at < moves.size(); ++at) old[at] = vacate(draft, moves[at]);
            for (std::size_t at = 0; at < moves.size(); ++at)
                fill_moves(draft, moves[at], old[at],
                           std::span{room->placements}.subspan(firsts[at]),
                           room->steps.empty() ? rung::move : rung::defrag);
        });
        return fit::yes;
    }

private:
    /// A draft in which a slice is mended, and what the moves cost.
    struct option {
        repair_draft draft;
        std::int64_t cost;
    };

    /// The draft with room made for the job's slices, if it can then run.
    std::optional<repair_draft> with_room_for(repair_draft trial, std::uint32_t job) {
        trial.forget_attempts();
        const std::uint32_t first = trial.jobs[job].first_slice;
        for (std::uint32_t at = first; at < first + trial.jobs[job].slice_count; ++at) {
            if (trial.is_open(trial.slices[at]) && make_room(trial, at)) {
                ladder_->climb(trial);
                trial.forget_attempts();
            }
        }
        repair_draft finished = trial;
        ladder_->shrink(finished);
        return finished.can_run(job) ? std::optional{std::move(trial)} : std::nullopt;
    }

    /// A slice that has moved alone may have tied the rest to a domain in which no room can be
    /// made. It has not started there, so it can move again with them. False if there is none.
    static bool reopen_moves(repair_draft& draft, std::uint32_t job) {
        bool any = false;
        for (slice_draft& slice : draft.slices) {
            if (slice.job != job || slice.mended != rung::move ||
                !is_coupled(draft.role_of(slice).request))
                continue;
            slice.mended.reset();
            slice.home = draft.rack_of(slice);
            slice.misplaced = any = true;
        }
        return any;
    }

    /// Room in the slice's own rack or in another, whichever costs the other jobs less.
    bool make_room(repair_draft& draft, std::uint32_t at) {
        std::optional<option> best = room_at_home(draft, at);
        if (!best || best->cost > 0) {
            try_moves(draft, at, false, [&](const bonded_move& moves) {
                auto other = room_elsewhere(draft, moves);
                const bool is_found = other.has_value();
                if (is_found && (!best || other->cost < best->cost)) best = std::move(other);
                return is_found;
            });
        }
        if (best) draft = std::move(best->draft);
        return best.has_value();
    }

    /// Portions are left to `room_elsewhere`, whose search takes in their own rack too.
    std::optional<option> room_at_home(const repair_draft& draft, std::uint32_t at) {
        const slice_draft& slice = draft.slices[at];
        if (!slice.home || slice.misplaced || draft.role_of(slice).request.portion)
            return std::nullopt;
        defrag::demand nodes{.wanted = draft.role_of(slice).request,
                             .allowed = draft.access_of(slice.job),
                             .region = node_set{draft.shape().nodes()}};
        nodes.wanted.borrow = false;
        nodes.region->insert(draft.shape().nodes(*slice.home));
        nodes.region->erase(all_nodes(nodes.allowed.own));
        const std::uint32_t idle = placement_problem{draft.view}
                                       .add({}, nodes.wanted, nodes.confined_access())
                                       .usable->size();
        nodes.most = nodes.role.rule.need = nodes.role.rule.least =
            shortage_at_home(draft, slice) + idle;
        const auto room = search(draft, draft.view, {std::move(nodes)});
        if (!room) return std::nullopt;

        option made{draft, room->cost};
        enter(made.draft, *room, [] {});
        if (!mend_in_place(made.draft, made.draft.slices[at])) return std::nullopt;
        made.draft.slices[at].mended = rung::defrag;
        return made;
    }

    /// The survivors of the slices count as free, so the jobs that make way can take their place.
    std::optional<option> room_elsewhere(const repair_draft& draft, const bonded_move& moves) {
        repair_draft vacated = draft;
        vacate(vacated, moves);
        const role_list& own = vacated.jobs[moves.front().job].roles;
        const auto room = search(draft, vacated.view, demands_of(draft, moves, false, own, {}));
        if (!room) return std::nullopt;

        option made{draft, room->cost};
        enter(made.draft, *room, [&] {
            fill_moves(made.draft, moves, vacate(made.draft, moves), room->placements,
                       rung::defrag);
        });
        return made;
    }

    /// A failed node that nobody runs on counts against its rack's reserve, so the commit will free
    /// as many.
    static state_view with_reserves_used(const state_view& view) {
        const tree& shape = view.shape();
        state_view after = view.without();
        if (view.state().reserve() == 0) return after;
        node_set failed = view.flagged(node_flag::down, shape.nodes());
        node_set kept = view.flagged(node_flag::reserve, shape.nodes());
        kept -= failed;
        failed -= view.flagged(node_flag::running, shape.nodes());
        for (const domain_id rack : shape.domains(shape.slice_level())) {
            std::vector<node_id> freed = kept.to_vector(shape.nodes(rack));
            freed.resize(excess(size32(freed),
                                excess(view.state().reserve(), failed.count(shape.nodes(rack)))));
            after.set(node_flag::reserve, freed, false);
        }
        return after;
    }

    /// Damaged jobs stay where they are, and no job is moved twice.
    std::optional<defrag::numbered_plan> search(const repair_draft& draft, const state_view& view,
                                                std::vector<defrag::demand> demands) {
        defrag::objective target{.demands = std::move(demands),
                                 .is_gang = true,
                                 .past = {.exempt = draft.evictions},
                                 .wants_reason = false};
        for (const job_draft& job : draft.jobs) target.past.exempt.push_back(job.number);
        for (const auto& step : draft.steps) {
            if (step.kind == step_kind::resume) continue;
            target.past.exempt.push_back(step.job);
            target.past.paid.push_back({step.job, draft.reader->terms(step.job).owner, step.cost});
        }
        meter share{*work_, share_};
        auto room =
            defrag::plan_for(with_reserves_used(view), *draft.reader, target, *options_, share);
        if (room) return std::move(*room);
        if (room.status() == status::invalid) fault_ = error{room.error()};
        is_proved_ = is_proved_ && room.status() != status::unknown;
        return std::nullopt;
    }

    /// Enters a defragmentation in the draft, with `mend` between the jobs' leaving and arriving.
    /// Its steps wait for all that are there already.
    template <std::invocable Mend>
    static void enter(repair_draft& draft, const defrag::numbered_plan& room, Mend mend) {
        draft.rungs.erase(rung::reclaim);  // A borrower that has moved is not where the state says.
        for (const auto& step : room.steps) {
            if (step.kind != step_kind::resume) draft.take_out(step.from);
        }
        mend();
        const std::uint32_t count = size32(draft.steps);
        const std::uint32_t waves = count == 0 ? 0 : draft.steps.back().wave + 1;
        for (basic_step<job_number> step : room.steps) {
            if (step.kind != step_kind::stop) draft.view.put_in(step.to);
            for (std::uint32_t& earlier : step.after) earlier += count;
            if (step.after.empty()) {
                step.after.resize(count);
                std::iota(step.after.begin(), step.after.end(), 0U);
            }
            step.wave += waves;
            draft.steps.push_back(std::move(step));
        }
    }

    const defrag_options* options_;
    const ladder* ladder_;
    meter* work_;
    std::uint64_t share_ = 0;  ///< Of the work, for one search.
    bool is_proved_ = true;
    result<> fault_;  ///< The defragmenter has found the input `invalid`.
};

}  // namespace rackfit::detail
