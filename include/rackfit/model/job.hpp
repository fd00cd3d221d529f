#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <rackfit/core/key.hpp>
#include <rackfit/core/limits.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/core/small_vector.hpp>
#include <rackfit/model/placement.hpp>

namespace rackfit {

/// When a plan last moved a job, and what that cost.
struct move_record {
    std::int64_t time = 0;  ///< Seconds on the host's clock, from 0 to `max_seconds`.
    std::int64_t cost = 0;  ///< From 0 to `max_cost`.

    friend bool operator==(const move_record&, const move_record&) = default;
};

/// Whether a job may be disturbed, and at what price. Times are seconds on the host's clock.
struct job_terms {
    /// It resumes from a checkpoint, so a plan may move or evict it. Otherwise it is pinned.
    bool movable = false;

    /// A greater number is more important.
    std::int32_t priority = 0;

    /// What a move costs, from 0 to `max_cost`. The default is its number of nodes.
    std::optional<std::int64_t> cost{};

    /// The time of its last checkpoint, or of its start if it has none.
    std::optional<std::int64_t> checkpoint{};

    /// How long it takes to resume.
    std::int64_t restart = 0;

    /// Whom a disruption counts against. Jobs without an owner count against nobody.
    std::string owner{};

    /// Set by the plan that moves the job.
    std::optional<move_record> last_move{};

    /// When it started. With its `duration`, that tells when it is expected to end.
    std::optional<std::int64_t> start{};

    /// It saves its work every so many seconds from `checkpoint` on, and not when it is told to
    /// move.
    std::optional<std::int64_t> checkpoint_interval{};

    friend bool operator==(const job_terms&, const job_terms&) = default;
};

/// The parts of a job, each a request with its ranks. The usual job has one.
using role_list = small_vector<placement, 1>;

/// A job that has nodes: what it asked for, what it has, and how it may be disturbed.
template <key JobId>
struct basic_job {
    JobId id{};         ///< The host's name for it, which is unique in a cluster.
    role_list roles{};  ///< One at least. The ranks of the usual job are `roles[0].nodes`.
    job_terms terms{};  ///< By default it is pinned.

    /// Its ranks over all roles, vacant ones included.
    [[nodiscard]] std::uint32_t size() const noexcept {
        std::uint32_t total = 0;
        for (const placement& role : roles) total += detail::size32(role.nodes);
        return total;
    }

    friend bool operator==(const basic_job&, const basic_job&) = default;
};

/// A job of a `cluster`, which has a number.
using job = basic_job<std::uint64_t>;

namespace detail {

[[nodiscard]] constexpr bool is_cost(std::int64_t value) noexcept {
    return value >= 0 && value <= max_cost;
}

[[nodiscard]] constexpr bool is_time(std::int64_t value) noexcept {
    return value >= 0 && value <= max_seconds;
}

[[nodiscard]] inline error not_a_cost(const char* field) {
    return invalid(field, ": must be 0 to ", max_cost);
}

[[nodiscard]] inline error not_a_time(const char* field) {
    return invalid(field, ": must be 0 to ", max_seconds, " seconds");
}

[[nodiscard]] inline result<> validate(const job_terms& terms) {
    if (!is_cost(terms.cost.value_or(0))) return not_a_cost("cost");
    if (!is_time(terms.checkpoint.value_or(0))) return not_a_time("checkpoint");
    if (!is_time(terms.start.value_or(0))) return not_a_time("start");
    if (!is_time(terms.restart)) return not_a_time("restart");
    if (const std::int64_t interval = terms.checkpoint_interval.value_or(1);
        interval < 1 || interval > max_seconds)
        return invalid("checkpoint_interval: must be 1 to ", max_seconds, " seconds");
    if (terms.last_move && !is_time(terms.last_move->time)) return not_a_time("last_move.time");
    if (terms.last_move && !is_cost(terms.last_move->cost)) return not_a_cost("last_move.cost");
    return {};
}

}  // namespace detail
}  // namespace rackfit
