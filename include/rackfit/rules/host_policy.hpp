#pragma once

/// \file
/// What a host knows at the moment of one call, as callables. Whatever must still hold when the job
/// is moved, mended or loaded again belongs in its `request`.

#include <concepts>

#include <rackfit/model/concepts.hpp>
#include <rackfit/model/cost.hpp>
#include <rackfit/rules/domain_policy.hpp>
#include <rackfit/rules/portion_policy.hpp>

namespace rackfit {

/// Says whether a role of a job may be given a node. `job` is null for a job that has not started,
/// and in `grow`.
template <class Filter, class JobId>
concept node_filter = std::predicate<const Filter&, const JobId*, const request&, node_id>;

/// Gives a node a whole number, and the same one each time. The least is preferred.
template <class Score>
concept node_score = requires(const Score& score, node_id node) {
    { score(node) } -> std::integral;
};

/// The default `node_filter`.
struct any_node {
    /// Always true.
    template <key JobId>
    constexpr bool operator()(const JobId* /*job*/, const request& /*role*/,
                              node_id /*node*/) const noexcept {
        return true;
    }
};

/// The default `node_score`, which leaves the first nodes of a rack to be taken.
struct equal_nodes {
    /// Always 0.
    constexpr int operator()(node_id /*node*/) const noexcept { return 0; }
};

/// The callables that `place`, `plan_defrag`, `plan_repair` and their kin all take, in this one
/// form. Name those that you need:
///
/// \code
/// const rackfit::host_policy policy{.filter = is_allowed, .domain_score = coolest};
/// \endcode
template <class Filter = any_node, class NodeScore = equal_nodes, class DomainScore = best_fit,
          class PortionScore = tightest_portion, class Cost = stated_cost>
struct host_policy {
    /// A `node_filter`. No planner gives a job a node that it refuses.
    Filter filter{};
    /// A `node_score`: which nodes of a rack are taken, once the racks are chosen.
    NodeScore node_score{};
    /// A `placement_policy`: which domains are taken, among placements of least span.
    DomainScore domain_score{};
    /// A `portion_policy`: where a job that takes a part of a node goes.
    PortionScore portion_score{};
    /// A `disruption_cost`: what moving or evicting a job costs.
    Cost cost{};
};

namespace detail {

template <class Policy>
inline constexpr bool is_host_policy = false;

template <class... Callables>
inline constexpr bool is_host_policy<host_policy<Callables...>> = true;

}  // namespace detail

/// A `host_policy`; or, for short, one callable that is its `domain_score`, `portion_score` or
/// `cost`.
template <class Policy, class State>
concept planning_policy = detail::is_host_policy<Policy> || placement_policy<Policy> ||
                          portion_policy<Policy> || disruption_cost<Policy, job_id_t<State>>;

}  // namespace rackfit
