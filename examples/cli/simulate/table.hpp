#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "study.hpp"

namespace cli::simulation {

/// What node-hours go to.
struct cause {
    const char* key;
    std::string_view label;
    std::string_view colour;
};

inline constexpr std::array<cause, 7> causes{{{"useful", "useful", "#2b7bba"},
                                              {"restarts", "restarts", "#e69f00"},
                                              {"slow_links", "slow links", "#9467bd"},
                                              {"stranded", "stranded", "#d55e00"},
                                              {"spare", "spare", "#009e73"},
                                              {"down", "down", "#444444"},
                                              {"no_demand", "no demand", "#cccccc"}}};

[[nodiscard]] double mean_of(const json& policy, const char* figure);

/// In percent of all node-hours.
[[nodiscard]] double share_of(const json& policy, const cause& use);

/// "128 racks, 2304 nodes; 8000 jobs in a full queue; 3 seeds".
[[nodiscard]] std::string headline(const json& summary);

using text_rows = std::vector<std::vector<std::string>>;

/// The first column is set left. A row of one cell is a heading.
void print_rows(const text_rows& rows);

/// A column for each policy under a row of their names.
[[nodiscard]] text_rows table_rows(const json& summary);

}  // namespace cli::simulation
