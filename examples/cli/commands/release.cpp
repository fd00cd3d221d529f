#include <fmt/format.h>

#include "message.hpp"
#include "run.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

int run_release(const invocation& call) {
    const json message = message_for(call);
    session context = open_session(call);
    return ask_and_report(call, context, message, [&](const json& reply) {
        const std::string id = printable(message["id"].get<std::string>());
        if (reply["found"] == true) {
            fmt::print(
                "{}: released{}\n", id,
                context.state().cluster.find_job(message["id"]) == nullptr ? "" : " in part");
        } else {
            fmt::print("{}: there is no such job\n", id);
        }
        note_if_unsaved(call);
    });
}

}  // namespace

json release_operation(session& context, record& message) {
    cluster& state = context.state().cluster;
    const std::string id = message["id"].string();
    const auto list = message.find("nodes");
    const auto nodes =
        list ? io::read_nodes(*list, state.topology()) : std::vector<rackfit::node_id>{};
    message.finish();

    json reply = success();
    reply["found"] = state.find_job(id) != nullptr;
    if (!list) {
        state.release(id);
    } else if (const auto done = state.release(id, nodes); !done) {
        return failure(done.error());
    }
    return reply;
}

command release_command() {
    using enum value_kind;
    return {.name = "release",
            .summary = "End a job, or take some nodes from it",
            .examples =
                "  rackfit release state.json train --commit\n"
                "  rackfit release state.json train --nodes 'gpu[001-016]' --commit",
            .cluster = cluster_use::changes,
            .flags = {{"id", "/id", text, "NAME", "The job", true},
                      {"--nodes", "/nodes", text, "HOSTLIST", "Release only these"}},
            .run = run_release};
}

}  // namespace cli
