#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <rackfit/defrag/cost.hpp>
#include <rackfit/defrag/detail/allowance.hpp>
#include <rackfit/defrag/detail/pieces.hpp>

namespace rackfit::detail::defrag {

/// Reads a state into a `problem`, in one pass over its jobs. The state, the aim and the options
/// must outlive it.
template <job_occupancy State>
class survey {
public:
    using job_id = typename State::job_id;
    using job_type = basic_job<job_id>;

    survey(const State& state, const aim<job_id>& target, const defrag_options& options)
        : state_{&state},
          aim_{&target},
          options_{&options},
          allowance_{state, options, target.past} {
        const tree& shape = state.tree();
        problem_.shape = &shape;
        problem_.demands = target.demands;
        problem_.is_gang = target.is_gang;
        problem_.bin_level = shape.slice_level();
        for (const demand& each : target.demands) {
            if (each.rule.unit == 1) continue;
            problem_.bin_level = std::max(problem_.bin_level, each.rule.slice_level);
        }
        problem_.bin_level = std::min(problem_.bin_level, shape.leaf_level());
        read_nodes();
    }

    survey(const survey&) = delete;
    survey& operator=(const survey&) = delete;
    ~survey() = default;

    /// Call it once. It is `blocked` if a job must go that may not.
    template <disruption_cost<job_id> Cost>
    [[nodiscard]] result<> read_jobs(const Cost& cost) {
        using listing = decltype(state_->jobs());
        constexpr bool is_stored =
            std::is_lvalue_reference_v<std::ranges::range_reference_t<listing>> &&
            std::ranges::borrowed_range<listing> && std::ranges::forward_range<listing>;
        if constexpr (std::ranges::sized_range<listing>) {
            const auto count = static_cast<std::size_t>(std::ranges::size(state_->jobs()));
            problem_.occupants.reserve(count);
            problem_.pieces.reserve(count + count / 2);
            members_.reserve(count);
            first_member_.reserve(count + 1);
        }
        piece_cutter cutter{problem_};
        std::map<node_id, std::vector<const job_type*>> tenants;
        for (const job_type& job : state_->jobs()) {
            const action_set may = actions_for(job);
            if (may.empty()) return cannot_leave(job);
            const placement& first = job.roles.front();
            const bool is_tenant = first.request.portion && !is_stopped(job);
            add_fences(job, may != action_set{action::stay});
            if (may == action_set{action::stay} && !is_tenant) continue;
            const job_type* const kept = is_stored ? &job : &copies_.emplace_back(job);
            if (is_tenant) {
                tenants[first.nodes[0]].push_back(kept);
            } else if (auto added = add_occupant(kept->roles, {&kept, 1}, may, cost, cutter);
                       !added) {
                return added;
            }
        }
        for (const auto& [node, jobs] : tenants) {
            if (node == no_node) continue;
            if (auto added = add_tenants(jobs, cost, cutter); !added) return added;
        }
        cutter.finish();
        first_member_.push_back(size32(members_));
        problem_.quotas = allowance_.quotas();
        problem_.cost_limit = std::min(total_cost_, allowance_.cost());
        return {};
    }

    [[nodiscard]] problem& given() noexcept { return problem_; }

    /// One of the jobs of an occupant.
    struct member {
        const job_type* job;
        per_action<std::int64_t> cost;
    };

    [[nodiscard]] std::span<const member> members(std::uint32_t occupant) const noexcept {
        return std::span{members_}.subspan(first_member_[occupant],
                                           first_member_[occupant + 1] - first_member_[occupant]);
    }

    [[nodiscard]] bool is_stopped(const job_type& job) const {
        return std::ranges::count(aim_->past.stopped, job.id) > 0;
    }

    /// Why the job may not be disturbed, or null if it may.
    [[nodiscard]] const char* pinned_because(const job_type& job) const {
        const auto& last = job.terms.last_move;
        if (is_stopped(job)) return nullptr;
        if (!job.terms.movable) return "is pinned";
        if (last && excess(options_->now, last->time) < options_->limits.cooldown)
            return "was moved lately";
        if (std::ranges::count(aim_->past.exempt, job.id) > 0) return "has declined";
        if (options_->evict_only && !may_evict(job)) return "may not be evicted";
        return touches(job, anchors_) ? "is the one that needs the room" : nullptr;
    }

private:
    void read_nodes() {
        const tree& shape = state_->tree();
        problem_.held = barred_nodes(*state_, node_flag::held, {.own_hold = aim_->own_hold});
        problem_.reserve = flagged_nodes(*state_, node_flag::reserve);
        problem_.running = flagged_nodes(*state_, node_flag::running);
        problem_.spare = flagged_nodes(*state_, node_flag::spare);
        problem_.fenced = flagged_nodes(*state_, node_flag::fenced);
        problem_.barred = problem_.held;
        problem_.barred |= flagged_nodes(*state_, node_flag::down);
        problem_.barred |= flagged_nodes(*state_, node_flag::cordoned);
        for (const node_id node : aim_->past.avoided) problem_.barred.insert(node);
        for (const node_id node : aim_->drained) {
            problem_.barred.insert(node);
            mark(drained_, node);
        }
        for (const demand& each : aim_->demands) {
            for (const node_id node : each.members) mark(anchors_, node);
        }
        problem_.idle = usable_nodes(*state_, {.own_hold = aim_->own_hold});
        problem_.idle -= problem_.barred;
        problem_.rooms.reserve(problem_.bins().size());
        for (const domain_id bin : problem_.bins()) {
            problem_.rooms.push_back(problem_.idle.count(shape.nodes(bin)));
        }
        if constexpr (divisible_occupancy<State>) {
            problem_.part_used = state_->part_used_nodes();
            problem_.part_used -= problem_.barred;
            problem_.part_used -= problem_.fenced;
            problem_.capacity = [state = state_](node_id node) -> auto& {
                return state->capacity(node);
            };
            problem_.room = [state = state_](node_id node) -> auto& { return state->room(node); };
        }
        problem_.select = [state = state_](const selector& rule) {
            return selected_nodes(*state, rule);
        };
    }

    void mark(std::optional<node_set>& nodes, node_id node) const {
        if (!nodes) nodes.emplace(state_->tree().nodes());
        nodes->insert(node);
    }

    [[nodiscard]] static bool touches(const job_type& job, const std::optional<node_set>& nodes) {
        bool found = false;
        for (std::size_t role = 0; nodes && role < job.roles.size(); ++role) {
            for_each_node(job.roles[role],
                          [&](node_id node) { found = found || nodes->contains(node); });
        }
        return found;
    }

    [[nodiscard]] bool may_evict(const job_type& job) const noexcept {
        return options_->evict_below && job.terms.priority < *options_->evict_below;
    }

    [[nodiscard]] action_set actions_for(const job_type& job) const {
        if (is_stopped(job)) return action_set{action::move};
        action_set may;
        if (!touches(job, drained_)) may.insert(action::stay);
        if (pinned_because(job) != nullptr) return may;
        if (!options_->evict_only) may.insert(action::move);
        if (may_evict(job)) may.insert(action::evict);
        return may;
    }

    [[nodiscard]] error cannot_leave(const job_type& job) const {
        const char* const reason = pinned_because(job);
        return {status::blocked, text("job ", quote(job.id), " must leave, but ",
                                      reason != nullptr ? reason : "fits in no domain")};
    }

    void add_fences(const job_type& job, bool is_occupant) {
        const tree& shape = state_->tree();
        for (const placement& role : job.roles) {
            const auto level = exclusive_level_of(shape, role.request);
            if (!level) continue;
            for (const domain_id domain : domains_touched(shape, all_nodes(role), *level)) {
                problem_.fences.push_back({domain, std::nullopt});
                if (is_occupant) problem_.fences.back().occupant = size32(problem_.occupants);
            }
        }
    }

    /// A node is freed only if all its tenants go, so they may do only what each of them may.
    template <class Cost>
    result<> add_tenants(std::span<const job_type* const> jobs, const Cost& cost,
                         piece_cutter& cutter) {
        role_list& roles = tenant_roles_.emplace_back();
        action_set may = actions_for(*jobs.front());
        for (const job_type* job : jobs) {
            roles.push_back(job->roles.front());
            for (const action what : all_actions) {
                if (!actions_for(*job).has(what)) may.erase(what);
            }
        }
        if (may == action_set{action::stay} || !divisible_occupancy<State>) return {};
        return add_occupant(roles, jobs, may, cost, cutter);
    }

    template <class Cost>
    result<> add_occupant(const role_list& roles, std::span<const job_type* const> jobs,
                          action_set may, const Cost& cost, piece_cutter& cutter) {
        occupant added{.roles = &roles};
        if (!cutter.cut(added)) may.erase(action::move);
        if (may.empty()) return cannot_leave(*jobs.front());
        first_member_.push_back(size32(members_));
        for (const job_type* job : jobs) {
            members_.push_back({job, {}});
            if (is_stopped(*job)) continue;
            if (auto priced = price(members_.back(), may, cost); !priced) return priced;
            for (const action what : lifting_actions)
                added.cost[what] += members_.back().cost[what];
            for (const std::uint32_t quota : allowance_.quotas_of(job->terms.owner))
                added.quotas.push_back(quota);
        }
        problem_.occupants.push_back(std::move(added));
        problem_.allowed.push_back(may);
        return {};
    }

    template <class Cost>
    result<> price(member& each, action_set may, const Cost& cost) {
        for (const action what : lifting_actions) {
            if (!may.has(what)) continue;
            const auto asked =
                cost(*each.job, what == action::move ? disruption::move : disruption::eviction);
            if (std::cmp_less(asked, 0) || std::cmp_greater(asked, max_cost)) {
                return invalid("cost: that of job ", quote(each.job->id), " must be 0 to ",
                               max_cost);
            }
            each.cost[what] = static_cast<std::int64_t>(asked);
        }
        total_cost_ += std::ranges::max(each.cost.values);
        if (total_cost_ <= max_cost * max_nodes) return {};
        return invalid("cost: that of all the jobs together must be at most ",
                       max_cost * max_nodes);
    }

    const State* state_;
    const aim<job_id>* aim_;
    const defrag_options* options_;
    allowance allowance_;
    problem problem_;
    std::optional<node_set> drained_;
    std::optional<node_set> anchors_;
    std::vector<member> members_;
    std::vector<std::uint32_t> first_member_;
    std::int64_t total_cost_ = 0;
    std::list<role_list> tenant_roles_;
    std::list<job_type> copies_;  ///< Of the jobs that the state makes on the fly.
};

}  // namespace rackfit::detail::defrag
