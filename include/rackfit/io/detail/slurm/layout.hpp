#pragma once

/// \file
/// A topology as the blocks or the switches that both of Slurm's files list. The *base* level,
/// which is usually that of the racks, gives the blocks or the leaf switches, and any below it is
/// left out.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/lines.hpp>
#include <rackfit/io/hostlist.hpp>
#include <rackfit/io/limits.hpp>
#include <rackfit/model/span.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit::io::detail {

/// Whether a name means itself in a hostlist, a `topology.conf`, a host file and a shell's line.
[[nodiscard]] inline bool is_plain_name(std::string_view name) {
    const auto is_special = [](char each) {
        return static_cast<unsigned char>(each) <= ' ' || contains("[],#\"\\=\x7F", {&each, 1});
    };
    return !name.empty() && std::ranges::none_of(name, is_special) && is_utf8(name) &&
           without_typography(name) == name;
}

template <node_input Nodes>
[[nodiscard]] std::vector<std::string> plain_names(const topology& named, const Nodes& nodes) {
    std::vector<std::string> names;
    for (const node_id node : nodes) {
        if (node == no_node) reject("rank ", names.size(), " is vacant");
        names.push_back(named.label(node));
        if (!is_plain_name(names.back())) reject(excerpt(names.back()), " is not a host's name");
    }
    return names;
}

/// Names that are unique across a topology, as Slurm's and those of files must be. A domain keeps
/// its label if it can, and otherwise is named by its path.
class unique_names {
public:
    /// Domains below `base` are not named.
    unique_names(const topology& named, level_id base) : named_{&named} {
        const tree& shape = named.tree();
        for (const domain_id domain : shape.domains()) {
            if (domain == tree::root || shape.level_of(domain) > base) continue;
            if (!shape.is_unknown(domain) || shape.level_of(domain) == base) {
                ++uses_[named.label(domain)];
            }
        }
    }

    /// Call it once for a domain.
    [[nodiscard]] std::string of(domain_id domain) {
        const std::string& label = named_->label(domain);
        const bool is_own = uses_[label] == 1 && !is_digits(label) && label.size() <= longest;
        std::string name = is_own ? label : named_->path_name(domain);
        std::ranges::replace(name, '/', '-');
        // The end of a path tells the most, and `fresh` may need room for a number.
        if (name.size() > longest) name.erase(0, name.size() - longest + 8);
        if (!is_plain_name(name)) {
            std::ranges::replace_if(
                name, [](char each) { return !is_plain_name({&each, 1}); }, '_');
        }
        return name == label && is_own && taken_.insert(name).second ? name : fresh(name);
    }

    /// The stem, or the stem and a number.
    [[nodiscard]] std::string fresh(const std::string& stem) {
        std::string name = stem;
        const auto is_label = [&] { return uses_.contains(name) && !is_digits(name); };
        while (name.empty() || is_label() || !taken_.insert(name).second) {
            name = text(stem.size() > longest - 8 ? "domain" : stem, "_", ++numbers_[stem]);
        }
        return name;
    }

private:
    static constexpr std::size_t longest = 64;  // Of a SwitchName.

    const topology* named_;
    std::unordered_map<std::string_view, std::size_t> uses_;
    std::unordered_set<std::string> taken_;
    std::unordered_map<std::string, std::size_t> numbers_;
};

struct slurm_entry {
    std::string name;
    std::string members{};  ///< A hostlist.
    bool has_switches = false;
};

struct slurm_layout {
    std::vector<slurm_entry> entries{};
    std::vector<std::uint64_t> block_sizes{};  ///< Empty for a tree.
    bool is_padded = false;
};

[[nodiscard]] inline slurm_entry rack_entry(const topology& named, domain_id rack,
                                            unique_names& names) {
    return {names.of(rack),
            compress_hostlist(plain_names(named, named.tree().nodes(rack))).value()};
}

/// Stand-ins above the racks are left out, which makes the tree ragged again.
[[nodiscard]] inline std::string add_switches(const topology& named, domain_id domain,
                                              level_id base, unique_names& names,
                                              slurm_layout& layout) {
    const tree& shape = named.tree();
    const domain_range children = shape.children(domain);
    if (shape.level_of(domain) == base) {
        return layout.entries.emplace_back(rack_entry(named, domain, names)).name;
    }
    if (shape.is_unknown(domain) && children.size() == 1) {
        return add_switches(named, *children.begin(), base, names, layout);
    }
    std::vector<std::string> below;
    for (const domain_id child : children)
        below.push_back(add_switches(named, child, base, names, layout));
    layout.entries.push_back({names.of(domain), compress_hostlist(below).value(), true});
    return layout.entries.back().name;
}

/// Slurm lets a job span only switches that have one above them all, so a root is added if need be.
[[nodiscard]] inline slurm_layout switch_layout(const topology& named, level_id base) {
    unique_names names{named, base};
    slurm_layout layout;
    std::vector<std::string> tops;
    for (const domain_id top : named.tree().children(tree::root))
        tops.push_back(add_switches(named, top, base, names, layout));
    if (tops.size() > 1 && !named.tree().hierarchy().disconnected)
        layout.entries.push_back({names.fresh("root"), compress_hostlist(tops).value(), true});
    return layout;
}

/// The commonest size of a known rack, and the greater of equals.
[[nodiscard]] inline std::uint64_t usual_rack_size(const tree& shape, level_id base) {
    std::map<std::uint32_t, std::size_t> racks_by_size;
    std::pair<std::size_t, std::uint32_t> best{0, 1};
    for (const domain_id rack : shape.domains(base)) {
        const std::uint32_t size = shape.nodes(rack).size();
        if (size > 0 && !shape.is_unknown(rack))
            best = std::max(best, {++racks_by_size[size], size});
    }
    return best.second;
}

/// For each level down to the racks, the blocks that one of its domains takes: a power of two. It
/// is that of the level below if every domain has one child, unless one holds the whole cluster.
[[nodiscard]] inline std::vector<std::uint64_t> block_widths(const tree& shape, level_id base) {
    std::vector<std::uint64_t> widths(to_index(base) + 1, 1);
    for (std::uint32_t level = to_index(base); level-- > 0;) {
        const domain_range domains = shape.domains(level_id{level});
        std::uint32_t most = domains.size() == 1 ? 2 : 1;
        for (const domain_id domain : domains) most = std::max(most, shape.children(domain).size());
        widths[level] = std::min<std::uint64_t>(widths[level + 1] * std::bit_ceil(most), max_nodes);
    }
    return widths;
}

/// Whether Slurm's limit on `BlockSizes`, and ours on racks, leave room for the padding.
[[nodiscard]] inline bool fits_in_blocks(const tree& shape, level_id base) {
    const std::uint64_t widest = block_widths(shape, base).front();
    return widest <= max_block_width && widest * shape.children(tree::root).size() <= max_nodes;
}

/// Empty blocks pad each domain to its level's width, so that Slurm's aligned runs are the domains.
[[nodiscard]] inline slurm_layout block_layout(const topology& named, level_id base) {
    const tree& shape = named.tree();
    if (shape.hierarchy().disconnected)
        reject("blocks cannot keep separate fabrics apart: write switches");
    if (!fits_in_blocks(shape, base)) reject("the levels are too wide for blocks: write switches");
    const std::vector<std::uint64_t> widths = block_widths(shape, base);
    unique_names names{named, base};
    slurm_layout layout;
    const auto add = [&](const auto& self, domain_id domain, std::size_t level) -> void {
        while (layout.entries.size() % widths[level] != 0) {
            layout.entries.push_back({names.fresh("padding")});
            layout.is_padded = true;
        }
        if (level + 1 == widths.size()) {
            layout.entries.push_back(rack_entry(named, domain, names));
            return;
        }
        for (const domain_id child : shape.children(domain)) self(self, child, level + 1);
    };
    for (const domain_id top : shape.children(tree::root)) add(add, top, 0);
    const std::uint64_t size = usual_rack_size(shape, base);
    for (auto width = widths.rbegin(); width != widths.rend(); ++width) {
        if (width == widths.rbegin() || *width != width[-1])
            layout.block_sizes.push_back(size * *width);
    }
    return layout;
}

}  // namespace rackfit::io::detail
