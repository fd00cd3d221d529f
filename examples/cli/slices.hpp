#pragma once

/// \file
/// Slices and domains, as the messages about health and repair have them.

#include <set>
#include <string>
#include <vector>

#include <rackfit/repair/damage.hpp>

#include "protocol.hpp"

namespace cli {

/// A domain by its path: an array of names, or one string with slashes between them. Its name
/// alone will do if no other has it.
[[nodiscard]] rackfit::domain_id read_domain(const field& value, const rackfit::topology& named);

/// The message's `nodes`, and those of its `domains`, in ascending order. It must name some.
[[nodiscard]] std::vector<rackfit::node_id> read_nodes_and_domains(record& message,
                                                                   const rackfit::topology& named);

/// The jobs that have a rank on any of the nodes.
[[nodiscard]] std::set<std::string> jobs_on(const cluster& state,
                                            const std::vector<rackfit::node_id>& nodes);

[[nodiscard]] json write_damage(const std::vector<rackfit::basic_damaged_slice<std::string>>& all);

/// "slice 2", or "role 1 slice 2".
[[nodiscard]] std::string slice_name(const json& slice);

/// A line for each slice that `write_damage` has written.
void print_damage(const json& slices);

}  // namespace cli
