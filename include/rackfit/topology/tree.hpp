#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/core/limits.hpp>
#include <rackfit/topology/hierarchy.hpp>

namespace rackfit {

namespace detail {
class tree_maker;
}

/// The shape of a topology, without labels or payloads: all that the algorithms read.
///
/// Every node lies at the same depth. Fan-out may be uneven, and a domain may be empty. A *leaf* is
/// a domain whose children are nodes: a rack, usually. Because domains are numbered level by level
/// and nodes depth first, the children and the nodes of a domain are ranges, and the tree is three
/// flat arrays. Queries take constant time unless they say otherwise, and their identifiers must
/// be of this tree. It is immutable, so any number of threads may read it.
class tree {
public:
    /// The levels, as they were given to the builder.
    [[nodiscard]] const rackfit::hierarchy& hierarchy() const noexcept { return hierarchy_; }

    /// \name Levels
    /// @{
    /// From the widest to that of the nodes: 2 to `max_levels` of them.
    [[nodiscard]] id_range<level_id> levels() const noexcept { return {0, level_count_}; }

    /// The last level, whose domains are single nodes.
    [[nodiscard]] level_id node_level() const noexcept { return level_id{level_count_ - 1}; }

    /// The level just above the nodes.
    [[nodiscard]] level_id leaf_level() const noexcept { return level_id{level_count_ - 2}; }

    /// The level of the racks: that of the NVLink domain, or the leaves' if that is the nodes'.
    [[nodiscard]] level_id rack_level() const noexcept {
        return std::min(slice_level(), leaf_level());
    }

    /// The level of the NVLink domain.
    [[nodiscard]] level_id slice_level() const noexcept { return slice_level_; }

    /// What requests call the level, such as "rack".
    [[nodiscard]] const std::string& name(level_id level) const noexcept {
        return hierarchy_.levels[to_index(level)].name;
    }

    /// The level with this name, if there is one. O(levels).
    [[nodiscard]] std::optional<level_id> find_level(std::string_view wanted) const noexcept {
        for (const level_id level : levels()) {
            if (name(level) == wanted) return level;
        }
        return std::nullopt;
    }
    /// @}

    /// \name Domains
    /// @{

    /// The whole cluster. It lies above the widest level, and has no level itself.
    static constexpr domain_id root{0};

    /// Every vertex: the root, then each level in turn, the nodes last.
    [[nodiscard]] domain_range domains() const noexcept { return {0, detail::size32(parent_)}; }

    /// The domains of one level, in the order of their nodes.
    [[nodiscard]] domain_range domains(level_id level) const noexcept {
        return {level_start_[to_index(level)], level_start_[to_index(level) + 1]};
    }

    /// The domains whose children are nodes.
    [[nodiscard]] domain_range leaves() const noexcept { return domains(leaf_level()); }

    /// The level that a domain is of. O(levels). \pre `domain != root`
    [[nodiscard]] level_id level_of(domain_id domain) const noexcept {
        RACKFIT_ASSERT(domain != root && domains().contains(domain));
        std::uint32_t level = 0;
        while (to_index(domain) >= level_start_[level + 1]) ++level;
        return level_id{level};
    }

    /// The domain one level wider. The root is its own parent.
    [[nodiscard]] domain_id parent(domain_id domain) const noexcept {
        return parent_[to_index(domain)];
    }

    /// The domains one level narrower, in the order in which they were added. A node has none.
    [[nodiscard]] domain_range children(domain_id domain) const noexcept {
        if (is_node(domain)) return {};
        return {first_child_[to_index(domain)], first_child_[to_index(domain) + 1]};
    }

    /// True for a domain that stands in for one that nobody reported. It holds one child, since
    /// nodes that lack a label are not known to be near each other.
    [[nodiscard]] bool is_unknown(domain_id domain) const noexcept {
        return !is_node(domain) &&
               (unknown_[to_index(domain) / 32] >> to_index(domain) % 32 & 1U) != 0;
    }

    /// Whether `is_unknown` holds for any domain.
    [[nodiscard]] bool has_unknown_domains() const noexcept { return has_unknown_; }

    /// The most nodes in any one domain of `level`.
    [[nodiscard]] std::uint32_t largest_domain(level_id level) const noexcept {
        return largest_[to_index(level)];
    }

    /// The narrowest domain that contains both. O(levels).
    [[nodiscard]] domain_id common_ancestor(domain_id a, domain_id b) const noexcept {
        return meet(a, b).first;
    }

    /// The edges on the path between them. O(levels).
    [[nodiscard]] std::uint32_t distance(domain_id a, domain_id b) const noexcept {
        return meet(a, b).second;
    }

    /// GB/s for each GPU, between GPUs whose nearest common domain this is. O(levels).
    [[nodiscard]] std::optional<std::uint32_t> bandwidth(domain_id domain) const noexcept {
        if (domain == root) return hierarchy_.outer_bandwidth;
        return hierarchy_.levels[to_index(level_of(domain))].bandwidth;
    }
    /// @}

    /// \name Nodes
    /// @{
    /// Every node, from 0. There is one at least.
    [[nodiscard]] node_range nodes() const noexcept { return nodes_.front(); }

    /// The nodes that lie in a domain, however far below it.
    [[nodiscard]] node_range nodes(domain_id domain) const noexcept {
        if (!is_node(domain)) return nodes_[to_index(domain)];
        const std::uint32_t node = to_index(domain) - first_node_domain_;
        return {node, node + 1};
    }

    /// Whether the domain is a node seen as a domain of one.
    [[nodiscard]] bool is_node(domain_id domain) const noexcept {
        return to_index(domain) >= first_node_domain_;
    }

    /// The node as a domain of one.
    [[nodiscard]] domain_id domain_of(node_id node) const noexcept {
        RACKFIT_ASSERT(nodes().contains(node));
        return domain_id{first_node_domain_ + to_index(node)};
    }

    /// The domain of `level` that contains the node. O(levels).
    [[nodiscard]] domain_id domain_of(node_id node, level_id level) const noexcept {
        if (level == node_level()) return domain_of(node);
        domain_id domain = leaf_of(node);
        for (auto at = level_count_ - 2; at > to_index(level); --at) domain = parent(domain);
        return domain;
    }

    /// The domain just above the node: its rack, usually.
    [[nodiscard, gnu::always_inline]] domain_id leaf_of(node_id node) const noexcept {
        RACKFIT_ASSERT(nodes().contains(node));
        // Where leaves are alike, arithmetic spares a large cluster a cache miss.
        if (!leaves_are_alike_) return parent(domain_of(node));
        return leaves()[by_leaf_size_.divide(to_index(node))];
    }

    /// The narrowest domain that contains both nodes. O(levels).
    [[nodiscard]] domain_id common_ancestor(node_id a, node_id b) const noexcept {
        return common_ancestor(domain_of(a), domain_of(b));
    }

    /// The edges on the path between two nodes: 2 if they share a leaf. O(levels).
    [[nodiscard]] std::uint32_t distance(node_id a, node_id b) const noexcept {
        return distance(domain_of(a), domain_of(b));
    }
    /// @}

private:
    friend class detail::tree_maker;

    tree() = default;

    /// Of two different vertices, the one with the greater number is never above the other.
    [[nodiscard]] std::pair<domain_id, std::uint32_t> meet(domain_id a,
                                                           domain_id b) const noexcept {
        std::uint32_t edges = 0;
        for (; a != b; ++edges) {
            domain_id& lower = a > b ? a : b;
            lower = parent(lower);
        }
        return {a, edges};
    }

    rackfit::hierarchy hierarchy_;
    std::uint32_t level_count_ = 0;
    std::uint32_t first_node_domain_ = 0;
    level_id slice_level_{};
    std::array<std::uint32_t, max_levels + 1> level_start_{};
    std::array<std::uint32_t, max_levels> largest_{};
    std::vector<domain_id> parent_;
    std::vector<std::uint32_t> first_child_;
    std::vector<node_range> nodes_;
    std::vector<std::uint32_t> unknown_;  // A bit for each domain above the nodes.
    bool has_unknown_ = false;
    bool leaves_are_alike_ = false;
    detail::divisor by_leaf_size_{1};
};

}  // namespace rackfit
