#pragma once

/// \file
/// The columns that `sinfo` and `squeue` print, which the user chooses. They are told by the
/// header, or without one by what they hold.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/job_record.hpp>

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

/// The keys of `scontrol`'s that columns stand for, each with its headers, the best first.
/// `sinfo --long` cuts its column of features short, and the header with it, so that is not here.
inline constexpr auto slurm_columns = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"jobid", "jobid job_id"},
     {"state", "state st statecomplete statelong statecompact"},
     {"nodelist", "nodelist nodelist(reason) hostnames"},
     {"numnodes", "nodes"},
     {"partition", "partition"},
     {"avail", "avail"},
     {"activefeatures", "active_features avail_features"},
     {"gres", "gres"},
     {"gresused", "gres_used"},
     {"cputot", "cpus"},
     {"realmemory", "memory"},
     {"userid", "user"},
     {"jobname", "name"},
     {"qos", "qos"},
     {"account", "account"},
     {"priority", "priority"},
     {"reason", "reason"},
     {"timelimit", "time_limit time_limi"},
     {"starttime", "start_time"},
     {"submittime", "submit_time"},
     {"features", "features"},
     {"excnodelist", "exc_nodes"},
     {"reqnodelist", "req_nodes"},
     {"reservation", "reservation"},
     {"trespernode", "tres_per_node tres_per_n"},
     {"alloctres", "tres_alloc"},
     {"oversubscribe", "over_subscribe"},
     {"segmentsize", "segment_size segment"}});

/// The cells of a row, by key.
using slurm_row = std::map<std::string_view, std::string_view>;

class slurm_header {
public:
    explicit slurm_header(const word_list& cells)
        : size_{cells.size()},
          prose_{find(cells, "name reason comment")},
          is_prose_twice_{prose_ != find(cells, "comment reason name")},
          is_other_{find(cells, "rack") || std::ranges::any_of(cells, is_digits)} {
        for (const auto& [key, names] : slurm_columns) {
            if (const auto column = find(cells, names)) columns_.emplace(key, *column);
        }
    }

    /// It is a header of one of the two commands, though perhaps without a column that we need.
    [[nodiscard]] bool is_header() const {
        return !is_other_ &&
               (has("jobid") || (has("nodelist") &&
                                 (has("state") || has("partition") || has("numnodes") || prose_)));
    }

    [[nodiscard]] bool has(std::string_view key) const { return columns_.contains(key); }

    void require_columns(const location& at) const {
        if (has("state") && has("nodelist")) return;
        at.fail("there is no column ", has("state") ? "NODELIST" : "STATE", "; try ",
                has("jobid") ? "squeue -o '%i %T %N'" : "sinfo -o '%N %T'");
    }

    /// Extra cells are the blanks in a name or a reason, which push later columns to the right.
    /// A missing one is the reservation, which `sinfo --long` leaves blank.
    [[nodiscard]] slurm_row row(const location& at, const word_list& cells) const {
        const std::size_t extra = std::max(cells.size(), size_) - size_;
        if (extra > 0 && !prose_)
            at.fail("the row has ", cells.size(), " cells, but the header has ", size_);
        if (extra > 0 && is_prose_twice_)
            at.fail(
                "two columns have free text, so the cells cannot be told apart: print with --json, "
                "or with one of them");
        const bool lacks_reservation = cells.size() < size_ && has("reservation") && !has("jobid");
        slurm_row read;
        for (auto [key, column] : columns_) {
            if (column > prose_) column += extra;
            if (lacks_reservation && column > columns_.at("reservation")) --column;
            read[key] = column < cells.size() ? cells[column] : "";
            if (column == prose_ && extra > 0)
                read[key] = {cells[column].begin(), cells[column + extra].end()};
        }
        return read;
    }

private:
    static std::optional<std::size_t> find(const word_list& cells, std::string_view names) {
        for (const std::string_view name : words(names)) {
            for (std::size_t at = 0; at < cells.size(); ++at) {
                if (is_word(cells[at], name)) return at;
            }
        }
        return std::nullopt;
    }

    std::size_t size_;
    std::optional<std::size_t> prose_;
    bool is_prose_twice_;
    bool is_other_;
    std::map<std::string_view, std::size_t> columns_;
};

/// A row of `squeue -h`: the job first, and its nodes last. The state is the last word that is one,
/// since a job's name comes before it and could be any word.
[[nodiscard]] inline std::optional<slurm_row> guess_job_row(const word_list& cells) {
    if (cells.empty() || !is_digits(cells[0].substr(0, cells[0].find_first_of("_+")))) return {};
    for (std::size_t at = cells.size() - 1; at > 0; --at) {
        const bool could_be_a_name = cells[at].size() <= 3 && lower_case(cells[at]) == cells[at];
        if (could_be_a_name || !holds_nodes(cells[at]).has_value()) continue;
        slurm_row row{{"jobid", cells[0]},
                      {"state", cells[at]},
                      {"nodelist", at + 1 < cells.size() ? cells.back() : ""}};
        const bool has_default_columns =
            at >= 4 && at + 4 == cells.size() && is_digits(cells[at + 2]);
        if (has_default_columns)
            row.insert(
                {{"partition", cells[1]}, {"userid", cells[at - 1]}, {"numnodes", cells[at + 2]}});
        return row;
    }
    return std::nullopt;
}

/// A row of `sinfo -h`: the default columns, those of `-N`, or the nodes and a state in either
/// order. A partition may be named like a state, so of several the one that bars work counts.
[[nodiscard]] inline std::optional<slurm_row> guess_node_row(const word_list& cells) {
    if (cells.size() < 2) return std::nullopt;
    if (cells.size() >= 5 && is_one_of(cells[1], {"up", "down", "drain", "inact"}) &&
        is_digits(cells[3]) && (cells[3] == "0" || parse_node_state(cells[4]))) {
        return slurm_row{{"partition", cells[0]},
                         {"avail", cells[1]},
                         {"numnodes", cells[3]},
                         {"state", cells[4]},
                         {"nodelist", cells.size() > 5 ? cells[5] : ""}};
    }
    if (cells.size() >= 4 && cells[1] == "1" && parse_node_state(cells[3]))
        return slurm_row{{"nodelist", cells[0]}, {"partition", cells[2]}, {"state", cells[3]}};
    std::optional<slurm_row> row;
    for (const std::string_view cell : std::span{cells}.subspan(1)) {
        const auto state = parse_node_state(cell);
        if (state) row = slurm_row{{"nodelist", cells[0]}, {"state", cell}};
        if (state && state != node_condition{}) break;
    }
    if (parse_node_state(cells[0]) && (!row || row->at("state") != cells.back()))
        return slurm_row{{"state", row ? row->at("state") : cells[0]}, {"nodelist", cells.back()}};
    return row;
}

/// A column that is too narrow cuts a list short without a sign, except in the count.
[[nodiscard]] inline std::vector<std::string> nodes_of_row(const slurm_record& row, bool is_counted,
                                                           findings& found) {
    const std::string_view list = row["nodelist"];
    if (list.empty() || is_digits(list) || list.starts_with('('))
        row.at.fail("the row has no list of nodes");
    std::vector<std::string> names =
        found.expand(row.at, list, row["partitions"].size() + row["activefeatures"].size());
    if (const auto count = to_count(row["numnodes"]);
        is_counted && count && *count > names.size()) {
        row.at.fail("the row counts ", counted(*count, "node"), " but lists ", names.size(),
                    ": its column may be too narrow");
    }
    return names;
}

inline void add_slurm_row(const location& at, const slurm_row& row, findings& found) {
    slurm_record record{at};
    for (const auto& [key, cell] : row) record.add(key, cell);
    const std::string_view state = row.at("state");
    if (record["jobid"].empty()) {
        if (record["numnodes"] == "0" || is_word(state, "n/a")) return;  // An empty partition.
        std::ignore = read_node_state(at, state);
        record.add("partitions", split(record["partition"], "*").front());
        add_slurm_nodes(record, nodes_of_row(record, true, found), found);
        return;
    }
    const std::string_view list = record["nodelist"];
    record.add("jobstate", state);
    if (list.starts_with('(')) record.add("reason", list.substr(1, list.size() - 2));
    const bool is_leaving =
        is_one_of(state, {"cg", "completi", "completing"});  // It gives its nodes up one by one.
    const bool has_nodes =
        read_job_state(at, state) && !(is_leaving && (list.empty() || list.starts_with('(')));
    add_slurm_job(record,
                  has_nodes ? nodes_of_row(record, !is_leaving, found) : std::vector<std::string>{},
                  found);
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
            found.lists_jobs = found.lists_jobs || next.has("jobid");
            continue;
        }
        auto row = header ? header->row(at, cells) : guess_job_row(cells);
        if (!row) row = guess_node_row(cells);
        if (!row) at.fail("there is no state of a node or a job in ", excerpt(lines.trimmed()));
        add_slurm_row(at, *row, found);
    }
}

}  // namespace rackfit::io::detail
