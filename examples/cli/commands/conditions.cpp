// The commands that record a fact about nodes: cordon, uncordon and tag.

#include <concepts>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "message.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// `set` records the fact for one node, and tells whether that changed it.
template <std::predicate<cluster&, rackfit::node_id> Set>
json set_for_all(session& context, record& message, Set set) {
    cluster& state = context.state().cluster;
    const std::vector<rackfit::node_id> nodes = read_nodes_and_domains(message, state.topology());
    message.finish();

    std::vector<rackfit::node_id> changed;
    for (const rackfit::node_id node : nodes) {
        if (set(state, node)) changed.push_back(node);
    }
    json reply = success();
    reply["changed"] = io::write_nodes(changed, state.topology());
    return reply;
}

json set_cordons(session& context, record& message, bool cordoned) {
    return set_for_all(context, message, [&](cluster& state, rackfit::node_id node) {
        const bool was = state.is(node, rackfit::node_flag::cordoned);
        state.set_cordoned(node, cordoned).value();
        return was != cordoned;
    });
}

int run_condition(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        const json& changed = reply["changed"];
        fmt::print("{} changed{}{}\n", counted(changed.size(), "node"), changed.empty() ? "" : ": ",
                   name_list(changed));
        note_if_unsaved(call);
    });
}

constexpr flag these_nodes{"--nodes", "/nodes", value_kind::text, "HOSTLIST", "These nodes"};
constexpr flag this_domain{"--domain", "/domains", value_kind::texts, "DOMAIN",
                           "All the nodes of this rack or block"};

}  // namespace

json cordon_operation(session& context, record& message) {
    return set_cordons(context, message, true);
}

json uncordon_operation(session& context, record& message) {
    return set_cordons(context, message, false);
}

json tag_operation(session& context, record& message) {
    const std::string tag = message["tag"].string();
    bool remove = false;
    message.read("remove", remove, &field::flag);
    return set_for_all(context, message, [&](cluster& state, rackfit::node_id node) {
        const bool had = state.has_tag(node, tag);
        state.set_tag(node, tag, !remove).value();
        return had == remove;
    });
}

command cordon_command() {
    return {.name = "cordon",
            .summary = "Give nodes no new work; their jobs stay",
            .examples = "  rackfit cordon state.json --nodes 'gpu[004,131]' --commit",
            .cluster = cluster_use::changes,
            .flags = {these_nodes, this_domain},
            .run = run_condition};
}

command uncordon_command() {
    return {.name = "uncordon",
            .summary = "Let nodes take work again, as after a drain",
            .examples = "  rackfit uncordon state.json --domain r7 --commit",
            .cluster = cluster_use::changes,
            .flags = {these_nodes, this_domain},
            .run = run_condition};
}

command tag_command() {
    return {.name = "tag",
            .summary = "Give nodes a tag, by which jobs select them",
            .examples = "  rackfit tag state.json gb300 --domain b1 --commit",
            .cluster = cluster_use::changes,
            .flags = {{"tag", "/tag", value_kind::text, "TAG", "Any text", true},
                      these_nodes,
                      this_domain,
                      {"--remove", "/remove", value_kind::none, "", "Take the tag away"}},
            .run = run_condition};
}

}  // namespace cli
