#pragma once

/// \file
/// What each node has of accelerators, CPU and memory, and what each pod takes of that.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/groups.hpp>
#include <rackfit/io/detail/kubernetes/labels.hpp>
#include <rackfit/io/detail/kubernetes/objects.hpp>

namespace rackfit::io::detail {

/// A device of an unknown vendor counts only in a cluster that has no known accelerator.
[[nodiscard]] inline device_kind least_accelerator(const kubernetes_objects& read) {
    const auto has_one = [](const kubernetes_node& node) {
        return !main_accelerator(node.capacity, device_kind::accelerator).empty();
    };
    return !read.slices.empty() || std::ranges::any_of(read.nodes, has_one)
               ? device_kind::accelerator
               : device_kind::unknown;
}

/// The slices of each node together, but for those that a later generation has replaced.
[[nodiscard]] inline std::map<std::string, device_slice> devices_by_node(
    const std::vector<device_slice>& slices) {
    std::map<std::string, device_slice> nodes;
    for (const device_slice& each : slices) {
        const auto [known, is_new] = nodes.try_emplace(each.node, each);
        device_slice& all = known->second;
        if (each.generation > all.generation) {
            all = each;
        } else if (!is_new && each.generation == all.generation) {
            all.gpus += each.gpus;
            all.is_tainted = all.is_tainted || each.is_tainted;
        }
    }
    return nodes;
}

/// The taint of the node that is kept for a pod.
[[nodiscard]] inline std::string nomination_of(const kubernetes_pod& pod) {
    return text("nominated:", pod.space, "/", pod.group);
}

/// Adds the taints that other objects than a node's own give cause for. A node has not joined the
/// fabric if it has no clique, and others with its model of GPU have.
inline void add_kubernetes_taints(findings& found) {
    for (const kubernetes_pod& pod : found.kubernetes.pods) {
        if (pod.node.empty() && !pod.nominated.empty())
            found.nodes.emplace_back(node_report{.names = {pod.nominated}, .subject = "pods"})
                .taint(nomination_of(pod));
    }
    const auto model_of = [](const kubernetes_node& node) {
        return first_label(node.labels, {"nvidia.com/gpu.product"});
    };
    const auto has_clique = [](const kubernetes_node& node) {
        return !is_no_label(first_label(node.labels, {clique_key}));
    };
    std::set<std::string> models;
    for (const kubernetes_node& node : found.kubernetes.nodes) {
        if (has_clique(node) && !model_of(node).empty()) models.insert(model_of(node));
    }
    for (const kubernetes_node& node : found.kubernetes.nodes) {
        if (!has_clique(node) && models.contains(model_of(node)))
            found.nodes.emplace_back(node_report{{node.name}}).taint("no-clique");
    }
}

class usage_reader {
public:
    /// The findings must outlive it.
    explicit usage_reader(findings& found)
        : found_{&found}, read_{&found.kubernetes}, least_{least_accelerator(*read_)} {}

    /// Reports what the nodes have. It keeps only the pods that take accelerators, and gives each
    /// its portion if that is known; the others take their CPU and memory off their nodes.
    void run() && {
        auto devices = devices_by_node(read_->slices);
        for (kubernetes_node& node : read_->nodes) {
            node.accelerator = main_accelerator(node.capacity, least_);
            node.gpus = static_cast<std::uint32_t>(
                std::min<std::int64_t>(amount_in(node.capacity, node.accelerator), max_gpus));
            nodes_.emplace(node.name, &node);
            accelerators_.insert(node.accelerator);
        }
        if (nodes_.empty()) accelerators_ = {"nvidia.com/gpu", "amd.com/gpu"};
        std::erase_if(read_->pods, [&](kubernetes_pod& pod) { return !set_portion(pod); });
        require_devices();
        for (kubernetes_node& node : read_->nodes) {
            const auto own = devices.extract(node.name);
            if (!node.capacity.empty() || own) report(node, own ? own.mapped() : device_slice{});
        }
        for (const auto& [name, own] : devices) {
            kubernetes_node unlisted{name};
            report(unlisted, own);
        }
    }

private:
    void report(kubernetes_node& node, const device_slice& devices) const {
        node_report has{.names = {node.name}, .subject = "accelerators"};
        if (devices.is_tainted || amount_in(node.allocatable, node.accelerator) <
                                      amount_in(node.capacity, node.accelerator))
            has.taint("lost-gpu");
        node.gpus = std::max(node.gpus, std::min(devices.gpus, max_gpus));
        has.gpus = node.gpus;
        has.gpu_type = node.accelerator.empty() ? devices.driver : node.accelerator;
        // What is used up stays known, and so is 1.
        const auto left = [&](const char* name) {
            return node.capacity.contains(name)
                       ? std::max<std::int64_t>(amount_in(node.allocatable, name), 1)
                       : 0;
        };
        has.cpu = left("cpu");
        has.memory = left("memory");
        found_->nodes.push_back(std::move(has));
    }

    /// A pod that asks for another device, such as an RDMA adapter, keeps to the nodes that have
    /// one. They get a tag, if some node has none.
    void require_devices() {
        constexpr const char* key = "rackfit/device";
        std::map<std::string, bool> is_scarce;
        for (kubernetes_pod& pod : read_->pods) {
            for (const auto& [name, amount] : pod.asks) {
                if (amount == 0 || !contains(name, "/") ||
                    name == main_accelerator(pod.asks, least_))
                    continue;
                const auto [known, is_new] = is_scarce.try_emplace(name);
                if (is_new) known->second = tag_if_scarce(name, text(key, "=", name));
                if (known->second)
                    pod.rules.filter.all.push_back({key, node_clause::test::in, {name}});
            }
        }
    }

    bool tag_if_scarce(const std::string& device, const std::string& tag) {
        node_report with{.tags = {tag}, .subject = "accelerators"};
        bool is_scarce = false;
        for (const kubernetes_node& node : read_->nodes) {
            const bool has = amount_in(node.capacity, device) > 0;
            if (has) with.names.push_back(node.name);
            is_scarce = is_scarce || (!has && node.gpus > 0);
        }
        if (is_scarce) found_->nodes.push_back(std::move(with));
        return is_scarce;
    }

    /// Nothing if the pod has a claim that has not been read, or cannot be counted.
    [[nodiscard]] std::optional<std::uint32_t> claimed_by(const kubernetes_pod& pod) const {
        if (!pod.has_known_needs) return std::nullopt;
        std::uint32_t gpus = 0;
        for (const std::string& names : pod.claims) {
            const word_list keys = words(names);
            const auto known = std::ranges::find_if(keys, [&](std::string_view key) {
                return read_->claims.contains(std::string{key});
            });
            if (known == keys.end()) return std::nullopt;
            gpus += read_->claims.at(std::string{*known});
        }
        return gpus;
    }

    /// False for a pod that is no job's: it takes no accelerator, or runs beside every job.
    bool set_portion(kubernetes_pod& pod) {
        const auto home = nodes_.find(pod.node);
        const std::string resource = main_accelerator(pod.asks, least_);
        const std::optional<std::uint32_t> claimed = claimed_by(pod);
        portion each{.cpu = amount_in(pod.asks, "cpu"), .memory = amount_in(pod.asks, "memory")};
        if (pod.is_daemon || (resource.empty() && claimed == 0U)) {
            if (pod.managed) read_->members[group_id(pod)].others.push_back(pod.name);
            if (home == nodes_.end()) return false;
            home->second->allocatable["cpu"] -= each.cpu;
            home->second->allocatable["memory"] -= each.memory;
            return false;
        }
        const bool is_in_whole_devices = home == nodes_.end()
                                             ? accelerators_.contains(resource)
                                             : home->second->accelerator == resource;
        if (resource.empty() ? claimed.has_value() : is_in_whole_devices) {
            each.gpus = static_cast<std::uint32_t>(std::min<std::int64_t>(
                amount_in(pod.asks, resource) + claimed.value_or(0), max_gpus));
            pod.rules.wanted.portion = each;
        }
        if (!resource.empty())
            pod.rules.gpu_type = home == nodes_.end() ? resource : home->second->accelerator;
        return true;
    }

    findings* found_;
    kubernetes_objects* read_;
    device_kind least_;
    std::unordered_map<std::string_view, kubernetes_node*> nodes_;
    std::set<std::string> accelerators_;
};

}  // namespace rackfit::io::detail
