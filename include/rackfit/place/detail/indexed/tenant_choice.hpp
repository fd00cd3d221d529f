#pragma once

/// \file
/// The node for one rank of a portion, by `tightest_portion`.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/place/detail/indexed/open_leaves.hpp>
#include <rackfit/rules/portion_policy.hpp>

namespace rackfit::detail {

using portion_candidates = small_vector<portion_candidate, 4>;

/// The part-used nodes that have room and the least of their GPUs left, in ascending order. For
/// whole GPUs the first in the cluster's order is the best, and is alone. \pre It takes a GPU.
[[nodiscard]] inline portion_candidates tightest_shared_nodes(const open_leaves& open,
                                                              const portion& wanted) {
    const tenancy& parts = open.state().claims.tenancy();
    portion_candidates found;
    for (auto at = parts.by_room().from(wanted.gpus * wanted.gpu_share);
         at != parts.by_room().end(); ++at) {
        if (!found.empty() && at->gpu_total > found.front().before->gpu_total()) break;
        if (!open.is_selected(at->node) || !open.nodes().may_share(at->node) ||
            lacking_any(parts.room(at->node), wanted))
            continue;
        found.push_back({.node = at->node, .before = &parts.room(at->node), .part_used = true});
        if (wanted.gpu_share == whole_gpu) break;
    }
    std::sort(found.begin(), found.end(),
              [](const auto& a, const auto& b) { return a.node < b.node; });
    return found;
}

/// The first usable node of the leaf that has the fewest whole nodes, whether those are usable or
/// just free.
[[nodiscard]] inline std::optional<node_id> tightest_whole_node(const open_leaves& open) {
    std::pair best{unlimited, tree::root};
    for (const auto& [leaf, count, usable] : open.odd()) {
        const std::uint64_t free = open.state().nodes().free().window(open.shape().nodes(leaf));
        if (count > 0) best = std::min(best, {count_bits(usable | free), leaf});
    }
    for (std::uint32_t count = 1; count <= std::min(open.largest(), best.first); ++count) {
        open.all_regular_with(count, open.shape().leaves(), [&](domain_id leaf) {
            best = std::min(best, {count, leaf});
            return false;
        });
    }
    if (best.second == tree::root) return std::nullopt;
    return open.shape().nodes(best.second)[lowest_bit(open.usable(best.second))];
}

}  // namespace rackfit::detail
