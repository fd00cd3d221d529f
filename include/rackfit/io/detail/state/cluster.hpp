#pragma once

/// \file
/// The members of a state that describe its cluster.

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/io/detail/state/topology.hpp>
#include <rackfit/io/json/hold.hpp>
#include <rackfit/io/json/job.hpp>
#include <rackfit/io/json/period.hpp>
#include <rackfit/rules/choose_gpus.hpp>

namespace rackfit::io::detail {

/// Each member becomes the tag `grouping=member`, as which it is saved.
template <saved_id JobId>
void read_groupings(const field& groupings, basic_cluster<JobId>& cluster) {
    groupings.for_each_member([&](const std::string& name, const field& members) {
        if (name.empty() || name.find('=') != std::string::npos || cluster.tree().find_level(name))
            members.fail("a grouping needs a name that has no '=', and is no level's");
        node_set seen{cluster.tree().nodes()};
        members.for_each_member([&](const std::string& member, const field& list) {
            const std::vector<node_id> nodes = read_nodes(list, cluster.topology());
            for (const node_id node : nodes) {
                if (seen.contains(node))
                    list.fail(excerpt(cluster.topology().label(node)), " is in another member too");
                list.require(cluster.set_tag(node, rackfit::detail::text(name, "=", member)));
            }
            seen.insert(nodes);
        });
    });
}

template <saved_id JobId>
void read_conditions(record& state, basic_cluster<JobId>& cluster) {
    const auto each_node = [&](const std::optional<field>& list, auto change) {
        if (!list) return;
        for (const node_id node : read_nodes(*list, cluster.topology()))
            list->require(change(node));
    };
    each_node(state.find("down"), [&](node_id node) { return cluster.set_down(node); });
    each_node(state.find("cordoned"), [&](node_id node) { return cluster.set_cordoned(node); });
    if (const auto tags = state.find("tags")) {
        tags->for_each_member([&](const std::string& tag, const field& list) {
            each_node(list, [&](node_id node) { return cluster.set_tag(node, tag); });
        });
    }
    if (const auto kinds = state.find("capacities")) {
        kinds->for_each([&](const field& each) {
            record members{each};
            const auto has = read_capacity(members);
            each_node(members["nodes"],
                      [&](node_id node) { return cluster.set_capacity(node, has); });
            members.finish();
        });
    }
    if (const auto groupings = state.find("groupings")) read_groupings(*groupings, cluster);
    if (const auto holds = state.find("holds")) {
        holds->for_each([&](const field& each) {
            record members{each};
            hold added{members["name"].string(), read_nodes(members["nodes"], cluster.topology())};
            added.during = read_period(members);
            members.read("owner", added.owner, &field::string);
            members.finish();
            each.require(cluster.add_hold(std::move(added)));
        });
    }
}

template <saved_id JobId>
[[nodiscard]] basic_cluster<JobId> read_cluster(record& state) {
    basic_cluster<JobId> cluster{read_topology(state)};
    read_conditions(state, cluster);
    if (const auto jobs = state.find("jobs")) {
        std::vector<basic_job<JobId>> all;
        jobs->for_each(
            [&](const field& each) { all.push_back(read_job<JobId>(each, cluster.topology())); });
        choose_gpus(cluster, std::span{all});
        auto job = all.begin();
        jobs->for_each([&](const field& each) { each.require(cluster.adopt(*job++)); });
    }
    if (const auto reserve = state.find("reserve")) {
        reserve->require(cluster.set_reserve(reserve->count()));
    }
    return cluster;
}

/// The nodes that have other than the topology's GPUs alone, kind by kind.
template <saved_id JobId>
void write_capacities(json& state, const basic_cluster<JobId>& cluster) {
    const node_capacity usual = rackfit::detail::usual_capacity(cluster.tree());
    std::map<const node_capacity*, std::size_t> places;
    json& kinds = state["capacities"] = json::array();
    for (const node_id node : cluster.tree().nodes()) {
        const node_capacity& has = cluster.capacity(node);
        if (has == usual) continue;
        const auto [place, is_new] = places.try_emplace(&has, places.size());
        if (is_new) kinds.push_back(write_amounts(has));
        kinds[place->second]["nodes"].push_back(cluster.topology().label(node));
    }
}

template <saved_id JobId>
void write_cluster(json& state, const basic_cluster<JobId>& cluster) {
    const topology& named = cluster.topology();
    write_topology(state, named);
    state["down"] = write_nodes(cluster.nodes(node_flag::down).to_vector(), named);
    state["cordoned"] = write_nodes(cluster.nodes(node_flag::cordoned).to_vector(), named);
    const auto tags = cluster.tags();
    json::object_t lists;
    lists.reserve(tags.size());
    for (const std::string& tag : tags) {
        lists.emplace_back(tag, write_nodes(cluster.nodes_tagged(tag), named));
    }
    state["tags"] = std::move(lists);
    write_capacities(state, cluster);
    put(state, "reserve", cluster.reserve());
    json& holds = state["holds"] = json::array();
    for (const hold& each : cluster.holds()) holds.push_back(write_hold(each, named));
    json& jobs = state["jobs"] = json::array();
    for (const auto& job : cluster.jobs()) jobs.push_back(write_job(job, named));
}

}  // namespace rackfit::io::detail
