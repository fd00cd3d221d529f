#pragma once

/// \file
/// The entries to the searches of placement, for `rackfit/compiled.hpp`. Each is described where it
/// is defined.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/model/gang.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/place/forecast.hpp>
#include <rackfit/place/waiting_job.hpp>
#include <rackfit/rules/detail/entries.hpp>

namespace rackfit::detail {

class stay_score;

template <class = void>
[[nodiscard]] result<proposal, refusal> place_request(const state_view& view, const request& wanted,
                                                      const place_options& options);

template <class = void>
[[nodiscard]] result<proposal, refusal> place_by_index(const state_view& view,
                                                       const cluster_indexes& state,
                                                       const stay_score* score,
                                                       const request& wanted,
                                                       const place_options& options);

template <class = void>
[[nodiscard]] result<placement, refusal> place_blindly(const state_view& view,
                                                       const request& wanted,
                                                       const place_options& options);

template <class = void>
[[nodiscard]] result<role_list, refusal> place_gang(const state_view& view, const gang& wanted,
                                                    std::span<const request> requests,
                                                    const access& allowed,
                                                    const place_options& options);

template <class = void>
[[nodiscard]] result<batch> place_batch(const state_view& view,
                                        const std::vector<waiting_job>& waiting,
                                        const place_options& options);

template <class = void>
[[nodiscard]] result<proposal, refusal> grow_role(const state_view& view, const access& allowed,
                                                  std::size_t role, std::uint32_t extra,
                                                  const place_options& options);

template <class = void>
[[nodiscard]] result<proposal, refusal> grow_within_bonds(const state_view& view,
                                                          const access& allowed, std::size_t role,
                                                          std::uint32_t extra,
                                                          const place_options& options);

template <class = void>
[[nodiscard]] result<forecast, refusal> forecast_request(const state_view& view, job_reader& jobs,
                                                         const request& wanted,
                                                         const place_options& options);

template <class = void>
[[nodiscard]] result<gang_forecast, refusal> forecast_gang(const state_view& view, job_reader& jobs,
                                                           const gang& wanted,
                                                           const place_options& options);

}  // namespace rackfit::detail
