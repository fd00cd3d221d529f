#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <rackfit/core/detail/compiler.hpp>

namespace rackfit::detail {

template <class T>
void append(std::string& out, const T& value) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
        out += value;
    } else if constexpr (std::integral<T>) {
        out += std::to_string(value);
    } else if constexpr (requires { out += to_string(value); }) {
        out += to_string(value);
    } else if constexpr (std::is_enum_v<T>) {
        out += std::to_string(static_cast<std::underlying_type_t<T>>(value));
    } else {
        out += "(unnamed)";
    }
}

/// Joins the parts of a message. It keeps streams, which are slow to compile, out of the core.
template <class... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
    std::string out;
    (append(out, parts), ...);
    return out;
}

/// A name as it appears in a message: a string in quotes, anything else bare.
template <class Name>
[[nodiscard]] std::string quote(const Name& name) {
    if constexpr (std::convertible_to<const Name&, std::string_view>) {
        return text("'", name, "'");
    } else {
        return text(name);
    }
}

/// "1 node", "2 nodes".
[[nodiscard]] inline std::string counted(std::uint64_t count, std::string_view noun) {
    return text(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace rackfit::detail
