#pragma once

/// \file
/// JSON from a text that is not trusted.

#include <string_view>

#include <rackfit/io/detail/document/json_text.hpp>
#include <rackfit/io/json/value.hpp>

namespace rackfit::io {

/// Parses one JSON value, in O(n log n).
///
/// \throws bad_input If it is malformed, repeats a key, or is past `max_input_bytes` or
/// `max_json_depth`.
[[nodiscard]] inline json parse_json(std::string_view source) {
    if (source.size() > max_input_bytes) detail::reject_size();
    return detail::json_builder{source}.parse();
}

}  // namespace rackfit::io
