#pragma once

/// \file
/// A user's text in another language, where it stays text.

#include <string>
#include <string_view>

namespace rackfit::io::detail {

/// In double quotes, so that "no" or "1e3" is not taken for something else.
[[nodiscard]] inline std::string yaml_string(std::string_view value) {
    constexpr std::string_view hex = "0123456789ABCDEF";
    std::string out = "\"";
    for (const char each : value) {
        const auto byte = static_cast<unsigned char>(each);
        if (byte < ' ' || byte == 0x7F) {
            out += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
            continue;
        }
        if (each == '"' || each == '\\') out += '\\';
        out += each;
    }
    return out + '"';
}

/// One word to a POSIX shell, whatever is in it.
[[nodiscard]] inline std::string shell_word(std::string_view value) {
    std::string out = "'";
    for (const char each : value) each == '\'' ? out += R"('\'')" : out += each;
    return out + '\'';
}

/// For the inside of a quoted label, where Graphviz reads both escapes and entities.
[[nodiscard]] inline std::string graphviz_text(std::string_view value) {
    std::string out;
    for (const char each : value) {
        if (each == '"' || each == '\\') out += '\\';
        out += static_cast<unsigned char>(each) < ' ' ? ' ' : each;
        if (each == '&') out += "amp;";
    }
    return out;
}

}  // namespace rackfit::io::detail
