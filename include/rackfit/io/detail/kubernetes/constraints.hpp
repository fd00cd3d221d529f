#pragma once

/// \file
/// Where a pod may run: its selector, affinity and tolerations, and the topology that it asks for.

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/kubernetes/workload.hpp>

namespace rackfit::io::detail {

inline constexpr std::string_view hostname_key = "kubernetes.io/hostname";

/// The keys are kept as they are, since Kubernetes tells their cases apart.
[[nodiscard]] inline label_map read_labels(const field& labels) {
    label_map read;
    if (is_given(labels))
        labels.for_each_member([&](const std::string& key, const field& value) {
            read.emplace(trim(key), scalar(value));
        });
    return read;
}

/// The value of the first of these keys that there is.
[[nodiscard]] inline std::string first_label(const label_map& labels,
                                             std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        if (const auto found = labels.find(key); found != labels.end() && !found->second.empty())
            return found->second;
    }
    return {};
}

inline void refuse(pod_rules& rules, std::string_view reason) {
    if (rules.wanted.selector.unsupported.empty()) rules.wanted.selector.unsupported = reason;
}

[[nodiscard]] inline node_term read_node_term(const field& term) {
    using test = node_clause::test;
    constexpr std::array<std::string_view, 6> operators{"in",           "notin", "exists",
                                                        "doesnotexist", "gt",    "lt"};
    node_term clauses;
    for (const std::string_view list : {"matchexpressions", "matchfields"}) {
        for_each_element(member(term, list), [&](const field& each) {
            const std::string word = required_scalar(each, "operator");
            const auto* const found = std::ranges::find(operators, lower_case(word));
            if (found == operators.end())
                each.fail(excerpt(word), " is not an operator of a node selector");
            node_clause& clause =
                clauses.emplace_back(node_clause{tag_key(required_scalar(each, "key")),
                                                 static_cast<test>(found - operators.begin())});
            if (clause.kind == test::exists || clause.kind == test::absent) return;
            clause.values = scalars(member(each, "values"));
            if (clause.values.empty()) each.fail("the key 'values' is missing");
        });
    }
    return clauses;
}

[[nodiscard]] inline std::vector<node_term> read_node_terms(const field& selector) {
    std::vector<node_term> terms;
    for_each_element(member(selector, "nodeselectorterms"),
                     [&](const field& term) { terms.push_back(read_node_term(term)); });
    return terms;
}

inline void read_node_affinity(const field& affinity, pod_rules& rules) {
    rules.filter.any =
        read_node_terms(member(affinity, "requiredduringschedulingignoredduringexecution"));
    std::map<std::string, std::int32_t> points;
    for_each_element(member(affinity, "preferredduringschedulingignoredduringexecution"),
                     [&](const field& each) {
                         const node_term term = read_node_term(member(each, "preference"));
                         if (term.size() != 1 || term[0].kind > node_clause::test::not_in) return;
                         const auto weight = static_cast<std::int32_t>(
                             std::min(to_count(scalar(each, {"weight"})).value_or(0), 100U));
                         for (const std::string& value : term[0].values)
                             points[text(term[0].key, "=", value)] +=
                                 term[0].is_negated() ? -weight : weight;
                     });
    for (const auto& [tag, weight] : points) rules.wanted.prefer.push_back({tag, weight});
}

/// The required terms of a pod's anti-affinity. A selector of namespaces is taken to select all.
[[nodiscard]] inline std::vector<repelled_pods> read_repelled(const field& spec,
                                                              const std::string& space) {
    const field affinity = member(spec, "affinity");
    const field against = member(affinity, "podantiaffinity");
    std::vector<repelled_pods> all;
    for_each_element(
        member(against, "requiredduringschedulingignoredduringexecution"), [&](const field& term) {
            const field selector = member(term, "labelselector");
            if (!is_given(selector)) return;
            repelled_pods& added = all.emplace_back(
                repelled_pods{required_scalar(term, "topologykey"), read_node_term(selector),
                              scalars(member(term, "namespaces"))});
            for (const auto& [key, value] : read_labels(member(selector, "matchlabels")))
                added.selector.push_back({key, node_clause::test::in, {value}});
            if (added.spaces.empty()) added.spaces = {space};
            if (is_given(member(term, "namespaceselector"))) added.spaces.clear();
        });
    return all;
}

/// A label that the pod has, and that a term of pod affinity asks of the pods that it means.
[[nodiscard]] inline std::optional<std::string> own_label_in(const field& term,
                                                             const label_map& labels) {
    const field selector = member(term, "labelselector");
    label_map asked = read_labels(member(selector, "matchlabels"));
    for (const node_clause& each : read_node_term(selector)) {
        if (each.kind == node_clause::test::in && each.values.size() == 1)
            asked.emplace(each.key, each.values[0]);
    }
    const auto is_own = [&](const auto& each) {
        return first_label(labels, {each.first}) == each.second;
    };
    if (asked.empty() || !std::ranges::all_of(asked, is_own) ||
        is_given(member(term, "namespaces")) || is_given(member(term, "namespaceselector")))
        return std::nullopt;
    return text(asked.begin()->first, "=", asked.begin()->second);
}

/// Affinity for a job's own pods keeps it in one domain, and the opposite keeps them apart.
inline void read_pod_affinity(const field& affinity, bool is_anti, const label_map& labels,
                              pod_rules& rules) {
    for_each_element(
        member(affinity, "requiredduringschedulingignoredduringexecution"), [&](const field& term) {
            const std::string key = required_scalar(term, "topologykey");
            const auto peer = own_label_in(term, labels);
            if (!peer || (!is_anti && !rules.wanted.within.empty() && rules.wanted.within != key)) {
                refuse(rules, "it has an affinity for other pods, or against them");
                return;
            }
            rules.peers.push_back(*peer);
            if (is_anti) {
                rules.wanted.nodes_per.push_back({key, 1});
            } else {
                rules.wanted.within = key;
                rules.podset_group = *peer;
            }
        });
}

/// One that lasts only for a time does not let a job stay.
inline void read_tolerations(const field& spec, pod_rules& rules) {
    for_each_element(member(spec, "tolerations"), [&](const field& each) {
        if (is_given(member(each, "tolerationseconds"))) return;
        const bool is_any = is_word(scalar(each, {"operator"}), "exists");
        rules.tolerations.push_back({scalar(each, {"key"}),
                                     is_any ? std::nullopt : std::optional{scalar(each, {"value"})},
                                     scalar(each, {"effect"})});
    });
}

/// The number in the first of these labels or annotations that the pod has. A pod that has anything
/// else there is refused.
[[nodiscard]] inline std::optional<std::uint32_t> read_count(
    const label_map& marks, std::initializer_list<std::string_view> keys, std::uint32_t least,
    pod_rules& rules) {
    for (const std::string_view key : keys) {
        const auto found = marks.find(key);
        if (found == marks.end()) continue;
        if (const auto count = to_count(trim(found->second)); count >= least) return count;
        refuse(rules,
               text(key, " is ", excerpt(found->second), ", not a whole number from ", least));
    }
    return std::nullopt;
}

/// Kueue's layers of slices come widest first.
inline void read_slice_layers(const std::string& list, pod_rules& rules) {
    const auto read = guarded([&] {
        const json layers = parse_json(list);
        std::vector<group> all;
        for_each_element(field{layers}, [&](const field& each) {
            all.insert(all.begin(), {required_scalar(each, "topology"),
                                     to_count(scalar(each, {"size"})).value_or(0)});
        });
        return all;
    });
    if (!read || read->empty() || std::ranges::count(*read, 0U, &group::nodes) > 0) {
        refuse(rules, "its layers of slices cannot be read");
        return;
    }
    rules.wanted.slice_level = read->front().level;
    rules.wanted.slice = read->front().nodes;
    rules.wanted.groups.assign(read->begin() + 1, read->end());
}

/// A slice that has a level and no size is left at 0, for one Job of a JobSet.
inline void read_topology_request(const label_map& marks, pod_rules& rules) {
    const auto kueue = [&](std::string_view name) {
        return first_label(marks, {text("kueue.x-k8s.io/podset-", name)});
    };
    request& wanted = rules.wanted;
    wanted.within = first_label(marks, {"kueue.x-k8s.io/podset-required-topology",
                                        "kai.scheduler/topology-required-placement"});
    wanted.prefer_within = first_label(marks, {"kueue.x-k8s.io/podset-preferred-topology",
                                               "kai.scheduler/topology-preferred-placement"});
    rules.podset_group = kueue("required-topology").empty() ? wanted.within : kueue("group-name");
    wanted.slice_level = kueue("slice-required-topology");
    wanted.slice = read_count(marks, {"kueue.x-k8s.io/podset-slice-size"}, 1, rules)
                       .value_or(wanted.slice_level.empty() ? 1 : 0);
    if (const std::string layers = kueue("slice-required-topology-constraints"); !layers.empty())
        read_slice_layers(layers, rules);
}

/// `marks` are the pod's labels and annotations.
[[nodiscard]] inline pod_rules read_pod_rules(const field& spec, const label_map& marks,
                                              const label_map& labels) {
    pod_rules rules;
    read_topology_request(marks, rules);
    // Kueue adds the domain that it has chosen to the selector, which is then no rule of the job's.
    const label_map selector = read_labels(member(spec, "nodeselector"));
    const bool asks_kueue = std::ranges::any_of(marks, [](const auto& each) {
        return each.first.starts_with("kueue.x-k8s.io/podset-") && contains(each.first, "topology");
    });
    const bool has_node = !scalar(spec, {"nodename"}).empty() || selector.contains(hostname_key);
    const bool is_assigned = marks.contains("kueue.x-k8s.io/tas") || (asks_kueue && has_node);
    for (const auto& [key, value] : selector) {
        if (is_assigned && (key == hostname_key || key == rules.wanted.within ||
                            key == rules.wanted.prefer_within || key == rules.wanted.slice_level))
            continue;
        rules.filter.all.push_back({tag_key(key), node_clause::test::in, {value}});
    }
    const field affinity = member(spec, "affinity");
    read_node_affinity(member(affinity, "nodeaffinity"), rules);
    read_pod_affinity(member(affinity, "podaffinity"), false, labels, rules);
    read_pod_affinity(member(affinity, "podantiaffinity"), true, labels, rules);
    read_tolerations(spec, rules);
    for_each_element(member(spec, "topologyspreadconstraints"), [&](const field& each) {
        if (!is_word(scalar(each, {"whenunsatisfiable"}), "scheduleanyway"))
            refuse(rules, "it has a topology spread constraint");
    });
    return rules;
}

/// The PodGroup of Kubernetes, KAI or Volcano, or Grove's PodGang.
[[nodiscard]] inline group_rules read_group_rules(const field& spec) {
    group_rules rules{scalar(spec, {"topologyconstraint", "requiredtopologylevel"}),
                      scalar(spec, {"topologyconstraint", "preferredtopologylevel"})};
    rules.within += scalar(spec, {"topologyconstraint", "packconstraint", "required"});
    rules.prefer_within += scalar(spec, {"topologyconstraint", "packconstraint", "preferred"});
    const field constraints = member(spec, "schedulingconstraints");
    for_each_element(member(constraints, "topology"),
                     [&](const field& each) { rules.within = scalar(each, {"key"}); });
    rules.size = to_count(scalar(spec, {"minmember"}) +
                          scalar(spec, {"schedulingpolicy", "gang", "mincount"}))
                     .value_or(0);
    for_each_element(member(spec, "podgroups"), [&](const field& each) {
        rules.size += std::min(to_count(scalar(each, {"minreplicas"})).value_or(0), max_nodes);
    });
    const field tiers = member(spec, "networktopology");
    if (is_given(tiers) && !is_word(scalar(tiers, {"mode"}), "soft"))
        rules.unsupported = "its group asks for a tier of Volcano's";
    for (const std::string_view list :
         {"subgroups", "podgroups", "topologyconstraintgroupconfigs", "subgrouppolicy"}) {
        for_each_element(member(spec, list), [&](const field& each) {
            if (is_given(member(each, "topologyconstraint")) ||
                is_given(member(each, "networktopology")))
                rules.unsupported = "a part of its group has a topology constraint of its own";
        });
    }
    return rules;
}

}  // namespace rackfit::io::detail
