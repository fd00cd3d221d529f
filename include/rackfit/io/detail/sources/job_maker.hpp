#pragma once

/// \file
/// The jobs of all the sources, as those of a snapshot and a queue.

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/jobs.hpp>
#include <rackfit/io/detail/slurm/job_rules.hpp>
#include <rackfit/io/detail/sources/node_facts.hpp>
#include <rackfit/io/detail/sources/shares.hpp>
#include <rackfit/io/state.hpp>

namespace rackfit::io::detail {

/// That of the job that stands for whatever runs and is not listed.
template <saved_id JobId>
[[nodiscard]] JobId unlisted_work_id() {
    if constexpr (std::integral<JobId>) {
        return 0;
    } else {
        return "allocated";
    }
}

template <saved_id JobId>
class job_maker {
public:
    /// The cluster has the facts about nodes. The arguments must outlive it.
    job_maker(const basic_cluster<JobId>& cluster, findings& found, const fact_maker& reports,
              node_finder& finder)
        : cluster_{&cluster},
          found_{&found},
          reports_{&reports},
          finder_{&finder},
          selectors_{cluster} {}

    /// Adds the jobs and the capacities to the snapshot, and returns the queue. `saved` is the
    /// state of the cluster.
    std::vector<basic_queued_job<JobId>> add_to(basic_snapshot<JobId>& seen,
                                                const basic_state<JobId>& saved) && {
        read_capacities(seen.capacities);
        std::vector<job_draft> jobs =
            drafts(saved.slurm_blocks, read_site_rules(field{saved.job_rules}));
        share_settler shares{*cluster_, seen.capacities};
        shares.settle(jobs);
        std::vector<basic_queued_job<JobId>> queue;
        const auto place_in_queue = [](const job_draft& job) {
            return job.waits_for ? std::pair{-job.priority, job.submitted}
                                 : std::pair<std::int64_t, std::int64_t>{};
        };
        for (const std::size_t at : order_by(jobs, place_in_queue)) {
            job_draft& job = jobs[at];
            complete(job);
            const auto id = id_of(job);
            if (!job.waits_for) {
                seen.jobs.push_back(running(*id, job));
            } else if (id) {
                queue.push_back({*id, gang_of(job), job.terms, *job.waits_for});
            }
        }
        const node_set kept = keep_hidden_jobs(shares, saved.observed, seen);
        add_unlisted_work(shares, kept, seen);
        if (seen.lists_every_job) seen.facts["jobs"].tags = std::move(selectors_).tags();
        return queue;
    }

private:
    [[nodiscard]] const tree& shape() const noexcept { return cluster_->tree(); }

    /// Nothing for a waiting job that has no number, as a part of an array may not.
    [[nodiscard]] static std::optional<JobId> id_of(const job_draft& job) {
        if constexpr (std::integral<JobId>) {
            JobId id{};
            std::from_chars(job.id.data(), job.id.data() + job.id.size(), id);
            if (text(id) == job.id) return id;
            if (!job.waits_for) reject(job.label, ": ", excerpt(job.id), " is not a job number");
            return std::nullopt;
        } else {
            return job.id;
        }
    }

    void read_capacities(std::map<node_id, node_capacity>& capacities) const {
        for (const node_id node : shape().nodes()) {
            const node_summary& said = reports_->at(node);
            node_capacity has = cluster_->capacity(node);
            has.gpus = std::min(said.gpus.value_or(has.gpus), max_gpus);
            if (said.cpu > 0) has.cpu = said.cpu;
            if (said.memory > 0) has.memory = said.memory;
            if (has != cluster_->capacity(node))
                capacities.emplace_hint(capacities.end(), node, std::move(has));
        }
    }

    /// False if the job runs, and none of its nodes is known.
    bool find_nodes(job_draft& job, bool may_repeat) const {
        bool is_cut = false;
        for (role_draft& role : job.roles) {
            for (const std::string& name : role.avoid) {
                if (const auto node = cluster_->topology().find_node(name))
                    role.placed.request.avoid.push_back(*node);
            }
            if (job.waits_for) continue;
            std::vector<node_id> ranks = finder_->find(role.nodes);
            is_cut = is_cut || ranks.size() < role.nodes.size();
            std::unordered_set<node_id> seen;
            std::erase_if(ranks,
                          [&](node_id node) { return !may_repeat && !seen.insert(node).second; });
            role.placed.nodes = {ranks.begin(), ranks.end()};
            role.placed.request.nodes = rackfit::detail::size32(ranks);
        }
        std::erase_if(job.roles,
                      [](const role_draft& role) { return role.placed.request.nodes == 0; });
        if (is_cut) job.pin("the topology lacks some of its nodes");
        return !job.roles.empty();
    }

    /// A job that two sources list is taken from the one that says more.
    [[nodiscard]] std::vector<job_draft> drafts(bool slurm_blocks,
                                                const std::vector<site_rule>& rules) const {
        std::vector<job_draft> all;
        std::unordered_set<std::string> ids;
        const auto is_poorer = [](const slurm_job& job) {
            return !job.shape.segment + !job.draft.terms.start + job.partitions.empty();
        };
        std::set<std::string> lacking;
        for (const std::size_t at : order_by(found_->slurm_jobs, is_poorer)) {
            slurm_job& job = found_->slurm_jobs[at];
            if (!ids.insert(job.draft.id).second || !find_nodes(job.draft, false)) continue;
            add_segments(shape(), job, slurm_blocks);
            if (const std::string key = apply_site_rules(rules, job.draft);
                !key.empty() && lacking.insert(key).second)
                found_->warn(
                    job.draft.label, "a site's rule tests the ", key,
                    ", which this listing lacks, so the jobs that it might pin stay pinned");
            add_slurm_rules(*cluster_, slurm_blocks, job);
            all.push_back(std::move(job.draft));
        }
        for (job_draft& job : pod_job_maker{*cluster_, found_->kubernetes}.jobs()) {
            if (!ids.insert(job.id).second || !find_nodes(job, true)) continue;
            apply_site_rules(rules, job);
            all.push_back(std::move(job));
        }
        return all;
    }

    void add_gpu_clauses(role_draft& role) {
        const auto add = [&](std::string_view key, node_clause::test kind,
                             const std::string& value) {
            if (selectors_.knows(std::string{key}))
                role.filter.all.push_back({std::string{key}, kind, {value}});
        };
        request& wanted = role.placed.request;
        if (!role.gpu_type.empty()) add(gpu_type_key, node_clause::test::in, role.gpu_type);
        if (!wanted.portion && role.gpus_needed > 0)
            add(gpu_count_key, node_clause::test::greater, text(role.gpus_needed - 1));
        if (role.needs_no_gpu && !cluster_->tags(text(taint_prefix, no_accelerator)).empty())
            wanted.selector.tolerates.emplace_back(no_accelerator);
    }

    /// A running job that selects by what no node is known to have would be taken for damaged.
    void drop_unknown_clauses(job_draft& job, node_filter& filter) {
        const auto is_unknown = [&](const node_clause& each) {
            const bool is_known = each.is_negated() || selectors_.knows(each.key);
            if (!is_known)
                job.pin(text("it selects nodes by ", excerpt(each.key), ", which no source gives"));
            return !is_known;
        };
        std::erase_if(filter.all, is_unknown);
        const auto cannot_be_met = [&](const node_term& term) {
            return std::ranges::any_of(term, [&](const node_clause& each) {
                return !each.is_negated() && !selectors_.knows(each.key);
            });
        };
        if (filter.any.empty() || !std::ranges::all_of(filter.any, cannot_be_met)) return;
        std::erase_if(filter.any.front(), is_unknown);
        filter.any.clear();
    }

    void complete(job_draft& job) {
        for (role_draft& role : job.roles) {
            request& wanted = role.placed.request;
            add_gpu_clauses(role);
            if (!job.waits_for) drop_unknown_clauses(job, role.filter);
            selectors_.add(role.filter, wanted.selector);
            if (shape().hierarchy().disconnected && job.roles.size() > 1)
                wanted.bonds.push_back({0, shape().name(level_id{0}), 1});
            if (const auto valid =
                    rackfit::detail::resolve(rackfit::detail::state_adaptor{*cluster_}, wanted);
                !valid) {
                wanted = {.nodes = wanted.nodes,
                          .duration = wanted.duration,
                          .selector = wanted.selector,
                          .portion = wanted.portion};
                job.pin(text("its rules cannot be kept: ", valid.error().message()));
            }
        }
        const auto is_pinned = [](const role_draft& role) {
            return !role.placed.request.selector.unsupported.empty();
        };
        if (job.must_stay || std::ranges::any_of(job.roles, is_pinned)) job.terms.movable = false;
    }

    static basic_job<JobId> running(const JobId& id, job_draft& job) {
        basic_job<JobId> made{.id = id, .terms = job.terms};
        for (role_draft& role : job.roles) made.roles.push_back(std::move(role.placed));
        return made;
    }

    /// A gang has one limit for all its roles, so a bond among some of them binds them all.
    [[nodiscard]] gang gang_of(job_draft& job) const {
        gang wanted;
        for (role_draft& role : job.roles) {
            for (const bond& each : std::exchange(role.placed.request.bonds, {})) {
                if (shape().find_level(each.level) > shape().find_level(wanted.within))
                    wanted.within = each.level;
            }
            wanted.roles.push_back(std::move(role.placed.request));
        }
        if (const auto valid = requests_of(shape(), wanted); !valid)
            return {{{.selector = {.unsupported = text("its rules cannot be kept: ",
                                                       valid.error().message())}}}};
        return wanted;
    }

    /// A job that the listing lacks, while all its nodes are busy with no job that it has, may only
    /// be hidden by a filter. So it stays, with what we have set, but no plan may count on it.
    /// Returns the nodes of those jobs.
    node_set keep_hidden_jobs(const share_settler<JobId>& shares,
                              const basic_observations<JobId>& observed,
                              basic_snapshot<JobId>& seen) const {
        node_set kept{shape().nodes()};
        if (!seen.lists_every_job) return kept;
        const auto is_hidden = [&](const placement& role) {
            return !role.request.portion && std::ranges::all_of(role.nodes, [&](node_id node) {
                return node != no_node && reports_->at(node).condition.busy &&
                       !shares.is_used(node);
            });
        };
        std::unordered_set<JobId> listed{unlisted_work_id<JobId>()};
        for (const auto& job : seen.jobs) listed.insert(job.id);
        for (const auto& job : cluster_->jobs()) {
            const auto last = observed.jobs.find(job.id);
            if (last == observed.jobs.end() || listed.contains(job.id) ||
                found_->slurm_jobs_without_nodes.contains(text(job.id)) ||
                last->second.requests.size() != job.roles.size() ||
                !std::ranges::all_of(job.roles, is_hidden))
                continue;
            auto& same =
                seen.jobs.emplace_back(basic_job<JobId>{job.id, job.roles, last->second.terms});
            same.terms.movable = false;
            for (std::size_t at = 0; at < job.roles.size(); ++at) {
                request& wanted = same.roles[at].request = last->second.requests[at];
                wanted.nodes = job.roles[at].request.nodes;
                wanted.selector.unsupported =
                    "the last listing lacks it, though its nodes are busy";
            }
            kept.insert(all_nodes(job.roles));
        }
        return kept;
    }

    /// The GPUs in use on a node with tenants that none of those accounts for.
    [[nodiscard]] std::uint32_t unlisted_gpus(const share_settler<JobId>& shares,
                                              node_id node) const {
        const std::uint32_t left = shares.gpus_left(node).value_or(0);
        if (shares.has_seat(node)) return left;
        return std::min(left, rackfit::detail::excess(reports_->at(node).gpus_used,
                                                      shares.capacity(node).gpus - left));
    }

    /// One pinned job stands for it, with a role for each number of GPUs, where 0 is the whole
    /// node.
    void add_unlisted_work(const share_settler<JobId>& shares, const node_set& kept,
                           basic_snapshot<JobId>& seen) const {
        std::map<std::uint32_t, placement> roles;
        for (const node_id node : shape().nodes()) {
            const bool is_known = shares.is_used(node) || kept.contains(node) ||
                                  (!seen.lists_every_job && cluster_->is(node, node_flag::running));
            if (!is_known && reports_->at(node).condition.busy) roles[0].nodes.push_back(node);
            if (const std::uint32_t gpus = unlisted_gpus(shares, node); gpus > 0)
                roles[gpus].nodes.push_back(node);
        }
        basic_job<JobId> job{.id = unlisted_work_id<JobId>()};
        for (auto& [gpus, role] : roles) {
            role.request = {.nodes = rackfit::detail::size32(role.nodes),
                            .selector = {.unsupported = "it stands for work that is not listed"}};
            if (shape().hierarchy().disconnected)
                role.request.at_most = {{shape().name(level_id{0}), max_nodes}};
            if (gpus > 0) role.request.portion = portion{gpus};
            job.roles.push_back(std::move(role));
        }
        if (!job.roles.empty()) seen.jobs.push_back(std::move(job));
    }

    const basic_cluster<JobId>* cluster_;
    findings* found_;
    const fact_maker* reports_;
    node_finder* finder_;
    selector_maker<JobId> selectors_;
};

}  // namespace rackfit::io::detail
