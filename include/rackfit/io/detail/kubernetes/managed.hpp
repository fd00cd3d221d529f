#pragma once

/// \file
/// The words by which a pod opts in to rackfit's controller, and those that the controller adds.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/kubernetes/constraints.hpp>

namespace rackfit::io::detail {

inline constexpr std::string_view scheduling_gate = "rackfit/placement";

/// The taint of the nodes that the controller keeps for a job.
inline constexpr std::string_view kept_taint = "rackfit/kept";

[[nodiscard]] inline bool read_switch(const label_map& marks, std::string_view key,
                                      pod_rules& rules) {
    const auto found = marks.find(key);
    if (found == marks.end()) return false;
    if (!is_one_of(trim(found->second), {"true", "false"}))
        refuse(rules, text(key, " is ", excerpt(found->second), ", not true or false"));
    return is_word(trim(found->second), "true");
}

/// A misspelt word would leave a job without what it asked for.
inline void refuse_unknown_words(const label_map& marks, pod_rules& rules) {
    constexpr std::string_view prefix = "rackfit/";
    for (const auto& [key, value] : marks) {
        if (key.starts_with(prefix) &&
            !is_one_of(key.substr(prefix.size()), {"managed", "size", "spares", "movable", "cost",
                                                   "borrow", "order", "node", "rank"}))
            refuse(rules, text(excerpt(key),
                               " is none of rackfit/size, spares, movable, cost and borrow"));
    }
}

/// The controller has added a clause for the node to each term of the pod's affinity, and
/// tolerations. Those are no rules of the job's. The pod has the node from then on, bound or not.
inline void undo_steering(const std::string& node, kubernetes_pod& pod) {
    const node_clause steering{std::string{node_name_key}, node_clause::test::in, {node}};
    std::erase_if(pod.rules.filter.any, [&](node_term& term) {
        if (term.empty() || term.back() != steering) return false;
        term.pop_back();
        if (pod.node.empty()) pod.node = node;
        return term.empty();
    });
    std::erase_if(pod.rules.tolerations,
                  [](const toleration& each) { return each.key == kept_taint; });
}

/// Does nothing to a pod that neither waits behind the gate nor has been let through it.
inline void read_managed(const field& spec, const label_map& marks, kubernetes_pod& pod) {
    std::vector<std::string> gates;
    for_each_element(member(spec, "schedulinggates"),
                     [&](const field& each) { gates.push_back(scalar(each, {"name"})); });
    const bool is_gated = std::erase(gates, scheduling_gate) > 0;
    if (!is_gated && !marks.contains("rackfit/order")) return;

    pod_rules& rules = pod.rules;
    refuse_unknown_words(marks, rules);
    rules.wanted.spares = read_count(marks, {"rackfit/spares"}, 0, rules).value_or(0);
    rules.wanted.borrow = read_switch(marks, "rackfit/borrow", rules);
    pod.managed = {.movable = read_switch(marks, "rackfit/movable", rules),
                   .cost = read_count(marks, {"rackfit/cost"}, 0, rules),
                   .has_other_gate = !gates.empty()};
    if (is_gated) return;
    pod.managed->rank = to_count(first_label(marks, {"rackfit/rank"}));
    undo_steering(first_label(marks, {"rackfit/node"}), pod);
}

}  // namespace rackfit::io::detail
