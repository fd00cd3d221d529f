#pragma once

/// \file
/// A plan as a script for Slurm, which moves a job by queueing it again.

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <rackfit/io/detail/script/plan_outline.hpp>
#include <rackfit/io/detail/text/quoting.hpp>

namespace rackfit::io::detail::scontrol {

/// Without `Incomplete`, a job that has just ended would run again. Slurm adds nodes to a list that
/// is shorter than the job, so the size is fixed too.
inline constexpr std::string_view functions = R"sh(
await() { # JOB STATE
    for _ in $(seq 900); do
        [ "$(squeue --noheader --jobs="$1" --format=%T)" != "$2" ] || return 0
        sleep 1
    done
    echo "job $1 is not $2" >&2
    return 1
}
stop() { # JOB
    scontrol requeuehold Incomplete "$1"
    await "$1" PENDING
}
start() { # JOB NODES COUNT
    scontrol update JobId="$1" ReqNodeList="$2" NumNodes="$3-$3" ReservationName="$room" StartTime=now
    scontrol release "$1"
}
)sh";

[[nodiscard]] inline std::string hostlist(const name_list& nodes) {
    return shell_word(compress_hostlist(nodes).value());
}

[[nodiscard]] inline bool starts(const script_step& step) noexcept {
    return step.kind == step_kind::move || step.kind == step_kind::resume;
}

[[nodiscard]] inline std::string start_line(const script_step& step) {
    return text("start ", shell_word(step.job), " ", hostlist(step.to), " ", step.to.size(), "\n");
}

/// Keeps other jobs out of the room meanwhile. FLEX lets a job outlast it.
[[nodiscard]] inline std::string reservation(const plan_outline& plan) {
    std::set<std::string> nodes;
    std::string jobs;
    for (const auto* steps : {&plan.steps, &plan.arrivals}) {
        for (const script_step& step : *steps) {
            if (!starts(step)) continue;
            nodes.insert(step.to.begin(), step.to.end());
            jobs += text(jobs.empty() ? "" : ",", step.job);
        }
    }
    if (jobs.empty()) return {};
    return text("room=rackfit-$$\nusers=$(squeue --noheader --jobs=", shell_word(jobs),
                " --format=%u | sort -u | paste -s -d , -)\n",
                R"(scontrol create reservation ReservationName="$room" Users="$users" Nodes=)",
                hostlist({nodes.begin(), nodes.end()}),
                " StartTime=now Duration=120 Flags=IGNORE_JOBS,FLEX,NO_HOLD_JOBS_AFTER_END\n",
                R"(trap 'scontrol update ReservationName="$room" EndTime=now+1' EXIT)", "\n");
}

[[nodiscard]] inline std::string lines_for(const script_step& step) {
    const std::string job = shell_word(step.job);
    if (step.kind == step_kind::shrink)
        return text("scontrol update JobId=", job, " NodeList=", hostlist(step.to), "\n");
    std::string out = step.kind == step_kind::resume ? "" : text("stop ", job, "\n");
    if (step.kind == step_kind::evict) out += text("scontrol release ", job, "\n");
    return starts(step) ? out + start_line(step) : out;
}

[[nodiscard]] inline std::string script(const plan_outline& plan) {
    std::string out{functions};
    if (!plan.drained.empty())
        out += text("scontrol update NodeName=", hostlist(plan.drained),
                    " State=DRAIN Reason=", shell_word(plan.reason), "\n");
    out += reservation(plan);
    std::string waits;
    for (const script_step* last = nullptr; const script_step& step : plan.steps) {
        if (last == nullptr || last->wave != step.wave)
            out += text(std::exchange(waits, {}), "\n# Wave ", step.wave + 1, "\n");
        last = &step;
        out += lines_for(step);
        if (starts(step)) waits += text("await ", shell_word(step.job), " RUNNING\n");
    }
    out += waits;
    for (const script_step& job : plan.arrivals)
        out += text("\n# The room is made\n", start_line(job), "await ", shell_word(job.job),
                    " RUNNING\n");
    return out;
}

}  // namespace rackfit::io::detail::scontrol
