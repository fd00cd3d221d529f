#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rackfit {

/// One level of a topology.
struct level {
    std::string name{};  ///< Such as "rack". Requests name a level by it, so it may not be empty.

    /// GB/s for each GPU, between GPUs whose nearest common domain is of this level.
    std::optional<std::uint32_t> bandwidth{};

    friend bool operator==(const level&, const level&) = default;
};

/// What the levels of a topology are, apart from the domains that fill them.
struct hierarchy {
    /// From the widest to the nodes: two at least, and each with a name of its own.
    std::vector<level> levels{};

    /// The level of the NVLink domain, where slices go. Empty for the level just above the nodes.
    std::string slice_level{};

    /// GB/s for each GPU, between domains of the widest level.
    std::optional<std::uint32_t> outer_bandwidth{};

    /// At least 1, if it is known. It is a node's capacity until the cluster is told another.
    std::optional<std::uint32_t> gpus_per_node{};

    /// The domains of the widest level are separate fabrics, so no job spans two. One whose ranks
    /// need no network says so by an `at_most` of `max_nodes` on that level.
    bool disconnected = false;

    friend bool operator==(const hierarchy&, const hierarchy&) = default;
};

}  // namespace rackfit
