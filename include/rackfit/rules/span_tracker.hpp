#pragma once

/// \file
/// The limits on how many domains a job may touch, and the count against them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/core/small_vector.hpp>
#include <rackfit/model/placement.hpp>
#include <rackfit/rules/count_rules.hpp>

namespace rackfit::detail {

/// Takes nodes, and says whether they keep a limit on the domains of each level, and what is left
/// of it. It has a bit for each domain, so adding a node takes O(levels).
class span_tracker {
public:
    /// The tree must outlive it.
    span_tracker(const tree& shape, const per_level<std::uint32_t>& most,
                 std::span<const node_id> nodes = {})
        : shape_{&shape}, most_{most} {
        add(nodes);
    }

    /// Adds `count` nodes of a leaf.
    void add(domain_id leaf, std::uint32_t count) {
        if (empty()) touched_.resize(shape_->leaves().last() / word_bits + 1);
        span_[shape_->node_level()] += count;
        level_id level = shape_->leaf_level();
        for (domain_id at = leaf; at != tree::root && !touches(at); at = shape_->parent(at)) {
            touched_[to_index(at) / word_bits] |= bit(to_index(at));
            ++span_[level];
            level = level_above(level);
        }
    }

    /// Vacant ranks are passed over.
    void add(std::span<const node_id> nodes) {
        for (const node_id node : nodes) {
            if (node != no_node) add(shape_->leaf_of(node), 1);
        }
    }

    /// Whether it has added no more domains than `before`, of which it is a copy, had left.
    [[nodiscard]] bool keeps_limits_of(const span_tracker& before) const noexcept {
        const auto is_passed = [&](level_id level) {
            return span_[level] - before.span_[level] > before.left(level);
        };
        return std::none_of(shape_->levels().begin(), shape_->levels().end(), is_passed);
    }

    /// Whether the nodes may be added.
    [[nodiscard]] bool allows(std::span<const node_id> nodes) const {
        span_tracker more = *this;
        more.add(nodes);
        return more.keeps_limits_of(*this);
    }

    /// How many more domains of the level may be touched.
    [[nodiscard]] std::uint32_t left(level_id level) const noexcept {
        return excess(most_[level], span_[level]);
    }

    [[nodiscard]] std::uint32_t span(level_id level) const noexcept { return span_[level]; }
    [[nodiscard]] bool empty() const noexcept { return touched_.empty(); }

    /// \pre The domain lies above the nodes.
    [[nodiscard]] bool touches(domain_id domain) const noexcept {
        return !empty() && (touched_[to_index(domain) / word_bits] & bit(to_index(domain))) != 0;
    }

private:
    const tree* shape_;
    per_level<std::uint32_t> most_;
    per_level<std::uint32_t> span_;
    small_vector<std::uint64_t, 4> touched_;
};

/// Some slices of a job that may touch only so many domains of a level. A group, `within`,
/// `at_most` and a bond are each one such limit, over more or fewer slices.
struct slice_limit {
    enum class source : std::uint8_t { group, role, bond };

    /// The slices of one role, from `first` up to but excluding `last`.
    struct run {
        std::uint32_t role;
        std::uint32_t first;
        std::uint32_t last;
    };

    source from;
    level_id level;
    std::uint32_t most;
    small_vector<run, 1> runs;
    std::uint32_t bond = 0;

    [[nodiscard]] span_tracker tracker(const tree& shape) const {
        per_level<std::uint32_t> limits{unlimited};
        limits[level] = most;
        return {shape, limits};
    }

    /// The nodes that count towards it. Spares do, except in a group.
    [[nodiscard]] std::vector<node_id> nodes(std::span<const placement> roles) const {
        std::vector<node_id> all;
        for (const auto [number, first, last] : runs) {
            const placement& role = roles[number];
            const node_id* const ranks = role.nodes.data();
            all.insert(all.end(), ranks + std::size_t{first} * role.request.slice,
                       ranks + std::size_t{last} * role.request.slice);
            if (from != source::group)
                all.insert(all.end(), role.spares.begin(), role.spares.end());
        }
        return all;
    }

    [[nodiscard]] bool is_kept(const tree& shape, std::span<const placement> roles) const {
        return tracker(shape).allows(nodes(roles));
    }
};

/// Every limit on the span of a job's roles, those over the fewest slices first. \pre Their
/// requests are valid.
[[nodiscard]] inline std::vector<slice_limit> limits_of(const tree& shape,
                                                        std::span<const placement> roles) {
    using enum slice_limit::source;
    std::vector<slice_limit> limits;
    std::map<std::pair<std::uint32_t, level_id>, slice_limit> bonds;
    for (std::uint32_t role = 0; role < roles.size(); ++role) {
        const request& wanted = roles[role].request;
        const slice_limit::run whole{role, 0, roles[role].slice_count()};
        for (const auto& [level, nodes] : wanted.groups) {
            for (std::uint32_t first = 0, count = nodes / wanted.slice; first < whole.last;
                 first += count) {
                limits.push_back(
                    {group, *shape.find_level(level), 1, {{role, first, first + count}}});
            }
        }
        const auto limit = [&](const std::string& level, std::uint32_t most) {
            limits.push_back({slice_limit::source::role, *shape.find_level(level), most, {whole}});
        };
        if (keeps_to_one_fabric(shape, wanted)) limit(shape.name(level_id{0}), 1);
        if (!wanted.within.empty()) limit(wanted.within, 1);
        for (const auto& [level, most] : wanted.at_most) limit(level, most);
        for (const auto& [number, name, most] : wanted.bonds) {
            // The bond of the whole job has the least number, and is to come last.
            const level_id level = *shape.find_level(name);
            slice_limit& shared =
                bonds.try_emplace({~number, level}, slice_limit{bond, level, most, {}, number})
                    .first->second;
            shared.most = std::min(shared.most, most);
            if (shared.runs.empty() || shared.runs.back().role != role)
                shared.runs.push_back(whole);
        }
    }
    for (auto& entry : bonds) limits.push_back(std::move(entry.second));
    return limits;
}

}  // namespace rackfit::detail
