#pragma once

/// \file
/// Validates portions, and reckons what they leave of a node.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit::detail {

/// The place of the first resource of this name, or the size of the list.
[[nodiscard]] inline std::size_t find_resource(const std::vector<resource>& list,
                                               std::string_view name) noexcept {
    std::size_t at = 0;
    while (at < list.size() && list[at].name != name) ++at;
    return at;
}

/// 0 for a resource that is not listed.
[[nodiscard]] inline std::int64_t amount_of(const std::vector<resource>& list,
                                            std::string_view name) noexcept {
    const std::size_t at = find_resource(list, name);
    return at == list.size() ? 0 : list[at].amount;
}

template <class Amounts>
[[nodiscard]] result<> validate_amounts(const Amounts& given, std::string_view field) {
    const auto is_amount = [](std::int64_t value) {
        return value >= 0 && value <= max_resource_amount;
    };
    if (given.gpus > max_gpus) return invalid(field, ".gpus: must be at most ", max_gpus);
    if (!is_amount(given.cpu)) return invalid(field, ".cpu: must be 0 to ", max_resource_amount);
    if (!is_amount(given.memory))
        return invalid(field, ".memory: must be 0 to ", max_resource_amount);
    if (given.resources.size() > max_resources)
        return invalid(field, ".resources: at most ", max_resources, " resources");
    for (const resource& each : given.resources) {
        if (!is_amount(each.amount) ||
            &given.resources[find_resource(given.resources, each.name)] != &each) {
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
    if (wanted.gpus > 0 || wanted.cpu > 0 || wanted.memory > 0) return {};
    for (const resource& each : wanted.resources) {
        if (each.amount > 0) return {};
    }
    return invalid("portion: it asks for nothing");
}

[[nodiscard]] inline node_room whole_room(const node_capacity& has) {
    node_room room{.cpu = has.cpu, .memory = has.memory, .resources = has.resources};
    for (std::uint32_t gpu = 0; gpu < has.gpus; ++gpu) room.gpus.push_back(whole_gpu);
    return room;
}

/// The first resource but GPUs of which the room has too little, or nothing.
[[nodiscard]] inline std::optional<std::string_view> lacking(const node_room& room,
                                                             const portion& wanted) noexcept {
    if (room.cpu < wanted.cpu) return "cpu";
    if (room.memory < wanted.memory) return "memory";
    for (const resource& each : wanted.resources) {
        if (each.amount > amount_of(room.resources, each.name)) return each.name;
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

/// How many ranks of a portion fit in the room together, up to `most`.
[[nodiscard]] inline std::uint32_t ranks_that_fit(const node_room& room, const portion& wanted,
                                                  std::uint32_t most) noexcept {
    const auto limit = [&](std::int64_t has, std::int64_t each) {
        if (each > 0) most = static_cast<std::uint32_t>(std::min<std::int64_t>(most, has / each));
    };
    limit(room.cpu, wanted.cpu);
    limit(room.memory, wanted.memory);
    for (const resource& each : wanted.resources)
        limit(amount_of(room.resources, each.name), each.amount);
    // The GPUs of a rank differ, so no GPU serves more shares than there are ranks.
    return greatest_for_which(0U, most, [&](std::uint32_t ranks) {
        std::uint32_t shares = 0;
        for (const std::uint32_t left : room.gpus)
            shares += std::min(left / wanted.gpu_share, ranks);
        return shares >= ranks * wanted.gpus;
    });
}

/// The GPUs for the first of so many ranks: those with the least left. But if each rank shares
/// several, only the roomiest are sure to leave room for the rest. \pre The ranks fit.
[[nodiscard]] inline gpu_mask gpus_for(const node_room& room, const portion& wanted,
                                       std::uint32_t ranks = 1) noexcept {
    const bool takes_roomiest = ranks > 1 && wanted.gpus > 1;
    gpu_mask among = gpus_with_room(room, wanted);
    gpu_mask chosen = 0;
    for (std::uint32_t count = 0; count < wanted.gpus; ++count, among &= ~chosen) {
        std::uint32_t best = lowest_bit(among);
        for (gpu_mask rest = among; rest != 0; rest &= rest - 1) {
            const std::uint32_t left = room.gpus[lowest_bit(rest)];
            if (takes_roomiest ? left > room.gpus[best] : left < room.gpus[best])
                best = lowest_bit(rest);
        }
        chosen |= bit(best);
    }
    return chosen;
}

/// Takes a portion from a room if `sign` is -1, and gives it back if that is 1. \pre It fits.
inline void adjust(node_room& room, const portion& used, gpu_mask gpus, int sign) noexcept {
    for (; gpus != 0; gpus &= gpus - 1) {
        std::uint16_t& share = room.gpus[lowest_bit(gpus)];
        share = static_cast<std::uint16_t>(share + sign * static_cast<int>(used.gpu_share));
    }
    room.cpu += sign * used.cpu;
    room.memory += sign * used.memory;
    for (const resource& each : used.resources) {
        const std::size_t at = find_resource(room.resources, each.name);
        if (at < room.resources.size()) room.resources[at].amount += sign * each.amount;
    }
}

}  // namespace rackfit::detail
