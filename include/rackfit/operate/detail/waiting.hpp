#pragma once

/// \file
/// What waiting would lose, over a sample of the ways in which the running jobs may end.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/core/detail/dice.hpp>
#include <rackfit/defrag/detail/plan_for.hpp>

namespace rackfit {

/// How to weigh waiting against moving.
struct waiting_terms {
    /// The seconds that a disturbed job loses, unless its own `restart` says.
    std::int64_t restart = 600;

    /// Two jobs in three are taken to end when they are due. The others are typically off by this
    /// percentage of their duration, up to 1,000. With 0, all are on time.
    std::uint32_t estimate_error = 30;
};

namespace detail {

/// Losses are node-seconds, and stop at `max_cost`.
class wait_estimator {
public:
    struct outcome {
        std::int64_t until;
        std::int64_t loss;
    };

    /// All must outlive it. \pre The jobs have all been read, and the options have the time.
    wait_estimator(const state_view& view, job_reader& jobs, const defrag::objective& target,
                   const defrag_options& options, const waiting_terms& terms)
        : view_{&view},
          jobs_{&jobs},
          target_{&target},
          options_{&options},
          terms_{&terms},
          now_{*options.now} {
        for (const defrag::demand& each : target.demands) idle_ += each.role.rule.least;
        idle_ = std::max<std::int64_t>(2 * idle_, 1);
    }

    /// The restarts of the plan, and the work that its jobs would not have saved at this time.
    [[nodiscard]] std::int64_t loss_of(const defrag::numbered_plan& made, std::int64_t time) const {
        std::int64_t total = 0;
        for (const auto& step : made.steps) {
            if (step.kind == step_kind::resume) continue;
            const job_terms& own = jobs_->terms(step.job);
            const std::int64_t lost = (own.restart > 0 ? own.restart : terms_->restart) +
                                      (own.checkpoint_interval ? unsaved_work(own, time) : 0);
            total = std::min(total + capped_cost(lost, size32(all_nodes(step.from))), max_cost);
        }
        return total;
    }

    /// The time until which waiting is expected to lose the least, if that is less than the plan
    /// does now.
    [[nodiscard]] std::optional<outcome> best_wait(const defrag::numbered_plan& present,
                                                   const meter& work) {
        outcome best{now_, loss_of(present, now_)};
        horizon_ = now_ + std::min(best.loss / idle_, max_seconds - 1 - now_);
        if (horizon_ <= now_) return std::nullopt;
        plans_[{}] = present;
        std::vector<future> futures(terms_->estimate_error == 0 ? 1 : futures_drawn);
        for (std::size_t number = 0; number < futures.size(); ++number)
            futures[number].ends = draw_ends(number, terms_->estimate_error);
        for (const std::int64_t time : times_to_try(present, work)) {
            if (idle_ * (time - now_) >= best.loss &&
                std::ranges::none_of(futures, &future::has_started))
                break;
            std::int64_t total = 0;
            for (future& each : futures) {
                if (!each.has_started) {
                    const std::int64_t moving = loss_at(each.ends, time, work);
                    each.loss = idle_ * (time - now_) + moving;
                    each.has_started = moving == 0;
                }
                total += each.loss;
            }
            if (total / std::ssize(futures) < best.loss) best = {time, total / std::ssize(futures)};
        }
        return best.until > now_ ? std::optional{best} : std::nullopt;
    }

private:
    static constexpr std::size_t futures_drawn = 6;
    static constexpr std::uint64_t work_per_plan = 1'000'000;

    /// The jobs that end before the horizon, the first first.
    using end_list = std::vector<std::pair<std::int64_t, job_number>>;

    struct future {
        end_list ends{};
        std::int64_t loss = 0;
        bool has_started = false;  ///< The job has found room without a move.
    };

    /// Nearly log-normal, and given that the job still runs.
    [[nodiscard]] std::int64_t drawn_end(period stay, std::uint32_t error) {
        constexpr std::int64_t unit = 256;
        const std::int64_t length = stay.until - stay.from;
        for (int tries = 0; tries < 8; ++tries) {
            std::int64_t deviation = -3 * unit;
            for (int term = 0; term < 3; ++term) deviation += dice_.below(2 * unit + 1);
            const std::int64_t ratio = unit + std::abs(deviation) * error / 100;
            const std::int64_t end =
                stay.from + (deviation < 0 ? length * unit / ratio : length * ratio / unit);
            if (end > now_) return end;
        }
        return now_ + 1 + (now_ - stay.from) * error / 100 * dice_.below(unit) / unit;
    }

    /// Each job is on time in two futures of three. One that is overdue has no such claim.
    [[nodiscard]] end_list draw_ends(std::size_t number, std::uint32_t error) {
        end_list ends;
        for (job_number job = 0; job < jobs_->size(); ++job) {
            const period stay =
                expected_stay(jobs_->terms(job).start, duration_of(jobs_->roles(job)));
            if (stay.until == max_seconds || (error == 0 && stay.until <= now_)) continue;
            const bool is_on_time = stay.until > now_ && (error == 0 || (number + job) % 3 > 0);
            const std::int64_t end = is_on_time ? stay.until : drawn_end(stay, error);
            if (end <= horizon_) ends.emplace_back(end, job);
        }
        std::ranges::sort(ends);
        return ends;
    }

    /// A few parts of the horizon; when the plan's jobs are due to end or to save their work; and
    /// the first time at which the job is due to fit by itself.
    [[nodiscard]] std::vector<std::int64_t> times_to_try(const defrag::numbered_plan& present,
                                                         const meter& work) {
        constexpr std::size_t most = 12;
        const end_list due = draw_ends(0, 0);
        std::vector<std::int64_t> times;
        for (const auto& step : present.steps) {
            const job_terms& own = jobs_->terms(step.job);
            if (own.checkpoint && own.checkpoint_interval)
                times.push_back(now_ + *own.checkpoint_interval - unsaved_work(own, now_));
            if (const auto end = std::ranges::find(due, step.job, &end_list::value_type::second);
                end != due.end())
                times.push_back(end->first);
        }
        for (std::size_t count = 1; count <= due.size(); count *= 2)
            times.push_back(due[count - 1].first);
        sort_unique(times);
        times.resize(std::min(times.size(), most));
        const auto free = std::ranges::partition_point(
            due, [&](const auto& end) { return loss_at(due, end.first, work) > 0; });
        if (free != due.end()) times.push_back(free->first);
        for (const std::int64_t part : {2, 4, 8}) times.push_back(now_ + (horizon_ - now_) / part);
        std::erase_if(times, [&](std::int64_t time) { return time <= now_ || time > horizon_; });
        sort_unique(times);
        return times;
    }

    /// That of the cheapest plan then. Holds are judged as of now.
    [[nodiscard]] std::int64_t loss_at(const end_list& ends, std::int64_t time, const meter& work) {
        defrag::objective then = *target_;
        then.wants_reason = false;
        for (const auto& [end, job] : ends) {
            if (end <= time) then.ended.push_back(job);
        }
        std::ranges::sort(then.ended);
        const auto [known, is_new] = plans_.try_emplace(then.ended, plans_.at({}));
        if (is_new) {
            // The present plan would still do, without the steps of the jobs that have ended.
            std::erase_if(known->second.steps, [&](const auto& step) {
                return std::ranges::binary_search(then.ended, step.job);
            });
            state_view later = view_->without();
            for (const job_number job : then.ended) later.take_out(jobs_->roles(job));
            meter share = work.apart(std::min(work_per_plan, options_->budget.work));
            auto made = share.spend(work_per_plan / 64)
                            ? defrag::plan_for(later, *jobs_, then, *options_, share)
                            : error{status::unknown, {}};
            if (made && loss_of(*made, time) < loss_of(known->second, time))
                known->second = std::move(*made);
        }
        return loss_of(known->second, time);
    }

    const state_view* view_;
    job_reader* jobs_;
    const defrag::objective* target_;
    const defrag_options* options_;
    const waiting_terms* terms_;
    std::int64_t now_;
    std::int64_t horizon_ =
        0;                   ///< Waiting longer would lose more than the plan, whatever happened.
    std::int64_t idle_ = 0;  ///< The job's nodes, and as many for the queue behind it.
    dice dice_;
    std::map<std::vector<job_number>, defrag::numbered_plan>
        plans_;  ///< By the jobs that have ended.
};

}  // namespace detail
}  // namespace rackfit
