#pragma once

/// \file
/// Turns a file as it was saved into plain text, so that no reader need think of encodings.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include <boost/locale/utf.hpp>

#include <rackfit/io/detail/text/faults.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline bool is_code_point(std::uint32_t decoded) noexcept {
    return decoded != boost::locale::utf::illegal && decoded != boost::locale::utf::incomplete;
}

[[nodiscard]] inline bool is_utf8(std::string_view bytes) noexcept {
    for (const auto* at = bytes.begin(); at != bytes.end();) {
        if (!is_code_point(boost::locale::utf::utf_traits<char>::decode(at, bytes.end()))) {
            return false;
        }
    }
    return true;
}

[[nodiscard]] inline std::string from_utf16(std::string_view bytes, bool big_endian) {
    if (bytes.size() % 2 != 0) reject("the UTF-16 text is cut short");
    std::u16string units;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        const unsigned high = static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]);
        const unsigned low = static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
        units += static_cast<char16_t>(high << 8U | low);
    }
    std::string out;
    for (auto at = units.cbegin(); at != units.cend();) {
        const auto point = boost::locale::utf::utf_traits<char16_t>::decode(at, units.cend());
        if (!is_code_point(point)) {
            reject("line ", std::ranges::count(out, '\n') + 1, " is not valid UTF-16");
        }
        boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(out));
    }
    return out;
}

/// The length of the terminal's colour code that the text starts with, or 0.
[[nodiscard]] inline std::size_t colour_code_at(std::string_view rest) noexcept {
    if (!rest.starts_with("\x1B[")) return 0;
    const std::size_t end = rest.find_first_not_of("0123456789;", 2);
    // grep follows each colour with a code that clears the line.
    return end != std::string_view::npos && (rest[end] == 'm' || rest[end] == 'K') ? end + 1 : 0;
}

/// UTF-8 with no byte-order mark or colours and `\n` for every line end, from UTF-8 or UTF-16.
/// Other bytes pass, since they do no harm in a comment.
[[nodiscard]] inline std::string plain_text(std::string_view bytes) {
    std::string converted;
    if (bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == '\0')) {
        bytes = converted = from_utf16(bytes, true);
    } else if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0')) {
        bytes = converted = from_utf16(bytes, false);
    }
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    while (bytes.starts_with(mark)) bytes.remove_prefix(mark.size());
    std::string out;
    out.reserve(bytes.size());
    bool after_return = false;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const char each = bytes[at];
        if (const std::size_t code = each == '\x1B' ? colour_code_at(bytes.substr(at)) : 0) {
            at += code - 1;
            continue;
        }
        if (each != '\n' || !after_return) out += each == '\r' ? '\n' : each;
        after_return = each == '\r';
    }
    return out;
}

[[nodiscard]] inline std::string_view trim(std::string_view line) noexcept {
    constexpr std::string_view blanks = " \t\r\n";
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    return line.substr(0, line.find_last_not_of(blanks) + 1);
}

[[nodiscard]] inline std::string lower_case(std::string_view word) {
    std::string lower{word};
    for (char& each : lower) {
        if (each >= 'A' && each <= 'Z') each = static_cast<char>(each - 'A' + 'a');
    }
    return lower;
}

}  // namespace rackfit::io::detail
