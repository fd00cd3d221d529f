#pragma once

/// \file
/// What a pod's persistent volumes ask: that they are there before it starts, and that it runs on
/// nodes which can reach them. Otherwise a plan could stop a job that cannot start again.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <string>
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

/// A role has one selector. So if its pods' volumes lie in different places, as local disks do, it
/// gets none of their affinities, and is not moved.
inline void apply_volumes(kubernetes_objects& read) {
    if (!read.storage.lists_claims) return;
    std::map<std::pair<std::string, std::string>, std::vector<kubernetes_pod*>> roles;
    for (kubernetes_pod& pod : read.pods) roles[{group_id(pod), pod.rules.role}].push_back(&pod);
    for (const auto& [name, pods] : roles) {
        const auto reach = reach_of(read.storage, *pods.front());
        const bool are_alike = std::ranges::all_of(
            pods, [&](const kubernetes_pod* pod) { return reach_of(read.storage, *pod) == reach; });
        for (kubernetes_pod* pod : pods) {
            const std::string cause = why_unmountable(read.storage, *pod);
            if (!cause.empty()) read.members[name.first].hindrance = cause;
            if (pod->managed && !(are_alike && cause.empty())) pod->managed->movable = false;
            if (!are_alike) continue;
            for (const std::vector<node_term>& terms : reach) require_one_of(terms, pod->rules);
        }
    }
}

}  // namespace rackfit::io::detail
