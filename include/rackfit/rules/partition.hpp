#pragma once

/// \file
/// What a cap counts by.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <rackfit/rules/detail/host/state_reader.hpp>

namespace rackfit::detail {

/// The nodes in *parts*: the domains of a level, or the members of a grouping.
class partition {
public:
    partition(const tree& shape, level_id level) noexcept : shape_{&shape}, level_{level} {}

    /// Nothing for a grouping that the state lacks, or if that is null. It must outlive this.
    [[nodiscard]] static std::optional<partition> named(const tree& shape,
                                                        const state_reader* state,
                                                        const std::string& name) {
        if (const auto level = shape.find_level(name)) return partition{shape, *level};
        if (state == nullptr || state->members_of(name).empty()) return std::nullopt;
        partition grouping{shape, {}};
        grouping.members_ = &state->members_of(name);
        return grouping;
    }

    [[nodiscard]] bool is_grouping() const noexcept { return members_ != nullptr; }

    /// `no_member` for a node that lies in no part.
    [[nodiscard]] std::uint32_t part_of(node_id node) const noexcept {
        return is_grouping() ? (*members_)[to_index(node)]
                             : to_index(shape_->domain_of(node, level_));
    }

    /// Removes the nodes of these parts, which are in ascending order.
    void drop(std::span<const std::uint32_t> parts, node_set& nodes) const {
        if (is_grouping()) {
            nodes.erase_if([&](node_id node) {
                return std::binary_search(parts.begin(), parts.end(), part_of(node));
            });
        } else {
            for (const std::uint32_t part : parts) nodes.erase(shape_->nodes(domain_id{part}));
        }
    }

private:
    const tree* shape_;
    level_id level_;
    const std::vector<std::uint32_t>* members_ = nullptr;  // By node.
};

}  // namespace rackfit::detail
