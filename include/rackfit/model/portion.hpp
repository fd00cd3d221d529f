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
    std::string name{};
    std::int64_t amount = 0;

    friend bool operator==(const resource&, const resource&) = default;
};

/// What a node has. Amounts are in whatever units the host likes, from 0 to `max_resource_amount`.
struct node_capacity {
    std::uint32_t gpus = 0;
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::vector<resource> resources{};

    friend bool operator==(const node_capacity&, const node_capacity&) = default;
};

/// What a job that is smaller than a node takes of one.
struct portion {
    std::uint32_t gpus = 0;
    std::uint32_t gpu_share = whole_gpu;  ///< Of each of them.
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::vector<resource> resources{};

    friend bool operator==(const portion&, const portion&) = default;
};

/// What is left of a node.
struct node_room {
    small_vector<std::uint16_t, 8> gpus{};  ///< The free share of each.
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::vector<resource> resources{};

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
