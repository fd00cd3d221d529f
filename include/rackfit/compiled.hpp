#pragma once

/// \file
/// Compiles the planners once, for a host that would rather not have each of its files do so.
///
/// Define `RACKFIT_SEPARATE_COMPILATION` for all the host's files, and give it one more that has
/// only `#include <rackfit/compiled.hpp>`. That serves every state, kind of identifier and policy.
/// The other files then see only the declarations of the searches, and must include by name each
/// header that they use, such as `defrag/solver.hpp`.
///
/// Each search has an *entry* that takes any state behind an interface. It is a template of one
/// unused parameter, only so that it may either be defined in a header, or be instantiated here.

#include <rackfit/defrag/detail/consolidation.hpp>
#include <rackfit/place/detail/batch_problem.hpp>
#include <rackfit/place/detail/forecast_gang.hpp>
#include <rackfit/place/detail/forecast_request.hpp>
#include <rackfit/place/detail/grow_within_bonds.hpp>
#include <rackfit/place/detail/indexed/place_by_index.hpp>
#include <rackfit/place/detail/place_blindly.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/detail/write_repair.hpp>
#include <rackfit/rules/check_available.hpp>
#include <rackfit/rules/detail/check_shape.hpp>

/// \cond
namespace rackfit {

template class basic_cluster<>;
template result<proposal, refusal> place(const cluster&, const request&, const place_options&);

namespace detail {

template class state_adaptor<cluster>;

template result<> check_outlines(const state_reader&, std::span<const placement>);
template result<> check_shape(const tree&, std::span<const placement>);
template bool keeps_bonds(const state_reader&, std::span<const placement>);
template result<> check_room(const state_view&, std::span<const placement>);
template result<> check_available(const state_view&, std::span<const placement>, const access&);
template error unavailable(const state_reader&, node_id, cause);

template result<proposal, refusal> place_request(const state_view&, const request&,
                                                 const place_options&);
template result<proposal, refusal> place_by_index(const state_view&, const cluster_indexes&,
                                                  const stay_score*, const request&,
                                                  const place_options&);
template result<placement, refusal> place_blindly(const state_view&, const request&,
                                                  const place_options&);
template result<role_list, refusal> place_gang(const state_view&, const gang&,
                                               std::span<const request>, const access&,
                                               const place_options&);
template result<batch> place_batch(const state_view&, const std::vector<waiting_job>&,
                                   const place_options&);
template result<proposal, refusal> grow_role(const state_view&, const access&, std::size_t,
                                             std::uint32_t, const place_options&);
template result<proposal, refusal> grow_within_bonds(const state_view&, const access&, std::size_t,
                                                     std::uint32_t, const place_options&);
template result<forecast, refusal> forecast_request(const state_view&, job_reader&, const request&,
                                                    const place_options&);
template result<gang_forecast, refusal> forecast_gang(const state_view&, job_reader&, const gang&,
                                                      const place_options&);

template result<numbered_repair> plan_repair_of(const state_view&, job_reader&,
                                                std::vector<job_number>, damage_finder,
                                                const repair_options&);

namespace defrag {

template result<numbered_plan, refusal> plan_for(const state_view&, job_reader&, const objective&,
                                                 const defrag_options&, meter&);
template result<numbered_plan, refusal> plan_for(const state_view&, job_reader&, consolidate,
                                                 defrag_options, meter&);

}  // namespace defrag
}  // namespace detail
}  // namespace rackfit
/// \endcond
