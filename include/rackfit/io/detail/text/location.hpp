#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <rackfit/io/detail/text/faults.hpp>

namespace rackfit::io::detail {

/// A place in the input, to blame for a fault or to name in a warning.
struct location {
    /// "file:line", or "file: items[3]".
    std::string label;

    /// The path of a value in a JSON or YAML document. Its line is looked for only after a fault,
    /// so such a location may fail only while its document is being read.
    std::optional<std::string> path{};

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        if (path) throw bad_value{*path, text(parts...)};
        reject(label, ": ", parts...);
    }

    /// Runs a reader that knows nothing of places.
    template <std::invocable Read>
    auto blame(Read read) const {
        try {
            return read();
        } catch (const bad_input& fault) {
            fail(fault.what());
        }
    }
};

[[nodiscard]] inline location at_line(std::string_view source, std::size_t line) {
    return {text(source, ":", line)};
}

}  // namespace rackfit::io::detail
