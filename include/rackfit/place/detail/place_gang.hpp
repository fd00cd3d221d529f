#pragma once

/// \file
/// Places a gang, improves one that fits, and explains one that does not.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/place/detail/place_role.hpp>
#include <rackfit/rules/gang_roles.hpp>
#include <rackfit/rules/solve.hpp>

namespace rackfit::detail {

/// A gang that fits, while it is made larger and then tighter.
class gang_refiner {
public:
    /// All must outlive it.
    gang_refiner(placement_problem& problem, std::vector<assignment>& found, meter& work)
        : problem_{&problem}, found_{&found}, work_{&work} {}

    /// Gives a role the largest size up to `most` that fits beside the others.
    void grow(std::size_t role, std::uint32_t most) {
        count_rules& rule = problem_->roles[role].rule;
        rule.need = rule.step * greatest_for_which(rule.need / rule.step, most / rule.step,
                                                   [&](std::uint32_t steps) {
                                                       rule.need = steps * rule.step;
                                                       return fits();
                                                   });
    }

    /// Tries one domain of each level, the narrowest first, and then the fewest of the widest.
    void tighten() {
        const tree& shape = problem_->shape();
        std::vector<node_id> all;
        for (const assignment& each : *found_)
            all.insert(all.end(), each.nodes.begin(), each.nodes.end());
        std::uint32_t per_node = 1;
        for (const resolved_role& each : problem_->roles)
            per_node = std::max(per_node, each.rule.per_node);
        for (level_id level = shape.leaf_level(); level != level_id{0};
             level = level_above(level)) {
            if (all.size() <= std::size_t{shape.largest_domain(level)} * per_node &&
                fits_within(level, 1))
                return;
        }
        std::uint32_t high = size32(domains_touched(shape, all, level_id{0}));
        for (std::uint32_t low = 1; low < high;) {
            const std::uint32_t domains = low + (high - low) / 2;
            if (fits_within(level_id{0}, domains)) {
                high = domains;
            } else {
                low = domains + 1;
            }
        }
    }

private:
    bool fits() {
        // What is only nice to have gets a small part of the budget.
        const std::uint64_t passes =
            256 * (problem_->roles.size() + problem_->shape().leaves().size());
        meter share{*work_, std::min(work_->left() / 4, 100'000 + passes)};
        return solve(*problem_, share, found_) == fit::yes;
    }

    /// The bond that it adds stays if it is kept, so that the host's policy does not undo it.
    bool fits_within(level_id level, std::uint32_t domains) {
        for (resolved_role& each : problem_->roles)
            each.bonds.push_back({unlimited, level, domains});
        if (fits()) return true;
        for (resolved_role& each : problem_->roles) each.bonds.pop_back();
        return false;
    }

    placement_problem* problem_;
    std::vector<assignment>* found_;
    meter* work_;
};

/// Blames the first role that does not fit even alone, if there is one.
[[nodiscard]] inline refusal refuse_gang(const state_view& view, const gang& wanted,
                                         std::span<const request> requests, const access& allowed,
                                         fit verdict, const place_options& options) {
    meter work{options.budget};
    placement_problem on_empty{view, cause::selector};
    for (const request& role : requests) on_empty.add(role, allowed);
    const bool is_impossible = solve(on_empty, work) == fit::no;
    for (std::size_t number = 0; number < wanted.roles.size(); ++number) {
        const request& role = wanted.roles[number];
        if (role.nodes == 0) continue;
        const auto alone =
            place_role({view, role, allowed}, *resolve(view.shape(), role), nullptr, options);
        if (alone || alone.status() == status::unknown) continue;
        const refusal& why = alone.error();
        const status whole = is_impossible ? status::impossible : why.status();
        std::string note =
            text(why.note(), why.note().empty() ? "" : "; ", "that is role ", number, " alone");
        if (!why.shortfall()) return error{whole, std::move(note)};
        return {whole, *why.shortfall(), std::move(note)};
    }
    const char* const rule = wanted.replicas_per.empty() ? "" : ", under replicas_per";
    if (is_impossible)
        return error{status::impossible,
                     text("the roles would not fit together on an empty cluster", rule)};
    if (verdict == fit::no)
        return error{status::blocked, text("each role fits alone, but not all together", rule)};
    return error{status::unknown, "the search ran out of budget before the roles fitted together"};
}

/// The roles of a solution, once they are as tight as they can be made.
[[nodiscard]] inline role_list tightened(placement_problem& problem,
                                         std::span<const request> requests,
                                         std::vector<assignment> found, meter& work) {
    if (requests.size() > 1) gang_refiner{problem, found, work}.tighten();
    apply_policy(problem, found, work);
    role_list placed;
    for (std::size_t role = 0; role < requests.size(); ++role)
        placed.push_back(
            extended(problem.shape(), {requests[role]}, problem.roles[role].rule, found[role]));
    return placed;
}

/// The roles of one job at their least sizes, or nothing, with no reason.
[[nodiscard]] inline std::optional<role_list> place_least(const state_view& view,
                                                          std::span<const request> requests,
                                                          const access& allowed, meter& work) {
    placement_problem problem{view};
    for (const request& role : requests) problem.add(role, allowed);
    std::vector<assignment> found;
    if (solve(problem, work, &found) != fit::yes) return std::nullopt;
    return tightened(problem, requests, std::move(found), work);
}

/// `requests` are those of the gang.
template <class>
result<role_list, refusal> place_gang(const state_view& view, const gang& wanted,
                                      std::span<const request> requests, const access& allowed,
                                      const place_options& options) {
    if (!options.order.empty()) return invalid("order: a gang takes none");
    placement_problem problem{view};
    for (const request& role : requests) problem.add(role, allowed);
    meter work{options.budget};
    std::vector<assignment> found;
    const fit verdict = solve(problem, work, &found);
    if (verdict != fit::yes) return refuse_gang(view, wanted, requests, allowed, verdict, options);

    gang_refiner refiner{problem, found, work};
    for (std::size_t role = 0; role < requests.size(); ++role)
        refiner.grow(role, resolve(view.shape(), requests[role])->need);
    return tightened(problem, requests, std::move(found), work);
}

}  // namespace rackfit::detail
