#pragma once

// A scheduler's own tables, with the members that let every planner of rackfit run on them.

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <set>
#include <span>
#include <stdexcept>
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
    bool broken = false;  // It may be closed as well.
    bool closed = false;
    std::string task{};     // Empty if it is idle.
    bool is_spare = false;  // The task keeps it, and does not run on it.
};

struct task {
    std::string name;
    rackfit::request wanted;
    std::vector<std::string> machines;  // By rank. A name is empty while its rank is stopped.
    rackfit::job_terms terms{};
    std::vector<std::string> spares{};
};

struct tables {
    rackfit::basic_topology<std::string, std::size_t> racks;  // A node's payload is its row.
    std::vector<machine> machines;
    std::vector<task> tasks{};
    std::vector<rackfit::hold> reservations{};

    // To have names, not numbers, in messages.
    [[nodiscard]] const auto& topology() const { return racks; }

    // To place a job.
    [[nodiscard]] const rackfit::tree& tree() const { return racks.tree(); }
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
        if (flag == rackfit::node_flag::spare) return row(node).is_spare;
        return flag == rackfit::node_flag::running && !row(node).task.empty() &&
               !row(node).is_spare;
    }

    using job_id = std::string;
    [[nodiscard]] auto jobs() const {
        return std::views::transform(tasks, [this](const task& each) {
            rackfit::placement placed{.request = each.wanted};
            for (const auto& name : each.machines)
                placed.nodes.push_back(name.empty() ? rackfit::no_node : node_named(name));
            for (const auto& name : each.spares) placed.spares.push_back(node_named(name));
            return rackfit::basic_job<job_id>{each.name, {placed}, each.terms};
        });
    }

    // To commit a placement or a plan. The library has checked it, so these only write. These
    // tables have no columns for gangs, borrowers or exclusive jobs, so their host must ask for
    // none.
    void record(const job_id& id, const rackfit::role_list& roles,
                const rackfit::job_terms& terms) {
        release(id);
        task& added = tasks.emplace_back(task{id, roles[0].request, {}, terms});
        for (const rackfit::node_id node : roles[0].nodes) {
            added.machines.push_back(node == rackfit::no_node ? "" : row(node).name);
            if (node != rackfit::no_node) row(node).task = id;
        }
        for (const rackfit::node_id node : roles[0].spares) {
            added.spares.push_back(row(node).name);
            row(node).task = id;
            row(node).is_spare = true;
        }
    }

    void release(const job_id& id) {
        for (machine& each : machines) {
            if (each.task != id) continue;
            each.task.clear();
            each.is_spare = false;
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

    [[nodiscard]] rackfit::node_id node_named(const std::string& name) const {
        const auto node = racks.find_node(name);
        if (!node) throw std::out_of_range{"there is no machine " + name};
        return *node;
    }
    [[nodiscard]] machine& row(rackfit::node_id node) { return machines[racks.payload(node)]; }
    [[nodiscard]] const machine& row(rackfit::node_id node) const {
        return machines[racks.payload(node)];
    }
};

static_assert(rackfit::reservable_occupancy<tables> && rackfit::tagged_occupancy<tables>);

}  // namespace host
