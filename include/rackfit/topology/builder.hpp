#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/core/detail/hash_index.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/topology/detail/tree_maker.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit {

/// Collects domains and nodes in any order, and builds a topology from them in linear time.
///
/// Siblings keep the order in which they were added. The first fault in the input is remembered,
/// whatever follows it is ignored, and `build` reports it.
template <key Label = std::string, std::copyable Payload = std::monostate>
class basic_topology_builder {
public:
    /// A domain of the tree under construction. The default is the root.
    class handle {
        friend basic_topology_builder;
        std::uint32_t child_level_ = 0;
        std::uint32_t position_ = 0;
    };

    /// Starts with the root alone. A fault in `shape` counts as the first.
    explicit basic_topology_builder(hierarchy shape)
        : verdict_{detail::validate(shape)},
          shape_{std::move(shape)},
          levels_(verdict_ ? shape_.levels.size() : 0) {}

    /// False once a fault has been found.
    [[nodiscard]] bool ok() const noexcept { return verdict_.has_value(); }

    /// Adds a domain, whose label none of its siblings may have.
    handle add_domain(handle parent, Label label) {
        return add_child(parent, std::move(label), false);
    }

    /// Adds a domain that stands in for one that nobody reported. It takes one child.
    handle add_unknown_domain(handle parent, Label label) {
        return add_child(parent, std::move(label), true);
    }

    /// Adds a node, whose label no other node may have, to a domain just above the nodes.
    void add_node(handle leaf, Label label, Payload payload = {}) {
        if (!ok()) return;
        if (!holds_nodes(leaf)) {
            fail("node ", detail::quote(label), " must lie in a ", level_name(levels_.size() - 2));
        } else if (find(leaf, label, 0)) {
            fail("node ", detail::quote(label), " is listed twice");
        } else {
            append(leaf, std::move(label), 0);
            payloads_.push_back(std::move(payload));
        }
    }

    /// Adds a node by its path, which has a label for every level, the node's own last. Domains are
    /// added as needed. Where a label is missing, what lies below gets a domain of its own.
    template <std::ranges::input_range Path = std::initializer_list<std::optional<Label>>>
        requires std::constructible_from<std::optional<Label>, std::ranges::range_reference_t<Path>>
    void add_path(const Path& path, Payload payload = {}) {
        if (!ok()) return;
        std::vector<std::optional<Label>> labels;
        std::ranges::for_each(path, [&](const auto& label) { labels.emplace_back(label); });
        const std::optional<Label> node = labels.empty() ? std::nullopt : labels.back();
        if (labels.size() != levels_.size() || !node) {
            fail("path ", payloads_.size(), " must have ", levels_.size(),
                 " labels, and end in that of a node");
            return;
        }
        handle domain;
        for (auto at = labels.begin(); at + 1 != labels.end() && ok(); ++at) {
            const auto known =
                std::find_if(at, labels.end(), [](auto& l) { return l.has_value(); });
            // A stand-in is named after what it holds. It is shared only by paths that agree on the
            // level of that, as well as on the label.
            const auto gap = static_cast<std::uint8_t>(known - at);
            const Label& label = known->has_value() ? **known : *node;
            const auto found = find(domain, label, gap);
            domain = found ? child(domain, *found) : append(domain, label, gap);
        }
        add_node(domain, *node, std::move(payload));
    }

    /// The topology, or `invalid` with the first fault. It needs one node at least.
    [[nodiscard]] result<basic_topology<Label, Payload>> build() && {
        if (!ok()) return verdict_.error();
        if (payloads_.empty()) return detail::invalid("the topology has no nodes");

        std::vector<Label> labels(1);
        std::vector<domain_id> parents{tree::root};
        std::vector<bool> unknown{false};
        std::vector<std::uint32_t> sizes;
        std::vector<std::uint32_t> numbers{0};  // Of the level above, by order of addition.
        std::vector<std::uint32_t> order;
        for (pending_level& level : levels_) {
            order = by_parent(level.entries, numbers);
            std::vector<std::uint32_t> own_numbers(order.size());
            for (const std::uint32_t position : order) {
                entry& each = level.entries[position];
                own_numbers[position] = detail::size32(labels);
                parents.push_back(domain_id{numbers[each.parent]});
                labels.push_back(std::move(each.label));
                if (&level != &levels_.back()) unknown.push_back(each.gap != 0);
            }
            sizes.push_back(detail::size32(order));
            numbers = std::move(own_numbers);
            level = {};
        }

        std::vector<Payload> payloads;
        detail::hash_index nodes;
        nodes.reserve(order.size());
        for (const std::uint32_t position : order) {
            nodes.insert(std::hash<Label>{}(labels[numbers[position]]), detail::size32(payloads));
            payloads.push_back(std::move(payloads_[position]));
        }
        return basic_topology<Label, Payload>{
            {detail::tree_maker::make(std::move(shape_), sizes, std::move(parents), unknown),
             std::move(labels), std::move(payloads), std::move(nodes)}};
    }

private:
    struct entry {
        Label label;
        std::uint32_t parent;
        std::uint8_t gap;  // 0 if known; for a stand-in, the levels down to what it is named after.
        bool has_child = false;
    };

    struct pending_level {
        std::vector<entry> entries;
        detail::hash_index index;
    };

    template <class... Parts>
    void fail(const Parts&... parts) {
        verdict_ = detail::invalid(parts...);
    }

    [[nodiscard]] const std::string& level_name(std::size_t level) const {
        return shape_.levels[level].name;
    }

    [[nodiscard]] bool holds_nodes(handle domain) const noexcept {
        return domain.child_level_ + 1 == levels_.size();
    }

    static handle child(handle parent, std::uint32_t position) noexcept {
        parent.child_level_ += 1;
        parent.position_ = position;
        return parent;
    }

    [[nodiscard]] std::size_t hash(handle parent, const Label& label) const {
        const std::size_t scope = holds_nodes(parent) ? 0 : parent.position_;
        return std::hash<Label>{}(label) + scope * max_nodes;
    }

    [[nodiscard]] auto find(handle parent, const Label& label, std::uint8_t gap) const {
        const pending_level& level = levels_[parent.child_level_];
        return level.index.find(hash(parent, label), [&](std::uint32_t position) {
            const entry& each = level.entries[position];
            return each.label == label && each.gap == gap &&
                   (holds_nodes(parent) || each.parent == parent.position_);
        });
    }

    handle add_child(handle parent, Label label, bool unknown) {
        if (!ok()) return parent;
        if (holds_nodes(parent)) {
            fail("domain ", detail::quote(label), " lies at the level of the nodes");
        } else if (!unknown && find(parent, label, 0)) {
            fail(level_name(parent.child_level_), " ", detail::quote(label), " is listed twice");
        }
        return ok() ? append(parent, std::move(label), unknown ? 1 : 0) : parent;
    }

    handle append(handle parent, Label label, std::uint8_t gap) {
        pending_level& level = levels_[parent.child_level_];
        const std::uint32_t position = detail::size32(level.entries);
        if (position == max_nodes) {
            fail("there are more than ", max_nodes, " of level ",
                 detail::quote(level_name(parent.child_level_)));
            return parent;
        }
        if (parent.child_level_ > 0) {
            entry& above = levels_[parent.child_level_ - 1].entries[parent.position_];
            if (std::exchange(above.has_child, true) && above.gap != 0) {
                fail("unknown domain ", detail::quote(above.label), " must have one child only");
                return parent;
            }
        }
        level.index.reserve(position + 1);
        level.index.insert(hash(parent, label), position);
        level.entries.push_back({std::move(label), parent.position_, gap});
        return child(parent, position);
    }

    /// The positions of `entries`, in a stable counting sort by the final number of the parent.
    static std::vector<std::uint32_t> by_parent(const std::vector<entry>& entries,
                                                const std::vector<std::uint32_t>& numbers) {
        if (entries.empty()) return {};
        const std::uint32_t base = std::ranges::min(numbers);
        std::vector<std::uint32_t> next(numbers.size() + 1);
        for (const entry& each : entries) ++next[numbers[each.parent] - base + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        std::vector<std::uint32_t> order(entries.size());
        for (std::uint32_t position = 0; position < entries.size(); ++position) {
            order[next[numbers[entries[position].parent] - base]++] = position;
        }
        return order;
    }

    result<> verdict_;
    hierarchy shape_;
    std::vector<pending_level> levels_;
    std::vector<Payload> payloads_;
};

/// A builder with strings for labels, and no payload.
using topology_builder = basic_topology_builder<>;

/// Builds a topology from the path of each node, as `basic_topology_builder::add_path` takes it. It
/// takes linear time, and is `invalid` with the first fault.
template <key Label = std::string, std::ranges::input_range Paths = std::initializer_list<
                                       std::initializer_list<std::optional<Label>>>>
[[nodiscard]] result<basic_topology<Label>> from_paths(hierarchy shape, const Paths& paths) {
    basic_topology_builder<Label> builder{std::move(shape)};
    for (const auto& path : paths) builder.add_path(path);
    return std::move(builder).build();
}

}  // namespace rackfit
