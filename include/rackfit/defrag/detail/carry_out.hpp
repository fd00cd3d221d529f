#pragma once

/// \file
/// The changes that carrying out a plan makes, to a cluster and to what is left of the plan.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/defrag/detail/arrivals.hpp>
#include <rackfit/defrag/detail/audit.hpp>
#include <rackfit/defrag/detail/footprint.hpp>
#include <rackfit/defrag/detail/moved_terms.hpp>
#include <rackfit/defrag/execution.hpp>

namespace rackfit::detail::defrag {

/// Holds the target and the destinations, but for nodes that are held already. A plan that checks
/// out has such nodes only where it drains them, or where a job stays on them.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> hold_for(Cluster& cluster,
                                const basic_defrag_plan<typename Cluster::job_id>& plan,
                                const std::string& name) {
    std::vector<node_id> nodes = plan.drained;
    const auto add = [&](const placement& role) {
        for_each_claimed(cluster.tree(), role, [&](node_id node) { nodes.push_back(node); });
    };
    std::ranges::for_each(plan.placements, add);
    add(plan.opened);
    for (const auto& step : plan.steps) std::ranges::for_each(step.to, add);
    std::erase_if(nodes, [&](node_id node) { return cluster.is(node, node_flag::held); });
    return cluster.add_hold({name, std::move(nodes)});
}

template <indexed_occupancy Cluster>
[[nodiscard]] result<const hold*> hold_of(const Cluster& cluster, const std::string& name) {
    if (const hold* found = cluster.find_hold(name)) return found;
    return conflict("the plan ", quote(name), " has ended, or its hold was released");
}

/// The first arrival whose identifier the cluster has already, or null.
template <indexed_occupancy Cluster>
[[nodiscard]] const basic_arrival<typename Cluster::job_id>* first_running(
    const Cluster& cluster, const std::vector<basic_arrival<typename Cluster::job_id>>& arrivals) {
    for (const auto& each : arrivals) {
        if (cluster.find_job(each.id) != nullptr) return &each;
    }
    return nullptr;
}

/// Whether the arrivals could start once the plan is done.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_newcomers(
    const Cluster& cluster, const basic_defrag_plan<typename Cluster::job_id>& plan,
    const std::vector<basic_arrival<typename Cluster::job_id>>& arrivals) {
    if (const auto* running = first_running(cluster, arrivals))
        return invalid("id: ", quote(running->id), " is in use");
    return check_arrivals(plan, arrivals);
}

/// The hold of an execution that still has a purpose.
template <indexed_occupancy Cluster>
[[nodiscard]] result<const hold*> hold_if_wanted(
    const Cluster& cluster, const basic_execution<typename Cluster::job_id>& run) {
    auto held = hold_of(cluster, run.name);
    const auto* const running = held ? first_running(cluster, run.arrivals) : nullptr;
    if (running == nullptr) return held;
    return conflict("job ", quote(running->id), ", which the plan is for, has started elsewhere");
}

/// Records a step that is done. \pre A transaction is open.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> apply_step(Cluster& cluster,
                                  const basic_step<typename Cluster::job_id>& step,
                                  const std::string& hold_name, std::int64_t now) {
    const auto* job = cluster.find_job(step.job);
    if (job == nullptr) return {};
    if (job->roles != step.from) return conflict("job ", quote(step.job), " has changed");
    if (step.kind == step_kind::evict) {
        cluster.release(step.job);
        return {};
    }
    const auto& stop = job->terms.last_move;
    const bool has_paid = step.kind == step_kind::resume && stop;
    job_terms terms = moved_terms(job->terms, {now, has_paid ? stop->cost : step.cost});
    if (auto moved = cluster.reassign(step.job, step.to, {.hold = hold_name}); !moved) return moved;
    return cluster.set_terms(step.job, std::move(terms));
}

/// Starts the waiting jobs, cordons what was drained, and ends the hold. \pre A transaction is
/// open.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> reach_target(
    Cluster& cluster, const basic_defrag_plan<typename Cluster::job_id>& plan,
    const std::string& hold_name,
    const std::vector<basic_arrival<typename Cluster::job_id>>& arrivals) {
    if (auto valid = check_arrivals(plan, arrivals); !valid) return valid;
    for (std::size_t at = 0; at < arrivals.size(); ++at) {
        auto started = cluster.commit(arrivals[at].id, roles_awaited(plan, at), arrivals[at].terms,
                                      {.hold = hold_name});
        if (!started) return started;
    }
    for (const node_id node : plan.drained) {
        if (auto cordoned = cluster.set_cordoned(node); !cordoned) return cordoned;
    }
    cluster.release_hold(hold_name);
    return {};
}

/// Takes steps out of a plan, as if they were done.
template <key JobId, std::predicate<const basic_step<JobId>&> IsDone>
void strike_steps(basic_defrag_plan<JobId>& plan, IsDone is_done) {
    // For each old step, the new ones that stand for it: itself, or those that it waited for.
    std::vector<std::vector<std::uint32_t>> heirs;
    std::vector<basic_step<JobId>> left;
    for (basic_step<JobId>& step : plan.steps) {
        std::vector<std::uint32_t> after;
        for (const std::uint32_t earlier : step.after)
            std::ranges::copy(heirs[earlier], std::back_inserter(after));
        sort_unique(after);
        if (is_done(step)) {
            plan.cost -= step.cost;
            plan.lower_bound = excess(plan.lower_bound, step.cost);
            heirs.push_back(std::move(after));
        } else {
            heirs.push_back({size32(left)});
            left.emplace_back(std::move(step)).after = std::move(after);
        }
    }
    plan.steps = std::move(left);
}

/// Forgets the jobs that have ended: their nodes are free without any step.
template <indexed_occupancy Cluster>
void strike_ended(const Cluster& cluster, basic_execution<typename Cluster::job_id>& run) {
    const auto has_ended = [&](const auto& id) { return cluster.find_job(id) == nullptr; };
    strike_steps(run.rest, [&](const auto& step) { return has_ended(step.job); });
    std::erase_if(run.history.stopped, has_ended);
}

template <key JobId>
void note_done(basic_execution<JobId>& run, const basic_step<JobId>& done,
               const std::string& owner) {
    basic_history<JobId>& past = run.history;
    if (std::erase(past.stopped, done.job) == 0) past.paid.push_back({done.job, owner, done.cost});
    if (done.kind == step_kind::stop) past.stopped.push_back(done.job);
    strike_steps(run.rest,
                 [&](const auto& step) { return step.job == done.job && step.kind == done.kind; });
}

template <key JobId>
void note_setback(basic_execution<JobId>& run, const basic_step<JobId>& step, step_outcome how) {
    basic_history<JobId>& past = run.history;
    const std::size_t before = past.avoided.size();
    if (how == step_outcome::failed) {
        for_each_arrival(step.from, step.to, [&](node_id node) { past.avoided.push_back(node); });
    }
    if (past.avoided.size() == before) past.exempt.push_back(step.job);
    run.derailed = true;
}

}  // namespace rackfit::detail::defrag
