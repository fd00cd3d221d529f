#pragma once

/// \file
/// Whether placements have the shape that their requests ask for.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include <rackfit/core/result.hpp>
#include <rackfit/model/detail/rules.hpp>
#include <rackfit/model/placement.hpp>
#include <rackfit/model/span.hpp>

namespace rackfit::detail {

/// A node that is listed twice, if there is one.
[[nodiscard]] inline std::optional<node_id> repeated_node(std::vector<node_id> nodes) {
    std::ranges::sort(nodes);
    const auto twin = std::ranges::adjacent_find(nodes);
    return twin == nodes.end() ? std::nullopt : std::optional{*twin};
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
    if (count_bits(placed.gpus) != gpus)
        return invalid("gpus: the request is for ", counted(gpus, "GPU"), " of a node");
    if (placed.request.portion && !placed.spares.empty())
        return invalid("spares: a portion has none");
    std::optional<node_id> stray;
    for_each_node(placed, [&](node_id node) {
        if (!shape.nodes().contains(node)) stray = node;
    });
    if (stray) return invalid("placement: there is no node ", *stray);
    return {};
}

/// The domain of each run of `size` ranks, in ascending order.
[[nodiscard]] inline result<std::vector<domain_id>> domains_of_runs(const tree& shape,
                                                                    const placement& placed,
                                                                    std::uint32_t size,
                                                                    level_id level) {
    std::vector<domain_id> domains;
    for (std::size_t first = 0; first < placed.nodes.size(); first += size) {
        const auto domain =
            shared_domain(shape, std::span{placed.nodes}.subspan(first, size), level);
        if (!domain) {
            return invalid("placement: ranks ", first, " to ", first + size - 1, " do not share a ",
                           shape.name(level));
        }
        domains.push_back(*domain);
    }
    std::ranges::sort(domains);
    return domains;
}

/// Whether a slice may have fewer spares than it asked for, as it does once it has used some.
enum class spares_rule : std::uint8_t { all, at_most };

[[nodiscard]] inline result<> check_spares(const tree& shape, const placement& placed,
                                           const std::vector<domain_id>& slices, level_id level,
                                           spares_rule rule) {
    std::vector<domain_id> wanted;
    for (const domain_id domain : slices)
        wanted.insert(wanted.end(), placed.request.spares, domain);
    std::vector<domain_id> held;
    for (const node_id node : placed.spares) held.push_back(shape.domain_of(node, level));
    std::ranges::sort(held);
    if (rule == spares_rule::all ? held == wanted : std::ranges::includes(wanted, held)) return {};
    return invalid("spares: each slice must have ", placed.request.spares, " in its ",
                   shape.name(level));
}

[[nodiscard]] inline result<> check_shape(const tree& shape, const placement& placed,
                                          spares_rule spares) {
    if (auto valid = check_outline(shape, placed); !valid) return valid;
    const auto vacant = std::ranges::find(placed.nodes, no_node);
    if (vacant != placed.nodes.end()) {
        return invalid("placement: rank ", vacant - placed.nodes.begin(), " is vacant");
    }
    const std::vector<node_id> nodes = all_nodes(placed);
    if (const auto twin = repeated_node(nodes)) {
        return invalid("placement: node ", *twin, " is listed twice");
    }

    const rules rule = *resolve(shape, placed.request);
    const auto slices = domains_of_runs(shape, placed, rule.slice, rule.slice_level);
    if (!slices) return slices.error();
    if (rule.spread && std::ranges::adjacent_find(*slices) != slices->end()) {
        return invalid("spread: two slices share a ", shape.name(rule.slice_level));
    }
    if (auto valid = check_spares(shape, placed, *slices, rule.slice_level, spares); !valid) {
        return valid;
    }
    for (const group& outer : placed.request.groups) {
        const auto groups =
            domains_of_runs(shape, placed, outer.nodes, *level_named(shape, outer.level, "groups"));
        if (!groups) return groups.error();
    }
    for (const level_id level : shape.levels()) {
        if (rule.is_limited(level, shape) &&
            domains_touched(shape, nodes, level).size() > rule.most[level]) {
            return invalid("placement: it touches more than ",
                           counted(rule.most[level], shape.name(level)));
        }
    }
    return {};
}

/// The first bond that the roles of a job break, if there is one. \pre Their requests are valid.
[[nodiscard]] inline const bond* broken_bond(const tree& shape, std::span<const placement> roles) {
    std::map<std::pair<std::uint32_t, level_id>, std::set<domain_id>> reach;
    for (const placement& role : roles) {
        for (const bond& each : role.request.bonds) {
            const level_id level = *shape.find_level(each.level);
            std::set<domain_id>& domains = reach[{each.number, level}];
            for_each_node(role,
                          [&](node_id node) { domains.insert(shape.domain_of(node, level)); });
        }
    }
    for (const placement& role : roles) {
        for (const bond& each : role.request.bonds) {
            if (reach[{each.number, *shape.find_level(each.level)}].size() > each.domains)
                return &each;
        }
    }
    return nullptr;
}

}  // namespace rackfit::detail
