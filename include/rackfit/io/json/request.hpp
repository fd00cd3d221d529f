#pragma once

/// \file
/// Requests and gangs in JSON.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <rackfit/io/json/nodes.hpp>
#include <rackfit/io/json/portion.hpp>
#include <rackfit/rules/gang_roles.hpp>
#include <rackfit/rules/resolve.hpp>

namespace rackfit::io {
namespace detail {

[[nodiscard]] inline selector read_selector(const field& value) {
    record members{value};
    selector rule;
    members.read("all_of", rule.all_of, &field::strings);
    members.read("any_of", rule.any_of, &field::strings);
    members.read("none_of", rule.none_of, &field::strings);
    members.read("tolerates", rule.tolerates, &field::strings);
    members.read("unsupported", rule.unsupported, &field::string);
    members.finish();
    return rule;
}

/// An empty name would silently mean that there is no rule.
[[nodiscard]] inline std::string read_level(const field& value) {
    if (value.string().empty()) value.fail("must name a level");
    return value.string();
}

/// `{name: count}`, as a list of limits or caps.
template <class Limit>
    requires requires { Limit{std::string{}, 1U}; }
[[nodiscard]] std::vector<Limit> read_limits(const field& limits) {
    std::vector<Limit> all;
    limits.for_each_member([&](const std::string& name, const field& count) {
        all.push_back({name, count.count(1)});
    });
    return all;
}

[[nodiscard]] inline std::vector<tag_points> read_tag_points(const field& tags) {
    using limits = std::numeric_limits<std::int32_t>;
    std::vector<tag_points> all;
    tags.for_each_member([&](const std::string& tag, const field& points) {
        all.push_back({tag, static_cast<std::int32_t>(points.whole(limits::min(), limits::max()))});
    });
    return all;
}

[[nodiscard]] inline std::vector<bond> read_bonds(const field& list) {
    std::vector<bond> all;
    list.for_each([&](const field& each) {
        record members{each};
        all.push_back(
            {members["number"].count(), read_level(members["level"]), members["domains"].count(1)});
        members.finish();
    });
    return all;
}

/// `nodes` may be left out for a portion. A role of a gang may have 0, and is then not validated.
[[nodiscard]] inline request read_request_members(record& job, const topology& named,
                                                  std::uint32_t least_nodes) {
    const tree& shape = named.tree();
    request wanted;
    job.read("portion", wanted.portion, read_portion);
    if (wanted.portion) {
        job.read("nodes", wanted.nodes, &field::count, 1U);
    } else {
        wanted.nodes = job["nodes"].count(least_nodes);
    }
    job.read("slice", wanted.slice, &field::count, 1U);
    job.read("spares", wanted.spares, &field::count, 0U);
    job.read("spread", wanted.spread, &field::flag);
    job.read("balanced", wanted.balanced, &field::flag);
    job.read("borrow", wanted.borrow, &field::flag);
    job.read("min_nodes", wanted.min_nodes, &field::count, 1U);
    job.read("duration", wanted.duration, &field::seconds);
    job.read("slice_level", wanted.slice_level, read_level);
    job.read("within", wanted.within, read_level);
    job.read("prefer_within", wanted.prefer_within, read_level);
    job.read("exclusive", wanted.exclusive, read_level);
    job.read("selector", wanted.selector, read_selector);
    job.read("avoid", wanted.avoid, read_nodes, std::cref(named));
    job.read("at_most", wanted.at_most, read_limits<span_limit>);
    job.read("nodes_per", wanted.nodes_per, read_limits<node_cap>);
    job.read("prefer", wanted.prefer, read_tag_points);
    job.read("hold", wanted.hold, &field::string);
    job.read("hold_owner", wanted.hold_owner, &field::string);
    job.read("bonds", wanted.bonds, read_bonds);
    job.read("replicas_per", wanted.replicas_per, read_limits<replica_cap>);
    job.read("replica", wanted.replica, &field::count, 1U);
    job.read("ranks_per_node", wanted.ranks_per_node, &field::count, 1U);
    job.read("groups", wanted.groups, read_limits<group>);
    // The members of an object have no order, and a request wants the narrowest first.
    std::ranges::sort(wanted.groups, std::greater{},
                      [&](const group& each) { return shape.find_level(each.level); });
    if (wanted.nodes > 0) job.object().require(rackfit::detail::resolve(shape, wanted));
    return wanted;
}

}  // namespace detail

/// Adds the members of a request that differ from their defaults to a job or a role.
inline void write_request(json& job, const request& wanted, const topology& named) {
    job["nodes"] = wanted.nodes;
    put(job, "slice", wanted.slice, 1);
    put(job, "spares", wanted.spares);
    put(job, "spread", wanted.spread);
    put(job, "balanced", wanted.balanced);
    put(job, "hold", wanted.hold);
    put(job, "hold_owner", wanted.hold_owner);
    put(job, "borrow", wanted.borrow);
    put(job, "min_nodes", wanted.min_nodes);
    put(job, "duration", wanted.duration);
    put(job, "slice_level", wanted.slice_level);
    put(job, "within", wanted.within);
    put(job, "prefer_within", wanted.prefer_within);
    put(job, "ranks_per_node", wanted.ranks_per_node);
    put(job, "replica", wanted.replica);
    put(job, "exclusive", wanted.exclusive);
    for (const auto& [level, domains] : wanted.at_most) {
        json& limit = job["at_most"][level];
        limit = limit.is_null() ? domains : std::min(domains, limit.get<std::uint32_t>());
    }
    for (const auto& [name, nodes] : wanted.nodes_per) job["nodes_per"][name] = nodes;
    for (const auto& [name, replicas] : wanted.replicas_per) job["replicas_per"][name] = replicas;
    for (const auto& [tag, points] : wanted.prefer) job["prefer"][tag] = points;
    for (const auto& [level, nodes] : wanted.groups) job["groups"][level] = nodes;
    for (const bond& each : wanted.bonds) {
        job["bonds"].push_back(
            {{"number", each.number}, {"level", each.level}, {"domains", each.domains}});
    }
    if (!wanted.avoid.empty()) job["avoid"] = write_nodes(wanted.avoid, named);
    if (wanted.portion) job["portion"] = detail::write_portion(*wanted.portion);
    if (!wanted.selector.empty()) {
        json& rule = job["selector"];
        put(rule, "all_of", wanted.selector.all_of);
        put(rule, "any_of", wanted.selector.any_of);
        put(rule, "none_of", wanted.selector.none_of);
        put(rule, "tolerates", wanted.selector.tolerates);
        put(rule, "unsupported", wanted.selector.unsupported);
    }
}

/// Adds the members of a gang to a job.
inline void write_gang(json& job, const gang& wanted, const topology& named) {
    for (const request& role : wanted.roles)
        write_request(job["roles"].emplace_back(), role, named);
    put(job, "replicas", wanted.replicas, 1);
    put(job, "within", wanted.within);
    put(job, "replica_within", wanted.replica_within);
    for (const auto& [level, domains] : wanted.at_most) job["at_most"][level] = domains;
    for (const auto& [level, domains] : wanted.replica_at_most)
        job["replica_at_most"][level] = domains;
    for (const auto& [name, replicas] : wanted.replicas_per) job["replicas_per"][name] = replicas;
}

/// The request among a job's members. It must be valid on this topology.
[[nodiscard]] inline request read_request(record& job, const topology& named) {
    return detail::read_request_members(job, named, 1);
}

/// The gang among the members of a job that lists its `roles`. It must be valid on this topology.
[[nodiscard]] inline gang read_gang(record& job, const field& roles, const topology& named) {
    gang wanted;
    roles.for_each([&](const field& each) {
        record role{each};
        wanted.roles.push_back(detail::read_request_members(role, named, 0));
        role.finish();
    });
    job.read("replicas", wanted.replicas, &field::count, 1U);
    job.read("within", wanted.within, detail::read_level);
    job.read("at_most", wanted.at_most, detail::read_limits<span_limit>);
    job.read("replica_within", wanted.replica_within, detail::read_level);
    job.read("replica_at_most", wanted.replica_at_most, detail::read_limits<span_limit>);
    job.read("replicas_per", wanted.replicas_per, detail::read_limits<replica_cap>);
    job.object().require(requests_of(named.tree(), wanted));
    return wanted;
}

}  // namespace rackfit::io
