#pragma once

/// \file
/// Slurm's block topology as a tree. A base block is a rack. Each further size of `BlockSizes` is a
/// level, whose domains are aligned runs of racks in file order, empty racks included.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/conf_records.hpp>
#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/io/detail/text/hostlist_pattern.hpp>
#include <rackfit/topology/builder.hpp>

namespace rackfit::io::detail {

struct slurm_block {
    const conf_record* record;
    std::string_view name;
    hostlist_pattern nodes;
};

/// The base size, and the width in racks of each level above it, widest first.
struct block_geometry {
    std::uint64_t base = 0;
    std::set<std::uint64_t, std::greater<>> widths;
};

[[nodiscard]] inline block_geometry parse_block_sizes(std::string_view list) {
    block_geometry geometry;
    for (const std::string_view part : split(list, ",")) {
        const std::string digits{part};
        const char* const last = digits.data() + digits.size();
        std::uint64_t size = 0;
        if (std::from_chars(digits.data(), last, size).ptr != last || size == 0) {
            reject("BlockSizes: ", excerpt(part), " is not a number of nodes");
        }
        if (geometry.base == 0) geometry.base = size;
        const std::uint64_t width = size / geometry.base;
        if (size % geometry.base != 0 || !std::has_single_bit(width) || width > max_block_width) {
            reject("BlockSizes: ", size, " is not the first size, ", geometry.base,
                   ", times a power of two up to ", max_block_width);
        }
        if (width > 1) geometry.widths.insert(width);
    }
    return geometry;
}

[[nodiscard]] inline slurm_block parse_block(const conf_record& record) {
    // Read as a name, "r0,Nodes=n[1-4]" would silently make an empty rack.
    if (const std::string& name = record.pairs[0].value;
        name.empty() || name.find('=') != std::string::npos) {
        record.at.fail("BlockName needs a name and then a blank, not ", excerpt(name));
    }
    std::string_view nodes;
    for (std::size_t i = 1; i < record.pairs.size(); ++i) {
        if (lower_case(record.pairs[i].key) != "nodes" || i > 1) {
            record.at.fail("BlockName takes one Nodes, not ", excerpt(record.pairs[i].key));
        }
        nodes = record.pairs[i].value;
    }
    return {&record, record.pairs[0].value,
            record.at.blame([&] { return hostlist_pattern{nodes}; })};
}

/// The widest level is "block". Those between it and the racks are named by size, as "block36".
[[nodiscard]] inline hierarchy block_hierarchy(const block_geometry& geometry) {
    hierarchy shape;
    for (const std::uint64_t width : geometry.widths) {
        shape.levels.push_back(
            {shape.levels.empty() ? "block" : text("block", width * geometry.base)});
    }
    shape.levels.push_back({"rack"});
    shape.levels.push_back({"node"});
    return shape;
}

[[nodiscard]] inline result<topology> build_blocks(std::span<const slurm_block> blocks,
                                                   const block_geometry& geometry,
                                                   std::vector<std::string>& warnings) {
    topology_builder builder{block_hierarchy(geometry)};
    std::vector<topology_builder::handle> path(geometry.widths.size() + 1);
    std::unordered_map<std::string, std::string_view> rack_of;
    for (std::size_t number = 0; number < blocks.size(); ++number) {
        std::size_t depth = 0;
        for (const std::uint64_t width : geometry.widths) {
            if (number % width == 0) {
                path[depth + 1] = builder.add_domain(path[depth], text("b", number / width));
            }
            ++depth;
        }
        const slurm_block& block = blocks[number];
        const auto rack = builder.add_domain(path.back(), std::string{block.name});
        std::uint32_t repeats = 0;
        block.nodes.for_each([&](const std::string& node) {
            const auto [first, is_new] = rack_of.try_emplace(node, block.name);
            if (is_new) {
                builder.add_node(rack, node);
            } else if (repeats++ == 0) {
                warnings.push_back(text(block.record->at.label, ": node ", excerpt(node), " is in ",
                                        excerpt(first->second), " already, and stays there"));
            }
        });
        if (repeats > 1) warnings.back() += text("; so do ", repeats - 1, " more of this line");
        if (number + 1 == blocks.size() && rack_of.empty())
            builder.add_node(rack, placeholder_node);
    }
    return std::move(builder).build();
}

[[nodiscard]] inline topology read_slurm_blocks(const std::vector<conf_record>& records,
                                                std::string_view name,
                                                std::vector<std::string>& warnings) {
    std::vector<slurm_block> blocks;
    std::set<std::string_view> names;
    block_geometry geometry;
    const conf_record* sizes = nullptr;
    expansion total;
    for (const conf_record& record : records) {
        const std::string kind = lower_case(record.pairs[0].key);
        if (kind == "blockname") {
            const slurm_block& block = blocks.emplace_back(parse_block(record));
            if (!names.insert(block.name).second) {
                record.at.fail("block ", excerpt(block.name), " is named twice");
            }
            record.at.blame([&] { total += block.nodes.size(); });
        } else if (kind == "blocksizes") {
            if (record.pairs.size() > 1) record.at.fail("BlockSizes must have a line to itself");
            sizes = &record;
        } else if (kind == "switchname") {
            record.at.fail("blocks and switches cannot be mixed");
        } else {
            record.at.fail("a line must start with BlockName, BlockSizes or SwitchName, not ",
                           excerpt(record.pairs[0].key));
        }
    }
    if (total.hosts == 0 && (sizes == nullptr || blocks.empty()))
        reject(name, ":1: no BlockName line has any nodes");
    if (sizes != nullptr) {
        geometry = sizes->at.blame([&] { return parse_block_sizes(sizes->pairs[0].value); });
    } else {  // Slurm's default.
        const auto has_nodes = [](const slurm_block& each) { return each.nodes.size().hosts > 0; };
        geometry = {std::ranges::find_if(blocks, has_nodes)->nodes.size().hosts, {16, 8, 4, 2}};
    }
    // One level that holds the whole cluster says all that any wider one would.
    auto& widths = geometry.widths;
    while (widths.size() > 1 && *std::next(widths.begin()) >= blocks.size()) {
        widths.erase(widths.begin());
    }
    auto built = build_blocks(blocks, geometry, warnings);
    if (!built) (sizes != nullptr ? *sizes : records.front()).at.fail(built.error().message());
    return std::move(*built);
}

}  // namespace rackfit::io::detail
