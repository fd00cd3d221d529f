#pragma once

/// \file
/// Which of two repairs is the better.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include <rackfit/repair/detail/repair_draft.hpp>

namespace rackfit::detail {

/// The greater in lexicographic order is the better.
using repair_score = std::vector<std::int64_t>;

enum class job_fate : std::uint8_t { stopped, shrunk, whole };

/// For each priority from the highest: the jobs that run, and those of them that keep their size.
template <std::invocable<std::uint32_t> FateOf>
[[nodiscard]] repair_score score_of_jobs(const repair_draft& draft, FateOf fate_of) {
    repair_score score;
    for (std::uint32_t job = 0; job < draft.jobs.size(); ++job) {
        if (job == 0 || draft.priority_of(job) != draft.priority_of(job - 1))
            score.resize(score.size() + 2);
        const job_fate fate = fate_of(job);
        score[score.size() - 2] += fate != job_fate::stopped ? 1 : 0;
        score.back() += fate == job_fate::whole ? 1 : 0;
    }
    return score;
}

[[nodiscard]] inline repair_score score_of_jobs(const repair_draft& draft) {
    return score_of_jobs(draft, [&](std::uint32_t job) {
        if (!draft.can_run(job)) return job_fate::stopped;
        return std::ranges::count(draft.slices_of(job), std::optional{rung::shrink},
                                  &slice_draft::mended) > 0
                   ? job_fate::shrunk
                   : job_fate::whole;
    });
}

/// That of its jobs; then the slices mended, the fewest evictions and the fewest moves.
[[nodiscard]] inline repair_score score_of(const repair_draft& draft) {
    repair_score score = score_of_jobs(draft);
    score.push_back(std::ranges::count_if(draft.slices, [](const slice_draft& each) {
        return each.mended && each.mended != rung::shrink;
    }));
    score.push_back(-std::ssize(draft.evictions));
    score.push_back(
        -std::ranges::count(draft.slices, std::optional{rung::move}, &slice_draft::mended));
    return score;
}

}  // namespace rackfit::detail
