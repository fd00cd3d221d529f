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
    if (const auto form = members.find("form")) {
        wanted.form =
            form->one_of<slurm_form>({{"block", slurm_form::block}, {"tree", slurm_form::tree}});
        if (wanted.kind != output::conf && wanted.kind != output::yaml) {
            form->fail("it needs --as conf or --as yaml");
        }
    }
    return wanted;
}

rackfit::result<std::string> convert(const io::state& read, conversion wanted) {
    const rackfit::topology& named = read.cluster.topology();
    if (wanted.kind == output::conf) return io::to_topology_conf(named, wanted.form);
    if (wanted.kind == output::yaml) return io::to_topology_yaml(named, wanted.form);
    if (wanted.kind == output::dot) return io::to_graphviz(named);
    return to_text(read);
}

int run_convert(const invocation& call) {
    const conversion wanted = read_conversion(call);
    session context = open_session(call);
    if (wanted.kind != output::state && (call.commit || !call.save.empty())) {
        io::reject("--as: it prints; only a state is saved with --save or --commit");
    }
    if (!save_if_asked(call, context)) {
        const auto converted = convert(context.state(), wanted);
        if (!converted) io::reject(converted.error().message());
        fmt::print("{}", *converted);
    } else if (call.json) {
        fmt::print("{}\n", to_line(success()));
    }
    return exit_done;
}

/// A source has no folder, so it can include no file.
io::loaded<> read_sources(record& message, const field& sources) {
    io::read_options options;
    message.read("topology", options.topology, &field::string);
    message.read("levels", options.levels, &field::strings);
    message.finish();
    io::reader reader{std::move(options)};
    std::size_t count = 0;
    sources.for_each([&](const field& each) {
        record members{each};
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
        auto read = read_sources(message, *sources);
        reply["warnings"] = read.warnings;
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
    reply["cluster"] = io::write_state(context.state().cluster, context.state().plans);
    return reply;
}

command convert_command() {
    return {
        .name = "convert",
        .summary = "Read a cluster in any known format, and print it in another",
        .examples =
            "  rackfit convert /etc/slurm/topology.conf\n"
            "  rackfit convert topology.conf --with sinfo.txt --with squeue.txt --save state.json\n"
            "  kubectl get nodes -o json | rackfit convert - --as conf --form block",
        .cluster = cluster_use::changes,
        .flags = {{"--as", "/as", value_kind::text, "FORMAT",
                   "state (default); Slurm's conf or yaml; dot, for Graphviz"},
                  {"--form", "/form", value_kind::text, "FORM",
                   "For Slurm's files: block or tree"}},
        .run = run_convert};
}

}  // namespace cli
