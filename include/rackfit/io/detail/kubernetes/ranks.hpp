#pragma once

/// \file
/// The ranks of pods that the controller has placed. A Job's pods may have no index, and one that
/// is replaced has a new name, so the controller writes the rank on each.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/workload.hpp>

namespace rackfit::io::detail {

using pod_list = std::vector<const kubernetes_pod*>;

/// Where some of a job's pods have succeeded, those that wait get the ranks that they have among
/// all, if those are free. So they stay in their slices, though a slice may lack pods.
inline void rank_among_succeeded(const kubernetes_objects& read,
                                 std::vector<kubernetes_pod*> role) {
    std::ranges::sort(role, {},
                      [](const kubernetes_pod* pod) { return std::pair{pod->rank, pod}; });
    std::set<std::uint64_t> taken;
    for (const kubernetes_pod* pod : role) {
        if (!pod->has_succeeded && pod->managed->rank) taken.insert(*pod->managed->rank);
    }
    for (std::size_t at = 0; at < role.size(); ++at) {
        kubernetes_pod& pod = *role[at];
        // A Job with more completions than it runs at once uses its ranks again.
        const auto job = read.batch_jobs.find(text(pod.space, "/", pod.batch_job));
        const std::uint64_t at_once = job == read.batch_jobs.end() ? 0 : job->second.parallelism;
        const std::uint64_t rank = at_once == 0 ? at : at % (at_once * (pod.rank[1] + 1ULL));
        if (!pod.has_succeeded && !pod.managed->rank && taken.insert(rank).second)
            pod.managed->rank = static_cast<std::uint32_t>(rank);
    }
}

/// Each pod at the rank that it was given, and the others, in their order, at the ranks that are
/// left. Null is a rank whose pod has gone. A run of `step` ranks that has no pod is left out.
[[nodiscard]] inline pod_list by_given_rank(const pod_list& pods, std::uint32_t step) {
    std::map<std::size_t, const kubernetes_pod*> ranks;
    pod_list others;
    for (const kubernetes_pod* pod : pods) {
        if (!pod->managed || !pod->managed->rank || !ranks.emplace(*pod->managed->rank, pod).second)
            others.push_back(pod);
    }
    // A step is a user's number, and must not decide how much memory is taken.
    constexpr std::size_t most_ranks_a_pod = 1024;
    if (ranks.empty() || step > most_ranks_a_pod * pods.size() / ranks.size()) return pods;
    for (std::size_t rank = 0; const kubernetes_pod* pod : others) {
        while (!ranks.emplace(rank, pod).second) ++rank;
    }
    pod_list all;
    for (auto next = ranks.begin(); next != ranks.end();) {
        const std::size_t run = next->first / step;
        all.resize(all.size() + step);
        for (; next != ranks.end() && next->first / step == run; ++next)
            all[all.size() - step + (next->first % step)] = next->second;
    }
    return all;
}

}  // namespace rackfit::io::detail
