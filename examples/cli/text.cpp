#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include "text.hpp"

namespace cli {

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
    if (seconds < 100) return fmt::format("{:.0f} s", seconds);
    if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
    if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
    return fmt::format("{:.1f} days", seconds / 86'400);
}

std::string_view trimmed(std::string_view typed) {
    constexpr std::string_view blanks = " \t\r\n";
    typed.remove_prefix(std::min(typed.find_first_not_of(blanks), typed.size()));
    return typed.substr(0, typed.find_last_not_of(blanks) + 1);
}

// The program never sets a locale, so the decimal mark is a point.
std::optional<double> to_number(const std::string& typed) {
    if (typed.empty() || typed.find_first_not_of("0123456789.eE+-") != std::string::npos) return {};
    char* end = nullptr;
    const double value = std::strtod(typed.c_str(), &end);
    return *end == 0 && std::isfinite(value) ? std::optional{value} : std::nullopt;
}

}  // namespace cli
