#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <rackfit/cluster/fragmentation.hpp>

#include "message.hpp"
#include "rack_map.hpp"
#include "run.hpp"
#include "slices.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// The powers of two below the size of a rack, and that size.
std::vector<std::uint32_t> usual_slices(const rackfit::tree& shape) {
    const std::uint32_t largest = shape.largest_domain(shape.slice_level());
    std::vector<std::uint32_t> slices;
    for (std::uint32_t slice = 2; slice < largest; slice *= 2) slices.push_back(slice);
    slices.push_back(largest);
    return slices;
}

void add_counts(json& object, const cluster& state, rackfit::domain_id domain) {
    std::array<std::uint32_t, node_styles.size()> counts{};
    for (const rackfit::node_id node : state.tree().nodes(domain)) {
        ++counts[static_cast<std::size_t>(&style_of(state, node) - node_styles.data())];
    }
    object["nodes"] = state.tree().nodes(domain).size();
    for (std::size_t i = 0; i < counts.size(); ++i)
        object[std::string{node_styles[i].name}] = counts[i];
}

int run_show(const invocation& call) {
    const json message = message_for(call);
    session context = open_session(call);
    const cluster& state = context.state().cluster;
    return ask_and_report(call, context, message, [&](const json& reply) {
        const auto racks = state.tree().domains(state.tree().rack_level());
        print_map(state, std::vector(racks.begin(), racks.end()));
        for (const auto& [name, nodes] : reply["taints"].items())
            fmt::print("tainted {}: {}\n", printable(name), name_list(nodes));
        fmt::print("\n{:>5}  {:>7}  {:>14}\n", "slice", "fit now", "nodes stranded");
        for (const json& row : reply["slices"]) {
            fmt::print("{:5}  {:7}  {:14}\n", row["slice"].get<int>(), row["fit"].get<int>(),
                       row["stranded"].get<int>());
        }
    });
}

}  // namespace

json show_operation(session& context, record& message) {
    const cluster& state = context.state().cluster;
    std::vector<std::uint32_t> slices = usual_slices(state.tree());
    if (const auto list = message.find("slices")) {
        slices.clear();
        list->for_each([&](const field& each) { slices.push_back(each.count(1)); });
    }
    message.finish();

    json reply = success();
    add_counts(reply, state, rackfit::tree::root);
    reply["jobs"] = state.jobs().size();
    json& taints = reply["taints"] = json::object();
    for (const std::string& tag : state.tags(rackfit::taint_prefix))
        taints[tag.substr(rackfit::taint_prefix.size())] =
            io::write_nodes(state.nodes_tagged(tag), state.topology());
    json& rows = reply["slices"] = json::array();
    for (const std::uint32_t slice : slices) {
        const rackfit::slice_figures figures = rackfit::fragmentation(state, slice).value();
        rows.push_back({{"slice", slice}, {"fit", figures.fit}, {"stranded", figures.stranded}});
    }
    json& racks = reply["racks"];
    for (const rackfit::domain_id rack : state.tree().domains(state.tree().rack_level())) {
        add_counts(racks.emplace_back(json{{"path", state.topology().path(rack)}}), state, rack);
    }
    return reply;
}

json nodes_operation(session& context, record& message) {
    const cluster& state = context.state().cluster;
    const rackfit::tree& shape = state.tree();
    const bool names_some = message.find("nodes") || message.find("domains");
    const auto nodes = names_some ? read_nodes_and_domains(message, state.topology())
                                  : rackfit::node_set::full(shape.nodes()).to_vector();
    message.finish();

    json reply = success();
    json& list = reply["nodes"] = json::array();
    for (const rackfit::node_id node : nodes) {
        list.push_back({{"name", state.topology().label(node)},
                        {"path", state.topology().path(shape.leaf_of(node))},
                        {"use", style_of(state, node).name},
                        {"closed", state.is(node, rackfit::node_flag::down) ||
                                       state.is(node, rackfit::node_flag::cordoned)}});
    }
    return reply;
}

command show_command() {
    return {.name = "show",
            .summary = "Draw a map of the racks, and count the slices that fit",
            .examples =
                "  rackfit show state.json\n"
                "  rackfit show state.json --slice 9,16 --json",
            .cluster = cluster_use::reads,
            .flags = {{"--slice", "/slices", value_kind::numbers, "N,...", "The sizes to count"}},
            .run = run_show};
}

}  // namespace cli
