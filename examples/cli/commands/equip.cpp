#include <fmt/format.h>

#include "message.hpp"
#include "run.hpp"
#include "text.hpp"

namespace cli {
namespace {

int run_equip(const invocation& call) {
    const json message = message_for(call);
    session context = open_session(call);
    return ask_and_report(call, context, message, [&](const json& reply) {
        fmt::print("Set the capacity of {}.\n", counted(reply["equipped"].size(), "node"));
        note_if_unsaved(call);
    });
}

}  // namespace

json equip_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const auto all = state.tree().nodes();
    std::vector<rackfit::node_id> nodes{all.begin(), all.end()};
    message.read("nodes", nodes, io::read_nodes, std::cref(state.topology()));
    const auto has = io::read_capacity(message);
    message.finish();
    auto changes = state.transaction();
    for (const rackfit::node_id node : nodes) {
        if (auto set = state.set_capacity(node, has); !set) return failure(set.error());
    }
    json reply{{"status", "ok"}, {"equipped", io::write_nodes(nodes, state.topology())}};
    changes.commit();
    return reply;
}

command equip_command() {
    using enum value_kind;
    return {.name = "equip",
            .summary = "Say what nodes have, so that small jobs can share them",
            .examples =
                "  rackfit equip topology.conf --gpus 4 --cpu 144 --memory 960 --save state.json",
            .cluster = cluster_use::changes,
            .flags = {{"--nodes", "/nodes", text, "HOSTLIST", "These nodes (default: all)"},
                      {"--gpus", "/gpus", number, "N", "GPUs in each"},
                      {"--cpu", "/cpu", number, "N", "CPU, in any unit"},
                      {"--memory", "/memory", number, "N", "Memory, in any unit"},
                      {"--resource", "/resources", counts, "NAME=N", "Any other resource"}},
            .run = run_equip};
}

}  // namespace cli
