#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include "rack_map.hpp"
#include "terminal.hpp"

namespace cli {

const node_style& style_of(const cluster& state, rackfit::node_id node) {
    return *std::ranges::find_if(node_styles, [&](const node_style& each) {
        if (each.name == "busy" && state.part_used_nodes().contains(node)) return false;
        return !each.flag || state.is(node, *each.flag);
    });
}

void print_map(const cluster& state, std::span<const rackfit::domain_id> racks) {
    const rackfit::tree& shape = state.tree();
    const rackfit::topology& named = state.topology();
    std::size_t name_width = 0;
    std::size_t map_width = 0;
    for (const rackfit::domain_id rack : racks) {
        name_width = std::max(name_width, printable(named.label(rack)).size());
        map_width = std::max<std::size_t>(map_width, shape.nodes(rack).size());
    }
    constexpr std::size_t gaps = 3;
    const std::size_t columns =
        std::max<std::size_t>(line_width() / (name_width + map_width + gaps), 1);

    std::array<std::size_t, node_styles.size()> totals{};
    std::size_t column = 0;
    for (std::size_t i = 0; i < racks.size(); ++i) {
        const rackfit::domain_id parent = shape.parent(racks[i]);
        if (parent != rackfit::tree::root && (i == 0 || parent != shape.parent(racks[i - 1]))) {
            fmt::print("{}\n", printable(named.path_name(parent)));
        }
        std::string cell = fmt::format("  {:>{}} ", printable(named.label(racks[i])), name_width);
        for (const rackfit::node_id node : shape.nodes(racks[i])) {
            const node_style& style = style_of(state, node);
            ++totals[static_cast<std::size_t>(&style - node_styles.data())];
            cell += painted({&style.glyph, 1}, style.colour);
        }
        if (++column == columns || i + 1 == racks.size() || shape.parent(racks[i + 1]) != parent) {
            if (shape.nodes(racks[i]).empty()) cell.pop_back();
            fmt::print("{}\n", cell);
            column = 0;
        } else {
            fmt::print("{}{:{}}", cell, "", map_width - shape.nodes(racks[i]).size());
        }
    }
    std::string key;
    for (std::size_t i = 0; i < node_styles.size(); ++i) {
        if (totals[i] == 0) continue;
        const node_style& style = node_styles[i];
        key += fmt::format("{}{} {} {}", key.empty() ? "" : "   ",
                           painted({&style.glyph, 1}, style.colour), totals[i], style.name);
    }
    fmt::print("{}\n", key);
}

}  // namespace cli
