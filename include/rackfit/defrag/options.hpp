#pragma once

/// \file
/// What a plan may disturb, and how hard it is looked for.

#include <cstdint>
#include <functional>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/core/budget.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit {

class defrag_search;

/// Holds any `defrag_solver`.
using any_solver = std::function<void(defrag_search&)>;

/// A disruption that has happened.
struct past_move {
    std::int64_t time = 0;  ///< Seconds on the host's clock, from 0 to `max_seconds`.
    std::int64_t cost = 0;  ///< From 0 to `max_cost`.
    std::string owner{};    ///< Whom it counts against.

    friend bool operator==(const past_move&, const past_move&) = default;
};

/// How much a plan may disturb. An eviction counts as a move.
struct disruption_limits {
    std::optional<std::uint32_t> moves{};  ///< Jobs disturbed.
    std::optional<std::int64_t> cost{};    ///< The total of their costs.

    /// Jobs of any one owner that are disturbed.
    std::optional<std::uint32_t> per_owner{};

    /// Jobs of any one owner that are disturbed at the same time: at least 1. It adds waves.
    std::optional<std::uint32_t> per_owner_at_once{};

    /// Makes `moves`, `cost` and `per_owner` a budget for this many seconds: the last move of each
    /// running job counts against them if it is that recent, and so does each of `earlier`.
    std::optional<std::int64_t> window{};

    /// A job that was moved less than this many seconds ago is left alone.
    std::int64_t cooldown = 0;

    /// The disruptions that no job shows as its `last_move`: those of jobs that have since ended or
    /// moved again, and evictions. `operate/move_log.hpp` keeps them.
    std::vector<past_move> earlier{};

    friend bool operator==(const disruption_limits&, const disruption_limits&) = default;
};

/// What a plan may do. Whatever they say, it disturbs only jobs that are `movable`.
struct defrag_options {
    /// No job is given other nodes.
    bool evict_only = false;

    /// Jobs whose priority is below this may be evicted.
    std::optional<std::int32_t> evict_below{};

    /// By default there are none.
    disruption_limits limits{};

    /// The time on the host's clock, which `window` and `cooldown` need. With it, a job may also be
    /// given held nodes, if it is expected to run wholly outside the holds' periods.
    std::optional<std::int64_t> now{};

    /// By default the exact search takes turns with the others.
    any_solver solver{};

    /// If it runs out, the best plan so far is returned with its bound.
    rackfit::budget budget{};

    /// A job that may be evicted may instead give up whole slices, down to its `min_nodes`; unless
    /// it takes portions. It needs `evict_below`.
    bool shrink = false;

    /// The source of the tables that state and bound the problem, which are most of the bytes of a
    /// usual call. Trial placements and the annealing use the heap. All is given back before the
    /// call returns, so a host may keep a pool, or release a monotonic buffer after each. Calls
    /// that run at once need one each, or a synchronized one. Null means the default resource.
    std::pmr::memory_resource* memory = nullptr;
};

namespace detail {

[[nodiscard]] inline result<> validate(const disruption_limits& limits,
                                       std::optional<std::int64_t> now) {
    if (!is_time(now.value_or(0))) return not_a_time("now");
    if (!is_time(limits.window.value_or(0))) return not_a_time("limits.window");
    if (!is_time(limits.cooldown)) return not_a_time("limits.cooldown");
    if (limits.window && !now) return invalid("limits.window: it needs the time, now");
    if (limits.cooldown > 0 && !now) return invalid("limits.cooldown: it needs the time, now");
    for (const past_move& each : limits.earlier) {
        if (!is_time(each.time)) return not_a_time("limits.earlier.time");
        if (!is_cost(each.cost)) return not_a_cost("limits.earlier.cost");
    }
    if (limits.cost.value_or(0) < 0) return invalid("limits.cost: must not be negative");
    if (limits.per_owner_at_once == 0U)
        return invalid("limits.per_owner_at_once: must be at least 1");
    return {};
}

[[nodiscard]] inline result<> validate(const defrag_options& allowed) {
    if (allowed.shrink && !allowed.evict_below)
        return invalid("shrink: needs evict_below, which says whose slices may go");
    return validate(allowed.limits, allowed.now);
}

namespace defrag {

inline void forbid_evictions(defrag_options& options) noexcept {
    options.evict_below.reset();
    options.shrink = false;
}

}  // namespace defrag
}  // namespace detail
}  // namespace rackfit
