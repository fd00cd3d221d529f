#pragma once

/// \file
/// The rules of a Slurm job that depend on the topology and on the other sources.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/rules/check.hpp>

namespace rackfit::io::detail {

/// Under `topology/block` a job without segments lies in the narrowest level that can hold it, and
/// there in the fewest domains of the next.
inline void keep_to_fewest_blocks(const tree& shape, request& wanted) {
    const auto level = narrowest_level_for(shape, wanted.nodes, shape.leaf_level());
    if (level == shape.leaf_level() && !wanted.min_nodes && wanted.slice == 1) {
        wanted.slice = wanted.nodes;
        if (wanted.nodes > 1 && *level != shape.slice_level())
            wanted.slice_level = shape.name(*level);
        return;
    }
    if (level) wanted.within = shape.name(*level);
    if (level == shape.leaf_level()) return;
    const level_id below = level ? rackfit::detail::level_below(*level) : level_id{0};
    // A site's slice stands for a segment that Slurm does not show, and may leave nodes over.
    const std::uint32_t size = shape.largest_domain(below);
    const std::uint32_t usable = wanted.slice <= size ? size - (size % wanted.slice) : size;
    wanted.at_most.push_back({shape.name(below), rackfit::detail::divide_up(wanted.nodes, usable)});
}

/// Slurm lists a job's nodes by name, so where that breaks its slices they go in the tree's order.
inline bool is_in_shape_if_sorted(const tree& shape, placement& placed) {
    const auto is_in_shape = [&] {
        placement whole{placed.request, placed.nodes};
        whole.request.portion.reset();
        whole.request.ranks_per_node.reset();
        return check(shape, whole).has_value();
    };
    if (placed.nodes.empty() || is_in_shape()) return true;
    std::ranges::sort(placed.nodes);
    return is_in_shape();
}

/// A running job that breaks the rule of blocks must have segments that its source does not show,
/// and is then kept from spreading any further.
inline void add_block_rule(const tree& shape, placement& placed) {
    placement ruled = placed;
    keep_to_fewest_blocks(shape, ruled.request);
    if (is_in_shape_if_sorted(shape, ruled)) {
        placed = std::move(ruled);
    } else {
        const auto racks = domains_touched(shape, placed.nodes, shape.leaf_level());
        placed.request.at_most.push_back(
            {shape.name(shape.leaf_level()), rackfit::detail::size32(racks)});
    }
}

inline void add_segments(const tree& shape, slurm_job& job, bool has_blocks) {
    request& wanted = job.draft.roles.front().placed.request;
    job.shape.nodes = wanted.nodes;
    const auto said =
        to_request(shape, job.shape, has_blocks ? shape.leaf_level() : shape.slice_level());
    if (!said) {
        job.draft.pin(text("its segments cannot be told: ", said.error().message()));
        return;
    }
    wanted.exclusive = said->exclusive;
    if (!job.shape.segment) return;
    wanted.slice = said->slice;
    wanted.slice_level = said->slice_level;
    wanted.spread = said->spread;
    wanted.within = said->within;
    if (wanted.min_nodes)
        wanted.min_nodes =
            rackfit::detail::divide_up(*wanted.min_nodes, wanted.slice) * wanted.slice;
}

/// A narrow column cuts the name of a partition short, so a name that none has may be the start of
/// some. A job is held to no partition if the sources show none.
template <key JobId>
void add_partitions(const basic_cluster<JobId>& cluster, slurm_job& job) {
    constexpr std::string_view prefix = "partition=";
    if (job.partitions.empty() || cluster.tags(prefix).empty()) return;
    node_clause clause{"partition"};
    for (const std::string_view name : words(job.partitions, ",")) {
        const std::vector<std::string> tags = cluster.tags(text(prefix, name));
        const bool is_whole = !tags.empty() && tags.front().size() == prefix.size() + name.size();
        for (const std::string& tag : std::span{tags}.first(is_whole ? 1 : tags.size()))
            clause.values.push_back(tag.substr(prefix.size()));
    }
    if (clause.values.empty()) {
        job.draft.pin(text("no listed node is in its partition ", excerpt(job.partitions)));
        return;
    }
    job.draft.roles.front().filter.all.push_back(std::move(clause));
}

/// \pre The job's nodes are in its placement, and the cluster has the facts about nodes.
template <key JobId>
void add_slurm_rules(const basic_cluster<JobId>& cluster, bool has_blocks, slurm_job& job) {
    const tree& shape = cluster.tree();
    role_draft& role = job.draft.roles.front();
    add_partitions(cluster, job);
    if (cluster.find_hold(job.reservation) != nullptr) {
        role.placed.request.hold = job.reservation;
        role.filter.all.push_back({"reservation", node_clause::test::in, {job.reservation}});
    } else if (!job.reservation.empty()) {
        job.draft.pin(text("its reservation ", excerpt(job.reservation), " is not listed"));
    }
    if (job.switches > 0 && job.switches <= max_nodes && !has_blocks)
        role.placed.request.at_most.push_back({shape.name(shape.leaf_level()), job.switches});
    if (has_blocks && !job.shape.segment) add_block_rule(shape, role.placed);
    if (role.placed.request.slice > 1) is_in_shape_if_sorted(shape, role.placed);
}

}  // namespace rackfit::io::detail
