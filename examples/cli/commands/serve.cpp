#include <cstdio>
#include <iostream>
#include <new>
#include <string>

#include <fmt/format.h>

#include <rackfit/io/json/parse.hpp>

#include "run.hpp"

namespace cli {
namespace {

/// False at the end of the input. A line past the limit is read to its end, but not kept whole.
bool read_line(std::streambuf& input, std::string& line) {
    line.clear();
    for (auto next = input.sbumpc(); next != std::streambuf::traits_type::eof();
         next = input.sbumpc()) {
        if (next == '\n') return true;
        if (line.size() <= io::max_input_bytes) line += static_cast<char>(next);
    }
    return !line.empty();
}

std::string answer_line(session& context, const std::string& line) {
    try {
        const json message = io::parse_json(line);
        return context.all_or_nothing([&] { return to_line(answer(context, message)); });
    } catch (const io::bad_input& fault) {
        return to_line(failure({rackfit::status::invalid, fault.what()}));
    } catch (const std::bad_alloc&) {
        return to_line(out_of_memory());
    }
}

int run_serve(const invocation& /*call*/) {
    std::ios::sync_with_stdio(false);
    session context;
    for (std::string line; read_line(*std::cin.rdbuf(), line) && std::ferror(stdout) == 0;) {
        fmt::print("{}\n", answer_line(context, line));
        (void)std::fflush(stdout);
    }
    return exit_done;
}

}  // namespace

command serve_command() {
    return {
        .name = "serve",
        .summary = "Answer JSON messages, one a line, on standard input and output",
        .examples =
            R"(  echo '{"op":"capacity","racks":128,"rack_size":18,"unavailability":0.02,"slice":16}' |)"
            "\n    rackfit serve",
        .run = run_serve,
        .has_text_output = false};
}

}  // namespace cli
