#pragma once

/// \file
/// Amounts of resources, and which of those are accelerators: by device plugin, or by dynamic
/// resource allocation (DRA).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/kubernetes/workload.hpp>
#include <rackfit/io/detail/text/number_text.hpp>

namespace rackfit::io::detail {

/// The number in "500m", "1.5", "1e3" or "128Gi".
[[nodiscard]] inline double read_quantity(const field& value) {
    const std::string typed = scalar(value);
    const std::size_t end = typed.find_last_of("0123456789.") + 1;
    const std::string unit = typed.substr(end);
    const auto number = to_finite(typed.substr(0, end));
    constexpr std::string_view powers = "num kMGTPE";
    const char prefix = unit.empty() ? ' ' : unit.front();
    const std::size_t power = powers.find(prefix == 'K' ? 'k' : prefix);
    if (!number || *number < 0 || power == std::string_view::npos ||
        (unit.size() > 1 && unit.substr(1) != "i"))
        value.fail(excerpt(typed), " is not a quantity");
    return *number * std::pow(unit.ends_with('i') ? 1024 : 1000, static_cast<double>(power) - 3);
}

/// Amounts are rounded down, so that what Kubernetes has fitted still fits.
[[nodiscard]] inline amount_map read_amounts_by_name(const field& amounts) {
    amount_map read;
    if (!is_given(amounts)) return read;
    amounts.for_each_member([&](const std::string& key, const field& amount) {
        const std::string name = lower_case(trim(key));
        if (!is_given(amount) || (name != "cpu" && name != "memory" && !contains(name, "/")))
            return;
        double scale = name == "cpu" ? 1000 : 1;
        if (name == "memory") scale = 0x1p-20;
        read[name] =
            static_cast<std::int64_t>(std::min(read_quantity(amount) * scale + 1e-6, 1e12));
    });
    return read;
}

[[nodiscard]] inline std::int64_t amount_in(const amount_map& amounts, std::string_view name) {
    const auto found = amounts.find(name);
    return found == amounts.end() ? 0 : found->second;
}

/// How sure it is that a resource, a driver or a class of devices is an accelerator.
enum class device_kind : std::uint8_t { other, unknown, accelerator };

[[nodiscard]] inline device_kind kind_of_device(std::string_view name) {
    const auto has_any = [&](std::string_view parts) {
        return std::ranges::any_of(words(parts),
                                   [&](std::string_view part) { return contains(name, part); });
    };
    if (!contains(name, ".") ||
        has_any("compute-domain imex memory gpumem gpucores millicores monitoring kubernetes.io/"))
        return device_kind::other;
    if (has_any("gpu /mig- neuron tpu gaudi ascend mlu dcu npu xpu gcu /ipu"))
        return device_kind::accelerator;
    return has_any(
               "rdma efa eni net nic mlnx sriov roce ib hostdev fuse kvm kubevirt sgx disk storage "
               "/ip -ip IP")
               ? device_kind::other
               : device_kind::unknown;
}

/// The one that counts whole devices, where a node offers them in several units: the smallest
/// count, and then the shortest name. Empty if none is of this kind.
[[nodiscard]] inline std::string main_accelerator(const amount_map& amounts, device_kind least) {
    std::optional<std::tuple<bool, std::int64_t, std::size_t, std::string>> best;
    for (const auto& [name, amount] : amounts) {
        if (amount == 0 || kind_of_device(name) < least) continue;
        const std::tuple each{!name.ends_with("/gpu"), amount, name.size(), name};
        if (!best || each < *best) best = each;
    }
    return best ? std::get<3>(*best) : "";
}

/// What the scheduler counts for a pod: its containers and sidecars together, or else its largest
/// init container. A limit stands for a request that is not given.
[[nodiscard]] inline amount_map read_pod_requests(const field& spec) {
    amount_map total;
    amount_map peak;
    const auto add = [&](const field& container, bool is_lasting) {
        const field resources = member(container, "resources");
        amount_map asks = read_amounts_by_name(member(resources, "requests"));
        asks.merge(read_amounts_by_name(member(resources, "limits")));
        for (const auto& [name, amount] : asks)
            is_lasting ? total[name] += amount : peak[name] = std::max(peak[name], amount);
    };
    for_each_element(member(spec, "containers"), [&](const field& each) { add(each, true); });
    for_each_element(member(spec, "initcontainers"), [&](const field& each) {
        add(each, is_word(scalar(each, {"restartpolicy"}), "always"));
    });
    for (const auto& [name, amount] : peak) total[name] = std::max(total[name], amount);
    return total;
}

/// Parts of GPUs, and GPUs passed through, are further devices on the same hardware.
inline void read_resource_slice(const field& object, kubernetes_objects& found) {
    const field spec = member(object, "spec");
    device_slice slice{scalar(spec, {"nodename"}), lower_case(scalar(spec, {"driver"})),
                       to_count(scalar(spec, {"pool", "generation"})).value_or(0)};
    if (slice.node.empty() || kind_of_device(slice.driver) != device_kind::accelerator) return;
    for_each_element(member(spec, "devices"), [&](const field& device) {
        const field basic = member(device, "basic");  // Before Kubernetes 1.33.
        const field& own = is_given(basic) ? basic : device;
        const std::string type = lower_case(scalar(own, {"attributes", "type", "string"}));
        if (contains(type, "mig") || contains(type, "vfio") || contains(type, "partition")) return;
        ++slice.gpus;
        for_each_element(member(own, "taints"), [&](const field& taint) {
            slice.is_tainted = slice.is_tainted ||
                               is_one_of(scalar(taint, {"effect"}), {"noschedule", "noexecute"});
        });
    });
    found.slices.push_back(std::move(slice));
}

/// The GPUs that the requests of a claim ask for. Nothing if that is all of them, or one of a
/// choice.
[[nodiscard]] inline std::optional<std::uint32_t> gpus_requested(const field& spec) {
    const field devices = member(spec, "devices");
    std::optional<std::uint32_t> gpus = 0;
    for_each_element(member(devices, "requests"), [&](const field& request) {
        const field exactly = member(request, "exactly");
        const field& own = is_given(exactly) ? exactly : request;
        const std::string device_class = lower_case(scalar(own, {"deviceclassname"}));
        if (device_class.empty() || device_class.starts_with("mig.")) gpus.reset();
        if (!gpus || kind_of_device(device_class) != device_kind::accelerator) return;
        *gpus += std::min(to_count(scalar(own, {"count"})).value_or(1), max_gpus);
        if (is_word(scalar(own, {"allocationmode"}), "all")) gpus.reset();
    });
    return gpus;
}

/// The GPUs that a claim has been given, or else those that it asks for.
[[nodiscard]] inline std::optional<std::uint32_t> gpus_claimed(const field& claim) {
    const field status = member(claim, "status");
    const field allocation = member(status, "allocation");
    if (!is_given(allocation)) return gpus_requested(member(claim, "spec"));
    const field devices = member(allocation, "devices");
    std::optional<std::uint32_t> gpus = 0;
    for_each_element(member(devices, "results"), [&](const field& result) {
        if (contains(scalar(result, {"device"}), "mig")) gpus.reset();
        if (gpus &&
            kind_of_device(lower_case(scalar(result, {"driver"}))) == device_kind::accelerator &&
            !is_true(member(result, "adminaccess")))
            ++*gpus;
    });
    return gpus;
}

}  // namespace rackfit::io::detail
