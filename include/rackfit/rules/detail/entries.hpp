#pragma once

/// \file
/// The entries to the checks of a placement, for `rackfit/compiled.hpp`. Each is described where it
/// is defined.

#include <span>

#include <rackfit/rules/access.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

template <class = void>
[[nodiscard]] result<> check_outlines(const state_reader& state, std::span<const placement> roles);

template <class = void>
[[nodiscard]] result<> check_shape(const tree& shape, std::span<const placement> roles);

template <class = void>
[[nodiscard]] bool keeps_bonds(const state_reader& state, std::span<const placement> roles);

template <class = void>
[[nodiscard]] result<> check_room(const state_view& view, std::span<const placement> roles);

template <class = void>
[[nodiscard]] result<> check_available(const state_view& view, std::span<const placement> roles,
                                       const access& allowed);

template <class = void>
[[nodiscard]] error unavailable(const state_reader& state, node_id node, cause why);

}  // namespace rackfit::detail
