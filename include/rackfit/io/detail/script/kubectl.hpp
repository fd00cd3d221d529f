#pragma once

/// \file
/// A plan as a script for Kubernetes. No command says where a new pod goes, so the script cordons
/// every node that has room, and opens only a job's destination while its pods are replaced.
/// It opens them all at the end, so it first checks that nobody else has cordoned one.

#include <algorithm>
#include <string>
#include <string_view>

#include <rackfit/io/detail/script/plan_outline.hpp>
#include <rackfit/io/detail/text/quoting.hpp>

namespace rackfit::io::detail::kubectl {

/// A job is NAMESPACE/NAME, where the name is that of its pod, their group or their owner.
inline constexpr std::string_view functions = R"sh(
are_open() { # NODE...
    closed=$(kubectl get nodes --field-selector=spec.unschedulable=true --output=name)
    for node; do
        ! printf '%s\n' "$closed" | grep -qxF "node/$node" ||
            { echo "node $node has been cordoned since the plan was made" >&2 && return 1; }
    done
}
pods() { # JOB NODE
    listed=$(kubectl get pods --namespace="${1%%/*}" --output=json --field-selector="spec.nodeName=$2")
    printf '%s' "$listed" | jq --raw-output --arg name "${1#*/}" '.items[]
        | select([.metadata | .name, .labels[]?, .annotations[]?, .ownerReferences[]?.name]
            + [.spec.schedulingGroup[]?] | any(. == $name)) | .metadata.name'
}
stop() { # JOB NODE...
    job=$1 && shift
    names=
    for node; do names="$names $(pods "$job" "$node")"; done
    case $names in *[!\ ]*) ;; *) echo "job $job has no pod on $*" >&2 && return 1 ;; esac
    for name in $names; do kubectl delete pod --namespace="${job%%/*}" --ignore-not-found "$name"; done
}
await() { # JOB NODE...
    job=$1 && shift
    tries=0
    for node; do
        until [ -n "$(pods "$job" "$node")" ]; do
            [ $((tries += 1)) -le 900 ] || { echo "job $job has no pod on $node" >&2 && return 1; }
            sleep 1
        done
    done
}
start() { # JOB NODE...
    job=$1 && shift
    kubectl uncordon "$@"
    await "$job" "$@"
    kubectl cordon "$@"
}
)sh";

[[nodiscard]] inline std::string line(std::string command, const name_list& nodes) {
    for (const std::string& node : nodes) command += ' ' + shell_word(node);
    return nodes.empty() ? "" : command + '\n';
}

[[nodiscard]] inline std::string job_word(const script_step& step) {
    const std::size_t slash = step.job.find('/');
    if (slash == 0 || slash == std::string::npos)
        reject("job ", excerpt(step.job), " is not named NAMESPACE/NAME");
    return shell_word(step.job);
}

/// A job that restarts has all its pods replaced, also on the nodes that it keeps.
[[nodiscard]] inline std::string lines_for(const script_step& step) {
    name_list left = step.kind == step_kind::resume ? name_list{} : step.from;
    if (step.kind == step_kind::shrink)
        std::erase_if(
            left, [&](const std::string& node) { return std::ranges::count(step.to, node) > 0; });
    const bool starts = step.kind == step_kind::move || step.kind == step_kind::resume;
    return line("stop " + job_word(step), left) +
           (starts ? line("start " + job_word(step), step.to) : "");
}

[[nodiscard]] inline std::string script(const plan_outline& plan) {
    std::string out =
        text(functions, line("are_open", plan.open), line("kubectl cordon", plan.drained));
    if (!plan.open.empty())
        out += text("reopen() {\n    ", line("kubectl uncordon", plan.open),
                    "}\ntrap reopen EXIT\n", line("kubectl cordon", plan.open));
    for (const script_step* last = nullptr; const script_step& step : plan.steps) {
        if (last == nullptr || last->wave != step.wave)
            out += text("\n# Wave ", step.wave + 1, "\n");
        last = &step;
        out += lines_for(step);
    }
    for (const script_step& job : plan.arrivals)
        out += text("\n# The room is made\n", line("start " + job_word(job), job.to));
    return out;
}

}  // namespace rackfit::io::detail::kubectl
