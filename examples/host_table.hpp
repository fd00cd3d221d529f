#pragma once

// A scheduler's own tables, with the members that let every planner of rackfit run on them.

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/model/concepts.hpp>
#include <rackfit/topology/topology.hpp>

namespace host {

struct machine {
    std::string rack;
    std::string name;
    std::set<std::string> features{};
    bool broken = false;
    bool closed = false;
    std::string task{};  // Empty if it is idle.
};

struct task {
    std::string name;
    rackfit::request wanted;
    std::vector<std::string> machines;  // By rank. A name is empty while its rank is stopped.
    rackfit::job_terms terms{};
};

struct tables {
    rackfit::basic_topology<std::string, std::size_t> topology;  // A node's payload is its row.
    std::vector<machine> machines;
    std::vector<task> tasks{};
    std::vector<rackfit::hold> reservations{};

    // To place a job.
    [[nodiscard]] const rackfit::tree& tree() const { return topology.tree(); }
    [[nodiscard]] bool is_free(rackfit::node_id node) const {
        return row(node).task.empty() && !row(node).broken && !row(node).closed;
    }

    // To place one that has a selector.
    [[nodiscard]] bool has_tag(rackfit::node_id node, const std::string& tag) const {
        return row(node).features.contains(tag);
    }

    // To plan moves and repairs: why a node is not free, and the jobs, each made as it is read.
    [[nodiscard]] bool is(rackfit::node_id node, rackfit::node_flag flag) const {
        if (flag == rackfit::node_flag::down) return row(node).broken;
        if (flag == rackfit::node_flag::cordoned) return row(node).closed;
        return flag == rackfit::node_flag::running && !row(node).task.empty();
    }

    using job_id = std::string;
    [[nodiscard]] auto jobs() const {
        return std::views::transform(tasks, [this](const task& each) {
            rackfit::placement placed{.request = each.wanted};
            for (const auto& name : each.machines)
                placed.nodes.push_back(topology.find_node(name).value_or(rackfit::no_node));
            return rackfit::basic_job<job_id>{each.name, {placed}, each.terms};
        });
    }

    // To commit a plan. The library has checked it, so these only write.
    void record(const job_id& id, const rackfit::role_list& roles,
                const rackfit::job_terms& terms) {
        release(id);
        task& added = tasks.emplace_back(task{id, roles[0].request, {}, terms});
        for (const rackfit::node_id node : roles[0].nodes) {
            added.machines.push_back(node == rackfit::no_node ? "" : row(node).name);
            if (node != rackfit::no_node) row(node).task = id;
        }
    }

    void release(const job_id& id) {
        for (machine& each : machines) {
            if (each.task == id) each.task.clear();
        }
        std::erase_if(tasks, [&](const task& each) { return each.name == id; });
    }

    void set_down(rackfit::node_id node, bool down) { row(node).broken = down; }
    void set_cordoned(rackfit::node_id node, bool cordoned) { row(node).closed = cordoned; }

    // To carry one out step by step, while a hold keeps its nodes.
    [[nodiscard]] std::span<const rackfit::hold> holds() const { return reservations; }
    void add_hold(rackfit::hold added) { reservations.push_back(std::move(added)); }
    void release_hold(const std::string& name) {
        std::erase_if(reservations, [&](const rackfit::hold& each) { return each.name == name; });
    }

    [[nodiscard]] machine& row(rackfit::node_id node) { return machines[topology.payload(node)]; }
    [[nodiscard]] const machine& row(rackfit::node_id node) const {
        return machines[topology.payload(node)];
    }
};

static_assert(rackfit::reservable_occupancy<tables> && rackfit::tagged_occupancy<tables>);

}  // namespace host
