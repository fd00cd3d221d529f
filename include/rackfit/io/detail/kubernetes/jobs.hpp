#pragma once

/// \file
/// Joins pods into jobs, and gives their rules a meaning on the cluster.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/ranks.hpp>
#include <rackfit/io/detail/kubernetes/usage.hpp>
#include <rackfit/io/detail/sources/node_paths.hpp>

namespace rackfit::io::detail {

/// The level whose domains are the values of a label, found by the nodes and not by a name.
template <key JobId>
class level_finder {
public:
    /// The cluster must outlive it.
    explicit level_finder(const basic_cluster<JobId>& cluster) : cluster_{&cluster} {}

    /// The level's name, or empty. O(nodes × levels) for each new key.
    [[nodiscard]] const std::string& operator()(const std::string& key) {
        const auto [known, is_new] = names_.try_emplace(key);
        if (!is_new) return known->second;
        const tree& shape = cluster_->tree();
        const auto named = key == hostname_key ? shape.node_level()
                                               : shape.find_level(key.substr(key.rfind('/') + 1));
        std::vector<level_id> likely{named.value_or(shape.slice_level()), shape.slice_level()};
        likely.insert(likely.end(), shape.levels().begin(), shape.levels().end());
        const auto found = std::ranges::find_if(
            likely, [&](level_id level) { return key == hostname_key || is_level_of(key, level); });
        if (found != likely.end()) known->second = shape.name(*found);
        return known->second;
    }

private:
    [[nodiscard]] bool is_level_of(const std::string& key, level_id level) const {
        std::unordered_set<domain_id> seen;
        for (const std::string& tag : cluster_->tags(tag_key(key) + '=')) {
            if (is_no_label(tag.substr(tag.find('=') + 1))) continue;
            const auto domains =
                domains_touched(cluster_->tree(), cluster_->nodes_tagged(tag), level);
            if (domains.size() != 1 || !seen.insert(domains.front()).second) return false;
        }
        return !seen.empty();
    }

    const basic_cluster<JobId>* cluster_;
    std::map<std::string, std::string> names_;
};

template <key JobId>
class pod_job_maker {
public:
    /// The cluster has the facts about nodes. Both must outlive it. It adds each job's pods to
    /// `read.members`.
    pod_job_maker(const basic_cluster<JobId>& cluster, kubernetes_objects& read)
        : cluster_{&cluster},
          read_{&read},
          level_of_{cluster},
          taints_{cluster.tags(full_taint_prefix)} {
        for (const kubernetes_pod& pod : read.pods) {
            for (const std::string& peer : pod.rules.peers)
                groups_with_[text(pod.space, "/", peer)];
        }
        for (const kubernetes_pod& pod :
             groups_with_.empty() ? std::span<const kubernetes_pod>{} : read.pods) {
            for (const auto& [key, value] : pod.labels) {
                if (const auto found = groups_with_.find(text(pod.space, "/", key, "=", value));
                    found != groups_with_.end())
                    found->second.insert(pod.group);
            }
        }
    }

    [[nodiscard]] std::vector<job_draft> jobs() && {
        std::vector<pod_list> groups;
        std::unordered_map<std::string, std::size_t> position;
        for (const kubernetes_pod& pod : read_->pods) {
            const auto [known, is_new] = position.try_emplace(group_id(pod), groups.size());
            (is_new ? groups.emplace_back() : groups[known->second]).push_back(&pod);
        }
        std::vector<job_draft> all;
        for (pod_list& pods : groups) {
            std::ranges::sort(pods, {},
                              [](const kubernetes_pod* pod) { return std::pair{pod->rank, pod}; });
            const pod_list apart = take_waiting_apart(pods);
            all.push_back(job_of(pods, pods.front()->group));
            for (const kubernetes_pod* pod : apart) {
                if (!position.contains(text(pod->space, "/", pod->name)))
                    all.push_back(job_of({pod}, pod->name));
            }
        }
        return all;
    }

private:
    static bool waits(const kubernetes_pod* pod) { return pod->node.empty(); }

    /// A pod that waits beside running ones is a vacant rank if it must lie near them, or is the
    /// controller's to place. Otherwise it is in the queue by itself.
    static pod_list take_waiting_apart(pod_list& pods) {
        const auto stays = [](const kubernetes_pod* pod) {
            return !waits(pod) || pod->managed || pod->rules.wanted.slice != 1 ||
                   !pod->rules.wanted.within.empty();
        };
        if (std::ranges::all_of(pods, waits)) return {};
        pod_list apart;
        for (const kubernetes_pod* pod : std::exchange(pods, {}))
            (stays(pod) ? pods : apart).push_back(pod);
        return apart;
    }

    job_draft job_of(const pod_list& pods, const std::string& name) {
        const kubernetes_pod& first = *pods.front();
        job_draft job{.label = first.label,
                      .id = text(first.space, "/", name),
                      .terms = {.priority = first.priority, .owner = first.space},
                      .attributes = {{"namespace", first.space}, {"name", name}},
                      .submitted = first.created};
        for (const auto& [key, value] : first.labels)
            job.attributes.emplace_back("label", text(key, "=", value));
        if (const std::string& hindrance = read_->members[job.id].hindrance;
            std::ranges::all_of(pods, waits))
            job.waits_for = hindrance.empty() ? first.waits_for : hindrance;
        job.terms.movable = std::ranges::all_of(
            pods, [](const kubernetes_pod* pod) { return pod->managed && pod->managed->movable; });
        job.must_stay = !read_->members[job.id].pinned.empty();
        if (first.managed) job.terms.cost = first.managed->cost;

        std::vector<pod_list> roles;
        for (const kubernetes_pod* pod : pods) {
            const auto alike = std::find_if(
                roles.rbegin(), roles.rend(),
                [&](const pod_list& role) { return role.front()->rules == pod->rules; });
            (alike == roles.rend() ? roles.emplace_back() : *alike).push_back(pod);
            job.terms.priority = std::max(job.terms.priority, pod->priority);
            if (!job.waits_for) job.terms.start = std::max(job.terms.start, pod->start);
        }
        job.priority = job.terms.priority;
        std::string trouble;
        for (const pod_list& role : roles) job.roles.push_back(role_of(role, job, trouble));
        bond_roles(roles, job);
        add_group_rules(group_id(first), job, trouble);
        if (!trouble.empty()) job.pin(trouble);
        return job;
    }

    /// The name of the label's level. If it has none, that is the trouble and the name is empty.
    std::string level_named(const std::string& key, std::string& trouble) {
        if (!key.empty() && level_of_(key).empty() && trouble.empty())
            trouble = text("its topology label ", excerpt(key), " is no level");
        return key.empty() ? key : level_of_(key);
    }

    /// A node that lacks the label is in no domain of it.
    void add_levels(role_draft& role, std::string& trouble) {
        request& wanted = role.placed.request;
        for (const std::string& key : {wanted.within, wanted.slice_level}) {
            if (!key.empty() && key != hostname_key && !level_of_(key).empty())
                role.filter.all.push_back({tag_key(key), node_clause::test::exists});
        }
        if (!wanted.slice_level.empty() && level_of_(wanted.slice_level).empty()) wanted.slice = 1;
        wanted.within = level_named(wanted.within, trouble);
        wanted.slice_level = level_named(wanted.slice_level, trouble);
        for (group& each : wanted.groups) each.level = level_named(each.level, trouble);
        for (node_cap& each : wanted.nodes_per)
            each.name = level_of_(each.name).empty() ? tag_key(each.name) : level_of_(each.name);
        set_preferred(wanted, std::exchange(wanted.prefer_within, {}));

        const tree& shape = cluster_->tree();
        if (wanted.within == shape.name(shape.node_level()) && wanted.slice == 1) {
            wanted.slice = wanted.nodes;
            wanted.slice_level = std::exchange(wanted.within, {});
        }
        if (wanted.slice_level == shape.name(shape.slice_level()) || wanted.slice == 1)
            wanted.slice_level.clear();
    }

    /// A preference that cannot be said is dropped, which breaks nothing.
    void set_preferred(request& wanted, const std::string& key) {
        const tree& shape = cluster_->tree();
        const auto level = key.empty() ? std::nullopt : shape.find_level(level_of_(key));
        if (level && level != shape.node_level() && level > shape.find_level(wanted.within))
            wanted.prefer_within = shape.name(*level);
    }

    /// A slice that has no size is one Job of a JobSet.
    [[nodiscard]] std::uint32_t pods_in_a_job(const pod_list& pods) const {
        const kubernetes_pod& first = *pods.front();
        const auto job = read_->batch_jobs.find(text(first.space, "/", first.batch_job));
        if (job != read_->batch_jobs.end() && job->second.parallelism > 0)
            return job->second.parallelism;
        return static_cast<std::uint32_t>(std::ranges::count_if(
            pods, [&](const kubernetes_pod* pod) { return pod->rank[1] == first.rank[1]; }));
    }

    /// A job that lacks a pod would start again with more, so it cannot be moved as it is.
    void add_ranks(const pod_list& pods, role_draft& role, job_draft& job) {
        request& wanted = role.placed.request;
        if (wanted.slice == 0) wanted.slice = pods_in_a_job(pods);
        std::vector<std::string>& names = read_->members[job.id].roles.emplace_back();
        for (const kubernetes_pod* pod : by_given_rank(pods, wanted.ranks_per_step())) {
            names.push_back(pod == nullptr ? "" : pod->name);
            if (job.waits_for) continue;
            role.nodes.push_back(pod == nullptr ? "" : pod->node);
            if (role.nodes.back().empty()) job.must_stay = true;
        }
        wanted.nodes = rackfit::detail::size32(names);
    }

    role_draft role_of(const pod_list& pods, job_draft& job, std::string& trouble) {
        const kubernetes_pod& first = *pods.front();
        const pod_rules& rules = first.rules;
        role_draft role{
            .placed = {rules.wanted}, .filter = rules.filter, .gpu_type = rules.gpu_type};
        request& wanted = role.placed.request;
        add_ranks(pods, role, job);
        add_levels(role, trouble);
        if (wanted.nodes % wanted.slice != 0 && trouble.empty())
            trouble = text("the number of its pods, ", wanted.nodes,
                           ", is not a multiple of its slice size, ", wanted.slice);
        add_tolerations(rules.tolerations, wanted.selector);
        if (!first.nominated.empty()) wanted.selector.tolerates.push_back(nomination_of(first));
        for (const std::string& peer : rules.peers) {
            if (groups_with_.at(text(first.space, "/", peer)).size() > 1 && trouble.empty())
                trouble = "it has an affinity for other pods, or against them";
        }
        return role;
    }

    /// A taint is tolerated by its key, so other values and effects of that key are ruled out.
    void add_tolerations(const std::vector<toleration>& tolerations, selector& rule) const {
        std::set<std::string> keys;
        std::vector<std::pair<std::string, const std::string*>> others;
        for (const std::string& tag : taints_) {
            const std::size_t equals = tag.find('=');
            const std::size_t colon = tag.rfind(':');
            if (equals == std::string::npos || colon < equals) continue;
            const std::string key =
                tag.substr(full_taint_prefix.size(), equals - full_taint_prefix.size());
            const auto covers = [&](const toleration& each) {
                return (each.key.empty() || each.key == key) &&
                       (each.effect.empty() || each.effect == tag.substr(colon + 1)) &&
                       (!each.value || each.value == tag.substr(equals + 1, colon - equals - 1));
            };
            std::ranges::any_of(tolerations, covers) ? void(keys.insert(key))
                                                     : void(others.emplace_back(key, &tag));
        }
        rule.tolerates.assign(keys.begin(), keys.end());
        for (const auto& [key, tag] : others) {
            if (keys.contains(key)) rule.none_of.push_back(*tag);
        }
    }

    /// Roles of one pod-set group share a domain, and so do those of one pod set that we have had
    /// to tell apart.
    static void bond_roles(const std::vector<pod_list>& roles, job_draft& job) {
        std::map<std::pair<std::string, std::string>, std::vector<request*>> together;
        for (std::size_t at = 0; at < roles.size(); ++at) {
            const pod_rules& rules = roles[at].front()->rules;
            request& wanted = job.roles[at].placed.request;
            if (!wanted.within.empty())
                together[{rules.podset_group.empty() ? rules.role : rules.podset_group,
                          wanted.within}]
                    .push_back(&wanted);
        }
        std::uint32_t number = 0;
        for (const auto& [name, requests] : together) {
            ++number;
            for (request* each : requests.size() > 1 ? requests : std::vector<request*>{})
                each->bonds.push_back({number, each->within, 1});
        }
    }

    void add_group_rules(const std::string& name, job_draft& job, std::string& trouble) {
        const auto found = read_->groups.find(name);
        if (found == read_->groups.end()) return;
        if (trouble.empty()) trouble = found->second.unsupported;
        const std::string level = level_named(found->second.within, trouble);
        for (role_draft& role : job.roles) {
            if (!level.empty()) role.placed.request.bonds.push_back({0, level, 1});
            set_preferred(role.placed.request, found->second.prefer_within);
        }
    }

    const basic_cluster<JobId>* cluster_;
    kubernetes_objects* read_;
    level_finder<JobId> level_of_;
    std::vector<std::string> taints_;
    std::map<std::string, std::set<std::string>> groups_with_;  // By "NAMESPACE/key=value".
};

}  // namespace rackfit::io::detail
