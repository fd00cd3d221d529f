#pragma once

/// \file
/// What a pod's persistent volumes ask: that they are there before it starts, and that it runs on
/// nodes which can reach them. Otherwise a plan could stop a job that cannot start again.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/constraints.hpp>

namespace rackfit::io::detail {

/// False if the kind is none of storage. A claim's `name` is "NAMESPACE/NAME".
inline bool read_storage(const field& object, const std::string& kind, const std::string& name,
                         storage_objects& found) {
    const field spec = member(object, "spec");
    const field metadata = member(object, "metadata");
    if (kind == "persistentvolumeclaim") {
        found.lists_claims = true;
        const bool is_lost = is_word(scalar(object, {"status", "phase"}), "lost");
        found.claims[name] = {.volume = is_lost ? "" : scalar(spec, {"volumename"}),
                              .storage_class = is_lost ? "" : scalar(spec, {"storageclassname"}),
                              .is_ending = is_given(member(metadata, "deletiontimestamp"))};
    } else if (kind == "persistentvolume") {
        const field affinity = member(spec, "nodeaffinity");
        if (auto terms = read_node_terms(member(affinity, "required")); !terms.empty())
            found.reach[scalar(metadata, {"name"})] = std::move(terms);
    } else if (kind == "storageclass") {
        if (is_word(scalar(object, {"volumebindingmode"}), "waitforfirstconsumer"))
            found.bound_on_use.insert(scalar(metadata, {"name"}));
    } else {
        return false;
    }
    return true;
}

/// Why the scheduler would start no such pod, on any node. Empty if it might.
[[nodiscard]] inline std::string why_unmountable(const storage_objects& storage,
                                                 const kubernetes_pod& pod) {
    for (const std::string& name : pod.volume_claims) {
        const auto because = [&](const char* cause) {
            return text("its volume claim ", excerpt(name), cause);
        };
        const auto found = storage.claims.find(text(pod.space, "/", name));
        if (found == storage.claims.end()) return because(" does not exist");
        const volume_claim& claim = found->second;
        if (claim.is_ending) return because(" is being deleted");
        if (claim.volume.empty() && !storage.bound_on_use.contains(claim.storage_class))
            return because(" is not bound");
    }
    return {};
}

/// The distinct node affinities of the pod's volumes.
[[nodiscard]] inline std::vector<std::vector<node_term>> reach_of(const storage_objects& storage,
                                                                  const kubernetes_pod& pod) {
    std::vector<std::vector<node_term>> all;
    for (const std::string& name : pod.volume_claims) {
        const auto claim = storage.claims.find(text(pod.space, "/", name));
        if (claim == storage.claims.end()) continue;
        const auto terms = storage.reach.find(claim->second.volume);
        if (terms != storage.reach.end() && std::ranges::count(all, terms->second) == 0)
            all.push_back(terms->second);
    }
    return all;
}

/// Makes a node meet one of these terms too. That multiplies the alternatives, so it is refused if
/// they would be many.
inline void require_one_of(const std::vector<node_term>& terms, pod_rules& rules) {
    constexpr std::size_t most_terms = 256;
    if (rules.filter.any.size() * terms.size() > most_terms) {
        refuse(rules, "its affinity and those of its volumes have too many terms");
        return;
    }
    if (rules.filter.any.empty()) rules.filter.any.emplace_back();
    for (const node_term& own : std::exchange(rules.filter.any, {})) {
        for (const node_term& other : terms)
            std::ranges::copy(other, std::back_inserter(rules.filter.any.emplace_back(own)));
    }
}

/// The pods of a role share a selector, so it gets only the affinities that they all have. A pod
/// that has more, as for a local disk, pins its job.
inline void apply_volumes(const storage_objects& storage, std::span<kubernetes_pod* const> role,
                          pod_group& group) {
    std::vector<std::vector<node_term>> common = reach_of(storage, *role.front());
    std::size_t most = 0;
    for (const kubernetes_pod* pod : role) {
        const auto own = reach_of(storage, *pod);
        std::erase_if(common, [&](const auto& each) { return std::ranges::count(own, each) == 0; });
        most = std::max(most, own.size());
        if (const std::string cause = why_unmountable(storage, *pod); !cause.empty())
            (pod->node.empty() ? group.hindrance : group.pinned) = cause;
    }
    if (most > common.size()) group.pinned = "the volumes of its pods lie apart";
    for (kubernetes_pod* pod : role) {
        for (const std::vector<node_term>& terms : common) require_one_of(terms, pod->rules);
    }
}

/// Pods that ask for different resources will be different roles, or none.
inline void apply_volumes(kubernetes_objects& read) {
    if (!read.storage.lists_claims) return;
    std::map<std::tuple<std::string, std::string, amount_map>, std::vector<kubernetes_pod*>> roles;
    for (kubernetes_pod& pod : read.pods)
        roles[{group_id(pod), pod.rules.role, pod.asks}].push_back(&pod);
    for (const auto& [key, pods] : roles)
        apply_volumes(read.storage, pods, read.members[group_id(*pods.front())]);
}

}  // namespace rackfit::io::detail
