#include <string>
#include <utility>

#include <fmt/format.h>

#include <rackfit/io/carry_over.hpp>
#include <rackfit/operate/add_conditions.hpp>
#include <rackfit/topology/difference.hpp>

#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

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

    auto carried = carry_over(context.state(), described.topology());
    if (!carried) return failure(carried.error());
    add_conditions(carried->state.cluster, described);
    const auto change = difference(state.topology(), described.topology());
    json reply = success();
    reply["added"] = io::write_nodes(change.only_in_second, described.topology());
    reply["removed"] = io::write_nodes(change.only_in_first, state.topology());
    reply["damaged"] = write_damage(carried->damaged);
    reply["abandoned"] = carried->abandoned;
    reply["stopped"] = carried->stopped;
    if (commit) context.replace(std::move(carried->state));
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
