#pragma once

/// \file
/// Tells the format of a text from its content, and hands it to that format's reader. The first
/// line that only one format could have decides.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <rackfit/io/detail/kubernetes/objects.hpp>
#include <rackfit/io/detail/nvidia/nvidia_smi.hpp>
#include <rackfit/io/detail/slurm/columns.hpp>
#include <rackfit/io/detail/slurm/documents.hpp>
#include <rackfit/io/detail/slurm/scontrol.hpp>
#include <rackfit/io/detail/slurm/topology.hpp>
#include <rackfit/io/detail/sources/inventory.hpp>

namespace rackfit::io::detail {

enum class syntax : std::uint8_t { json, yaml, pairs, columns, nvidia_smi, table };

[[nodiscard]] inline bool is_yaml_line(std::string_view line) {
    if (line == "---" || line.starts_with("--- ") || line.starts_with("%YAML")) return true;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return false;
    const std::string_view key = trim(line.substr(0, colon));
    return line.starts_with("- ") ||
           is_one_of(key.substr(std::min(key.find_first_not_of("[{ "), key.size())),
                     {"topology", "cluster_default", "block", "tree", "apiversion", "kind", "items",
                      "metadata", "sinfo", "nodes", "jobs", "meta", "reservations", "partitions",
                      "job_rules"});
}

[[nodiscard]] inline std::optional<syntax> syntax_of(std::string_view line) {
    const bool opens = line.starts_with('{') || line.starts_with('[');
    if (opens && !line.starts_with("[N") && !is_yaml_line(line)) return syntax::json;
    if (is_one_of(leading_key(line), {"blockname", "blocksizes", "switchname", "ringname"}) ||
        starts_scontrol_record(line) || says_there_are_none(line) ||
        is_word(line.substr(0, line.find_first_of(" \t")), "include")) {
        return syntax::pairs;
    }
    if (is_nvidia_smi_line(line)) return syntax::nvidia_smi;
    if (is_yaml_line(line)) return syntax::yaml;
    if (slurm_header{slurm_cells(line)}.is_header()) return syntax::columns;
    if (is_inventory_header(line)) return syntax::table;
    return std::nullopt;
}

/// The syntax, with the reader at the line that showed it. Slurm's columns without a header are
/// told by one word, which a title could have too, so they yield to any more telling line.
[[nodiscard]] inline std::pair<syntax, line_reader> recognise(std::string_view content,
                                                              std::string_view source) {
    constexpr std::size_t most_lines = 1000;
    constexpr std::size_t most_bytes = 4096;
    std::optional<line_reader> first;
    std::optional<line_reader> first_row;
    line_reader lines{content};
    for (std::size_t seen = 0; seen < most_lines && lines.next(); ++seen) {
        const std::string_view start = lines.trimmed().substr(0, most_bytes);
        if (const auto found = syntax_of(start)) {
            return {*found, found == syntax::columns && first_row ? *first_row : lines};
        }
        if (!first) first = lines;
        if (first_row) continue;
        const word_list cells = slurm_cells(lines.trimmed());
        if (guess_job_row(cells) || guess_node_row(cells)) first_row = lines;
    }
    if (first_row) return {syntax::columns, *first_row};
    if (!first)
        at_line(source, 1).fail(trim(content).empty() ? "it is empty" : "it has only comments");
    at_line(source, first->number())
        .fail("this is no format that rackfit knows, nor a table with a column 'node': ",
              excerpt(first->trimmed()));
}

/// Reads one source into the findings. A state file goes to `read_state` instead.
class source_reader {
public:
    source_reader(const source& origin, findings& found, const field_visitor& read_state)
        : origin_{&origin}, found_{&found}, read_state_{&read_state} {}

    /// `content` is `plain_text`.
    format read(std::string_view content) && {
        const std::string& name = origin_->name;
        const auto [kind, lines] = recognise(content, name);
        const auto read_each = [&](const field& document) { read_document(document); };
        switch (kind) {
            case syntax::json:
                visit_json(content, name, read_each);
                break;
            case syntax::yaml:
                visit_yaml(content, name, read_each);
                break;
            case syntax::pairs:
                // With an equals sign, what lies above is a mistyped record and no title.
                if (has_pair_above(content, lines.number())) return read_pairs(content);
                warn_of_skipped_lines(content, lines.number());
                return read_pairs(lines.without_earlier_lines());
            case syntax::columns:
                warn_of_skipped_lines(content, lines.number());
                read_slurm_columns(lines.without_earlier_lines(), name, *found_);
                return format::slurm_output;
            case syntax::nvidia_smi:
                nvidia_smi_reader{*origin_, *found_}.read(content);
                return format::nvidia_smi;
            case syntax::table:
                inventory_reader{lines.without_earlier_lines(), name, *found_}.read();
                return format::inventory;
        }
        if (!format_) at_line(name, 1).fail("it is empty");
        return *format_;
    }

private:
    static bool has_pair_above(std::string_view content, std::size_t first) {
        for (line_reader lines{content}; lines.next() && lines.number() < first;) {
            if (contains(lines.line(), "=")) return true;
        }
        return false;
    }

    /// What lies above the first row is probably a title, but could be a row that is mistyped.
    void warn_of_skipped_lines(std::string_view content, std::size_t first) const {
        line_reader lines{content};
        if (!lines.next() || lines.number() >= first) return;
        found_->warn(at_line(origin_->name, lines.number()).label, "the lines above line ", first,
                     " are taken for a title: ", excerpt(lines.trimmed()));
    }

    [[nodiscard]] format read_pairs(std::string_view content) const {
        const auto others = read_scontrol(content, origin_->name, *found_);
        if (others && trim(*others).empty()) return format::slurm_output;
        auto records = conf_reader{origin_->folder}.read(others ? *others : content, origin_->name);
        read_slurm_topology(std::move(records), origin_->name, *found_);
        return format::slurm_conf;
    }

    /// Whatever is not clearly another program's is meant as a state, and gets that reader's
    /// message.
    static format format_of(const field& document) {
        const json& value = document.value();
        const field first{value.is_array() && !value.empty() ? value.front() : value};
        if (!first.value().is_object()) return format::state;
        const auto has = [&](std::string_view key) { return is_given(member(first, key)); };
        if (has("format") || has("levels")) return format::state;
        if (is_given(member(first, "job_rules")) || first.value().contains("job_rules"))
            return format::site_rules;
        if (has("kind") || has("items")) return format::kubernetes;
        if (has("block") || has("tree") || has("ring") || has("torus3d") || has("flat") ||
            member(first, "topology").value().is_string()) {
            return format::slurm_yaml;
        }
        const bool is_slurm = has("sinfo") || has("nodes") || has("jobs") || has("errors") ||
                              has("reservations") || has("partitions");
        return is_slurm && !has("topology") ? format::slurm_output : format::state;
    }

    void read_document(const field& document) {
        const std::string& name = origin_->name;
        format_ = format_of(document);
        if (format_ == format::kubernetes) {
            for_each_element(
                document, [&](const field& each) { read_kubernetes_object(each, name, *found_); });
        } else if (format_ == format::slurm_yaml) {
            slurm_yaml_reader{name, *found_}.read(document);
        } else if (format_ == format::site_rules) {
            read_rules_file(document, found_->job_rules);
        } else if (format_ == format::slurm_output) {
            read_slurm_document(document, name, *found_);
        } else {
            (*read_state_)(document);
        }
    }

    const source* origin_;
    findings* found_;
    const field_visitor* read_state_;
    std::optional<format> format_;
};

}  // namespace rackfit::io::detail
