#pragma once

/// \file
/// The Standard Workload Format of the Parallel Workloads Archive: comments that start with a
/// semicolon, and 18 numbers for each job, of which -1 is unknown.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/workload/job_table.hpp>

namespace rackfit::io::detail {

inline constexpr std::size_t swf_fields = 18;

/// It stops at one more than a job has.
[[nodiscard]] inline std::vector<std::string_view> swf_words(std::string_view line) {
    std::vector<std::string_view> words;
    for (line = trim(line); !line.empty() && words.size() <= swf_fields;) {
        words.push_back(line.substr(0, line.find_first_of(" \t")));
        line = trim(line.substr(words.back().size()));
    }
    return words;
}

[[nodiscard]] inline bool is_swf_comment(std::string_view line) noexcept {
    return line.empty() || line.starts_with(';') || line.starts_with('#');
}

/// Whether the first line that is no comment is a long run of numbers.
[[nodiscard]] inline bool is_swf(std::string_view content) {
    std::string_view line;
    while (!content.empty() && is_swf_comment(line)) line = trim_cell(take_line(content));
    const auto words = swf_words(line);
    return words.size() > swf_fields / 2 && std::ranges::all_of(words, starts_like_number);
}

class swf_reader {
public:
    [[nodiscard]] job_trace read(std::string_view content, std::string_view source) && {
        for (std::size_t number = 1; !content.empty(); ++number) {
            const std::string_view line = trim_cell(take_line(content));
            try {
                is_swf_comment(line) ? read_comment(line) : read_job(swf_words(line));
            } catch (const bad_input& fault) {
                reject(source, ":", number, ": ", fault.what());
            }
        }
        return std::move(trace_);
    }

private:
    /// The format counts processors, and its header says how many make a node.
    void read_comment(std::string_view line) {
        const auto words = swf_words(line.substr(line.empty() ? 0 : 1));
        if (words.size() < 2 || !is_digit(words[1].front())) return;
        const std::string key = lower_case(words[0]);
        if (key == "maxnodes:") nodes_ = read_whole(words[1], true, 0, max_cost);
        if (key == "maxprocs:") processors_ = read_whole(words[1], true, 0, max_cost);
    }

    void read_job(const std::vector<std::string_view>& words) {
        if (words.size() != swf_fields) reject("a job must have ", swf_fields, " numbers");
        if (trace_.jobs.size() == sim::max_jobs)
            reject("there are more than ", sim::max_jobs, " jobs");
        const auto field = [&](std::size_t number) -> std::int64_t {
            const std::string_view word = words[number - 1];
            return read_number(word, true) < 0 ? 0 : read_seconds(word, true, 1);
        };
        const std::int64_t each = nodes_ > 0 ? std::max<std::int64_t>(processors_ / nodes_, 1) : 1;
        const auto nodes = rackfit::detail::divide_up(field(5) > 0 ? field(5) : field(8), each);
        if (nodes > max_nodes) reject("nodes: must be 1 to ", max_nodes);
        sim::job job{.name = std::string{words[0]},
                     .arrival = field(2),
                     .seconds = field(4),
                     .nodes = static_cast<std::uint32_t>(nodes)};
        if (field(9) > 0) job.estimate = field(9);
        if (read_number(words[2], true) >= 0) job.recorded_wait = std::min(field(3), sim::max_span);
        if (job.seconds == 0 || job.nodes == 0) {
            ++trace_.skipped;
            return;
        }
        if (auto valid = sim::detail::validate(job); !valid) reject(valid.error().message());
        trace_.jobs.push_back(std::move(job));
    }

    job_trace trace_;
    std::int64_t nodes_ = 0;
    std::int64_t processors_ = 0;
};

}  // namespace rackfit::io::detail
