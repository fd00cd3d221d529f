// The commands that record a fact about nodes: cordon, uncordon and tag.

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <rackfit/operate/maintenance.hpp>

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

/// A wave of maintenance comes first, so that ending one by hand leaves an administrator's cordon.
std::string default_reason(const cluster& state, rackfit::node_id node) {
    for (const std::string& reason : state.cordons(node)) {
        if (reason.starts_with(rackfit::wave_prefix)) return reason;
    }
    return {};
}

json set_cordons(session& context, record& message, bool cordoned) {
    std::optional<std::string> reason;
    message.read("reason", reason, &field::string);
    json others = json::object();
    json reply = set_for_all(context, message, [&](cluster& state, rackfit::node_id node) {
        const bool was = state.is(node, rackfit::node_flag::cordoned);
        state
            .set_cordoned(node, cordoned,
                          reason.value_or(cordoned ? "" : default_reason(state, node)))
            .value();
        for (const std::string& left : cordoned ? std::vector<std::string>{} : state.cordons(node))
            others[left].push_back(state.topology().label(node));
        return was != state.is(node, rackfit::node_flag::cordoned);
    });
    if (!others.empty()) reply["still_cordoned"] = std::move(others);
    return reply;
}

int run_condition(const invocation& call) {
    session context = open_session(call);
    return ask_and_report(call, context, message_for(call), [&](const json& reply) {
        const json& changed = reply["changed"];
        fmt::print("{} changed{}{}\n", counted(changed.size(), "node"), changed.empty() ? "" : ": ",
                   name_list(changed));
        const json others = reply.value("still_cordoned", json::object());
        for (const auto& each : others.items())
            fmt::print("Still cordoned, {}: {}\n",
                       each.key().empty() ? "with no reason" : "for " + io::excerpt(each.key()),
                       name_list(each.value()));
        note_if_unsaved(call);
    });
}

constexpr flag this_reason{"--reason", "/reason", value_kind::text, "TEXT",
                           "A node has a cordon for each reason, and each is lifted by itself"};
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
            .flags = {these_nodes, this_domain, this_reason},
            .run = run_condition};
}

command uncordon_command() {
    return {.name = "uncordon",
            .summary = "Let nodes take work again, as after a drain",
            .examples = "  rackfit uncordon state.json --domain r7 --commit",
            .cluster = cluster_use::changes,
            .flags = {these_nodes, this_domain, this_reason},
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
