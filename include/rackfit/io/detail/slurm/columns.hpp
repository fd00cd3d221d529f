#pragma once

/// \file
/// The columns that `sinfo` and `squeue` print, which the user chooses. They are told by the
/// header, or without one by what they hold.

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/states.hpp>

namespace rackfit::io::detail {

/// Cells are split by bars or semicolons if the line has any, else by blanks. A reason in
/// parentheses is one cell, but "(null)" is an empty column and opens no reason.
[[nodiscard]] inline word_list slurm_cells(std::string_view line) {
    constexpr std::string_view blank = " (null)";
    std::string_view rest = line;
    while (rest.ends_with(blank))
        rest = rest.substr(0, rest.find_last_not_of(' ', rest.size() - blank.size()) + 1);
    std::size_t open = rest.ends_with(')') ? rest.find(" (") : std::string_view::npos;
    while (open != std::string_view::npos && rest.substr(open).starts_with(blank))
        open = rest.find(" (", open + 1);
    for (const std::string_view separator : {"|", ";"}) {
        // One in the middle of a line of blanks is part of a job's name or of a reason.
        const std::size_t at = line.find(separator);
        if (at < open && words(line.substr(0, at)).size() <= 1) return split(line, separator);
    }
    word_list cells = words(line.substr(0, open));
    if (open == std::string_view::npos) return cells;
    cells.push_back(rest.substr(open + 1));
    for (const std::string_view each : words(line.substr(rest.size()))) cells.push_back(each);
    return cells;
}

/// The cells of a row that matter.
struct slurm_row {
    std::string_view job{};
    std::string_view state{};
    std::string_view nodes{};
    std::string_view count{};
    std::string_view partition{};
    std::string_view user{};
    std::string_view features{};
};

class slurm_header {
public:
    explicit slurm_header(const word_list& cells)
        : size_{cells.size()},
          job_{find(cells, {"jobid", "job_id"})},
          state_{find(cells, {"state", "st", "statecomplete", "statelong", "statecompact"})},
          nodes_{find(cells, {"nodelist", "nodelist(reason)", "hostnames"})},
          count_{find(cells, {"nodes"})},
          partition_{find(cells, {"partition"})},
          user_{find(cells, {"user"})},
          // `sinfo --long` cuts its column of features short, and the header with it.
          features_{find(cells, {"active_features", "avail_features"})},
          prose_{find(cells, {"name", "reason", "comment"})},
          reservation_{find(cells, {"reservation"})},
          is_inventory_{find(cells, {"rack"}).has_value()} {}

    /// It is a header of one of the two commands, though perhaps without a column that we need.
    [[nodiscard]] bool is_header() const noexcept {
        return !is_inventory_ && (job_ || (nodes_ && (state_ || partition_ || count_ || prose_)));
    }

    void require_columns(const location& at) const {
        if (state_ && nodes_) return;
        at.fail("there is no column ", state_ ? "NODELIST" : "STATE", "; try ",
                job_ ? "squeue -o '%i %T %N'" : "sinfo -o '%N %T'");
    }

    /// Extra cells are the blanks in a name or a reason, which push later columns to the right.
    /// A missing one is the reservation, which `sinfo --long` leaves blank.
    [[nodiscard]] slurm_row row(const location& at, const word_list& cells) const {
        const std::size_t extra = std::max(cells.size(), size_) - size_;
        if (extra > 0 && !prose_) {
            at.fail("the row has ", cells.size(), " cells, but the header has ", size_);
        }
        const auto cell = [&](std::optional<std::size_t> column) {
            if (column && column > prose_) *column += extra;
            if (reservation_ && column > reservation_ && cells.size() < size_) --*column;
            return column && *column < cells.size() ? cells[*column] : std::string_view{};
        };
        return {cell(job_),       cell(state_), cell(nodes_),   cell(count_),
                cell(partition_), cell(user_),  cell(features_)};
    }

private:
    static std::optional<std::size_t> find(const word_list& cells,
                                           std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) {
            for (std::size_t at = 0; at < cells.size(); ++at) {
                if (is_word(cells[at], name)) return at;
            }
        }
        return std::nullopt;
    }

    std::size_t size_;
    std::optional<std::size_t> job_, state_, nodes_, count_, partition_, user_, features_, prose_,
        reservation_;
    bool is_inventory_;
};

/// A row of `squeue -h`: the job first, and its nodes last. The state is the last word that is one,
/// since a job's name comes before it and could be any word.
[[nodiscard]] inline std::optional<slurm_row> guess_job_row(const word_list& cells) {
    if (cells.empty() || !is_digits(cells[0].substr(0, cells[0].find_first_of("_+")))) return {};
    for (std::size_t at = cells.size() - 1; at > 0; --at) {
        const bool could_be_a_name = cells[at].size() <= 3 && lower_case(cells[at]) == cells[at];
        if (could_be_a_name || !holds_nodes(cells[at]).has_value()) continue;
        return slurm_row{cells[0], cells[at], at + 1 < cells.size() ? cells.back() : ""};
    }
    return std::nullopt;
}

/// A row of `sinfo -h`: the default columns, or the nodes and a state in either order.
[[nodiscard]] inline std::optional<slurm_row> guess_node_row(const word_list& cells) {
    if (cells.size() < 2) return std::nullopt;
    if (cells.size() >= 5 && is_one_of(cells[1], {"up", "down", "drain", "inact"}) &&
        is_digits(cells[3]) && (cells[3] == "0" || parse_node_state(cells[4]))) {
        return slurm_row{{}, cells[4], cells.size() > 5 ? cells[5] : "", cells[3], cells[0]};
    }
    for (std::size_t at = 1; at < cells.size(); ++at) {
        if (parse_node_state(cells[at])) return slurm_row{{}, cells[at], cells[0]};
    }
    if (parse_node_state(cells[0])) return slurm_row{{}, cells[0], cells.back()};
    return std::nullopt;
}

/// A column that is too narrow cuts a list short without a sign, except in the count.
[[nodiscard]] inline std::vector<std::string> nodes_of_row(const location& at, const slurm_row& row,
                                                           findings& found) {
    if (row.nodes.empty() || is_digits(row.nodes) || row.nodes.starts_with('(')) {
        at.fail("the row has no list of nodes");
    }
    std::vector<std::string> names =
        found.expand(at, row.nodes, row.partition.size() + row.features.size());
    if (const auto count = to_count(row.count); count && *count > names.size()) {
        at.fail("the row counts ", counted(*count, "node"), " but lists ", names.size(),
                ": its column may be too narrow");
    }
    return names;
}

inline void add_slurm_row(const location& at, slurm_row row, findings& found) {
    if (row.job.empty()) {
        if (row.count == "0" || is_word(row.state, "n/a")) return;  // An empty partition.
        node_report report{.condition = read_node_state(at, row.state)};
        report.names = nodes_of_row(at, row, found);
        add_tags(report, "partition", row.partition.substr(0, row.partition.find('*')));
        add_tags(report, "feature", row.features);
        found.nodes.push_back(std::move(report));
    } else if (read_job_state(at, row.state)) {
        if (is_one_of(row.state, {"cg", "completing"})) {  // It gives its nodes up one by one.
            if (row.nodes.empty() || row.nodes.starts_with('(')) return;
            row.count = {};
        }
        found.jobs.push_back({.label = at.label,
                              .id = std::string{row.job},
                              .nodes = nodes_of_row(at, row, found),
                              .owner = std::string{row.user}});
    }
}

/// The output of both commands may follow one another.
inline void read_slurm_columns(std::string_view content, std::string_view source, findings& found) {
    std::optional<slurm_header> header;
    for (line_reader lines{content}; lines.next();) {
        const location at = at_line(source, lines.number());
        if (!is_utf8(lines.line())) at.fail("the line is not valid UTF-8");
        const word_list cells = slurm_cells(lines.trimmed());
        if (cells[0] == "CLUSTER:" || std::ranges::all_of(cells, &std::string_view::empty))
            continue;
        if (const slurm_header next{cells}; next.is_header()) {
            next.require_columns(at);
            header = next;
            continue;
        }
        auto row = header ? header->row(at, cells) : guess_job_row(cells);
        if (!row) row = guess_node_row(cells);
        if (!row) at.fail("there is no state of a node or a job in ", excerpt(lines.trimmed()));
        add_slurm_row(at, *row, found);
    }
}

}  // namespace rackfit::io::detail
