#pragma once

/// \file
/// The leaf for a job that one can hold, by either default policy.

#include <algorithm>
#include <cstdint>
#include <utility>

#include <rackfit/place/detail/indexed/open_leaves.hpp>
#include <rackfit/place/detail/stay_score.hpp>

namespace rackfit::detail {

/// Best fit; or the root, if no leaf has room.
[[nodiscard]] inline domain_id tightest_leaf(const open_leaves& open, std::uint32_t need) {
    domain_id leaf = tree::root;
    for (; leaf == tree::root && need <= open.largest(); ++need) leaf = open.first_with(need);
    return leaf;
}

/// The same for `end_together`. Roomier racks seldom win, and a bound for each number of usable
/// nodes, with one for each leaf's last end, spares scoring most of them. \pre The leaves are the
/// racks, and the score is for `need`.
[[nodiscard]] inline domain_id best_leaf(const open_leaves& open, const stay_score& score,
                                         std::uint32_t need) {
    const domain_range all = open.shape().leaves();
    const leaf_sample sample = score.sample(open.shape());
    std::pair best{stay_score::worst, tree::root};
    for (std::uint32_t count = need; count <= open.largest(); ++count) {
        const std::int64_t least = score.bound(count, need);
        if (least > best.first) break;
        const bool are_empty = count == open.largest();  // Then they are all alike.
        const std::uint32_t start = all.first() + (are_empty ? 0 : sample.start);
        std::uint32_t left = are_empty ? 1 : sample.size;
        const auto consider = [&](domain_id leaf) {
            const std::int64_t margin = best.first - least;
            if (score.for_end(open.state().ends[leaf]) <= margin)
                best = std::min(best, {score(open.state(), leaf, count, margin), leaf});
            return --left > 0;
        };
        if (open.all_with(count, {start, all.last()}, consider))
            open.all_with(count, {all.first(), start}, consider);
    }
    return best.second;
}

}  // namespace rackfit::detail
