#pragma once

/// \file
/// Starting the most valuable of several waiting jobs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/place/detail/batch_search.hpp>
#include <rackfit/place/gang.hpp>

namespace rackfit {

/// A job that waits to start.
struct waiting_job {
    /// What it needs.
    std::variant<request, gang> wanted{};

    /// What starting it is worth, from 1 to `max_cost`. The default is its ranks and spares.
    std::optional<std::int64_t> value{};
};

/// The jobs that `place_batch` chose to start.
struct batch {
    /// The roles of each job, in the order given. There are none for a job that is left waiting.
    std::vector<role_list> jobs{};

    /// What the jobs that start are worth together.
    std::int64_t value = 0;

    /// No choice of the jobs is worth more.
    std::int64_t upper_bound = 0;

    /// The value meets the bound, as it does unless the budget ran out.
    bool optimal = true;
};

namespace detail {

[[nodiscard]] inline result<std::vector<request>> requests_of(const state_reader& state,
                                                              const waiting_job& job) {
    if (job.value && (*job.value < 1 || *job.value > max_cost))
        return invalid("value: must be 1 to ", max_cost);
    if (const auto* roles = std::get_if<gang>(&job.wanted)) return requests_of(state, *roles);
    const request& wanted = *std::get_if<request>(&job.wanted);
    if (auto valid = resolve(state, wanted); !valid) return valid.error();

    return std::vector{wanted};
}

[[nodiscard]] inline result<batch> place_batch(const state_view& view,
                                               const std::vector<waiting_job>& waiting,
                                               const place_options& options) {
    if (!options.order.empty()) return invalid("order: a batch takes none");
    if (waiting.size() > max_roles) return invalid("jobs: a batch has at most ", max_roles);
    auto allowed = access_for(view.state(), options.hold, options.now, std::nullopt);
    if (!allowed) return allowed.error();
    placement_problem problem{view};
    std::vector<std::vector<request>> requests;
    std::vector<batch_job> jobs;
    for (std::size_t roles = 0; const waiting_job& job : waiting) {
        const std::uint32_t number = size32(jobs);
        auto wanted = requests_of(view.state(), job);
        if (!wanted) return invalid("jobs[", number, "].", wanted.error().message());
        roles += wanted->size();
        if (roles > max_roles) return invalid("jobs: a batch has at most ", max_roles, " roles");
        batch_job& made = jobs.emplace_back();
        made.kind =
            static_cast<std::uint32_t>(std::ranges::find(requests, *wanted) - requests.begin());
        allowed->stay = expected_stay(options.now, duration_of(*wanted));
        for (const request& role : requests.emplace_back(std::move(*wanted)))
            made.nodes += problem.add(role, *allowed, number).rule.need;
        made.value = job.value.value_or(made.nodes);
        made.roles = std::exchange(problem.roles, {});
    }

    meter work{options.budget};
    batch_search search{problem, jobs};
    search.run(work);
    batch chosen{std::vector<role_list>(waiting.size()), search.value(), search.upper_bound(),
                 search.value() == search.upper_bound()};
    problem.roles.clear();
    for (const std::uint32_t number : search.chosen())
        std::ranges::copy(jobs[number].roles, std::back_inserter(problem.roles));
    std::vector<assignment> found = search.nodes();
    apply_policy(problem, found, work);
    for (std::size_t at = 0; at < found.size(); ++at) {
        role_list& placed = chosen.jobs[problem.roles[at].job];
        placed.push_back(extended(view.shape(), {requests[problem.roles[at].job][placed.size()]},
                                  problem.roles[at].rule, found[at]));
    }
    return chosen;
}

}  // namespace detail

/// Chooses the most valuable of the waiting jobs that fit together, and places them. A job with a
/// range of sizes gets its least. Each keeps its own rules, but span is not minimised.
///
/// It starts from the greedy answer, by value for each node, and improves that until it is proved
/// or the budget runs out. Commit the jobs in any order.
///
/// \return The batch, which may start no job; or `invalid`.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<batch> place_batch(const State& state, const std::vector<waiting_job>& waiting,
                                        const Policy& policy, const place_options& options = {}) {
    return detail::place_batch(detail::node_context{state, policy}.view, waiting, options);
}

/// The same, by best fit.
template <occupancy State>
[[nodiscard]] result<batch> place_batch(const State& state, const std::vector<waiting_job>& waiting,
                                        const place_options& options = {}) {
    return place_batch(state, waiting, best_fit{}, options);
}

}  // namespace rackfit
