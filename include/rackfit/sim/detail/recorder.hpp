#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/sim/options.hpp>
#include <rackfit/sim/outcome.hpp>

namespace rackfit::sim::detail {

/// The nodes in each use at one moment.
struct node_counts {
    std::int64_t busy = 0;
    std::int64_t down = 0;
    std::int64_t spare = 0;
    std::int64_t free = 0;
    std::int64_t waiting = 0;  ///< Jobs.
};

/// Builds an outcome. Busy time is entered by the run segments, which know what came of it.
class recorder {
public:
    explicit recorder(const options& costs) noexcept
        : episodes_{costs.episodes}, wait_target_{costs.wait_target} {}

    [[nodiscard]] outcome& totals() noexcept { return totals_; }

    void pass(std::int64_t seconds, const node_counts& nodes) {
        totals_.seconds += seconds;
        totals_.usage.down += seconds * nodes.down;
        totals_.usage.spare += seconds * nodes.spare;
        (nodes.waiting > 0 ? totals_.usage.stranded : totals_.usage.no_demand) +=
            seconds * nodes.free;
        while (seconds > 0) {
            sample& last = open_sample();
            const std::int64_t part = std::min(seconds, sample_length_ - last.seconds);
            add(last, {part, part * nodes.busy, part * nodes.down, part * nodes.spare,
                       nodes.waiting > 0 ? part * nodes.free : 0, part * nodes.waiting});
            seconds -= part;
        }
    }

    void note_start(std::uint32_t nodes, std::int64_t wait) {
        ++totals_.started;
        waits_[std::bit_ceil(nodes)].push_back(wait);
    }

    /// Call it before the plan is committed.
    void note_plan(const cluster& state, const defrag_plan& made, std::uint64_t waiting) {
        ++totals_.plans;
        if (episodes_ == 0) return;
        std::vector<episode>& kept = totals_.episodes;
        if (kept.size() == episodes_) {
            const auto interest = [](const defrag_plan& of) {
                return std::min<std::size_t>(of.steps.size(), 12);
            };
            const auto dullest = std::ranges::min_element(
                kept, {}, [&](const episode& each) { return interest(each.plan); });
            if (interest(dullest->plan) >= interest(made)) return;
            kept.erase(dullest);
        }
        kept.push_back({waiting,
                        {state.jobs().begin(), state.jobs().end()},
                        state.nodes(node_flag::down).to_vector(),
                        made});
    }

    [[nodiscard]] outcome finish() && {
        for (auto& [nodes, all] : waits_) {
            std::ranges::sort(all);
            const auto total = std::accumulate(all.begin(), all.end(), std::int64_t{0});
            totals_.waits.push_back(
                {nodes, rackfit::detail::size32(all), total / std::ssize(all),
                 all[(all.size() * 95 - 1) / 100], all.back(),
                 static_cast<std::uint32_t>(std::ranges::upper_bound(all, wait_target_) -
                                            all.begin())});
        }
        return std::move(totals_);
    }

private:
    static constexpr std::size_t most_samples = 256;

    static void add(sample& to, const sample& more) noexcept {
        to = {to.seconds + more.seconds, to.busy + more.busy,         to.down + more.down,
              to.spare + more.spare,     to.stranded + more.stranded, to.waiting + more.waiting};
    }

    /// When the timeline is full, its samples are joined in pairs.
    sample& open_sample() {
        std::vector<sample>& all = totals_.timeline;
        if (!all.empty() && all.back().seconds < sample_length_) return all.back();
        if (all.size() == most_samples) {
            for (std::size_t at = 0; at < most_samples / 2; ++at) {
                all[at] = all[2 * at];
                add(all[at], all[2 * at + 1]);
            }
            all.resize(most_samples / 2);
            sample_length_ *= 2;
        }
        return all.emplace_back();
    }

    outcome totals_;
    std::uint32_t episodes_;
    std::int64_t wait_target_;
    std::int64_t sample_length_ = 1;
    std::map<std::uint32_t, std::vector<std::int64_t>> waits_;
};

}  // namespace rackfit::sim::detail
