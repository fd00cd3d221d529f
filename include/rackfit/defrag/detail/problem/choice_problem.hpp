#pragma once

/// \file
/// From a choice of jobs to the placement problem that it leaves.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/shrinking.hpp>
#include <rackfit/rules/check.hpp>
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

/// Nodes for the roles of a `choice_problem`, in their order. A role that has none is left to
/// `solve`.
using layout = std::vector<assignment>;

struct solution {
    choice displaced{};
    layout guide{};  ///< Empty if `solve` can place all the roles.
};

/// The state without the displaced jobs, and the roles to place in it: the demands, and then each
/// role of each job that moves.
class choice_problem {
public:
    /// The problem must outlive it. See `placement_problem` for `last`.
    choice_problem(const problem& given, const choice& displaced, cause last = cause::filter)
        : given_{&given}, view_{without(given, displaced)}, placing_{view_, last} {
        placing_.idle = &given.idle;
        placing_.roles.reserve(given.demands.size() + displaced.size());
        for (const demand& each : given.demands) {
            placing_.add(each.role, each.wanted, each.confined_access());
            requests_.push_back(&each.wanted);
        }
        std::uint32_t job = size32(given.demands);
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

    /// Whether the guide gives its roles distinct nodes that they may use, in the shapes that they
    /// ask for. Their bonds are for `solve` to check.
    [[nodiscard]] bool admits(const layout& guide) const {
        const tree& shape = *given_->shape;
        node_set taken{shape.nodes()};
        for (std::size_t number = 0; number < guide.size(); ++number) {
            const resolved_role& role = placing_.roles[number];
            if (guide[number].nodes.empty()) continue;
            for (const node_id node : guide[number].nodes) {
                if (!role.usable->contains(node) || taken.contains(node)) return false;
                taken.insert(node);
            }
            if (guide[number].nodes.size() != role.rule.need ||
                !check(shape, extended(shape, {*requests_[number]}, role.rule, guide[number])))
                return false;
        }
        return true;
    }

    /// Each choice gets the same work, so that asking again gives the same answer. That work is
    /// charged to `whole`, whose stop rule alone can cut it short. \pre It `admits` the guide.
    [[nodiscard]] fit solve(meter* whole, layout* found = nullptr, const layout& guide = {}) const {
        const budget allowed{work_per_choice(*given_) + work_for_tenants() + 1024 * guide.size()};
        meter own = whole != nullptr ? whole->apart(allowed.work) : meter{allowed};
        const fit verdict =
            guide.empty() ? detail::solve(placing_, own, found) : follow(guide, own, found);
        if (whole != nullptr)
            whole->spend(allowed.work - own.left() + given_->idle.words().size() +
                         256 * requests_.size());
        return verdict;
    }

private:
    /// Each takes a pass over the nodes, of the half of the work that placing them in turn may
    /// have.
    [[nodiscard]] std::uint64_t work_for_tenants() const noexcept {
        const auto tenants = std::ranges::count_if(placing_.roles, [](const resolved_role& role) {
            return role.wants_ranks() && role.rule.portion;
        });
        return static_cast<std::uint64_t>(tenants) * 2 * work_per_tenant(*given_->shape);
    }

    [[nodiscard]] fit follow(const layout& guide, meter& work, layout* found) const {
        std::vector<resolved_role> roles = placing_.roles;
        for (std::size_t number = 0; number < roles.size(); ++number)
            roles[number].take(guide[number]);
        const fit verdict = place_jointly(search_space{placing_}, roles, work, found);
        for (std::size_t number = 0;
             verdict == fit::yes && found != nullptr && number < roles.size(); ++number) {
            if (!guide[number].nodes.empty()) (*found)[number] = guide[number];
        }
        return verdict;
    }

    static state_view without(const problem& given, const choice& displaced) {
        state_view view = given.view.without();
        std::set<job_number> seen;
        for (const displacement& each : displaced) {
            const job_number job = given.occupants[each.occupant].job;
            if (given.shrinkings.empty() || seen.insert(job).second)
                view.take_out(given.jobs->peek_roles(job));
        }
        for (const auto& [job, kept] : kept_by_shrinking(given, displaced)) view.put_in(kept);
        return view;
    }

    /// A job moves at its present size.
    void add_moved(const request& wanted, const access& allowed, std::uint32_t job) {
        resolved_role& role = placing_.add(wanted, allowed, job);
        role.rule.need = wanted.nodes / role.rule.slice * role.rule.unit;
        role.prefers_idle = true;
        requests_.push_back(&wanted);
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
    std::vector<const request*> requests_;  ///< By role.
};

}  // namespace rackfit::detail::defrag
