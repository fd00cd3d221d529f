#pragma once

/// \file
/// What the GPUs of one host say of their NVLink fabric, in each of `nvidia-smi`'s three forms.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/property_tree/xml_parser.hpp>

#include <rackfit/io/detail/sources/node_paths.hpp>
#include <rackfit/io/detail/text/table.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline bool is_uuid(std::string_view word) noexcept {
    return std::ranges::equal(word, null_uuid, [](char each, char pattern) {
        return pattern == '-' ? each == '-' : contains("0123456789abcdefABCDEF", {&each, 1});
    });
}

[[nodiscard]] inline bool is_not_applicable(std::string_view word) {
    return is_one_of(word, {"n/a", "[n/a]", "not supported", "[not supported]"});
}

/// A fact that the driver failed to get is in brackets, as "[GPU requires reset]".
[[nodiscard]] inline bool is_absent_fact(std::string_view word) {
    return is_not_applicable(word) || (word.starts_with('[') && word.ends_with(']'));
}

/// The name of a fact in any form: "ClusterUUID" and "fabric.clusterUuid" are "clusteruuid".
[[nodiscard]] inline std::string fabric_key(std::string_view name) {
    const std::string key = column_key(name);
    return key.substr(key.starts_with("fabric.") ? key.rfind('.') + 1 : 0);
}

struct gpu_report {
    std::optional<std::string> uuid{};
    std::optional<std::string> clique_id{};
    std::string trouble{};
    bool has_joined = false;  ///< Its state says so.
    std::string host{};       ///< If a column names it.

    [[nodiscard]] std::optional<clique> member_of() const {
        if (!uuid || !is_uuid(*uuid) || *uuid == null_uuid) return std::nullopt;
        if (clique_id && !is_digits(*clique_id)) return std::nullopt;
        return clique{*uuid, clique_id.value_or("all")};
    }

    void add(const location& at, std::string_view name, std::string_view value) {
        const std::string key = fabric_key(name);
        const bool is_absent = is_absent_fact(value);
        if (key == "clusteruuid") {
            if (!is_absent && !is_uuid(value)) at.fail(excerpt(value), " is not a cluster UUID");
            uuid = lower_case(value);
        } else if (key == "cliqueid") {
            if (!is_absent && !is_digits(value)) at.fail(excerpt(value), " is not a clique ID");
            clique_id = value;
        }
        if (key == "state") has_joined = is_word(value, "completed");
        if (trouble.empty() && !is_not_applicable(value) && (is_absent || is_bad(key, value))) {
            trouble = excerpt(text(trim(name), ": ", value));
        }
    }

private:
    static bool is_bad(std::string_view key, std::string_view value) {
        if (key == "state") return !is_word(value, "completed");
        if (key == "status") return !is_one_of(value, {"success", "nvml_success"});
        if (key == "summary") return !is_word(value, "healthy");
        if (key == "bandwidth") return is_word(value, "degraded");
        if (key == "incorrectconfiguration") return !is_word(value, "none");
        return is_one_of(key,
                         {"routeunhealthy", "routerecoveryinprogress", "accesstimeoutrecovery"}) &&
               is_word(value, "true");
    }
};

/// Without a header, the cells about health are told by their words. Any that follows a state is a
/// status, since drivers have many words for failure.
inline void add_bare_health(std::string_view line, gpu_report& gpu) {
    bool follows_state = false;
    for (const std::string_view cell : words(line, ",;\t\"")) {
        if (is_uuid(cell) || is_digits(cell)) continue;
        if (std::exchange(follows_state,
                          is_one_of(cell, {"completed", "in progress", "not started"})) &&
            !is_one_of(cell, {"healthy", "full"})) {
            gpu.add({}, "status", cell);
        } else if (follows_state) {
            gpu.add({}, "state", cell);
        } else if (is_one_of(cell, {"unhealthy", "degraded", "limited capacity",
                                    "insufficient resources", "timeout"}) ||
                   (is_absent_fact(cell) && !is_not_applicable(cell))) {
            gpu.add({}, "summary", cell);
        }
    }
}

/// Without a header, a row has a UUID with a clique beside it, or a UUID alone, or neither.
[[nodiscard]] inline std::optional<gpu_report> parse_bare_query_row(std::string_view line) {
    const word_list cells = words(line, ",;\t\" .");
    const auto uuid = std::ranges::find_if(cells, is_uuid);
    if (uuid == cells.end()) {
        const word_list whole = words(line, ",;\t\"");
        if (whole.empty() || !std::ranges::all_of(whole, is_absent_fact)) return std::nullopt;
        return gpu_report{.trouble = is_not_applicable(whole[0]) ? "" : excerpt(whole[0])};
    }
    gpu_report gpu{lower_case(*uuid)};
    if (cells.size() == 1) return gpu;
    const std::string_view beside = uuid + 1 == cells.end() ? uuid[-1] : uuid[1];
    if (!is_digits(beside) && !is_not_applicable(beside)) return std::nullopt;
    gpu.clique_id = beside;
    add_bare_health(line, gpu);
    return gpu;
}

/// Takes the lines of one host as they come.
class host_output {
public:
    /// False if the line is not `nvidia-smi`'s.
    bool add(const location& at, std::string_view line) {
        const std::string_view inside = trim(line);
        if (inside.starts_with("<?xml") || contains(inside, "<nvidia_smi_log")) is_open_xml_ = true;
        if (is_open_xml_) {
            add_xml(at, inside);
            return is_log_ = true;
        }
        is_log_ = is_log_ || contains(inside, "NVSMI LOG");
        return add_fact(at, line) || is_log_ || add_query_row(at, inside);
    }

    [[nodiscard]] bool is_cut_short() const noexcept { return is_open_xml_; }
    [[nodiscard]] bool has_answered() const noexcept { return is_log_ || !gpus_.empty(); }
    [[nodiscard]] const std::vector<gpu_report>& gpus() const noexcept { return gpus_; }

private:
    /// Only the `<fabric>` elements are parsed. They are a hundredth of the text, and their size
    /// bounds the parser's recursion.
    void add_xml(const location& at, std::string_view line) {
        constexpr std::string_view end_tag = "</fabric>";
        is_open_xml_ = !contains(line, "</nvidia_smi_log>");
        while (true) {
            const std::size_t start = element_.empty() ? line.find("<fabric>") : 0;
            if (start == std::string_view::npos) return;
            const std::size_t end = line.find(end_tag, start);
            const std::string_view part = line.substr(start, end - start);
            element_.append(part).append(" ");
            tags_ += static_cast<std::size_t>(std::ranges::count(part, '<'));
            if (tags_ > max_fabric_tags) at.fail("<fabric> has over ", max_fabric_tags, " tags");
            if (end == std::string_view::npos) return;
            add_element(at, std::exchange(element_, {}).append(end_tag));
            tags_ = 0;
            line.remove_prefix(end + end_tag.size());
        }
    }

    void add_element(const location& at, const std::string& element) {
        boost::property_tree::ptree parsed;
        std::istringstream input{element};
        try {
            read_xml(input, parsed);
        } catch (const boost::property_tree::xml_parser_error& fault) {
            at.fail("<fabric> is not valid XML: ", fault.message());
        }
        gpus_.emplace_back();
        add_children(at, parsed);
    }

    void add_children(const location& at, const boost::property_tree::ptree& parent) {
        for (const auto& [name, child] : parent) {
            if (child.empty()) gpus_.back().add(at, name, trim(child.data()));
            add_children(at, child);
        }
    }

    /// A line of `-q`. Other sections have a "State" too, so only the two names of the identity
    /// count outside the section "Fabric", as they do when `grep` has picked them out.
    bool add_fact(const location& at, std::string_view line) {
        const std::size_t indent = line.find_first_not_of(" \t");
        const std::size_t colon = line.find(':');
        const std::string_view name = trim(line.substr(0, colon));
        if (fabric_indent_ && indent <= *fabric_indent_) fabric_indent_.reset();
        if (is_word(name, "fabric")) {
            fabric_indent_ = indent;
            gpus_.emplace_back();
            return true;
        }
        if (colon == std::string_view::npos) return fabric_indent_.has_value();
        if (!fabric_indent_) {
            const std::string key = column_key(name);
            if (key != "clusteruuid" && key != "cliqueid") return false;
            if (gpus_.empty() || (key == "cliqueid" ? gpus_.back().clique_id : gpus_.back().uuid)) {
                gpus_.emplace_back();
            }
        }
        gpus_.back().add(at, name, trim(line.substr(colon + 1)));
        return true;
    }

    bool add_query_row(const location& at, std::string_view line) {
        const bool is_header = contains(column_key(line), "fabric.clusteruuid");
        if (is_header) delimiter_ = find_delimiter(line);
        table_row row;
        if (!row_reader{line, delimiter_}.next(row)) return true;
        if (is_header) {
            header_ = std::move(row.cells);
        } else if (header_.empty()) {
            const auto gpu = parse_bare_query_row(line);
            if (gpu) gpus_.push_back(*gpu);
            return gpu.has_value();
        } else if (row.cells.size() == header_.size()) {
            add_cells(at, row.cells);
        }
        return is_header || row.cells.size() == header_.size();
    }

    void add_cells(const location& at, const std::vector<std::string>& cells) {
        gpu_report& gpu = gpus_.emplace_back();
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const std::string key = column_key(header_[column]);
            if (key.starts_with("fabric.")) gpu.add(at, header_[column], cells[column]);
            if (is_one_of(key, {"host", "hostname", "node"})) gpu.host = cells[column];
        }
    }

    std::vector<gpu_report> gpus_;
    bool is_log_ = false;
    std::optional<std::size_t> fabric_indent_;

    bool is_open_xml_ = false;
    std::string element_;
    std::size_t tags_ = 0;

    std::vector<std::string> header_;
    char delimiter_ = ',';
};

}  // namespace rackfit::io::detail
