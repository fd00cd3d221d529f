#pragma once

/// \file
/// What it costs to disturb a job. A job pays once, however many of its slices move.

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <rackfit/core/limits.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit {

/// What a plan might do to a job.
enum class disruption : std::uint8_t {
    move,      ///< It runs on, or resumes, on other nodes.
    eviction,  ///< It goes back to the queue.

    /// It runs on with fewer ranks. The cost is that of giving up all, and a step pays for its
    /// share.
    shrink,
};

/// Gives a cost from 0 to `max_cost`. It is asked once for each disruption that a plan may cause.
template <class Cost, class JobId>
concept disruption_cost = requires(const Cost& cost, const basic_job<JobId>& job, disruption how) {
    { cost(job, how) } -> std::integral;
};

namespace detail {

/// `a * b`, but no more than `max_cost`. \pre Neither is negative.
[[nodiscard]] constexpr std::int64_t capped_cost(std::int64_t a, std::int64_t b) noexcept {
    return b > 1 && a > max_cost / b ? max_cost : std::min(a * b, max_cost);
}

[[nodiscard]] constexpr std::int64_t cost_of(disruption how, std::int64_t move,
                                             std::uint32_t eviction_factor) noexcept {
    return how == disruption::move ? move : capped_cost(move, eviction_factor);
}

/// The seconds since the job's last checkpoint, or 0 if it has had none by then.
[[nodiscard]] inline std::int64_t unsaved_work(const job_terms& terms, std::int64_t now) noexcept {
    const std::int64_t since =
        excess(std::min(now, max_seconds), terms.checkpoint.value_or(max_seconds));
    return terms.checkpoint_interval > 0 ? since % *terms.checkpoint_interval : since;
}

}  // namespace detail

/// The cost in the job's terms, or else its nodes. This is the default.
struct stated_cost {
    std::uint32_t eviction_factor = 2;  ///< Evicting or shrinking costs this many moves.

    /// `terms.cost` for a move, and that times the factor for an eviction.
    template <key JobId>
    std::int64_t operator()(const basic_job<JobId>& job, disruption how) const noexcept {
        return detail::cost_of(how, job.terms.cost.value_or(job.size()), eviction_factor);
    }
};

/// The job's nodes.
struct node_cost {
    std::uint32_t eviction_factor = 2;  ///< Evicting or shrinking costs this many moves.

    /// Its ranks for a move, and those times the factor for an eviction.
    template <key JobId>
    std::int64_t operator()(const basic_job<JobId>& job, disruption how) const noexcept {
        return detail::cost_of(how, job.size(), eviction_factor);
    }
};

/// Node-seconds: the work since the job's last checkpoint, if it has one, and its restart. It stops
/// at `max_cost`.
struct lost_work {
    std::int64_t now = 0;               ///< The time on the clock of `job_terms::checkpoint`.
    std::uint32_t eviction_factor = 2;  ///< Evicting or shrinking costs this many moves.

    /// A checkpoint that is later than `now` counts as no lost work.
    template <key JobId>
    std::int64_t operator()(const basic_job<JobId>& job, disruption how) const noexcept {
        const std::int64_t lost = detail::unsaved_work(job.terms, now);
        return detail::cost_of(how, detail::capped_cost(lost + job.terms.restart, job.size()),
                               eviction_factor);
    }
};

}  // namespace rackfit
