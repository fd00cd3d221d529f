#pragma once

/// \file
/// Reads things to pack from a BPPLIB, `.vbp`, CSV or TSV file, which it recognises from the
/// content; `docs/formats.md` describes them. A fault is `invalid`, and its message has the
/// source's name, the line and the cause.

#include <concepts>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/text/files.hpp>
#include <rackfit/io/detail/workload/items.hpp>
#include <rackfit/io/item_list.hpp>
#include <rackfit/io/source.hpp>

namespace rackfit::io {

/// For `parse_items` and `load_items`.
struct item_options {
    /// The columns of a table that make a size, in order. With none, all its columns of numbers do.
    std::vector<std::string> resources{};
};

namespace detail {

template <std::invocable Read>
[[nodiscard]] result<item_list> read_items(Read read_bytes, const std::string& name,
                                           const item_options& options) {
    const auto content = guarded([&] { return plain_text(read_bytes()); });
    if (!content) return rackfit::detail::invalid(name, ": ", content.error().message());
    return guarded([&] {
        if (!starts_with_count(*content)) {
            return read_item_table({*content, name}, options.resources);
        }
        if (!options.resources.empty()) reject(name, ":1: it has no named columns");
        return read_bare_numbers(*content, name);
    });
}

}  // namespace detail

/// @{
/// Reads things to pack from text, from a stream to its end, or from a file. The format is
/// recognised from the content. A fault is `invalid`, with its line and its cause.
[[nodiscard]] inline result<item_list> parse_items(std::string_view text, const source& origin = {},
                                                   const item_options& options = {}) {
    return detail::read_items(
        [&] {
            if (text.size() > max_input_bytes) detail::reject_size();
            return text;
        },
        origin.name, options);
}

[[nodiscard]] inline result<item_list> load_items(std::istream& input, const source& origin = {},
                                                  const item_options& options = {}) {
    return detail::read_items([&] { return detail::read_stream(input); }, origin.name, options);
}

[[nodiscard]] inline result<item_list> load_items(const std::filesystem::path& path,
                                                  const item_options& options = {}) {
    return detail::read_items([&] { return detail::read_file(path); }, path.string(), options);
}
/// @}

}  // namespace rackfit::io
