#pragma once

/// \file
/// Numbers and words, as the user types and reads them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// "1 node", "2 nodes".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

/// "40 s", "12 min", "3.5 h" or "2.0 days".
[[nodiscard]] std::string duration_text(double seconds);

/// Without the blanks at its ends.
[[nodiscard]] std::string_view trimmed(std::string_view typed);

/// The finite decimal number that all of the text is, if it is one.
[[nodiscard]] std::optional<double> to_number(const std::string& typed);

}  // namespace cli
