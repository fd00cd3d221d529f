#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include <rackfit/io/replace_file.hpp>
#include <rackfit/io/write_placement.hpp>

#include "job_flags.hpp"
#include "message.hpp"
#include "run.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

enum class launcher : std::uint8_t { hostlist, host_file, imex, affinity };

launcher read_launcher(const field& value) {
    return value.one_of<launcher>({{"hostlist", launcher::hostlist},
                                   {"hostfile", launcher::host_file},
                                   {"imex", launcher::imex},
                                   {"affinity", launcher::affinity}});
}

/// Role by role, or those of one role.
std::vector<rackfit::node_id> ranks_of_job(const cluster& state, const field& id,
                                           const std::optional<field>& only) {
    std::span<const rackfit::placement> roles = read_running_job(id, state).roles;
    if (only && only->count() >= roles.size()) only->fail("there is no such role");
    if (only) roles = roles.subspan(only->count(), 1);
    std::vector<rackfit::node_id> ranks;
    for (const rackfit::placement& role : roles)
        ranks.insert(ranks.end(), role.nodes.begin(), role.nodes.end());
    return ranks;
}

/// Returns their paths, a line each.
std::string save_imex_files(const std::vector<io::imex_file>& files, const field& folder) {
    std::error_code fault;
    std::filesystem::create_directories(folder.string(), fault);
    if (fault) folder.fail("cannot make it: ", fault.message());
    std::string paths;
    for (const io::imex_file& each : files) {
        const auto path =
            std::filesystem::path{folder.string()} / ("nodes_config." + each.name + ".cfg");
        folder.require(io::replace_file(path, each.content));
        paths += printable(path.string()) + '\n';
    }
    return paths;
}

std::string export_job(const cluster& state, record& message) {
    const field id = message["id"];
    const std::vector<rackfit::node_id> ranks = ranks_of_job(state, id, message.find("role"));
    const rackfit::topology& named = state.topology();
    launcher kind = launcher::hostlist;
    message.read("as", kind, read_launcher);
    const auto folder = message.find("into");
    if (folder && kind != launcher::imex) folder->fail("it needs --as imex");
    if (kind == launcher::hostlist) return id.require(io::to_hostlist(named, ranks)) + '\n';
    if (kind == launcher::host_file) return id.require(io::to_host_file(named, ranks));
    if (kind == launcher::affinity) return id.require(io::to_node_affinity(named, ranks));
    const auto files = id.require(io::to_imex_files(named, ranks));
    if (folder) return save_imex_files(files, *folder);
    if (files.size() > 1) {
        message["as"].fail("the job has a file for each of ", files.size(),
                           " NVLink domains: add --into FOLDER");
    }
    return files.front().content;
}

int run_export(const invocation& call) {
    const json message = message_for(call);
    session context = open_session(call);
    const field root{message};
    record members{root};
    json reply = success();
    reply["text"] = export_job(context.state().cluster, members);
    return save_and_report(call, context, reply, [](const json& done) {
        fmt::print("{}", done["text"].get<std::string>());
    });
}

}  // namespace

command export_command() {
    using enum value_kind;
    return {
        .name = "export",
        .summary = "Print a job's nodes for Slurm, MPI, IMEX or Kubernetes",
        .examples =
            "  sbatch --nodelist \"$(rackfit export state.json train)\" train.sh\n"
            "  rackfit export state.json train --as hostfile > hosts\n"
            "  rackfit export state.json train --as imex --into imex",
        .cluster = cluster_use::reads,
        .flags = {{"id", "/id", text, "NAME", "The job", true},
                  {"--as", "/as", text, "FORMAT", "hostlist (default), hostfile, imex or affinity"},
                  {"--role", "/role", number, "N", "Only this role of a gang"},
                  {"--into", "/into", text, "FOLDER", "Where the IMEX files go"}},
        .run = run_export};
}

}  // namespace cli
