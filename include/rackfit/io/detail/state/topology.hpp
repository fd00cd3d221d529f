#pragma once

/// \file
/// The members of a state that describe its topology.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include <rackfit/io/json/nodes.hpp>
#include <rackfit/topology/builder.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline std::uint32_t read_bandwidth(const field& value) {
    return static_cast<std::uint32_t>(value.whole(0, std::numeric_limits<std::uint32_t>::max()));
}

[[nodiscard]] inline hierarchy read_hierarchy(record& state) {
    hierarchy shape;
    state["levels"].for_each([&](const field& name) { shape.levels.push_back({name.string()}); });
    state.read("slice_level", shape.slice_level, &field::string);
    state.read("outer_bandwidth", shape.outer_bandwidth, read_bandwidth);
    state.read("disconnected", shape.disconnected, &field::flag);
    state.read("gpus_per_node", shape.gpus_per_node, &field::count, 1U);
    state.object().require(rackfit::detail::validate(shape));
    if (const auto bandwidths = state.find("bandwidth")) {
        bandwidths->for_each_member([&](const std::string& name, const field& value) {
            const auto found = std::ranges::find(shape.levels, name, &level::name);
            if (found == shape.levels.end()) value.fail("there is no such level");
            found->bandwidth = read_bandwidth(value);
        });
    }
    return shape;
}

/// Checks the form of the domains and counts their nodes, before any hostlist is expanded.
inline void survey_domains(const field& domains, std::size_t levels_below, expansion& total) {
    domains.for_each([&](const field& each) {
        record domain{each};
        (void)domain["name"];
        (void)domain.find("unknown");
        const auto members = domain.find(levels_below > 1 ? "children" : "nodes");
        domain.finish();
        if (!members) return;
        if (levels_below > 1) {
            survey_domains(*members, levels_below - 1, total);
            return;
        }
        members->blame([&] {
            total += members->value().is_string() ? hostlist_pattern{members->string()}.size()
                                                  : expansion{.hosts = members->value().size()};
        });
    });
}

inline void read_domains(const field& domains, topology_builder::handle parent,
                         topology_builder& builder) {
    const auto check = [&](const field& at) {
        if (!builder.ok()) at.fail(std::move(builder).build().error().message());
    };
    domains.for_each([&](const field& each) {
        record domain{each};
        bool unknown = false;
        domain.read("unknown", unknown, &field::flag);
        const std::string& name = domain["name"].string();
        const auto added =
            unknown ? builder.add_unknown_domain(parent, name) : builder.add_domain(parent, name);
        check(each);
        if (const auto children = domain.find("children")) read_domains(*children, added, builder);
        if (const auto nodes = domain.find("nodes")) {
            for_each_name(*nodes, [&](const field& at, const std::string& node) {
                builder.add_node(added, node);
                check(at);
            });
        }
    });
}

[[nodiscard]] inline topology read_topology(record& state) {
    hierarchy shape = read_hierarchy(state);
    const field domains = state["topology"];
    expansion total;
    survey_domains(domains, shape.levels.size() - 1, total);
    topology_builder builder{std::move(shape)};
    read_domains(domains, {}, builder);
    return domains.require(std::move(builder).build());
}

[[nodiscard]] inline json write_domains(const topology& named, domain_id parent) {
    const tree& shape = named.tree();
    json::array_t domains;
    for (const domain_id domain : shape.children(parent)) {
        json entry{{"name", named.label(domain)}};
        put(entry, "unknown", shape.is_unknown(domain));
        if (shape.leaves().contains(domain)) {
            entry["nodes"] = write_nodes(shape.nodes(domain), named);
        } else {
            entry["children"] = write_domains(named, domain);
        }
        domains.push_back(std::move(entry));
    }
    return domains;
}

inline void write_topology(json& state, const topology& named) {
    const hierarchy& shape = named.tree().hierarchy();
    for (const level& each : shape.levels) state["levels"].push_back(each.name);
    put(state, "slice_level", shape.slice_level);
    for (const level& each : shape.levels) {
        if (each.bandwidth) state["bandwidth"][each.name] = *each.bandwidth;
    }
    put(state, "outer_bandwidth", shape.outer_bandwidth);
    put(state, "disconnected", shape.disconnected);
    put(state, "gpus_per_node", shape.gpus_per_node);
    state["topology"] = write_domains(named, tree::root);
}

}  // namespace rackfit::io::detail
