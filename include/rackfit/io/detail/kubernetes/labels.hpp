#pragma once

/// \file
/// The topology that the labels of Kubernetes nodes describe.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/node_paths.hpp>

namespace rackfit::io::detail {

inline constexpr std::string_view clique_key = "nvidia.com/gpu.clique";
inline constexpr std::string_view sub_domain_key = "accelerator.topograph.run/sub-domain";

/// The labels of the NVLink domain, the most direct first. The last two are levels of a provider's
/// own tree, whose values may repeat under different parents.
inline constexpr std::array<std::string_view, 9> nvlink_keys{
    clique_key,
    "accelerator.topograph.run/domain",
    "network.topology.nvidia.com/accelerator",
    "ds.coreweave.com/nvlink.domain",
    "oci.oraclecloud.com/host.gpu_memory_fabric_id",
    "topology.k8s.aws/ultraserver-id",
    "topology.k8s.aws/capacity-block-id",
    "cloud.google.com/gce-topology-subblock",
    "topology.nebius.com/tier-0"};

inline constexpr std::size_t direct_nvlink_keys = nvlink_keys.size() - 2;

/// The labels of each provider's network: a prefix, and then the levels, widest first.
inline constexpr std::array<std::string_view, 8> network_keys{
    "fabric.topograph.run/ tier-7 tier-6 tier-5 tier-4 tier-3 tier-2 tier-1 tier-0",
    "network.topology.nvidia.com/ core datacenter spine leaf",
    "cloud.google.com/ gce-topology-block gce-topology-subblock",
    "topology.k8s.aws/ network-node-layer-1 network-node-layer-2 network-node-layer-3 "
    "network-node-layer-4",
    "backend.coreweave.cloud/ fabric superpod leafgroup",
    "ib.coreweave.cloud/ fabric superpod leafgroup",
    "oci.oraclecloud.com/ rdma.hpc_island_id rdma.network_block_id rdma.local_block_id",
    "topology.nebius.com/ gpu-cluster-id tier-2 tier-1 tier-0"};

class label_reader {
public:
    label_reader(std::string source, findings& found) : source_{std::move(source)}, found_{&found} {
        std::unordered_set<std::string_view> seen;
        std::vector<std::string_view> repeats;
        for (const kubernetes_node& node : found.kubernetes.nodes) {
            if (seen.insert(node.name).second) {
                nodes_.push_back(&node);
            } else {
                repeats.push_back(node.name);
            }
        }
        if (!repeats.empty()) {
            found.warn(source_,
                       "nodes that are listed twice keep their first labels: ", some_of(repeats));
        }
    }

    [[nodiscard]] topology read() && {
        if (const auto keys = named_keys(); !keys.empty()) {
            add_named(keys);
        } else {
            add_recognised();
            add_asked_for();
        }
        split_cliques();
        std::vector<node_path> paths(nodes_.size());
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            for (column& each : columns_) paths[node].push_back(std::move(each.values[node]));
            paths[node].emplace_back(nodes_[node]->name);
        }
        return build_from_paths(name_levels(), paths, source_, *found_);
    }

private:
    struct column {
        std::string key;
        node_path values{};  ///< One for each node.
        bool is_rack = false;

        [[nodiscard]] bool is_used() const {
            return std::ranges::any_of(values, [](const auto& each) { return each.has_value(); });
        }
    };

    [[nodiscard]] column column_of(std::string_view key) const {
        column read{std::string{key}};
        for (const kubernetes_node* node : nodes_) {
            const auto label = node->labels.find(key);
            read.values.push_back(label == node->labels.end() ? std::nullopt
                                                              : as_label(label->second));
        }
        return read;
    }

    /// The user's keys, or else those of a Kueue Topology.
    [[nodiscard]] std::vector<std::string> named_keys() const {
        const read_options& options = found_->options;
        const auto& offered = found_->kubernetes.topologies;
        if (!options.levels.empty() || offered.empty()) return options.levels;
        std::vector<std::string_view> names;
        for (const auto& [name, keys] : offered) {
            if (options.topology.empty() ? offered.size() == 1 : name == options.topology) {
                return keys;
            }
            names.push_back(name);
        }
        reject(source_, ":1: choose one of the topologies ", some_of(names, 10));
    }

    void add_named(const std::vector<std::string>& keys) {
        if (keys.size() > max_levels) reject(source_, ":1: there are too many levels");
        for (const std::string& key : keys) {
            if (is_word(key, "kubernetes.io/hostname")) continue;
            columns_.push_back(column_of(lower_case(key)));
            if (!columns_.back().is_used()) {
                reject(source_, ":1: no node has the label ", excerpt(key));
            }
        }
        if (columns_.empty()) columns_.push_back(column_of({}));
        for (const std::string_view key : nvlink_keys) {
            const auto rack = std::ranges::find(columns_, key, &column::key);
            if (rack == columns_.end()) continue;
            rack->is_rack = true;
            return;
        }
        add_missing_rack();
    }

    /// The NVLink domain bounds a slice, whichever levels are named. Those that would split it lie
    /// below it.
    void add_missing_rack() {
        for (const std::string_view key : std::span{nvlink_keys}.first(direct_nvlink_keys)) {
            column rack = column_of(key);
            if (!rack.is_used()) continue;
            if (!splits(rack, columns_.back()) &&
                std::ranges::all_of(rack.values, [](const auto& each) { return each.has_value(); }))
                return;
            rack.is_rack = true;
            const auto inner = std::ranges::find_if(
                columns_, [&](const column& each) { return splits(each, rack).has_value(); });
            std::for_each(columns_.begin(), inner, [&](column& wider) { fill_gaps(wider, rack); });
            columns_.insert(inner, std::move(rack));
            return;
        }
    }

    /// The labels that pods ask to be kept within, as far as they lie above the racks.
    void add_asked_for() {
        std::set<std::string> keys;
        for (const kubernetes_pod& pod : found_->kubernetes.pods) {
            const request& wanted = pod.rules.wanted;
            keys.insert({wanted.within, wanted.prefer_within, wanted.slice_level});
            for (const group& each : wanted.groups) keys.insert(each.level);
        }
        for (const auto& [name, rules] : found_->kubernetes.groups)
            keys.insert({rules.within, rules.prefer_within});
        for (const std::string& key : keys) {
            column added = column_of(lower_case(key));
            const auto rack = std::ranges::find_if(columns_, &column::is_rack);
            if (!added.is_used() || std::ranges::count(columns_, added.key, &column::key) > 0 ||
                splits(added, *rack) || columns_.size() + 2 >= max_levels)
                continue;
            fill_gaps(added, *rack);
            const auto inner = std::ranges::find_if(
                columns_, [&](const column& each) { return !splits(added, each); });
            columns_.insert(inner, std::move(added));
        }
    }

    void add_recognised() {
        add_network();
        for (const std::string_view key : nvlink_keys) {
            column rack = column_of(key);
            if (!rack.is_used()) continue;
            rack.is_rack = true;
            if (columns_.empty() || columns_.back().key != key) {
                std::erase_if(columns_, [&](const column& wider) { return cuts(wider, rack); });
                for (column& wider : columns_) fill_gaps(wider, rack);
            } else {
                columns_.pop_back();
            }
            columns_.push_back(std::move(rack));
            column inner = column_of(sub_domain_key);
            if (inner.is_used()) columns_.push_back(std::move(inner));
            return;
        }
        if (columns_.empty()) {
            found_->warn(source_, "no label of a topology is recognised: name the keys");
            columns_.push_back(column_of({}));
        } else {
            found_->warn(source_, "no label names the NVLink domain, so ",
                         excerpt(columns_.back().key), " stands for it");
        }
        columns_.back().is_rack = true;
    }

    void add_network() {
        for (const std::string_view provider : network_keys) {
            const word_list parts = words(provider);
            for (std::size_t at = 1; at < parts.size(); ++at) {
                column level = column_of(text(parts[0], parts[at]));
                if (level.is_used()) columns_.push_back(std::move(level));
            }
            if (!columns_.empty()) return;
        }
    }

    /// A value of `inner` whose nodes differ in `outer`, if there is one.
    static std::optional<std::string> splits(const column& outer, const column& inner) {
        std::unordered_map<std::string_view, std::string_view> above;
        for (std::size_t node = 0; node < inner.values.size(); ++node) {
            const auto& own = inner.values[node];
            const auto& wider = outer.values[node];
            if (own && wider && above.emplace(*own, *wider).first->second != *wider) return own;
        }
        return std::nullopt;
    }

    /// An NVLink domain may hang from several leaf switches. It matters more, and stays whole.
    [[nodiscard]] bool cuts(const column& wider, const column& rack) const {
        const auto split = splits(wider, rack);
        if (split)
            found_->warn(source_, "the label ", excerpt(wider.key),
                         " is left out, since it would split the NVLink domain ", excerpt(*split));
        return split.has_value();
    }

    /// A node that lacks a wider label has that of the others in its rack.
    static void fill_gaps(column& wider, const column& rack) {
        std::unordered_map<std::string_view, std::string> above;
        for (std::size_t node = 0; node < rack.values.size(); ++node) {
            if (rack.values[node] && wider.values[node]) {
                above.emplace(*rack.values[node], *wider.values[node]);
            }
        }
        for (std::size_t node = 0; node < rack.values.size(); ++node) {
            const auto known = rack.values[node] ? above.find(*rack.values[node]) : above.end();
            if (known != above.end()) wider.values[node] = known->second;
        }
    }

    /// A clique's label is "UUID.ID", which is two levels.
    void split_cliques() {
        const auto cliques = std::ranges::find(columns_, clique_key, &column::key);
        if (cliques == columns_.end()) return;
        column fabrics{"cluster_uuid"};
        for (auto& value : cliques->values) {
            const std::size_t dot = value ? value->rfind('.') : std::string::npos;
            fabrics.values.push_back(value ? std::optional{lower_case(value->substr(0, dot))}
                                           : std::nullopt);
            if (dot != std::string::npos) value->erase(0, dot + 1);
        }
        columns_.insert(cliques, std::move(fabrics));
    }

    /// A level has the last part of its key for a name, or the whole if that is taken.
    [[nodiscard]] hierarchy name_levels() const {
        hierarchy shape;
        std::unordered_set<std::string> taken{"node", ""};
        if (std::ranges::any_of(columns_, &column::is_rack)) taken.insert("rack");
        for (const column& each : columns_) {
            std::string name = each.key.substr(each.key.rfind('/') + 1);
            if (!taken.insert(name).second) name = each.key;
            shape.levels.push_back({each.is_rack || name.empty() ? "rack" : name});
            if (each.is_rack && &each != &columns_.back()) shape.slice_level = "rack";
        }
        shape.levels.push_back({"node"});
        std::unordered_set<std::uint32_t> counts;
        for (const kubernetes_node* node : nodes_) counts.insert(node->gpus);
        counts.erase(0);
        if (counts.size() == 1 && *counts.begin() <= max_nodes)
            shape.gpus_per_node = *counts.begin();
        return shape;
    }

    std::string source_;
    findings* found_;
    std::vector<const kubernetes_node*> nodes_;
    std::vector<column> columns_;
};

}  // namespace rackfit::io::detail
