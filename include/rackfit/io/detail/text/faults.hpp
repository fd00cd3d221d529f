#pragma once

#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <rackfit/core/result.hpp>

namespace rackfit::io::detail {

using rackfit::detail::counted;
using rackfit::detail::quote;
using rackfit::detail::text;

/// Carries a fault out of a reader's recursion. No public function lets one escape.
class bad_input : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A fault in a value, which `place` names as in "jobs[3].nodes".
class bad_value : public bad_input {
public:
    bad_value(std::string at, const std::string& cause)
        : bad_input{at.empty() ? cause : text(at, ": ", cause)}, place{std::move(at)} {}

    std::string place;
};

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
    throw bad_input{text(parts...)};
}

/// Runs a reader, and turns its fault into a result.
template <std::invocable Read>
[[nodiscard]] result<std::invoke_result_t<Read>> guarded(Read read) {
    try {
        return read();
    } catch (const bad_input& fault) {
        return error{status::invalid, fault.what()};
    }
}

/// The start of a text, up to `bytes` long, which does not end inside a UTF-8 character.
[[nodiscard]] inline std::string_view cut(std::string_view input, std::size_t bytes) noexcept {
    const auto continues = [](char each) { return (static_cast<unsigned char>(each) >> 6U) == 2; };
    while (bytes > 0 && bytes < input.size() && continues(input[bytes])) --bytes;
    return input.substr(0, bytes);
}

/// The user's text for a message: in quotes, and cut short if it is long.
[[nodiscard]] inline std::string excerpt(std::string_view input) {
    constexpr std::size_t longest = 60;
    return input.size() <= longest ? quote(input) : text("'", cut(input, longest), "...'");
}

}  // namespace rackfit::io::detail
