#pragma once

/// \file
/// The entries to the planner of defragmentation, for `rackfit/compiled.hpp`. Each is described
/// where it is defined.

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/defrag/detail/problem/objective.hpp>
#include <rackfit/defrag/detail/steps/named.hpp>
#include <rackfit/defrag/options.hpp>

namespace rackfit::detail::defrag {

template <class = void>
[[nodiscard]] result<numbered_plan, refusal> plan_for(const state_view& view, job_reader& jobs,
                                                      const objective& target,
                                                      const defrag_options& options, meter& work);

template <class = void>
[[nodiscard]] result<numbered_plan, refusal> plan_for(const state_view& view, job_reader& jobs,
                                                      consolidate goal, defrag_options options,
                                                      meter& work);

}  // namespace rackfit::detail::defrag
