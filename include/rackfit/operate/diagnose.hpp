#pragma once

/// \file
/// Why a job waits, and each way to start it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/operate/detail/request_changes.hpp>
#include <rackfit/place/earliest_gang.hpp>

namespace rackfit {

/// What stands between a job and its start.
template <key JobId>
struct basic_diagnosis {
    /// Nothing if it fits now. It then waits for a reason of the host's, such as its turn.
    std::optional<refusal> refused{};

    /// Where the trouble is: the first role that does not fit even alone, or else the one with the
    /// largest slices.
    std::size_t role = 0;

    /// Up to three racks that lack the fewest nodes for one more slice of that role.
    std::vector<near_miss> misses{};

    /// When it starts if nothing is done.
    result<gang_forecast, refusal> start;

    /// The cheapest plan that evicts nobody.
    result<basic_defrag_plan<JobId>, refusal> moves;

    /// The cheapest plan that moves nobody.
    result<basic_defrag_plan<JobId>, refusal> evictions;

    /// Each change of one field with which it fits now, the smallest first.
    std::vector<request_change> changes{};

    /// The field of the smallest change with which it fits now; or, if it is `impossible`, with
    /// which it could ever fit. Empty if there is none.
    std::string binding{};
};

/// One for a `cluster`.
using diagnosis = basic_diagnosis<std::uint64_t>;

namespace detail {

[[nodiscard]] inline std::vector<near_miss> nearest_misses(const state_view& view,
                                                           const request& role, seconds now) {
    constexpr std::size_t most = 3;
    const tree& shape = view.shape();
    const count_rules rule = resolve_role(shape, role).rule;
    std::vector<near_miss> misses;
    if (rule.portion || rule.unit == 1 || rule.slice_level == shape.node_level()) return misses;
    const availability open{view, role, {expected_stay(now, role.duration)}};
    const node_set usable = open.usable();
    const node_set selected = open.usable(cause::selector);
    for (const domain_id domain : shape.domains(rule.slice_level)) {
        const std::uint32_t free = usable.count(shape.nodes(domain));
        const std::uint32_t wanted = round_down(free, rule.unit) + rule.unit;
        if (wanted <= selected.count(shape.nodes(domain)) && !(rule.spread && wanted > rule.unit))
            misses.push_back(miss_at(shape, rule.slice_level, domain, wanted - free));
    }
    std::ranges::sort(misses, {},
                      [](const near_miss& each) { return std::pair{each.short_by, each.number}; });
    misses.resize(std::min(misses.size(), most));
    return misses;
}

/// A job of one role and no bonds gets a refusal with its shortfall.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard]] std::optional<refusal> refusal_of(const State& state, const gang& wanted,
                                                const Policy& policy,
                                                const place_options& options) {
    const auto refused = [](const auto& outcome) {
        return outcome ? std::nullopt : std::optional<refusal>{outcome.error()};
    };
    if (wanted.is_plain()) return refused(place(state, wanted.roles.front(), policy, options));
    return refused(place(state, wanted, policy, options));
}

}  // namespace detail

/// Says why a job does not fit, and weighs the ways to start it. It changes nothing. For a
/// `request`, give `gang{{request}}`.
///
/// The options are those of both plans, so no job is evicted unless they have `evict_below`.
///
/// **Cost:** one `earliest` and two `plan_defrag`, each with the whole budget; and a few dozen
/// `place`, with a part of it.
///
/// \return The diagnosis, or `invalid`.
template <job_occupancy State, planning_policy<State> Policy>
[[nodiscard]] result<basic_diagnosis<typename State::job_id>> diagnose(
    const State& state, const gang& wanted, const Policy& policy,
    const defrag_options& options = {}) {
    place_options how{.now = options.now, .budget = options.budget};
    defrag_options moving = options;
    detail::defrag::forbid_evictions(moving);
    moving.evict_only = false;
    defrag_options evicting = options;
    evicting.evict_only = true;
    const auto plan = [&](const defrag_options& allowed) {
        return wanted.is_plain() ? plan_defrag(state, wanted.roles.front(), policy, allowed)
                                 : plan_defrag(state, wanted, policy, allowed);
    };
    basic_diagnosis<typename State::job_id> found{
        .refused = detail::refusal_of(state, wanted, policy, how),
        .start = earliest(state, wanted, policy, how),
        .moves = plan(moving),
        .evictions = plan(evicting)};
    if (found.moves.status() == status::invalid) return error{found.moves.error()};
    if (found.evictions.status() == status::invalid) return error{found.evictions.error()};
    if (!found.refused) return found;

    how.budget.work /= 32;
    const auto fits = [&](const gang& job) { return !detail::refusal_of(state, job, policy, how); };
    const auto trouble = [&](const request& role) {
        if (role.nodes == 0) return 0U;
        return fits(gang{{role}}) ? role.slice : detail::unlimited;
    };
    const auto role = std::ranges::max_element(wanted.roles, {}, trouble);
    found.role = static_cast<std::size_t>(role - wanted.roles.begin());
    const detail::node_context host{state, policy};
    found.misses = detail::nearest_misses(host.view, *role, options.now);
    found.changes = detail::change_finder{wanted, found.role, fits}.run();
    const auto could_fit = [&](const gang& job) {
        const auto refused = detail::refusal_of(state, job, policy, how);
        return !refused || refused->status() == status::blocked;
    };
    const auto changes = found.refused->status() == status::impossible
                             ? detail::change_finder{wanted, found.role, could_fit}.run()
                             : found.changes;
    if (!changes.empty()) found.binding = changes.front().field;
    return found;
}

/// `diagnose` by best fit, with the costs that the jobs state.
template <job_occupancy State>
[[nodiscard]] result<basic_diagnosis<typename State::job_id>> diagnose(
    const State& state, const gang& wanted, const defrag_options& options = {}) {
    return diagnose(state, wanted, host_policy<>{}, options);
}

}  // namespace rackfit
