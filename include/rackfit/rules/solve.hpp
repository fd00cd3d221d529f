#pragma once

/// \file
/// Roles and their availability in, nodes out. Gangs, batches, defragmentation and repair all place
/// through this. `place`, `grow` and `earliest` call its method for one role directly, and so need
/// not compile the others.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/bonded_search.hpp>
#include <rackfit/rules/placement_problem.hpp>

namespace rackfit::detail {

/// Whether all the roles fit together, under their rules and bonds. On `yes`, and only then,
/// `found` gets an assignment for each, if it is not null.
///
/// `no` is a proof. It is `unknown` if the work runs out, and at times where portions have spares
/// or share GPUs. One role alone gets the least span, by the host's policy.
[[nodiscard]] inline fit solve(const placement_problem& problem, meter& work,
                               std::vector<assignment>* found = nullptr) {
    const std::vector<resolved_role>& roles = problem.roles;
    if (roles.size() != 1 || roles.front().whole_need() == 0)
        return place_jointly(search_space{problem}, roles, work, found);
    const resolved_role& role = roles.front();
    work.spend(500 + 8 * std::uint64_t{problem.shape().leaves().size()} + role.members.size());
    const allocator source{problem.view(), role.rule, *role.usable, role.members};
    const span_answer answer = source.solve(role.rule.need, work, found != nullptr);
    if (answer.shares.empty()) return answer.proved ? fit::no : fit::unknown;
    if (found != nullptr) *found = {source.assign(answer)};
    return fit::yes;
}

/// Places one role of a solution again, beside the others: with the largest size up to `most` that
/// fits, the least span, and the host's policy. It keeps to its domains at the levels of its bonds,
/// and if it `prefers_idle`, to nodes that it has or that are idle.
inline void refine(const placement_problem& problem, std::vector<assignment>& found,
                   std::uint32_t number, std::uint32_t most, meter& work) {
    const tree& shape = problem.shape();
    const resolved_role& role = problem.roles[number];
    if (!role.wants_ranks() || (most == 1 && is_lone_rank(role.rule, role.members))) return;
    if (!work.spend(64 * found.size() + shape.leaves().size())) return;
    const search_space space{problem};
    joint_draft others{space, problem.roles};
    for (std::uint32_t each = 0; each < found.size(); ++each) {
        if (each != number) others.add(each, found[each]);
    }
    node_set usable = others.usable(number);
    if (role.prefers_idle && problem.idle != nullptr) {
        usable &= *problem.idle;
        usable.insert(found[number].nodes);
    }
    for (const resolved_bond& bond : role.bonds) {
        node_set elsewhere = node_set::full(shape.nodes());
        drop_domains_of(shape, role.members, bond.level, elsewhere);
        drop_domains_of(shape, found[number].nodes, bond.level, elsewhere);
        usable -= elsewhere;
    }
    count_rules rule = role.rule;
    const std::uint32_t least = std::exchange(rule.need, most);
    const allocator source{others.view(), rule, std::move(usable), role.members};
    const std::uint32_t amount =
        least < most ? std::max(source.largest(least, work).first, least) : least;
    const span_answer answer = source.solve(amount, work);
    if (!answer.shares.empty()) found[number] = source.assign(answer);
}

/// The joint search knows only best fit, so a role that prefers anything else is to be refined.
[[nodiscard]] inline bool has_preferences(const placement_problem& problem,
                                          std::uint32_t number) noexcept {
    const count_rules& rule = problem.roles[number].rule;
    return problem.view().policy().has_scores() || !rule.prefer.empty() || rule.preferred_level;
}

/// Refines each such role in turn.
inline void apply_policy(const placement_problem& problem, std::vector<assignment>& found,
                         meter& work) {
    for (std::uint32_t number = 0; found.size() > 1 && number < found.size(); ++number) {
        if (has_preferences(problem, number))
            refine(problem, found, number, problem.roles[number].rule.need, work);
    }
}

}  // namespace rackfit::detail
