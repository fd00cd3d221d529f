#pragma once

/// \file
/// Splits CSV and its kin into rows and cells. It expects `plain_text`.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/encoding.hpp>

namespace rackfit::io::detail {

/// Without blanks, no-break spaces or zero-width marks at either end.
[[nodiscard]] inline std::string_view trim_cell(std::string_view cell) noexcept {
    for (std::size_t before = 0; before != cell.size();) {
        before = cell.size();
        cell = trim(cell);
        for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF", "\x1A"}) {
            if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
            if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
        }
    }
    return cell;
}

struct table_row {
    std::size_t line = 0;

    /// Trimmed, and without the empty ones at the end.
    std::vector<std::string> cells{};

    /// A quote was opened, and the text ended first.
    bool is_cut_short = false;
};

/// Reads as RFC 4180 says, except that blanks may surround a quoted cell, and that a quote within a
/// bare cell is an ordinary character. Between bars, as `sacct` writes them, every quote is.
class row_reader {
public:
    row_reader(std::string_view text, char delimiter) noexcept
        : rest_{text}, delimiter_{delimiter} {}

    [[nodiscard]] char delimiter() const noexcept { return delimiter_; }

    /// Skips empty rows. False at the end.
    bool next(table_row& row) {
        while (!rest_.empty()) {
            row.line = line_;
            row.cells.clear();
            row.is_cut_short = false;
            read_cells(row);
            if (!row.cells.empty() || row.is_cut_short) return true;
        }
        return false;
    }

private:
    /// A row is cut off after this many cells, which no table has, so that memory stays bounded.
    static constexpr std::size_t most_cells = 1 << 16;

    void read_cells(table_row& row) {
        for (bool goes_on = true; goes_on;) {
            while (rest_.starts_with(' ')) rest_.remove_prefix(1);
            std::string cell =
                delimiter_ != '|' && rest_.starts_with('"') ? read_quoted(row) : std::string{};
            const auto* const end = std::ranges::find_if(
                rest_, [&](char each) { return each == delimiter_ || each == '\n'; });
            cell.append(rest_.begin(), end);
            if (row.cells.size() < most_cells) row.cells.emplace_back(trim_cell(cell));
            goes_on = end != rest_.end() && *end == delimiter_;
            rest_ = {end == rest_.end() ? end : end + 1, rest_.end()};
        }
        ++line_;
        while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    }

    std::string read_quoted(table_row& row) {
        std::string cell;
        while (true) {
            const std::size_t close = rest_.find('"', 1);
            row.is_cut_short = close == std::string_view::npos;
            cell += rest_.substr(1, close - 1);
            rest_.remove_prefix(row.is_cut_short ? rest_.size() : close + 1);
            if (!rest_.starts_with('"')) break;
            cell += '"';
        }
        line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
        return cell;
    }

    std::string_view rest_;
    std::size_t line_ = 1;
    char delimiter_;
};

/// The first rows, from which the delimiter and the header are told.
[[nodiscard]] inline std::vector<table_row> first_rows(row_reader reader) {
    constexpr std::size_t most = 64;
    std::vector<table_row> rows;
    for (table_row row; rows.size() < most && reader.next(row);) rows.push_back(row);
    return rows;
}

/// The delimiter that splits the most rows into the same number of cells. A comma is the last
/// choice among equals, since it may also be part of a number.
[[nodiscard]] inline char find_delimiter(std::string_view text) {
    std::pair<std::size_t, char> best{0, ','};
    for (const char delimiter : {'\t', ';', '|', ','}) {
        std::map<std::size_t, std::size_t> rows_by_width;
        for (const table_row& row : first_rows({text, delimiter})) {
            if (row.cells.size() < 2) continue;
            if (const auto alike = ++rows_by_width[row.cells.size()]; alike > best.first) {
                best = {alike, delimiter};
            }
        }
    }
    return best.second;
}

}  // namespace rackfit::io::detail
