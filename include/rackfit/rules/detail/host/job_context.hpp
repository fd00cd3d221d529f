#pragma once

/// \file
/// All that a planner of running jobs reads of its host.

#include <concepts>

#include <rackfit/rules/detail/host/job_adaptor.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// It serves one call. The state and the policy must outlive it.
template <job_occupancy State, planning_policy<State> Policy = host_policy<>>
struct job_context {
    explicit job_context(const State& given, const Policy& callables = {})
        : state{given}, jobs{given, state}, policy{as_host_policy(callables), &jobs.list()} {}
    job_context(const job_context&) = delete;
    job_context& operator=(const job_context&) = delete;
    ~job_context() = default;

    state_adaptor<State> state;
    job_adaptor<State> jobs;
    policy_adaptor_for<Policy, State> policy;
    state_view view{state, policy};
};

/// The value, unless the host's jobs could not be `read`.
template <job_occupancy State, std::movable T>
[[nodiscard]] checked<State, T> checked_by([[maybe_unused]] const result<>& read, T value) {
    if constexpr (!indexed_occupancy<State>) {
        if (!read) return read.error();
    }
    return value;
}

}  // namespace rackfit::detail
