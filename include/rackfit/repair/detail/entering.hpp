#pragma once

/// \file
/// Enters the parts of a repair plan in a cluster, inside a transaction.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/detail/moved_terms.hpp>
#include <rackfit/repair/plan.hpp>

namespace rackfit::detail {

template <indexed_occupancy Cluster, key JobId>
[[nodiscard]] result<> check_unchanged(const Cluster& state, const JobId& id,
                                       const role_list& roles) {
    const auto* job = state.find_job(id);
    if (job == nullptr) return conflict("there is no job ", quote(id));
    if (job->roles != roles) return conflict("job ", quote(id), " has changed");
    return {};
}

/// `a == b`, but nodes are compared first, since that is where a repair differs.
[[nodiscard]] inline bool is_same(const role_list& a, const role_list& b) {
    return (a.empty() || b.empty() || a.front().nodes == b.front().nodes) && a == b;
}

/// `reassign` lets a job keep its own nodes in any health, but a spare must be sound to take a
/// rank.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_spares_used(const Cluster& state, const role_list& before,
                                         const role_list& after) {
    for (const placement& old : before) {
        for (const node_id spare : old.spares) {
            for (const node_flag flag : {node_flag::down, node_flag::cordoned}) {
                const auto has_rank = [&](const placement& role) {
                    return std::ranges::count(role.nodes, spare) > 0;
                };
                if (state.is(spare, flag) && std::ranges::any_of(after, has_rank)) {
                    return unavailable(state, spare, flag);
                }
            }
        }
    }
    return {};
}

[[nodiscard]] inline std::vector<node_id> sorted_nodes(const role_list& roles) {
    std::vector<node_id> nodes = all_nodes(roles);
    std::ranges::sort(nodes);
    return nodes;
}

/// A job's nodes before and after a plan, which outlives it.
template <key JobId>
struct job_change {
    const JobId* id = nullptr;
    const role_list* before = nullptr;
    const role_list* after = nullptr;
};

template <key JobId>
using job_changes = small_vector<job_change<JobId>, 2>;

/// Takes from each job the nodes that it is to lose, so that jobs can then be given their new roles
/// even if they trade nodes. In an exclusive domain that it is to keep, a job holds on to those
/// that nobody wants, lest it have to enter the domain anew.
template <indexed_occupancy Cluster, key JobId>
result<> hand_over(Cluster& state, const job_changes<JobId>& changes) {
    std::vector<node_id> wanted;
    for (const job_change<JobId>& change : changes) {
        for (const placement& role : *change.after) {
            for_each_node(role, [&](node_id node) { wanted.push_back(node); });
        }
    }
    std::ranges::sort(wanted);
    for (const auto& [id, before, after] : changes) {
        const auto kept = sorted_nodes(*after);
        role_list roles = *before;
        for (std::size_t number = 0; number < roles.size(); ++number) {
            placement& role = roles[number];
            const auto level = exclusive_level_of(state.tree(), role.request);
            const auto fenced =
                level ? domains_touched(state.tree(), all_nodes((*after)[number]), *level)
                      : std::vector<domain_id>{};
            const auto is_let_go = [&](node_id node) {
                if (node == no_node || std::ranges::binary_search(kept, node)) return false;
                return !level || std::ranges::binary_search(wanted, node) ||
                       !std::ranges::binary_search(fenced, state.tree().domain_of(node, *level));
            };
            std::ranges::replace_if(role.nodes, is_let_go, no_node);
            drop_spares(role, is_let_go);
        }
        if (auto done = state.reassign(*id, roles); !done) return done;
    }
    return {};
}

/// Evicts the jobs that the steps evict, records the others' moves, and lists them in `changes`.
template <indexed_occupancy Cluster, key JobId>
result<> enter_steps(Cluster& state, const basic_repair_plan<JobId>& plan,
                     job_changes<JobId>& changes) {
    for (const basic_step<JobId>& step : plan.steps) {
        const auto* job = state.find_job(step.job);
        if (job == nullptr) continue;
        if (step.kind == step_kind::resume) {
            for (job_change<JobId>& change : changes) {
                if (*change.id == step.job) change.after = &step.to;
            }
            continue;
        }
        if (auto same = check_unchanged(state, step.job, step.from); !same) return same;
        if (!job->terms.movable) return conflict("job ", quote(step.job), " is pinned");
        if (step.kind == step_kind::evict) {
            state.release(step.job);
            continue;
        }
        job_terms terms = moved_terms(job->terms, {plan.time, step.cost});
        if (auto done = state.set_terms(step.job, std::move(terms)); !done) return done;
        changes.push_back({&step.job, &step.from, &step.to});
    }
    return {};
}

template <indexed_occupancy Cluster, key JobId>
result<> enter_repairs(Cluster& state, const basic_repair_plan<JobId>& plan) {
    job_changes<JobId> changes;
    for (const auto& repair : plan.repairs) {
        if (is_same(repair.from, repair.to)) continue;
        if (auto same = check_unchanged(state, repair.job, repair.from); !same) return same;
        changes.push_back({&repair.job, &repair.from, &repair.to});
    }
    if (auto done = enter_steps(state, plan, changes); !done) return done;
    for (const auto& [id, before, after] : changes) {
        if (after->size() != before->size())
            return invalid("job ", quote(*id), " cannot change its roles");
        if (auto sound = check_spares_used(state, *before, *after); !sound) return sound;
    }
    if (changes.size() > 1) {
        if (auto done = hand_over(state, changes); !done) return done;
    }
    for (const auto& [id, before, after] : changes) {
        if (auto done = state.reassign(*id, *after, {.reserve = true}); !done) return done;
    }
    return {};
}

template <indexed_occupancy Cluster, std::predicate<const typename Cluster::job_id&> IsMeant>
result<> release_spares(Cluster& state, std::span<const node_id> nodes, IsMeant is_meant) {
    for (const node_id node : nodes) {
        const auto* keeper = state.job_keeping(node);
        if (keeper == nullptr || !is_meant(keeper->id)) continue;
        if (auto done = state.release(keeper->id, {node}); !done) return done;
    }
    return {};
}

}  // namespace rackfit::detail
