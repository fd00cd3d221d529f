#pragma once

/// \file
/// Reads a state into a `problem`, in one pass over its jobs.

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/allowance.hpp>
#include <rackfit/defrag/detail/problem/shrinking.hpp>

namespace rackfit::detail::defrag {

class problem_reader {
public:
    /// All must outlive it and its problem. \pre The jobs have all been read.
    problem_reader(const state_view& view, const job_reader& jobs, const objective& target,
                   const defrag_options& options)
        : jobs_{&jobs},
          target_{&target},
          options_{&options},
          allowance_{jobs, options, target.past},
          problem_{.memory = options.memory != nullptr ? options.memory
                                                       : std::pmr::get_default_resource(),
                   .view = view.without(),
                   .jobs = &jobs,
                   .shape = &view.shape(),
                   .now = options.now,
                   .own_hold = target.own_hold,
                   .demands = target.demands,
                   .is_gang = target.is_gang} {
        const tree& shape = view.shape();
        problem_.regions = target.regions;
        problem_.view.set(node_flag::cordoned, target.drained);
        problem_.view.set(node_flag::cordoned, target.past.avoided);
        level_id level = shape.slice_level();
        for (const demand& each : target.demands) {
            if (each.role.rule.unit > 1) level = std::max(level, each.role.rule.slice_level);
        }
        problem_.bin_level = std::min(level, shape.leaf_level());
    }

    /// Call it once. It is `blocked` if a job must go that may not. The occupants that stand for
    /// shrinking come last.
    [[nodiscard]] result<problem> read(bool with_shrinking = false) {
        read_nodes();
        problem_.occupants.reserve(jobs_->size());
        problem_.allowed.reserve(jobs_->size());
        problem_.pieces.reserve(jobs_->size() + jobs_->size() / 2);
        piece_cutter cutter{problem_};
        for (job_number job = 0; job < jobs_->size(); ++job) {
            if (std::ranges::binary_search(target_->ended, job)) continue;
            if (auto added = add_occupant(job, cutter); !added) return added.error();
        }
        problem_.quotas = allowance_.quotas();
        problem_.job_quotas = size32(problem_.quotas);
        if (auto added = with_shrinking ? add_shrinking(cutter) : result<>{}; !added)
            return added.error();
        cutter.finish();
        problem_.cost_limit = std::min(total_cost_, allowance_.cost());
        return std::move(problem_);
    }

    /// Why the job may not be disturbed, or null if it may.
    [[nodiscard]] const char* pinned_because(job_number job) const {
        const job_terms& terms = jobs_->terms(job);
        if (is_stopped(job)) return nullptr;
        if (!terms.movable) return "is pinned";
        if (terms.last_move &&
            excess(options_->now.value_or(0), terms.last_move->time) < options_->limits.cooldown)
            return "was moved lately";
        if (std::ranges::count(target_->past.exempt, job) > 0) return "has declined";
        return options_->evict_only && !may_evict(job) ? "may not be evicted" : nullptr;
    }

private:
    /// A bound must count every node that some job could use. Jobs differ in which holds and taints
    /// bar them, so it takes the union over them.
    void read_nodes() {
        const state_view& view = problem_.view;
        const node_range all = view.shape().nodes();
        std::list<request> anything;
        std::vector<availability> kinds;
        const auto consider = [&](const request& wanted, const access& allowed) {
            const availability open{view, wanted, allowed};
            if (std::ranges::any_of(
                    kinds, [&](const availability& other) { return open.is_barred_alike(other); }))
                return;
            kinds.emplace_back(
                view,
                anything.emplace_back(request{.selector = {.tolerates = wanted.selector.tolerates},
                                              .hold = wanted.hold,
                                              .hold_owner = wanted.hold_owner}),
                access{allowed.stay, allowed.own_hold, allowed.owner});
        };
        consider({}, {expected_stay(problem_.now, std::nullopt), problem_.own_hold});
        for (const demand& each : problem_.demands) consider(each.wanted, each.allowed);
        const bool has_bars = !view.state().holds().empty() ||
                              !view.flagged(node_flag::tainted, all).empty() ||
                              !view.flagged(node_flag::held, all).empty();
        for (job_number job = 0; has_bars && job < jobs_->size(); ++job) {
            if (pinned_because(job) != nullptr) continue;
            for (const placement& role : jobs_->peek_roles(job))
                consider(role.request, problem_.access_of(job));
        }
        problem_.in_service = problem_.idle = node_set{all};
        for (const availability& open : kinds) {
            problem_.in_service |= open.usable(cause::held);
            problem_.idle |= open.usable(cause::fenced);
        }
        problem_.reserve = view.flagged(node_flag::reserve, all);
        problem_.spare = view.flagged(node_flag::spare, all);
        problem_.is_uniform = kinds.size() == 1 && !view.policy().has_filter &&
                              target_->regions.empty() &&
                              view.flagged(node_flag::fenced, all).empty();
        problem_.rooms.reserve(problem_.bins().size());
        for (const domain_id bin : problem_.bins())
            problem_.rooms.push_back(problem_.idle.count(view.shape().nodes(bin)));
    }

    [[nodiscard]] bool is_stopped(job_number job) const {
        return std::ranges::count(target_->past.stopped, job) > 0;
    }

    [[nodiscard]] bool is_drained(job_number job) const {
        const auto is_among = [&](node_id node) {
            return std::ranges::binary_search(target_->drained, node);
        };
        return !target_->drained.empty() &&
               std::ranges::any_of(all_nodes(jobs_->peek_roles(job)), is_among);
    }

    [[nodiscard]] bool may_evict(job_number job) const noexcept {
        return options_->evict_below && jobs_->terms(job).priority < *options_->evict_below;
    }

    [[nodiscard]] action_set actions_for(job_number job) const {
        if (is_stopped(job)) return action_set{action::move};
        action_set may;
        if (!is_drained(job)) may.insert(action::stay);
        if (pinned_because(job) != nullptr) return may;
        if (!options_->evict_only) may.insert(action::move);
        if (may_evict(job)) may.insert(action::evict);
        return may;
    }

    [[nodiscard]] error cannot_leave(job_number job) const {
        const char* const reason = pinned_because(job);
        return {status::blocked, text(jobs_->name(job), " must leave, but ",
                                      reason != nullptr ? reason : "fits in no domain")};
    }

    result<> add_occupant(job_number job, piece_cutter& cutter) {
        action_set may = actions_for(job);
        if (may == action_set{action::stay}) {
            cutter.pin(jobs_->peek_roles(job));
            return {};
        }
        occupant added{
            .job = job, .is_stopped = is_stopped(job), .whole = size32(problem_.occupants)};
        if (!cutter.cut(jobs_->peek_roles(job), added)) may.erase(action::move);
        if (may.empty()) return cannot_leave(job);
        if (!added.is_stopped) {
            if (auto priced = price(added, may); !priced) return priced;
            added.quotas = allowance_.quotas_of(jobs_->terms(job).owner);
        }
        problem_.occupants.push_back(std::move(added));
        problem_.allowed.push_back(may);
        return {};
    }

    result<> add_shrinking(piece_cutter& cutter) {
        shrinking_reader pieces{problem_, cutter, target_->drained};
        for (std::uint32_t number = 0, end = size32(problem_.occupants); number < end; ++number) {
            if (!problem_.allowed[number].has(action::evict) ||
                !shrinking_reader::is_elastic(problem_.roles_of(number)))
                continue;
            const auto cost = cost_of(problem_.occupants[number].job, disruption::shrink);
            if (!cost) return cost.error();
            pieces.add(number, *cost);
        }
        return {};
    }

    [[nodiscard]] result<std::int64_t> cost_of(job_number job, disruption how) const {
        if (const auto cost = problem_.view.policy().cost(job, how)) return *cost;
        return invalid("cost: that of ", jobs_->name(job), " must be 0 to ", max_cost);
    }

    result<> price(occupant& each, action_set may) {
        for (const action what : displacing_actions) {
            if (!may.has(what)) continue;
            const auto cost =
                cost_of(each.job, what == action::move ? disruption::move : disruption::eviction);
            if (!cost) return cost.error();
            each.cost[what] = *cost;
        }
        total_cost_ += std::ranges::max(each.cost.values);
        if (total_cost_ <= max_cost * max_nodes) return {};
        return invalid("cost: that of all the jobs together must be at most ",
                       max_cost * max_nodes);
    }

    const job_reader* jobs_;
    const objective* target_;
    const defrag_options* options_;
    allowance allowance_;
    problem problem_;
    std::int64_t total_cost_ = 0;
};

}  // namespace rackfit::detail::defrag
