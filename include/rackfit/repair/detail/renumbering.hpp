#pragma once

/// \file
/// Takes the parts of a state from one topology to another.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include <rackfit/defrag/detail/audit_step.hpp>
#include <rackfit/defrag/execution.hpp>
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

[[nodiscard]] inline bool exceeds_limit_within_slices(const tree& shape, const placement& role) {
    const auto rule = resolve(shape, role.request);
    return rule && std::ranges::any_of(shape.levels(), [&](level_id level) {
               return level > rule->slice_level && rule->is_limited(level, shape) &&
                      domains_touched(shape, all_nodes(role), level).size() > rule->most[level];
           });
}

/// A spare that has ended up apart from all the ranks is of no use, and is let go. So are all, if
/// using one might break a limit; `top_up` finds others within it.
inline void renumber_role(const tree& shape, const node_renumbering& renumber, placement& role) {
    std::ranges::transform(role.nodes, role.nodes.begin(), std::cref(renumber));
    role.spares = renumber.those_left(role.spares);
    if (role.spares.empty()) return;
    if (exceeds_limit_within_slices(shape, role)) role.spares.clear();
    const level_id level = slice_level_of(shape, role.request);
    const std::vector<domain_id> racks = domains_touched(shape, role.nodes, level);
    const auto is_apart = [&](node_id node) {
        return !std::ranges::binary_search(racks, shape.domain_of(node, level));
    };
    drop_spares(role, is_apart);
}

/// The same for the roles of a job, whose spares might break a bond between them.
inline void renumber_roles(const tree& shape, const node_renumbering& renumber, role_list& roles) {
    for (placement& role : roles) renumber_role(shape, renumber, role);
    const auto is_valid = [&](const placement& role) {
        return resolve(shape, role.request).has_value();
    };
    if (!std::ranges::all_of(roles, is_valid) || broken_bond(shape, roles) == nullptr) return;
    for (placement& role : roles) {
        const auto is_within_slices = [&](const bond& each) {
            return *shape.find_level(each.level) > slice_level_of(shape, role.request);
        };
        if (std::ranges::any_of(role.request.bonds, is_within_slices)) role.spares.clear();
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
        if (auto added = to.add_hold({each.name, renumber.those_left(each.nodes), each.during});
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
    const auto survives = [&](placement& target) {
        renumber_role(shape, renumber, target);
        return check(shape, target).has_value();
    };
    if (!std::ranges::all_of(rest.placements, survives) ||
        !(rest.opened.nodes.empty() || survives(rest.opened)) ||
        (rest.is_gang && broken_bond(shape, rest.placements) != nullptr))
        return false;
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
        return audit::check_change(shape, step).has_value();
    };
    if (!std::ranges::all_of(rest.steps, still_fits)) {
        rest.steps.clear();
        rest.cost = rest.lower_bound = 0;
        run.derailed = true;
    }
    return true;
}

/// The jobs have the same order in both states. Those in `orphans` count as having been sound.
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<basic_damaged_slice<JobId>> newly_damaged(
    const basic_cluster<JobId, Topology>& then, const basic_cluster<JobId, Topology>& now,
    const std::vector<basic_execution<JobId>>& plans, const std::vector<JobId>& orphans) {
    const auto place_of = [&](const basic_damaged_slice<JobId>& each) {
        return std::tuple{*insider::ledger_of(now).jobs().find(each.job), each.role, each.slice};
    };
    const auto before = damaged_slices(then);
    auto after = damaged_slices(now, plans);
    std::erase_if(after, [&](const basic_damaged_slice<JobId>& each) {
        if (std::ranges::count(orphans, each.job) > 0) return false;
        const auto old = std::ranges::lower_bound(before, place_of(each), {}, place_of);
        return old != before.end() && place_of(*old) == place_of(each) && each.lost <= old->lost &&
               each.strays <= old->strays && (old->misplaced || !each.misplaced);
    });
    return after;
}

}  // namespace rackfit::detail
