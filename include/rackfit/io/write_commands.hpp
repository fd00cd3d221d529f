#pragma once

/// \file
/// A plan as a shell script that performs it. Writing one runs nothing.

#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/io/detail/script/kubectl.hpp>
#include <rackfit/io/detail/script/scontrol.hpp>

namespace rackfit::io {

/// Whose commands a script has.
enum class control_program : std::uint8_t {
    scontrol,  ///< Slurm's. The script also calls `squeue`.
    kubectl,   ///< That of Kubernetes. The script also calls `jq`.
};

/// A POSIX shell script that drains the plan's nodes, takes its steps wave by wave, and starts the
/// arrivals. It stops at the first command that fails. `state` is the cluster as the plan found it.
///
/// \return `invalid` if a name could be taken for a flag or a list; or, for `kubectl`, if a job is
/// not named `NAMESPACE/NAME`.
template <key JobId>
[[nodiscard]] result<std::string> to_commands(
    control_program program, const basic_cluster<JobId>& state,
    const basic_defrag_plan<JobId>& plan, const std::vector<basic_arrival<JobId>>& arrivals = {}) {
    return detail::guarded([&] {
        const detail::plan_outline outline = detail::outline_of(state, plan, arrivals);
        return "#!/bin/sh\nset -euf\ntrap 'exit 1' HUP INT TERM\n" +
               (program == control_program::scontrol ? detail::scontrol::script(outline)
                                                     : detail::kubectl::script(outline));
    });
}

/// The command that lets these nodes take work again, or nothing if there are none.
[[nodiscard]] inline result<std::string> to_uncordon_command(control_program program,
                                                             const topology& named,
                                                             const std::vector<node_id>& nodes) {
    return detail::guarded([&] {
        const detail::name_list names = detail::host_names(named, nodes);
        if (program == control_program::kubectl || names.empty())
            return detail::kubectl::line("kubectl uncordon", names);
        return detail::text("scontrol update NodeName=", detail::scontrol::hostlist(names),
                            " State=RESUME\n");
    });
}

}  // namespace rackfit::io
