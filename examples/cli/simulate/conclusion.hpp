#pragma once

/// \file
/// What a replay comes to, in words and tables that the terminal and the page share.

#include "study.hpp"

namespace cli::simulation {

/// A list of `{"title", "paragraphs", "rows"}`, for an answer of `replay`. The first is the
/// conclusion itself.
[[nodiscard]] json sections_of(const json& replayed);

void print_sections(const json& sections);

}  // namespace cli::simulation
