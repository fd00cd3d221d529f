#pragma once

/// \file
/// Reads a cluster from any format that rackfit knows, which it recognises from the content;
/// `docs/reading.md` describes them. The text is UTF-8, with any line ends. A fault
/// is `invalid`, and its message has the source's name, the line and the cause.

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/assemble.hpp>
#include <rackfit/io/detail/sources/recognise.hpp>
#include <rackfit/io/detail/text/files.hpp>
#include <rackfit/io/pod_group.hpp>
#include <rackfit/io/source.hpp>
#include <rackfit/io/state.hpp>

namespace rackfit::io {

/// A cluster that has been read. Jobs have names, as they do in files; `load<std::uint64_t>` gives
/// a `rackfit::cluster`.
template <saved_id JobId = std::string>
struct loaded {
    /// The cluster and, from a state file, its plans.
    basic_state<JobId> state;

    /// That of the first source.
    io::format format{};

    /// What was odd but could be read, each with its place.
    std::vector<std::string> warnings{};

    /// What the other sources have changed in a saved state; without one, in an empty cluster.
    basic_changes<JobId> changes{};

    /// The Kubernetes pods of each job, by its identifier.
    std::vector<pod_group> pod_groups{};
};

namespace detail {

/// A file of one host's GPUs is named after the host, whose own name may have dots.
[[nodiscard]] inline source source_of(const std::filesystem::path& path) {
    const bool has_extension =
        is_one_of(path.extension().string(), {".txt", ".xml", ".csv", ".tsv", ".log", ".out"});
    return {path.string(), path.parent_path(),
            (has_extension ? path.stem() : path.filename()).string()};
}

/// The path itself, or the files of a folder in the order of their names, hidden ones aside.
[[nodiscard]] inline std::vector<std::filesystem::path> files_at(
    const std::filesystem::path& path) {
    std::error_code fault;
    if (!is_directory(path, fault)) return {path};
    std::vector<std::filesystem::path> files;
    for (std::filesystem::directory_iterator each{path, fault}, end; !fault && each != end;
         each.increment(fault)) {
        std::error_code unknown;
        if (each->is_regular_file(unknown) && !each->path().filename().string().starts_with('.')) {
            files.push_back(each->path());
        }
    }
    if (fault) reject(path.string(), ": cannot read it: ", fault.message());
    if (files.empty()) reject(path.string(), ": the folder has no files");
    std::ranges::sort(files);
    return files;
}

}  // namespace detail

/// Reads one cluster from several sources in any order, such as a topology, the state of the nodes
/// and the running jobs. The first fault is remembered, whatever follows it is ignored, and
/// `finish` reports it.
///
///     auto read = io::reader{}.load("topology.conf").load("sinfo.txt").finish();
template <saved_id JobId = std::string>
class basic_reader {
public:
    /// The options hold for every source.
    explicit basic_reader(read_options options = {}) : found_{std::move(options)} {}

    /// Reads over a state, as if that were the first source: see `follow`.
    explicit basic_reader(basic_state<JobId> saved, read_options options = {})
        : found_{std::move(options)},
          state_{std::move(saved)},
          format_{format::state},
          name_{"the state"} {}

    /// Adds a source that is in memory. The text is not kept.
    basic_reader& parse(std::string_view text, const source& origin = {}) {
        return attempt([&] {
            add(origin, [&] {
                if (text.size() > max_input_bytes) detail::reject_size();
                return text;
            });
        });
    }

    /// Adds a source from a stream, which it reads to the end.
    basic_reader& load(std::istream& input, const source& origin = {}) {
        return attempt([&] { add(origin, [&] { return detail::read_stream(input); }); });
    }

    /// Adds a file, or every file of a folder in the order of their names, hidden ones aside.
    basic_reader& load(const std::filesystem::path& path) {
        return attempt([&] {
            if (name_.empty()) name_ = path.string();
            for (const std::filesystem::path& file : detail::files_at(path)) {
                add(detail::source_of(file), [&] { return detail::read_file(file); });
            }
        });
    }

    /// The cluster, or `invalid` with the first fault. The reader is spent afterwards.
    [[nodiscard]] result<loaded<JobId>> finish() {
        if (fault_) return *fault_;
        if (!format_) return rackfit::detail::invalid("nothing has been read");
        return detail::guarded([&] {
            auto [state, changes] =
                detail::assembler<JobId>{std::move(state_), name_, found_}.run();
            return loaded<JobId>{std::move(state), *format_, std::move(found_.warnings),
                                 std::move(changes), detail::take_pod_groups(found_.kubernetes)};
        });
    }

private:
    template <std::invocable Read>
    basic_reader& attempt(Read read) {
        try {
            if (!fault_) read();
        } catch (const bad_input& fault) {
            fault_ = error{status::invalid, fault.what()};
        }
        return *this;
    }

    template <std::invocable Read>
    void add(const source& origin, Read read_bytes) {
        const std::string content =
            detail::location{origin.name}.blame([&] { return detail::plain_text(read_bytes()); });
        if (format_ && detail::trim(content).empty()) {  // As `squeue -h` is when nothing runs.
            found_.warn(origin.name, "it is empty");
            found_.has_empty_source = true;
            return;
        }
        const detail::field_visitor read_state = [&](const field& document) {
            auto read = io::read_state<JobId>(document);
            if (state_)
                reject(origin.name,
                       ":1: a state has been given already; `rackfit diff` compares two");
            state_ = std::move(read);
        };
        const format kind = detail::source_reader{origin, found_, read_state}.read(content);
        if (!format_) format_ = kind;
        if (name_.empty()) name_ = origin.name;
    }

    detail::findings found_;
    std::optional<basic_state<JobId>> state_;
    std::optional<format> format_;
    std::string name_;
    std::optional<error> fault_;
};

/// A reader whose jobs have names.
using reader = basic_reader<>;

/// @{
/// Reads a cluster from one source: text, a stream to its end, or a file or folder. The format is
/// recognised from the content. A fault is `invalid`, with its line and its cause. For several
/// sources, use a `basic_reader`.
template <saved_id JobId = std::string>
[[nodiscard]] result<loaded<JobId>> parse(std::string_view text, const source& origin = {},
                                          read_options options = {}) {
    return basic_reader<JobId>{std::move(options)}.parse(text, origin).finish();
}

template <saved_id JobId = std::string>
[[nodiscard]] result<loaded<JobId>> load(std::istream& input, const source& origin = {},
                                         read_options options = {}) {
    return basic_reader<JobId>{std::move(options)}.load(input, origin).finish();
}

template <saved_id JobId = std::string>
[[nodiscard]] result<loaded<JobId>> load(const std::filesystem::path& path,
                                         read_options options = {}) {
    return basic_reader<JobId>{std::move(options)}.load(path).finish();
}
/// @}

}  // namespace rackfit::io
