#pragma once

/// \file
/// From a choice of jobs to the placement problem that it leaves.

#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/problem.hpp>
#include <rackfit/rules/solve.hpp>

namespace rackfit::detail::defrag {

/// The most work that deciding one choice may take.
[[nodiscard]] inline std::uint64_t work_per_choice(const problem& given) noexcept {
    return 400'000 + 2'000 * std::uint64_t{given.shape->leaves().size()};
}

/// The choice that leaves the most room: whoever need not be placed again vanishes. If this does
/// not fit, nothing within `allowed` does.
[[nodiscard]] inline choice optimistic_choice(const allowed_actions& allowed) {
    choice displaced;
    for (std::uint32_t number = 0; number < allowed.size(); ++number) {
        if (allowed[number] == action_set{action::stay}) continue;
        const bool must_move = allowed[number] == action_set{action::move};
        displaced.push_back({number, must_move ? action::move : action::evict});
    }
    return displaced;
}

/// The state without the displaced jobs, and the roles to place in it: the demands, and then each
/// role of each job that moves.
class choice_problem {
public:
    /// The problem must outlive it. See `placement_problem` for `last`.
    choice_problem(const problem& given, const choice& displaced, cause last = cause::filter)
        : given_{&given}, view_{without(given, displaced)}, placing_{view_, last} {
        placing_.idle = &given.idle;
        placing_.roles.reserve(given.demands.size() + displaced.size());
        std::uint32_t job = 0;
        for (const demand& each : given.demands) {
            placing_.add(each.role, each.wanted, each.confined_access()).job =
                given.is_gang ? 0 : job++;
        }
        job = size32(given.demands);
        for (const auto [number, what] : displaced) {
            if (what != action::move) continue;
            access allowed = given.access_of(given.occupants[number].job);
            for (const placement& role : given.roles_of(number)) {
                if (given.is_direct)
                    allowed.region = direct_region(given.roles_of(number), role, displaced);
                add_moved(role.request, allowed, job);
            }
            ++job;
        }
    }

    [[nodiscard]] placement_problem& placing() noexcept { return placing_; }

    /// Each choice gets the same work, so that asking again gives the same answer. That work is
    /// charged to `whole`.
    [[nodiscard]] fit solve(meter* whole, std::vector<assignment>* found = nullptr) const {
        const budget allowed{work_per_choice(*given_)};
        meter own{allowed};
        const fit verdict = detail::solve(placing_, own, found);
        if (whole != nullptr) whole->spend(allowed.work - own.left() + given_->idle.words().size());
        return verdict;
    }

private:
    static state_view without(const problem& given, const choice& displaced) {
        state_view view = given.view.without();
        for (const displacement& each : displaced) view.take_out(given.roles_of(each.occupant));
        return view;
    }

    /// A job moves at its present size.
    void add_moved(const request& wanted, const access& allowed, std::uint32_t job) {
        resolved_role& role = placing_.add(wanted, allowed, job);
        role.rule.need = wanted.nodes / role.rule.slice * role.rule.unit;
        role.prefers_idle = true;
    }

    /// Where a role waits for no other job: idle nodes, its job's own, and for a portion the
    /// part-used nodes that nobody is leaving.
    const node_set* direct_region(const role_list& roles, const placement& role,
                                  const choice& displaced) {
        const problem& given = *given_;
        node_set nodes = given.idle;
        given.for_each_freed(roles, false, [&](node_id node) { nodes.insert(node); });
        if (role.request.portion) {
            node_set shared = given.view.part_used(nodes.range());
            for (const displacement& each : displaced)
                shared.erase(all_nodes(given.roles_of(each.occupant)));
            nodes |= shared;
        }
        return placing_.intern(std::move(nodes));
    }

    const problem* given_;
    state_view view_;
    placement_problem placing_;
};

}  // namespace rackfit::detail::defrag
