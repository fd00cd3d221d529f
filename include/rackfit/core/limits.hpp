#pragma once

/// \file
/// Input beyond these limits is `invalid`. They are chosen so that no sum or product in the library
/// can wrap: the cost of every job on the largest cluster still fits in 63 bits.

#include <cstdint>

#include <rackfit/core/detail/compiler.hpp>

namespace rackfit {

/// The most nodes in a topology, and in a request together with its spares.
inline constexpr std::uint32_t max_nodes = std::uint32_t{1} << 22;

/// The most levels in a topology, the level of the nodes included.
inline constexpr std::uint32_t max_levels = 16;

/// The most roles in a gang, over all its replicas.
inline constexpr std::uint32_t max_roles = 4096;

/// The most roles in a batch, over all its jobs.
inline constexpr std::uint32_t max_batch_roles = 65'536;

/// The most ranks that one role may have on a node.
inline constexpr std::uint32_t max_ranks_per_node = 256;

/// The most GPUs that a node may have if jobs are to share it.
inline constexpr std::uint32_t max_gpus = 64;

/// The most resources of the host's own on a node, or in a portion.
inline constexpr std::uint32_t max_resources = 64;

/// The most that a node may have, or a portion ask, of CPU, memory or any other resource.
inline constexpr std::int64_t max_resource_amount = std::int64_t{1} << 52;

/// The most that disturbing one job may cost.
inline constexpr std::int64_t max_cost = std::int64_t{1} << 40;

/// The latest time and the longest duration, in seconds. Times count from any epoch.
inline constexpr std::int64_t max_seconds = std::int64_t{1} << 40;

}  // namespace rackfit
