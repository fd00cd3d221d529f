#pragma once

/// \file
/// Makes one state of all that the sources have said. A first reading is a later one over an empty
/// cluster.

#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/io/carry_over.hpp>
#include <rackfit/io/detail/kubernetes/usage.hpp>
#include <rackfit/io/detail/sources/job_maker.hpp>
#include <rackfit/io/detail/sources/live_topology.hpp>
#include <rackfit/operate/follow.hpp>

namespace rackfit::io::detail {

template <saved_id JobId>
class assembler {
public:
    /// `saved` is the state that is read over, if there is one. The others must outlive it.
    assembler(std::optional<basic_state<JobId>> saved, const std::string& source, findings& found)
        : source_{&source},
          found_{&found},
          state_{on_live_topology(std::move(saved))},
          finder_{state_.cluster.topology()} {}

    [[nodiscard]] std::pair<basic_state<JobId>, basic_changes<JobId>> run() && {
        if (!found_->job_rules.is_null()) state_.job_rules = found_->job_rules;
        if (!found_->nodes.empty() || found_->lists_jobs || found_->reservations) follow_reports();
        if (!found_->job_rules.empty() && !found_->lists_jobs)
            found_->warn(
                *source_,
                "the site's rules apply whenever jobs are read, and there are none to read now");
        if (!finder_.missing().empty())
            found_->warn(*source_, "the topology lacks these nodes, which are left out: ",
                         some_of(finder_.missing()));
        return {std::move(state_), std::move(changes_)};
    }

private:
    basic_state<JobId> on_live_topology(std::optional<basic_state<JobId>> saved) {
        settle_groups(found_->kubernetes);
        usage_reader{*found_}.run();
        add_kubernetes_taints(*found_);
        const auto named = topology_chooser{*source_, *found_}.choose(
            saved ? &saved->cluster.topology() : nullptr);
        if (!saved) {
            saved.emplace(basic_state<JobId>{basic_cluster<JobId>{*named}});
        } else if (named) {
            auto carried = carry_over(*saved, *named);
            if (!carried) reject(*source_, ": ", carried.error().message());
            for (std::string& name : carried->abandoned)
                changes_.stale.push_back(
                    {std::move(name),
                     "the topology has changed under its target, so it is abandoned"});
            saved = std::move(carried->state);
        }
        if (found_->shape) saved->slurm_blocks = found_->slurm_blocks;
        return std::move(*saved);
    }

    basic_changes<JobId> take(const basic_snapshot<JobId>& seen) {
        auto changes = follow(state_.cluster, state_.observed, seen, state_.plans);
        if (!changes) reject(*source_, ": ", changes.error().message());
        return std::move(*changes);
    }

    /// The rules of jobs are worked out on the tags of nodes, so those are taken in first. What
    /// Slurm calls blocked is held last, unless a job that we know fences it.
    void follow_reports() {
        fact_maker reports{state_.cluster.tree(), *found_, finder_};
        const bool lists_states = reports.facts.contains(std::string{states_subject});
        if (found_->lists_jobs) reports.facts["pods"];
        std::vector<stale_plan> stale = std::move(changes_.stale);
        changes_ = take({std::move(reports.facts)});

        // `squeue -h` prints nothing both when no job runs and when it fails.
        const bool is_idle =
            lists_states &&
            reports.where([&](node_id node) { return reports.at(node).condition.busy; }).empty();
        basic_snapshot<JobId> seen{.lists_every_job =
                                       found_->lists_jobs || (found_->has_empty_source && is_idle)};
        const auto unlisted = unlisted_work_id<JobId>();
        if (lists_states) state_.cluster.release(unlisted);
        auto queue = job_maker{state_.cluster, *found_, reports, finder_}.add_to(seen, state_);
        if (seen.lists_every_job) state_.queue = std::move(queue);
        basic_changes<JobId> jobs = take(seen);
        for (const auto list : {&basic_changes<JobId>::started, &basic_changes<JobId>::ended,
                                &basic_changes<JobId>::changed})
            std::erase(changes_.*list = std::move(jobs.*list), unlisted);
        std::ranges::move(jobs.stale, std::back_inserter(stale));
        changes_.stale = std::move(stale);
        if (lists_states) hold_blocked(reports);
    }

    void hold_blocked(const fact_maker& reports) {
        const auto is_blocked = [&](node_id node) {
            return reports.at(node).condition.blocked &&
                   !state_.cluster.is(node, node_flag::fenced);
        };
        basic_snapshot<JobId> seen;
        seen.facts["blocked"].holds = {{"blocked", reports.where(is_blocked)}};
        take(seen);
    }

    const std::string* source_;
    findings* found_;
    basic_changes<JobId> changes_;
    basic_state<JobId> state_;
    node_finder finder_;
};

}  // namespace rackfit::io::detail
