#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/sim/detail/fault_source.hpp>
#include <rackfit/sim/detail/recorder.hpp>
#include <rackfit/sim/detail/run_segment.hpp>
#include <rackfit/sim/policy.hpp>

namespace rackfit::sim::detail {

/// The jobs of a run, by number: which wait, which run, and how far each has come. It decides
/// nothing, and follows what is done to the cluster. The arguments must outlive it.
class job_tracker {
public:
    /// A job's rank, its arrival and its number.
    using queue_key = std::tuple<std::int64_t, std::int64_t, std::uint64_t>;

    job_tracker(const std::vector<job>& jobs, const policy& rules, const options& costs,
                const cluster& state, recorder& record)
        : jobs_{&jobs},
          rules_{&rules},
          costs_{&costs},
          state_{&state},
          record_{&record},
          progress_(jobs.size()),
          unstarted_{jobs.size()} {
        for (const job& each : jobs) last_arrival_ = std::max(last_arrival_, each.arrival);
    }

    [[nodiscard]] const job& spec(std::uint64_t id) const noexcept { return (*jobs_)[id]; }
    [[nodiscard]] const std::set<queue_key>& queue() const noexcept { return queue_; }
    [[nodiscard]] std::int64_t busy_nodes() const noexcept { return busy_; }
    [[nodiscard]] bool have_all_started() const noexcept { return unstarted_ == 0; }

    [[nodiscard]] std::int64_t next_end() const noexcept {
        return ends_.empty() ? end_of_time : ends_.begin()->first;
    }

    /// \pre Some job runs.
    [[nodiscard]] std::uint64_t next_to_end() const noexcept { return ends_.begin()->second; }

    /// What the scheduler expects of the job's next run.
    [[nodiscard]] std::optional<std::int64_t> estimate(std::uint64_t id) const noexcept {
        const auto whole = spec(id).estimate;
        if (!whole || !progress_[id].has_started) return whole;
        return std::max(*whole - progress_[id].done, *whole / 4) + costs_->restart;
    }

    void enqueue(std::uint64_t id) { queue_.insert(queue_key_of(id)); }

    /// The cluster has given the job nodes: its first, or others after `stop`.
    void run(std::uint64_t id, std::int64_t now) {
        progress& own = progress_[id];
        own.current = {state_->tree(),
                       spec(id),
                       state_->find_job(id)->roles.front(),
                       now,
                       spec(id).seconds - own.done,
                       own.has_started,
                       *costs_};
        if (!own.has_started) record_->note_start(spec(id).nodes, now - spec(id).arrival);
        leave_queue(id);
        ends_.emplace(own.current.end(), id);
        busy_ += spec(id).nodes;
    }

    /// The job ends, or stops with its work saved.
    void stop(std::uint64_t id, std::int64_t now) { close(id, now, 1); }

    /// The job stops, and is back at its last checkpoint. False if it is never going to finish.
    [[nodiscard]] bool crash(std::uint64_t id, std::int64_t now) {
        constexpr std::uint32_t most_failures = 1000;
        std::uint32_t& failures_in_a_row = progress_[id].failures_in_a_row;
        failures_in_a_row =
            close(id, now, costs_->checkpoint_interval) > 0 ? 0 : failures_in_a_row + 1;
        return failures_in_a_row < most_failures;
    }

    /// \pre It does not run.
    void drop(std::uint64_t id) {
        ++record_->totals().dropped;
        leave_queue(id);
    }

private:
    struct progress {
        run_segment current{};
        std::int64_t done = 0;
        std::uint32_t failures_in_a_row = 0;  ///< Failures since it last kept any work.
        bool has_started = false;
    };

    [[nodiscard]] queue_key queue_key_of(std::uint64_t id) const {
        const job& own = spec(id);
        const std::int64_t usual =
            rules_->queueing == queueing::fifo ? 0 : -std::int64_t{own.priority};
        return {rules_->rank ? rules_->rank(own) : usual, own.arrival, id};
    }

    void leave_queue(std::uint64_t id) {
        queue_.erase(queue_key_of(id));
        if (std::exchange(progress_[id].has_started, true)) return;
        --unstarted_;
        if (costs_->progress) costs_->progress();
    }

    std::int64_t close(std::uint64_t id, std::int64_t now, std::int64_t granularity) {
        progress& own = progress_[id];
        const std::int64_t kept =
            own.current.close(now, spec(id).nodes, granularity, record_->totals());
        own.done += kept;
        record_->totals().useful_while_arriving +=
            std::min(kept, own.current.work_by(last_arrival_)) * spec(id).nodes;
        ends_.erase({own.current.end(), id});
        busy_ -= spec(id).nodes;
        return kept;
    }

    const std::vector<job>* jobs_;
    const policy* rules_;
    const options* costs_;
    const cluster* state_;
    recorder* record_;
    std::vector<progress> progress_;
    std::set<queue_key> queue_;
    std::set<std::pair<std::int64_t, std::uint64_t>> ends_;
    std::size_t unstarted_;
    std::int64_t busy_ = 0;
    std::int64_t last_arrival_ = 0;
};

}  // namespace rackfit::sim::detail
