#pragma once

/// \file
/// What must hold of any cluster, and of any repair, worked out without the library's indexes. Each
/// check throws `broken_invariant`.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <rackfit/repair/repair.hpp>

#include "soak/indexes.hpp"
#include "support/racks.hpp"
#include "support/rules_oracle.hpp"

namespace soak {

using rackfit::node_flag;
using rackfit::node_id;
using rackfit::placement;
using support::cluster;
using job = cluster::job_type;

struct broken_invariant : std::logic_error {
    using std::logic_error::logic_error;
};

inline void ensure(bool holds, const char* invariant) {
    if (!holds) throw broken_invariant{invariant};
}

/// A node's claims, as the jobs have them.
struct claims {
    const job* runner = nullptr;
    const job* keeper = nullptr;
    bool borrowed = false;
    std::set<const job*> tenants{};  ///< If there are any, `runner` is one of them.
    std::set<const job*> fencers{};
};

inline void add_fences(const rackfit::tree& shape, const job& owner, const placement& role,
                       std::vector<claims>& all) {
    const auto level = shape.find_level(role.request.exclusive);
    if (!level) return;
    for (const auto domain : domains_touched(shape, rackfit::all_nodes(role), *level)) {
        for (const node_id node : shape.nodes(domain)) all[to_index(node)].fencers.insert(&owner);
    }
}

inline std::vector<claims> claims_of(const cluster& state) {
    const rackfit::tree& shape = state.tree();
    std::vector<claims> all(shape.nodes().size());
    for (const job& each : state.jobs()) {
        for (const placement& role : each.roles) {
            ensure(role.nodes.size() == role.request.nodes, "a role has a rank for each node");
            for (const node_id node : role.nodes) {
                if (node == rackfit::no_node) continue;
                claims& on = all[to_index(node)];
                ensure(std::exchange(on.runner, &each) == nullptr ||
                           (role.request.portion && !on.tenants.empty()),
                       "only tenants share a node");
                if (role.request.portion) on.tenants.insert(&each);
                on.borrowed = role.request.borrow;
            }
            for (const node_id node : role.spares) {
                ensure(std::exchange(all[to_index(node)].keeper, &each) == nullptr, "one keeper");
            }
            add_fences(shape, each, role, all);
        }
    }
    return all;
}

inline bool runs_on(const cluster& state, const job* runner, node_id node) {
    return state.job_on(node) == runner || std::ranges::count(state.tenants_on(node), runner) > 0;
}

inline void check_tenants(const cluster& state, node_id node, const std::set<const job*>& tenants) {
    const auto listed = state.tenants_on(node);
    ensure(std::set(listed.begin(), listed.end()) == tenants, "the index knows each tenant");
    std::map<std::uint32_t, std::uint32_t> shares;
    std::int64_t cpu = 0;
    for (const job* each : tenants) {
        for (const placement& role : each->roles) {
            for (std::size_t rank = 0; rank < role.nodes.size(); ++rank) {
                if (role.nodes[rank] != node) continue;
                cpu += role.request.portion->cpu;
                for (std::uint32_t gpu = 0; gpu < rackfit::max_gpus; ++gpu)
                    shares[gpu] +=
                        (role.gpus_of(rank) >> gpu & 1U) != 0 ? role.request.portion->gpu_share : 0;
            }
        }
    }
    ensure(cpu <= state.capacity(node).cpu, "tenants fit in a node's CPU");
    for (const auto& [gpu, share] : shares) {
        ensure(share <= (gpu < state.capacity(node).gpus ? rackfit::whole_gpu : 0),
               "tenants fit on their GPUs");
    }
}

inline void check_state(const cluster& state) {
    const std::vector<claims> all = claims_of(state);
    for (const node_id node : state.tree().nodes()) {
        const claims& each = all[to_index(node)];
        const auto is = [&](node_flag flag) { return state.is(node, flag); };
        ensure(runs_on(state, each.runner, node), "the index knows each runner");
        check_tenants(state, node, each.tenants);
        ensure(state.job_keeping(node) == each.keeper, "the index knows each keeper");
        ensure(is(node_flag::fenced) == !each.fencers.empty(), "fences follow exclusive jobs");
        ensure(each.runner == nullptr || each.keeper == nullptr || each.borrowed,
               "only a borrower runs on a spare");
        ensure(!is(node_flag::reserve) || (!is(node_flag::down) && each.keeper == nullptr &&
                                           (each.runner == nullptr || each.borrowed)),
               "the reserve is sound, and idle or lent");
        ensure(state.is_free(node) == std::ranges::none_of(rackfit::all_flags, is),
               "a node is free when nothing claims it");
    }
    for (const rackfit::domain_id domain : state.tree().domains()) {
        ensure(state.free_count(domain) == state.free_nodes().count(state.tree().nodes(domain)),
               "a count is that of the free nodes");
    }
    const indexes known = rackfit::detail::insider::indexes_of(state);
    ensure(knows_leaves_of_tags(state, known), "a tag knows its whole and mixed leaves");
    ensure(knows_closed_nodes(state, known), "the merged flags are those of the nodes");
    ensure(knows_rooms(state, known), "part-used nodes are in the order of their room");
    ensure(knows_stays(state, known), "the stays and the dominant slice are those of the jobs");
    ensure(knows_ends(state, known), "the end of a leaf is that of a job in it");
}

/// The pairs of an exclusive job and another that has a node in its domains.
inline std::set<std::pair<std::string, std::string>> trespasses(const cluster& state) {
    std::set<std::pair<std::string, std::string>> pairs;
    for (const claims& each : claims_of(state)) {
        for (const job* fencer : each.fencers) {
            std::set<const job*> others = each.tenants;
            others.insert({each.runner, each.keeper});
            for (const job* other : others) {
                if (other != nullptr && other != fencer) pairs.emplace(fencer->id, other->id);
            }
        }
    }
    return pairs;
}

inline bool is_in_shape(const cluster& state, placement role) {
    role.spares.clear();
    return oracle::is_in_shape(state.tree(), role, true);
}

inline bool keeps_bonds(const cluster& state, rackfit::role_list roles) {
    for (placement& role : roles) role.spares.clear();
    return oracle::keeps_bonds(state.tree(), roles) && oracle::keeps_replica_caps(state, roles);
}

/// Whether another job has a node in a domain that the role is to have to itself.
inline bool is_intruded_on(const cluster& state, const rackfit::role_list& roles,
                           const placement& role) {
    if (role.request.exclusive.empty()) return false;
    const auto own = oracle::domains(state.tree(), role.nodes, role.request.exclusive);
    return std::ranges::any_of(state.jobs(), [&](const job& other) {
        const auto theirs =
            oracle::domains(state.tree(), all_nodes(other.roles), role.request.exclusive);
        return &other.roles != &roles && std::ranges::find_first_of(own, theirs) != own.end();
    });
}

/// Whole, sound, and by all its rules. The roles are those of a job of the state.
inline bool is_sound(const cluster& state, const rackfit::role_list& roles) {
    return keeps_bonds(state, roles) && std::ranges::all_of(roles, [&](const placement& role) {
               const auto is_fit = [&](node_id node) {
                   return !state.is(node, node_flag::down) &&
                          oracle::is_selected(state, role.request, node);
               };
               return is_in_shape(state, role) && std::ranges::all_of(role.nodes, is_fit) &&
                      !is_intruded_on(state, roles, role);
           });
}

/// Whether a hold on the node may meet the job. Any may, unless the job is known to end after
/// `time`.
inline bool meets_hold(const cluster& state, const job& owner, node_id node,
                       std::optional<std::int64_t> time) {
    const std::int64_t start = owner.terms.start.value_or(0);
    std::int64_t end = 0;
    for (const placement& role : owner.roles) {
        end = std::max(end, start + role.request.duration.value_or(rackfit::max_seconds));
    }
    return std::ranges::any_of(state.holds(), [&](const rackfit::hold& each) {
        return std::ranges::count(each.nodes, node) > 0 &&
               (!time || ((!owner.terms.start || end <= *time || each.during.from < end) &&
                          *time < each.during.until));
    });
}

/// A rank that has a new node has one that it could be given.
inline void check_new_ranks(const cluster& before, const cluster& after, const job& now,
                            std::optional<std::int64_t> time = {}) {
    const job* was = before.find_job(now.id);
    for (const placement& role : now.roles) {
        for (const node_id node : role.nodes) {
            if (node == rackfit::no_node || runs_on(before, was, node)) continue;
            ensure(!after.is(node, node_flag::down) && !after.is(node, node_flag::cordoned),
                   "a replacement is sound");
            ensure(!meets_hold(before, now, node, time) || before.job_keeping(node) == was,
                   "a replacement is in no hold that the job may meet");
            ensure(oracle::is_selected(after, role.request, node),
                   "a replacement matches the selector");
        }
    }
}

/// Survivors keep their ranks, and a slice that is not listed or not mended keeps all its nodes.
inline void check_ranks(const cluster& after, const rackfit::basic_job_repair<std::string>& repair,
                        bool thorough) {
    for (std::uint32_t number = 0; number < repair.from.size(); ++number) {
        const placement& was = repair.from[number];
        const placement& now = repair.to[number];
        if (now.nodes.size() < was.nodes.size()) {
            ensure(now.nodes.size() >= was.request.min_nodes.value(), "no job shrinks too far");
            continue;
        }
        std::map<std::uint32_t, rackfit::rung> mended;
        for (const rackfit::slice_repair& each : repair.slices) {
            if (each.role == number && each.by) mended.emplace(each.slice, *each.by);
        }
        for (std::uint32_t rank = 0; rank < was.nodes.size(); ++rank) {
            const node_id old = was.nodes[rank];
            const auto found = mended.find(rank / was.request.slice);
            const bool is_lost = old == rackfit::no_node || after.is(old, node_flag::down);
            if (found == mended.end()) {
                ensure(now.nodes[rank] == old, "a slice that is not mended keeps its nodes");
            } else if (is_lost) {
                ensure(now.nodes[rank] != old, "a slice is never half mended");
            } else if (found->second < rackfit::rung::move && !thorough) {
                ensure(now.nodes[rank] == old, "a survivor keeps its rank");
            }
        }
    }
}

template <class Nodes>
void check_bystander(const job& was, const cluster& after, const Nodes& failed) {
    job expected = was;
    for (placement& role : expected.roles) {
        const auto has_failed = [&](node_id n) { return std::ranges::count(failed, n) > 0; };
        role.spares.erase(std::ranges::remove_if(role.spares, has_failed).begin(),
                          role.spares.end());
    }
    for (const placement& role : was.roles) {
        ensure(std::ranges::find_first_of(role.nodes, failed) == role.nodes.end(),
               "every job on a failed node is in the plan");
    }
    ensure(*after.find_job(was.id) == expected, "other jobs keep their nodes and sound spares");
}

/// `thorough` is for a plan made from damaged slices.
inline void check_repair(const cluster& before, const cluster& after,
                         const rackfit::basic_repair_plan<std::string>& plan, bool thorough,
                         std::optional<std::int64_t> time) {
    std::set<std::string> touched;
    for (const job& borrower : plan.reclaimed_from) {
        ensure(after.find_job(borrower.id) == nullptr, "an evicted job is gone");
        ensure(std::ranges::any_of(borrower.roles, [](auto& role) { return role.request.borrow; }),
               "only a borrower is evicted");
        touched.insert(borrower.id);
    }
    for (const auto& step : plan.steps) {
        ensure(before.find_job(step.job)->terms.movable, "only a movable job makes way");
        touched.insert(step.job);
        if (step.kind == rackfit::step_kind::stop) continue;
        const job* now = after.find_job(step.job);
        ensure(now == nullptr ? step.to.empty() : now->roles == step.to, "a step is taken");
        if (now != nullptr) check_new_ranks(before, after, *now, time);
    }
    for (const auto& repair : plan.repairs) {
        ensure(repair.message.empty() == (repair.status == rackfit::status::ok),
               "a refusal says why");
        if (!touched.insert(repair.job).second) continue;
        const job& now = *after.find_job(repair.job);
        ensure(now.roles == repair.to, "the state is as the plan says");
        check_new_ranks(before, after, now, time);
        check_ranks(after, repair, thorough);
        const bool is_ok = repair.status == rackfit::status::ok;
        ensure(keeps_bonds(after, now.roles) ||
                   !((is_ok && thorough) || keeps_bonds(before, repair.from)),
               "a job's bonds still hold");
        for (std::size_t role = 0; role < now.roles.size(); ++role) {
            ensure(is_in_shape(after, now.roles[role]) ||
                       !((is_ok && thorough) || is_in_shape(before, repair.from[role])),
                   "a job's rules still hold");
            for (const node_id node : now.roles[role].nodes) {
                ensure(!is_ok || (node != rackfit::no_node && !after.is(node, node_flag::down)),
                       "a mended job has sound nodes");
            }
        }
    }
    for (const job& was : before.jobs()) {
        if (touched.contains(was.id)) continue;
        check_bystander(was, after, plan.failed);
    }
    ensure(std::ranges::includes(trespasses(before), trespasses(after)), "no fence is crossed");
}

}  // namespace soak
