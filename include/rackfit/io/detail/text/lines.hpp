#pragma once

/// \file
/// Lines and words of `plain_text`.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/encoding.hpp>

namespace rackfit::io::detail {

/// Undoes what a web page or a word processor does to a line, which would otherwise turn up unseen
/// inside a name.
[[nodiscard]] inline std::string without_typography(std::string_view line) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> plain_forms{{
        {"\xC2\xA0", " "},       // No-break space.
        {"\xE2\x80\x89", " "},   // Thin space.
        {"\xE2\x80\xAF", " "},   // Narrow no-break space.
        {"\xE3\x80\x80", " "},   // Ideographic space.
        {"\xE2\x80\x8B", ""},    // Zero-width space.
        {"\xEF\xBB\xBF", ""},    // The byte-order mark of a file that was appended.
        {"\xE2\x80\x9C", "\""},  // Curly quotes.
        {"\xE2\x80\x9D", "\""},
    }};
    if (std::ranges::none_of(line, [](char each) { return (each & 0x80) != 0; })) {
        return std::string{line};
    }
    std::string plain;
    while (!line.empty()) {
        const auto form = std::ranges::find_if(
            plain_forms, [&](const auto& each) { return line.starts_with(each.first); });
        const bool found = form != plain_forms.end();
        plain += found ? form->second : line.substr(0, 1);
        line.remove_prefix(found ? form->first.size() : 1);
    }
    return plain;
}

/// The fence of a pasted block of code, or DOS's mark for the end of a file.
[[nodiscard]] inline bool is_debris(std::string_view line) noexcept {
    return line.starts_with("```") || line == "\x1A";
}

/// Yields the lines that are neither blank nor comments, without typography.
class line_reader {
public:
    explicit line_reader(std::string_view content) noexcept : rest_{content} {}

    /// False at the end.
    bool next() {
        while (!rest_.empty()) {
            from_here_ = rest_;
            const std::string_view raw = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(raw.size() + 1, rest_.size()));
            ++number_;
            line_ = without_typography(raw);
            const std::string_view inside = trimmed();
            if (!inside.empty() && !inside.starts_with('#') && !is_debris(inside)) return true;
        }
        return false;
    }

    [[nodiscard]] std::string_view line() const noexcept { return line_; }
    [[nodiscard]] std::string_view trimmed() const noexcept { return trim(line_); }
    [[nodiscard]] std::size_t number() const noexcept { return number_; }

    /// The content with every earlier line emptied, so that the lines keep their numbers.
    [[nodiscard]] std::string without_earlier_lines() const {
        return std::string(number_ - 1, '\n').append(from_here_);
    }

private:
    std::string_view rest_;
    std::string_view from_here_;
    std::string line_;
    std::size_t number_ = 0;
};

using word_list = std::vector<std::string_view>;

/// The trimmed parts between any of the separators, empty ones included.
[[nodiscard]] inline word_list split(std::string_view line, std::string_view separators) {
    word_list parts;
    for (std::size_t start = 0; start <= line.size();) {
        const std::string_view part =
            line.substr(start, line.find_first_of(separators, start) - start);
        parts.push_back(trim(part));
        start += part.size() + 1;
    }
    return parts;
}

/// As `split`, without the empty parts.
[[nodiscard]] inline word_list words(std::string_view line, std::string_view separators = " \t") {
    word_list parts;
    while (!line.empty()) {
        const std::string_view part = line.substr(0, line.find_first_of(separators));
        if (!trim(part).empty()) parts.push_back(trim(part));
        line.remove_prefix(std::min(part.size() + 1, line.size()));
    }
    return parts;
}

[[nodiscard]] inline bool contains(std::string_view whole, std::string_view part) noexcept {
    return whole.find(part) != std::string_view::npos;
}

[[nodiscard]] inline bool is_digits(std::string_view word) noexcept {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Nothing unless the word is a whole number that fits.
[[nodiscard]] inline std::optional<std::uint32_t> to_count(std::string_view word) {
    std::uint32_t count = 0;
    const char* const last = std::to_address(word.end());
    const auto [end, fault] = std::from_chars(std::to_address(word.begin()), last, count);
    return fault == std::errc{} && end == last ? std::optional{count} : std::nullopt;
}

/// Whatever the case of `word`. \pre `lower` is in lower case.
[[nodiscard]] inline bool is_word(std::string_view word, std::string_view lower) {
    return word.size() == lower.size() && lower_case(word) == lower;
}

[[nodiscard]] inline bool is_one_of(std::string_view word,
                                    std::initializer_list<std::string_view> lower) {
    return std::ranges::any_of(lower, [&](std::string_view each) { return is_word(word, each); });
}

/// Names for a message: "'a', 'b', 'c' and 7 more".
template <class Names>
[[nodiscard]] std::string some_of(const Names& names, std::size_t most = 3) {
    const std::size_t shown = std::min(names.size(), most);
    std::string list;
    for (std::size_t i = 0; i < shown; ++i) list += text(i == 0 ? "" : ", ", excerpt(names[i]));
    return shown == names.size() ? list : text(list, " and ", names.size() - shown, " more");
}

}  // namespace rackfit::io::detail
