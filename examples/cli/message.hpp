#pragma once

#include <string>
#include <string_view>

#include "command.hpp"
#include "protocol.hpp"

namespace cli {

/// A word of the command line, as the protocol spells it.
[[nodiscard]] std::string underscored(std::string_view word);

/// The message that the flags spell.
[[nodiscard]] json message_for(const invocation& call);

/// An answer's message, with the flag in place of the member that it starts with.
[[nodiscard]] std::string in_flags(const command& chosen, std::string message);

}  // namespace cli
