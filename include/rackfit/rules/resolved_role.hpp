#pragma once

/// \file
/// The one form in which every solver sees what is to be placed.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <rackfit/model/placement.hpp>
#include <rackfit/model/portion.hpp>
#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/resolve.hpp>
#include <rackfit/topology/node_set.hpp>

namespace rackfit::detail {

/// A `bond`, with its level as a number.
struct resolved_bond {
    std::uint32_t number;
    level_id level;
    std::uint32_t most;
};

/// What a solver gives a role, besides its members.
struct assignment {
    std::vector<node_id>
        nodes{};  ///< In ascending order. Spares are among them, unless it has a portion.
    std::vector<gpu_mask> gpus{};   ///< As in a `placement`.
    std::vector<node_id> spares{};  ///< Those of a role that has a portion.
};

/// One role of a job, bound to a tree and to the nodes that it may use. A plain job is one such
/// role, and a gang several.
struct resolved_role {
    count_rules rule{};  ///< `rule.need` is what it wants besides `members`.
    std::vector<resolved_bond> bonds{};
    std::vector<node_id>
        members{};  ///< The nodes that it has already, one for each rank and spare.

    /// If it has a portion: the members whose room the view has yet to take, and its spares.
    assignment pending{};

    const node_set* usable = nullptr;  ///< Roles that may use the same nodes share one set.
    std::uint32_t job = 0;  ///< The roles of one job share its bonds, caps and exclusive domains.
    std::uint32_t replica = 0;
    bool prefers_idle = false;  ///< Otherwise it leaves the idle nodes of a domain to others.

    [[nodiscard]] bool wants_ranks() const noexcept { return rule.need > 0; }

    /// The nodes that it wants whole.
    [[nodiscard]] std::uint32_t whole_need() const noexcept { return rule.portion ? 0 : rule.need; }

    /// Makes the nodes members, which meets so much of its need.
    void take(const assignment& given) {
        const auto append = [](auto& to, const auto& from) {
            to.insert(to.end(), from.begin(), from.end());
        };
        append(members, given.nodes);
        append(members, given.spares);
        rule.need -= size32(given.nodes) + size32(given.spares);
        if (!rule.portion) return;
        append(pending.nodes, given.nodes);
        append(pending.gpus, given.gpus);
        append(pending.spares, given.spares);
    }
};

/// What each role has taken, between two states of a search.
[[nodiscard]] inline std::vector<assignment> taken_since(std::span<const resolved_role> before,
                                                         std::span<const resolved_role> after) {
    const auto added = [](const auto& then, const auto& now) {
        return std::vector(now.begin() + std::ssize(then), now.end());
    };
    std::vector<assignment> all;
    for (std::size_t number = 0; number < before.size(); ++number) {
        const assignment& then = before[number].pending;
        const assignment& now = after[number].pending;
        all.push_back(before[number].rule.portion
                          ? assignment{added(then.nodes, now.nodes), added(then.gpus, now.gpus),
                                       added(then.spares, now.spares)}
                          : assignment{added(before[number].members, after[number].members)});
    }
    return all;
}

/// The role for the least size of a valid request. `placement_problem::add` gives it its nodes.
[[nodiscard]] inline resolved_role resolve_role(const tree& shape, const request& wanted,
                                                std::uint32_t job = 0) {
    resolved_role role{.rule = *resolve(shape, wanted), .job = job, .replica = wanted.replica};
    role.rule.need = role.rule.least;

    for (const bond& each : wanted.bonds)
        role.bonds.push_back({each.number, *shape.find_level(each.level), each.domains});
    return role;
}

/// A role that stays where it is. It wants no nodes, but those that it has count in its bonds and
/// among the replicas.
[[nodiscard]] inline resolved_role staying_role(const tree& shape, const placement& placed) {
    return {.rule = {.need = 0, .portion = placed.request.portion},
            .bonds = resolve_role(shape, placed.request).bonds,
            .members = all_nodes(placed),
            .pending = {.spares = {placed.spares.begin(), placed.spares.end()}},
            .replica = placed.request.replica};
}

/// Divides the nodes of a placement from `first` on, which are in ascending order: in each domain
/// of the slice level, the first are ranks and the rest spares.
inline void set_spares_aside(const tree& shape, const count_rules& rule, std::size_t first,
                             placement& out) {
    if (rule.unit == rule.slice) return;
    const node_list nodes(out.nodes.begin() + static_cast<std::ptrdiff_t>(first), out.nodes.end());
    out.nodes.resize(first);
    for (auto begin = nodes.begin(); begin != nodes.end();) {
        const node_range domain = shape.nodes(shape.domain_of(*begin, rule.slice_level));
        auto end = begin;
        while (end != nodes.end() && domain.contains(*end)) ++end;
        const auto spares = begin + rule.ranks(static_cast<std::uint32_t>(end - begin));
        for (; begin != spares; ++begin) out.nodes.push_back(*begin);
        for (; begin != end; ++begin) out.spares.push_back(*begin);
    }
}

/// The placement, with the nodes of the assignment as further ranks and spares.
[[nodiscard]] inline placement extended(const tree& shape, placement placed,
                                        const count_rules& rule, const assignment& given) {
    const std::size_t first = placed.nodes.size();
    for (const node_id node : given.nodes) placed.nodes.push_back(node);
    for (const node_id node : given.spares) placed.spares.push_back(node);
    placed.gpus.insert(placed.gpus.end(), given.gpus.begin(), given.gpus.end());
    if (!rule.portion) set_spares_aside(shape, rule, first, placed);
    placed.request.nodes = size32(placed.nodes);
    return placed;
}

}  // namespace rackfit::detail
