#pragma once

#include <vector>

#include "command.hpp"
#include "protocol.hpp"

namespace cli {

/// The flags for those rules and terms of a job that can change while it runs.
[[nodiscard]] std::vector<flag> rule_flags();

/// Replaces Slurm's word `topo` by the name of the level.
void translate_exclusive(json& job, const rackfit::tree& shape);

/// The flags that describe a new job, followed by `others`.
[[nodiscard]] std::vector<flag> job_flags(const std::vector<flag>& others);

/// Gives the message's job an identifier that is not in use, if it has none, and
/// spells out its roles and Slurm's flags.
void complete_job(json& message, const io::state& saved);

/// Prints a job's nodes, a line for each rack.
void print_placement(const cluster& state, const std::string& id);

/// Prints a job on one line.
void print_job_line(const cluster::job_type& job, const rackfit::topology& named);

[[nodiscard]] const cluster::job_type& read_running_job(const field& id, const cluster& state);

}  // namespace cli
