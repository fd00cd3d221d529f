// The commands restore, reserve and health.

#include <string>

#include <fmt/format.h>

#include <rackfit/repair/spares.hpp>

#include "message.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

void print_waiting(const json& reply) {
    if (reply["damaged"].empty()) return;
    fmt::print("{} still damaged: run rackfit repair.\n",
               counted(reply["damaged"].size(), "slice"));
}

int run_restore(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        fmt::print("{} back in service\n", counted(reply["restored"].size(), "node"));
        for (const json& each : reply["spares"]) {
            fmt::print("{}: new spare {}\n", printable(each["id"].get<std::string>()),
                       printable(each["node"].get<std::string>()));
        }
        print_waiting(reply);
        note_if_unsaved(call);
    });
}

int run_reserve(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        fmt::print("{} in reserve now\n", counted(reply["reserved"].size(), "node"));
        note_if_unsaved(call);
    });
}

int run_health(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        const json& down = reply["down"];
        fmt::print("{} down{}{}\n", counted(down.size(), "node"), down.empty() ? "" : ": ",
                   name_list(down));
        print_damage(reply["damaged"]);
        for (const json& each : reply["without_spares"]) {
            fmt::print("{}: {}: no spare left\n", printable(each["id"].get<std::string>()),
                       slice_name(each));
        }
        print_waiting(reply);
    });
}

}  // namespace

json restore_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const auto list = message.find("nodes");
    const auto nodes =
        list ? io::read_nodes(*list, state.topology()) : std::vector<rackfit::node_id>{};
    message.finish();

    rackfit::node_set returned = state.nodes(rackfit::node_flag::down);
    const auto added = restore(state, nodes);
    if (!added) return failure(added.error());
    returned -= state.nodes(rackfit::node_flag::down);
    json reply = success();
    reply["restored"] = io::write_nodes(returned.to_vector(), state.topology());
    reply["spares"] = json::array();
    for (const auto& [id, node] : *added) {
        reply["spares"].push_back({{"id", id}, {"node", state.topology().label(node)}});
    }
    reply["damaged"] = write_damage(damaged_slices(state, context.state().plans));
    return reply;
}

json reserve_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const field nodes = message["reserve"];
    message.finish();
    nodes.require(state.set_reserve(nodes.count()));
    json reply = success();
    reply["reserved"] =
        io::write_nodes(state.nodes(rackfit::node_flag::reserve).to_vector(), state.topology());
    return reply;
}

json health_operation(session& context, record& message) {
    const cluster& state = context.state().cluster;
    message.finish();
    json reply = success();
    reply["down"] =
        io::write_nodes(state.nodes(rackfit::node_flag::down).to_vector(), state.topology());
    reply["damaged"] = write_damage(damaged_slices(state, context.state().plans));
    json& exposed = reply["without_spares"] = json::array();
    for (const auto& each : slices_without_spares(state)) {
        io::put(exposed.emplace_back(json{{"id", each.job}, {"slice", each.slice}}), "role",
                each.role);
    }
    return reply;
}

command restore_command() {
    return {
        .name = "restore",
        .summary = "Put nodes back in service, and top up the jobs' spares",
        .examples = "  rackfit restore state.json --nodes 'gpu[004,131]' --commit",
        .cluster = cluster_use::changes,
        .flags = {{"--nodes", "/nodes", value_kind::text, "HOSTLIST", "The nodes that are back"}},
        .run = run_restore};
}

command reserve_command() {
    return {
        .name = "reserve",
        .summary = "Keep some nodes of every rack idle, for repairs",
        .examples = "  rackfit reserve state.json --per-rack 2 --commit",
        .cluster = cluster_use::changes,
        .flags = {{"--per-rack", "/reserve", value_kind::number, "N", "0 for no reserve", true}},
        .run = run_reserve};
}

command health_command() {
    return {
        .name = "health",
        .summary = "List the nodes that are down, and the slices that are damaged or lack spares",
        .examples = "  rackfit health state.json",
        .cluster = cluster_use::reads,
        .run = run_health};
}

}  // namespace cli
