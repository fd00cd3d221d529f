#pragma once

/// \file
/// The search over time that forecasts share.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/rules/availability.hpp>

namespace rackfit::detail {

/// A state at some later time, if every running job ends when it is expected to, and nothing else
/// changes. Going to another time costs the jobs that end in between.
class future {
public:
    /// Both must outlive it. \pre The jobs have all been read.
    future(const state_view& present, const job_reader& jobs, std::int64_t now)
        : view_{present.without()}, jobs_{&jobs} {
        for (job_number job = 0; job < jobs.size(); ++job) {
            const period stay =
                expected_stay(jobs.terms(job).start, duration_of(jobs.peek_roles(job)));
            ends_.emplace_back(std::max(stay.until, now + 1),
                               job);  // One that is overdue is still there.
        }
        std::sort(ends_.begin(), ends_.end());
    }

    /// When each job is expected to end, the first first.
    [[nodiscard]] const std::vector<std::pair<std::int64_t, job_number>>& ends() const noexcept {
        return ends_;
    }

    const state_view& at(std::int64_t time) {
        while (ended_ < ends_.size() && ends_[ended_].first <= time)
            view_.take_out(jobs_->peek_roles(ends_[ended_++].second));
        while (ended_ > 0 && ends_[ended_ - 1].first > time)
            view_.put_in(jobs_->peek_roles(ends_[--ended_].second));
        return view_;
    }

private:
    state_view view_;
    const job_reader* jobs_;
    std::vector<std::pair<std::int64_t, job_number>> ends_;
    std::size_t ended_ = 0;
};

/// The first time from `now` on at which `fits` holds for a stay of this length, or nothing. While
/// the holds that meet the stay are the same, nodes only fall free, so a binary search over the
/// ends of jobs finds it.
template <std::predicate<std::int64_t> Fits>
[[nodiscard]] seconds first_fitting(const future& later, std::span<const hold> holds,
                                    std::int64_t now, std::int64_t length, Fits fits) {
    std::vector<std::int64_t> turns{now, max_seconds};
    for (const hold& each : holds) {
        for (const std::int64_t time : {each.during.from - length + 1, each.during.until}) {
            if (time > now) turns.push_back(time);
        }
    }
    sort_unique(turns);
    std::vector<std::int64_t> times = turns;
    for (const auto& end : later.ends()) times.push_back(end.first);
    sort_unique(times);
    for (std::size_t turn = 1; turn < turns.size(); ++turn) {
        const auto first = std::lower_bound(times.begin(), times.end(), turns[turn - 1]);
        const auto last = std::lower_bound(times.begin(), times.end(), turns[turn]) - 1;
        if (fits(*last))
            return *std::partition_point(first, last,
                                         [&](std::int64_t time) { return !fits(time); });
    }
    return std::nullopt;
}

/// Finds the first stay for which a job `fits`, and gives what `place` makes of the state then.
/// Both take that view and the job's access; `fits` gives nothing if its work ran out, and `place`
/// is told whether each earlier time was ruled out. If no time comes, the refusal at the end of
/// time says why.
template <std::invocable<const state_view&, const access&, meter&> Fits,
          std::invocable<const state_view&, const access&, bool> Place>
[[nodiscard]] auto place_earliest(const state_view& present, job_reader& jobs, seconds duration,
                                  const place_options& options, Fits fits, Place place)
    -> std::invoke_result_t<Place, const state_view&, const access&, bool> {
    const std::int64_t now = options.now.value_or(0);
    if (now < 0 || now >= max_seconds) return invalid("now: must be 0 to ", max_seconds - 1);

    auto allowed = access_for(present.state(), options.hold, now, duration);
    if (!allowed) return allowed.error();
    if (auto read = jobs.read_all(); !read) return read.error();

    future later{present, jobs, now};
    const auto go_to = [&](std::int64_t time) -> const state_view& {
        allowed->stay = expected_stay(time, duration);
        return later.at(allowed->stay.from);
    };
    meter work{options.budget};
    bool is_proved = true;
    const seconds start = first_fitting(
        later, present.state().holds(), now, expected_stay(0, duration).until,
        [&](std::int64_t time) {
            const state_view& then = go_to(time);
            meter share{work, work.left() / 2};  // One hard time must not hide all the later.
            const std::optional<bool> verdict = fits(then, *allowed, share);
            is_proved = is_proved && verdict.has_value();
            return verdict.value_or(false);
        });
    const state_view& then = go_to(start.value_or(max_seconds));
    auto placed = place(then, *allowed, is_proved);
    if (!start && (placed || !is_proved))
        return error{status::unknown, "no time was found within the budget"};
    return placed;
}

}  // namespace rackfit::detail
