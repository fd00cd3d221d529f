#pragma once

/// \file
/// A host's policy behind one interface, so that the searches are compiled once for all policies.
/// Each call does a pass of its own, so no inner loop makes a virtual call.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <rackfit/core/detail/insider.hpp>
#include <rackfit/rules/count_rules.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>
#include <rackfit/rules/detail/portion/portion_choice.hpp>
#include <rackfit/rules/host_policy.hpp>

namespace rackfit::detail {

/// Whether a policy is asked about only a `leaf_sample` of those that could hold a job.
template <class Policy>
inline constexpr bool samples_leaves = false;

/// For each number of usable nodes, the next so many leaves from a start, going round; and the
/// first empty leaf. By default, all.
struct leaf_sample {
    std::uint32_t size = unlimited;
    std::uint32_t start = 0;  ///< A place among the leaves.
};

template <class Policy>
[[nodiscard]] leaf_sample sample_for(const Policy& policy, const tree& shape) noexcept {
    if constexpr (samples_leaves<Policy>) return insider::score_of(policy).sample(shape);
    return {};
}

/// The nodes that a role may use in each domain above the nodes, by number.
using domain_counts = const std::uint32_t*;

class policy_reader {
public:
    const bool has_filter;
    const bool scores_nodes;
    const bool scores_domains;  ///< Otherwise it is best fit.

    [[nodiscard]] bool has_scores() const noexcept { return scores_nodes || scores_domains; }

    /// Drops the nodes that the role may not be given.
    virtual void filter(std::optional<job_number> job, const request& role,
                        node_set& nodes) const = 0;

    [[nodiscard]] virtual std::int64_t score(node_id node) const = 0;

    /// Sorts domains of one level, the most preferred first.
    virtual void sort(const tree& shape, domain_counts free, level_id level,
                      std::span<domain_id> domains) const = 0;

    /// The best-scored leaf that has `amount` free, or the root.
    [[nodiscard]] virtual domain_id best_leaf(const tree& shape, domain_counts free,
                                              std::uint32_t amount) const = 0;

    /// The best of the nodes for a portion, if one has room.
    [[nodiscard]] virtual std::optional<portion_slot> best_slot(
        const portion& wanted, std::span<const portion_candidate> nodes) const = 0;

    /// Nothing if the host's answer is out of range.
    [[nodiscard]] virtual std::optional<std::int64_t> cost(job_number job,
                                                           disruption how) const = 0;

protected:
    constexpr policy_reader(bool filters, bool of_nodes, bool of_domains) noexcept
        : has_filter{filters}, scores_nodes{of_nodes}, scores_domains{of_domains} {}
    ~policy_reader() = default;
};

/// A `planning_policy` as a whole `host_policy`.
template <class Policy>
[[nodiscard]] auto as_host_policy(const Policy& given) {
    using callable = std::decay_t<Policy>;
    if constexpr (is_host_policy<Policy>) {
        return given;
    } else if constexpr (placement_policy<callable>) {
        return host_policy<any_node, equal_nodes, callable>{.domain_score = given};
    } else if constexpr (portion_policy<callable>) {
        return host_policy<any_node, equal_nodes, best_fit, const Policy&>{.portion_score = given};
    } else {
        return host_policy<any_node, equal_nodes, best_fit, tightest_portion, const Policy&>{
            .cost = given};
    }
}

template <class Policy>
inline constexpr bool filters_nodes =
    !std::same_as<decltype(as_host_policy(std::declval<const Policy&>()).filter), any_node>;

template <key JobId, class Policy>
class policy_adaptor;

template <key JobId, class Filter, class NodeScore, class DomainScore, class PortionScore,
          class Cost>
class policy_adaptor<JobId, host_policy<Filter, NodeScore, DomainScore, PortionScore, Cost>> final
    : public policy_reader {
    static_assert(node_filter<Filter, JobId>,
                  "filter: it must take (const job_id*, const request&, node_id), and give a bool");
    static_assert(node_score<NodeScore>, "node_score: it must take a node_id, and give an integer");
    static_assert(placement_policy<DomainScore>,
                  "domain_score: it must take a candidate, and give an ordered value");
    static_assert(portion_policy<PortionScore>,
                  "portion_score: it must take a portion_candidate, and give an ordered value");
    static_assert(disruption_cost<Cost, JobId>,
                  "cost: it must take (const basic_job&, disruption), and give an integer");

public:
    using policy_type = host_policy<Filter, NodeScore, DomainScore, PortionScore, Cost>;

    /// `jobs` has the running jobs by number, if any is to be asked about. It must outlive this.
    explicit policy_adaptor(policy_type policy, const job_list<JobId>* jobs = nullptr)
        : policy_reader{!std::same_as<Filter, any_node>, !std::same_as<NodeScore, equal_nodes>,
                        !std::same_as<DomainScore, best_fit>},
          policy_{std::move(policy)},
          jobs_{jobs} {}

    void filter(std::optional<job_number> job, const request& role,
                node_set& nodes) const override {
        const JobId* const id = job ? &jobs_->id(*job) : nullptr;
        nodes.erase_if([&](node_id node) { return !policy_.filter(id, role, node); });
    }

    [[nodiscard]] std::int64_t score(node_id node) const override {
        return static_cast<std::int64_t>(policy_.node_score(node));
    }

    void sort(const tree& shape, domain_counts free, level_id level,
              std::span<domain_id> domains) const override {
        small_vector<std::pair<domain_score, domain_id>, 16> scores;
        for (const domain_id domain : domains)
            scores.emplace_back(score(shape, free, level, domain), domain);
        std::sort(scores.begin(), scores.end());
        for (std::size_t at = 0; at < domains.size(); ++at) domains[at] = scores[at].second;
    }

    [[nodiscard]] domain_id best_leaf(const tree& shape, domain_counts free,
                                      std::uint32_t amount) const override {
        const level_id level = shape.leaf_level();
        const domain_range leaves = shape.leaves();
        const leaf_sample sample = sample_for(policy_.domain_score, shape);

        domain_id best = tree::root;
        std::optional<domain_score> least;
        const auto consider = [&](domain_id leaf) {
            auto next = score(shape, free, level, leaf);
            if (least && !(next < *least) && (best < leaf || *least < next)) return;
            least.emplace(std::move(next));
            best = leaf;
        };
        std::array<std::uint32_t, word_bits> scored{};  // The last counts all that are roomier.
        bool lacks_empty = sample.start > 0;
        for (std::uint32_t at = 0; at < leaves.size(); ++at) {
            if (lacks_empty && free[leaves.first() + at] == shape.largest_domain(level)) {
                consider(leaves[at]);
                lacks_empty = false;
            }
            const std::uint32_t place = sample.start + at;
            const domain_id leaf = leaves[place < leaves.size() ? place : place - leaves.size()];
            const std::uint32_t room = free[to_index(leaf)];
            if (room >= amount && scored[std::min(room - amount, word_bits - 1)]++ < sample.size)
                consider(leaf);
        }
        return best;
    }

    [[nodiscard]] std::optional<portion_slot> best_slot(
        const portion& wanted, std::span<const portion_candidate> nodes) const override {
        return choose_slot(wanted, nodes, [&](const portion_candidate& each) {
            return std::pair{policy_.portion_score(each), score(each.node)};
        });
    }

    [[nodiscard]] std::optional<std::int64_t> cost(job_number job, disruption how) const override {
        const auto asked = policy_.cost(jobs_->peek(job), how);
        if (std::cmp_less(asked, 0) || std::cmp_greater(asked, max_cost)) return std::nullopt;
        return static_cast<std::int64_t>(asked);
    }

private:
    using domain_score =
        std::remove_cvref_t<std::invoke_result_t<const DomainScore&, const candidate&>>;

    [[nodiscard]] domain_score score(const tree& shape, domain_counts free, level_id level,
                                     domain_id domain) const {
        return policy_.domain_score(
            candidate{domain, level, free[to_index(domain)], shape.nodes(domain).size()});
    }

    policy_type policy_;
    const job_list<JobId>* jobs_;
};

/// The adaptor for any `planning_policy` on a state.
template <class Policy, occupancy State>
using policy_adaptor_for =
    policy_adaptor<job_id_t<State>, decltype(as_host_policy(std::declval<const Policy&>()))>;

}  // namespace rackfit::detail
