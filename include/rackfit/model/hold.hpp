#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/core/ids.hpp>
#include <rackfit/core/limits.hpp>

namespace rackfit {

/// From `from` up to but excluding `until`, in seconds on the host's clock. The default is always.
struct period {
    std::int64_t from = 0;  ///< 0 or more.

    /// After `from`. The greatest, `max_seconds`, means for ever.
    std::int64_t until = max_seconds;

    /// Whether they share a second. One that ends as the other starts does not.
    [[nodiscard]] constexpr bool overlaps(period other) const noexcept {
        return from < other.until && other.from < until;
    }

    friend constexpr bool operator==(period, period) = default;
};

/// Nodes kept for a purpose, such as a waiting job or maintenance. Only a job that names the hold
/// or has its owner may take them, or one that is expected to run wholly outside its period. A job
/// that runs on one is not disturbed, but the node does not become free when it leaves.
struct hold {
    std::string name{};            ///< Not empty, and unique in a cluster.
    std::vector<node_id> nodes{};  ///< In any order. A cluster sorts them, and drops repeats.
    period during{};               ///< Two holds may share a node if their periods do not overlap.
    std::string owner{};           ///< Jobs of this owner may use it. Empty for none.

    friend bool operator==(const hold&, const hold&) = default;
};

}  // namespace rackfit
