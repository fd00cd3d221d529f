#pragma once

#include <concepts>
#include <initializer_list>
#include <span>

#include <rackfit/core/ids.hpp>

namespace rackfit {

/// A parameter that takes one node, a list in braces, or a contiguous range. It refers to them, so
/// it must not be kept.
class node_span : public std::span<const node_id> {
public:
    /// One node.
    node_span(const node_id& node) noexcept : span{&node, 1} {}

    /// A list in braces, which lives until the end of the call.
    node_span(std::initializer_list<node_id> nodes) noexcept : span{nodes.begin(), nodes.size()} {}

    /// A vector, an array, a span or a `node_list`.
    template <class Nodes>
        requires std::constructible_from<std::span<const node_id>, const Nodes&>
    node_span(const Nodes& nodes) : span{nodes} {}
};

}  // namespace rackfit
