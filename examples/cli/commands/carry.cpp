#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/repair/carry_over.hpp>

#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// The names of the nodes that only `some` has.
json nodes_only_in(const rackfit::topology& some, const rackfit::topology& other) {
    json names = json::array();
    for (const rackfit::node_id node : some.tree().nodes()) {
        if (!other.find_node(some.label(node))) names.push_back(some.label(node));
    }
    return names;
}

/// What the new description says of its nodes adds to what was known. Both have one topology.
void add_conditions(const cluster& described, cluster& state) {
    for (const auto node : described.nodes(rackfit::node_flag::down).to_vector()) {
        state.set_down(node).value();
    }
    for (const auto node : described.nodes(rackfit::node_flag::cordoned).to_vector()) {
        state.set_cordoned(node).value();
    }
    for (const std::string& tag : described.tags()) {
        for (const auto node : described.nodes_tagged(tag)) state.set_tag(node, tag).value();
    }
}

int run_carry(const invocation& call) {
    session context = open_session(call);
    const io::state next = load_state(call, call.settings.front().values.front());
    const json message{
        {"op", "carry"}, {"to", io::write_state(next.cluster, next.plans)}, {"commit", true}};
    return ask_and_report(call, context, message, [&](const json& reply) {
        fmt::print("{} added, {} removed, {} damaged\n", counted(reply["added"].size(), "node"),
                   reply["removed"].size(), counted(reply["damaged"].size(), "slice"));
        print_damage(reply["damaged"]);
        for (const json& name : reply["abandoned"]) {
            fmt::print("The plan {} is abandoned: its target is broken.\n",
                       printable(name.get<std::string>()));
        }
        for (const json& id : reply["stopped"]) {
            fmt::print("{}: stopped, and no plan will resume it\n",
                       printable(id.get<std::string>()));
        }
        note_if_unsaved(call);
    });
}

}  // namespace

json carry_operation(session& context, record& message) {
    const cluster& state = context.state().cluster;
    const field target = message["to"];
    bool commit = false;
    message.read("commit", commit, &field::flag);
    message.finish();
    const cluster described = io::read_state(target).cluster;
    if (!described.jobs().empty() || !described.holds().empty() || described.reserve() > 0) {
        target.fail("must describe nodes only, with no jobs, holds or reserve");
    }

    auto carried = carry_over(state, described.topology(), context.state().plans);
    if (!carried) return failure(carried.error());
    add_conditions(described, carried->cluster);
    json reply = success();
    reply["added"] = nodes_only_in(described.topology(), state.topology());
    reply["removed"] = nodes_only_in(state.topology(), described.topology());
    reply["damaged"] = write_damage(carried->damaged);
    reply["abandoned"] = carried->abandoned;
    reply["stopped"] = carried->stopped;
    if (commit) context.replace({std::move(carried->cluster), std::move(carried->plans)});
    return reply;
}

command carry_command() {
    return {.name = "carry",
            .summary = "Carry the jobs over to a new topology, and list the slices that it damages",
            .examples =
                "  rackfit carry state.json --to /etc/slurm/topology.conf --commit\n"
                "  rackfit repair state.json --commit",
            .cluster = cluster_use::changes,
            .flags = {{"--to", "/to", value_kind::text, "FILE", "The new topology", true}},
            .run = run_carry};
}

}  // namespace cli
