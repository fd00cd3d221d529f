#include <algorithm>
#include <string_view>

#include <rackfit/io/detail/encoding.hpp>
#include <rackfit/io/detail/number_text.hpp>

#include "message.hpp"

namespace cli {
namespace {

double parse_number(const flag& given, std::string_view typed) {
    const std::string_view trimmed = wire::trim(typed);
    const bool percent = trimmed.ends_with('%');
    const std::string digits{trimmed.substr(0, trimmed.size() - (percent ? 1 : 0))};
    const auto value = wire::to_finite(digits);
    if (!value) wire::reject(given.name, ": ", wire::excerpt(typed), " is not a number");
    return percent ? *value / 100 : *value;
}

void add_value(json& member, const flag& given, const std::string& typed) {
    if (!wire::is_utf8(typed)) wire::reject(given.name, ": the text is not valid UTF-8");
    switch (given.kind) {
        case value_kind::none:
        case value_kind::text:
            member = typed;
            break;
        case value_kind::number:
            member = parse_number(given, typed);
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
                wire::reject(given.name, ": expected ", given.value_name, ", once for each, not ",
                             wire::excerpt(typed));
            }
            member[typed.substr(0, equals)] = parse_number(given, typed.substr(equals + 1));
            break;
        }
    }
}

}  // namespace

json message_for(const invocation& call) {
    json message{{"op", call.chosen->name}};
    for (const auto& [given, values] : call.settings) {
        json& member = message[json::json_pointer{std::string{given->member}}];
        if (given->kind == value_kind::none) member = true;
        for (const std::string& typed : values) add_value(member, *given, typed);
    }
    return message;
}

std::string in_flags(const command& chosen, const std::string& message) {
    for (const flag& each : chosen.flags) {
        std::string place{each.member.substr(1)};
        std::ranges::replace(place, '/', '.');
        if (message.starts_with(place) &&
            message.find_first_of(":.[", place.size()) == place.size()) {
            return wire::text(each.name, message.substr(message.find(": ")));
        }
    }
    return message;
}

}  // namespace cli
