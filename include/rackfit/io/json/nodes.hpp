#pragma once

/// \file
/// Lists of nodes in JSON.

#include <concepts>
#include <string>
#include <vector>

#include <rackfit/io/detail/text/hostlist_pattern.hpp>
#include <rackfit/io/json/field.hpp>
#include <rackfit/model/span.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit::io {
namespace detail {

/// Visits the names of an array or a hostlist, each with the field to blame for it.
template <std::invocable<const field&, const std::string&> Visit>
void for_each_name(const field& list, Visit visit) {
    if (list.value().is_string()) {
        list.blame([&] { return hostlist_pattern{list.string()}; })
            .for_each([&](const std::string& name) { visit(list, name); });
    } else if (list.value().is_array()) {
        list.for_each([&](const field& each) { visit(each, each.string()); });
    } else {
        list.fail("must be an array of names, or a hostlist");
    }
}

[[nodiscard]] inline node_id node_named(const topology& named, const field& at,
                                        const std::string& name) {
    if (const auto node = named.find_node(name)) return *node;
    at.fail("there is no node ", excerpt(name));
}

}  // namespace detail

/// The nodes that an array of names or a hostlist gives, in its order. Each must exist.
[[nodiscard]] inline std::vector<node_id> read_nodes(const field& list, const topology& named) {
    std::vector<node_id> nodes;
    detail::for_each_name(list, [&](const field& at, const std::string& name) {
        nodes.push_back(detail::node_named(named, at, name));
    });
    return nodes;
}

/// An array of their names, with null for a vacant rank.
template <node_input Nodes>
[[nodiscard]] json write_nodes(const Nodes& nodes, const topology& named) {
    json::array_t names;
    for (const node_id node : nodes) {
        names.push_back(node == no_node ? json{} : json(named.label(node)));
    }
    return names;
}

}  // namespace rackfit::io
