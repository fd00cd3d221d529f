#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/core/detail/hash_index.hpp>
#include <rackfit/core/detail/text.hpp>
#include <rackfit/core/key.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit {

template <key Label, std::copyable Payload>
class basic_topology_builder;

/// A `tree` with a label on every domain and a payload of the host's on every node.
///
/// A node's label is unique in the topology; any other is unique only among its siblings, so rack
/// `r1` under two blocks is two racks. Build one with `basic_topology_builder`, `from_paths`,
/// `uniform_topology`, `from_graph` or a preset. It is immutable, and copies share their data: they
/// are cheap, and a reference into one is valid while any of them lives.
template <key Label = std::string, std::copyable Payload = std::monostate>
class basic_topology {
public:
    using label_type = Label;      ///< What names a node or a domain.
    using payload_type = Payload;  ///< What the host keeps with each node.

    /// The shape alone, which is what the algorithms take.
    [[nodiscard]] const rackfit::tree& tree() const noexcept { return data_->shape; }

    /// A domain's own label, which is unique among its siblings. The root's label is `Label{}`.
    [[nodiscard]] const Label& label(domain_id domain) const noexcept {
        return data_->labels[to_index(domain)];
    }

    /// A node's label, which is unique in the topology: its host name, usually.
    [[nodiscard]] const Label& label(node_id node) const noexcept {
        return label(tree().domain_of(node));
    }

    /// What the node was added with. The library never reads it.
    [[nodiscard]] const Payload& payload(node_id node) const noexcept {
        return data_->payloads[to_index(node)];
    }

    /// The labels from the widest level down to `domain`, which identify it.
    [[nodiscard]] std::vector<Label> path(domain_id domain) const {
        std::vector<Label> labels;
        for (; domain != rackfit::tree::root; domain = tree().parent(domain)) {
            labels.insert(labels.begin(), label(domain));
        }
        return labels;
    }

    /// The path as text, such as "b0/r3".
    [[nodiscard]] std::string path_name(domain_id domain) const {
        std::string name;
        for (const Label& part : path(domain)) name += detail::text(name.empty() ? "" : "/", part);
        return name;
    }

    /// The node with this label, if there is one. Expected constant time.
    [[nodiscard]] std::optional<node_id> find_node(const Label& name) const {
        const auto found = data_->node_index.find(
            std::hash<Label>{}(name), [&](std::uint32_t at) { return label(node_id{at}) == name; });
        return found ? std::optional{node_id{*found}} : std::nullopt;
    }

    /// The domain with this path. O(siblings along it).
    [[nodiscard]] std::optional<domain_id> find_domain(const std::vector<Label>& labels) const {
        domain_id domain = rackfit::tree::root;
        for (const Label& part : labels) {
            const domain_range children = tree().children(domain);
            const auto child =
                std::ranges::find_if(children, [&](domain_id each) { return label(each) == part; });
            if (child == children.end()) return std::nullopt;
            domain = *child;
        }
        return domain;
    }

private:
    friend class basic_topology_builder<Label, Payload>;

    struct data {
        rackfit::tree shape;
        std::vector<Label> labels;
        std::vector<Payload> payloads;
        detail::hash_index node_index;
    };

    explicit basic_topology(data built) : data_{std::make_shared<const data>(std::move(built))} {}

    std::shared_ptr<const data> data_;
};

/// A topology with strings for labels, and no payload.
using topology = basic_topology<>;

/// Any `basic_topology`.
template <class T>
concept labelled_tree =
    std::same_as<T, basic_topology<typename T::label_type, typename T::payload_type>>;

}  // namespace rackfit
