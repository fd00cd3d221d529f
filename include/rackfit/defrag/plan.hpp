#pragma once

/// \file
/// A plan and its steps, as data.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/model/job.hpp>

namespace rackfit {

/// What the host does in a step.
enum class step_kind : std::uint8_t {
    move,    ///< Start the new copy, then leave the old nodes.
    stop,    ///< Leave the old nodes first, to break a cycle. A `resume` follows.
    resume,  ///< Start a stopped job on its new nodes.
    evict,   ///< Send the job back to the queue.
    shrink,  ///< The job gives up some slices, and runs on with the rest, which close ranks.
};

/// The enumerator's name, which is also the protocol's word.
[[nodiscard]] constexpr std::string_view to_string(step_kind kind) noexcept {
    switch (kind) {
        case step_kind::move:
            return "move";
        case step_kind::stop:
            return "stop";
        case step_kind::resume:
            return "resume";
        case step_kind::shrink:
            return "shrink";
        case step_kind::evict:
            break;
    }
    return "evict";
}

/// One thing for the host to do. Its preconditions are that the job is at `from`, and that the
/// nodes which are new in `to` are available; the steps in `after` see to both.
template <key JobId>
struct basic_step {
    step_kind kind = step_kind::move;  ///< Only a `move` or a `resume` starts anything.
    JobId job{};                       ///< The job to be disturbed.
    role_list from{};                  ///< Its roles before the step.

    /// Empty after an eviction. After a stop, the ranks that are to move are vacant.
    role_list to{};

    /// A job pays on its first step.
    std::int64_t cost = 0;

    /// The steps that must be done first, by their place in the plan. All come before this one.
    std::vector<std::uint32_t> after{};

    /// The steps of one wave may run together, once those of the waves before are done.
    std::uint32_t wave = 0;

    friend bool operator==(const basic_step&, const basic_step&) = default;
};

/// Steps that reach a goal. In any order that respects `after`, each leaves a valid state.
template <key JobId>
struct basic_defrag_plan {
    /// Wave by wave. There are none if the goal is met already.
    std::vector<basic_step<JobId>> steps{};

    /// Where each waiting job goes, once the steps are done.
    std::vector<placement> placements{};

    /// The placements are the roles of one job.
    bool is_gang = false;

    /// The nodes that a `drain` leaves without a job, in ascending order.
    std::vector<node_id> drained{};

    /// The slices that `consolidate` clears. It has no nodes if there are none.
    placement opened{};

    /// How many more slices fit afterwards: those opened, less any that the moved jobs take.
    std::uint32_t gained = 0;

    /// The sum over the steps.
    std::int64_t cost = 0;

    /// No plan that achieves as much costs less.
    std::int64_t lower_bound = 0;

    /// The cost meets the bound and, for `consolidate`, the limits allow no greater gain.
    bool optimal = true;

    /// When it was made: `defrag_options::now`.
    std::optional<std::int64_t> time{};

    /// That of the cordon on `drained`.
    std::string reason{};

    /// How many rounds it takes if the steps of each wave run together.
    [[nodiscard]] std::uint32_t wave_count() const noexcept {
        return steps.empty() ? 0 : steps.back().wave + 1;
    }

    /// How many waiting jobs it makes room for.
    [[nodiscard]] std::size_t jobs_awaited() const noexcept {
        return is_gang && !placements.empty() ? 1 : placements.size();
    }

    /// Where one of those jobs goes. \pre `number < jobs_awaited()`
    [[nodiscard]] std::span<const placement> roles_awaited(std::size_t number) const noexcept {
        return std::span{placements}.subspan(number, is_gang ? placements.size() : 1);
    }

    friend bool operator==(const basic_defrag_plan&, const basic_defrag_plan&) = default;
};

/// A waiting job that is to start in the room that a plan makes. A plan takes one for each of its
/// `placements`, in their order, or one for a whole gang.
template <key JobId>
struct basic_arrival {
    JobId id{};         ///< It must not be in use.
    job_terms terms{};  ///< Those that it starts with.

    friend bool operator==(const basic_arrival&, const basic_arrival&) = default;
};

using step = basic_step<std::uint64_t>;                ///< A step on a `cluster`.
using defrag_plan = basic_defrag_plan<std::uint64_t>;  ///< A plan for a `cluster`.
using arrival = basic_arrival<std::uint64_t>;          ///< An arrival on a `cluster`.

}  // namespace rackfit
