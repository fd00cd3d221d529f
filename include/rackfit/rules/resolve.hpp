#pragma once

/// \file
/// Validates a request, and binds it to a tree.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/rules/detail/host/state_reader.hpp>
#include <rackfit/rules/detail/node_room.hpp>
#include <rackfit/rules/partition.hpp>

namespace rackfit::detail {

/// Whether the request may refuse a node that is free.
[[nodiscard]] inline bool selects_nodes(const request& wanted) noexcept {
    return !wanted.avoid.empty() || !wanted.selector.empty() || !wanted.exclusive.empty();
}

/// Whether any node that its selector and the holds allow is as good to the request as any other.
[[nodiscard]] inline bool takes_any_selected_node(const request& wanted) noexcept {
    return wanted.avoid.empty() && wanted.exclusive.empty() && wanted.prefer.empty() &&
           !wanted.ranks_per_node;
}

/// Whether any free node is as good to the request as any other, and no other node will do.
[[nodiscard]] inline bool takes_any_free_node(const request& wanted) noexcept {
    return takes_any_selected_node(wanted) && wanted.selector.empty() && wanted.hold.empty() &&
           wanted.hold_owner.empty() && !wanted.portion;
}

[[nodiscard]] inline bool names_a_level(const request& wanted) noexcept {
    return !(wanted.nodes_per.empty() && wanted.slice_level.empty() && wanted.within.empty() &&
             wanted.exclusive.empty() && wanted.at_most.empty() && wanted.groups.empty() &&
             wanted.bonds.empty() && wanted.prefer_within.empty() && wanted.replicas_per.empty());
}

/// The part of validation that needs no tree.
[[nodiscard, gnu::noinline]] inline result<> validate_sizes(const request& wanted) {
    if (wanted.nodes == 0) return invalid("nodes: must be at least 1");
    if (wanted.nodes > max_nodes) return invalid("nodes: must be at most ", max_nodes);
    if (wanted.slice == 0) return invalid("slice: must be at least 1");
    if (wanted.nodes != wanted.slice && wanted.nodes % wanted.slice != 0) {
        return invalid("nodes: ", wanted.nodes, " is not a multiple of the slice, ", wanted.slice);
    }
    if (wanted.spares > 0 &&
        std::uint64_t{wanted.nodes / wanted.slice} * wanted.spares > max_nodes - wanted.nodes) {
        return invalid("spares: with them the job has more than ", max_nodes, " nodes");
    }
    if (wanted.borrow && (wanted.spares > 0 || !wanted.exclusive.empty())) {
        return invalid("borrow: a job that borrows can have no spares or exclusive domains");
    }
    if (wanted.duration && !is_time(*wanted.duration)) return not_a_time("duration");
    if (const auto least = wanted.min_nodes;
        least && (*least == 0 || *least > wanted.nodes || *least % wanted.slice != 0)) {
        return invalid("min_nodes: must be a multiple of the slice, from 1 to ", wanted.nodes);
    }
    return {};
}

[[nodiscard]] inline result<level_id> level_named(const tree& shape, std::string_view name,
                                                  std::string_view field) {
    if (const auto level = shape.find_level(name)) return *level;
    std::string known;
    for (const level_id level : shape.levels()) {
        known += text(known.empty() ? "" : ", ", shape.name(level));
    }
    return invalid(field, ": there is no level ", quote(name), "; the levels are ", known);
}

[[nodiscard]] inline result<> resolve_quanta(const tree& shape, const request& wanted,
                                             count_rules& out) {
    const auto set_from = [&](level_id narrowest, std::uint32_t nodes) {
        out.step = nodes / out.slice * out.unit;
        for (auto level = 0U; level <= to_index(narrowest); ++level) {
            out.quantum[level_id{level}] = out.step;
        }
    };
    set_from(out.slice_level, wanted.slice);
    level_id inner_level = out.slice_level;
    std::uint32_t inner_nodes = wanted.slice;
    for (const group& outer : wanted.groups) {
        const auto level = level_named(shape, outer.level, "groups");
        if (!level) return level.error();
        if (*level >= inner_level) {
            return invalid("groups: ", quote(outer.level), " must be wider than ",
                           quote(shape.name(inner_level)));
        }
        if (outer.nodes == 0 || outer.nodes % inner_nodes != 0 || wanted.nodes % outer.nodes != 0 ||
            wanted.min_nodes.value_or(0) % outer.nodes != 0) {
            return invalid("groups: ", outer.nodes, " must be a multiple of ", inner_nodes,
                           ", and divide the size of the job");
        }
        set_from(inner_level = *level, inner_nodes = outer.nodes);
    }
    return {};
}

[[nodiscard]] inline result<> resolve_limits(const tree& shape, const request& wanted,
                                             count_rules& out) {
    const auto limit = [&](std::string_view name, std::uint32_t count,
                           const char* field) -> result<> {
        const auto narrowest = level_named(shape, name, field);
        if (!narrowest) return narrowest.error();
        if (count == 0 || count > max_nodes) return invalid(field, ": must be 1 to ", max_nodes);
        for (auto level = 0U; level <= to_index(*narrowest); ++level) {
            out.most[level_id{level}] = std::min(out.most[level_id{level}], count);
        }
        return {};
    };
    for (const span_limit& each : wanted.at_most) {
        if (auto valid = limit(each.level, each.domains, "at_most"); !valid) return valid;
    }
    for (const bond& each : wanted.bonds) {
        if (auto valid = limit(each.level, each.domains, "bonds"); !valid) return valid;
    }
    if (keeps_to_one_fabric(shape, wanted)) out.most[level_id{0}] = 1;
    return wanted.within.empty() ? result<>{} : limit(wanted.within, 1, "within");
}

/// Whether an earlier entry of the list has the same name.
template <class Entry>
[[nodiscard]] bool is_repeated(const std::vector<Entry>& list, std::string Entry::* name,
                               const Entry& entry) {
    return std::any_of(list.data(), &entry,
                       [&](const Entry& other) { return other.*name == entry.*name; });
}

/// A name that is no level's is taken for a grouping's, which only a state can tell.
[[nodiscard]] inline result<> resolve_caps(const tree& shape, const request& wanted,
                                           count_rules& out) {
    for (const node_cap& each : wanted.nodes_per) {
        if (each.nodes == 0 || each.nodes > max_nodes)
            return invalid("nodes_per: must be 1 to ", max_nodes);
        if (is_repeated(wanted.nodes_per, &node_cap::name, each))
            return invalid("nodes_per: ", quote(each.name), " is given twice");
        if (const auto level = shape.find_level(each.name)) {
            out.cap[*level] = each.nodes;
        } else {
            out.member_caps.push_back(each);
        }
    }
    for (const replica_cap& each : wanted.replicas_per) {
        if (each.replicas == 0 || each.replicas > max_roles)
            return invalid("replicas_per: must be 1 to ", max_roles);
        if (is_repeated(wanted.replicas_per, &replica_cap::name, each))
            return invalid("replicas_per: ", quote(each.name), " is given twice");
        if (wanted.replica == 0) return invalid("replicas_per: it is for the replicas of a gang");
    }
    out.replica_caps = wanted.replicas_per;
    out.balanced = wanted.balanced && !wanted.spread;
    return {};
}

[[nodiscard]] inline result<> resolve_preferences(const tree& shape, const request& wanted,
                                                  count_rules& out) {
    for (const tag_points& each : wanted.prefer) {
        if (is_repeated(wanted.prefer, &tag_points::tag, each))
            return invalid("prefer: ", quote(each.tag), " is given twice");
    }
    out.prefer = wanted.prefer;
    if (wanted.prefer_within.empty()) return {};
    const auto level = level_named(shape, wanted.prefer_within, "prefer_within");
    if (!level) return level.error();
    if (*level == shape.node_level())
        return invalid("prefer_within: it must be a level above the nodes");
    if (!wanted.within.empty() && *level < shape.find_level(wanted.within))
        return invalid("prefer_within: ", quote(wanted.prefer_within), " is wider than within, ",
                       quote(wanted.within));
    out.preferred_level = *level;
    return {};
}

/// \pre The limits and caps are resolved.
[[nodiscard]] inline result<> resolve_portion(const tree& shape, const request& wanted,
                                              count_rules& out) {
    if (!wanted.portion)
        return wanted.ranks_per_node ? invalid("ranks_per_node: it needs a portion") : result<>{};
    const level_id nodes = shape.node_level();
    if (wanted.borrow) return invalid("portion: such a job cannot borrow");
    if (out.most[nodes] != unlimited || shape.find_level(wanted.exclusive) == nodes) {
        return invalid(
            "portion: within, at_most and exclusive must name a level above the nodes; slice_level "
            "may name ",
            quote(shape.name(nodes)));
    }
    if (const auto most = wanted.ranks_per_node; most == 0U || most > max_ranks_per_node)
        return invalid("ranks_per_node: must be 1 to ", max_ranks_per_node);
    out.cap[nodes] = std::min(out.cap[nodes], wanted.ranks_per_node.value_or(unlimited));
    out.per_node = std::min(out.cap[nodes], max_ranks_per_node);
    out.portion = wanted.portion;
    return validate(*wanted.portion);
}

/// Validates a request against a tree. The message of an error starts with the field at fault.
[[nodiscard]] inline result<count_rules> resolve(const tree& shape, const request& wanted) {
    if (auto valid = validate_sizes(wanted); !valid) return valid.error();

    for (const node_id node : wanted.avoid) {
        if (!shape.nodes().contains(node)) return invalid("avoid: there is no node ", node);
    }
    const std::uint32_t unit = wanted.slice + wanted.spares;
    count_rules out{.slice = wanted.slice,
                    .unit = unit,
                    .need = wanted.nodes / wanted.slice * unit,
                    .least = wanted.min_nodes.value_or(wanted.nodes) / wanted.slice * unit,
                    .slice_level = shape.slice_level(),
                    .spread = wanted.spread};
    if (!wanted.slice_level.empty()) {
        const auto level = level_named(shape, wanted.slice_level, "slice_level");
        if (!level) return level.error();
        out.slice_level = *level;
    }
    if (!wanted.exclusive.empty()) {
        const auto level = level_named(shape, wanted.exclusive, "exclusive");
        if (!level) return level.error();
        out.exclusive = exclusive_level_of(shape, wanted);
    }
    for (const auto step :
         {resolve_quanta, resolve_limits, resolve_caps, resolve_preferences, resolve_portion}) {
        if (auto valid = step(shape, wanted, out); !valid) return valid.error();
    }
    return out;
}

/// The same for a job that is to start: `invalid` too if it needs what the state cannot tell, or
/// names a grouping that the state lacks.
[[nodiscard]] inline result<count_rules> resolve(const state_reader& state, const request& wanted) {
    if (auto valid = state.can_judge(wanted); !valid) return valid.error();
    for (const auto& [field, name] : cap_names(wanted)) {
        if (!partition::named(state.shape, &state, name))
            return invalid(field, ": there is no level or grouping ", quote(name));
    }
    return resolve(state.shape, wanted);
}

}  // namespace rackfit::detail
