#pragma once

/// \file
/// The nodes of a job, in rank order, as launchers take them. Each is `invalid` if a rank is
/// vacant, or if a name could not be a host's: it has a blank, say, or a bracket.

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <rackfit/io/detail/slurm/layout.hpp>
#include <rackfit/io/detail/text/quoting.hpp>

namespace rackfit::io {

/// A Slurm hostlist that expands to the ranks in order, as for `sbatch --nodelist`.
[[nodiscard]] inline result<std::string> to_hostlist(const topology& named,
                                                     std::span<const node_id> ranks) {
    return detail::guarded(
        [&] { return compress_hostlist(detail::plain_names(named, ranks)).value(); });
}

/// A name on each line, as for `mpirun --hostfile` and `SLURM_HOSTFILE`.
[[nodiscard]] inline result<std::string> to_host_file(const topology& named,
                                                      std::span<const node_id> ranks) {
    return detail::guarded([&] {
        std::string out;
        for (const std::string& name : detail::plain_names(named, ranks)) out += name + '\n';
        return out;
    });
}

/// The `nodes_config.cfg` that the IMEX daemons of a job in one NVLink domain share.
struct imex_file {
    domain_id domain;  ///< The NVLink domain.

    /// The domain's label, made unique and fit to be part of a file's name.
    std::string name;

    /// The names of the job's nodes in the domain, one on each line, in rank order.
    std::string content{};
};

/// One file for each NVLink domain that the nodes touch, in the order of its first rank.
[[nodiscard]] inline result<std::vector<imex_file>> to_imex_files(const topology& named,
                                                                  std::span<const node_id> ranks) {
    return detail::guarded([&] {
        const std::vector<std::string> hosts = detail::plain_names(named, ranks);
        detail::unique_names names{named, named.tree().rack_level()};
        std::vector<imex_file> files;
        std::unordered_set<node_id> listed;  // Ranks may share a node.
        std::unordered_map<domain_id, std::size_t> position;
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            const domain_id domain =
                named.tree().domain_of(ranks[rank], named.tree().slice_level());
            const auto [file, is_new] = position.try_emplace(domain, files.size());
            if (is_new) files.push_back({domain, names.of(domain)});
            if (listed.insert(ranks[rank]).second)
                files[file->second].content += hosts[rank] + '\n';
        }
        return files;
    });
}

/// The YAML of a pod's `affinity`, which allows these nodes alone. It selects by the name of the
/// node, which its hostname label need not be; Kubernetes allows one name in such a term.
[[nodiscard]] inline result<std::string> to_node_affinity(const topology& named,
                                                          std::span<const node_id> ranks) {
    return detail::guarded([&] {
        std::string out =
            "affinity:\n"
            "  nodeAffinity:\n"
            "    requiredDuringSchedulingIgnoredDuringExecution:\n"
            "      nodeSelectorTerms:\n";
        for (const std::string& name : detail::plain_names(named, ranks)) {
            out +=
                detail::text("        - matchFields: [{key: metadata.name, operator: In, values: [",
                             detail::yaml_string(name), "]}]\n");
        }
        return out;
    });
}

}  // namespace rackfit::io
