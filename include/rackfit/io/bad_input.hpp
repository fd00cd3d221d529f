#pragma once

/// \file
/// The exception that carries a fault in the input out of a reader's recursion.

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include <rackfit/core/detail/text.hpp>

namespace rackfit::io {
namespace detail {

/// The start of a text, up to `bytes` long, which does not end inside a UTF-8 character.
[[nodiscard]] inline std::string_view cut(std::string_view input, std::size_t bytes) noexcept {
    const auto continues = [](char each) { return (static_cast<unsigned char>(each) >> 6U) == 2; };
    while (bytes > 0 && bytes < input.size() && continues(input[bytes])) --bytes;
    return input.substr(0, bytes);
}

}  // namespace detail

/// A fault in the input; `what()` names its place and its cause. Only the readers of `io/json/`
/// let one escape, so that a host can read a whole message inside one `try`.
class bad_input : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Throws `bad_input`. Its message joins the parts, which are strings and integers.
template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
    throw bad_input{rackfit::detail::text(parts...)};
}

/// The user's text for a message: in quotes, and cut short if it is long.
[[nodiscard]] inline std::string excerpt(std::string_view input) {
    constexpr std::size_t longest = 60;
    return rackfit::detail::text("'", detail::cut(input, longest),
                                 input.size() > longest ? "...'" : "'");
}

}  // namespace rackfit::io
