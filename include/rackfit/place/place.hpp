#pragma once

/// \file
/// Placing a request on the fewest domains.

#include <concepts>
#include <cstdint>

#include <rackfit/place/detail/entries.hpp>
#include <rackfit/place/detail/one_leaf.hpp>
#include <rackfit/place/end_together.hpp>

#ifndef RACKFIT_SEPARATE_COMPILATION
#include <rackfit/place/detail/indexed/place_by_index.hpp>
#endif

namespace rackfit {
namespace detail {

/// Out of line, so that `place` can be flattened. In a file that has the searches too, g++ reaches
/// its limit on inlining, and would leave the fast paths a chain of small calls.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard, gnu::noinline]] result<proposal, refusal> place_anywhere(
    const State& state, const request& wanted, const Policy& policy, const place_options& options) {
    const node_context host{state, policy};
    if constexpr (built_in_state<State> && std::same_as<Policy, best_fit>) {
        return place_by_index(host.view, insider::indexes_of(state), nullptr, wanted, options);
    } else if constexpr (built_in_state<State> && samples_leaves<Policy>) {
        return place_by_index(host.view, insider::indexes_of(state), &insider::score_of(policy),
                              wanted, options);
    } else {
        return place_request(host.view, wanted, options);
    }
}

}  // namespace detail

/// Finds nodes for a request. It changes nothing, so many threads may call it on one state.
///
/// **Complete:** it succeeds whenever a valid placement exists. Of a range of sizes it gives the
/// largest that fits.
///
/// **Least in span:** the placement touches the fewest domains of the widest level, then of the
/// next, and so on; spares count. The policy chooses among equals. Within a leaf the best-scored
/// nodes, and then the first, are taken, and the ranks of any one domain are consecutive.
///
/// A request with a `portion` takes in each leaf the nodes that the policy's `portion_score` likes
/// best, and fills each. One rank alone has no span, and is scored among O(racks + part-used nodes)
/// candidates.
///
/// **Cost:** on an indexed state, best fit for a job that one leaf can hold takes constant time
/// and, up to 18 nodes and 4 spares, allocates nothing. On a `basic_cluster`, with a default
/// policy, a selector of whole racks, a duration, one rank of a portion or a refusal add a step for
/// each 64 leaves. Other jobs take a pass over the leaves and, where the greedy answer cannot be
/// proved least, an exact search that is O(leaves * nodes wanted) at worst for each combination of
/// counts under `at_most`. If that outlasts the budget, `proposal::optimal` is false.
///
/// \return The placement; or `blocked`, `impossible`, `invalid`, or `unknown` if the budget ran out
/// before any placement within the request's limits was found.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard, gnu::flatten]] result<proposal, refusal> place(const State& state,
                                                            const request& wanted,
                                                            const Policy& policy,
                                                            const place_options& options = {}) {
    if constexpr (indexed_occupancy<State> && std::same_as<Policy, best_fit>) {
        const bool is_bare = detail::is_bare(state.tree(), wanted);
        std::uint32_t need = is_bare ? wanted.nodes : 0;
        if (!is_bare && detail::takes_any_free_node(wanted))
            need = detail::need_in_one_leaf(state.tree(), wanted);
        if (need > 0 && options.hold.empty() && options.order.empty() &&
            (!options.now || state.holds().empty())) {
            if (const auto leaf = state.tightest_leaf(need)) {
                return detail::place_in_leaf(state, wanted, *leaf, need, is_bare);
            }
            const domain_id roomiest = state.roomiest_leaf();
            if (detail::is_plainly_blocked(state, wanted, roomiest, need)) {
                return detail::refuse_one_leaf(state, wanted, roomiest, need);
            }
        }
    }
    return detail::place_anywhere(state, wanted, policy, options);
}

/// `place` with the default policy: `end_together` if the request is for whole nodes and has a
/// duration, and the options have the time, and otherwise best fit.
template <occupancy State>
[[nodiscard]] result<proposal, refusal> place(const State& state, const request& wanted,
                                              const place_options& options = {}) {
    if constexpr (attributed_occupancy<State>) {
        if (wanted.duration && options.now && !wanted.portion) {
            const end_together policy{state, wanted, *options.now, options.pinned};
            return place(state, wanted, policy, options);
        }
    }
    return place(state, wanted, best_fit{}, options);
}

}  // namespace rackfit
