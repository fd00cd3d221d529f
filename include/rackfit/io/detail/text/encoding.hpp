#pragma once

/// \file
/// Turns a file as it was saved into plain text, so that no reader need think of encodings.

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <rackfit/io/detail/text/faults.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline bool is_utf8(std::string_view bytes) {
    return boost::locale::conv::utf_to_utf<char>(bytes.begin(), bytes.end()).size() == bytes.size();
}

/// UTF-8 with `\n` for every line end, from UTF-8, or from the UTF-16 that Windows marks as such.
/// Bytes that are not UTF-8 pass, since they do no harm in a comment.
[[nodiscard]] inline std::string plain_text(std::string_view bytes) {
    std::string content{bytes};
    if (bytes.starts_with("\xFF\xFE")) {
        std::u16string units(bytes.size() / 2, 0);
        std::memcpy(units.data(), bytes.data(), 2 * units.size());
        content = boost::locale::conv::utf_to_utf<char>(units);
    }
    if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
    boost::replace_all(content, "\r\n", "\n");
    std::ranges::replace(content, '\r', '\n');
    if (const auto zero = content.find('\0'); zero != std::string::npos)
        reject("line ", std::ranges::count(std::string_view{content}.substr(0, zero), '\n') + 1,
               " has a zero byte: save the file as UTF-8 text");
    return content;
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
