#pragma once

/// \file
/// Portions and capacities in JSON.

#include <concepts>
#include <cstdint>
#include <string>

#include <rackfit/io/json/field.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit::io {
namespace detail {

template <class T>
concept amounts = std::same_as<T, portion> || std::same_as<T, node_capacity>;

/// The members that a `portion` and a `node_capacity` share.
template <amounts Amounts>
[[nodiscard]] Amounts read_amounts(record& members) {
    Amounts read;
    if (const auto gpus = members.find("gpus"))
        read.gpus = static_cast<std::uint32_t>(gpus->whole(0, max_gpus));
    members.read("cpu", read.cpu, &field::whole, 0, max_resource_amount);
    members.read("memory", read.memory, &field::whole, 0, max_resource_amount);
    if (const auto other = members.find("resources")) {
        other->for_each_member([&](const std::string& name, const field& amount) {
            read.resources.push_back({name, amount.whole(0, max_resource_amount)});
        });
    }
    return read;
}

template <amounts Amounts>
[[nodiscard]] json write_amounts(const Amounts& given) {
    json object = json::object();
    put(object, "gpus", given.gpus);
    put(object, "cpu", given.cpu);
    put(object, "memory", given.memory);
    for (const resource& each : given.resources) object["resources"][each.name] = each.amount;
    return object;
}

[[nodiscard]] inline json write_portion(const portion& wanted) {
    json object = write_amounts(wanted);
    put(object, "gpu_share", wanted.gpu_share, whole_gpu);
    return object;
}

}  // namespace detail

/// What a node has: the members `gpus`, `cpu`, `memory` and `resources`, each optional.
[[nodiscard]] inline node_capacity read_capacity(record& members) {
    return detail::read_amounts<node_capacity>(members);
}

/// A part of a node: an object with the members of a capacity, and `gpu_share`.
[[nodiscard]] inline portion read_portion(const field& value) {
    record members{value};
    auto wanted = detail::read_amounts<portion>(members);
    if (const auto share = members.find("gpu_share"))
        wanted.gpu_share = static_cast<std::uint32_t>(share->whole(1, whole_gpu));
    members.finish();
    return wanted;
}

}  // namespace rackfit::io
