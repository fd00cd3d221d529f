#pragma once

/// \file
/// Input beyond these limits, or those of `core/limits.hpp`, is refused before memory is spent on
/// it. Below them, reading takes time and memory in proportion to the input and what it names.

#include <cstddef>
#include <cstdint>

#include <rackfit/core/limits.hpp>

namespace rackfit::io {

/// The largest file or message, with all that it includes; and the most text that the hostlists of
/// one topology may expand to.
inline constexpr std::size_t max_input_bytes = std::size_t{256} << 20U;

/// The deepest JSON or YAML: an array and an object for each level, and a few around them.
inline constexpr std::size_t max_json_depth = 2 * max_levels + 8;

/// The most memory that the aliases of a YAML file may add by repeating their anchors.
inline constexpr std::size_t max_yaml_repeats = std::size_t{16} << 20U;

/// The most tags in one `<fabric>` element of `nvidia-smi -q -x`, and so its deepest nesting.
inline constexpr std::size_t max_fabric_tags = 256;

/// The most values in one range of a hostlist, as in Slurm.
inline constexpr std::uint64_t max_hostlist_range = 65'536;

/// The most racks in one domain that `BlockSizes` can describe, as in Slurm.
inline constexpr std::uint64_t max_block_width = 32'768;

/// How deeply `Include` lines may nest.
inline constexpr std::size_t max_include_depth = 16;

/// The most `Include` lines in a file and all that it includes.
inline constexpr std::size_t max_includes = 65'536;

}  // namespace rackfit::io
