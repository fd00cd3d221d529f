#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "message.hpp"
#include "text.hpp"

namespace cli {
namespace {

double parse_number(const flag& given, std::string_view typed) {
    std::string digits{trimmed(typed)};
    const bool percent = digits.ends_with('%');
    if (percent) digits.pop_back();
    const auto value = to_number(digits);
    if (!value) io::reject(given.name, ": ", io::excerpt(typed), " is not a number");
    return percent ? *value / 100 : *value;
}

double parse_seconds(const flag& given, std::string_view typed) {
    constexpr std::array<std::pair<std::string_view, double>, 6> units{
        {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}}};
    const std::size_t end = typed.find_last_of("0123456789.") + 1;
    const auto value = to_number(std::string{trimmed(typed.substr(0, end))});
    for (const auto& [unit, length] : units) {
        if (!value || unit != trimmed(typed.substr(end))) continue;
        return length == 1 ? *value : std::round(*value * length);
    }
    io::reject(given.name, ": ", io::excerpt(typed), " is not a time such as 90, 10m, 2h or 1d");
}

/// Only a malformed byte is written differently when it is left out and when it is replaced.
bool is_utf8(const json& text) {
    return text.dump(-1, ' ', false, json::error_handler_t::ignore) == to_line(text);
}

void add_value(json& member, const flag& given, const std::string& typed) {
    if (!is_utf8(typed)) io::reject(given.name, ": the text is not valid UTF-8");
    switch (given.kind) {
        case value_kind::none:
        case value_kind::text:
            member = typed;
            break;
        case value_kind::word:
            member = underscored(typed);
            break;
        case value_kind::number:
            member = parse_number(given, typed);
            break;
        case value_kind::seconds:
            member = parse_seconds(given, typed);
            break;
        case value_kind::texts:
            member.push_back(typed);
            break;
        case value_kind::numbers:
            for (std::size_t start = 0; start <= typed.size();) {
                const std::string part = typed.substr(start, typed.find(',', start) - start);
                member.push_back(parse_number(given, part));
                start += part.size() + 1;
            }
            break;
        case value_kind::counts: {
            const std::size_t equals = typed.rfind('=');
            if (equals == std::string::npos || member.contains(typed.substr(0, equals))) {
                io::reject(given.name, ": expected ", given.value_name, ", once for each, not ",
                           io::excerpt(typed));
            }
            member[typed.substr(0, equals)] = parse_number(given, typed.substr(equals + 1));
            break;
        }
    }
}

}  // namespace

std::string underscored(std::string_view word) {
    std::string spelt{word};
    std::ranges::replace(spelt, '-', '_');
    return spelt;
}

json message_for(const invocation& call) {
    json message{{"op", underscored(call.chosen->name)}};
    for (const auto& [given, values] : call.settings) {
        json& member = message[json::json_pointer{std::string{given->member}}];
        if (given->kind == value_kind::none) member = true;
        for (const std::string& typed : values) add_value(member, *given, typed);
    }
    return message;
}

std::string in_flags(const command& chosen, std::string message) {
    // The flags that describe a request are those of every role.
    const std::string_view role = "job.roles[";
    if (message.starts_with(role)) message = "job" + message.substr(message.find(']') + 1);

    for (const flag& each : chosen.flags) {
        std::string place{each.member.substr(1)};
        std::ranges::replace(place, '/', '.');
        if (message.starts_with(place) &&
            message.find_first_of(":.[", place.size()) == place.size()) {
            const std::string cause = message.substr(message.find(": ") + 2);
            const bool is_misplaced = cause.starts_with("no such key");
            return fmt::format("{}: {}", each.name,
                               is_misplaced ? "it cannot be given with these other flags" : cause);
        }
    }
    if (message.starts_with("job.") || message.starts_with("job: ")) {
        message.erase(0, message.find_first_not_of(".: ", 3));
    }
    return message;
}

}  // namespace cli
