#pragma once

/// \file
/// What a request allows of its counts by domain.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/limits.hpp>
#include <rackfit/model/placement.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

inline constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

/// A value for each level of a tree.
template <class T>
class per_level {
public:
    constexpr explicit per_level(T initial = {}) noexcept { values_.fill(initial); }

    constexpr T& operator[](level_id level) noexcept { return values_[to_index(level)]; }
    constexpr const T& operator[](level_id level) const noexcept {
        return values_[to_index(level)];
    }

    friend bool operator==(const per_level&, const per_level&) = default;

private:
    std::array<T, max_levels> values_{};
};

[[nodiscard]] constexpr level_id level_below(level_id level) noexcept {
    return level_id{to_index(level) + 1};
}
[[nodiscard]] constexpr level_id level_above(level_id level) noexcept {
    return level_id{to_index(level) - 1};
}

/// The sizes and limits of a valid request, resolved against a tree.
///
/// Slices, groups and spares all come down to one rule: the nodes that the job has in a domain,
/// spares included, are a multiple of that level's *quantum*. All amounts here count spares.
struct count_rules {
    std::uint32_t slice = 1;
    std::uint32_t unit = 1;   ///< A slice with its spares.
    std::uint32_t step = 1;   ///< The widest quantum: the job's size is a multiple of it.
    std::uint32_t need = 1;   ///< The whole job.
    std::uint32_t least = 1;  ///< The least of its range of sizes.
    level_id slice_level{};
    bool spread = false;
    std::optional<level_id> exclusive{};
    per_level<std::uint32_t> quantum{1};

    /// The most domains of each level. A limit on one level bounds the wider ones too, and is
    /// entered for them.
    per_level<std::uint32_t> most{unlimited};

    /// The most nodes in one domain of each level, and in one member of some groupings.
    per_level<std::uint32_t> cap{unlimited};
    std::vector<node_cap> member_caps{};

    bool balanced = false;
    std::map<domain_id, std::uint32_t>
        slices_had{};  ///< If so, those of a role that is being added to.
    std::vector<replica_cap> replica_caps{};
    std::vector<tag_points> prefer{};
    std::optional<level_id> preferred_level{};

    std::optional<rackfit::portion> portion{};
    std::uint32_t per_node = 1;  ///< The most ranks on one node.

    friend bool operator==(const count_rules&, const count_rules&) = default;

    /// The ranks among `amount` nodes.
    [[nodiscard]] std::uint32_t ranks(std::uint32_t amount) const noexcept {
        return amount / unit * slice;
    }

    /// An upper bound on the amount in one domain of the level, from its size alone.
    [[nodiscard]] std::uint32_t largest(const tree& shape, level_id level) const noexcept {
        return shape.largest_domain(level) * per_node;
    }

    /// Whether each slice must lie on one node, and cannot.
    [[nodiscard]] bool outgrows_a_node(const tree& shape) const noexcept {
        return quantum[shape.node_level()] > 1 && (!portion || unit > slice);
    }

    /// The most of the job that a domain can hold, if its children can hold `amount` between them.
    [[nodiscard]] std::uint32_t holds(level_id level, std::uint32_t amount) const noexcept {
        amount = std::min({amount, spread && level == slice_level ? unit : need, cap[level]});
        return quantum[level] == 1 ? amount : round_down(amount, quantum[level]);
    }

    /// Whether the level's limit says more than the limits below it imply.
    [[nodiscard]] bool is_limited(level_id level, const tree& shape) const noexcept {
        return most[level] < (level == shape.node_level() ? unlimited : most[level_below(level)]);
    }

    [[nodiscard]] bool is_capped_above(level_id level) const noexcept {
        return level != level_id{0} &&
               (cap[level_above(level)] != unlimited || is_capped_above(level_above(level)));
    }

    /// Whether it has a cap or is balanced, so that not every domain with room will do.
    [[nodiscard]] bool limits_shares(const tree& shape) const noexcept {
        return balanced || !member_caps.empty() || is_capped_above(shape.node_level());
    }

    /// Notes the slices that a balanced role has already.
    void start_from(const tree& shape, const placement& had) {
        slices_had.clear();
        for (std::uint32_t number = 0; balanced && number < had.slice_count(); ++number) {
            const auto ranks = had.slice(number);
            const auto first = std::find_if(ranks.begin(), ranks.end(),
                                            [](node_id node) { return node != no_node; });
            if (first != ranks.end()) ++slices_had[shape.domain_of(*first, slice_level)];
        }
    }

    /// Whether the role is balanced, if it must be, once it has these further slices and their
    /// spares.
    [[nodiscard]] bool is_balanced_with(const tree& shape, std::span<const node_id> added) const {
        if (!balanced) return true;
        std::map<domain_id, std::uint32_t> nodes;
        for (const auto& [domain, slices] : slices_had) nodes[domain] = slices * unit;
        for (const node_id node : added) ++nodes[shape.domain_of(node, slice_level)];
        std::uint32_t fewest = unlimited;
        std::uint32_t greatest = 0;
        for (const auto& [domain, count] : nodes) {
            fewest = std::min(fewest, count);
            greatest = std::max(greatest, count);
        }
        return excess(greatest, fewest) <= unit;
    }

    /// The nodes that must lie together in one domain of `level`: each such lot is an item to pack.
    [[nodiscard]] std::uint32_t item_size(level_id level) const noexcept {
        return most[level] == 1 && need > 0 ? need : quantum[level];
    }
};

/// Whether the topology itself keeps the request within one domain of the widest level.
[[nodiscard]] inline bool keeps_to_one_fabric(const tree& shape, const request& wanted) noexcept {
    return shape.hierarchy().disconnected &&
           std::none_of(wanted.at_most.begin(), wanted.at_most.end(), [&](const span_limit& each) {
               return each.domains == max_nodes && each.level == shape.name(level_id{0});
           });
}

/// The level of a valid request's slices.
[[nodiscard]] inline level_id slice_level_of(const tree& shape, const request& wanted) noexcept {
    if (wanted.slice_level.empty()) return shape.slice_level();
    return shape.find_level(wanted.slice_level).value_or(shape.slice_level());
}

/// The level whose domains a valid request has to itself. A job of whole nodes has those to itself
/// anyway, so that level does not count.
[[nodiscard]] inline std::optional<level_id> exclusive_level_of(const tree& shape,
                                                                const request& wanted) noexcept {
    if (wanted.exclusive.empty()) return std::nullopt;
    const auto level = shape.find_level(wanted.exclusive);
    return level == shape.node_level() ? std::nullopt : level;
}

}  // namespace rackfit::detail
