#pragma once

/// \file
/// The entries to the planner of repair, for `rackfit/compiled.hpp`. Each is described where it is
/// defined.

#include <utility>
#include <vector>

#include <rackfit/defrag/detail/steps/named.hpp>
#include <rackfit/repair/detail/damage/slice_damage.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit::detail {

using numbered_repair = basic_repair_plan<job_number>;

/// `find_losses` or `find_damage`.
using damage_finder = decltype(&find_damage);

template <class = void>
[[nodiscard]] result<numbered_repair> plan_repair_of(const state_view& view, job_reader& jobs,
                                                     std::vector<job_number> damaged,
                                                     damage_finder find_slices,
                                                     const repair_options& options);

/// The plan, with the host's identifiers for the numbers of jobs.
template <key JobId>
[[nodiscard]] result<basic_repair_plan<JobId>> named(result<numbered_repair> made,
                                                     const job_list<JobId>& jobs) {
    if (!made) return made.error();
    basic_repair_plan<JobId> plan{.steps = defrag::named(std::move(made->steps), jobs),
                                  .time = made->time,
                                  .optimal = made->optimal};
    plan.repairs.reserve(made->repairs.size());
    for (auto& [job, status, from, to, slices, message] : made->repairs)
        plan.repairs.push_back({jobs.id(job), status, std::move(from), std::move(to),
                                std::move(slices), std::move(message)});
    plan.reclaimed_from.reserve(made->reclaimed_from.size());
    for (auto& [borrower, roles, terms] : made->reclaimed_from)
        plan.reclaimed_from.push_back({jobs.id(borrower), std::move(roles), std::move(terms)});
    return plan;
}

}  // namespace rackfit::detail
