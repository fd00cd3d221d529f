#include <functional>
#include <optional>
#include <string>

#include <rackfit/io/replace_file.hpp>

#include "message.hpp"
#include "run.hpp"
#include "study.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void write_report(const std::optional<field>& path, const std::function<std::string()>& content) {
    if (!path) return;
    path->require(io::replace_file(path->string(), content()));
}

int run_simulate(const invocation& call) {
    json message = message_for(call);
    message.erase("op");
    const field whole{message};
    record members{whole};
    simulation::study plan = simulation::read_study(call, members);
    if (members.find("html")) plan.costs.episodes = 4;

    const simulation::outcomes runs = run_study(plan);
    if (plan.inputs.is_full_queue && runs.front().front().seconds == 0) {
        complain(
            "warning: the run ended as it began, since no job had to wait; give more --jobs, or a "
            "--load");
    }
    const json summary = summarise(plan, runs);
    session none;
    const int status = save_and_report(call, none, summary, simulation::print_table);
    write_report(members.find("csv"), [&] { return simulation::to_csv(summary); });
    write_report(members.find("svg"), [&] { return simulation::to_svg(summary); });
    write_report(members.find("html"), [&] { return to_html(summary, plan, runs); });
    return status;
}

}  // namespace

command simulate_command() {
    using enum value_kind;
    return {
        .name = "simulate",
        .summary = "Compare policies on a simulated cluster",
        .examples =
            "  rackfit simulate --html report.html\n"
            "  rackfit simulate --cluster topology.conf --trace jobs.csv --queue backfill --price "
            "4\n"
            "  rackfit simulate --mix large --load 90% --policy defrag --policy defrag+reserve=1",
        .flags =
            {{"--racks", "/racks", number, "N", "NVL72 racks (default 128)"},
             {"--cluster", "/cluster", text, "FILE", "Or the topology of this file"},
             {"--policy", "/policies", texts, "TERMS",
              "Terms joined by +: blind, best_fit, end_together, defrag, thrift=N, spares=N, "
              "reserve=N, "
              "slice=N, fifo, priority, backfill (default: six policies)"},
             {"--queue", "/queue", text, "NAME", "For all: fifo (default), priority or backfill"},
             {"--slice", "/slice", number, "N",
              "The slice of large jobs that have none (default 16)"},
             {"--trace", "/trace", text, "FILE", "Jobs: CSV, Standard Workload Format or sacct"},
             {"--mix", "/mix", text, "NAME", "Or generated: large, mixed (default), odd or small"},
             {"--class", "/classes", counts, "NODES/SLICE=SHARE", "Or a mix of your own"},
             {"--jobs", "/jobs", number, "N", "How many (default 8000, or the whole trace)"},
             {"--load", "/load", number, "SHARE",
              "Time the arrivals to ask for this share of the nodes"},
             {"--full-queue", "/full_queue", none, "", "All jobs of the trace wait from the start"},
             {"--movable", "/movable", number, "SHARE",
              "Of the jobs that do not say (default 80%)"},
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
             {"--interval", "/checkpoint_interval", number, "SECONDS",
              "Between checkpoints (default 3600)"},
             {"--write", "/checkpoint_write", number, "SECONDS", "The stall for one (default 0)"},
             {"--restart", "/restart", number, "SECONDS",
              "After a failure or a move (default 600)"},
             {"--slowdown", "/slowdown", number, "SHARE",
              "The throughput lost when a slice crosses racks (default 14.4%)"},
             {"--price", "/price", number, "MONEY", "Of a GPU-hour"},
             {"--seeds", "/seeds", number, "N", "Runs of each policy (default 3)"},
             {"--seed", "/seed", number, "N", "The first seed (default 1)"},
             {"--threads", "/threads", number, "N", "Runs at once (default: all cores)"},
             {"--csv", "/csv", text, "FILE", "Write the figures"},
             {"--svg", "/svg", text, "FILE", "Write a picture of the node-hours"},
             {"--html", "/html", text, "FILE", "Write a report with charts and rack maps"}},
        .run = run_simulate};
}

}  // namespace cli
