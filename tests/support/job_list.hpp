#pragma once

/// \file
/// A host's state that has every ability and no index: it works each answer out from a list of
/// jobs.

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/rackfit.hpp>

#include "support/rules_oracle.hpp"

namespace support {

struct job_list {
    using job_id = std::string;
    using node_id = rackfit::node_id;

    explicit job_list(rackfit::topology shape) : machines{std::move(shape)} {}

    [[nodiscard]] const rackfit::topology& topology() const { return machines; }
    [[nodiscard]] const rackfit::tree& tree() const { return machines.tree(); }
    [[nodiscard]] const std::vector<rackfit::basic_job<job_id>>& jobs() const { return rows; }
    [[nodiscard]] std::span<const rackfit::hold> holds() const { return kept; }
    [[nodiscard]] bool has_tag(node_id node, std::string_view tag) const {
        return tags.contains({node, std::string{tag}});
    }

    [[nodiscard]] bool is_free(node_id node) const {
        return std::ranges::none_of(rackfit::all_flags, [&](auto flag) { return is(node, flag); });
    }

    [[nodiscard]] bool is(node_id node, rackfit::node_flag flag) const {
        return facts.contains({node, flag}) || claims.contains({node, flag});
    }

    [[nodiscard]] const rackfit::node_capacity& capacity(node_id /*node*/) const { return usual; }
    [[nodiscard]] const rackfit::node_room& room(node_id node) const {
        return rooms.contains(node) ? rooms.at(node) : whole;
    }
    [[nodiscard]] rackfit::node_set part_used_nodes() const {
        rackfit::node_set nodes{tree().nodes()};
        for (const auto& each : rooms) nodes.insert(each.first);
        return nodes;
    }

    void record(const job_id& id, const rackfit::role_list& roles,
                const rackfit::job_terms& terms) {
        const auto row = std::ranges::find(rows, id, &rackfit::basic_job<job_id>::id);
        (row == rows.end() ? rows.emplace_back() : *row) = {id, roles, terms};
        derive();
    }

    void release(const job_id& id) {
        std::erase_if(rows, [&](const auto& row) { return row.id == id; });
        derive();
    }

    void set_down(node_id node, bool value) { set(node, rackfit::node_flag::down, value); }
    void set_cordoned(node_id node, bool value) { set(node, rackfit::node_flag::cordoned, value); }
    void add_hold(rackfit::hold added) { kept.push_back(std::move(added)); }
    void release_hold(const std::string& name) {
        std::erase_if(kept, [&](const auto& each) { return each.name == name; });
    }

    void set(node_id node, rackfit::node_flag flag, bool value) {
        facts.erase({node, flag});
        if (value) facts.insert({node, flag});
    }

    void derive() {
        claims.clear();
        rooms.clear();
        for (const auto& row : rows)
            std::ranges::for_each(row.roles, [&](const auto& role) { enter(role); });
    }

    void enter(const rackfit::placement& role) {
        for (const node_id node : role.nodes) claims.insert({node, rackfit::node_flag::running});
        for (const node_id node : role.spares) claims.insert({node, rackfit::node_flag::spare});
        for (std::size_t rank = 0; rank < role.gpus.size(); ++rank) {
            if (role.nodes[rank] == rackfit::no_node) continue;
            rackfit::node_room& left = rooms.try_emplace(role.nodes[rank], whole).first->second;
            for (std::size_t gpu = 0; gpu < left.gpus.size(); ++gpu)
                left.gpus[gpu] = (role.gpus[rank] >> gpu & 1U) != 0 ? 0 : left.gpus[gpu];
        }
        if (role.request.exclusive.empty()) return;
        for (const auto domain :
             oracle::domains(tree(), oracle::nodes_of(role), role.request.exclusive)) {
            for (const node_id node : tree().nodes(domain))
                claims.insert({node, rackfit::node_flag::fenced});
        }
    }

    rackfit::topology machines;
    std::vector<rackfit::basic_job<job_id>> rows;
    std::vector<rackfit::hold> kept;
    std::set<std::pair<node_id, std::string>> tags;
    std::set<std::pair<node_id, rackfit::node_flag>> facts;
    std::set<std::pair<node_id, rackfit::node_flag>> claims;
    std::map<node_id, rackfit::node_room> rooms;
    rackfit::node_capacity usual{.gpus = 4};
    rackfit::node_room whole{.gpus = {1000, 1000, 1000, 1000}};
};

/// Blocks of racks of nodes with 4 GPUs, named "0", "1" and so on.
template <class Payload = std::monostate>
rackfit::basic_topology<std::string, Payload> small_racks(std::size_t blocks, std::size_t racks,
                                                          std::size_t nodes) {
    rackfit::basic_topology_builder<std::string, Payload> builder{
        {.levels = {{"block"}, {"rack"}, {"node"}}, .gpus_per_node = 4}};
    for (std::size_t node = 0; node < blocks * racks * nodes; ++node) {
        Payload row{};
        if constexpr (std::integral<Payload>) row = node;
        builder.add_path({std::to_string(node / (racks * nodes)), std::to_string(node / nodes),
                          std::to_string(node)},
                         row);
    }
    return std::move(builder).build().value();
}

}  // namespace support
