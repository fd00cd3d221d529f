#pragma once

/// \file
/// Parts of nodes: what a node has, what a small job asks of it, and what is left.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/limits.hpp>
#include <rackfit/core/result.hpp>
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
    std::vector<resource> other{};

    friend bool operator==(const node_capacity&, const node_capacity&) = default;
};

/// What a job that is smaller than a node takes of one.
struct portion {
    std::uint32_t gpus = 0;
    std::uint32_t gpu_share = whole_gpu;  ///< Of each of them.
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::vector<resource> other{};

    friend bool operator==(const portion&, const portion&) = default;
};

/// What is left of a node.
struct node_room {
    small_vector<std::uint16_t, 8> gpus{};  ///< The free share of each.
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::vector<resource> other{};

    [[nodiscard]] std::uint32_t gpu_total() const noexcept {
        std::uint32_t total = 0;
        for (const std::uint32_t share : gpus) total += share;
        return total;
    }

    friend bool operator==(const node_room&, const node_room&) = default;
};

/// GPUs of one node: bit `n` stands for GPU `n`.
using gpu_mask = std::uint64_t;

namespace detail {

template <class Amounts>
[[nodiscard]] result<> validate_amounts(const Amounts& given, std::string_view field) {
    const auto is_amount = [](std::int64_t value) {
        return value >= 0 && value <= max_resource_amount;
    };
    if (given.gpus > max_gpus) return invalid(field, ".gpus: must be at most ", max_gpus);
    if (!is_amount(given.cpu)) return invalid(field, ".cpu: must be 0 to ", max_resource_amount);
    if (!is_amount(given.memory))
        return invalid(field, ".memory: must be 0 to ", max_resource_amount);
    if (given.other.size() > max_resources)
        return invalid(field, ".resources: at most ", max_resources, " resources");
    for (const resource& each : given.other) {
        if (!is_amount(each.amount) ||
            std::ranges::count(given.other, each.name, &resource::name) > 1) {
            return invalid(field, ".resources: ", quote(each.name), " must be given once, as 0 to ",
                           max_resource_amount);
        }
    }
    return {};
}

[[nodiscard]] inline result<> validate(const portion& wanted) {
    if (auto valid = validate_amounts(wanted, "portion"); !valid) return valid;
    if (wanted.gpu_share == 0 || wanted.gpu_share > whole_gpu) {
        return invalid("portion.gpu_share: must be 1 to ", whole_gpu, " thousandths");
    }
    if (wanted.gpus == 0 && wanted.gpu_share != whole_gpu)
        return invalid("portion.gpu_share: it needs gpus");
    if (wanted.gpus > 0 || wanted.cpu > 0 || wanted.memory > 0 ||
        std::ranges::any_of(wanted.other, [](const resource& each) { return each.amount > 0; })) {
        return {};
    }
    return invalid("portion: it asks for nothing");
}

[[nodiscard]] inline node_room whole_room(const node_capacity& has) {
    node_room room{.cpu = has.cpu, .memory = has.memory, .other = has.other};
    for (std::uint32_t gpu = 0; gpu < has.gpus; ++gpu) room.gpus.push_back(whole_gpu);
    return room;
}

/// The first resource but GPUs of which the room has too little, or nothing.
[[nodiscard]] inline std::optional<std::string_view> lacking(const node_room& room,
                                                             const portion& wanted) noexcept {
    if (room.cpu < wanted.cpu) return "cpu";
    if (room.memory < wanted.memory) return "memory";
    for (const resource& each : wanted.other) {
        const auto has = std::ranges::find(room.other, each.name, &resource::name);
        if (each.amount > (has == room.other.end() ? 0 : has->amount)) return each.name;
    }
    return std::nullopt;
}

/// The GPUs that have the portion's share free.
[[nodiscard]] inline gpu_mask gpus_with_room(const node_room& room,
                                             const portion& wanted) noexcept {
    gpu_mask mask = 0;
    for (std::size_t gpu = 0; gpu < room.gpus.size(); ++gpu) {
        if (room.gpus[gpu] >= wanted.gpu_share) mask |= bit(gpu);
    }
    return mask;
}

/// The first resource of which the room has too little, or nothing.
[[nodiscard]] inline std::optional<std::string_view> lacking_any(const node_room& room,
                                                                 const portion& wanted) noexcept {
    if (count_bits(gpus_with_room(room, wanted)) < wanted.gpus) return "GPUs";
    return lacking(room, wanted);
}

[[nodiscard]] inline bool has_room(const node_room& room, const portion& wanted,
                                   gpu_mask gpus) noexcept {
    return (gpus & ~gpus_with_room(room, wanted)) == 0 && !lacking(room, wanted);
}

/// Takes a portion from a room if `sign` is -1, and gives it back if that is 1. \pre It fits.
inline void adjust(node_room& room, const portion& used, gpu_mask gpus, int sign) noexcept {
    for (; gpus != 0; gpus &= gpus - 1) {
        std::uint16_t& share = room.gpus[lowest_bit(gpus)];
        share = static_cast<std::uint16_t>(share + sign * static_cast<int>(used.gpu_share));
    }
    room.cpu += sign * used.cpu;
    room.memory += sign * used.memory;
    for (const resource& each : used.other) {
        const auto has = std::ranges::find(room.other, each.name, &resource::name);
        if (has != room.other.end()) has->amount += sign * each.amount;
    }
}

}  // namespace detail
}  // namespace rackfit
