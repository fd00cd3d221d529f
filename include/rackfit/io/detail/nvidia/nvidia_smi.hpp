#pragma once

/// \file
/// The output of `nvidia-smi` from one host, or from many as pdsh and clush gather it: with
/// "host: " before each line, or under a banner that lists the hosts that said the same.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/nvidia/gpu_reports.hpp>

namespace rackfit::io::detail {

struct host_line {
    std::string_view host;  ///< Empty if the line has no prefix.
    std::string_view rest;
};

[[nodiscard]] inline host_line split_host(std::string_view line) {
    const std::size_t start = std::min(line.find_first_not_of(" \t\""), line.size());
    const std::string_view word = line.substr(start, line.find_first_of(": \t<", start) - start);
    const std::string_view rest = line.substr(start + word.size());
    if (word.empty() || !rest.starts_with(':') ||
        is_one_of(word, {"clusteruuid", "cliqueid", "state", "status"})) {
        return {{}, line};
    }
    // The tools' own complaints name the host second.
    if (word == "clush" || word.starts_with("pdsh@")) {
        const std::string_view inner = trim(rest.substr(1));
        const std::size_t colon = inner.find(": ");
        if (colon == std::string_view::npos || contains(inner.substr(0, colon), " ")) return {};
        return {inner.substr(0, colon), inner.substr(colon + 1)};
    }
    return {word, rest.substr(1)};
}

/// Whether a line, past any prefix, can only be `nvidia-smi`'s.
[[nodiscard]] inline bool is_nvidia_smi_line(std::string_view line) {
    const auto [host, rest] = split_host(line);
    const std::string lower = lower_case(trim(rest));
    const word_list cells = words(lower, ",;\t\" .");
    // A row with more before its UUID could be one of a table.
    const bool is_query_row =
        std::ranges::any_of(cells, is_uuid)
            ? is_uuid(cells[0]) || is_digits(cells[0]) || (!host.empty() && contains(lower, ","))
            : contains(lower, "n/a") || contains(lower, "not supported");
    return contains(lower, "nvsmi log") || contains(lower, "nvidia_smi_log") ||
           contains(column_key(lower), "fabric.clusteruuid") || lower == "fabric" ||
           (contains(lower, ":") &&
            is_one_of(column_key(lower.substr(0, lower.find(':'))), {"clusteruuid", "cliqueid"})) ||
           (is_query_row && parse_bare_query_row(lower));
}

class nvidia_smi_reader {
public:
    nvidia_smi_reader(const source& origin, findings& found) : origin_{&origin}, found_{&found} {}

    void read(std::string_view content) && {
        line_reader first{content};
        while (first.next() && !is_nvidia_smi_line(first.line())) {
        }
        const bool has_prefixes = !split_host(first.line()).host.empty();
        std::string banner = origin_->host;
        int rules = 0;
        for (line_reader lines{content}; lines.next();) {
            const std::string_view inside = lines.trimmed();
            if (inside.size() > 3 && inside.find_first_not_of('-') == std::string_view::npos) {
                ++rules;
            } else if (inside == "--") {
                continue;  // grep puts it between its excerpts.
            } else if (rules % 2 == 1 && !has_prefixes) {
                banner = words(inside).front();
            } else {
                add(lines, has_prefixes, banner, lines.number() <= first.number());
            }
        }
        for (const speaker& each : speakers_) conclude(each);
    }

private:
    /// A host, or a hostlist of those that said the same.
    struct speaker {
        std::string hosts;
        location at;
        host_output output{};
        std::string complaint{};
        bool has_lost_gpu = false;
    };

    static bool is_complaint(std::string_view line) {
        const std::string lower = lower_case(line);
        return std::ranges::any_of(
            words("ssh nvidia-smi nvml fail error exit unable found denied time connect "
                  "valid warning"),
            [&](std::string_view sign) { return contains(lower, sign); });
    }

    void add(const line_reader& lines, bool has_prefixes, std::string_view banner,
             bool may_be_title) {
        const location at = at_line(origin_->name, lines.number());
        auto [host, rest] = split_host(lines.line());
        const bool is_tools =
            lines.trimmed().starts_with("clush:") || lines.trimmed().starts_with("pdsh@");
        if (!has_prefixes && !is_tools) host = banner, rest = lines.line();
        if (trim(rest).empty()) return;
        const bool is_title = may_be_title && !is_nvidia_smi_line(lines.line()) &&
                              !contains(rest, "<?xml") && !contains(rest, "<!DOCTYPE") &&
                              !is_complaint(rest) && !contains(rest, "-");
        if (is_title && !has_prefixes) return;
        if (host.empty() || is_title) {
            if (!may_be_title && (is_nvidia_smi_line(rest) ||
                                  std::ranges::any_of(words(rest, " \t,;\""), is_uuid))) {
                at.fail("the line names no host");
            }
            found_->warn(at.label, "the line is ignored: ", excerpt(lines.trimmed()));
            return;
        }
        const auto [known, is_new] = position_.try_emplace(std::string{host}, speakers_.size());
        if (is_new) speakers_.push_back({std::string{host}, at});
        speaker& said = speakers_[known->second];
        const std::string lower = lower_case(rest);
        if (contains(lower, "unable to determine the device handle") ||
            contains(lower, "gpu is lost"))
            said.has_lost_gpu = true;
        if (trim(rest) == "--" || said.output.add(at, rest) ||
            (may_be_title && !has_prefixes && !is_complaint(rest))) {
            return;
        }
        if (!is_complaint(rest)) at.fail("expected a UUID and a clique, not ", excerpt(trim(rest)));
        if (said.complaint.empty()) said.complaint = trim(rest);
    }

    void conclude(const speaker& said) {
        if (said.output.is_cut_short()) said.at.fail("the XML that starts here is cut short");
        const std::vector<gpu_report>& gpus = said.output.gpus();
        if (gpus.empty() || gpus[0].host.empty()) {
            add_hosts(said, said.hosts, gpus);
            return;
        }
        std::unordered_map<std::string_view, std::vector<gpu_report>> by_host;
        for (const gpu_report& gpu : gpus) by_host[gpu.host].push_back(gpu);
        for (const gpu_report& gpu : gpus) {
            const auto own = std::exchange(by_host[gpu.host], {});
            if (gpu.host.empty()) said.at.fail("a row below this header names no host");
            if (!own.empty()) add_hosts(said, gpu.host, own);
        }
    }

    /// A host whose GPUs disagree is in no one clique.
    void add_hosts(const speaker& said, const std::string& hosts,
                   const std::vector<gpu_report>& gpus) {
        node_report report{.subject = "fabric"};
        const auto flag = [&](std::string_view tag, const std::string& cause) {
            report.tags.push_back(text("fabric=", tag));
            report.taint(text("fabric-", tag));
            found_->warn(said.at.label, excerpt(hosts), ": ", cause);
        };
        auto member_of = gpus.empty() ? std::nullopt : gpus[0].member_of();
        if (std::ranges::any_of(gpus, [&](auto& gpu) { return gpu.member_of() != member_of; })) {
            member_of.reset();
            flag("split", "its GPUs disagree on their NVLink domain");
        }
        const auto sick =
            std::ranges::find_if(gpus, [](auto& gpu) { return !gpu.trouble.empty(); });
        if (sick != gpus.end()) flag("unhealthy", "its fabric is unhealthy: " + sick->trouble);
        if (said.has_lost_gpu && said.output.has_answered())
            flag("unhealthy", "a GPU has not answered");
        if (!said.output.has_answered()) {
            flag("silent", text("no GPU has answered", said.complaint.empty() ? "" : ": ",
                                said.complaint.empty() ? "" : excerpt(said.complaint)));
        }
        report.names = hosts == origin_->host && !contains(hosts, "[") && is_utf8(hosts)
                           ? std::vector{hosts}
                           : found_->expand(said.at, hosts, member_of ? member_of->id.size() : 0);
        // One that is tainted already needs no second cause.
        const bool has_joined =
            !report.tags.empty() || std::ranges::all_of(gpus, &gpu_report::has_joined);
        for (const std::string& name : report.names)
            found_->fabric.push_back({name, member_of, rackfit::detail::size32(gpus), has_joined});
        found_->nodes.push_back(std::move(report));
    }

    const source* origin_;
    findings* found_;
    std::vector<speaker> speakers_;
    std::unordered_map<std::string, std::size_t> position_;
};

/// A host that is reported twice, in different cliques, is in neither.
[[nodiscard]] inline topology topology_of_fabric(const std::string& source, findings& found) {
    std::vector<node_path> paths;
    std::unordered_map<std::string_view, std::size_t> position;
    for (const auto& [name, member_of, gpus, has_joined] : found.fabric) {
        const node_path path = member_of ? node_path{member_of->uuid, member_of->id, name}
                                         : node_path{std::nullopt, std::nullopt, name};
        const auto [known, is_new] = position.try_emplace(name, paths.size());
        if (is_new) {
            paths.push_back(path);
        } else if (paths[known->second] != path) {
            paths[known->second] = {std::nullopt, std::nullopt, name};
            found.warn(source, excerpt(name), ": its reports disagree on its NVLink domain");
        }
    }
    return build_from_paths({.levels = {{"cluster_uuid"}, {"rack"}, {"node"}}}, paths, source,
                            found);
}

}  // namespace rackfit::io::detail
