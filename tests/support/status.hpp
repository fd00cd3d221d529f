#pragma once

/// \file
/// Helps to check statuses and messages.

#include <ostream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/core/error.hpp>

namespace support {

/// Checks that a call failed with this status, and with `part` in its message.
template <class Result>
void check_fails(const Result& outcome, rackfit::status status, std::string_view part) {
    INFO("expected: ", std::string{part});
    REQUIRE(outcome.status() == status);
    const std::string message = outcome.error().message();
    CHECK_MESSAGE(message.find(part) != std::string::npos, message);
}

template <class Result>
void check_invalid(const Result& outcome, std::string_view part) {
    check_fails(outcome, rackfit::status::invalid, part);
}

}  // namespace support
