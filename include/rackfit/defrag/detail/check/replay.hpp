#pragma once

/// \file
/// The checker's replay of a plan. It shares the rules with the planner, and none of its search.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/check/step.hpp>
#include <rackfit/rules/check_available.hpp>
#include <rackfit/rules/detail/host/job_context.hpp>

namespace rackfit::detail::checker {

/// Plays a plan out. What the rest of the state allows is asked of `availability`, on a view
/// without the plan's jobs. Those are kept in a table of claims, each of which remembers the step
/// that gave it up; a step that takes the node must come after that one. So the plan is valid in
/// every order that its dependencies allow, and not just in the one listed.
template <job_occupancy State>
class replay {
public:
    using job_id = typename State::job_id;

    /// The arguments must outlive it. `own_hold` may be null.
    replay(job_context<State>& host, const basic_defrag_plan<job_id>& plan, const hold* own_hold)
        : jobs_{&host.jobs}, others_{host.view.without()}, plan_{&plan}, own_hold_{own_hold} {}

    [[nodiscard]] result<> run() {
        if (auto valid = read_plan(); !valid) return valid;
        if (!jobs_->fault()) return jobs_->fault();
        for (std::uint32_t number = 0; number < plan_->steps.size(); ++number) {
            const auto& step = plan_->steps[number];
            if (auto valid = play(number); !valid) {
                return error{valid.status(), text("the ", step.kind, " of job ", quote(step.job),
                                                  ": ", valid.error().message())};
            }
        }
        return check_the_end();
    }

private:
    struct claim {
        std::uint32_t job;
        use how;
        std::optional<std::uint32_t> ended_by{};
    };

    [[nodiscard]] const tree& shape() const noexcept { return others_.shape(); }
    [[nodiscard]] std::string name(node_id node) const { return others_.state().name(node); }

    /// Where each waiting job goes, and then the slices that are opened.
    [[nodiscard]] std::vector<std::span<const placement>> targets() const {
        std::vector<std::span<const placement>> all;
        all.reserve(plan_->jobs_awaited() + 1);
        for (std::size_t job = 0; job < plan_->jobs_awaited(); ++job)
            all.push_back(plan_->roles_awaited(job));
        if (!plan_->opened.nodes.empty()) all.emplace_back(&plan_->opened, 1);
        return all;
    }

    result<> read_plan() {
        if (auto valid = check_steps(shape(), *plan_); !valid) return valid;
        for (const std::span<const placement> roles : targets()) {
            if (auto valid = check(shape(), roles); !valid) return valid;
            if (auto valid = check_outlines(others_.state(), roles); !valid) return valid;
        }
        for (const node_id node : plan_->drained) {
            if (!shape().nodes().contains(node)) return invalid("drained: there is no node ", node);
        }
        for (const auto& step : plan_->steps) {
            const auto job = jobs_->find(step.job);
            if (!job || !last_steps_.try_emplace(*job).second) continue;
            others_.take_out(jobs_->roles(*job));
            for (const auto& [node, how] : claims_of(shape(), jobs_->roles(*job)))
                table_[node].push_back({*job, how});
        }
        return {};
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
        const auto job = jobs_->find(step.job);
        if (!job) return conflict("there is no such job");
        if (const auto last = std::exchange(last_steps_[*job], number)) {
            const auto& stop = plan_->steps[*last];
            if (stop.kind != step_kind::stop || step.kind != step_kind::resume ||
                !precedes(*last, number) || stop.to != step.from) {
                return invalid("it does not follow from the job's last step");
            }
        } else if (jobs_->roles(*job) != step.from) {
            return conflict("the job has changed");
        } else if (!jobs_->terms(*job).movable &&
                   (step.kind != step_kind::resume || !has_vacancy(step.from))) {
            return conflict("the job is pinned");
        }
        if (auto valid = check_change(shape(), step); !valid) return valid;

        const claim_list after = claims_of(shape(), step.to);
        for (const auto& [node, how] : claims_of(shape(), step.from)) {
            if (std::ranges::binary_search(after, std::pair{node, how})) continue;
            for (claim& each : table_[node]) {
                if (each.job == *job && each.how == how) each.ended_by = number;
            }
        }
        for (const part& each : parts_only_in(step.from, step.to, number))
            departures_.emplace(each.node, each);
        access allowed = access_for(*jobs_, *job, plan_->time);
        allowed.own = step.from;
        return starts_nothing(step.kind) ? result<>{} : take(step.to, allowed, *job, number);
    }

    /// Enters the claims of `roles` that are not among those that the job had.
    result<> take(std::span<const placement> roles, access allowed, std::uint32_t job,
                  std::uint32_t step) {
        allowed.own_hold = own_hold_;
        if (auto free = check_available(others_, roles, allowed); !free) return free;
        const claim_list had = claims_of(shape(), allowed.own);
        for (const auto& [node, how] : claims_of(shape(), roles)) {
            if (how != use::fence && others_.is(node, node_flag::down))
                return conflict(name(node), " is down");
            if (std::ranges::binary_search(had, std::pair{node, how})) continue;
            for (const claim& other : table_[node]) {
                if (other.job == job || !clash(how, other.how)) continue;
                if (!other.ended_by) return conflict(name(node), " is in use");
                if (!precedes(*other.ended_by, step))
                    return invalid("it does not wait for the step that frees ", name(node));
            }
            table_[node].push_back({job, how});
        }
        for (const part& each : parts_only_in(roles, allowed.own, step)) {
            if (!has_room_for(each)) return conflict(name(each.node), " is short of room");
            arrivals_.emplace(each.node, each);
        }
        return {};
    }

    /// Whether a portion fits beside all that arrive on its node, and all that have not surely
    /// left.
    [[nodiscard]] bool has_room_for(const part& added) const {
        node_room room = others_.state().room(added.node);
        // Only its own GPUs are counted, since another rank may have waited for other steps.
        const auto count = [&](const part& each, int sign) {
            adjust(room, *each.size, each.gpus & added.gpus, sign);
        };
        for (auto [at, end] = departures_.equal_range(added.node); at != end; ++at) {
            if (at->second.step != added.step && precedes(at->second.step, added.step))
                count(at->second, 1);
        }
        for (auto [at, end] = arrivals_.equal_range(added.node); at != end; ++at) {
            if ((at->second.gpus & added.gpus & ~gpus_with_room(room, *at->second.size)) != 0)
                return false;
            count(at->second, -1);
        }
        return has_room(room, *added.size, added.gpus);
    }

    result<> check_the_end() {
        for (const auto& [job, last] : last_steps_) {
            if (plan_->steps[*last].kind == step_kind::stop)
                return invalid(jobs_->name(job), " is stopped and never resumed");
        }
        std::uint32_t job = jobs_->size();
        for (const std::span<const placement> roles : targets()) {
            const access allowed{expected_stay(plan_->time, duration_of(roles))};
            if (auto valid = take(roles, allowed, job++, size32(plan_->steps)); !valid) {
                return error{valid.status(), text("the target: ", valid.error().message())};
            }
        }
        for (const node_id node : plan_->drained) {
            const auto remains = [](const claim& each) {
                return each.how != use::fence && !each.ended_by;
            };
            if (others_.is(node, node_flag::running) || others_.is(node, node_flag::spare) ||
                std::ranges::any_of(table_[node], remains)) {
                return conflict(name(node), " is to be drained, but is in use");
            }
        }
        return {};
    }

    job_adaptor<State>* jobs_;
    state_view others_;
    const basic_defrag_plan<job_id>* plan_;
    const hold* own_hold_;
    std::map<job_number, std::optional<std::uint32_t>> last_steps_;
    std::unordered_map<node_id, std::vector<claim>> table_;
    std::multimap<node_id, part> departures_;
    std::multimap<node_id, part> arrivals_;
};

}  // namespace rackfit::detail::checker
