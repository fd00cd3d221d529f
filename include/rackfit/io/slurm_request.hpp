#pragma once

/// \file
/// Slurm's words for the shape of a job, in rackfit's.

#include <algorithm>
#include <cstdint>
#include <optional>

#include <rackfit/core/result.hpp>
#include <rackfit/model/request.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::io {

/// The options of `sbatch` that have these names.
struct slurm_request {
    std::uint32_t nodes = 1;                 ///< `--nodes`: one count, not a range.
    std::optional<std::uint32_t> segment{};  ///< `--segment`, in nodes.
    bool spread_segments = false;            ///< `--spread-segments`, which needs a segment.
    bool consolidate_segments = false;       ///< `--consolidate-segments`, which needs one too.
    bool exclusive_topo = false;             ///< `--exclusive=topo`.
};

namespace detail {

/// The narrowest level, from `base` up, that has a domain of this many nodes.
[[nodiscard]] inline std::optional<level_id> narrowest_level_for(const tree& shape,
                                                                 std::uint64_t nodes,
                                                                 level_id base) {
    for (std::uint32_t above = to_index(base) + 1; above > 0; --above) {
        if (shape.largest_domain(level_id{above - 1}) >= nodes) return level_id{above - 1};
    }
    return std::nullopt;
}

}  // namespace detail

/// The request that means what Slurm's options do. A segment is a slice, at the narrowest level
/// that can hold it; one that is larger than the job is the job. Consolidated segments lie within
/// the narrowest level that can hold them all. As in Slurm, where no level is wide enough the whole
/// cluster serves. O(levels). It is `invalid` unless the segments make up the job.
///
/// `base` is the level of Slurm's base blocks, if that is not the NVLink domain's.
[[nodiscard]] inline result<request> to_request(const tree& shape, const slurm_request& asked,
                                                std::optional<level_id> base = {}) {
    using rackfit::detail::invalid;
    const level_id racks = base.value_or(shape.slice_level());
    request wanted{.nodes = asked.nodes};
    if (asked.exclusive_topo) wanted.exclusive = shape.name(racks);
    if (!asked.segment) {
        if (!asked.spread_segments && !asked.consolidate_segments) return wanted;
        return invalid("segment: it is needed to spread or consolidate segments");
    }
    if (asked.nodes == 0) return invalid("nodes: must be at least 1");
    if (asked.segment == 0U) return invalid("segment: must be at least 1");
    const std::uint32_t size = std::min(*asked.segment, asked.nodes);
    if (asked.nodes % size != 0) {
        return invalid("nodes: ", asked.nodes, " is not a multiple of the segment, ", size);
    }
    const auto level = detail::narrowest_level_for(shape, size, racks);
    if (!level) return wanted;
    wanted.slice = size;
    if (*level != shape.slice_level()) wanted.slice_level = shape.name(*level);
    if (size == asked.nodes) return wanted;

    wanted.spread = asked.spread_segments;
    const std::uint64_t room = wanted.spread ? shape.largest_domain(*level) : size;
    const auto outer = detail::narrowest_level_for(shape, asked.nodes / size * room, racks);
    if (asked.consolidate_segments && outer) wanted.within = shape.name(*outer);
    return wanted;
}

}  // namespace rackfit::io
