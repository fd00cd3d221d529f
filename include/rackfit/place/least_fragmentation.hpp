#pragma once

/// \file
/// The policy for parts of nodes that knows the mix of jobs to come.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/node_room.hpp>
#include <rackfit/rules/portion_policy.hpp>

namespace rackfit {

/// A kind of job in a workload, and how often it comes.
struct workload_class {
    rackfit::portion portion{};  ///< What each such job takes.
    std::uint32_t weight = 1;    ///< Only its ratio to the other weights matters.
};

/// Places where the expected fragmentation grows least, for a given mix of jobs.
///
/// A node's fragmentation, for one class, is its free GPU share that the class cannot use. That is
/// counted twice, and the two are added:
///  - for the next job: all of it if the job does not fit or takes no GPU, and else that on the
///    GPUs with too little. This is the measure of Weng et al. (USENIX ATC 2023);
///  - for as many such jobs as fit. This sees CPU or memory running out before the GPUs do.
///
/// The policy weighs the classes, and breaks ties as `tightest_portion` does. O(classes) a
/// candidate.
class least_fragmentation {
public:
    /// Classes that are equal are merged, so the mix may simply be a list of past jobs.
    explicit least_fragmentation(std::span<const workload_class> mix) {
        for (const workload_class& each : mix) {
            total_weight_ += each.weight;
            if (each.portion.gpus == 0 || each.portion.gpu_share == 0) continue;
            const auto same_gpus = std::ranges::find_if(groups_, [&](const group& known) {
                return known.gpus == each.portion.gpus && known.share == each.portion.gpu_share;
            });
            group& own =
                same_gpus != groups_.end()
                    ? *same_gpus
                    : groups_.emplace_back(group{each.portion.gpus, each.portion.gpu_share});
            const auto same = std::ranges::find(own.classes, each.portion, &weighted::first);
            (same != own.classes.end() ? *same : own.classes.emplace_back(each.portion, 0))
                .second += each.weight;
        }
    }

    /// The node's unusable thousandths of a GPU, counted both ways and summed over the mix by
    /// weight.
    [[nodiscard]] std::int64_t fragmentation(const node_room& room) const noexcept {
        const std::int64_t free = room.gpu_total();
        std::int64_t wasted = 2 * total_weight_ * free;
        for (const group& each : groups_) {
            std::uint32_t roomy = 0;
            std::uint32_t slots = 0;
            std::int64_t usable = 0;
            for (const std::uint32_t share : room.gpus) {
                if (share < each.share) continue;
                ++roomy;
                slots += share / each.share;
                usable += share;
            }
            if (roomy < each.gpus) continue;
            for (const auto& [wanted, weight] : each.classes) {
                const std::int64_t jobs = jobs_that_fit(room, wanted, slots / each.gpus);
                if (jobs > 0) wasted -= weight * (usable + jobs * each.gpus * each.share);
            }
        }
        return wasted;
    }

    /// The growth in the node's fragmentation, and then the score of `tightest_portion`.
    auto operator()(const portion_candidate& each) const noexcept {
        return std::pair{fragmentation(*each.after) - fragmentation(*each.before),
                         tightest_portion{}(each)};
    }

private:
    using weighted = std::pair<portion, std::int64_t>;

    /// The classes that ask the same of the GPUs.
    struct group {
        std::uint32_t gpus;
        std::uint32_t share;
        std::vector<weighted> classes{};
    };

    /// At most `most`, which is what the GPUs allow.
    static std::int64_t jobs_that_fit(const node_room& room, const portion& wanted,
                                      std::int64_t most) noexcept {
        const auto limit = [&](std::int64_t has, std::int64_t each) {
            if (each > 0) most = std::min(most, has / each);
        };
        limit(room.cpu, wanted.cpu);
        limit(room.memory, wanted.memory);
        for (const resource& each : wanted.resources) {
            limit(detail::amount_of(room.resources, each.name), each.amount);
        }
        return most;
    }

    std::vector<group> groups_;
    std::int64_t total_weight_ = 0;
};

}  // namespace rackfit
