// The commands for jobs that run: list and grow.

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <rackfit/place/grow_gang.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "run.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

int run_list(const invocation& call) {
    session context = open_session(call);
    const cluster& state = context.state().cluster;
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        if (state.jobs().empty()) fmt::print("There are no jobs.\n");
        for (const auto& job : state.jobs()) print_job_line(job, state.topology());
        for (const json& each : reply["queue"]) {
            const std::string reason = each.value("reason", "");
            fmt::print("waiting {}{}{}\n", printable(each["id"].get<std::string>()),
                       reason.empty() ? "" : ": ", printable(reason));
        }
        for (const json& each : reply["holds"]) {
            std::string when;
            for (const char* const end : {"from", "until"}) {
                if (each.contains(end)) when += fmt::format(", {} {}", end, each[end].dump());
            }
            fmt::print("hold {}{}: {}\n", printable(each["name"].get<std::string>()), when,
                       name_list(each["nodes"]));
        }
        for (const auto& run : context.state().plans) {
            fmt::print("plan {}: {} left\n", printable(run.name),
                       counted(run.rest.steps.size(), "step"));
        }
    });
}

int run_grow(const invocation& call) {
    json message = message_for(call);
    session context = open_session(call);
    message["commit"] = true;
    return ask_and_report(call, context, message, [&](const json& /*reply*/) {
        print_placement(context.state().cluster, message["id"]);
        note_if_unsaved(call);
    });
}

}  // namespace

json list_operation(session& context, record& message) {
    message.finish();
    const io::state& saved = context.state();
    const rackfit::topology& named = saved.cluster.topology();
    json reply = success();
    for (const char* const key : {"jobs", "holds", "plans", "queue"}) reply[key] = json::array();
    for (const auto& job : saved.cluster.jobs()) reply["jobs"].push_back(io::write_job(job, named));
    for (const auto& kept : saved.cluster.holds())
        reply["holds"].push_back(io::write_hold(kept, named));
    for (const auto& run : saved.plans) reply["plans"].push_back(io::write_execution(run, named));
    for (const auto& job : saved.queue) {
        if (saved.cluster.find_job(job.id) == nullptr)
            reply["queue"].push_back(io::write_queued_job(job, named));
    }
    return reply;
}

json grow_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const planning common = read_planning(message);
    const std::string id = message["id"].string();
    const cluster::job_type& job = read_running_job(message["id"], state);
    const std::uint32_t extra = message["extra"].count(1);
    std::uint32_t role = 0;
    message.read("role", role, &field::count, 0U);
    rackfit::place_options options{.now = common.now, .budget = common.budget};
    message.read("order", options.order, &field::strings);
    message.read("hold", options.hold, &field::string);
    message.finish();

    const auto grown = grow(state, job.roles, role, extra, options);
    if (!grown) return failure(grown.error(), state.topology());
    json reply = success();
    write_nodes_of(reply, {&static_cast<const rackfit::placement&>(*grown), 1}, state.topology());
    reply["optimal"] = grown->optimal;
    if (!common.commit) return reply;
    const auto done = state.extend(id, *grown, role, {.hold = options.hold, .now = options.now});
    return done ? reply : failure(done.error());
}

command list_command() {
    return {.name = "list",
            .summary = "List the jobs, the queue, the holds, and the plans under way",
            .examples = "  rackfit list state.json",
            .cluster = cluster_use::reads,
            .run = run_list};
}

command grow_command() {
    using enum value_kind;
    return {
        .name = "grow",
        .summary = "Give a running job more nodes, under its rules",
        .examples = "  rackfit grow state.json train --extra 16 --commit",
        .cluster = cluster_use::changes,
        .flags = {{"id", "/id", text, "NAME", "The job", true},
                  {"--extra", "/extra", number, "N", "The nodes to add, in whole slices", true},
                  {"--role", "/role", number, "N", "Which role of a gang (default 0)"},
                  {"--order", "/order", texts, "LEVEL", "Compare the span of this level first"},
                  {"--hold", "/hold", text, "NAME", "The job may use the nodes of this hold"},
                  {"--now", "/now", number, "SECONDS", "The present time"},
                  {"--budget", "/budget", number, "STEPS", "The most work that the search may do"}},
        .run = run_grow};
}

}  // namespace cli
