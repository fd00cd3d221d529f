#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/core/result.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

[[nodiscard]] inline result<> validate(const hierarchy& shape) {
    const auto& levels = shape.levels;
    if (levels.size() < 2 || levels.size() > max_levels) {
        return invalid("levels: there must be 2 to ", max_levels, ", not ", levels.size());
    }
    bool has_slice_level = shape.slice_level.empty();
    for (std::size_t i = 0; i < levels.size(); ++i) {
        if (levels[i].name.empty()) return invalid("levels: level ", i, " has no name");
        for (std::size_t wider = 0; wider < i; ++wider) {
            if (levels[wider].name == levels[i].name) {
                return invalid("levels: ", quote(levels[i].name), " is named twice");
            }
        }
        has_slice_level = has_slice_level || levels[i].name == shape.slice_level;
    }
    if (!has_slice_level) {
        return invalid("slice_level: there is no level ", quote(shape.slice_level));
    }
    if (shape.gpus_per_node == 0U) return invalid("gpus_per_node: must be at least 1");
    return {};
}

/// Derives the arrays of a `tree` from its parents.
class tree_maker {
public:
    /// `parents` has an entry for every vertex, in their final order, and `unknown` one for every
    /// vertex but the nodes.
    [[nodiscard]] static tree make(hierarchy levels, const std::vector<std::uint32_t>& level_sizes,
                                   std::vector<domain_id> parents,
                                   const std::vector<bool>& unknown) {
        tree made;
        made.hierarchy_ = std::move(levels);
        made.level_count_ = size32(level_sizes);
        made.first_node_domain_ = size32(unknown);
        made.parent_ = std::move(parents);
        made.slice_level_ =
            made.find_level(made.hierarchy_.slice_level).value_or(made.leaf_level());
        made.level_start_[0] = 1;
        for (std::uint32_t level = 0; level < made.level_count_; ++level) {
            made.level_start_[level + 1] = made.level_start_[level] + level_sizes[level];
        }
        made.unknown_.resize(unknown.size() / 32 + 1);
        for (std::size_t domain = 0; domain < unknown.size(); ++domain) {
            if (!unknown[domain]) continue;
            made.unknown_[domain / 32] |= 1U << domain % 32;
            made.has_unknown_ = true;
        }
        link_children(made);
        measure_domains(made);
        return made;
    }

private:
    static void link_children(tree& made) {
        made.first_child_.resize(made.first_node_domain_ + 1);
        std::uint32_t child = 1;
        for (std::uint32_t domain = 0; domain <= made.first_node_domain_; ++domain) {
            while (child < made.parent_.size() && to_index(made.parent_[child]) < domain) ++child;
            made.first_child_[domain] = child;
        }
    }

    static void measure_domains(tree& made) {
        std::vector<std::uint32_t> sizes(made.first_node_domain_);
        for (std::uint32_t vertex = size32(made.parent_) - 1; vertex > 0; --vertex) {
            sizes[to_index(made.parent_[vertex])] +=
                made.is_node(domain_id{vertex}) ? 1 : sizes[vertex];
        }
        made.nodes_.resize(made.first_node_domain_);
        made.nodes_[0] = {0, sizes[0]};
        for (std::uint32_t level = 0; level + 1 < made.level_count_; ++level) {
            std::uint32_t next = 0;
            for (const domain_id domain : made.domains(level_id{level})) {
                const std::uint32_t size = sizes[to_index(domain)];
                made.nodes_[to_index(domain)] = {next, next + size};
                next += size;
                made.largest_[level] = std::max(made.largest_[level], size);
            }
        }
        made.largest_[made.level_count_ - 1] = 1;
        const std::uint32_t leaf_size = std::max(made.largest_domain(made.leaf_level()), 1U);
        made.by_leaf_size_ = divisor{leaf_size};
        made.leaves_are_alike_ =
            std::uint64_t{made.leaves().size()} * leaf_size == made.nodes().size();
    }
};

}  // namespace rackfit::detail
