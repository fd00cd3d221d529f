#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/model/detail/resize.hpp>
#include <rackfit/repair/detail/overlay.hpp>
#include <rackfit/repair/options.hpp>

namespace rackfit::detail {

/// A damaged slice in a draft.
struct wound : diagnosis {
    std::uint32_t patient = 0;
    std::uint32_t role = 0;
    std::optional<rung> mended{};

    /// It has been offered a move together with others of its role, to no avail.
    bool tried_jointly = false;
};

/// Numbers of wounds, in the order in which they are served.
using wound_order = std::vector<std::uint32_t>;

/// A repair in the making: the damaged jobs with their roles as mended so far, over an overlay of
/// the cluster. It is a value, so an alternative is tried on a copy.
template <indexed_occupancy Cluster>
struct draft {
    using job_type = typename Cluster::job_type;

    struct patient {
        const job_type* job = nullptr;
        role_list roles{};
        std::uint32_t first_wound = 0;
        std::uint32_t wound_count = 0;
        bool evicted = false;

        /// False if a search for room for it ran out of budget.
        bool is_proved = true;

        /// None of its slices may move, since an earlier draft moved misplaced ones in vain.
        bool is_anchored = false;
    };

    overlay<Cluster> nodes;
    rung_set rungs{};
    std::vector<patient> patients{};
    std::vector<wound> wounds{};  ///< By patient, role and slice.
    std::vector<const job_type*> evictions{};
    std::vector<basic_step<typename Cluster::job_id>> steps{};

    /// Patients and numbers of bonds whose roles have been offered a move together, to no avail.
    std::set<std::pair<std::uint32_t, std::uint32_t>> tried_bonds{};

    [[nodiscard]] const Cluster& state() const noexcept { return nodes.state(); }
    [[nodiscard]] const tree& shape() const noexcept { return state().tree(); }

    [[nodiscard]] const job_type& job_of(const wound& hurt) const noexcept {
        return *patients[hurt.patient].job;
    }

    [[nodiscard]] placement& role_of(const wound& hurt) noexcept {
        return patients[hurt.patient].roles[hurt.role];
    }

    [[nodiscard]] const placement& role_of(const wound& hurt) const noexcept {
        return patients[hurt.patient].roles[hurt.role];
    }

    [[nodiscard]] std::span<node_id> ranks_of(const wound& hurt) noexcept {
        placement& role = role_of(hurt);
        return std::span{role.nodes}.subspan(std::size_t{hurt.slice} * role.request.slice,
                                             role.request.slice);
    }

    /// The domain of the slice level that has the slice's first rank. \pre It is not vacant.
    [[nodiscard]] domain_id rack_of(const wound& hurt) const noexcept {
        const placement& role = role_of(hurt);
        return shape().domain_of(role.slice(hurt.slice)[0], slice_level_of(shape(), role.request));
    }

    [[nodiscard]] std::span<const wound> wounds_of(const patient& sick) const noexcept {
        return std::span{wounds}.subspan(sick.first_wound, sick.wound_count);
    }

    /// The wounds of the same role as `hurt`, from slice `first` up to but excluding `last`.
    [[nodiscard]] std::span<wound> wounds_beside(const wound& hurt, std::uint32_t first = 0,
                                                 std::uint32_t last = max_nodes) noexcept {
        const patient& sick = patients[hurt.patient];
        const auto all = std::span{wounds}.subspan(sick.first_wound, sick.wound_count);
        const auto from = [&](std::uint32_t slice) {
            return std::ranges::lower_bound(
                all, std::pair{hurt.role, slice}, {},
                [](const wound& each) { return std::pair{each.role, each.slice}; });
        };
        return {from(first), from(last)};
    }

    [[nodiscard]] bool is_open(const wound& hurt) const noexcept {
        return !hurt.mended && !patients[hurt.patient].evicted;
    }

    /// Whether the node is one that a slice of the patient's must leave, as a stray or misplaced.
    [[nodiscard]] bool is_out_of_place(const patient& sick, node_id node) const noexcept {
        return std::ranges::any_of(wounds_of(sick), [&](const wound& each) {
            return is_open(each) && (each.misplaced || each.strays > 0) &&
                   (each.misplaced || !shape().nodes(*each.home).contains(node)) &&
                   std::ranges::count(role_of(each).slice(each.slice), node) > 0;
        });
    }

    [[nodiscard]] bool can_run(const patient& sick) const noexcept {
        return !sick.evicted && std::ranges::all_of(wounds_of(sick), [](const wound& each) {
            return each.mended.has_value();
        });
    }

    /// In steps of a budget, roughly.
    [[nodiscard]] std::uint64_t copying_cost() const noexcept {
        std::uint64_t steps = shape().nodes().size() / word_bits + 100 * wounds.size();
        for (const patient& sick : patients) steps += sick.job->size();
        return steps;
    }

    /// Enters a job with its slices that have lost a rank or, if `thorough`, are damaged in any
    /// way. It loses the spares that are down.
    void admit(const job_type& job, bool thorough) {
        const std::uint32_t number = size32(patients);
        const std::uint32_t first = size32(wounds);
        const auto enter = [&](std::uint32_t role, const diagnosis& each) {
            wounds.push_back({each, number, role});
        };
        if (thorough) for_each_damaged(nodes.nodes(), job.roles, enter);
        for (std::uint32_t role = 0; !thorough && role < job.roles.size(); ++role) {
            for_each_bereaved(nodes.nodes(), job.roles[role],
                              [&](const diagnosis& each) { enter(role, each); });
        }
        if (wounds.size() == first) return;
        patients.push_back({&job, job.roles, first, size32(wounds) - first});
        for (placement& role : patients.back().roles) {
            const auto is_lost = [&](node_id node) { return nodes.nodes().is_lost(node); };
            drop_spares(role, is_lost);
        }
    }

    void forget_attempts() noexcept {
        for (wound& each : wounds) each.tried_jointly = false;
        tried_bonds.clear();
    }

    /// Puts a rank on another node, or on none. A tenant's role must name its new GPUs already.
    void replace(const wound& hurt, node_id& rank, node_id node) {
        nodes.give_up(job_of(hurt), rank);
        rank = node;
        if (node == no_node) return;
        for (placement& role : patients[hurt.patient].roles) {
            const auto spare = std::ranges::find(role.spares, node);
            if (spare == role.spares.end()) continue;
            role.spares.erase(spare);
            if (&role == &role_of(hurt)) return;  // No other job could have had it.
        }
        nodes.take(job_of(hurt), role_of(hurt), node);
    }

    /// Lets go of the role's spares that no slice is left to use.
    void release_idle_spares(const wound& hurt) {
        placement& role = role_of(hurt);
        const auto before = role.spares;
        trim_spares(shape(), role);
        auto kept = role.spares.begin();
        for (const node_id node : before) {
            if (kept != role.spares.end() && *kept == node) {
                ++kept;
            } else {
                nodes.give_up(job_of(hurt), node);
            }
        }
    }

    void evict(const job_type& borrower) {
        evictions.push_back(&borrower);
        const auto sick = std::ranges::find(patients, &borrower, &patient::job);
        if (sick != patients.end()) sick->evicted = true;
        for (const placement& role : sick != patients.end() ? sick->roles : borrower.roles) {
            for_each_node(role, [&](node_id node) { nodes.give_up(borrower, node); });
        }
    }
};

}  // namespace rackfit::detail
