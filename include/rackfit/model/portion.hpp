#pragma once

/// \file
/// Parts of nodes: what a node has, what a small job asks of it, and what is left.

#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/core/limits.hpp>
#include <rackfit/core/small_vector.hpp>

namespace rackfit {

/// A share of a GPU is counted in thousandths.
inline constexpr std::uint32_t whole_gpu = 1000;

/// An amount of one of the host's own resources, such as adapters or local disk.
struct resource {
    /// Any text, but only once in a list. A node has 0 of what it does not list.
    std::string name{};

    std::int64_t amount = 0;  ///< From 0 to `max_resource_amount`.

    friend bool operator==(const resource&, const resource&) = default;
};

/// What a node has. Amounts are in whatever units the host likes, from 0 to `max_resource_amount`.
struct node_capacity {
    std::uint32_t gpus = 0;             ///< Up to `max_gpus`.
    std::int64_t cpu = 0;               ///< In thousandths of a core, say.
    std::int64_t memory = 0;            ///< In MiB, say.
    std::vector<resource> resources{};  ///< Up to `max_resources` others.

    friend bool operator==(const node_capacity&, const node_capacity&) = default;
};

/// What a job that is smaller than a node takes of one, in the units of its `node_capacity`. It
/// must ask for something.
struct portion {
    std::uint32_t gpus = 0;               ///< How many different GPUs it uses.
    std::uint32_t gpu_share = whole_gpu;  ///< Thousandths of each of them, from 1.
    std::int64_t cpu = 0;                 ///< Up to `max_resource_amount`.
    std::int64_t memory = 0;              ///< Up to `max_resource_amount`.
    std::vector<resource> resources{};    ///< Matched with those of a node by name.

    friend bool operator==(const portion&, const portion&) = default;
};

/// What is left of a node.
struct node_room {
    small_vector<std::uint16_t, 8> gpus{};  ///< The free thousandths of each.
    std::int64_t cpu = 0;                   ///< What no tenant has taken.
    std::int64_t memory = 0;                ///< What no tenant has taken.
    std::vector<resource> resources{};      ///< In the order of the node's capacity.

    /// The free thousandths of all its GPUs together.
    [[nodiscard]] std::uint32_t gpu_total() const noexcept {
        std::uint32_t total = 0;
        for (const std::uint32_t share : gpus) total += share;
        return total;
    }

    friend bool operator==(const node_room&, const node_room&) = default;
};

/// GPUs of one node: bit `n` stands for GPU `n`.
using gpu_mask = std::uint64_t;

}  // namespace rackfit
