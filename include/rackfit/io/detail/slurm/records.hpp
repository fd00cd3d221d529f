#pragma once

/// \file
/// The nodes and jobs that `scontrol show` prints, on one line each or on several, and those that
/// it, `sinfo` and `squeue` print with `--json` or `--yaml`.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/slurm/states.hpp>

namespace rackfit::io::detail {

/// The key that a line starts with, if an equals sign follows it.
[[nodiscard]] inline std::string_view leading_key(std::string_view line) noexcept {
    const std::size_t equals = line.find('=');
    return equals == std::string_view::npos ? std::string_view{} : trim(line.substr(0, equals));
}

/// The seconds in "2-10:00:00" or "10:00:00". Nothing for "UNLIMITED".
[[nodiscard]] inline std::optional<std::int64_t> parse_time_limit(std::string_view limit) {
    const word_list parts = split(limit, "-:");
    if (parts.size() != 3 && parts.size() != 4) return std::nullopt;
    std::int64_t seconds = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const auto count = to_count(parts[at]);
        if (!count) return std::nullopt;
        seconds = seconds * (parts.size() - at == 3 ? 24 : 60) + *count;
    }
    return std::min(seconds, max_seconds);
}

/// A record of `Key=value` words. Values are not quoted, so one with blanks is known only by its
/// first word, and the first use of a key counts.
class scontrol_record {
public:
    scontrol_record(location at, std::string_view content)
        : at_{std::move(at)}, words_{words(content)} {}

    void add_to(findings& found) const {
        if (is_word(leading_key(words_[0]), "jobid")) {
            add_job(found);
            return;
        }
        node_report node{.names = {name("nodename")},
                         .condition = read_node_state(at_, name("state")),
                         .path = path_in_topology(value("topology"), found.options.topology)};
        add_tags(node, "partition", value("partitions"));
        add_tags(node, "feature", value("activefeatures"));
        found.nodes.push_back(std::move(node));
    }

private:
    [[nodiscard]] std::string_view value(std::string_view key) const {
        for (const std::string_view word : words_) {
            if (word.size() > key.size() && word[key.size()] == '=' &&
                is_word(word.substr(0, key.size()), key)) {
                return word.substr(key.size() + 1);
            }
        }
        return {};
    }

    [[nodiscard]] std::string name(std::string_view key) const {
        const std::string_view found = value(key);
        if (found.empty()) at_.fail("the record has no ", quote(key), ", as scontrol's would");
        if (!is_utf8(found)) at_.fail(quote(key), " is not valid UTF-8");
        return std::string{found};
    }

    void add_job(findings& found) const {
        if (!read_job_state(at_, name("jobstate"))) return;
        const std::string_view nodes = value("nodelist");
        if (nodes == "(null)" || (nodes.empty() && is_word(value("jobstate"), "completing")))
            return;
        const std::string user = value("userid").empty() ? "" : name("userid");
        found.jobs.push_back(
            {.label = at_.label,
             .id = name("jobid"),
             .nodes = found.expand(at_, name("nodelist")),
             .shape = {.segment = to_count(value("segmentsize")),
                       .spread_segments = is_word(value("spreadsegments"), "yes"),
                       .consolidate_segments = is_word(value("consolidatesegments"), "yes"),
                       .exclusive_topo = is_word(value("exclusive"), "topo") ||
                                         is_word(value("oversubscribe"), "topo")},
             .owner = user.substr(0, user.find('(')),
             .duration = parse_time_limit(value("timelimit"))});
    }

    location at_;
    word_list words_;
};

/// Reads the records of nodes and jobs. It returns the text of any topology beside them, in which
/// the lines keep their numbers, or nothing if there are no such records.
[[nodiscard]] inline std::optional<std::string> read_scontrol(std::string_view content,
                                                              std::string_view source,
                                                              findings& found) {
    std::string others;
    std::size_t other_lines = 0;
    std::string record;
    std::size_t first = 0;
    const auto finish = [&] {
        if (!record.empty()) scontrol_record{at_line(source, first), record}.add_to(found);
        record.clear();
    };
    for (line_reader lines{content}; lines.next();) {
        const std::string_view key = leading_key(lines.trimmed());
        if (is_one_of(key, {"nodename", "jobid"})) {
            finish();
            first = lines.number();
            record = lines.line();
        } else if (!record.empty() &&
                   !is_one_of(key, {"blockname", "blocksizes", "switchname", "ringname"})) {
            record.append(" ").append(lines.line());
        } else {
            finish();
            others.append(lines.number() - 1 - other_lines, '\n').append(lines.line());
            other_lines = lines.number() - 1;
        }
    }
    finish();
    return first == 0 ? std::nullopt : std::optional{std::move(others)};
}

/// Slurm writes some numbers as `{"set", "infinite", "number"}`. Zero stands for none.
[[nodiscard]] inline std::optional<std::uint32_t> slurm_number(const field& value) {
    const bool is_wrapped = value.value().is_object();
    if (is_wrapped && is_true(member(value, "infinite"))) return std::nullopt;
    const std::string digits = is_wrapped ? scalar(value, {"number"}) : scalar(value);
    const auto number = to_count(digits);
    if (!number && !digits.empty()) value.fail(excerpt(digits), " is not a whole number");
    return number == 0U ? std::nullopt : number;
}

/// A state is a list of words, or before Slurm 23.02 a word with a list of flags beside it.
[[nodiscard]] inline node_condition read_node_state(std::string_view source, const field& node) {
    const field state = member(node, "state");
    std::string all;
    for (const std::string& word : scalars(state)) all += word + "+";
    for (const std::string& word : scalars(member(node, "state_flags"))) all += word + "+";
    if (all.empty()) node.fail("the key 'state' is missing");
    if (const auto known = parse_node_state(all)) return *known;
    return read_node_state(locate(source, state), all.substr(0, all.find('+')));
}

inline void read_slurm_node(const field& node, std::string_view source, findings& found) {
    node_report report{
        .names = {required_scalar(node, "name")},
        .condition = read_node_state(source, node),
        .path = path_in_topology(scalar(node, {"topology"}), found.options.topology)};
    for (const auto& each : scalars(member(node, "partitions")))
        add_tags(report, "partition", each);
    for (const auto& each : scalars(member(node, "active_features"))) {
        add_tags(report, "feature", each);
    }
    found.nodes.push_back(std::move(report));
}

inline void read_sinfo_entry(const field& entry, std::string_view source, findings& found) {
    const field nodes = member(entry, "nodes");
    const field names = member(nodes, "nodes");
    if (!is_given(names)) entry.fail("the key 'nodes' is missing");
    const std::string partition = scalar(entry, {"partition", "name"});
    const std::string features = scalar(entry, {"features", "active"});
    const std::size_t tag_bytes = partition.size() + features.size();
    node_report report;
    for_each_element(names, [&](const field& each) {
        for (auto& name : found.expand(locate(source, each), scalar(each), tag_bytes)) {
            report.names.push_back(std::move(name));
        }
    });
    if (report.names.empty()) return;
    report.condition = read_node_state(source, member(entry, "node"));
    add_tags(report, "partition", partition);
    add_tags(report, "feature", features);
    found.nodes.push_back(std::move(report));
}

[[nodiscard]] inline slurm_request read_job_shape(const field& job) {
    const auto has = [&](std::string_view key, std::string_view word) {
        return std::ranges::any_of(scalars(member(job, key)),
                                   [&](const std::string& each) { return is_word(each, word); });
    };
    // Slurm 26.05 leaves `shared` empty for such a job, and shows it only in the command line.
    const bool was_typed = contains(scalar(job, {"submit_line"}), " --exclusive=topo");
    return {.segment = slurm_number(member(job, "segment_size")),
            .spread_segments = has("flags", "spread_segments"),
            .consolidate_segments = has("flags", "consolidate_segments"),
            .exclusive_topo = has("shared", "topo") || has("exclusive", "topo") || was_typed};
}

inline void read_slurm_job(const field& job, std::string_view source, findings& found) {
    const location at = locate(source, job);
    const auto states = scalars(member(job, "job_state"));
    if (states.empty()) job.fail("the key 'job_state' is missing");
    const auto holds = [](const std::string& each) { return holds_nodes(each).value_or(false); };
    if (!read_job_state(at, states[0]) && std::ranges::none_of(states, holds)) return;
    job_report report{.label = at.label,
                      .id = required_scalar(job, "job_id"),
                      .nodes = found.expand(at, scalar(job, {"nodes"})),
                      .shape = read_job_shape(job),
                      .owner = scalar(job, {"user_name"})};
    if (const auto minutes = slurm_number(member(job, "time_limit"))) {
        report.duration = std::int64_t{*minutes} * 60;
    }
    if (!report.nodes.empty()) found.jobs.push_back(std::move(report));
}

inline void read_slurm_document(const field& document, std::string_view source, findings& found) {
    for_each_element(member(document, "errors"), [](const field& fault) {
        const bool is_plain = !fault.value().is_object();
        fault.fail("Slurm reports an error: ",
                   excerpt(is_plain ? scalar(fault) : scalar(fault, {"error"})));
    });
    const auto read_each = [&](std::string_view key, auto read) {
        for_each_element(member(document, key),
                         [&](const field& each) { read(each, source, found); });
    };
    read_each("sinfo", read_sinfo_entry);
    read_each("nodes", read_slurm_node);
    read_each("jobs", read_slurm_job);
}

}  // namespace rackfit::io::detail
