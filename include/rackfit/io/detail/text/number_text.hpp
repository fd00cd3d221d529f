#pragma once

/// \file
/// Numbers as people and spreadsheets write them: 1200, 1,200, 1 200, 1200.0, 1200,0 or 1.2E+03.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include <rackfit/io/detail/text/faults.hpp>

namespace rackfit::io::detail {

[[nodiscard]] constexpr bool is_digit(char each) noexcept {
    return each >= '0' && each <= '9';
}

/// True for anything that was probably meant as a number, even a mistyped one.
[[nodiscard]] inline bool starts_like_number(std::string_view cell) noexcept {
    const std::size_t first = cell.find_first_not_of("+-.");
    return first != std::string_view::npos && is_digit(cell[first]);
}

/// True if `mark` splits the digits into thousands, as in 12,345,678.
[[nodiscard]] inline bool groups_thousands(std::string_view digits, char mark) noexcept {
    const std::size_t first = digits.find(mark);
    if (first == 0 || first > 3 || digits.starts_with('0') || (digits.size() - first) % 4 != 0) {
        return false;
    }
    for (std::size_t at = 0; at < digits.size(); ++at) {
        const bool is_gap = at >= first && (at - first) % 4 == 0;
        if (is_gap ? digits[at] != mark : !is_digit(digits[at])) return false;
    }
    return true;
}

/// Without thousands marks, and with a decimal point. Unless `has_point` says that the file's
/// decimal mark is a point, 1,200 and 1.200 could each be two numbers, and are refused.
[[nodiscard]] inline std::string plain_number(std::string_view cell, bool has_point) {
    std::string number{cell.substr(cell.starts_with('+') ? 1 : 0)};
    for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
        for (auto at = number.find(space); at != std::string::npos; at = number.find(space, at)) {
            number.replace(at, space.size(), " ");
        }
    }
    const std::size_t sign = number.starts_with('-') ? 1 : 0;
    for (const char mark : {' ', '\'', ',', '.'}) {
        std::string fraction_marks = ".,";
        std::erase(fraction_marks, mark);
        const std::string_view unsigned_part = std::string_view{number}.substr(sign);
        const auto whole = unsigned_part.substr(0, unsigned_part.find_first_of(fraction_marks));
        if (!groups_thousands(whole, mark)) continue;
        const bool could_be_decimal = fraction_marks.size() == 1 && whole == unsigned_part &&
                                      std::ranges::count(whole, mark) == 1;
        if (could_be_decimal && !has_point) {
            reject(excerpt(cell), " could have a decimal or a thousands mark: write it without");
        }
        if (could_be_decimal && mark == '.') break;
        const auto end = number.begin() + static_cast<std::ptrdiff_t>(sign + whole.size());
        number.erase(std::remove(number.begin(), end, mark), end);
        break;
    }
    std::ranges::replace(number, ',', '.');
    return number;
}

/// The number that all of the text is, as C writes it in decimal, whatever the locale.
[[nodiscard]] inline std::optional<double> to_finite(const std::string& plain) {
    double value = 0;
#ifdef __cpp_lib_to_chars
    const char* const last = plain.data() + plain.size();
    const auto [end, fault] = std::from_chars(plain.data(), last, value);
    const bool is_read = fault == std::errc{} && end == last;
#else  // libc++ 19 has `from_chars` for integers only.
    std::istringstream digits{plain};
    digits.imbue(std::locale::classic());
    const bool is_read = plain.find_first_not_of("0123456789.eE+-") == std::string::npos &&
                         !plain.starts_with('+') && digits >> value && digits.eof();
#endif
    return is_read && std::isfinite(value) ? std::optional{value} : std::nullopt;
}

[[nodiscard]] inline double read_number(std::string_view cell, bool has_point) {
    constexpr std::size_t longest = 64;
    if (cell.empty()) reject("the number is missing");
    if (cell.size() > longest) reject(excerpt(cell), " is not a number");
    const auto value = to_finite(plain_number(cell, has_point));
    if (!value) reject(excerpt(cell), " is not a number");
    return *value;
}

/// \pre `most` is below 2^53, so that a double tells exactly whether a number is within it.
[[nodiscard]] inline std::int64_t read_whole(std::string_view cell, bool has_point,
                                             std::int64_t least, std::int64_t most) {
    const double value = read_number(cell, has_point);
    if (value != std::floor(value) || value < static_cast<double>(least) ||
        value > static_cast<double>(most)) {
        reject(excerpt(cell), " is not a whole number from ", least, " to ", most);
    }
    return static_cast<std::int64_t>(value);
}

}  // namespace rackfit::io::detail
