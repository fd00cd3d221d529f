#pragma once

/// \file
/// The usual repair, which needs no other check: one rank of a plain job goes to an idle spare of
/// its own.

#include <algorithm>
#include <cstdint>
#include <optional>

#include <rackfit/model/concepts.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// Whether a plain job may put a rank on this spare of its own.
template <indexed_occupancy State>
[[nodiscard]] bool is_ready_spare(const State& state, node_id spare) {
    return !state.is(spare, node_flag::down) && !state.is(spare, node_flag::cordoned) &&
           !state.is(spare, node_flag::tainted) && !state.is(spare, node_flag::running) &&
           !state.is(spare, node_flag::fenced);
}

/// The promotion that is all the difference between the two, if there is one.
template <indexed_occupancy State>
[[nodiscard]] std::optional<promotion> as_promotion(const State& state, const role_list& from,
                                                    const role_list& to) {
    if (from.size() != 1 || to.size() != 1) return std::nullopt;
    const placement& before = from.front();
    const placement& after = to.front();
    if (before.spares.size() != after.spares.size() + 1 || !is_plain(before.request) ||
        before.nodes.size() != after.nodes.size() || before.request.borrow || !after.gpus.empty() ||
        before.request != after.request) {
        return std::nullopt;
    }
    const auto [left, taken] = std::ranges::mismatch(before.nodes, after.nodes);
    const auto [spare, later] = std::ranges::mismatch(before.spares, after.spares);
    if (left == before.nodes.end() || *left == no_node || *taken != *spare ||
        !is_ready_spare(state, *spare) || !std::equal(left + 1, before.nodes.end(), taken + 1) ||
        !std::equal(spare + 1, before.spares.end(), later)) {
        return std::nullopt;
    }
    return promotion{static_cast<std::uint32_t>(left - before.nodes.begin()),
                     static_cast<std::uint32_t>(spare - before.spares.begin())};
}

}  // namespace rackfit::detail
