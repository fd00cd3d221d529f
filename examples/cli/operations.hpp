#pragma once

#include <span>
#include <string_view>

#include "protocol.hpp"

namespace cli {

/// An operation of the protocol. The texts are Markdown, for the reference.
struct operation {
    std::string_view name;
    json (*answer)(session&, record&);

    /// Its keys, but for those that the flags of the command of the same name fill.
    std::string_view takes;

    /// What an `ok` answer has.
    std::string_view gives;
};

[[nodiscard]] std::span<const operation> operations() noexcept;

}  // namespace cli
