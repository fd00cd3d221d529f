#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/replace_file.hpp>

#include "study.hpp"

namespace cli::simulation {

std::vector<flag> study_flags(const std::vector<std::string_view>& names,
                              const std::vector<flag>& others) {
    using enum value_kind;
    std::vector<flag> flags{
        {"--racks", "/racks", number, "N", "NVL72 racks (default 128)"},
        {"--cluster", "/cluster", text, "FILE", "Or the topology of this file"},
        {"--policy", "/policies", texts, "TERMS",
         "Terms joined by +: blind, best_fit, end_together, defrag, wait, thrift=N, spares=N, "
         "reserve=N, "
         "slice=N, fifo, priority, backfill (default: six policies)"},
        {"--queue", "/queue", text, "NAME", "For all: fifo (default), priority or backfill"},
        {"--slice", "/slice", number, "N", "The slice of large jobs that have none (default 16)"},
        {"--trace", "/trace", text, "FILE", "Jobs: CSV, Standard Workload Format or sacct"},
        {"--mix", "/mix", text, "NAME", "Or generated: large, mixed (default), odd or small"},
        {"--class", "/classes", counts, "NODES/SLICE=SHARE", "Or a mix of your own"},
        {"--jobs", "/jobs", number, "N", "How many (default 8000, or the whole trace)"},
        {"--load", "/load", number, "SHARE",
         "Time the arrivals to ask for this share of the nodes"},
        {"--full-queue", "/full_queue", none, "", "All jobs of the trace wait from the start"},
        {"--movable", "/movable", number, "SHARE", "Of the jobs that do not say (default 80%)"},
        {"--estimate-error", "/estimate_error", number, "SIGMA",
         "Of the estimates made up for jobs with none (default 0.3)"},
        {"--no-estimates", "/no_estimates", none, "", "Make up no estimates"},
        {"--node-mtbf", "/mtbf_days", number, "DAYS", "A node's mean uptime (default 234)"},
        {"--repair-hours", "/repair_hours", number, "HOURS", "The mean repair (default 133)"},
        {"--unavailability", "/unavailability", number, "SHARE", "Or the share of nodes down"},
        {"--median-repair-hours", "/median_repair_hours", number, "HOURS",
         "Makes repair times log-normal, not exponential"},
        {"--faults", "/faults", text, "FILE", "Or a log of faults: CSV or JSON"},
        {"--fault-servers", "/fault_servers", number, "N",
         "The log is of another cluster, which had this many"},
        {"--no-failures", "/no_failures", none, "", "Or none"},
        {"--interval", "/checkpoint_interval", seconds, "SECONDS",
         "Between checkpoints (default 3600)"},
        {"--write", "/checkpoint_write", seconds, "SECONDS", "The stall for one (default 0)"},
        {"--restart", "/restart", seconds, "SECONDS", "After a failure or a move (default 600)"},
        {"--slowdown", "/slowdown", number, "SHARE",
         "The throughput lost when a slice crosses racks (default 12.6%)"},
        {"--price", "/price", number, "MONEY", "Of a GPU-hour"},
        {"--seeds", "/seeds", number, "N", "Runs of each policy (default 3)"},
        {"--seed", "/seed", number, "N", "The first seed (default 1)"},
        {"--threads", "/threads", number, "N", "Runs at once (default: all cores)"},
        {"--csv", "/csv", text, "FILE", "Write the figures"},
        {"--svg", "/svg", text, "FILE", "Write a picture of the node-hours"},
        {"--html", "/html", text, "FILE", "Write a report with charts and rack maps"}};
    std::erase_if(flags, [&](const flag& each) {
        return !names.empty() && std::ranges::count(names, each.name) == 0;
    });
    flags.insert(flags.begin(), others.begin(), others.end());
    return flags;
}

void write_report(const std::optional<field>& path, const std::function<std::string()>& content) {
    if (!path) return;
    path->require(io::replace_file(path->string(), content()));
}

}  // namespace cli::simulation
