#pragma once

/// \file
/// Slurm's switches as a tree. A leaf switch is a rack, and any other lies one level above the
/// highest of its children.
///
/// The switches form a graph with several roots and parents, which is reduced from the leaves up.
/// A node stays with the first leaf that lists it, and a switch with the first of its lowest
/// parents. A switch that is left with nothing is a twin of the one that took its first member: a
/// rail or a redundant spine. It is dropped, and whoever lists it gets the twin.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/conf_records.hpp>
#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/topology/builder.hpp>

namespace rackfit::io::detail {

/// The levels above some racks that have no names of their own: "tier2", "tier1", "rack", "node".
[[nodiscard]] inline hierarchy tier_hierarchy(std::size_t tiers) {
    hierarchy shape;
    for (; tiers > 0; --tiers) shape.levels.push_back({text("tier", tiers)});
    shape.levels.push_back({"rack"});
    shape.levels.push_back({"node"});
    return shape;
}

class switch_graph {
public:
    /// The records must outlive this.
    switch_graph(const std::vector<conf_record>& records, findings& found) : found_{&found} {
        for (const conf_record& record : records) add(record);
        link();
        orient_mutual_links();
        measure_heights();
    }

    [[nodiscard]] topology to_tree() && {
        settle_nodes();
        std::size_t tiers = 0;
        for (const std::size_t at : order_by(switches_, &vertex::height)) {
            settle_children(at);
            if (!switches_[at].twin) tiers = switches_[at].height;
        }
        hierarchy levels = tier_hierarchy(tiers);
        levels.disconnected = std::ranges::count_if(switches_, [](const vertex& each) {
                                  return !each.parent && !each.twin;
                              }) > 1;
        topology_builder builder{std::move(levels)};
        if (std::ranges::all_of(switches_, [](const vertex& each) { return each.nodes.empty(); })) {
            std::ranges::min_element(switches_, {}, &vertex::height)->nodes = {placeholder_node};
        }
        for (const vertex& each : switches_) {
            if (!each.parent && !each.twin) build(each, {}, tiers, builder);
        }
        auto built = std::move(builder).build();
        if (!built) switches_.front().record->at.fail(built.error().message());
        return std::move(*built);
    }

private:
    struct vertex {
        const conf_record* record;
        std::vector<std::string> nodes{};
        std::vector<std::string> child_names{};
        std::vector<std::size_t> children{};
        std::size_t height = 0;
        std::optional<std::size_t> parent{};
        std::optional<std::size_t> twin{};

        [[nodiscard]] const std::string& name() const { return record->pairs[0].value; }
    };

    void add(const conf_record& record) {
        const std::string& kind = record.pairs[0].key;
        if (is_one_of(kind, {"blockname", "blocksizes"})) {
            record.at.fail("blocks and switches cannot be mixed");
        }
        if (!is_word(kind, "switchname")) {
            record.at.fail("a line must start with SwitchName, not ", excerpt(kind));
        }
        vertex added{&record};
        if (added.name().empty() || contains(added.name(), "=")) {
            record.at.fail("SwitchName needs a name and then a blank, not ", excerpt(added.name()));
        }
        for (std::size_t i = 1; i < record.pairs.size(); ++i) {
            const auto& [key, value] = record.pairs[i];
            if (is_word(key, "linkspeed")) continue;
            if (!is_one_of(key, {"nodes", "switches"})) {
                record.at.fail("SwitchName takes Nodes, Switches or LinkSpeed, not ", excerpt(key));
            }
            if (!added.nodes.empty() || !added.child_names.empty()) {
                record.at.fail("a switch has one list: either Nodes or Switches");
            }
            (is_word(key, "nodes") ? added.nodes : added.child_names) =
                found_->expand(record.at, value);
        }
        if (!by_name_.emplace(added.name(), switches_.size()).second) {
            record.at.fail("switch ", excerpt(added.name()), " is named twice");
        }
        if (added.name() == "no-topology" && added.nodes.size() > 1) {
            found_->warn(record.at.label, "'no-topology' is read as a rack, as Slurm reads it, ",
                         "but its nodes are probably not near each other");
        }
        switches_.push_back(std::move(added));
    }

    void link() {
        for (vertex& each : switches_) {
            for (const std::string& name : each.child_names) {
                const auto child = by_name_.find(name);
                if (child == by_name_.end()) {
                    each.record->at.fail("there is no switch ", excerpt(name));
                }
                each.children.push_back(child->second);
            }
        }
    }

    /// A file made from a scan of the cables lists a link between upper switches at both its ends.
    /// The end with more such links is the parent. Between equals there is no telling, and the
    /// cycle stays, to be refused.
    void orient_mutual_links() {
        std::set<std::pair<std::size_t, std::size_t>> links;
        std::vector<std::size_t> degree(switches_.size());
        for (std::size_t at = 0; at < switches_.size(); ++at) {
            for (const std::size_t child : switches_[at].children) {
                if (!switches_[child].child_names.empty() && links.emplace(at, child).second) {
                    ++degree[at];
                }
            }
        }
        for (std::size_t at = 0; at < switches_.size(); ++at) {
            std::vector<std::string_view> parents;
            std::erase_if(switches_[at].children, [&](std::size_t child) {
                if (degree[child] <= degree[at] || !links.contains({child, at})) return false;
                parents.push_back(switches_[child].name());
                return true;
            });
            if (parents.empty()) continue;
            found_->warn(switches_[at].record->at.label, "switch ", excerpt(switches_[at].name()),
                         " is taken to lie below ", some_of(parents),
                         ", though each lists the other");
        }
    }

    /// Heights rise until they are stable. Those on a cycle never are, so the limit on levels
    /// bounds the passes for both faults.
    void measure_heights() {
        for (bool changed = true; std::exchange(changed, false);) {
            for (vertex& each : switches_) {
                for (const std::size_t child : each.children) {
                    if (switches_[child].height < each.height) continue;
                    each.height = switches_[child].height + 1;
                    changed = true;
                }
                if (each.height + 2 > max_levels) {
                    each.record->at.fail("the switches below ", excerpt(each.name()),
                                         " form a cycle, or more than ", max_levels, " levels");
                }
            }
        }
    }

    void settle_nodes() {
        std::unordered_map<std::string, std::size_t> leaf_of;
        std::vector<std::string_view> rails;
        for (std::size_t at = 0; at < switches_.size(); ++at) {
            vertex& leaf = switches_[at];
            std::vector<std::string> lost;
            std::optional<std::size_t> first_owner;
            bool has_one_owner = true;
            for (std::string& node : std::exchange(leaf.nodes, {})) {
                const auto [owner, is_new] = leaf_of.try_emplace(node, at);
                first_owner = first_owner.value_or(owner->second);
                has_one_owner = has_one_owner && first_owner == owner->second;
                (is_new ? leaf.nodes : lost).push_back(std::move(node));
            }
            if (lost.empty()) continue;
            if (leaf.nodes.empty()) leaf.twin = first_owner;
            if (leaf.twin && has_one_owner) {
                rails.push_back(leaf.name());
            } else {
                found_->warn(leaf.record->at.label, "nodes that are listed already stay in their ",
                             "first rack: ", some_of(lost));
            }
        }
        if (rails.empty()) return;
        found_->warn(
            switches_[by_name_[rails.front()]].record->at.label,
            "leaf switches whose nodes all share an earlier one are left out: ", some_of(rails));
    }

    /// The highest switch so far that holds what this one listed.
    [[nodiscard]] std::size_t top_of(std::size_t at) const {
        while (const auto next = switches_[at].twin ? switches_[at].twin : switches_[at].parent) {
            at = *next;
        }
        return at;
    }

    void settle_children(std::size_t at) {
        vertex& self = switches_[at];
        std::vector<std::size_t> rivals;
        for (const std::size_t listed : std::exchange(self.children, {})) {
            const std::size_t top = top_of(listed);
            if (switches_[top].height < self.height) {
                switches_[top].parent = at;
                self.children.push_back(top);
            } else if (top != at && (rivals.empty() || rivals.back() != top)) {
                rivals.push_back(top);
            }
        }
        if (rivals.empty()) return;
        if (self.children.empty()) self.twin = rivals.front();
        if (self.twin && rivals.size() == 1) return;
        found_->warn(self.record->at.label, "switch ", excerpt(self.name()), " overlaps ",
                     excerpt(switches_[rivals.front()].name()),
                     ", which keeps the children that they share");
    }

    /// Where the tree is ragged, stand-ins fill the levels down to the switch's own.
    void build(const vertex& each, topology_builder::handle parent, std::size_t height,
               topology_builder& builder) const {
        for (; height > each.height; --height) {
            parent = builder.add_unknown_domain(parent, each.name());
        }
        const auto domain = builder.add_domain(parent, each.name());
        for (const std::string& node : each.nodes) builder.add_node(domain, node);
        for (const std::size_t child : each.children) {
            build(switches_[child], domain, height - 1, builder);
        }
    }

    findings* found_;
    std::vector<vertex> switches_;
    std::unordered_map<std::string_view, std::size_t> by_name_;
};

}  // namespace rackfit::io::detail
