#include <csignal>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <unistd.h>

#include <rackfit/core/version.hpp>

#include "command.hpp"
#include "terminal.hpp"

namespace {

using cli::value_kind;

void add_flag(CLI::App& parser, const cli::flag& each, cli::invocation& call) {
    const std::string name{each.name};
    const std::string help{each.help};
    const auto record = [&call, &each](const std::vector<std::string>& values) {
        call.settings.push_back({&each, values});
    };
    if (each.kind == value_kind::none) {
        parser.add_flag_callback(name, [record] { record({}); }, help);
        return;
    }
    CLI::Option* option = nullptr;
    if (each.kind == value_kind::number || each.kind == value_kind::seconds ||
        each.kind == value_kind::text || each.kind == value_kind::word) {
        option = parser.add_option_function<std::string>(
            name, [record](const std::string& value) { record({value}); }, help);
    } else {
        option = parser.add_option_function<std::vector<std::string>>(name, record, help);
        option->allow_extra_args(false);
    }
    option->type_name(std::string{each.value_name})->required(each.required);
}

void add_cluster(CLI::App& parser, cli::invocation& call) {
    parser
        .add_option("cluster", call.cluster, "A file in any known format, a folder, or - for stdin")
        ->type_name("FILE")
        ->required();
    const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
        return parser.add_option(name, value, help)
            ->type_name(type)
            ->allow_extra_args(false)
            ->group("Reading the cluster");
    };
    add("--with", call.with, "FILE", "More about it, such as the output of sinfo or a pod list");
    add("--topology", call.topology, "NAME", "Which of Slurm's or Kueue's topologies to read");
    add("--levels", call.levels, "KEY,...", "The labels or columns that are levels, widest first")
        ->delimiter(',');
    add("--nvlink-level", call.nvlink_level, "LEVEL", "The level that is the NVLink domain");
}

void add_command(CLI::App& program, const cli::command& each, cli::invocation& call) {
    CLI::App& parser = *program.add_subcommand(std::string{each.name}, std::string{each.summary});
    parser.footer("Examples:\n" + std::string{each.examples} + "\n");
    parser.callback([&] { call.chosen = &each; });
    if (each.cluster != cli::cluster_use::none) add_cluster(parser, call);
    for (const cli::flag& option : each.flags) add_flag(parser, option, call);
    if (each.cluster == cli::cluster_use::changes) {
        CLI::Option* save = parser.add_option("--save", call.save, "Write the new state to a file");
        save->type_name("FILE")->check([](const std::string& path) {
            return std::string{path.empty() ? "needs the name of a file" : ""};
        });
        parser.add_flag("--commit", call.commit, "Write the new state over the one that was read")
            ->excludes(save);
    }
    if (each.has_text_output) parser.add_flag("--json", call.json, "Print the answer as JSON");
}

/// A word that nothing takes comes first: a misspelt flag is also a missing one.
std::string usage_fault(const CLI::App& program, const CLI::ParseError& fault) {
    const auto chosen = program.get_subcommands();
    const std::string help = chosen.empty() ? "rackfit" : "rackfit " + chosen.front()->get_name();
    const std::vector<std::string> extra = program.remaining(true);
    std::string cause = fault.what();
    if (!extra.empty()) {
        const std::string& word = extra.front();
        if (word.starts_with('-')) {
            cause = "there is no flag '" + word + "'";
        } else {
            cause = (chosen.empty() ? "there is no command '" : "nothing takes '") + word + "'";
        }
    }
    return cause + "; see " + help + " --help";
}

int parse_and_run(int argc, char** argv) {
    const std::vector<cli::command> commands = cli::commands();
    CLI::App program{"Places jobs on rack-scale GPU clusters.", "rackfit"};
    program.set_version_flag("--version", "rackfit " RACKFIT_VERSION);
    program.require_subcommand(0, 1);
    program.footer(
        "Examples:\n"
        "  rackfit place topology.conf --nodes 128 --slice 16 --id train --save state.json\n"
        "  rackfit show state.json\n"
        "  rackfit place --help\n\n"
        "The exit status is 0 for done, 1 for does not fit, and 2 for bad input.\n");
    cli::invocation call;
    for (const cli::command& each : commands) add_command(program, each, call);
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& fault) {
        if (fault.get_exit_code() == 0) return program.exit(fault);
        cli::complain(usage_fault(program, fault));
        return cli::exit_bad_input;
    }
    if (call.chosen != nullptr) return cli::run(call);
    std::cerr << program.help();
    return cli::exit_bad_input;
}

}  // namespace

int main(int argc, char** argv) {
    // Past a limit on file size, a write must fail and be cleaned up, not end the program.
    (void)std::signal(SIGXFSZ, SIG_IGN);
    // A file must not be given the number of a closed standard stream, and with it that stream's
    // text.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (::fcntl(stream, F_GETFD) < 0) (void)::open("/dev/null", O_RDONLY);
    }
    try {
        return parse_and_run(argc, argv);
    } catch (const std::exception& fault) {
        std::cerr << "rackfit: " << fault.what() << '\n';
        return cli::exit_bad_input;
    }
}
