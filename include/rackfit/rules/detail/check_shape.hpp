#pragma once

/// \file
/// Whether placements have the shape that their requests ask for.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <rackfit/rules/cap_tracker.hpp>
#include <rackfit/rules/detail/entries.hpp>
#include <rackfit/rules/replica_tracker.hpp>
#include <rackfit/rules/resolve.hpp>
#include <rackfit/rules/span_tracker.hpp>

namespace rackfit::detail {

/// A node that the roles list twice, other than for ranks that share it, if there is one.
[[nodiscard]] inline std::optional<node_id> repeated_node(std::span<const placement> roles) {
    std::vector<node_id> nodes;
    for (const placement& role : roles)
        for_each_part(role, [&](node_id node, gpu_mask /*gpus*/) { nodes.push_back(node); });
    sort_unique(nodes);
    for (const placement& role : roles) {
        if (!role.request.portion) nodes.insert(nodes.end(), role.nodes.begin(), role.nodes.end());
        nodes.insert(nodes.end(), role.spares.begin(), role.spares.end());
    }
    std::ranges::sort(nodes);
    const auto twin = std::ranges::adjacent_find(nodes);
    return twin == nodes.end() || *twin == no_node ? std::nullopt : std::optional{*twin};
}

/// The one domain of `level` that has all the ranks that are not vacant, if there is one.
[[nodiscard]] inline std::optional<domain_id> shared_domain(const tree& shape,
                                                            std::span<const node_id> ranks,
                                                            level_id level) noexcept {
    std::optional<domain_id> domain;
    for (const node_id node : ranks) {
        if (node == no_node) continue;
        if (!domain) domain = shape.domain_of(node, level);
        if (!shape.nodes(*domain).contains(node)) return std::nullopt;
    }
    return domain;
}

/// What even an adopted placement must have: a valid request, a rank for each of its nodes, and
/// nodes that exist.
[[nodiscard]] inline result<> check_outline(const tree& shape, const placement& placed) {
    if (auto resolved = resolve(shape, placed.request); !resolved) return resolved.error();
    if (placed.nodes.size() != placed.request.nodes) {
        return invalid("placement: it has ", counted(placed.nodes.size(), "rank"), " for ",
                       counted(placed.request.nodes, "node"));
    }
    const std::uint32_t gpus = placed.request.portion ? placed.request.portion->gpus : 0;
    bool has_its_gpus = placed.gpus.size() == (gpus == 0 ? 0 : placed.nodes.size());
    if (has_its_gpus)
        for_each_part(placed, [&](node_id /*node*/, gpu_mask used) {
            has_its_gpus = has_its_gpus && count_bits(used) == gpus;
        });
    if (!has_its_gpus)
        return invalid("gpus: the request is for ", counted(gpus, "GPU"),
                       " of a node for each rank");

    std::optional<node_id> stray;
    for_each_node(placed, [&](node_id node) {
        if (!shape.nodes().contains(node)) stray = node;
    });
    if (stray) return invalid("placement: there is no node ", *stray);
    return {};
}

/// The roles of one job are well formed, though perhaps not in shape, and share no node.
template <class>
result<> check_outlines(const state_reader& state, std::span<const placement> roles) {
    if (roles.empty()) return invalid("roles: a job needs one at least");
    std::size_t ranks = 0;
    for (const placement& role : roles) {
        if (auto valid = check_outline(state.shape, role); !valid) return valid;
        if (auto valid = state.can_judge(role.request); !valid) return valid;
        if (role.request.replicas_per != roles.front().request.replicas_per)
            return invalid("replicas_per: the roles of a job must agree on it");
        ranks += role.nodes.size();
    }
    if (ranks > max_nodes) return invalid("roles: they have more than ", max_nodes, " nodes");
    if (const auto twin = repeated_node(roles)) {
        return invalid("placement: ", state.name(*twin), " is listed twice");
    }
    return {};
}

[[nodiscard]] inline error ranks_apart(const tree& shape, std::size_t first, std::size_t count,
                                       level_id level) {
    return invalid("placement: ranks ", first, " to ", first + count - 1, " do not share a ",
                   shape.name(level));
}

/// Each slice is whole, lies in one domain, has its spares there, and is alone there if the role is
/// spread.
[[nodiscard]] inline result<> check_slices(const tree& shape, const placement& placed) {
    if (auto valid = check_outline(shape, placed); !valid) return valid;
    const request& wanted = placed.request;
    const auto vacant = std::ranges::find(placed.nodes, no_node);
    if (vacant != placed.nodes.end()) {
        return invalid("placement: rank ", vacant - placed.nodes.begin(), " is vacant");
    }
    if (const auto twin = repeated_node({&placed, 1})) {
        return invalid("placement: node ", *twin, " is listed twice");
    }

    const level_id level = slice_level_of(shape, wanted);
    std::vector<domain_id> slices;
    for (std::uint32_t number = 0; number < placed.slice_count(); ++number) {
        const auto domain = shared_domain(shape, placed.slice(number), level);
        if (!domain)
            return ranks_apart(shape, std::size_t{number} * wanted.slice, wanted.slice, level);
        slices.push_back(*domain);
    }
    std::ranges::sort(slices);
    if (wanted.spread && std::ranges::adjacent_find(slices) != slices.end()) {
        return invalid("spread: two slices share a ", shape.name(level));
    }
    std::vector<domain_id> due;
    for (const domain_id domain : slices) due.insert(due.end(), wanted.spares, domain);
    std::vector<domain_id> kept;
    for (const node_id node : placed.spares) kept.push_back(shape.domain_of(node, level));
    std::ranges::sort(kept);
    if (kept == due) return {};
    return invalid("spares: each slice must have ", wanted.spares, " in its ", shape.name(level));
}

/// Whether a role is balanced, if it must be. Slices that are wholly vacant do not count.
[[nodiscard]] inline bool is_balanced(const tree& shape, const placement& role) {
    if (!role.request.balanced) return true;
    count_rules rule{.slice_level = slice_level_of(shape, role.request), .balanced = true};
    rule.start_from(shape, role);
    return rule.is_balanced_with(shape, {});
}

/// The role keeps its caps: those on groupings too, if `state` is not null. \pre Its outline is
/// sound.
[[nodiscard]] inline bool keeps_caps(const tree& shape, const state_reader* state,
                                     const placement& role) {
    return !has_caps(role.request) ||
           cap_tracker{shape, state, *resolve(shape, role.request)}.try_add(all_nodes(role));
}

/// The roles of one job keep their balance, caps on levels, groups, limits and bonds. \pre Their
/// outlines are sound.
[[nodiscard]] inline result<> check_limits(const tree& shape, std::span<const placement> roles) {
    for (const placement& role : roles) {
        if (!is_balanced(shape, role))
            return invalid("balanced: its domains differ by more than one slice");
        if (!keeps_caps(shape, nullptr, role))
            return invalid(cap_fields(role.request), ": it has too many in one domain");
    }
    if (!keeps_replica_caps(shape, nullptr, roles))
        return invalid("replicas_per: too many replicas share a domain");
    for (const slice_limit& limit : limits_of(shape, roles)) {
        if (limit.is_kept(shape, roles)) continue;
        const std::string most = counted(limit.most, shape.name(limit.level));
        if (limit.from == slice_limit::source::role)
            return invalid("placement: it touches more than ", most);
        if (limit.from == slice_limit::source::bond)
            return invalid("bonds: the roles of bond ", limit.bond, " touch more than ", most);
        const auto [role, first, last] = limit.runs.front();
        const std::size_t slice = roles[role].request.slice;
        return ranks_apart(shape, first * slice, (last - first) * slice, limit.level);
    }
    return {};
}

/// All of that, for each role and for them together.
template <class>
result<> check_shape(const tree& shape, std::span<const placement> roles) {
    for (const placement& role : roles) {
        if (auto valid = check_slices(shape, role); !valid) return valid;
    }
    return check_limits(shape, roles);
}

/// The same for what ties the roles together: their bonds, and the caps on replicas.
template <class>
bool keeps_bonds(const state_reader& state, std::span<const placement> roles) {
    const tree& shape = state.shape;
    return keeps_replica_caps(shape, &state, roles) &&
           std::ranges::all_of(limits_of(shape, roles), [&](const slice_limit& limit) {
               return limit.from != slice_limit::source::bond || limit.is_kept(shape, roles);
           });
}

}  // namespace rackfit::detail
