#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <rackfit/core/detail/text.hpp>

namespace rackfit {

/// How a call ended. Any status but `ok` means that nothing has changed.
enum class status : std::uint8_t {
    ok,          ///< It did what was asked.
    blocked,     ///< Proved not to fit now.
    impossible,  ///< Would not fit even with every node free and healthy.
    unknown,     ///< The budget ran out before an answer or a proof was found.
    invalid,     ///< The input is malformed, or beyond a limit.
    conflict,    ///< The state is no longer as the placement or plan needs it.
};

/// The name of the enumerator, which is also the word that the protocol uses.
[[nodiscard]] constexpr std::string_view to_string(status value) noexcept {
    switch (value) {
        case status::ok:
            return "ok";
        case status::blocked:
            return "blocked";
        case status::impossible:
            return "impossible";
        case status::unknown:
            return "unknown";
        case status::invalid:
            return "invalid";
        case status::conflict:
            return "conflict";
    }
    return "invalid";
}

/// Prints a `status`, or any other of the library's enumerations that has a `to_string`.
template <class Traits, class Enum>
    requires std::is_enum_v<Enum> && requires(Enum value) {
        { to_string(value) } -> std::same_as<std::string_view>;
    }
auto& operator<<(std::basic_ostream<char, Traits>& out, Enum value) {
    return out << to_string(value);
}

/// Why a call failed: a status for the program, and a sentence for a person.
class error {
public:
    /// A failure. \pre `status != status::ok`
    error(rackfit::status status, std::string message)
        : message_{std::move(message)}, status_{status} {}

    /// Which kind of failure it is. Branch on this, never on the message.
    [[nodiscard]] rackfit::status status() const noexcept { return status_; }

    /// For a person, in English. It names the field or the place at fault, if there is one.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }

    /// Prints the message alone, with no line end.
    template <class Traits>
    friend auto& operator<<(std::basic_ostream<char, Traits>& out, const error& failure) {
        return out << failure.message();
    }

private:
    std::string message_;
    rackfit::status status_;
};

namespace detail {

template <class... Parts>
[[nodiscard, gnu::cold, gnu::noinline]] error invalid(const Parts&... parts) {
    return {status::invalid, text(parts...)};
}

template <class... Parts>
[[nodiscard, gnu::cold, gnu::noinline]] error conflict(const Parts&... parts) {
    return {status::conflict, text(parts...)};
}

}  // namespace detail
}  // namespace rackfit
