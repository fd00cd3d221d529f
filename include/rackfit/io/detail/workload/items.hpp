#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/table.hpp>
#include <rackfit/io/item_list.hpp>
#include <rackfit/pack/limits.hpp>

namespace rackfit::io::detail {

/// Adds rows to a list, and holds it to the limits.
class item_collector {
public:
    /// `place.fail` reports a fault.
    template <class Place>
    void add(item_list& list, item_row row, const Place& place) {
        items_ += std::max(row.count, 1U);
        if (items_ > max_items || items_ * row.size.size() > max_size_numbers) {
            place.fail("there may be at most ", max_items, " items, with ", max_size_numbers,
                       " numbers in all");
        }
        list.rows.push_back(std::move(row));
    }

private:
    std::size_t items_ = 0;
};

/// Words between blanks. A # starts a comment.
class word_reader {
public:
    word_reader(std::string_view content, std::string_view source) noexcept
        : rest_{content}, source_{source} {
        skip_blanks();
    }

    [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }

    /// What is left of the present line.
    [[nodiscard]] std::string_view line() const noexcept {
        return rest_.substr(0, rest_.find_first_of("#\n"));
    }

    /// Reads the rest of the line, and counts its words.
    std::size_t skip_line() noexcept {
        std::size_t count = 0;
        for (const std::size_t line = next_line_; !at_end() && next_line_ == line; ++count) word();
        return count;
    }

    std::int64_t whole(std::string_view what, std::int64_t least, std::int64_t most) {
        if (at_end()) fail("the file ends before ", what);
        try {
            return read_whole(word(), false, least, most);
        } catch (const bad_input& fault) {
            fail(what, ": ", fault.what());
        }
    }

    std::string_view word() noexcept {
        const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t\n#\xC2"));
        rest_.remove_prefix(std::max<std::size_t>(found.size(), 1));
        line_ = next_line_;
        skip_blanks();
        return found;
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        reject(source_, ":", line_, ": ", parts...);
    }

private:
    void skip_blanks() noexcept {
        while (!rest_.empty()) {
            std::size_t length = rest_.starts_with("\xC2\xA0") ? 2 : 0;
            if (rest_[0] == '#') length = std::min(rest_.find('\n'), rest_.size());
            if (std::string_view{" \t\n\x1A"}.find(rest_[0]) != std::string_view::npos) length = 1;
            if (length == 0) return;
            if (rest_[0] == '\n') ++next_line_;
            rest_.remove_prefix(length);
        }
    }

    std::string_view rest_;
    std::string_view source_;
    std::size_t line_ = 1;  // Of the last word.
    std::size_t next_line_ = 1;
};

/// BPPLIB's and `.vbp` files start with a line that has only a count.
[[nodiscard]] inline bool starts_with_count(std::string_view content) noexcept {
    const std::string_view first = trim_cell(word_reader{content, {}}.line());
    return !first.empty() && std::ranges::all_of(first, is_digit);
}

/// The three formats of bare numbers, which differ in the lengths of their first lines.
///
///     BPPLIB, bin packing:    items / capacity / a size a line
///     BPPLIB, cutting stock:  rows / capacity / a size and a count a line
///     .vbp:                   dimensions / capacities / rows / sizes and a count a line
[[nodiscard]] inline item_list read_bare_numbers(std::string_view content,
                                                 std::string_view source) {
    word_reader words{content, source};
    const std::int64_t first = words.whole("the first count", 0, max_items);
    word_reader ahead = words;
    const std::size_t second_length = ahead.skip_line();
    const std::size_t third_length = ahead.skip_line();
    const bool is_vbp = second_length > 1 || (first == 1 && ahead.skip_line() > 1);
    const bool has_counts = is_vbp || third_length == 2;
    if (is_vbp && (first > max_dimensions || std::cmp_not_equal(first, second_length))) {
        words.fail("there must be 1 to ", max_dimensions,
                   " dimensions, and as many capacities on the next line");
    }

    item_list list;
    list.capacity.resize(is_vbp ? second_length : 1);
    for (auto& part : list.capacity) part = words.whole("the capacity", 0, max_size);
    const std::int64_t rows = is_vbp ? words.whole("the number of rows", 0, max_items) : first;
    item_collector collector;
    for (std::int64_t at = 1; at <= rows; ++at) {
        const std::string what = text("row ", at, " of ", rows);
        item_row row{std::vector<std::int64_t>(list.capacity.size())};
        for (auto& part : row.size) part = words.whole(what, 0, max_size);
        if (has_counts) row.count = static_cast<std::uint32_t>(words.whole(what, 0, max_items));
        collector.add(list, std::move(row), words);
    }
    if (!words.at_end()) {
        const std::string_view extra = words.word();
        words.fail(excerpt(extra), " comes after the last of the ", rows,
                   " rows that the file announced; a plain list of sizes needs a header");
    }
    return list;
}

/// The named columns other than `taken` in which most of the first rows have a number.
[[nodiscard]] inline std::vector<std::size_t> numeric_columns(
    table rows, std::span<const std::optional<std::size_t>> taken) {
    std::vector<int> votes(rows.header().size());
    for (int left = 64; left > 0 && rows.next(); --left) {
        for (std::size_t column = 0; column < votes.size(); ++column) {
            const std::string_view cell = rows.cell(column);
            if (!cell.empty()) votes[column] += starts_like_number(cell) ? 2 : -1;
        }
    }
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < votes.size(); ++column) {
        if (votes[column] > 0 && !rows.header()[column].empty() &&
            std::ranges::find(taken, std::optional{column}) == taken.end()) {
            columns.push_back(column);
        }
    }
    return columns;
}

[[nodiscard]] inline item_list read_item_table(table rows, std::span<const std::string> resources) {
    std::vector<std::size_t> sizes;
    for (const std::string& each : resources) sizes.push_back(rows.require({each}));
    const auto other = [&](std::initializer_list<std::string_view> names) {
        const auto found = rows.find(names);
        return std::ranges::find(sizes, found) == sizes.end() ? found : std::nullopt;
    };
    const auto name = other({"name", "id", "item", "job", "bin", "rack", "node"});
    const auto count = other({"count", "quantity"});
    const auto value = other({"value"});
    if (sizes.empty())
        sizes = numeric_columns(rows, std::vector{name, count, value, other({"id"})});
    if (sizes.empty() || sizes.size() > max_dimensions) {
        rows.fail("there must be 1 to ", max_dimensions, " columns of sizes, with rows below");
    }

    item_list list;
    for (const std::size_t column : sizes) list.resources.push_back(rows.header()[column]);
    item_collector collector;
    while (rows.next()) {
        item_row row{.name = std::string{name ? rows.cell(*name) : ""}};
        if (column_key(rows.cell(name.value_or(0))) == "total") {
            rows.fail("this looks like a row of totals: remove it, or rename the item");
        }
        for (const std::size_t column : sizes) row.size.push_back(rows.whole(column, 0, max_size));
        if (count) row.count = static_cast<std::uint32_t>(rows.whole(*count, 0, max_items));
        if (value) row.value = rows.whole(*value, 0, max_amount);
        collector.add(list, std::move(row), rows);
    }
    return list;
}

}  // namespace rackfit::io::detail
