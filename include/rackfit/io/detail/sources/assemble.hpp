#pragma once

/// \file
/// Makes one cluster of all that the sources have said.

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/io/detail/kubernetes/labels.hpp>
#include <rackfit/io/detail/kubernetes/objects.hpp>
#include <rackfit/io/detail/nvidia/nvidia_smi.hpp>
#include <rackfit/io/detail/slurm/switches.hpp>
#include <rackfit/rules/check.hpp>

namespace rackfit::io::detail {

/// The nodes of Slurm's reports, in whatever domains they name themselves.
[[nodiscard]] inline topology topology_of_reports(const std::string& source, findings& found) {
    std::size_t depth = 1;
    for (const node_report& report : found.nodes) depth = std::max(depth, report.path.size());
    std::vector<node_path> paths;
    std::unordered_map<std::string_view, std::size_t> position;
    for (const node_report& report : found.nodes) {
        for (const std::string& name : report.names) {
            const auto [known, is_new] = position.try_emplace(name, paths.size());
            if (is_new) paths.emplace_back();
            if (!is_new && report.path.empty()) continue;
            node_path& path = paths[known->second] = node_path(depth - report.path.size());
            path.insert(path.end(), report.path.begin(), report.path.end());
            path.emplace_back(name);
        }
    }
    return build_from_paths(tier_hierarchy(depth - 1), paths, source, found);
}

/// A whole topology comes first, then Kubernetes' labels, then the GPUs' word, then Slurm's nodes.
/// Labels that say nothing yield to the GPUs.
[[nodiscard]] inline topology choose_topology(const std::string& source, findings& found) {
    if (found.shape) return *found.shape;
    if (!found.labelled.empty()) {
        const std::size_t warned = found.warnings.size();
        topology labelled = label_reader{source, found}.read();
        const tree& shape = labelled.tree();
        const auto is_unknown = [&](domain_id rack) { return shape.is_unknown(rack); };
        if (found.fabric.empty() || !std::ranges::all_of(shape.leaves(), is_unknown))
            return labelled;
        found.warnings.resize(warned);
    }
    if (!found.fabric.empty()) return topology_of_fabric(source, found);
    if (!found.nodes.empty()) return topology_of_reports(source, found);
    const bool has_more =
        !found.jobs.empty() || !found.pods.empty() || !found.kueue_topologies.empty();
    reject(source, ":1: it lists no nodes",
           has_more ? ": read it together with a topology or a list of nodes" : "");
}

/// Finds nodes by name, and remembers those that the topology lacks.
class node_finder {
public:
    explicit node_finder(topology named) : named_{std::move(named)} {}

    /// The names must outlive this.
    [[nodiscard]] std::vector<node_id> find(const std::vector<std::string>& names) {
        std::vector<node_id> nodes;
        for (const std::string& name : names) {
            if (const auto node = named_.find_node(name)) {
                nodes.push_back(*node);
            } else if (seen_.insert(name).second) {
                missing_.push_back(name);
            }
        }
        return nodes;
    }

    [[nodiscard]] const std::vector<std::string_view>& missing() const noexcept { return missing_; }

private:
    topology named_;
    std::unordered_set<std::string_view> seen_;
    std::vector<std::string_view> missing_;
};

/// The placement of a job that runs on these nodes. It keeps its shape only if it has all its
/// nodes. Slurm lists them by name, so where that breaks its segments they are put in the tree's
/// order.
[[nodiscard]] inline placement placement_of(const tree& shape, const job_report& job,
                                            const std::vector<node_id>& nodes, findings& found) {
    slurm_request asked = job.shape;
    asked.nodes = rackfit::detail::size32(nodes);
    if (nodes.size() < job.nodes.size() || !asked.segment) {
        asked = {.nodes = asked.nodes, .exclusive_topo = asked.exclusive_topo};
    }
    const auto wanted = to_request(shape, asked);
    if (!wanted) found.warn(job.label, "the job's shape is ignored: ", wanted.error().message());
    placement placed{wanted ? *wanted : request{.nodes = asked.nodes}};
    placed.request.duration = job.duration;
    for (const node_id node : nodes) placed.nodes.push_back(node);
    if (placed.request.slice > 1 && !check(shape, placed)) std::ranges::sort(placed.nodes);
    return placed;
}

/// Adds the reports of nodes and jobs to a cluster.
template <class JobId>
class assembler {
public:
    assembler(basic_cluster<JobId>& cluster, const std::string& source, findings& found)
        : cluster_{&cluster}, source_{&source}, found_{&found}, finder_{cluster.topology()} {}

    void run() && {
        add_jobs_of_pods(*found_);
        // Where jobs share a node it goes to the largest, whose shape matters most.
        const auto largest_first = [](const job_report& job) { return -std::ssize(job.nodes); };
        for (const std::size_t at : order_by(found_->jobs, largest_first))
            add_job(found_->jobs[at]);
        for (const node_report& report : found_->nodes) add_conditions(report);
        add_unnamed_work();
        add_hold("reserved", std::move(reserved_));
        std::erase_if(blocked_, [&](node_id node) { return !cluster_->is_free(node); });
        add_hold("blocked", std::move(blocked_));
        warn("the topology lacks these nodes, which are left out: ", finder_.missing());
        warn("these jobs share nodes with others, and keep only the rest: ", sharers_);
    }

private:
    void warn(std::string_view what, const std::vector<std::string_view>& names) const {
        if (!names.empty()) found_->warn(*source_, what, some_of(names));
    }

    [[nodiscard]] static JobId id_of(const job_report& job) {
        if constexpr (std::integral<JobId>) {
            JobId id{};
            std::from_chars(job.id.data(), job.id.data() + job.id.size(), id);
            if (text(id) != job.id)
                reject(job.label, ": ", excerpt(job.id), " is not a job number");
            return id;
        } else {
            return job.id;
        }
    }

    [[nodiscard]] bool is_taken(node_id node) const {
        return cluster_->is(node, node_flag::running) || cluster_->is(node, node_flag::spare);
    }

    /// Drops repeats, and the nodes that a job has already. True if there were any of those.
    bool keep_untaken(std::vector<node_id>& nodes) const {
        std::unordered_set<node_id> seen;
        std::erase_if(nodes, [&](node_id node) { return !seen.insert(node).second; });
        return std::erase_if(nodes, [&](node_id node) { return is_taken(node); }) > 0;
    }

    void adopt(JobId id, placement placed, const std::string& owner, const std::string& label) {
        basic_job<JobId> job{.id = std::move(id), .terms = {.owner = owner}};
        job.roles.push_back(std::move(placed));
        if (const auto done = cluster_->adopt(job); !done) {
            reject(label, ": ", done.error().message());
        }
    }

    void add_job(const job_report& job) {
        JobId id = id_of(job);
        if (cluster_->find_job(id) != nullptr) return;
        std::vector<node_id> nodes = finder_.find(job.nodes);
        if (keep_untaken(nodes)) sharers_.push_back(job.id);
        if (nodes.empty()) return;
        adopt(std::move(id), placement_of(cluster_->tree(), job, nodes, *found_), job.owner,
              job.label);
    }

    void add_conditions(const node_report& report) {
        for (const node_id node : finder_.find(report.names)) {
            if (report.condition.down) cluster_->set_down(node).value();
            if (report.condition.cordoned) cluster_->set_cordoned(node).value();
            if (report.gpus) set_gpus(node, *report.gpus);
            if (report.condition.busy) busy_.push_back(node);
            if (report.condition.reserved) reserved_.push_back(node);
            if (report.condition.blocked) blocked_.push_back(node);
            for (const std::string& tag : report.tags) cluster_->set_tag(node, tag).value();
        }
    }

    /// A count that the cluster cannot take leaves the node as it was.
    void set_gpus(node_id node, std::uint32_t gpus) {
        node_capacity has = cluster_->capacity(node);
        if (std::exchange(has.gpus, gpus) == gpus) return;
        if (const auto done = cluster_->set_capacity(node, has); !done) {
            found_->warn(*source_, excerpt(cluster_->topology().label(node)), ": ",
                         done.error().message());
        }
    }

    /// One pinned job stands for whatever runs on the busy nodes that no known job has.
    void add_unnamed_work() {
        JobId id{};
        if constexpr (!std::integral<JobId>) id = "allocated";
        if (const auto* earlier = busy_.empty() ? nullptr : cluster_->find_job(id)) {
            rackfit::detail::for_each_node(earlier->roles.front(),
                                           [&](node_id node) { busy_.push_back(node); });
            cluster_->release(id);
        }
        keep_untaken(busy_);
        if (busy_.empty()) return;
        std::ranges::sort(busy_);
        adopt(std::move(id), placement_of(cluster_->tree(), {}, busy_, *found_), {}, *source_);
    }

    void add_hold(const std::string& name, std::vector<node_id> nodes) {
        std::erase_if(nodes, [&](node_id node) { return cluster_->is(node, node_flag::held); });
        if (nodes.empty()) return;
        if (const hold* earlier = cluster_->find_hold(name)) {
            nodes.insert(nodes.end(), earlier->nodes.begin(), earlier->nodes.end());
            cluster_->release_hold(name);
        }
        cluster_->add_hold({name, std::move(nodes)}).value();
    }

    basic_cluster<JobId>* cluster_;
    const std::string* source_;
    findings* found_;
    node_finder finder_;
    std::vector<node_id> busy_, reserved_, blocked_;
    std::vector<std::string_view> sharers_;
};

}  // namespace rackfit::io::detail
