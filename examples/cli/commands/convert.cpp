#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <rackfit/io/load.hpp>
#include <rackfit/io/write_topology.hpp>

#include "message.hpp"
#include "run.hpp"

namespace cli {
namespace {

enum class output : std::uint8_t { state, conf, yaml, dot };

struct conversion {
    output kind = output::state;
    io::slurm_form form = io::slurm_form::automatic;
    std::string base_level;
};

conversion read_conversion(const invocation& call) {
    using io::slurm_form;
    const json message = message_for(call);
    const field root{message};
    record members{root};
    conversion wanted;
    if (const auto kind = members.find("as")) {
        wanted.kind = kind->one_of<output>({{"state", output::state},
                                            {"conf", output::conf},
                                            {"yaml", output::yaml},
                                            {"dot", output::dot}});
        if (call.json && wanted.kind != output::state) kind->fail("it cannot be given with --json");
    }
    for (const std::string_view key : {"form", "base_level"}) {
        const auto given = members.find(key);
        if (given && wanted.kind != output::conf && wanted.kind != output::yaml)
            given->fail("it needs --as conf or --as yaml");
    }
    if (const auto form = members.find("form"))
        wanted.form =
            form->one_of<slurm_form>({{"block", slurm_form::block}, {"tree", slurm_form::tree}});
    members.read("base_level", wanted.base_level, &field::string);
    return wanted;
}

json write_changes(const rackfit::basic_changes<std::string>& changes,
                   const rackfit::topology& named) {
    json stale = json::array();
    for (const auto& [name, reason] : changes.stale)
        stale.push_back({{"plan", name}, {"message", reason}});
    return {{"started", changes.started},
            {"ended", changes.ended},
            {"changed", changes.changed},
            {"closed", io::write_nodes(changes.closed, named)},
            {"opened", io::write_nodes(changes.opened, named)},
            {"held", changes.held},
            {"released", changes.released},
            {"stale", std::move(stale)}};
}

void print_changes(const json& changes) {
    constexpr std::array<std::pair<const char*, const char*>, 7> titles{
        {{"started", "Jobs started"},
         {"ended", "Jobs ended"},
         {"changed", "Jobs changed"},
         {"closed", "Nodes closed to work"},
         {"opened", "Nodes open again"},
         {"held", "Holds made"},
         {"released", "Holds released"}}};
    for (const auto& [key, title] : titles) {
        if (!changes[key].empty()) fmt::print("{}: {}\n", title, name_list(changes[key]));
    }
}

rackfit::result<std::string> convert(const io::state& read, const conversion& wanted) {
    const rackfit::topology& named = read.cluster.topology();
    if (wanted.kind == output::conf)
        return io::to_topology_conf(named, wanted.form, wanted.base_level);
    if (wanted.kind == output::yaml)
        return io::to_topology_yaml(named, wanted.form, "default", wanted.base_level);
    if (wanted.kind == output::dot) return io::to_graphviz(named);
    return to_text(read);
}

int run_convert(const invocation& call) {
    const conversion wanted = read_conversion(call);
    rackfit::basic_changes<std::string> changes;
    session context = open_session(call, &changes);
    if (wanted.kind != output::state && (call.commit || !call.save.empty())) {
        io::reject("--as: it prints; only a state is saved with --save or --commit");
    }
    if (!save_if_asked(call, context)) {
        const auto converted = convert(context.state(), wanted);
        if (!converted) io::reject(converted.error().message());
        fmt::print("{}", *converted);
        return exit_done;
    }
    json reply = success();
    if (changes != decltype(changes){})
        reply["changes"] = write_changes(changes, context.state().cluster.topology());
    if (call.json) {
        fmt::print("{}\n", to_line(reply));
    } else if (reply.contains("changes")) {
        print_changes(reply["changes"]);
    }
    return exit_done;
}

json write_pod_groups(const std::vector<io::pod_group>& groups) {
    json list = json::array();
    for (const auto& [id, roles, others, ending, hindrance, pinned] : groups)
        list.push_back({{"id", id},
                        {"roles", roles},
                        {"others", others},
                        {"ending", ending},
                        {"hindrance", hindrance},
                        {"pinned", pinned}});
    return list;
}

/// A text has no folder, so it can include no file.
io::loaded<> read_sources(session& context, record& message, const field& sources) {
    io::read_options options;
    message.read("topology", options.topology, &field::string);
    message.read("levels", options.levels, &field::strings);
    message.read("nvlink_level", options.nvlink_level, &field::string);
    bool follows = false;
    message.read("follow", follows, &field::flag);
    message.finish();
    io::reader reader =
        follows ? io::reader{context.state(), std::move(options)} : io::reader{std::move(options)};
    std::size_t count = 0;
    sources.for_each([&](const field& each) {
        record members{each};
        if (const auto path =
                context.files() == files_by::path ? members.find("path") : std::nullopt) {
            members.finish();
            reader.load(path->string());
            ++count;
            return;
        }
        io::source origin{fmt::format("sources[{}]", count++)};
        members.read("name", origin.name, &field::string);
        members.read("host", origin.host, &field::string);
        const field text = members["text"];
        members.finish();
        reader.parse(text.string(), origin);
    });
    if (count == 0) sources.fail("must list one at least");
    auto read = reader.finish();
    if (!read) io::reject(read.error().message());
    return std::move(*read);
}

}  // namespace

json load_operation(session& context, record& message) {
    json reply = success();
    if (const auto sources = message.find("sources")) {
        auto read = read_sources(context, message, *sources);
        if (read.format == io::format::state)
            reply["changes"] = write_changes(read.changes, read.state.cluster.topology());
        reply["warnings"] = read.warnings;
        if (!read.pod_groups.empty()) reply["pod_groups"] = write_pod_groups(read.pod_groups);
        context.replace(std::move(read.state));
        return reply;
    }
    const field state = message["cluster"];
    message.finish();
    context.replace(io::read_state(state));
    return reply;
}

json snapshot_operation(session& context, record& message) {
    message.finish();
    json reply = success();
    reply["cluster"] = io::write_state(context.state());
    return reply;
}

command convert_command() {
    return {
        .name = "convert",
        .summary = "Read a cluster in any known format, and print it in another",
        .examples =
            "  rackfit convert /etc/slurm/topology.conf\n"
            "  rackfit convert topology.conf --with sinfo.txt --with squeue.txt --save state.json\n"
            "  rackfit convert state.json --with sinfo.txt --with squeue.txt --commit\n"
            "  kubectl get nodes -o json | rackfit convert - --as conf --form block",
        .cluster = cluster_use::changes,
        .flags = {{"--as", "/as", value_kind::text, "FORMAT",
                   "state (default); Slurm's conf or yaml; dot, for Graphviz"},
                  {"--form", "/form", value_kind::text, "FORM", "For Slurm's files: block or tree"},
                  {"--base-level", "/base_level", value_kind::text, "LEVEL",
                   "Their blocks or leaf switches, if not the racks"}},
        .run = run_convert};
}

}  // namespace cli
