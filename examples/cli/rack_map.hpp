#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <fmt/color.h>

#include "protocol.hpp"

namespace cli {

/// How a node is shown. A node has the first of these whose flag it has; the last has none.
struct node_style {
    std::optional<rackfit::node_flag> flag;
    std::string_view name;
    char glyph;
    fmt::terminal_color colour;
};

inline constexpr std::array<node_style, 10> node_styles{{
    {rackfit::node_flag::down, "down", 'x', fmt::terminal_color::red},
    {rackfit::node_flag::running, "busy", '#', fmt::terminal_color::blue},
    {rackfit::node_flag::running, "part_used", '+', fmt::terminal_color::cyan},
    {rackfit::node_flag::cordoned, "cordoned", 'c', fmt::terminal_color::magenta},
    {rackfit::node_flag::tainted, "tainted", 't', fmt::terminal_color::magenta},
    {rackfit::node_flag::spare, "spare", 's', fmt::terminal_color::yellow},
    {rackfit::node_flag::held, "held", 'h', fmt::terminal_color::magenta},
    {rackfit::node_flag::reserve, "reserve", 'r', fmt::terminal_color::yellow},
    {rackfit::node_flag::fenced, "fenced", '-', fmt::terminal_color::blue},
    {std::nullopt, "free", '.', fmt::terminal_color::green},
}};

[[nodiscard]] const node_style& style_of(const cluster& state, rackfit::node_id node);

/// Prints a character for each node of the racks, grouped by their parents, with a key.
void print_map(const cluster& state, std::span<const rackfit::domain_id> racks);

}  // namespace cli
