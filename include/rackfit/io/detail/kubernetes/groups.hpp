#pragma once

/// \file
/// Which pods belong together, whether they all exist, and which others they keep away. This is
/// settled on all the pods, before those that take no accelerator are set aside.

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/ranks.hpp>
#include <rackfit/io/detail/kubernetes/volumes.hpp>

namespace rackfit::io::detail {

/// What is known of the size of a group.
class group_census {
public:
    void add(const kubernetes_pod& pod) {
        ++(pod.has_succeeded ? succeeded_ : present_);
        stated_ = std::max(stated_, pod.group_size);
        needs_size_ = needs_size_ || (pod.is_gang && pod.managed);
        has_other_gate_ = has_other_gate_ || (pod.managed && pod.managed->has_other_gate);
    }

    void add(const batch_job& job) {
        ++jobs_[job.replicated_job];
        ++all_jobs_;
        of_jobs_ += job.active;
        is_suspended_ = is_suspended_ || (job.is_suspended && job.active > 0);
        expect_jobs(job.replicated_job, job.replicas);
        global_jobs_ = std::max(global_jobs_, job.global_replicas);
    }

    void add(const group_rules& rules) { stated_ = std::max(stated_, rules.size); }

    /// A JobSet itself knows which Jobs wait for others, so its word replaces their labels' total.
    /// \pre Its Jobs have been added.
    void add(const std::map<std::string, std::uint32_t>& job_set) {
        global_jobs_ = 0;
        for (const auto& [name, replicas] : job_set) expect_jobs(name, replicas);
    }

    [[nodiscard]] std::string hindrance() const {
        const auto lacks_jobs = [&](const auto& each) {
            return (jobs_.contains(each.first) ? jobs_.at(each.first) : 0) < each.second;
        };
        if (is_suspended_) return "its Job is suspended";
        if (has_other_gate_) return "it waits behind another scheduling gate";
        if (all_jobs_ < global_jobs_ || std::ranges::any_of(expected_jobs_, lacks_jobs))
            return "not all the Jobs of its JobSet exist";
        const std::uint64_t size =
            std::max<std::uint64_t>(of_jobs_, rackfit::detail::excess(stated_, succeeded_));
        if (present_ < size) return text("not all of its ", size, " pods exist");
        return needs_size_ && stated_ == 0 && all_jobs_ == 0
                   ? "the number of its pods is not known: annotate them with rackfit/size"
                   : "";
    }

private:
    void expect_jobs(const std::string& name, std::uint32_t count) {
        expected_jobs_[name] = std::max(expected_jobs_[name], count);
    }

    std::uint32_t present_ = 0, succeeded_ = 0, stated_ = 0, all_jobs_ = 0, global_jobs_ = 0;
    std::uint64_t of_jobs_ = 0;
    std::map<std::string, std::uint32_t> jobs_, expected_jobs_;  // By replicated job.
    bool needs_size_ = false, has_other_gate_ = false, is_suspended_ = false;
};

/// A pod that stands alone may have the name of a group.
inline void keep_bare_pods_apart(std::vector<kubernetes_pod>& pods) {
    std::unordered_set<std::string> groups;
    for (const kubernetes_pod& pod : pods) {
        if (!pod.is_bare) groups.insert(group_id(pod));
    }
    for (kubernetes_pod& pod : pods) {
        if (pod.is_bare && groups.contains(group_id(pod))) pod.group += " (pod)";
    }
}

/// The controller's pods are replaced while they terminate, so those are ranks no longer.
inline void set_ending_pods_apart(kubernetes_objects& read) {
    for (kubernetes_pod& pod : read.pods) {
        if (!pod.managed || !pod.is_ending || pod.has_succeeded) continue;
        read.members[group_id(pod)].ending.push_back(pod.name);
        pod.group += " (ending)";
        pod.group_size = 0;
        pod.managed.reset();
        pod.rules = {.wanted = {.borrow = pod.rules.wanted.borrow,
                                .selector = {.unsupported = "it is terminating"}}};
    }
}

inline void find_hindrances(kubernetes_objects& read) {
    std::unordered_map<std::string, group_census> groups;
    for (const kubernetes_pod& pod : read.pods) groups[group_id(pod)].add(pod);
    for (const auto& [name, job] : read.batch_jobs) groups[job.group].add(job);
    for (const auto& [name, jobs] : read.job_sets) groups[name].add(jobs);
    for (const auto& [name, rules] : read.groups) groups[name].add(rules);
    for (const auto& [id, census] : groups) {
        if (std::string cause = census.hindrance(); !cause.empty())
            read.members[id].hindrance = std::move(cause);
    }
}

[[nodiscard]] inline bool is_repelled(const kubernetes_pod& pod, const repelled_pods& term) {
    const auto holds = [&](const node_clause& clause) {
        const auto label = pod.labels.find(clause.key);
        const bool has =
            label != pod.labels.end() &&
            (clause.values.empty() || std::ranges::count(clause.values, label->second) > 0);
        return has != clause.is_negated();
    };
    return (term.spaces.empty() || std::ranges::count(term.spaces, pod.space) > 0) &&
           std::ranges::all_of(term.selector, holds);
}

/// The anti-affinity of a pod that has a node binds the pods of other groups too. O(pods) for each
/// term of each group.
inline void apply_anti_affinity(kubernetes_objects& read) {
    std::unordered_map<std::string_view, const label_map*> labels_of;
    for (const kubernetes_node& node : read.nodes) labels_of[node.name] = &node.labels;
    std::map<std::string, std::vector<std::pair<repelled_pods, std::set<std::string>>>> by_group;
    for (const kubernetes_pod& pod : read.pods) {
        if (pod.repels.empty() || !labels_of.contains(pod.node)) continue;
        auto& terms = by_group[group_id(pod)];
        for (const repelled_pods& term : pod.repels) {
            const std::string domain = first_label(*labels_of[pod.node], {lower_case(term.key)});
            if (domain.empty()) continue;
            const auto known =
                std::ranges::find_if(terms, [&](const auto& each) { return each.first == term; });
            (known == terms.end() ? terms.emplace_back(term, std::set<std::string>{}) : *known)
                .second.insert(domain);
        }
    }
    for (const auto& [id, terms] : by_group) {
        for (const auto& [term, domains] : terms) {
            const node_clause bar{
                tag_key(term.key), node_clause::test::not_in, {domains.begin(), domains.end()}};
            for (kubernetes_pod& pod : read.pods) {
                if (is_repelled(pod, term) && group_id(pod) != id)
                    pod.rules.filter.all.push_back(bar);
            }
        }
    }
}

inline void drop_succeeded_pods(kubernetes_objects& read) {
    std::map<std::pair<std::string, std::string>, std::vector<kubernetes_pod*>> roles;
    for (kubernetes_pod& pod : read.pods) {
        if (pod.managed) roles[{group_id(pod), pod.rules.role}].push_back(&pod);
    }
    for (auto& [name, role] : roles) {
        if (std::ranges::any_of(role, &kubernetes_pod::has_succeeded))
            rank_among_succeeded(read, std::move(role));
    }
    std::erase_if(read.pods, [](const kubernetes_pod& pod) { return pod.has_succeeded; });
}

inline void settle_groups(kubernetes_objects& read) {
    keep_bare_pods_apart(read.pods);
    set_ending_pods_apart(read);
    find_hindrances(read);
    drop_succeeded_pods(read);
    apply_anti_affinity(read);
    apply_volumes(read);
}

/// Those that have pods.
[[nodiscard]] inline std::vector<pod_group> take_pod_groups(kubernetes_objects& read) {
    std::vector<pod_group> all;
    for (auto& [id, group] : read.members) {
        group.id = id;
        if (!group.roles.empty() || !group.others.empty() || !group.ending.empty())
            all.push_back(std::move(group));
    }
    return all;
}

}  // namespace rackfit::io::detail
