#pragma once

/// \file
/// The checker's replay of a plan. It shares no code with the planner.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/audit_step.hpp>
#include <rackfit/model/detail/access.hpp>

namespace rackfit::detail::audit {

/// Plays a plan out on a table of the nodes that it touches. Every claim that has been given up
/// remembers the step that did so, and a step that takes the node must come after that one. So the
/// plan is valid in every order that its dependencies allow, and not just in the one listed.
template <job_occupancy State>
class replay {
public:
    using job_id = typename State::job_id;

    /// The arguments must outlive it. `own_hold` may be null.
    replay(const State& state, const basic_defrag_plan<job_id>& plan, const hold* own_hold)
        : state_{&state},
          plan_{&plan},
          access_{.own_hold = own_hold},
          touched_{state.tree().nodes()} {}

    [[nodiscard]] result<> run() {
        if (auto valid = read_plan(); !valid) return valid;
        read_state();
        for (std::uint32_t number = 0; number < plan_->steps.size(); ++number) {
            const auto& step = plan_->steps[number];
            if (auto valid = play(number); !valid) {
                return error{valid.status(), text("the ", step.kind, " of job ", quote(step.job),
                                                  ": ", valid.error().message())};
            }
        }
        return check_the_end();
    }

    /// The terms of a job of the plan. \pre `run` succeeded.
    [[nodiscard]] const job_terms& terms_of(const job_id& id) const {
        return *tracks_.at(id).terms;
    }

private:
    /// A job that the plan disturbs.
    struct track {
        std::uint32_t number = 0;
        std::optional<job_terms> terms{};  ///< None if the state does not have the job.
        role_list roles{};
        std::optional<std::uint32_t> last_step{};
    };

    struct claim {
        std::uint32_t job;
        use how;
        std::optional<std::uint32_t> ended_by{};
    };

    static constexpr std::uint32_t bystander = ~std::uint32_t{0};

    [[nodiscard]] const tree& shape() const noexcept { return state_->tree(); }

    [[nodiscard]] std::vector<const placement*> targets() const {
        std::vector<const placement*> all;
        all.reserve(plan_->placements.size() + 1);
        for (const placement& each : plan_->placements) all.push_back(&each);
        if (!plan_->opened.nodes.empty()) all.push_back(&plan_->opened);
        return all;
    }

    void touch(std::span<const placement> roles) {
        for (const auto& [node, how] : claims_of(shape(), roles)) touched_.insert(node);
    }

    result<> read_steps() {
        std::int64_t left = plan_->cost;
        for (std::uint32_t number = 0; number < plan_->steps.size(); ++number) {
            const auto& step = plan_->steps[number];
            const auto is_earlier = [&](std::uint32_t other) {
                return other < number && plan_->steps[other].wave < step.wave;
            };
            if (!std::ranges::all_of(step.after, is_earlier) ||
                (number > 0 && step.wave < plan_->steps[number - 1].wave)) {
                return invalid("steps[", number, "]: it is out of order");
            }
            if (!is_cost(step.cost) || left < step.cost)
                return invalid("cost: it is not that of the steps");
            left -= step.cost;
            for (const role_list* roles : {&step.from, &step.to}) {
                for (const placement& role : *roles) {
                    if (auto valid = check_outline(shape(), role); !valid) {
                        return invalid("steps[", number, "].", valid.error().message());
                    }
                }
            }
            touch(step.to);
            tracks_.try_emplace(step.job, track{size32(tracks_)});
        }
        if (left != 0) return invalid("cost: it is not that of the steps");
        return {};
    }

    result<> read_plan() {
        if (auto valid = read_steps(); !valid) return valid;
        if (plan_->lower_bound > plan_->cost) return invalid("lower_bound: it is above the cost");
        for (const placement* target : targets()) {
            if (auto valid = check(shape(), *target); !valid) return valid;
            touch({target, 1});
        }
        for (const node_id node : plan_->drained) {
            if (!shape().nodes().contains(node)) return invalid("drained: there is no node ", node);
            touched_.insert(node);
        }
        return {};
    }

    void read_state() {
        for (const auto& job : state_->jobs()) {
            const auto found = tracks_.find(job.id);
            if (found != tracks_.end()) {
                found->second.terms = job.terms;
                found->second.roles = job.roles;
            }
            const bool is_near = std::ranges::any_of(job.roles, [&](const placement& role) {
                bool touches = !role.request.exclusive.empty();
                for_each_node(role,
                              [&](node_id node) { touches = touches || touched_.contains(node); });
                return touches;
            });
            if (!is_near) continue;
            for (const auto& [node, how] : claims_of(shape(), job.roles)) {
                table_[node].push_back(
                    {found != tracks_.end() ? found->second.number : bystander, how});
            }
        }
    }

    /// Whether `earlier` must be done before `later`. The end of the plan follows all steps.
    [[nodiscard]] bool precedes(std::uint32_t earlier, std::uint32_t later) const {
        if (later == plan_->steps.size() ||
            std::ranges::count(plan_->steps[later].after, earlier) > 0)
            return true;
        std::vector<bool> is_before(later + 1);
        is_before[later] = true;
        for (std::uint32_t at = later; at > earlier; --at) {
            if (!is_before[at]) continue;
            for (const std::uint32_t other : plan_->steps[at].after) is_before[other] = true;
        }
        return is_before[earlier];
    }

    result<> play(std::uint32_t number) {
        const auto& step = plan_->steps[number];
        track& job = tracks_.at(step.job);
        if (job.last_step) {
            if (plan_->steps[*job.last_step].kind != step_kind::stop ||
                step.kind != step_kind::resume || !precedes(*job.last_step, number) ||
                job.roles != step.from) {
                return invalid("it does not follow from the job's last step");
            }
        } else if (!job.terms || job.roles != step.from) {
            return conflict(job.terms ? "the job has changed" : "there is no such job");
        } else if (!job.terms->movable &&
                   (step.kind != step_kind::resume || !has_vacancy(step.from))) {
            return conflict("the job is pinned");
        }
        if (auto valid = check_change(shape(), step); !valid) return valid;
        job.last_step = number;
        job.roles = step.to;

        const claim_list before = claims_of(shape(), step.from);
        const claim_list after = claims_of(shape(), step.to);
        for (const auto& [node, how] : before) {
            if (std::ranges::binary_search(after, std::pair{node, how})) continue;
            for (claim& each : table_[node]) {
                if (each.job == job.number && each.how == how) each.ended_by = number;
            }
        }
        if (!step.from.empty() && step.from[0].request.portion)
            departures_.emplace(step.from[0].nodes[0], number);
        return step.kind == step_kind::stop ? result<>{}
                                            : take(step.to, before, job.number, number);
    }

    [[nodiscard]] static bool has_vacancy(const role_list& roles) {
        return std::ranges::any_of(roles, [](const placement& role) {
            return std::ranges::count(role.nodes, no_node) > 0;
        });
    }

    /// Enters the claims of `roles` that are not among those that the job `had`.
    result<> take(std::span<const placement> roles, const claim_list& had, std::uint32_t job,
                  std::uint32_t step) {
        for (const placement& role : roles) {
            for (const auto& [node, how] : claims_of(shape(), {&role, 1})) {
                const bool is_new = !std::ranges::binary_search(had, std::pair{node, how});
                if (const char* fault =
                        is_new ? bars(role.request, node, how) : is_down(node, how)) {
                    return conflict(name_of(*state_, node), fault);
                }
                if (auto entered = is_new ? enter(node, {job, how}, step) : result<>{}; !entered)
                    return entered;
            }
            if (role.request.portion && !lodges(role, step))
                return conflict(name_of(*state_, role.nodes[0]), " is short of room");
        }
        return {};
    }

    result<> enter(node_id node, claim added, std::uint32_t step) {
        for (const claim& other : table_[node]) {
            if (other.job == added.job || !clash(added.how, other.how)) continue;
            if (!other.ended_by) return conflict(name_of(*state_, node), " is in use");
            if (!precedes(*other.ended_by, step)) {
                return invalid("it does not wait for the step that frees ", name_of(*state_, node));
            }
        }
        table_[node].push_back(added);
        return {};
    }

    /// Whether a portion fits beside all that arrive on its node, and all that have not surely
    /// left.
    bool lodges([[maybe_unused]] const placement& role, [[maybe_unused]] std::uint32_t step) {
        if constexpr (divisible_occupancy<State>) {
            const node_id node = role.nodes[0];
            node_room room = state_->room(node);
            for (auto [at, end] = departures_.equal_range(node); at != end; ++at) {
                const placement& left = plan_->steps[at->second].from[0];
                if (at->second == step || precedes(at->second, step))
                    adjust(room, *left.request.portion, left.gpus, 1);
            }
            arrivals_.emplace(node, &role);
            for (auto [at, end] = arrivals_.equal_range(node); at != end; ++at) {
                if (!has_room(room, *at->second->request.portion, at->second->gpus)) return false;
                adjust(room, *at->second->request.portion, at->second->gpus, -1);
            }
        }
        return divisible_occupancy<State>;
    }

    [[nodiscard]] const char* is_down(node_id node, use how) const {
        return how != use::fence && has_flag(*state_, node, node_flag::down) ? " is down" : nullptr;
    }

    /// What, apart from other jobs, keeps a request from the node; or null.
    [[nodiscard]] const char* bars(const request& wanted, node_id node, use how) const {
        const auto is = [&](node_flag flag) { return has_flag(*state_, node, flag); };
        if (is(node_flag::held) && !access_.holds(node)) return " is held";
        if (is(node_flag::running) && !table_.contains(node)) return " is in use";
        if (how == use::fence) return nullptr;
        if (is(node_flag::cordoned)) return " is cordoned";
        if (is(node_flag::reserve) && !wanted.borrow) return " is in reserve";
        if (!is_selected(*state_, wanted.selector, node)) return " does not match the selector";
        return is_down(node, how);
    }

    [[nodiscard]] result<> check_the_gang() const {
        std::vector<node_id> nodes;
        for (const placement& role : plan_->placements)
            for_each_node(role, [&](node_id node) { nodes.push_back(node); });
        if (repeated_node(std::move(nodes))) return invalid("placements: two roles share a node");
        return check(shape(), plan_->placements);
    }

    result<> check_the_end() {
        for (const auto& step : plan_->steps) {
            if (plan_->steps[*tracks_.at(step.job).last_step].kind == step_kind::stop) {
                return invalid("job ", quote(step.job), " is stopped and never resumed");
            }
        }
        std::uint32_t job = size32(tracks_);
        for (const placement* target : targets()) {
            if (auto valid = take({target, 1}, {}, job, size32(plan_->steps)); !valid) {
                return error{valid.status(), text("the target: ", valid.error().message())};
            }
            if (!plan_->is_gang) ++job;
        }
        if (plan_->is_gang) {
            if (auto valid = check_the_gang(); !valid) return valid;
        }
        for (const node_id node : plan_->drained) {
            const auto remains = [](const claim& each) {
                return each.how != use::fence && !each.ended_by;
            };
            if (std::ranges::any_of(table_[node], remains)) {
                return conflict(name_of(*state_, node), " is to be drained, but is in use");
            }
        }
        return {};
    }

    const State* state_;
    const basic_defrag_plan<job_id>* plan_;
    access access_;
    node_set touched_;
    std::unordered_map<job_id, track> tracks_;
    std::unordered_map<node_id, std::vector<claim>> table_;
    std::multimap<node_id, std::uint32_t> departures_;  ///< Of tenants, by step.
    std::multimap<node_id, const placement*> arrivals_;
};

}  // namespace rackfit::detail::audit
