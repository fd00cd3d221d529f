#pragma once

/// \file
/// A topology in other programs' formats; `docs/writing.md` describes them. Each takes linear time.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/slurm/layout.hpp>
#include <rackfit/io/detail/text/quoting.hpp>
#include <rackfit/rules/resolve.hpp>

namespace rackfit::io {

/// Which of Slurm's topology plugins to write for.
enum class slurm_form : std::uint8_t {
    /// Blocks if the widest level is that of the racks or is named "block", and they need no
    /// padding. Otherwise switches, which keep the names of the wider domains.
    automatic,
    block,  ///< `topology/block`: a block for each rack, padded with empty ones if need be.
    tree,   ///< `topology/tree`: a switch for each domain.
};

namespace detail {

[[nodiscard]] inline slurm_layout layout_of(const topology& named, slurm_form form,
                                            std::string_view base_level) {
    const tree& shape = named.tree();
    const auto level = rackfit::detail::level_named(
        shape, base_level.empty() ? shape.name(shape.rack_level()) : base_level, "base_level");
    if (!level) reject(level.error().message());
    const level_id base = *level;
    if (base == shape.node_level()) reject("base_level: it must lie above the nodes");
    if (form == slurm_form::block) return block_layout(named, base);
    const bool is_block_like = base == level_id{0} || shape.name(level_id{0}) == "block";
    if (form == slurm_form::automatic && is_block_like && !shape.hierarchy().disconnected &&
        fits_in_blocks(shape, base)) {
        if (slurm_layout blocks = block_layout(named, base); !blocks.is_padded) return blocks;
    }
    return switch_layout(named, base);
}

[[nodiscard]] inline std::string size_list(const slurm_layout& layout, std::string_view separator) {
    std::string list;
    for (const auto size : layout.block_sizes) list += text(list.empty() ? "" : separator, size);
    return list;
}

/// A rack's label, and below it its nodes: as a hostlist if they can be one.
[[nodiscard]] inline std::string graphviz_label(const topology& named, domain_id domain) {
    const tree& shape = named.tree();
    std::string label =
        graphviz_text(text(shape.name(shape.level_of(domain)), " ", named.label(domain)));
    if (!shape.leaves().contains(domain)) return label;
    std::vector<std::string> names;
    for (const node_id node : shape.nodes(domain)) names.push_back(named.label(node));
    if (const auto list = compress_hostlist(names)) names = {*list};
    for (const std::string& name : names) label += "\\n" + graphviz_text(name);
    return label;
}

}  // namespace detail

/// Slurm's `topology.conf`. Read back, it has the same racks in the same wider domains. It is
/// `invalid` if a node's name cannot stand in a hostlist. `base_level` names the level of the
/// base blocks or leaf switches, if that is not the NVLink domain.
[[nodiscard]] inline result<std::string> to_topology_conf(const topology& named,
                                                          slurm_form form = slurm_form::automatic,
                                                          std::string_view base_level = {}) {
    return detail::guarded([&] {
        const detail::slurm_layout layout = detail::layout_of(named, form, base_level);
        const bool is_tree = layout.block_sizes.empty();
        std::string out;
        for (const auto& [name, members, has_switches] : layout.entries) {
            out += (is_tree ? "SwitchName=" : "BlockName=") + name;
            if (!members.empty()) out += (has_switches ? " Switches=" : " Nodes=") + members;
            out += '\n';
        }
        return is_tree ? out
                       : detail::text(out, "BlockSizes=", detail::size_list(layout, ","), "\n");
    });
}

/// The same as Slurm's `topology.yaml`, with one topology, which is the default.
[[nodiscard]] inline result<std::string> to_topology_yaml(const topology& named,
                                                          slurm_form form = slurm_form::automatic,
                                                          std::string_view title = "default",
                                                          std::string_view base_level = {}) {
    using detail::text;
    using detail::yaml_string;
    return detail::guarded([&] {
        const detail::slurm_layout layout = detail::layout_of(named, form, base_level);
        const bool is_tree = layout.block_sizes.empty();
        std::string out = text("- topology: ", yaml_string(title), "\n  cluster_default: true\n");
        out += is_tree ? "  tree:\n    switches:\n"
                       : text("  block:\n    block_sizes: [", detail::size_list(layout, ", "),
                              "]\n    blocks:\n");
        for (const auto& [name, members, has_switches] : layout.entries) {
            out += text("      - ", is_tree ? "switch: " : "block: ", yaml_string(name), "\n");
            if (members.empty()) continue;
            out += text("        ", has_switches ? "children: " : "nodes: ", yaml_string(members),
                        "\n");
        }
        return out;
    });
}

/// A Graphviz graph with a box for each domain above the nodes. An unknown domain is dashed.
[[nodiscard]] inline std::string to_graphviz(const topology& named) {
    const tree& shape = named.tree();
    std::string out =
        "graph topology {\n  rankdir=LR;\n  node [shape=box];\n  d0 [label=\"cluster\"];\n";
    for (const domain_id domain : shape.domains()) {
        if (domain == tree::root || shape.is_node(domain)) continue;
        out += detail::text("  d", to_index(domain), " [label=\"",
                            detail::graphviz_label(named, domain),
                            shape.is_unknown(domain) ? "\", style=dashed];\n" : "\"];\n", "  d",
                            to_index(shape.parent(domain)), " -- d", to_index(domain), ";\n");
    }
    return out + "}\n";
}

}  // namespace rackfit::io
