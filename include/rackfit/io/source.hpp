#pragma once

/// \file
/// What a reader is told beside the text.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rackfit::io {

/// What a reader took a source for.
enum class format : std::uint8_t {
    state,         ///< rackfit's own.
    slurm_conf,    ///< `topology.conf`, or `scontrol show topology`.
    slurm_yaml,    ///< `topology.yaml`.
    slurm_output,  ///< The nodes or jobs that `sinfo`, `squeue` or `scontrol` print.
    kubernetes,    ///< Nodes, pods, and the objects that bear on them.
    nvidia_smi,    ///< What `nvidia-smi` says of the fabric that each GPU is in.
    inventory,     ///< A table with a row for each node.
    site_rules,    ///< A site's rules for its jobs.
};

/// Where a text comes from.
struct source {
    /// For messages.
    std::string name = "input";

    /// Where the files that it includes are. With none, it may include nothing.
    std::optional<std::filesystem::path> folder{};

    /// The node that the output of `nvidia-smi` is from, if the text does not say.
    std::string host = "localhost";
};

/// Choices that the text leaves open. A format that has no use for one ignores it.
struct read_options {
    /// Which of Slurm's named topologies to read, if not the default.
    std::string topology{};

    /// The Kubernetes label keys, or the columns of a table, that are the levels: widest first.
    std::vector<std::string> levels{};

    /// The level that is the NVLink domain, where the source does not say so or is wrong.
    std::string nvlink_level{};
};

}  // namespace rackfit::io
