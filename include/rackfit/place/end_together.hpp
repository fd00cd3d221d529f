#pragma once

/// \file
/// The policy that uses time.

#include <cstdint>

#include <rackfit/model/expected_stay.hpp>
#include <rackfit/place/detail/stay_score.hpp>
#include <rackfit/rules/detail/host/policy_reader.hpp>

namespace rackfit {

/// Groups jobs that are expected to end together, so that racks fall empty whole. A `pinned` job
/// also prefers racks that other pinned jobs have spoilt for defragmentation already. Above the
/// racks it is best fit. It serves one request on one state, which must outlive it and not change.
///
/// Scoring a rack takes a pass over its jobs. So on more than 256 racks, a job that fits in one
/// chooses among eight for each number of free nodes, from a start that its expected end decides.
template <attributed_occupancy State>
class end_together {
public:
    /// For a job that starts `now`. On a host's own state it reads the jobs, to learn what slices
    /// they want.
    end_together(const State& state, const request& wanted, std::int64_t now, bool pinned = false)
        : state_{&state}, score_{state.tree(), dominant_slice(state), wanted, now, pinned} {}

    /// The worth that the job would take from the rack; above the racks, the free nodes.
    [[nodiscard]] std::int64_t operator()(const candidate& each) const {
        const tree& shape = state_->tree();
        if (each.level < shape.rack_level()) return each.free;
        const domain_id rack = shape.domain_of(shape.nodes(each.domain)[0], shape.rack_level());
        if constexpr (detail::built_in_state<State>) {
            return score_(detail::insider::indexes_of(*state_), rack, each.free);
        } else {
            detail::neighbours others;
            std::uint32_t idle = 0;
            for (const node_id node : shape.nodes(rack)) {
                idle += state_->is_free(node) ? 1U : 0U;
                add_neighbour_on(node, others);
            }
            return score_(others, idle, each.free);
        }
    }

private:
    friend struct detail::insider;

    [[nodiscard]] static std::uint32_t dominant_slice(const State& state) {
        if constexpr (detail::built_in_state<State>) {
            return detail::insider::indexes_of(state).weights.dominant();
        } else {
            detail::slice_weights weights{state.tree()};
            for (const auto& job : state.jobs()) weights.add(job.roles, 1);
            return weights.dominant();
        }
    }

    void add_neighbour_on(node_id node, detail::neighbours& others) const {
        const auto* const runner = state_->job_on(node);
        if (runner == nullptr) return;
        detail::neighbour all;
        score_.wait_for(all, rackfit::expected_stay(*runner), runner->terms.movable);
        if constexpr (requires { state_->tenants_on(node); }) {
            for (const auto* tenant : state_->tenants_on(node))
                score_.wait_for(all, rackfit::expected_stay(*tenant), tenant->terms.movable);
        }
        score_.add(others, all);
    }

    const State* state_;
    detail::stay_score score_;
};

namespace detail {

template <attributed_occupancy State>
inline constexpr bool samples_leaves<end_together<State>> = true;

}  // namespace detail
}  // namespace rackfit
