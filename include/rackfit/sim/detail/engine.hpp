#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <rackfit/repair/repair.hpp>
#include <rackfit/repair/spares.hpp>
#include <rackfit/sim/detail/scheduler.hpp>

namespace rackfit::sim::detail {

/// The loop of events. In any one second jobs end, then nodes return and fail, then jobs arrive,
/// and then the scheduler runs. The arguments must be valid, and outlive it.
class engine {
public:
    /// `jobs` stand for those of the workload: each has a slice, and the first arrives at 0.
    engine(cluster empty, const workload& load, const std::vector<job>& jobs, const policy& rules,
           const options& costs)
        : rules_{&rules},
          costs_{&costs},
          state_{std::move(empty)},
          faults_{load, state_.tree().nodes()},
          record_{costs},
          tracker_{jobs, rules, costs, state_, record_},
          scheduler_{rules, costs.restart, state_, tracker_, record_},
          coming_(jobs.size()) {
        std::iota(coming_.begin(), coming_.end(), std::uint64_t{0});
        std::ranges::sort(coming_, std::greater{},
                          [&](std::uint64_t id) { return std::pair{jobs[id].arrival, id}; });
    }

    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;
    ~engine() = default;

    [[nodiscard]] result<outcome> run() && {
        const node_range nodes = state_.tree().nodes();
        (void)faults_.advance(0);
        if (auto done = follow_health({nodes.begin(), nodes.end()}); !done) return done.error();
        record_.totals().failures = 0;
        rackfit::detail::meter work{costs_->budget};
        while (true) {
            if (!work.spend(work_per_moment))
                return error{status::unknown, "the budget ran out before the run ended"};
            if (auto done = handle_events(); !done) return done.error();
            if (is_over()) break;
            const std::int64_t next = std::min({next_arrival(), tracker_.next_end(),
                                                faults_.next_time(), scheduler_.next_review()});
            if (next > max_span) return rackfit::detail::invalid("the run lasts over a century");
            record_.pass(next - now_, count_nodes());
            now_ = next;
        }
        while (tracker_.busy_nodes() > 0) tracker_.stop(tracker_.next_to_end(), now_);
        return std::move(record_).finish();
    }

private:
    [[nodiscard]] bool is_over() const noexcept {
        return tracker_.have_all_started() &&
               (!costs_->until_all_end || (tracker_.busy_nodes() == 0 && tracker_.queue().empty()));
    }

    [[nodiscard]] std::int64_t next_arrival() const noexcept {
        return coming_.empty() ? end_of_time : tracker_.spec(coming_.back()).arrival;
    }

    [[nodiscard]] node_counts count_nodes() const noexcept {
        const std::int64_t busy = tracker_.busy_nodes();
        const std::int64_t free = state_.free_count();
        const std::int64_t spare = state_.tree().nodes().size() - busy - down_ - free;
        return {busy, down_, spare, free, std::ssize(tracker_.queue())};
    }

    [[nodiscard]] result<> handle_events() {
        while (tracker_.next_end() == now_) {
            const std::uint64_t id = tracker_.next_to_end();
            tracker_.stop(id, now_);
            state_.release(id);
            ++record_.totals().finished;
        }
        if (auto done = follow_health(faults_.advance(now_)); !done) return done;
        for (; next_arrival() == now_; coming_.pop_back()) {
            const std::uint64_t id = coming_.back();
            scheduler_.could_ever_fit(id) ? tracker_.enqueue(id) : tracker_.drop(id);
        }
        while (true) {
            if (auto done = scheduler_.start_jobs(now_); !done) return done;
            if (!has_waited_in_vain()) return {};
            tracker_.drop(std::get<2>(*tracker_.queue().begin()));
        }
    }

    /// Whether the cluster stands empty for the first job, and no node will change soon enough.
    [[nodiscard]] bool has_waited_in_vain() {
        if (tracker_.busy_nodes() > 0 || tracker_.queue().empty()) {
            stalled_since_.reset();
            return false;
        }
        stalled_since_ = stalled_since_.value_or(now_);
        return faults_.next_time() - *stalled_since_ > costs_->patience;
    }

    /// Brings the health of these nodes in the cluster up to date.
    [[nodiscard]] result<> follow_health(const std::vector<node_id>& nodes) {
        if (nodes.empty()) return {};
        std::vector<node_id> failed;
        for (const node_id node : nodes) {
            if (faults_.is_down(node) == state_.is(node, node_flag::down)) continue;
            if (faults_.is_down(node)) {
                failed.push_back(node);
                continue;
            }
            if (auto done = state_.set_down(node, false); !done) return done;
            --down_;
        }
        if (!failed.empty()) {
            if (auto done = fail(failed); !done) return done;
        }
        if (rules_->spares > 0) top_up(state_);
        return {};
    }

    [[nodiscard]] result<> fail(std::span<const node_id> nodes) {
        down_ += std::ssize(nodes);
        record_.totals().failures += nodes.size();
        const auto made = plan_repair(state_, nodes);
        if (!made) return made.error();
        if (auto done = commit(state_, *made); !done) return done;
        for (const job_repair& each : made->repairs) follow(each);
        return {};
    }

    /// A job that cannot be mended gives up its nodes, and takes its old place in the queue.
    void follow(const job_repair& repair) {
        outcome& totals = record_.totals();
        if (!tracker_.crash(repair.job, now_)) {
            state_.release(repair.job);
            tracker_.drop(repair.job);
        } else if (repair.status != status::ok) {
            ++totals.requeued;
            state_.release(repair.job);
            tracker_.enqueue(repair.job);
        } else {
            const auto stays = [](const slice_repair& each) { return each.by < rung::move; };
            ++(std::ranges::all_of(repair.slices, stays) ? totals.repaired_in_place
                                                         : totals.repaired_by_moving);
            tracker_.run(repair.job, now_);
        }
    }

    const policy* rules_;
    const options* costs_;
    cluster state_;
    fault_source faults_;
    recorder record_;
    job_tracker tracker_;
    scheduler scheduler_;
    std::vector<std::uint64_t> coming_;  ///< The jobs yet to arrive, the next one last.
    std::int64_t now_ = 0;
    std::int64_t down_ = 0;
    std::optional<std::int64_t> stalled_since_;
};

}  // namespace rackfit::sim::detail
