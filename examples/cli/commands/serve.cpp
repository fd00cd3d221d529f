#include <cstddef>
#include <cstdio>
#include <iostream>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <rackfit/core/version.hpp>
#include <rackfit/io/limits.hpp>

#include "run.hpp"

namespace cli {
namespace {

struct input_line {
    std::string text;  ///< Empty if it is past the limit, or there was no memory for it.
    std::size_t length = 0;
};

/// Nothing at the end of the input. A line that cannot be kept is still read to its end.
std::optional<input_line> read_line(std::streambuf& input) {
    input_line line;
    for (auto next = input.sbumpc(); next != '\n'; next = input.sbumpc()) {
        if (next == std::streambuf::traits_type::eof())
            return line.length > 0 ? std::optional{std::move(line)} : std::nullopt;
        if (line.text.size() != line.length++) continue;
        try {
            line.text += static_cast<char>(next);
        } catch (const std::bad_alloc&) {
            std::string{}.swap(line.text);
        }
        if (line.length > io::max_input_bytes) std::string{}.swap(line.text);
    }
    return line;
}

std::string answer_input(session& context, const input_line& line) {
    if (line.length > io::max_input_bytes)
        return to_line(failure(
            {rackfit::status::invalid, fmt::format("the line is longer than the limit of {} MiB",
                                                   io::max_input_bytes >> 20U)}));
    return line.length == line.text.size() ? answer_line(context, line.text)
                                           : to_line(out_of_memory());
}

int run_serve(const invocation& /*call*/) {
    std::ios::sync_with_stdio(false);
    session context;
    while (const auto line =
               std::ferror(stdout) == 0 ? read_line(*std::cin.rdbuf()) : std::nullopt) {
        fmt::print("{}\n", answer_input(context, *line));
        (void)std::fflush(stdout);
    }
    return exit_done;
}

}  // namespace

json version_operation(session& /*context*/, record& message) {
    message.finish();
    return {{"status", "ok"}, {"version", RACKFIT_VERSION}, {"format", io::state_format}};
}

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
