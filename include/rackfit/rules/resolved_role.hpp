#pragma once

/// \file
/// The one form in which every solver sees what is to be placed.

#include <cstddef>
#include <cstdint>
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

/// One role of a job, bound to a tree and to the nodes that it may use. A plain job is one such
/// role, a gang several, and a tenant one that has a portion and needs no whole node.
struct resolved_role {
    count_rules rule{};  ///< `rule.need` is what it wants besides `members`.
    std::vector<resolved_bond> bonds{};
    std::vector<node_id> members{};  ///< The nodes that it has already.
    const rackfit::portion* portion = nullptr;
    const node_set* usable = nullptr;  ///< Roles that may use the same nodes share one set.
    std::uint32_t job = 0;      ///< The roles of one job share its bonds and exclusive domains.
    bool prefers_idle = false;  ///< Otherwise it leaves the idle nodes of a domain to others.

    [[nodiscard]] bool wants_nodes() const noexcept { return rule.need > 0; }
};

/// The role for the least size of a valid request. `placement_problem::add` gives it its nodes and
/// its portion.
[[nodiscard]] inline resolved_role resolve_role(const tree& shape, const request& wanted,
                                                std::uint32_t job = 0) {
    resolved_role role{.rule = *resolve(shape, wanted), .job = job};
    role.rule.need = wanted.portion ? 0 : role.rule.least;

    for (const bond& each : wanted.bonds)
        role.bonds.push_back({each.number, *shape.find_level(each.level), each.domains});
    return role;
}

/// A role that stays where it is. It wants no nodes, but those that it has count in its bonds.
[[nodiscard]] inline resolved_role staying_role(const tree& shape, const placement& placed) {
    return {.rule = {.need = 0},
            .bonds = resolve_role(shape, placed.request).bonds,
            .members = all_nodes(placed)};
}

/// What a solver gives a role, besides its members.
struct assignment {
    std::vector<node_id> nodes{};  ///< In ascending order, spares included.
    gpu_mask gpus = 0;
};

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
    set_spares_aside(shape, rule, first, placed);
    placed.request.nodes = size32(placed.nodes);
    placed.gpus = given.gpus;
    return placed;
}

}  // namespace rackfit::detail
