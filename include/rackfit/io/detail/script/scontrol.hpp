#pragma once

/// \file
/// A plan as a script for Slurm, which moves a job by queueing it again.

#include <string>
#include <string_view>
#include <utility>

#include <rackfit/io/detail/script/plan_outline.hpp>
#include <rackfit/io/detail/text/quoting.hpp>

namespace rackfit::io::detail::scontrol {

/// A job is steered by a reservation of its new nodes, and not by a list of them: Slurm refuses a
/// list across blocks, and a running job cannot lose one. A job is killed when its reservation
/// ends, so that ends by itself only once it has no job. Without `Incomplete`, a job that has just
/// ended would run again. No name has a comma.
inline constexpr std::string_view functions = R"sh(
room=rackfit_$$_ reserved='' held=''
show() { # JOB FORMAT
    squeue --noheader --jobs="$1" --format="$2"
}
await() { # JOB STATE
    for _ in $(seq 900); do
        [ "$(show "$1" %T)" != "$2" ] || return 0
        sleep 1
    done
    echo "job $1 is not $2" >&2
    return 1
}
reserve() { # JOB NODES
    own=$(show "$1" %v)
    [ "${own:-(null)}" = '(null)' ] || { echo "job $1 has a reservation of its own" >&2 && return 1; }
    scontrol create reservation ReservationName="$room$1" Users="$(show "$1" %u)" Nodes="$2" StartTime=now \
        Duration=infinite Flags=IGNORE_JOBS,OVERLAP,NO_HOLD_JOBS_AFTER_END,PURGE_COMP=2:00:00
    reserved=$reserved$1,
}
stop() { # JOB
    scontrol requeuehold Incomplete "$1"
    held=$held$1,
    await "$1" PENDING
}
start() { # JOB
    scontrol update JobId="$1" ReservationName="$room$1" StartTime=now
    scontrol release "$1"
}
let_go() {
    set +e
    IFS=,
    for job in $reserved; do
        [ "$(show "$job" %v)" != "$room$job" ] || scontrol update JobId="$job" ReservationName=
        scontrol delete ReservationName="$room$job"
    done
    for job in $held; do
        [ "$(show "$job" %T)" != PENDING ] || scontrol release "$job"
    done
}
trap let_go EXIT
)sh";

[[nodiscard]] inline std::string hostlist(const name_list& nodes) {
    return shell_word(compress_hostlist(nodes).value());
}

[[nodiscard]] inline bool starts(const script_step& step) noexcept {
    return step.kind == step_kind::move || step.kind == step_kind::resume;
}

[[nodiscard]] inline std::string start_line(const script_step& step) {
    return text("start ", shell_word(step.job), "\n");
}

/// They come first, and so keep other jobs out of the room meanwhile.
[[nodiscard]] inline std::string reservations(const plan_outline& plan) {
    std::string out;
    for (const auto* steps : {&plan.steps, &plan.arrivals}) {
        for (const script_step& step : *steps) {
            if (starts(step))
                out += text("reserve ", shell_word(step.job), " ", hostlist(step.to), "\n");
        }
    }
    return out;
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
    std::string out = text(functions, reservations(plan));
    if (!plan.drained.empty())
        out += text("scontrol update NodeName=", hostlist(plan.drained),
                    " State=DRAIN Reason=", shell_word(plan.reason), "\n");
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
