#pragma once

/// \file
/// What a request's `prefer` makes of each node.

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/host/state_reader.hpp>

namespace rackfit::detail {

class node_points {
public:
    /// For the nodes of `range`.
    node_points(const state_reader& state, std::span<const tag_points> prefer, node_range range) {
        for (const auto& [tag, points] : prefer)
            tags_.emplace_back(state.tagged(tag, range), points);
    }

    /// The sum over the node's tags. The more, the better.
    [[nodiscard]] std::int64_t operator()(node_id node) const noexcept {
        std::int64_t total = 0;
        for (const auto& [nodes, points] : tags_) total += nodes.contains(node) ? points : 0;
        return total;
    }

private:
    std::vector<std::pair<node_set, std::int32_t>> tags_;
};

}  // namespace rackfit::detail
