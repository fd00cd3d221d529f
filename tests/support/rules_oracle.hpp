#pragma once

/// \file
/// What the rules mean, written out the slow way for the oracles. It uses none of the library's
/// checks, so a fault in those cannot hide itself.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <rackfit/model/placement.hpp>
#include <rackfit/topology/tree.hpp>

namespace oracle {

template <class State>
bool is_selected(const State& state, const rackfit::request& wanted, rackfit::node_id node) {
    const rackfit::selector& rule = wanted.selector;
    if (std::ranges::count(wanted.avoid, node) > 0) return false;
    const auto has = [&](const std::string& tag) { return state.has_tag(node, tag); };
    return std::ranges::all_of(rule.all_of, has) && std::ranges::none_of(rule.none_of, has) &&
           (rule.any_of.empty() || std::ranges::any_of(rule.any_of, has));
}

/// An empty name is the level of the NVLink domain. Vacant ranks are passed over.
inline std::set<rackfit::domain_id> domains(const rackfit::tree& shape,
                                            std::span<const rackfit::node_id> nodes,
                                            const std::string& level) {
    std::set<rackfit::domain_id> found;
    for (const rackfit::node_id node : nodes) {
        if (node != rackfit::no_node)
            found.insert(
                shape.domain_of(node, shape.find_level(level).value_or(shape.slice_level())));
    }
    return found;
}

inline std::vector<rackfit::node_id> nodes_of(const rackfit::placement& role) {
    std::vector<rackfit::node_id> nodes(role.nodes.begin(), role.nodes.end());
    nodes.insert(nodes.end(), role.spares.begin(), role.spares.end());
    return nodes;
}

inline bool keeps_bonds(const rackfit::tree& shape, std::span<const rackfit::placement> roles) {
    for (const rackfit::placement& role : roles) {
        for (const rackfit::bond& bond : role.request.bonds) {
            const auto is_same = [&](const rackfit::bond& other) {
                return other.number == bond.number && other.level == bond.level;
            };
            std::set<rackfit::domain_id> touched;
            for (const rackfit::placement& other : roles) {
                if (std::ranges::any_of(other.request.bonds, is_same))
                    touched.merge(domains(shape, nodes_of(other), bond.level));
            }
            if (touched.size() > bond.domains) return false;
        }
    }
    return true;
}

/// The caps of `nodes_per` on levels and, if `member_of` gives a node's member, on groupings.
inline bool keeps_caps(const rackfit::tree& shape, const rackfit::placement& role,
                       const std::function<std::string(rackfit::node_id)>& member_of = {}) {
    for (const auto& [name, most] : role.request.nodes_per) {
        std::map<std::string, std::size_t> counts;
        for (const rackfit::node_id node : nodes_of(role)) {
            std::string part = member_of ? member_of(node) : "";
            if (const auto level = shape.find_level(name))
                part = std::to_string(to_index(shape.domain_of(node, *level)));
            if (!part.empty() && ++counts[part] > most) return false;
        }
    }
    return true;
}

/// The tests' one grouping is `feed`, with the members 0, 1 and 2.
template <class State>
std::string feed_of(const State& state, rackfit::node_id node) {
    for (const char* tag : {"feed=0", "feed=1", "feed=2"}) {
        if (state.has_tag(node, tag)) return tag;
    }
    return "";
}

template <class State>
bool keeps_feed_caps(const State& state, const rackfit::placement& role) {
    return keeps_caps(state.tree(), role,
                      [&](rackfit::node_id node) { return feed_of(state, node); });
}

/// The caps of `replicas_per`, on levels and on `feed`.
template <class State>
bool keeps_replica_caps(const State& state, std::span<const rackfit::placement> roles) {
    for (const auto& [name, most] : roles.front().request.replicas_per) {
        std::map<std::string, std::set<std::uint32_t>> replicas;
        for (const rackfit::placement& role : roles) {
            for (const rackfit::node_id node : nodes_of(role)) {
                if (node == rackfit::no_node) continue;
                const std::string part =
                    name == "feed" ? feed_of(state, node)
                                   : std::to_string(to_index(
                                         *domains(state.tree(), {&node, 1}, name).begin()));
                replicas[part].insert(role.request.replica);
                if (!part.empty() && replicas[part].size() > most) return false;
            }
        }
    }
    return true;
}

/// Whether no node is listed more often than it may be.
inline bool keeps_nodes_apart(const rackfit::placement& role) {
    const std::vector<rackfit::node_id> nodes = nodes_of(role);
    return std::ranges::all_of(nodes, [&](rackfit::node_id node) {
        const bool is_shared = role.request.portion && std::ranges::count(role.spares, node) == 0;
        return node != rackfit::no_node &&
               std::ranges::count(nodes, node) <=
                   (is_shared ? role.request.ranks_per_node.value_or(256) : 1);
    });
}

/// A job that has used some of its spares `may_lack_spares`.
inline bool is_in_shape(const rackfit::tree& shape, const rackfit::placement& role,
                        bool may_lack_spares = false) {
    const rackfit::request& wanted = role.request;
    const std::vector<rackfit::node_id> nodes = nodes_of(role);
    if (role.nodes.size() != wanted.nodes || !keeps_nodes_apart(role)) return false;

    std::vector<rackfit::group> runs = wanted.groups;
    runs.push_back({wanted.slice_level, wanted.slice});
    for (const auto& [level, size] : runs) {
        for (std::size_t first = 0; first < wanted.nodes; first += size) {
            if (domains(shape, std::span{role.nodes}.subspan(first, size), level).size() != 1)
                return false;
        }
    }
    std::map<rackfit::domain_id, std::pair<std::size_t, std::size_t>> in_rack;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        auto& [ranks, spares] =
            in_rack[*domains(shape, {&nodes[at], 1}, wanted.slice_level).begin()];
        ++(at < wanted.nodes ? ranks : spares);
    }
    for (const auto& [rack, counts] : in_rack) {
        const std::size_t slices = counts.first / wanted.slice;
        const std::size_t due = slices * wanted.spares;
        const auto has_far_more = [&](const auto& other) {
            return other.second.first / wanted.slice > slices + 1;
        };
        if (wanted.balanced && std::ranges::any_of(in_rack, has_far_more)) return false;
        if ((wanted.spread && slices > 1) || counts.second > due ||
            (counts.second < due && !may_lack_spares))
            return false;
    }
    std::vector<rackfit::span_limit> limits = wanted.at_most;
    if (!wanted.within.empty()) limits.push_back({wanted.within, 1});
    const auto is_kept = [&](const rackfit::span_limit& limit) {
        return domains(shape, nodes, limit.level).size() <= limit.domains;
    };
    return std::ranges::all_of(limits, is_kept) && keeps_caps(shape, role) &&
           keeps_bonds(shape, {&role, 1});
}

inline bool is_in_shape(const rackfit::tree& shape, std::span<const rackfit::placement> roles) {
    return std::ranges::all_of(roles, [&](const auto& role) { return is_in_shape(shape, role); }) &&
           keeps_bonds(shape, roles);
}

}  // namespace oracle
