#pragma once

/// \file
/// The syntax of Slurm's configuration files: comments, continued lines, `Include`, and records of
/// `Key=value` pairs.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/encoding.hpp>
#include <rackfit/io/detail/text/files.hpp>
#include <rackfit/io/detail/text/lines.hpp>
#include <rackfit/io/detail/text/location.hpp>

namespace rackfit::io::detail {

struct conf_pair {
    std::string key;
    std::string value;
};

struct conf_record {
    location at;
    std::vector<conf_pair> pairs;
};

/// Takes one line off `source`, without its comment and joined to those that continue it.
[[nodiscard]] inline std::string take_conf_line(std::string_view& source, std::size_t& number) {
    std::string joined;
    for (bool continued = true; continued && !source.empty();) {
        std::string_view line = source.substr(0, source.find('\n'));
        source.remove_prefix(std::min(line.size() + 1, source.size()));
        ++number;
        const std::string plain = without_typography(line.substr(0, line.find('#')));
        line = std::string_view{plain}.substr(0, plain.find_last_not_of(" \t") + 1);
        continued = line.ends_with('\\');
        joined += line.substr(0, line.size() - (continued ? 1 : 0));
    }
    return joined;
}

[[nodiscard]] inline std::vector<conf_pair> parse_pairs(std::string_view line) {
    if (!is_utf8(line)) reject("the line is not valid UTF-8");
    std::vector<conf_pair> pairs;
    while (!(line = trim(line)).empty()) {
        const std::string_view key = line.substr(0, line.find_first_of("= \t"));
        const std::string_view rest = trim(line.substr(key.size()));
        if (key.empty() || !rest.starts_with('=')) {
            reject("expected Key=value, not ", excerpt(line),
                   pairs.empty() ? "" : "; a value with blanks needs double quotes");
        }
        line = trim(rest.substr(1));
        const bool quoted = line.starts_with('"');
        const std::size_t end = quoted ? line.find('"', 1) : line.find_first_of(" \t");
        if (quoted && end == std::string_view::npos) reject(excerpt(line), " lacks its last quote");
        if (line.empty()) reject(excerpt(key), " has no value");
        pairs.push_back({std::string{key},
                         std::string{quoted ? line.substr(1, end - 1) : line.substr(0, end)}});
        line = end == std::string_view::npos ? "" : line.substr(end + 1);
    }
    return pairs;
}

/// Collects the records of a file, and of those that it includes.
class conf_reader {
public:
    /// Includes are relative to `folder`. With none they are refused.
    explicit conf_reader(std::optional<std::filesystem::path> folder)
        : folder_{std::move(folder)} {}

    [[nodiscard]] std::vector<conf_record> read(std::string_view source, std::string_view name) && {
        bytes_ = source.size();
        add(source, name, 0);
        return std::move(records_);
    }

private:
    void add(std::string_view source, std::string_view name, std::size_t depth) {
        for (std::size_t number = 0; !source.empty();) {
            const std::size_t first = number + 1;
            const std::string joined = take_conf_line(source, number);
            const std::string_view line = trim(joined);
            if (line.empty()) continue;
            conf_record record{at_line(name, first), {}};
            const std::string_view word = line.substr(0, line.find_first_of(" \t"));
            if (lower_case(word) == "include") {
                include(record, trim(line.substr(word.size())), depth + 1);
            } else {
                record.pairs = record.at.blame([&] { return parse_pairs(line); });
                records_.push_back(std::move(record));
            }
        }
    }

    void include(const conf_record& record, std::string_view name, std::size_t depth) {
        const auto source = guarded([&] { return read_included(name, depth); });
        if (!source) record.at.fail("Include ", excerpt(name), ": ", source.error().message());
        add(*source, (*folder_ / name).string(), depth);
    }

    [[nodiscard]] std::string read_included(std::string_view name, std::size_t depth) {
        if (!folder_) reject("this text comes from no folder");
        if (name.empty() || name.find('*') != std::string_view::npos) {
            reject("it must name one file");
        }
        if (depth > max_include_depth) {
            reject("includes loop, or nest more than ", max_include_depth, " deep");
        }
        if (++includes_ > max_includes) reject("there are more than ", max_includes, " includes");
        const std::filesystem::path path = *folder_ / name;
        if (std::error_code unknown; is_other(path, unknown)) reject("it is not a regular file");
        std::string source = plain_text(read_file(path));
        bytes_ += source.size();
        if (bytes_ > max_input_bytes) reject_size();
        return source;
    }

    std::optional<std::filesystem::path> folder_;
    std::vector<conf_record> records_;
    std::size_t includes_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace rackfit::io::detail
