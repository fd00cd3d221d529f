// The racks to buy, for each slice size and number of spares.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/sim/least_racks.hpp>

#include "message.hpp"
#include "run.hpp"
#include "table.hpp"
#include "text.hpp"

namespace cli::simulation {
namespace {

std::vector<std::uint32_t> read_choices(record& message, const char* key, std::uint32_t least,
                                        std::vector<std::uint32_t> usual) {
    constexpr std::size_t most = 18;
    const auto list = message.find(key);
    if (!list) return usual;
    std::vector<std::uint32_t> given;
    list->for_each([&](const field& each) {
        given.push_back(static_cast<std::uint32_t>(each.whole(least, most)));
    });
    if (given.empty() || given.size() > most) list->fail("give 1 to ", most);
    return given;
}

sim::service_target read_target(record& message) {
    sim::service_target target;
    if (!message.find("wait") && !message.find("share"))
        io::reject("give a target: a wait, or the share of jobs that start at once");
    message.read("wait", target.wait, &field::seconds);
    message.read("share", target.share, &field::number);
    return target;
}

/// Fewer racks; then less lost to restarts.
json best_of(const json& choices) {
    const auto rank = [](const json& each) {
        return std::pair{each.value("racks", rackfit::max_nodes), each.value("lost", 0.0)};
    };
    return *std::ranges::min_element(choices, {}, rank);
}

json find_size(record& message, files_by files) {
    const sim::service_target target = read_target(message);
    const std::vector<std::uint32_t> slices = read_choices(message, "slices", 1, {16, 18});
    const std::vector<std::uint32_t> spares = read_choices(message, "spares", 0, {0, 1});
    if (const auto load = message.find("load"))
        load->fail("give a demand in nodes, since the size is not known");
    study plan = read_study(rackfit::nvl72(1), message, files, json::array({"backfill+defrag"}));
    if (plan.policies.size() != 1) message["policies"].fail("give one policy");
    if (plan.inputs.is_full_queue)
        io::reject(
            "demand: the jobs have no times of arrival, so say how many nodes they keep busy");
    if (plan.inputs.faults)
        message["faults"].fail("give rates of failure, which hold for any size");
    message.finish();
    std::vector<sim::workload> loads;
    loads.reserve(plan.seeds);
    for (std::uint32_t round = 0; round < plan.seeds; ++round)
        loads.push_back(draw_workload(plan, plan.first_seed + round));

    json choices = json::array();
    std::vector<std::future<rackfit::result<sim::sizing>>> answers;
    for (const std::uint32_t slice : slices) {
        for (const std::uint32_t count : spares) {
            // Only a slice of more than half a rack is given spares.
            if (slice + count > 18 || (count > 0 && slice <= 9)) continue;
            sim::policy rules = plan.policies.front().policy;
            rules.slicing = sim::slices_of{slice, sim::slices_of{}.size, true};
            rules.spares = count;
            choices.push_back({{"slice", slice}, {"spares", count}});
            if (answers.size() >= plan.threads) answers[answers.size() - plan.threads].wait();
            answers.push_back(std::async(std::launch::async, [&, rules] {
                return least_racks(loads, rules, target, plan.costs);
            }));
        }
    }
    if (answers.empty())
        io::reject("spares: they go beside slices of 10 nodes or more, in racks of 18");
    for (std::size_t at = 0; at < answers.size(); ++at) {
        const auto found = answers[at].get();
        if (found.status() == rackfit::status::invalid) return failure(found.error());
        choices[at].update(
            found ? json{{"racks", found->racks}, {"share", found->share}, {"lost", found->lost}}
                  : failure(found.error()));
    }
    json reply = success();
    reply.update(best_of(choices));
    reply["target"] = {{"wait", target.wait}, {"share", target.share}};
    reply["choices"] = std::move(choices);
    return reply;
}

void print_size(const json& reply) {
    const double wait = reply["target"]["wait"];
    fmt::print(
        "{}, with slices of {} and {} beside each, start {:.4g}% of the jobs of every size {}.\n\n",
        counted(reply["racks"], "rack"), reply["slice"].get<int>(),
        counted(reply["spares"], "spare"), 100 * reply["target"]["share"].get<double>(),
        wait > 0 ? "within " + duration_text(wait) : "at once");
    text_rows rows{{"slice", "spares", "racks", "in time, %", "lost to restarts, %"}};
    for (const json& each : reply["choices"]) {
        const auto percent = [&](const char* key) {
            return each.contains(key) ? fmt::format("{:.2f}", 100 * each[key].get<double>()) : "-";
        };
        rows.push_back({each["slice"].dump(), each["spares"].dump(),
                        each.contains("racks") ? each["racks"].dump() : "none", percent("share"),
                        percent("lost")});
    }
    print_rows(rows);
}

int run_size(const invocation& call) {
    json message = message_for(call);
    message.erase("op");
    const field whole{message};
    record members{whole};
    session none;
    return save_and_report(call, none, find_size(members, files_by::path), print_size);
}

}  // namespace
}  // namespace cli::simulation

namespace cli {

json size_operation(session& context, record& message) {
    return simulation::find_size(message, context.files());
}

command size_command() {
    using enum value_kind;
    return {
        .name = "size",
        .summary = "Find the fewest racks that serve a workload, and the best slice and spares",
        .examples =
            "  rackfit size --trace jobs.txt --wait 3600\n"
            "  rackfit size --mix large --demand 2000 --share 90% --slices 8,16,18",
        .flags = simulation::study_flags(
            {"--trace", "--mix", "--class", "--jobs", "--movable", "--estimate-error",
             "--node-mtbf", "--repair-hours", "--unavailability", "--median-repair-hours",
             "--no-failures", "--interval", "--write", "--restart", "--seeds", "--seed",
             "--threads"},
            {{"--wait", "/wait", seconds, "SECONDS",
              "Jobs are to start this soon (default: at once)"},
             {"--share", "/share", number, "SHARE",
              "Of the jobs of each size that must (default 95%)"},
             {"--demand", "/demand", number, "NODES",
              "Time the arrivals to keep so many busy on average"},
             {"--slices", "/slices", numbers, "N", "The slice sizes to compare (default 16,18)"},
             {"--spares", "/spares", numbers, "N", "The spares to compare (default 0,1)"},
             {"--policy", "/policies", texts, "TERMS",
              "As for simulate (default: backfill+defrag)"}}),
        .run = simulation::run_size};
}

}  // namespace cli
