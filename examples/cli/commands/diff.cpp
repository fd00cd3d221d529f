#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/topology/difference.hpp>

#include "run.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// Null for a stand-in, whose name means nothing.
json name_if_known(const rackfit::topology& named, rackfit::domain_id domain) {
    return named.tree().is_unknown(domain) ? json{} : json(named.path_name(domain));
}

/// The nodes of both views that have a flag in `some` alone.
json flagged_only_in(const cluster& some, const cluster& other, rackfit::node_flag flag) {
    json names = json::array();
    for (const rackfit::node_id node : some.nodes(flag).to_vector()) {
        const std::string& name = some.topology().label(node);
        const auto twin = other.topology().find_node(name);
        if (twin && !other.is(*twin, flag)) names.push_back(name);
    }
    return names;
}

json compare_views(const cluster& first, const cluster& second) {
    using rackfit::node_flag;
    const rackfit::topology& before = first.topology();
    const rackfit::topology& after = second.topology();
    const rackfit::topology_difference found = difference(before, after);
    json reply = success();
    reply["same"] = found.empty();
    reply["only_in_first"] = io::write_nodes(found.only_in_first, before);
    reply["only_in_second"] = io::write_nodes(found.only_in_second, after);
    reply["moved"] = json::array();
    for (const rackfit::regrouping& each : found.moved) {
        reply["moved"].push_back({{"level", before.tree().name(before.tree().level_of(each.from))},
                                  {"from", name_if_known(before, each.from)},
                                  {"to", name_if_known(after, each.to)},
                                  {"nodes", io::write_nodes(each.nodes, before)}});
    }
    constexpr std::array flags{std::pair{"down", node_flag::down},
                               std::pair{"cordoned", node_flag::cordoned},
                               std::pair{"busy", node_flag::running}};
    for (const auto& [name, flag] : flags) {
        const json one = flagged_only_in(first, second, flag);
        const json other = flagged_only_in(second, first, flag);
        if (!one.empty() || !other.empty()) reply["same"] = false;
        reply["conditions"][name] = {{"only_in_first", one}, {"only_in_second", other}};
    }
    return reply;
}

void print_difference(const json& reply, const std::array<std::string, 2>& sources) {
    const auto print_sides = [&](const std::string& what, const json& sides) {
        for (const std::size_t side : {0U, 1U}) {
            const json& nodes = sides[side == 0 ? "only_in_first" : "only_in_second"];
            if (nodes.empty()) continue;
            fmt::print("{}only in {}: {}\n", what, printable(sources.at(side)), name_list(nodes));
        }
    };
    const auto shown = [](const json& name) {
        return name.is_null() ? "(unknown)" : printable(name.get<std::string>());
    };
    if (reply["same"] == true) fmt::print("They agree.\n");
    print_sides("", reply);
    for (const json& each : reply["moved"]) {
        fmt::print("another {}: {} ({} -> {})\n", shown(each["level"]), name_list(each["nodes"]),
                   shown(each["from"]), shown(each["to"]));
    }
    for (const auto& each : reply["conditions"].items())
        print_sides(each.key() + " ", each.value());
}

int run_diff(const invocation& call) {
    const std::string& other = call.settings.front().values.front();
    session context = open_session(call);
    const json reply = compare_views(context.state().cluster, load_state(call, other).cluster);
    save_and_report(call, context, reply,
                    [&](const json& done) { print_difference(done, {call.cluster, other}); });
    return reply["same"] == true ? exit_done : exit_no_fit;
}

}  // namespace

command diff_command() {
    return {.name = "diff",
            .summary = "Say how two views of a cluster differ; the status is 1 if they do",
            .examples =
                "  rackfit diff topology.conf nodes.json\n"
                "  pdsh -a nvidia-smi -q | rackfit diff topology.conf -",
            .cluster = cluster_use::reads,
            .flags = {{"other", "/other", value_kind::text, "FILE", "The second view", true}},
            .run = run_diff};
}

}  // namespace cli
