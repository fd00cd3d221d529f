#pragma once

/// \file
/// Starting the most valuable of several waiting jobs.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/job.hpp>
#include <rackfit/place/detail/batch_search.hpp>
#include <rackfit/place/detail/roster.hpp>
#include <rackfit/place/options.hpp>

namespace rackfit {

/// A job of whole nodes that waits to start.
struct waiting_job {
    /// What it needs. A request may not have a `portion`.
    std::variant<request, gang> wanted{};

    /// What starting it is worth, from 1 to `max_cost`. The default is its nodes, spares included.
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

[[nodiscard]] inline result<std::vector<request>> requests_of(const tree& shape,
                                                              const waiting_job& job) {
    if (job.value && (*job.value < 1 || *job.value > max_cost))
        return invalid("value: must be 1 to ", max_cost);
    if (const auto* roles = std::get_if<gang>(&job.wanted))
        return rackfit::requests_of(shape, *roles);
    const request& wanted = *std::get_if<request>(&job.wanted);
    if (auto valid = resolve(shape, wanted); !valid) return valid.error();
    if (wanted.portion) return invalid("portion: a batch is of jobs that take whole nodes");
    return std::vector{wanted};
}

}  // namespace detail

/// Chooses the most valuable of the waiting jobs that fit together, and places them. A job with a
/// range of sizes gets its least. Each keeps its own rules, but span is not minimised. Timed
/// holds treat each as lasting as long as the longest.
///
/// It starts from the greedy answer, by value for each node, and improves that until it is proved
/// or the budget runs out. Commit the jobs in any order.
///
/// \return The batch, which may start no job; or `invalid`.
template <occupancy State>
[[nodiscard]] result<batch> place_batch(const State& state, const std::vector<waiting_job>& waiting,
                                        const place_options& options = {}) {
    if (!options.order.empty()) return detail::invalid("order: a batch takes none");
    if (waiting.size() > max_roles) return detail::invalid("jobs: a batch has at most ", max_roles);
    request longest = detail::longest_of({});
    detail::selections known;
    std::vector<std::vector<request>> requests;
    std::vector<detail::bid> bids;
    for (std::size_t roles = 0; const waiting_job& job : waiting) {
        const std::uint32_t number = detail::size32(bids);
        auto wanted = detail::requests_of(state.tree(), job);
        if (!wanted) return detail::invalid("jobs[", number, "].", wanted.error().message());
        roles += wanted->size();
        if (roles > max_roles)
            return detail::invalid("jobs: a batch has at most ", max_roles, " roles");
        detail::bid& made = bids.emplace_back();
        for (const request& role : *wanted) {
            made.nodes +=
                made.parts.emplace_back(detail::part_for(state, role, number, known)).rule.need;
        }
        longest = detail::longest_of(*wanted, longest);
        made.value = job.value.value_or(made.nodes);
        made.kind =
            static_cast<std::uint32_t>(std::ranges::find(requests, *wanted) - requests.begin());
        requests.push_back(std::move(*wanted));
    }

    const auto allowed = detail::access_for(state, longest, options.hold, options.now);
    if (!allowed) return allowed.error();
    const detail::site offer = detail::site_of(state, *allowed);
    detail::meter work{options.budget};
    detail::batch_search search{offer, bids};
    search.run(work);
    batch chosen{std::vector<role_list>(waiting.size()), search.value(), search.upper_bound(),
                 search.value() == search.upper_bound()};
    auto nodes = search.nodes().begin();
    for (const std::uint32_t number : search.winners()) {
        for (std::size_t role = 0; role < requests[number].size(); ++role) {
            chosen.jobs[number].push_back(detail::laid_out(
                state.tree(), requests[number][role], bids[number].parts[role].rule, *nodes++));
        }
    }
    return chosen;
}

}  // namespace rackfit
