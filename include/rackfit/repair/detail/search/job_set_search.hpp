#pragma once

/// \file
/// Decides which damaged jobs are served, when sound jobs may be moved for them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/rungs/making_room.hpp>
#include <rackfit/repair/detail/search/score.hpp>

namespace rackfit::detail {

/// Branch and bound over the sets of jobs, taking one before leaving it, in order of priority.
///
/// It runs only if serving the jobs one at a time, by priority, has left one stopped. That can
/// spend the room that a better set needs, so here each set gets one plan for all its slices. A set
/// is ruled out, with all that contain it, if it does not fit even on the survivors of the jobs
/// outside it.
class job_set_search {
public:
    /// All must outlive it. No slice of `start` has moved yet, and `best` is the draft to improve.
    job_set_search(const repair_draft& start, repair_draft& best, room_maker& maker,
                   const ladder& steps, meter& work)
        : start_{&start},
          best_{&best},
          maker_{&maker},
          ladder_{&steps},
          work_{&work},
          to_beat_{score_of_jobs(best)} {
        for (std::uint32_t job = 0; job < start.jobs.size(); ++job) {
            if (!start.jobs[job].evicted && !start.can_run(job)) damaged_.push_back(job);
        }
    }

    /// `no` if it has proved that no other set is better than the best as it then is; `unknown` if
    /// the work ran out first; and `yes` if a set might be, by means that it does not try.
    [[nodiscard]] fit run() {
        for (std::size_t next = 0; maker_->fault();) {
            if (!work_->spend(4 * start_->jobs.size() + 16)) return fit::unknown;
            const bool is_promising = hope(next) > to_beat_;
            if (is_promising && next < damaged_.size()) {
                taken_.push_back(damaged_[next++]);
                if (!may_fit()) taken_.pop_back();
                continue;
            }
            if (is_promising) try_taken();
            if (taken_.empty()) break;
            next = static_cast<std::size_t>(std::ranges::upper_bound(damaged_, taken_.back()) -
                                            damaged_.begin());
            taken_.pop_back();
        }
        if (is_cut_short_) return fit::unknown;
        return is_exact_ && !has_other_means() ? fit::no : fit::yes;
    }

private:
    [[nodiscard]] bool is_taken(std::uint32_t job) const noexcept {
        return std::ranges::binary_search(taken_, job);
    }

    /// The score if the jobs from `next` on were all taken too.
    [[nodiscard]] repair_score hope(std::size_t next) const {
        const auto is_elastic = [](const placement& role) {
            return role.request.min_nodes.has_value();
        };
        return score_of_jobs(*start_, [&](std::uint32_t job) {
            if (start_->jobs[job].evicted) return job_fate::stopped;
            if (is_taken(job) || (next < damaged_.size() && job >= damaged_[next]) ||
                start_->can_run(job))
                return job_fate::whole;
            return start_->rungs.contains(rung::shrink) &&
                           std::ranges::any_of(start_->jobs[job].roles, is_elastic)
                       ? job_fate::shrunk
                       : job_fate::stopped;
        });
    }

    /// Spares and reserves serve only in place, so a plan for all the slices does not count on
    /// them.
    [[nodiscard]] bool has_other_means() const {
        return start_->view.state().reserve() > 0 ||
               std::ranges::any_of(start_->slices, [&](const slice_draft& each) {
                   return start_->is_open(each) && !start_->role_of(each).spares.empty();
               });
    }

    [[nodiscard]] fit serve(repair_draft& draft) {
        const fit verdict = work_->spend(2 * draft.copying_cost())
                                ? maker_->serve_together(draft, taken_)
                                : fit::unknown;
        is_cut_short_ = is_cut_short_ || verdict == fit::unknown;
        return verdict;
    }

    [[nodiscard]] bool may_fit() {
        repair_draft relaxed = mended_in_place(has_other_means());
        for (const std::uint32_t job : damaged_) {
            if (!is_taken(job)) vacate(relaxed, open_slices(relaxed, job));
        }
        return serve(relaxed) == fit::yes;
    }

    /// The start, with the slices of the jobs taken mended where they are, as far as is asked and
    /// can be.
    [[nodiscard]] repair_draft mended_in_place(bool is_asked) const {
        repair_draft draft = *start_;
        for (slice_draft& each : draft.slices) {
            if (is_asked && is_taken(each.job) && draft.is_open(each)) mend_in_place(draft, each);
        }
        return draft;
    }

    /// Slices stay where they are if the set fits so.
    void try_taken() {
        for (const bool in_place : {true, false}) {
            repair_draft draft = mended_in_place(in_place);
            if (serve(draft) != fit::yes) continue;
            ladder_->climb(draft);
            ladder_->shrink(draft);
            if (score_of_jobs(draft) <= to_beat_) continue;
            to_beat_ = score_of_jobs(draft);
            *best_ = std::move(draft);
            if (hope(damaged_.size()) <= to_beat_) return;
        }
        is_exact_ = false;
    }

    const repair_draft* start_;
    repair_draft* best_;
    room_maker* maker_;
    const ladder* ladder_;
    meter* work_;
    repair_score to_beat_;
    std::vector<std::uint32_t> damaged_;
    std::vector<std::uint32_t> taken_;  ///< In ascending order.
    bool is_exact_ = true;
    bool is_cut_short_ = false;
};

}  // namespace rackfit::detail
