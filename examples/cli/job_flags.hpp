#pragma once

#include <vector>

#include "command.hpp"
#include "protocol.hpp"

namespace cli {

/// The flags that describe a new job, followed by `others`.
[[nodiscard]] std::vector<flag> job_flags(const std::vector<flag>& others);

/// Gives the message's job an identifier that is not in use, if it has none, and
/// spells out its roles and Slurm's flags.
void complete_job(json& message, const cluster& state);

/// Prints a job's nodes, a line for each rack.
void print_placement(const cluster& state, const std::string& id);

}  // namespace cli
