// A site's history under a policy like its own and under rackfit's, over a range of assumptions.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/sim/replay.hpp>

#include "conclusion.hpp"
#include "message.hpp"
#include "run.hpp"
#include "study.hpp"

namespace cli::simulation {
namespace {

/// The runs of the baseline and of the candidate under one set of assumptions.
struct scenario {
    double movable;
    std::int64_t restart;
    outcomes runs{};
};

study read_replay(rackfit::topology racks, record& message, files_by files) {
    (void)message["trace"];
    study plan = read_study(std::move(racks), message, files, json::array({"backfill+defrag"}));
    if (plan.policies.size() != 1)
        message["policies"].fail("give one policy, to set against the baseline");
    if (plan.inputs.is_full_queue || plan.inputs.load || plan.inputs.demand)
        message["trace"].fail("a replay needs the times at which the jobs were submitted");
    sim::slices_of slicing;
    message.read("slice", slicing.size, &field::count, 1U);
    plan.policies.insert(plan.policies.begin(), {"baseline", sim::block_policy()})->policy.slicing =
        slicing;
    // Waits differ much from seed to seed.
    if (!message.find("seeds")) plan.seeds = 10;
    // The recorded run times have the real failures in them.
    if (!message.find("mtbf_days")) plan.inputs.failures.reset();
    if (auto& log = plan.inputs.faults; log && !plan.inputs.fault_servers)
        align_faults(*log,
                     std::ranges::min(plan.inputs.trace->jobs, {}, &sim::job::arrival).arrival);
    return plan;
}

/// As given; then with half as many jobs that can move, with restarts three times as long, and with
/// both.
std::vector<scenario> run_scenarios(study plan) {
    const double movable = plan.inputs.assumed.movable;
    const std::int64_t restart = plan.costs.restart;
    const std::int64_t slow = std::min(3 * restart, sim::max_span);
    std::vector<scenario> all{
        {movable, restart}, {movable / 2, restart}, {movable, slow}, {movable / 2, slow}};
    for (scenario& each : all) {
        plan.inputs.assumed.movable = each.movable;
        plan.costs.restart = each.restart;
        each.runs = run_study(plan);
        plan.costs.episodes = 0;
    }
    return all;
}

/// `figure` takes a run of the baseline, and that of the candidate with the same seed.
template <std::invocable<const sim::outcome&, const sim::outcome&> Figure>
json spread_over(std::span<const scenario> scenarios, Figure figure) {
    std::vector<std::vector<double>> values;
    for (const scenario& each : scenarios) {
        std::ranges::transform(each.runs[0], each.runs[1],
                               std::back_inserter(values.emplace_back()), figure);
    }
    const sim::spread_of_runs found = sim::spread_of(values);
    return {{"mean", found.typical.mean}, {"least", found.least}, {"most", found.most}};
}

json write_gains(std::span<const scenario> scenarios, std::uint32_t gpus) {
    using run = const sim::outcome&;
    return {{"gpu_hours_gained", spread_over(scenarios,
                                             [&](run base, run own) {
                                                 return static_cast<double>(
                                                            own.useful_while_arriving -
                                                            base.useful_while_arriving) *
                                                        gpus / sim::hour;
                                             })},
            {"restarts",
             spread_over(scenarios,
                         [](run /*base*/, run own) { return static_cast<double>(own.moves); })},
            {"mean_wait",
             spread_over(scenarios, [](run /*base*/, run own) { return mean_wait(own); })}};
}

template <std::invocable<const sim::outcome&> Figure>
double of_baseline(std::span<const scenario> scenarios, Figure figure) {
    return spread_over(scenarios, [&](const sim::outcome& base, const sim::outcome& /*own*/) {
        return figure(base);
    })["mean"];
}

json write_waits(std::span<const scenario> scenarios, const sim::outcome& record) {
    const auto& first = scenarios.front().runs;
    std::set<std::uint32_t> sizes;
    for (const sim::outcome* run : {&record, first[0].data(), first[1].data()}) {
        for (const sim::waits& each : run->waits) sizes.insert(each.nodes);
    }
    json rows = json::array();
    for (const std::uint32_t nodes : sizes) {
        const auto has = [&](const sim::outcome& run) {
            return std::ranges::count(run.waits, nodes, &sim::waits::nodes) > 0;
        };
        const auto wait = [&](const sim::outcome& run) {
            return has(run) ? static_cast<double>(
                                  std::ranges::find(run.waits, nodes, &sim::waits::nodes)->mean)
                            : 0;
        };
        json& row = rows.emplace_back(json{{"nodes", nodes},
                                           {"recorded", nullptr},
                                           {"baseline", nullptr},
                                           {"candidate", nullptr}});
        if (has(record)) row["recorded"] = wait(record);
        if (has(first[0][0])) row["baseline"] = of_baseline(scenarios, wait);
        if (has(first[1][0]))
            row["candidate"] = spread_over(
                scenarios,
                [&](const sim::outcome& /*base*/, const sim::outcome& own) { return wait(own); });
    }
    return rows;
}

/// What slicing does to the jobs.
json write_slicing(const study& plan) {
    std::uint64_t resized = 0;
    sim::job largest{};
    for (sim::job& each : draw_workload(plan, plan.first_seed).jobs) {
        const std::uint32_t asked = each.nodes;
        plan.policies.front().policy.slicing(each);
        if (each.nodes != asked) ++resized;
        if (each.nodes >= largest.nodes) largest = std::move(each);
    }
    return {
        {"resized", resized},
        {"largest",
         {{"name", largest.name}, {"nodes", largest.nodes}, {"slice", largest.slice.value_or(1)}}}};
}

/// Less than a thousandth of the work is no gain.
const char* verdict_on(const json& gained, double share) {
    if (share < 0.001) return "none";
    return gained["least"] > 0 ? "gain" : "depends";
}

json summarise_replay(const study& plan, std::span<const scenario> scenarios,
                      const sim::outcome& record) {
    const std::uint32_t gpus = gpus_per_node(plan.racks);
    json reply = summarise(plan, scenarios.front().runs);
    for (const scenario& each : scenarios) {
        reply["scenarios"]
            .emplace_back(json{{"movable", each.movable}, {"restart", each.restart}})
            .update(write_gains({&each, 1}, gpus));
    }
    const double work = of_baseline(scenarios, [](const sim::outcome& run) {
        return static_cast<double>(run.useful_while_arriving);
    });
    const double wait = of_baseline(scenarios, sim::mean_wait);
    json found = write_gains(scenarios, gpus);
    const double gained = found["gpu_hours_gained"]["mean"].get<double>() * sim::hour / gpus;
    found["share_gained"] = gained / std::max(work, 1.0);
    found["verdict"] = verdict_on(found["gpu_hours_gained"], found["share_gained"]);
    found["period"] = record.seconds;
    const double shortened = wait - found["mean_wait"]["mean"].get<double>();
    found["mean_wait"] = {
        {"baseline", wait},
        {"baseline_range",
         spread_over(scenarios, [](const sim::outcome& base,
                                   const sim::outcome& /*own*/) { return mean_wait(base); })},
        {"candidate", found["mean_wait"]}};
    found["waits"] = write_waits(scenarios, record);

    const double all =
        std::max(static_cast<double>(record.seconds) * plan.racks.tree().nodes().size(), 1.0);
    const auto done = static_cast<double>(record.useful_while_arriving);
    reply["baseline_error"] = {
        {"use", {{"recorded", done / all}, {"baseline", work / all}}},
        {"mean_wait", {{"recorded", mean_wait(record)}, {"baseline", wait}}},
        {"exceeds_gain", found["verdict"] != "none" && std::abs(work - done) > gained},
        {"exceeds_shortening", shortened > 0 && std::abs(wait - mean_wait(record)) > shortened}};
    reply["slicing"] = write_slicing(plan);
    reply["conclusion"] = std::move(found);
    return reply;
}

sim::outcome record_of(const study& plan) {
    auto record = sim::recorded(plan.racks, draw_workload(plan, plan.first_seed).jobs,
                                plan.policies.front().policy);
    if (!record) io::reject("trace: ", record.error().message());
    return std::move(*record);
}

int run_replay(const invocation& call) {
    const json message = message_for(call);
    const field whole{message};
    record members{whole};
    if (!message.contains("cluster") && !message.contains("racks"))
        io::reject("give the --cluster on which the jobs ran, or its number of --racks");
    study plan = read_replay(read_simulated_racks(call, members), members, files_by::path);
    if (members.find("html")) plan.costs.episodes = 4;
    const sim::outcome record = record_of(plan);
    const std::vector<scenario> scenarios = run_scenarios(plan);
    json reply = summarise_replay(plan, scenarios, record);
    session none;
    const int status = save_and_report(
        call, none, reply, [](const json& found) { print_sections(sections_of(found)); });
    write_report(members.find("html"), [&] {
        reply["sections"] = sections_of(reply);
        return to_html(reply, plan, scenarios.front().runs);
    });
    return status;
}

}  // namespace
}  // namespace cli::simulation

namespace cli {

json replay_operation(session& context, record& message) {
    using namespace simulation;
    const study plan =
        read_replay(read_simulated_racks(context, message), message, context.files());
    message.finish();
    const sim::outcome record = record_of(plan);
    return summarise_replay(plan, run_scenarios(plan), record);
}

command replay_command() {
    using enum value_kind;
    return {.name = "replay",
            .summary = "Play your own history, and say what rackfit would have gained",
            .examples =
                "  sacct -aXP -r gpu -S now-4weeks "
                "-o JobID,Submit,Start,Elapsed,NNodes,Timelimit,Priority >jobs.txt\n"
                "  rackfit replay jobs.txt --cluster topology.conf --html replay.html",
            .flags = simulation::study_flags(
                {"--cluster", "--slice", "--jobs", "--movable", "--estimate-error", "--faults",
                 "--fault-servers", "--interval", "--write", "--restart", "--seed", "--threads",
                 "--html"},
                {{"trace", "/trace", text, "FILE",
                  "Jobs with the times of their submission and start", true},
                 {"--racks", "/racks", number, "N", "The NVL72 racks on which they ran"},
                 {"--seeds", "/seeds", number, "N", "Runs under each assumption (default 10)"},
                 {"--policy", "/policies", texts, "TERMS",
                  "As for simulate (default: backfill+defrag)"}}),
            .run = simulation::run_replay};
}

}  // namespace cli
