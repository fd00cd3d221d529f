#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <rackfit/rules/check.hpp>
#include <rackfit/sim/options.hpp>
#include <rackfit/sim/outcome.hpp>

namespace rackfit::sim::detail {

/// A job's run on one set of nodes: perhaps a restart, and then work at a steady pace.
class run_segment {
public:
    run_segment() = default;

    /// `work` is what the job has left to do.
    run_segment(const tree& shape, const job& spec, const placement& placed, std::int64_t now,
                std::int64_t work, bool is_restart, const options& costs)
        : start_{now}, resumed_{now + (is_restart ? costs.restart : 0)}, work_{work} {
        const std::uint32_t slice = *spec.slice;
        for (std::uint32_t first = 0; slice > 1 && first < spec.nodes; first += slice) {
            ++slices_;
            const std::span ranks{placed.nodes.data() + first, slice};
            if (rackfit::detail::shared_domain(shape, ranks, shape.slice_level())) ++local_;
        }
        link_speed_ = local_ < slices_ ? 1 - costs.slowdown : 1;
        speed_ = link_speed_ * static_cast<double>(costs.checkpoint_interval) /
                 static_cast<double>(costs.checkpoint_interval + costs.checkpoint_write);
        end_ = resumed_ + std::llround(std::ceil(static_cast<double>(work) / speed_));
    }

    [[nodiscard]] std::int64_t end() const noexcept { return end_; }

    /// The work that it does by this time, if nothing stops it.
    [[nodiscard]] std::int64_t work_by(std::int64_t time) const noexcept {
        return static_cast<std::int64_t>(
            static_cast<double>(std::max<std::int64_t>(time - resumed_, 0)) * speed_);
    }

    /// Enters the time until `now` in the outcome, and returns the work that is kept: a multiple of
    /// `granularity`, the interval between checkpoints or else 1.
    std::int64_t close(std::int64_t now, std::uint32_t nodes, std::int64_t granularity,
                       outcome& totals) const noexcept {
        const std::int64_t working = std::max<std::int64_t>(now - resumed_, 0);
        const std::int64_t done = now == end_ ? work_ : std::min(work_by(now), work_ - 1);
        const std::int64_t kept = done - done % granularity;
        const auto unslowed = static_cast<std::int64_t>(static_cast<double>(working) * link_speed_);
        const std::int64_t slowed = working - std::max(unslowed, done);
        totals.usage.useful += kept * nodes;
        totals.usage.slow_links += slowed * nodes;
        totals.usage.restarts += (now - start_ - kept - slowed) * nodes;
        totals.slice_seconds += (now - start_) * slices_;
        totals.local_slice_seconds += (now - start_) * local_;
        return kept;
    }

private:
    std::int64_t start_ = 0;
    std::int64_t resumed_ = 0;
    std::int64_t end_ = 0;
    std::int64_t work_ = 0;
    double link_speed_ = 1;
    double speed_ = 1;  ///< With checkpoints too.
    std::uint32_t slices_ = 0;
    std::uint32_t local_ = 0;
};

}  // namespace rackfit::sim::detail
