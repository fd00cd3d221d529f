#pragma once

/// \file
/// The reports of nodes as a snapshot. A node that they do not show to be fit for work is tainted,
/// and the taint's name is the cause.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <rackfit/io/detail/sources/findings.hpp>
#include <rackfit/operate/snapshot.hpp>

namespace rackfit::io::detail {

/// These tags are given only where nodes differ in them.
inline constexpr std::string_view gpu_count_key = "rackfit/gpus";
inline constexpr std::string_view gpu_type_key = "rackfit/gpu-type";

inline constexpr std::string_view no_accelerator = "no-accelerator";

/// Finds nodes by name, and remembers those that the topology lacks.
class node_finder {
public:
    explicit node_finder(topology named) : named_{std::move(named)} {}

    /// `no_node` for "", and nothing for a node that is missing.
    [[nodiscard]] std::optional<node_id> find(const std::string& name) {
        const auto node = name.empty() ? no_node : named_.find_node(name);
        if (!node && seen_.insert(name).second) missing_.push_back(name);
        return node;
    }

    [[nodiscard]] std::vector<node_id> find(const std::vector<std::string>& names) {
        std::vector<node_id> nodes;
        for (const std::string& name : names) {
            if (const auto node = find(name)) nodes.push_back(*node);
        }
        return nodes;
    }

    [[nodiscard]] const std::vector<std::string>& missing() const noexcept { return missing_; }

private:
    topology named_;
    std::unordered_set<std::string> seen_;
    std::vector<std::string> missing_;
};

/// What the reports say of one node.
struct node_summary {
    node_condition condition{};
    bool is_listed = false;
    bool lists_partitions = false;
    bool has_partition = false;
    bool has_open_partition = false;
    std::optional<std::uint32_t> gpus{};
    const std::string* gpu_type = nullptr;
    std::uint32_t gpus_used = 0;
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
};

class fact_maker {
public:
    /// The arguments must outlive it.
    fact_maker(const tree& shape, const findings& found, node_finder& finder)
        : nodes(shape.nodes().size()), shape_{&shape}, found_{&found}, finder_{&finder} {
        for (const node_report& report : found.nodes) add(report);
        add_partitions();
        add_accelerators();
        add_fabric();
        add_reservations();
        if (!facts.contains(std::string{states_subject})) return;
        taint_where(states_subject, "unlisted", [&](node_id node) { return !at(node).is_listed; });
        std::vector<node_id> reserved = where([&](node_id node) {
            return at(node).condition.reserved && !in_reservation_.contains(node);
        });
        if (!reserved.empty())
            about(states_subject).holds.push_back({"reserved", std::move(reserved)});
    }

    template <std::predicate<node_id> Test>
    [[nodiscard]] std::vector<node_id> where(Test test) const {
        std::vector<node_id> some;
        std::ranges::copy_if(shape_->nodes(), std::back_inserter(some), test);
        return some;
    }

    [[nodiscard]] const node_summary& at(node_id node) const { return nodes[to_index(node)]; }

    std::map<std::string, node_facts> facts;
    std::vector<node_summary> nodes;

private:
    node_facts& about(std::string_view subject) { return facts[std::string{subject}]; }

    /// A tag has one subject, which gives all its nodes.
    void tag(std::string_view subject, const std::string& name, const std::vector<node_id>& some) {
        about(subject);
        if (some.empty()) return;
        std::vector<node_id>& all =
            about(subjects_.try_emplace(name, subject).first->second).tags[name];
        all.insert(all.end(), some.begin(), some.end());
    }

    template <std::predicate<node_id> Test>
    void taint_where(std::string_view subject, std::string_view name, Test test) {
        tag(subject, text(taint_prefix, name), where(test));
    }

    void add(const node_report& report) {
        const std::vector<node_id> some = finder_->find(report.names);
        node_facts& said = about(report.subject);
        if (report.condition.down) said.down.insert(said.down.end(), some.begin(), some.end());
        if (report.condition.cordoned)
            said.cordoned.insert(said.cordoned.end(), some.begin(), some.end());
        if (report.condition.cordoned && report.has_foreign_reason)
            said.cordoned_by_others.insert(said.cordoned_by_others.end(), some.begin(), some.end());
        for (const std::string& name : report.tags) tag(report.subject, name, some);
        for (const std::string& name : report.partitions)
            tag("partitions", "partition=" + name, some);
        for (const std::string& name : report.features) tag("features", "feature=" + name, some);
        const bool is_open = std::ranges::any_of(report.partitions, [&](const std::string& name) {
            const auto known = found_->partition_is_up.find(name);
            return known == found_->partition_is_up.end() || known->second;
        });
        for (const node_id node : some) summarise(report, is_open, nodes[to_index(node)]);
    }

    static void summarise(const node_report& report, bool is_open, node_summary& node) {
        for (const auto flag :
             {&node_condition::busy, &node_condition::reserved, &node_condition::blocked})
            node.condition.*flag = node.condition.*flag || report.condition.*flag;
        node.is_listed = node.is_listed || report.subject == states_subject;
        node.lists_partitions = node.lists_partitions || report.lists_partitions;
        node.has_partition = node.has_partition || !report.partitions.empty();
        node.has_open_partition = node.has_open_partition || is_open;
        node.gpus = std::max(node.gpus, report.gpus);
        if (!report.gpu_type.empty()) node.gpu_type = &report.gpu_type;
        node.gpus_used = std::max(node.gpus_used, report.gpus_used);
        node.cpu = std::max(node.cpu, report.cpu);
        node.memory = std::max(node.memory, report.memory);
    }

    void add_partitions() {
        if (std::ranges::none_of(nodes, &node_summary::has_partition)) return;
        taint_where("partitions", "in-no-partition", [&](node_id node) {
            return at(node).lists_partitions && !at(node).has_partition;
        });
        // A node that a listing leaves out is still in the partition of the job that runs on it.
        for (const slurm_job& job : found_->slurm_jobs) {
            std::vector<node_id> own = finder_->find(job.draft.roles.front().nodes);
            std::erase_if(own, [&](node_id node) {
                return at(node).has_partition || job.partitions.empty();
            });
            tag("partitions", "partition=" + job.partitions, own);
        }
        if (found_->partition_is_up.empty()) return;
        taint_where("partition states", "partition-not-up", [&](node_id node) {
            return at(node).has_partition && !at(node).has_open_partition;
        });
    }

    /// The nodes that have a few GPUs less than most in their rack. Half as many is another model.
    template <std::invocable<node_id> Count>
    [[nodiscard]] std::vector<node_id> short_of_gpus(Count gpus_of) const {
        std::vector<node_id> few;
        for (const domain_id rack : shape_->domains(shape_->rack_level())) {
            std::map<std::uint32_t, std::uint32_t> nodes_by_count;
            for (const node_id node : shape_->nodes(rack)) ++nodes_by_count[gpus_of(node)];
            nodes_by_count.erase(0);
            std::pair<std::uint32_t, std::uint32_t> usual;
            for (const auto& [gpus, count] : nodes_by_count) usual = std::max(usual, {count, gpus});
            std::ranges::copy_if(shape_->nodes(rack), std::back_inserter(few), [&](node_id node) {
                return gpus_of(node) < usual.second && 2 * gpus_of(node) > usual.second;
            });
        }
        return few;
    }

    void add_accelerators() {
        constexpr std::string_view subject = "accelerators";
        std::map<std::string, std::vector<node_id>> counts;
        std::map<std::string, std::vector<node_id>> types;
        for (const node_id node : where([&](node_id each) { return at(each).gpus > 0U; })) {
            counts[text(gpu_count_key, "=", *at(node).gpus)].push_back(node);
            types[text(gpu_type_key, "=", at(node).gpu_type == nullptr ? "" : *at(node).gpu_type)]
                .push_back(node);
        }
        if (counts.empty()) return;
        taint_where(subject, no_accelerator, [&](node_id node) { return at(node).gpus == 0U; });
        tag(subject, text(taint_prefix, "lost-gpu"),
            short_of_gpus([&](node_id node) { return at(node).gpus.value_or(0); }));
        for (const auto* kinds : {&counts, &types}) {
            if (kinds->size() == 1) continue;
            for (const auto& [name, some] : *kinds) tag(subject, name, some);
        }
    }

    /// A host that shows no clique where others do has not joined the fabric, unless it says so.
    void add_fabric() {
        if (found_->fabric.empty()) return;
        const bool has_cliques = std::ranges::any_of(
            found_->fabric, [](const fabric_node& each) { return each.member_of.has_value(); });
        std::vector<std::uint32_t> answered(nodes.size());
        for (const fabric_node& host : found_->fabric) {
            const auto node = finder_->find(host.name);
            if (!node || *node == no_node) continue;
            answered[to_index(*node)] = host.gpus;
            if (has_cliques && !host.member_of && !host.has_joined)
                tag("fabric", text(taint_prefix, "fabric-unjoined"), {*node});
        }
        tag("fabric", text(taint_prefix, "silent-gpu"),
            short_of_gpus([&](node_id node) { return answered[to_index(node)]; }));
    }

    void add_reservations() {
        if (!found_->reservations) return;
        about("reservations");
        const std::vector<reservation_report>& all = *found_->reservations;
        for (const std::size_t number :
             order_by(all, [](const reservation_report& each) { return !each.overrides_others; })) {
            const hold added{all[number].name, finder_->find(all[number].nodes),
                             all[number].during};
            tag("reservations", "reservation=" + added.name, added.nodes);
            about("reservations").holds.push_back(added);
            in_reservation_.insert(added.nodes.begin(), added.nodes.end());
        }
    }

    const tree* shape_;
    const findings* found_;
    node_finder* finder_;
    std::unordered_map<std::string, std::string_view> subjects_;
    std::unordered_set<node_id> in_reservation_;
};

}  // namespace rackfit::io::detail
