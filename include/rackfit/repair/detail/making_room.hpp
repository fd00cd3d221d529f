#pragma once

/// \file
/// The rung that moves sound jobs. The defragmenter needs a real state, so this one alone works on
/// a copy of the cluster, to which the draft so far is committed.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/repair/commit.hpp>
#include <rackfit/repair/detail/ladder.hpp>
#include <rackfit/repair/detail/write_plan.hpp>

namespace rackfit::detail {

/// Appends the steps of a later plan, which wait for all that are there.
template <key JobId>
void append_steps(std::vector<basic_step<JobId>>& steps, std::vector<basic_step<JobId>> later) {
    const std::uint32_t count = size32(steps);
    const std::uint32_t waves = steps.empty() ? 0 : steps.back().wave + 1;
    for (basic_step<JobId>& step : later) {
        for (std::uint32_t& earlier : step.after) earlier += count;
        if (step.after.empty()) {
            for (std::uint32_t earlier = 0; earlier < count; ++earlier)
                step.after.push_back(earlier);
        }
        step.wave += waves;
        steps.push_back(std::move(step));
    }
}

/// Enters a defragmentation in the draft, with `mend` between the jobs' leaving and arriving.
template <indexed_occupancy Cluster, std::invocable Mend>
void displace(draft<Cluster>& plan, const basic_defrag_plan<typename Cluster::job_id>& room,
              Mend mend) {
    // A job that is moved may borrow, and the draft could not take its new nodes back.
    plan.rungs.erase(rung::reclaim);
    for (const auto& step : room.steps) {
        if (step.kind == step_kind::resume) continue;
        for (const node_id node : sorted_nodes(step.from)) {
            plan.nodes.give_up(*plan.state().find_job(step.job), node);
        }
    }
    mend();
    for (const auto& step : room.steps) {
        for (const placement& role : step.to) {
            for_each_node(role, [&](node_id node) {
                plan.nodes.take(*plan.state().find_job(step.job), role, node);
            });
        }
    }
    append_steps(plan.steps, room.steps);
}

template <indexed_occupancy Cluster, disruption_cost<typename Cluster::job_id> Cost>
class room_maker {
public:
    /// All but `state` must outlive it. The budget of `options` is that of each search.
    room_maker(Cluster state, const defrag_options& options, const Cost& cost,
               const ladder<Cluster>& steps)
        : scratch_{std::move(state)}, options_{&options}, cost_{&cost}, ladder_{&steps} {}

    /// Takes the jobs in order of priority, and disturbs nobody for one that still could not run.
    void serve(draft<Cluster>& plan) {
        for (std::uint32_t number = 0; number < plan.patients.size(); ++number) {
            const auto& sick = plan.patients[number];
            if (sick.evicted || plan.can_run(sick)) continue;
            is_proved_ = true;
            std::optional<draft<Cluster>> cured = treat(plan, number);
            if (!cured) {
                draft<Cluster> afresh = plan;
                if (reopen_moves(afresh, number)) cured = treat(std::move(afresh), number);
            }
            if (cured) {
                plan = std::move(*cured);
            } else {
                plan.patients[number].is_proved = is_proved_;
            }
        }
    }

private:
    using job_id = typename Cluster::job_id;

    /// A draft in which a wound is mended, and what the moves cost.
    struct offer {
        draft<Cluster> plan;
        std::int64_t cost;
    };

    /// The draft with room made for the patient's wounds, if it can then run.
    std::optional<draft<Cluster>> treat(draft<Cluster> trial, std::uint32_t patient) {
        trial.forget_attempts();
        const std::uint32_t first = trial.patients[patient].first_wound;
        for (std::uint32_t at = first; at < first + trial.patients[patient].wound_count; ++at) {
            if (trial.is_open(trial.wounds[at]) && make_room(trial, at)) {
                ladder_->climb(trial);
                trial.forget_attempts();
            }
        }
        draft<Cluster> finished = trial;
        ladder_->shrink(finished);
        const auto what_if = scratch_.transaction();
        if (!finished.can_run(finished.patients[patient]) || !enter(std::move(finished)))
            return std::nullopt;
        return trial;
    }

    /// A slice that has moved alone may have tied the rest to a domain in which no room can be
    /// made. It has not started there, so it can move again with them. False if there is none.
    static bool reopen_moves(draft<Cluster>& plan, std::uint32_t patient) {
        bool any = false;
        const auto& sick = plan.patients[patient];
        for (wound& hurt : std::span{plan.wounds}.subspan(sick.first_wound, sick.wound_count)) {
            if (hurt.mended != rung::move || !is_coupled(plan.role_of(hurt).request)) continue;
            hurt.mended.reset();
            hurt.home = plan.rack_of(hurt);
            hurt.misplaced = any = true;
        }
        return any;
    }

    /// \pre A transaction is open on the copy.
    bool enter(draft<Cluster> plan) {
        const auto failed = plan.nodes.nodes().failed;
        auto written = write_plan(std::move(plan), true);
        written.failed = {failed.begin(), failed.end()};
        written.time = options_->now;
        return commit(scratch_, written).has_value();
    }

    /// Room in the slice's own rack or in another, whichever costs the other jobs less.
    bool make_room(draft<Cluster>& plan, std::uint32_t at) {
        const auto what_if = scratch_.transaction();
        if (!enter(plan)) return false;
        std::optional<offer> best = room_at_home(plan, at);
        if (!best || best->cost > 0) {
            try_caravans(plan, plan.wounds[at], false, [&](const caravan& movers) {
                auto other = room_elsewhere(plan, movers);
                const bool is_found = other.has_value();
                if (is_found && (!best || other->cost < best->cost)) best = std::move(other);
                return is_found;
            });
        }
        if (best) plan = std::move(best->plan);
        return best.has_value();
    }

    /// A tenant has no survivors to stay with, so one search serves it wherever the room is.
    std::optional<offer> room_at_home(const draft<Cluster>& plan, std::uint32_t at) {
        const wound& hurt = plan.wounds[at];
        if (!hurt.home || hurt.misplaced || plan.role_of(hurt).request.portion) return std::nullopt;
        node_set home{plan.shape().nodes()};
        home.insert(plan.shape().nodes(*hurt.home));
        home &= selected_nodes(scratch_, plan.role_of(hurt).request.selector);
        node_set free = home;
        free &= scratch_.free_nodes();
        const request wanted{.nodes = shortage_at_home(plan, hurt) + free.size()};
        const auto room = search(plan, {demand_in(wanted, {}, std::move(home))});
        if (!room) return std::nullopt;

        offer made{plan, room->cost};
        displace(made.plan, *room, [] {});
        if (!mend_in_place(made.plan, made.plan.wounds[at])) return std::nullopt;
        made.plan.wounds[at].mended = rung::defrag;
        return made;
    }

    /// The movers' survivors count as free, so the jobs that make way can take their place.
    std::optional<offer> room_elsewhere(draft<Cluster>& plan, const caravan& movers) {
        const job_id& id = plan.job_of(movers.front().first()).id;
        const auto what_if = scratch_.transaction();
        role_list roles = scratch_.find_job(id)->roles;
        for (const convoy& each : movers) {
            for (const wound* hurt : each.wounds) vacate_slice(roles[hurt->role], hurt->slice);
        }
        if (!scratch_.reassign(id, roles)) return std::nullopt;
        const auto room = search(plan, demands_of(plan, movers));
        if (!room) return std::nullopt;

        offer made{plan, room->cost};
        displace(made.plan, *room, [&] {
            for (std::size_t at = 0; at < movers.size(); ++at) {
                convoy copy = movers[at];
                for (wound*& hurt : copy.wounds)
                    hurt = made.plan.wounds.data() + (hurt - plan.wounds.data());
                settle_convoy(made.plan, copy, room->placements[at], rung::defrag);
            }
        });
        return made;
    }

    /// One for each convoy, and then one of no nodes for each role that only bounds where they go.
    std::vector<defrag::demand> demands_of(draft<Cluster>& plan, const caravan& movers) const {
        std::vector<defrag::demand> demands;
        for (const convoy& each : movers) {
            const placement rest = left_behind(plan, each.first(), each.wounds);
            request wanted = request_of(rest.request, each, false);
            wanted.borrow = false;
            demands.push_back(demand_in(wanted, all_nodes(rest), region_for(plan, rest, each)));
        }
        for (const placement& other : bystanders(plan, movers)) {
            demands.push_back({.wanted = {.bonds = other.request.bonds},
                               .rule = {.need = 0},
                               .most = 0,
                               .members = all_nodes(other)});
        }
        return demands;
    }

    /// \pre The request is valid.
    defrag::demand demand_in(const request& wanted, std::vector<node_id> members,
                             node_set region) const {
        defrag::demand made = *defrag::demand_for(scratch_, wanted, std::move(members));
        if (made.selected) region &= *made.selected;
        made.selected = std::move(region);
        return made;
    }

    /// Damaged jobs stay where they are, and no job is moved twice.
    std::optional<basic_defrag_plan<job_id>> search(const draft<Cluster>& plan,
                                                    std::vector<defrag::demand> demands) {
        defrag::aim<job_id> target{.is_gang = demands.size() > 1};
        target.demands.swap(demands);
        for (const auto& sick : plan.patients) target.past.exempt.push_back(sick.job->id);
        for (const auto& step : plan.steps) {
            if (step.kind == step_kind::resume) continue;
            target.past.exempt.push_back(step.job);
            target.past.paid.push_back(
                {step.job, plan.state().find_job(step.job)->terms.owner, step.cost});
        }
        auto room = defrag::pursue(scratch_, target, *cost_, *options_);
        if (room) return std::move(*room);
        is_proved_ = is_proved_ && room.status() != status::unknown;
        return std::nullopt;
    }

    Cluster scratch_;
    const defrag_options* options_;
    const Cost* cost_;
    const ladder<Cluster>* ladder_;
    bool is_proved_ = true;
};

}  // namespace rackfit::detail
