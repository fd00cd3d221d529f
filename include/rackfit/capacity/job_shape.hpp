#pragma once

#include <cstdint>

#include <rackfit/capacity/fleet.hpp>

namespace rackfit {

/// A job as the capacity models see it. The members mean what those of a `request` do.
struct job_shape {
    std::uint32_t nodes = 1;   ///< Spares aside: a multiple of `slice`.
    std::uint32_t slice = 1;   ///< The nodes that must share a rack.
    std::uint32_t spares = 0;  ///< Beside each slice, in its rack.
    bool spread = false;       ///< At most one slice in a rack.
};

namespace detail {

[[nodiscard]] inline result<> validate(const job_shape& job) {
    if (auto valid = validate_slice(job.slice); !valid) return valid;
    if (job.nodes == 0 || job.nodes > max_nodes) return invalid("nodes: must be 1 to ", max_nodes);
    if (job.nodes % job.slice != 0) {
        return invalid("nodes: ", job.nodes, " is not a multiple of the slice, ", job.slice);
    }
    if (std::uint64_t{job.nodes / job.slice} * job.spares > max_nodes - job.nodes) {
        return invalid("spares: with them the job has more than ", max_nodes, " nodes");
    }
    return {};
}

}  // namespace detail
}  // namespace rackfit
