#pragma once

/// \file
/// Portions and capacities in JSON.

#include <cstdint>
#include <string>

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/io/detail/document/json_field.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit::io::detail {

/// The members that a `portion` and a `node_capacity` share.
template <class Amounts>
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

template <class Amounts>
[[nodiscard]] json write_amounts(const Amounts& given) {
    json object = json::object();
    put(object, "gpus", given.gpus);
    put(object, "cpu", given.cpu);
    put(object, "memory", given.memory);
    for (const resource& each : given.resources) object["resources"][each.name] = each.amount;
    return object;
}

[[nodiscard]] inline portion read_portion(const field& value) {
    record members{value};
    auto wanted = read_amounts<portion>(members);
    if (const auto share = members.find("gpu_share"))
        wanted.gpu_share = static_cast<std::uint32_t>(share->whole(1, whole_gpu));
    members.finish();
    return wanted;
}

[[nodiscard]] inline json write_portion(const portion& wanted) {
    json object = write_amounts(wanted);
    put(object, "gpu_share", wanted.gpu_share, whole_gpu);
    return object;
}

[[nodiscard]] inline gpu_mask read_gpus(const field& list) {
    gpu_mask gpus = 0;
    list.for_each([&](const field& each) { gpus |= gpu_mask{1} << each.whole(0, max_gpus - 1); });
    return gpus;
}

[[nodiscard]] inline json write_gpus(gpu_mask gpus) {
    json list = json::array();
    for (; gpus != 0; gpus &= gpus - 1) list.push_back(rackfit::detail::lowest_bit(gpus));
    return list;
}

}  // namespace rackfit::io::detail
