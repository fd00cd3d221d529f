#pragma once

/// \file
/// The latest disruptions. A job shows only its last move, and takes that along when it ends, so a
/// `limits.window` needs this log to count them all.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/defrag/execution.hpp>
#include <rackfit/defrag/options.hpp>

namespace rackfit {

/// One entry of the log.
template <key JobId>
struct basic_logged_move {
    JobId job{};       ///< It may have ended since.
    past_move move{};  ///< When, at what cost, and against whom.

    friend bool operator==(const basic_logged_move&, const basic_logged_move&) = default;
};

/// The oldest first.
template <key JobId>
using basic_move_log = std::vector<basic_logged_move<JobId>>;

/// A log keeps this many entries.
inline constexpr std::size_t max_logged_moves = 1000;

/// The entries for some steps, or none without a time. Call it before the steps are entered, since
/// an evicted job takes the name of its owner along.
template <key JobId, labelled_tree Topology>
[[nodiscard]] basic_move_log<JobId> moves_in(const basic_cluster<JobId, Topology>& state,
                                             const std::vector<basic_step<JobId>>& steps,
                                             std::optional<std::int64_t> now) {
    basic_move_log<JobId> moves;
    if (!now) return moves;
    for (const basic_step<JobId>& step : steps) {
        const auto* const job = state.find_job(step.job);
        if (job != nullptr && step.kind != step_kind::resume)
            moves.push_back({step.job, {*now, step.cost, job->terms.owner}});
    }
    return moves;
}

/// Adds those entries, once their steps are done.
template <key JobId>
void log_moves(basic_move_log<JobId>& log, const basic_move_log<JobId>& done) {
    log.insert(log.end(), done.begin(), done.end());
    if (log.size() > max_logged_moves)
        log.erase(log.begin(), log.end() - std::ptrdiff_t{max_logged_moves});
}

/// What to give as `limits.earlier`. For `replan`, `history` is the execution's, whose own steps
/// count already. O(the log).
template <key JobId, labelled_tree Topology>
[[nodiscard]] std::vector<past_move> earlier_moves(const basic_cluster<JobId, Topology>& state,
                                                   const basic_move_log<JobId>& log,
                                                   const basic_history<JobId>& history = {}) {
    const auto counts_already = [&](const basic_logged_move<JobId>& last) {
        if (std::ranges::count(history.paid, last.job, &basic_payment<JobId>::job) > 0) return true;
        const auto* const job = state.find_job(last.job);
        return job != nullptr && job->terms.last_move &&
               job->terms.last_move->time >= last.move.time;
    };
    std::vector<past_move> earlier;
    std::unordered_set<JobId> seen;
    for (std::size_t left = log.size(); left > 0; --left) {
        const basic_logged_move<JobId>& each = log[left - 1];
        if (!seen.insert(each.job).second || !counts_already(each)) earlier.push_back(each.move);
    }
    return earlier;
}

}  // namespace rackfit
