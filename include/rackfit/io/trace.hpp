#pragma once

/// \file
/// Reads jobs and faults for the simulator, in formats that it recognises from the content;
/// `docs/simulation.md` describes them. A fault in a file is `invalid`, and its message has the
/// source's name, the line and the cause.

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/text/files.hpp>
#include <rackfit/io/detail/workload/faults.hpp>
#include <rackfit/io/detail/workload/swf.hpp>
#include <rackfit/io/job_trace.hpp>
#include <rackfit/io/source.hpp>

namespace rackfit::io {

/// For `parse_trace` and `load_trace`.
struct trace_options {
    /// Of the cluster to be simulated. A job that is given in GPUs takes whole nodes.
    std::uint32_t gpus_per_node = 4;
};

namespace detail {

[[nodiscard]] inline std::string_view within_limit(std::string_view bytes) {
    if (bytes.size() > max_input_bytes) reject_size();
    return bytes;
}

/// Gives `parse` the plain text of what `read_bytes` returns.
template <std::invocable Read, std::invocable<std::string_view> Parse>
[[nodiscard]] auto read_named(const std::string& name, Read read_bytes, Parse parse) {
    return guarded([&] {
        const auto content = guarded([&] { return plain_text(read_bytes()); });
        if (!content) reject(name, ": ", content.error().message());
        return parse(*content);
    });
}

template <std::invocable Read>
[[nodiscard]] result<job_trace> read_trace(Read read_bytes, const std::string& name,
                                           const trace_options& options) {
    return read_named(name, read_bytes, [&](std::string_view content) {
        if (options.gpus_per_node == 0) reject("gpus_per_node: must be at least 1");
        if (is_swf(content)) return swf_reader{}.read(content, name);
        const std::string delimited = without_ruler(content);
        table rows{delimited, name};
        return job_table_reader{rows, options.gpus_per_node}.read();
    });
}

template <std::invocable Read>
[[nodiscard]] result<sim::fault_log> read_faults(Read read_bytes, const std::string& name) {
    return read_named(name, read_bytes, [&](std::string_view content) {
        if (!trim(content).starts_with('[')) return read_fault_table({content, name});
        sim::fault_log log;
        visit_json(content, name, [&](const field& events) { log = read_fault_events(events); });
        return log;
    });
}

}  // namespace detail

/// @{
/// Reads jobs from text or a file: CSV, the Standard Workload Format, or the output of `sacct`. Bad
/// input is `invalid`, with its line and its cause.
[[nodiscard]] inline result<job_trace> parse_trace(std::string_view text, const source& origin = {},
                                                   const trace_options& options = {}) {
    return detail::read_trace([&] { return detail::within_limit(text); }, origin.name, options);
}

[[nodiscard]] inline result<job_trace> load_trace(const std::filesystem::path& path,
                                                  const trace_options& options = {}) {
    return detail::read_trace([&] { return detail::read_file(path); }, path.string(), options);
}
/// @}

/// @{
/// Reads a log of failures from text or a file: CSV, or a JSON list of events. Bad input is
/// `invalid`, with its line and its cause.
[[nodiscard]] inline result<sim::fault_log> parse_faults(std::string_view text,
                                                         const source& origin = {}) {
    return detail::read_faults([&] { return detail::within_limit(text); }, origin.name);
}

[[nodiscard]] inline result<sim::fault_log> load_faults(const std::filesystem::path& path) {
    return detail::read_faults([&] { return detail::read_file(path); }, path.string());
}
/// @}

}  // namespace rackfit::io
