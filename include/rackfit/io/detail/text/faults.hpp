#pragma once

#include <concepts>
#include <string>
#include <type_traits>
#include <utility>

#include <rackfit/core/result.hpp>
#include <rackfit/io/bad_input.hpp>
#include <rackfit/io/limits.hpp>

namespace rackfit::io::detail {

using rackfit::detail::counted;
using rackfit::detail::quote;
using rackfit::detail::text;

/// A fault in a value, which `place` names as in "jobs[3].nodes".
class bad_value : public bad_input {
public:
    bad_value(std::string at, const std::string& cause)
        : bad_input{at.empty() ? cause : text(at, ": ", cause)}, place{std::move(at)} {}

    std::string place;
};

[[noreturn]] inline void reject_size() {
    reject("the input has more than ", max_input_bytes, " bytes");
}

/// Runs a reader, and turns its fault into a result.
template <std::invocable Read>
[[nodiscard]] result<std::invoke_result_t<Read>> guarded(Read read) {
    try {
        return read();
    } catch (const bad_input& fault) {
        return error{status::invalid, fault.what()};
    }
}

}  // namespace rackfit::io::detail
