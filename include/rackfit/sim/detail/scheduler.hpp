#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/operate/wait_or_move.hpp>
#include <rackfit/place/blind.hpp>
#include <rackfit/place/earliest.hpp>
#include <rackfit/sim/detail/job_tracker.hpp>

namespace rackfit::sim::detail {

/// Starts the jobs that wait, as a host would: by `place`, `plan_defrag` and `earliest`. The
/// arguments must outlive it, and the cluster must be empty when it is made.
class scheduler {
public:
    scheduler(const policy& rules, std::int64_t restart, cluster& state, job_tracker& tracker,
              recorder& record)
        : rules_{&rules},
          restart_{restart},
          state_{&state},
          tracker_{&tracker},
          record_{&record},
          empty_{state} {}

    /// Whether the job would fit if nothing ran and nothing were down.
    [[nodiscard]] bool could_ever_fit(std::uint64_t id) {
        const request wanted = request_for(id);
        if (rules_->rules) return rackfit::place(empty_, wanted).has_value();
        const auto [known, is_new] = possible_.try_emplace({wanted.nodes, wanted.slice});
        if (is_new) known->second = rackfit::place(empty_, wanted).has_value();
        return known->second;
    }

    /// When a plan that was put off becomes worth its cost.
    [[nodiscard]] std::int64_t next_review() const noexcept { return next_review_; }

    [[nodiscard]] result<> start_jobs(std::int64_t now) {
        stood_free_ += (now - std::exchange(now_, now)) * left_free_;
        left_free_ = 0;
        next_review_ = end_of_time;
        while (!tracker_->queue().empty()) {
            const std::uint64_t first = std::get<2>(*tracker_->queue().begin());
            auto started = try_to_place(first);
            if (started && !*started && rules_->defrag) started = try_to_make_room(first);
            if (!started) return started.error();
            if (*started) continue;
            return rules_->queueing == queueing::backfill ? backfill(first) : result<>{};
        }
        return {};
    }

private:
    [[nodiscard]] request request_for(std::uint64_t id) const {
        const job& spec = tracker_->spec(id);
        request wanted{.nodes = spec.nodes, .duration = tracker_->estimate(id)};
        if (rules_->placing == placing::blind) return wanted;
        const std::uint32_t rack = state_->tree().largest_domain(state_->tree().slice_level());
        wanted.slice = *spec.slice;
        if (2 * wanted.slice > rack) {
            const std::uint32_t room =
                rackfit::detail::excess(rack, wanted.slice + rules_->reserve);
            wanted.spares = std::min(rules_->spares, room);
        }
        if (rules_->rules) rules_->rules(spec, wanted);
        return wanted;
    }

    [[nodiscard]] job_terms terms_for(std::uint64_t id) const {
        const job& spec = tracker_->spec(id);
        return {.movable = spec.movable.value_or(false), .priority = spec.priority, .start = now_};
    }

    [[nodiscard]] result<proposal, refusal> propose(const request& wanted, bool pinned) const {
        const place_options how{.now = now_, .pinned = pinned};
        if (rules_->place) return rules_->place(*state_, wanted, how);
        if (rules_->placing == placing::end_together) return rackfit::place(*state_, wanted, how);
        if (rules_->placing == placing::best_fit) {
            return rackfit::place(*state_, wanted, best_fit{}, how);
        }
        auto placed = place_blind(*state_, wanted, how);
        if (!placed) return placed.error();
        return proposal{std::move(*placed)};
    }

    /// Held nodes count, as a short job may enter them.
    [[nodiscard]] bool has_nodes_for(std::uint64_t id) const noexcept {
        return tracker_->spec(id).nodes <= state_->free_count() + idle_in_hold_;
    }

    [[nodiscard]] result<bool> try_to_place(std::uint64_t id) {
        if (!has_nodes_for(id)) return false;
        const job_terms terms = terms_for(id);
        const auto placed = propose(request_for(id), !terms.movable);
        if (!placed) return false;
        if (placed->nodes.size() != tracker_->spec(id).nodes) {
            return rackfit::detail::invalid("place: the placement is not of the job's size");
        }
        if (auto done = state_->commit(id, *placed, terms); !done) return done.error();
        tracker_->run(id, now_);
        return true;
    }

    /// See `policy::thrift`. The cost of a plan is the nodes that it moves.
    [[nodiscard]] bool postpones(const defrag_plan& made, std::uint64_t id) {
        if (std::exchange(blocked_, id) != id) stood_free_ = 0;
        const std::int64_t due = made.cost * restart_ / 100 * rules_->thrift;
        if (stood_free_ >= due) return false;
        left_free_ = state_->free_count();
        next_review_ = now_ + rackfit::detail::divide_up(due - stood_free_, left_free_);
        return true;
    }

    /// A plan that is better put off is `blocked` for now.
    [[nodiscard]] result<defrag_plan, refusal> plan_for(std::uint64_t id,
                                                        const defrag_options& how) {
        if (!rules_->may_wait) return plan_defrag(*state_, request_for(id), how);
        auto advised = wait_or_move(*state_, request_for(id), how, {.restart = restart_});
        if (!advised) return advised.error();
        if (!advised->wait_until) return std::move(advised->plan);
        next_review_ = *advised->wait_until;
        return error{status::blocked, {}};
    }

    [[nodiscard]] result<bool> try_to_make_room(std::uint64_t id) {
        if (!has_nodes_for(id)) return false;
        defrag_options how = *rules_->defrag;
        how.now = now_;
        how.evict_below.reset();
        const auto made = plan_for(id, how);
        if (!made && made.error().status() == status::invalid) {
            return rackfit::detail::invalid("defrag.", made.error().message());
        }
        if (!made || postpones(*made, id)) return false;
        record_->note_plan(*state_, *made, id);
        if (auto done = commit(*state_, *made, {{id, terms_for(id)}}); !done) return done.error();
        for (const step& each : made->steps) {
            if (each.kind == step_kind::stop) continue;
            ++record_->totals().moves;
            tracker_->stop(each.job, now_);
            tracker_->run(each.job, now_);
        }
        tracker_->run(id, now_);
        return true;
    }

    /// The hold lasts for this pass only: the next has more to go on, and repairs may need it.
    [[nodiscard]] result<> backfill(std::uint64_t first) {
        std::vector<std::uint64_t> others;
        auto next = std::next(tracker_->queue().begin());
        for (auto left = rules_->backfill_depth; left > 0 && next != tracker_->queue().end();
             --left) {
            const std::uint64_t id = std::get<2>(*next++);
            if (has_nodes_for(id)) others.push_back(id);
        }
        if (others.empty()) return {};
        // If nobody can tell when it will start, nobody can promise not to delay it.
        const auto planned = earliest(*state_, request_for(first), {.now = now_});
        if (!planned) return {};

        const std::uint32_t free = state_->free_count();
        if (auto held = state_->add_hold(hold_for("first", *planned)); !held) return held;
        idle_in_hold_ = rackfit::detail::excess(free, state_->free_count());
        for (const std::uint64_t id : others) {
            if (auto tried = try_to_place(id); !tried) return tried.error();
        }
        idle_in_hold_ = 0;
        state_->release_hold("first");
        return {};
    }

    const policy* rules_;
    std::int64_t restart_;
    cluster* state_;
    job_tracker* tracker_;
    recorder* record_;
    cluster empty_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, bool> possible_;  ///< By nodes and slice.
    std::int64_t now_ = 0;
    std::int64_t next_review_ = end_of_time;
    std::optional<std::uint64_t> blocked_;  ///< The last job for which there was a plan.
    std::int64_t left_free_ = 0;            ///< The nodes that it has been leaving free.
    std::int64_t stood_free_ = 0;           ///< Their node-seconds so far.
    std::uint32_t idle_in_hold_ = 0;        ///< At most.
};

}  // namespace rackfit::sim::detail
