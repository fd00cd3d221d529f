#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/place/detail/grow_role.hpp>
#include <rackfit/rules/solve.hpp>

namespace rackfit::detail {

/// Growth by a joint search, for a role whose least span would break a bond. \pre The arguments are
/// valid.
template <class>
result<proposal, refusal> grow_within_bonds(const state_view& view, const access& allowed,
                                            std::size_t role, std::uint32_t extra,
                                            const place_options& options) {
    const auto roles = allowed.own;
    const count_rules rule = *rules_for_growth(view.shape(), roles, role, extra);
    meter work{options.budget};
    std::vector<assignment> found;
    const auto solve_up_to = [&](cause last) {
        placement_problem problem{view, last};
        resolved_role growing = staying_role(view.shape(), roles[role]);
        growing.rule = rule;
        problem.add(std::move(growing), roles[role].request, allowed);
        for (const placement& other : roles) {
            if (&other != &roles[role]) problem.roles.push_back(staying_role(view.shape(), other));
        }
        return solve(problem, work, &found);
    };
    const fit verdict = solve_up_to(cause::filter);
    if (verdict == fit::yes)
        return proposal{extended(view.shape(), roles[role], rule, found.front()), false};
    if (solve_up_to(cause::selector) == fit::no) {
        return error{status::impossible,
                     "the job's bonds would leave the role no room to grow on an empty cluster"};
    }
    if (verdict == fit::no) {
        return error{status::blocked,
                     "the role could grow alone, but not beside the job's other roles and within "
                     "their bonds"};
    }
    return error{status::unknown,
                 "the search ran out of budget before the role fitted within the job's bonds"};
}

}  // namespace rackfit::detail
