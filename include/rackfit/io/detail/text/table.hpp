#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/delimited.hpp>
#include <rackfit/io/detail/text/number_text.hpp>

namespace rackfit::io::detail {

/// Column names match whatever their case, spaces, hyphens and underscores.
[[nodiscard]] inline std::string column_key(std::string_view name) {
    std::string key = lower_case(trim_cell(name));
    std::erase_if(key, [](char each) { return each == ' ' || each == '_' || each == '-'; });
    return key;
}

/// A CSV or TSV file with a header, read a row at a time, as a spreadsheet or a person saved it.
/// It finds the delimiter, and skips a title above the header, empty rows, lines that start with
/// "# ", and repeats of the header. Each fault names the source and the line.
///
///     table jobs{content, "jobs.csv"};
///     const std::size_t gpus = jobs.require({"gpus", "gpu_num"});
///     while (jobs.next()) total += jobs.whole(gpus, 0, max_nodes);
class table {
public:
    /// `content` is `plain_text`, and must outlive this.
    table(std::string_view content, std::string source)
        : source_{std::move(source)}, reader_{content, find_delimiter(content)} {
        std::vector<table_row> rows = first_rows(reader_);
        std::erase_if(rows, is_comment);
        if (rows.empty()) reject(source_, ":1: it is empty");
        header_ = find_header(rows);
        while (reader_.next(row_) && row_.line < header_.line) {
        }
        check_quotes();
        for (const std::string& name : header_.cells) keys_.push_back(column_key(name));
    }

    [[nodiscard]] std::span<const std::string> header() const noexcept { return header_.cells; }

    /// The column with the first of these names that the header has.
    [[nodiscard]] std::optional<std::size_t> find(
        std::initializer_list<std::string_view> names) const {
        for (const std::string_view name : names) {
            const std::string key = column_key(name);
            const auto found = std::ranges::find(keys_, key);
            if (found == keys_.end()) continue;
            if (std::ranges::count(keys_, key) > 1) {
                reject(source_, ":", header_.line, ": two columns are named ", excerpt(name));
            }
            return static_cast<std::size_t>(found - keys_.begin());
        }
        return std::nullopt;
    }

    [[nodiscard]] std::size_t require(std::initializer_list<std::string_view> names) const {
        if (const auto found = find(names)) return *found;
        reject(source_, ":", header_.line, ": there is no column ", excerpt(*names.begin()));
    }

    /// Goes to the next row. False at the end.
    bool next() {
        while (reader_.next(row_)) {
            if (is_comment(row_) || row_.cells == header_.cells) continue;
            check_quotes();
            if (row_.cells.size() > keys_.size()) {
                fail("the row has ", row_.cells.size(), " cells, but the header has ",
                     keys_.size());
            }
            return true;
        }
        return false;
    }

    /// Empty if the row stops short of it.
    [[nodiscard]] std::string_view cell(std::size_t column) const noexcept {
        return column < row_.cells.size() ? row_.cells[column] : std::string_view{};
    }

    /// Gives `parse` the cell and whether the decimal mark is a point, and blames the column for
    /// its fault.
    template <std::invocable<std::string_view, bool> Parse>
    [[nodiscard]] auto read(std::size_t column, Parse parse) const {
        // Where the comma is the decimal mark, it is not the delimiter.
        const bool has_point = reader_.delimiter() == ',';
        try {
            return parse(cell(column), has_point);
        } catch (const bad_input& fault) {
            fail("column ", excerpt(header_.cells[column]), ": ", fault.what());
        }
    }

    /// Of the present row, or of the header before the first.
    [[nodiscard]] std::size_t line() const noexcept { return row_.line; }

    [[nodiscard]] std::int64_t whole(std::size_t column, std::int64_t least,
                                     std::int64_t most) const {
        return read(column, [&](std::string_view digits, bool has_point) {
            return read_whole(digits, has_point, least, most);
        });
    }

    /// Blames the present row, or the header before the first.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        reject(source_, ":", row_.line, ": ", parts...);
    }

private:
    /// Not every cell that starts with #: a spreadsheet writes its errors so.
    static bool is_comment(const table_row& row) noexcept {
        if (row.is_cut_short) return false;
        if (row.line == 1 && row.cells[0].starts_with("sep=")) return true;  // A hint for Excel.
        return row.cells[0].starts_with("# ") || (row.cells.size() == 1 && row.cells[0] == "#");
    }

    static bool has_number(const table_row& row) {
        return std::ranges::any_of(row.cells, starts_like_number);
    }

    /// The middle width of the rows that have numbers, or of all if none has.
    static std::size_t usual_width(const std::vector<table_row>& rows) {
        const bool any_has_number = std::ranges::any_of(rows, has_number);
        std::vector<std::size_t> widths;
        for (const table_row& row : rows) {
            if (has_number(row) || !any_has_number) widths.push_back(row.cells.size());
        }
        std::ranges::sort(widths);
        return widths[widths.size() / 2];
    }

    /// The header is the first row without numbers that is as wide as the rows usually are. Above a
    /// single column a title is as wide too, and is known by a space in it or an empty row below.
    [[nodiscard]] const table_row& find_header(const std::vector<table_row>& rows) const {
        const std::size_t usual = usual_width(rows);
        auto first = std::ranges::find_if(rows, [&](const table_row& row) {
            return row.cells.size() >= usual || row.is_cut_short;
        });
        if (first->is_cut_short) return *first;
        if (usual > 1 && has_number(*first) && first != rows.begin() &&
            first[-1].cells.size() > 1) {
            return first[-1];  // It is too narrow, which the first row will show.
        }
        if (has_number(*first)) {
            reject(source_, ":", first->line, ": a header must name the columns above this row");
        }
        while (
            usual == 1 && first->cells.size() == 1 && first + 1 != rows.end() &&
            !has_number(first[1]) &&
            (first->cells[0].find(' ') != std::string::npos || first[1].line > first->line + 1)) {
            ++first;
        }
        return *first;
    }

    void check_quotes() const {
        if (row_.is_cut_short) fail("a quote is never closed");
    }

    std::string source_;
    row_reader reader_;
    table_row header_;
    std::vector<std::string> keys_;
    table_row row_;
};

}  // namespace rackfit::io::detail
