#pragma once

/// \file
/// When a gang will fit, for backfill.

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/place/earliest.hpp>
#include <rackfit/place/gang.hpp>

namespace rackfit {

/// When and where a gang will fit.
struct gang_forecast {
    /// Where each goes then, in the order of `requests_of`.
    role_list roles{};
    /// From its start until its longest role is expected to end.
    period during{};
    /// False if the budget ran out before each earlier time was ruled out.
    bool optimal = true;
};

/// A hold on the nodes of all the roles, for the whole stay.
[[nodiscard]] inline hold hold_for(std::string name, const gang_forecast& planned) {
    return {std::move(name), all_nodes(planned.roles), planned.during};
}

/// `earliest` for a gang, which lasts as long as its longest role.
///
/// **Cost:** O(holds + log jobs) joint searches, which share the budget, and then one placement.
template <job_occupancy State, std::same_as<gang> Gang>
[[nodiscard]] result<gang_forecast, refusal> earliest(const State& state, const Gang& wanted,
                                                      const place_options& options = {}) {
    const auto now = detail::start_of_forecast(options.now);
    if (!now) return now.error();
    const auto requests = requests_of(state.tree(), wanted);
    if (!requests) return requests.error();
    const request longest = detail::longest_of(*requests);
    const auto allowed = detail::access_for(state, longest, options.hold);
    if (!allowed) return allowed.error();

    detail::selections known;
    std::vector<detail::part> parts;
    for (const request& role : *requests) parts.push_back(detail::part_for(state, role, 0, known));

    detail::future view{state, *now, allowed->own_hold};
    detail::meter work{options.budget};
    bool is_proved = true;
    const auto stay = detail::first_stay(state, view, longest, *now, [&] {
        detail::meter share{work, work.left() / 2};  // One hard time must not hide all the later.
        const detail::fit verdict = detail::place_jointly(detail::site_of(view, {}), parts, share);
        is_proved = is_proved && verdict != detail::fit::unknown;
        return verdict == detail::fit::yes;
    });

    auto roles = place(view, wanted, {.order = options.order, .budget = options.budget});
    if (!stay && (roles || !is_proved)) return detail::no_time_found();
    if (!roles) return roles.error();
    return gang_forecast{std::move(*roles), *stay, is_proved};
}

}  // namespace rackfit
