#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <rackfit/topology/builder.hpp>
#include <rackfit/topology/detail/editor.hpp>

namespace rackfit {

/// Changes to a topology. A path has the labels that domains had before the edit.
template <key Label = std::string, std::copyable Payload = std::monostate>
struct basic_topology_edit {
    /// The labels from the widest level down to a domain.
    using path = std::vector<Label>;

    /// Where a node is to lie.
    struct site {
        Label node{};  ///< If no node has this label, one is added.
        path leaf{};   ///< A domain just above the nodes: an old one, or one from `add`.

        /// By default a node keeps its payload, and a new one has `Payload{}`.
        std::optional<Payload> payload{};
    };

    /// A new label for a domain.
    struct renaming {
        path domain{};  ///< It must exist already, and be neither the root nor a node.
        Label label{};  ///< None of its siblings may end up with the same.
    };

    /// New domains, each under one that exists or that comes before it here.
    std::vector<path> add{};

    /// Nodes to add, or to move. Each comes last in its leaf.
    std::vector<site> put{};

    /// Nodes to remove. Their domains stay, even if they are left empty.
    std::vector<Label> remove{};

    /// Domains to give other labels. They keep their nodes and their places.
    std::vector<renaming> rename{};
};

/// An edit of a `topology`.
using topology_edit = basic_topology_edit<>;

/// A new topology with the changes, or `invalid` with the first that cannot be made. Identifiers
/// differ between the two; `carry_over` takes a cluster from one to the other. O(nodes), and
/// O(siblings) for each path.
template <key Label, std::copyable Payload>
[[nodiscard]] result<basic_topology<Label, Payload>> edited(
    const basic_topology<Label, Payload>& old, const basic_topology_edit<Label, Payload>& edit) {
    return detail::topology_editor<Label, Payload>{old, edit}.build();
}

}  // namespace rackfit
