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
    using path = std::vector<Label>;

    struct site {
        Label node{};
        path leaf{};

        /// By default a node keeps its payload, and a new one has `Payload{}`.
        std::optional<Payload> payload{};
    };

    struct renaming {
        path domain{};
        Label label{};
    };

    /// New domains, each under one that exists or that comes before it here.
    std::vector<path> add{};

    /// Nodes to add, or to move. Each comes last in its leaf.
    std::vector<site> put{};

    /// Nodes to remove. Their domains stay, even if they are left empty.
    std::vector<Label> remove{};

    std::vector<renaming> rename{};
};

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
