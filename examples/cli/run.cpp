#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <functional>
#include <iostream>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <rackfit/io/hostlist.hpp>
#include <rackfit/io/load.hpp>

#include "file_lock.hpp"
#include "message.hpp"
#include "run.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

int report_failure(const invocation& call, const json& reply) {
    const std::string status = reply["status"];
    const std::string message = in_flags(*call.chosen, reply["message"]);
    const bool is_bad_input = status == "invalid";
    if (call.json) fmt::print("{}\n", to_line(reply));
    if (is_bad_input) {
        complain(message);
    } else if (!call.json) {
        fmt::print("{}: {}\n", painted(status, fmt::terminal_color::red), printable(message));
    }
    return is_bad_input ? exit_bad_input : exit_no_fit;
}

/// Empty if the command saves nothing.
const std::string& path_to_save(const invocation& call) {
    return call.commit ? call.cluster : call.save;
}

int run_guarded(const invocation& call) {
    const file_lock turn{path_to_save(call)};
    try {
        return call.chosen->run(call);
    } catch (const io::bad_input& fault) {
        if (call.has_saved) throw;
        return report_failure(call, failure({rackfit::status::invalid, fault.what()}));
    } catch (const std::bad_alloc&) {
        if (call.has_saved) throw;
        return report_failure(call, out_of_memory());
    }
}

io::loaded<> load_files(const invocation& call, const std::string& first,
                        const std::vector<std::string>& others) {
    io::reader reader{io::read_options{call.topology, call.levels, call.nvlink_level}};
    const auto add = [&](const std::string& path) {
        path == "-" ? reader.load(std::cin, {"standard input", "."}) : reader.load(path);
    };
    add(first);
    std::ranges::for_each(others, add);
    auto read = reader.finish();
    if (!read) io::reject(read.error().message());
    for (const std::string& warning : read->warnings) complain("warning: " + warning);
    return std::move(*read);
}

}  // namespace

io::state load_state(const invocation& call, const std::string& path) {
    return load_files(call, path, {}).state;
}

session open_session(const invocation& call, rackfit::basic_changes<std::string>* changes) {
    session context;
    if (call.chosen->cluster == cluster_use::none) return context;
    auto read = load_files(call, call.cluster, call.with);
    if (call.commit && (call.cluster == "-" || read.format != io::format::state)) {
        io::reject("--commit: ", io::excerpt(call.cluster),
                   " is not a state file; use --save FILE");
    }
    if (changes != nullptr && read.format == io::format::state) *changes = read.changes;
    for (const auto& [name, reason] :
         call.with.empty() ? std::vector<rackfit::stale_plan>{} : read.changes.stale)
        complain(fmt::format("warning: the plan {} is stale: {}", io::excerpt(name), reason));
    context.replace(std::move(read.state));
    return context;
}

bool save_if_asked(const invocation& call, session& context) {
    const std::string& path = path_to_save(call);
    if (path.empty()) return false;
    if (auto saved = save(context.state(), path); !saved) io::reject(saved.error().message());
    call.has_saved = true;
    (void)std::signal(SIGPIPE, SIG_IGN);
    return true;
}

int ask_and_report(const invocation& call, session& context, const json& message,
                   const std::function<void(const json&)>& report) {
    return save_and_report(call, context, answer(context, message), report);
}

int save_and_report(const invocation& call, session& context, const json& reply,
                    const std::function<void(const json&)>& report) {
    if (reply["status"] != "ok") return report_failure(call, reply);
    save_if_asked(call, context);
    if (call.json) {
        fmt::print("{}\n", to_line(reply));
    } else {
        report(reply);
    }
    return exit_done;
}

void note_if_unsaved(const invocation& call) {
    if (!call.commit && call.save.empty()) {
        fmt::print("Nothing was saved: add --save FILE or --commit to keep this.\n");
    }
}

std::string name_list(const json& names) {
    if (std::ranges::all_of(names, &json::is_string)) {
        const auto list = io::compress_hostlist(names.get<std::vector<std::string>>());
        if (list) return printable(*list);
    }
    return printable(to_line(names));
}

int run(const invocation& call) {
    int status = exit_done;
    try {
        status = run_guarded(call);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    } catch (const std::exception&) {
        if (!call.has_saved) throw;
    }
    // There may be no memory to format a message.
    (void)std::fputs(call.has_saved
                         ? "rackfit: the state is saved, but the output cannot be written\n"
                         : "rackfit: cannot write the output\n",
                     stderr);
    return call.has_saved ? status : exit_bad_input;
}

}  // namespace cli
