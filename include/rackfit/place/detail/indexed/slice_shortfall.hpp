#pragma once

/// \file
/// Measures a simple request that does not fit, from the few leaves that decide it.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/model/refusal.hpp>
#include <rackfit/place/detail/indexed/open_leaves.hpp>
#include <rackfit/place/detail/near_miss.hpp>

namespace rackfit::detail {

/// The slices of `unit` nodes that fit, up to `wanted`. It visits no more leaves than that.
[[nodiscard]] inline std::uint32_t slices_that_fit(const open_leaves& open, std::uint32_t unit,
                                                   std::uint32_t wanted) {
    std::uint32_t fit = 0;
    for (std::uint32_t count = open.largest(); count >= unit && fit < wanted; --count)
        open.all_with(count, open.shape().leaves(),
                      [&, each = count / unit](domain_id) { return (fit += each) < wanted; });
    return std::min(fit, wanted);
}

/// Whether so many would on an empty, healthy cluster.
[[nodiscard]] inline bool fit_when_empty(const open_leaves& open, std::uint32_t unit,
                                         std::uint32_t wanted) {
    const tree& shape = open.shape();
    std::uint32_t fit = 0;
    open.regular().all_of(
        [&](domain_id leaf) { return (fit += shape.nodes(leaf).size() / unit) < wanted; });
    for (auto each = open.odd().begin(); fit < wanted && each != open.odd().end(); ++each)
        fit += count_bits(open.nodes().selected(shape.nodes(each->leaf))) / unit;
    return fit >= wanted;
}

[[nodiscard]] inline std::uint32_t most_in_one_leaf(const open_leaves& open) {
    std::uint32_t count = open.largest();
    while (count > 0 && open.first_with(count) == tree::root) --count;
    return count;
}

/// The first of the leaves that lack the fewest nodes for one more slice, and are large enough.
[[nodiscard]] inline std::optional<near_miss> nearest_miss(const open_leaves& open,
                                                           std::uint32_t unit) {
    if (unit == 1) return std::nullopt;
    const tree& shape = open.shape();
    for (std::uint32_t short_by = 1; short_by < unit; ++short_by) {
        std::optional<domain_id> first;
        for (std::uint32_t wanted = unit; wanted <= open.largest(); wanted += unit) {
            open.all_with(wanted - short_by, open.shape().leaves(), [&](domain_id leaf) {
                if (shape.nodes(leaf).size() < wanted) return true;
                first = std::min(first.value_or(leaf), leaf);
                return false;
            });
        }
        if (first) return miss_at(shape, shape.leaf_level(), *first, short_by);
    }
    for (const domain_id leaf : shape.leaves()) {
        if (round_down(open.count(leaf), unit) + unit <= shape.nodes(leaf).size())
            return miss_at(shape, shape.leaf_level(), leaf, unit);
    }
    return std::nullopt;
}

}  // namespace rackfit::detail
