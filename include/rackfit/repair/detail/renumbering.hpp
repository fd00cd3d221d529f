#pragma once

/// \file
/// Takes the parts of a state from one topology to another.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/detail/check/step.hpp>
#include <rackfit/repair/damage.hpp>

namespace rackfit::detail {

/// The nodes of one topology, by their names in another.
class node_renumbering {
public:
    template <labelled_tree Topology>
    node_renumbering(const Topology& from, const Topology& to) {
        for (const node_id node : from.tree().nodes()) {
            numbers_.push_back(to.find_node(from.label(node)).value_or(no_node));
        }
    }

    /// `no_node` if it is gone.
    [[nodiscard]] node_id operator()(node_id node) const noexcept {
        return node == no_node ? no_node : numbers_[to_index(node)];
    }

    template <class Nodes>
    [[nodiscard]] Nodes those_left(const Nodes& nodes) const {
        Nodes left;
        for (const node_id node : nodes) {
            if ((*this)(node) != no_node) left.push_back((*this)(node));
        }
        return left;
    }

private:
    std::vector<node_id> numbers_;
};

/// A spare that has ended up apart from all the ranks is of no use, and is let go. So are all those
/// under an inner limit that is now broken; `top_up` finds others within it.
inline void renumber_roles(const tree& shape, const node_renumbering& renumber,
                           std::span<placement> roles) {
    for (placement& role : roles) {
        std::ranges::transform(role.nodes, role.nodes.begin(), std::cref(renumber));
        role.spares = renumber.those_left(role.spares);
        role.request.avoid = renumber.those_left(role.request.avoid);
        const level_id level = slice_level_of(shape, role.request);
        const std::vector<domain_id> racks = domains_touched(shape, role.nodes, level);
        drop_spares(role, [&](node_id node) {
            return !std::ranges::binary_search(racks, shape.domain_of(node, level));
        });
    }
    if (!std::ranges::all_of(
            roles, [&](const placement& role) { return check_outline(shape, role).has_value(); }))
        return;
    for (const slice_limit& limit : limits_of(shape, roles)) {
        if (limit.is_kept(shape, roles)) continue;
        for (const slice_limit::run& each : limit.runs) {
            if (limit.level > slice_level_of(shape, roles[each.role].request))
                roles[each.role].spares.clear();
        }
    }
}

/// A node that had only the topology's GPUs follows a new topology that gives their number, unless
/// it would lose some under its tenants.
template <divisible_occupancy Cluster>
void copy_capacities(const Cluster& from, const node_renumbering& renumber, Cluster& to) {
    const node_capacity was_usual = usual_capacity(from.tree());
    const bool is_given = to.tree().hierarchy().gpus_per_node.has_value();
    const bool has_fewer = usual_capacity(to.tree()).gpus < was_usual.gpus;
    for (const node_id node : from.tree().nodes()) {
        const bool follows = is_given && from.capacity(node) == was_usual &&
                             !(has_fewer && from.part_used_nodes().contains(node));
        if (follows || renumber(node) == no_node) continue;
        // The capacity is valid and the node has no tenant yet, so it cannot fail.
        (void)to.set_capacity(renumber(node), from.capacity(node));
    }
}

template <indexed_occupancy Cluster>
[[nodiscard]] result<> copy_conditions(const Cluster& from, const node_renumbering& renumber,
                                       Cluster& to) {
    // Every node given to the setters exists, so they cannot fail.
    for (const node_id node : renumber.those_left(from.nodes(node_flag::down).to_vector())) {
        (void)to.set_down(node);
    }
    for (const node_id node : renumber.those_left(from.nodes(node_flag::cordoned).to_vector())) {
        (void)to.set_cordoned(node);
    }
    for (const std::string& tag : from.tags()) {
        for (const node_id node : renumber.those_left(from.nodes_tagged(tag))) {
            (void)to.set_tag(node, tag);
        }
    }
    for (const hold& each : from.holds()) {
        if (auto added =
                to.add_hold({each.name, renumber.those_left(each.nodes), each.during, each.owner});
            !added) {
            return added;
        }
    }
    return from.reserve() == 0 ? result<>{} : to.set_reserve(from.reserve());
}

/// False if the execution's target has lost its shape.
template <key JobId>
[[nodiscard]] bool renumber_execution(const tree& shape, const node_renumbering& renumber,
                                      basic_execution<JobId>& run) {
    basic_defrag_plan<JobId>& rest = run.rest;
    for (std::size_t job = 0; job < rest.jobs_awaited(); ++job) {
        const auto roles = std::span{rest.placements}.subspan(job, rest.roles_awaited(job).size());
        renumber_roles(shape, renumber, roles);
        if (!check(shape, roles)) return false;
    }
    renumber_roles(shape, renumber, {&rest.opened, 1});
    if (!rest.opened.nodes.empty() && !check(shape, rest.opened)) return false;
    rest.drained = renumber.those_left(rest.drained);
    std::ranges::sort(rest.drained);
    run.history.avoided = renumber.those_left(run.history.avoided);

    const auto still_fits = [&](basic_step<JobId>& step) {
        for (role_list* roles : {&step.from, &step.to}) {
            renumber_roles(shape, renumber, *roles);
            for (const placement& role : *roles) {
                if (!check_outline(shape, role)) return false;
            }
        }
        return checker::check_change(shape, step).has_value();
    };
    if (!std::ranges::all_of(rest.steps, still_fits)) {
        rest.steps.clear();
        rest.cost = rest.lower_bound = 0;
        run.derailed = true;
    }
    return true;
}

/// The jobs have the same order in both states. Those in `stopped` count as having been sound.
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<basic_damaged_slice<JobId>> newly_damaged(
    const basic_cluster<JobId, Topology>& then, const basic_cluster<JobId, Topology>& now,
    const std::vector<basic_execution<JobId>>& plans, const std::vector<JobId>& stopped) {
    std::unordered_map<JobId, std::size_t> order;
    for (const basic_job<JobId>& job : now.jobs()) order.emplace(job.id, order.size());
    const auto place_of = [&](const basic_damaged_slice<JobId>& each) {
        return std::tuple{order.at(each.job), each.role, each.slice};
    };
    const auto before = damaged_slices(then);
    auto after = damaged_slices(now, plans);
    std::erase_if(after, [&](const basic_damaged_slice<JobId>& each) {
        if (std::ranges::count(stopped, each.job) > 0) return false;
        const auto old = std::ranges::lower_bound(before, place_of(each), {}, place_of);
        return old != before.end() && place_of(*old) == place_of(each) && each.lost <= old->lost &&
               each.strays <= old->strays && (old->misplaced || !each.misplaced);
    });
    return after;
}

}  // namespace rackfit::detail
