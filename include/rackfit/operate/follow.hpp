#pragma once

/// \file
/// Brings a state up to date with what its host sees.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/operate/detail/follow_facts.hpp>
#include <rackfit/operate/detail/merge_job.hpp>
#include <rackfit/rules/choose_gpus.hpp>

namespace rackfit {

/// A plan under way that no longer works. It is for the host to `replan` or `abandon`.
struct stale_plan {
    std::string name{};    ///< That of the plan.
    std::string reason{};  ///< What `next_steps` says.

    friend bool operator==(const stale_plan&, const stale_plan&) = default;
};

/// What a snapshot has changed.
template <key JobId>
struct basic_changes {
    std::vector<JobId> started{};   ///< Jobs that are new.
    std::vector<JobId> ended{};     ///< Jobs that are gone.
    std::vector<JobId> changed{};   ///< Jobs that have other nodes, rules or terms.
    std::vector<node_id> closed{};  ///< Nodes that are now down, cordoned or tainted, and were not.
    std::vector<node_id> opened{};  ///< Nodes that were, and are not.
    std::vector<std::string> held{};      ///< Holds that are new or different.
    std::vector<std::string> released{};  ///< Holds that are gone.
    std::vector<stale_plan> stale{};      ///< Every such plan, whenever it became so.

    friend bool operator==(const basic_changes&, const basic_changes&) = default;
};

namespace detail {

/// The arguments must outlive it. The caller rolls the state back after a failure.
template <key JobId, labelled_tree Topology>
class job_follower {
public:
    job_follower(basic_cluster<JobId, Topology>& state, const basic_snapshot<JobId>& seen,
                 basic_changes<JobId>& changes)
        : state_{&state},
          seen_{&seen},
          changes_{&changes},
          resized_{state.tree().nodes()},
          whole_{resized_},
          used_{resized_} {}

    [[nodiscard]] result<> run(const basic_plan_list<JobId>& plans,
                               std::unordered_map<JobId, observed_job>& last) && {
        if (auto valid = read_snapshot(last); !valid) return valid;
        for (const auto& each : plans)
            stopped_.insert(each.history.stopped.begin(), each.history.stopped.end());
        settle_unlisted();
        std::erase_if(jobs_, [&](basic_job<JobId>& job) { return !make_way_for(job); });
        for (const auto& [node, has] : seen_->capacities) {
            if (state_->part_used_nodes().contains(node)) continue;
            if (auto set = state_->set_capacity(node, has); !set) return set;
        }
        choose_gpus(*state_, std::span{jobs_});
        for (const basic_job<JobId>& job : jobs_) {
            if (const auto done = state_->adopt(job); !done) return fault_of(job.id, done.error());
        }
        std::erase_if(last,
                      [&](const auto& each) { return state_->find_job(each.first) == nullptr; });
        return {};
    }

private:
    static error fault_of(const JobId& id, const error& cause) {
        return invalid("job ", quote(id), ": ", cause.message());
    }

    result<> read_snapshot(std::unordered_map<JobId, observed_job>& last) {
        const tree& shape = state_->tree();
        for (const auto& [node, has] : seen_->capacities) {
            if (!shape.nodes().contains(node))
                return invalid("capacities: there is no node ", node);
            if (has != state_->capacity(node) && seen_->lists_every_job) resized_.insert(node);
        }
        for (const basic_job<JobId>& job : seen_->jobs) {
            if (!listed_.insert(job.id).second)
                return invalid("job ", quote(job.id), " is listed twice");
            observed_job said{.terms = job.terms};
            for (const placement& role : job.roles) said.requests.push_back(role.request);
            const auto* const saved = state_->find_job(job.id);
            observed_job before = std::exchange(last[job.id], std::move(said));
            jobs_.push_back(saved == nullptr ? job
                                             : merged_job(shape, job, *saved, std::move(before)));
            for (const placement& role : jobs_.back().roles) {
                if (auto valid = note_claims(role); !valid) return fault_of(job.id, valid.error());
            }
        }
        return {};
    }

    result<> note_claims(const placement& role) {
        for (const node_id node : role.nodes) {
            if (node == no_node) continue;
            if (!used_.range().contains(node)) return invalid("there is no node ", node);
            if (role.request.borrow) continue;
            used_.insert(node);
            if (!role.request.portion) whole_.insert(node);
        }
        return {};
    }

    /// A job that the snapshot lacks has ended, or else gives up the nodes that listed jobs have.
    void settle_unlisted() {
        std::vector<std::pair<JobId, std::vector<node_id>>> losses;
        for (const auto& job : state_->jobs()) {
            if (listed_.contains(job.id)) continue;
            if (seen_->lists_every_job && !stopped_.contains(job.id)) {
                changes_->ended.push_back(job.id);
            } else if (std::vector<node_id> lost = taken_from(job.roles); !lost.empty()) {
                losses.emplace_back(job.id, std::move(lost));
            }
        }
        for (const JobId& id : changes_->ended) state_->release(id);
        for (auto& [id, nodes] : losses) {
            std::ignore = state_->release(id, std::move(nodes));  // They are its own.
            (state_->find_job(id) == nullptr ? changes_->ended : changes_->changed).push_back(id);
        }
    }

    [[nodiscard]] std::vector<node_id> taken_from(const role_list& roles) const {
        std::vector<node_id> lost;
        for (const placement& role : roles) {
            const node_set& taken = role.request.portion ? whole_ : used_;
            std::ranges::copy_if(role.nodes, std::back_inserter(lost), [&](node_id node) {
                return node != no_node && taken.contains(node);
            });
            std::ranges::copy_if(role.spares, std::back_inserter(lost),
                                 [&](node_id node) { return used_.contains(node); });
        }
        return lost;
    }

    /// Releases the job as it was. False if it can stay as it is.
    bool make_way_for(basic_job<JobId>& job) {
        const auto* const saved = state_->find_job(job.id);
        for (placement& role : job.roles)
            drop_spares(role, [&](node_id node) {
                return used_.range().contains(node) && used_.contains(node);
            });
        if (saved == nullptr || *saved != job)
            (saved == nullptr ? changes_->started : changes_->changed).push_back(job.id);
        bool must_leave = saved == nullptr || *saved != job;
        for (placement& role : job.roles) {
            const auto is_resized = [&](node_id node) {
                return node != no_node && resized_.contains(node);
            };
            if (!role.request.portion || std::ranges::none_of(role.nodes, is_resized)) continue;
            role.gpus.clear();
            must_leave = true;
        }
        if (must_leave) state_->release(job.id);
        return must_leave;
    }

    basic_cluster<JobId, Topology>* state_;
    const basic_snapshot<JobId>* seen_;
    basic_changes<JobId>* changes_;
    std::vector<basic_job<JobId>> jobs_;
    std::unordered_set<JobId> listed_, stopped_;
    node_set resized_, whole_, used_;
};

template <indexed_occupancy State>
[[nodiscard]] std::vector<node_id> closed_nodes(const State& state) {
    node_set nodes = state.nodes(node_flag::down);
    nodes |= state.nodes(node_flag::cordoned);
    nodes |= state.nodes(node_flag::tainted);
    return nodes.to_vector();
}

}  // namespace detail

/// Takes a snapshot into a state, all or nothing. Ended jobs go, new ones come, and what earlier
/// snapshots said of the nodes is replaced. What only we know stays: terms and rules that were set
/// here, spares, the order of ranks, our own holds, cordons, failures and tags, and the jobs that
/// `plans` have stopped. Holds are judged as of `now` in looking for stale plans. O(n log n) in the
/// size of the snapshot and of the state.
///
/// \return `invalid` if the snapshot contradicts itself, as when two jobs have one node.
template <key JobId, labelled_tree Topology>
result<basic_changes<JobId>> follow(basic_cluster<JobId, Topology>& state,
                                    basic_observations<JobId>& observed,
                                    const basic_snapshot<JobId>& seen,
                                    const basic_plan_list<JobId>& plans = {},
                                    std::optional<std::int64_t> now = {}) {
    basic_changes<JobId> changes;
    basic_observations<JobId> next = observed;
    const std::vector<node_id> was_closed = detail::closed_nodes(state);
    const std::vector<hold> holds = state.holds();
    auto scope = state.transaction();
    if (auto done = detail::fact_follower{state, plans, next.facts}.run(seen.facts); !done)
        return done.error();
    if (auto done = detail::job_follower{state, seen, changes}.run(plans, next.jobs); !done)
        return done.error();

    changes.closed = detail::sorted_without(detail::closed_nodes(state), was_closed);
    changes.opened = detail::sorted_without(was_closed, detail::closed_nodes(state));
    for (const hold& each : state.holds()) {
        if (std::ranges::count(holds, each) == 0) changes.held.push_back(each.name);
    }
    for (const hold& each : holds) {
        if (state.find_hold(each.name) == nullptr) changes.released.push_back(each.name);
    }
    for (const auto& run : plans) {
        if (const auto steps = next_steps(state, run, now); !steps)
            changes.stale.push_back({run.name, steps.error().message()});
    }
    observed = std::move(next);
    scope.commit();
    return changes;
}

}  // namespace rackfit
