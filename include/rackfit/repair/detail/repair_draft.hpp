#pragma once

/// \file
/// A repair while it is being planned.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/repair/detail/damage/slice_damage.hpp>
#include <rackfit/repair/options.hpp>
#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/detail/resize.hpp>

namespace rackfit::detail {

struct slice_draft : slice_damage {
    std::uint32_t job = 0;  ///< Its place in `repair_draft::jobs`.
    std::optional<rung> mended{};
    bool tried_jointly = false;  ///< A move together with others of its role has failed.
};

struct job_draft {
    job_number number = 0;
    role_list roles{};  ///< As mended so far.
    std::uint32_t first_slice = 0;
    std::uint32_t slice_count = 0;
    bool evicted = false;
    bool is_proved = true;   ///< False if a search for room for it ran out of budget.
    bool must_stay = false;  ///< An earlier draft moved its misplaced slices in vain.
};

/// Places in `repair_draft::slices`, in the order in which they are served.
using slice_order = std::vector<std::uint32_t>;

/// The damaged jobs, and a view in which they have their new nodes. It is a value, so an
/// alternative is tried on a copy.
struct repair_draft {
    state_view view;
    job_reader* reader;
    seconds now;
    rung_set rungs;
    std::vector<job_draft> jobs{};      ///< In order of priority.
    std::vector<slice_draft> slices{};  ///< By job, role and slice.
    std::vector<job_number> evictions{};
    std::vector<basic_step<job_number>> steps{};
    std::vector<node_id> freed{};  ///< Sound nodes that the ladder has yet to offer.

    /// Jobs and numbers of bonds whose roles have failed to move together.
    std::set<std::pair<std::uint32_t, std::uint32_t>> tried_bonds{};

    [[nodiscard]] const tree& shape() const noexcept { return view.shape(); }
    [[nodiscard]] bool is_lost(node_id node) const { return detail::is_lost(view, node); }
    [[nodiscard]] std::int32_t priority_of(std::uint32_t job) const noexcept {
        return reader->terms(jobs[job].number).priority;
    }

    [[nodiscard]] placement& role_of(const slice_draft& slice) noexcept {
        return jobs[slice.job].roles[slice.role];
    }
    [[nodiscard]] const placement& role_of(const slice_draft& slice) const noexcept {
        return jobs[slice.job].roles[slice.role];
    }

    [[nodiscard]] std::span<node_id> ranks_of(const slice_draft& slice) noexcept {
        placement& role = role_of(slice);
        return std::span{role.nodes}.subspan(std::size_t{slice.slice} * role.request.slice,
                                             role.request.slice);
    }

    /// The domain of the slice level that has the slice's first rank. \pre It is not vacant.
    [[nodiscard]] domain_id rack_of(const slice_draft& slice) const noexcept {
        const placement& role = role_of(slice);
        return shape().domain_of(role.slice(slice.slice)[0], slice_level_of(shape(), role.request));
    }

    [[nodiscard]] std::span<const slice_draft> slices_of(std::uint32_t job) const noexcept {
        return std::span{slices}.subspan(jobs[job].first_slice, jobs[job].slice_count);
    }

    /// The damaged slices of a role, from its slice `first` up to but excluding `last`.
    [[nodiscard]] std::span<const slice_draft> slices_of(
        std::uint32_t job, std::uint32_t role, std::uint32_t first = 0,
        std::uint32_t last = max_nodes) const noexcept {
        const auto from = [&](std::uint32_t slice) {
            return std::ranges::lower_bound(
                slices_of(job), std::pair{role, slice}, {},
                [](const slice_draft& each) { return std::pair{each.role, each.slice}; });
        };
        return {from(first), from(last)};
    }

    [[nodiscard]] std::uint32_t place_of(const slice_draft& slice) const noexcept {
        return static_cast<std::uint32_t>(&slice - slices.data());
    }

    [[nodiscard]] bool is_open(const slice_draft& slice) const noexcept {
        return !slice.mended && !jobs[slice.job].evicted;
    }

    /// Whether an open slice must leave this node of its own, sound or not, as a stray or
    /// misplaced.
    [[nodiscard]] bool is_out_of_place(const slice_draft& slice, node_id node) const noexcept {
        return is_open(slice) &&
               (slice.misplaced ||
                (slice.strays > 0 && (!shape().nodes(*slice.home).contains(node) ||
                                      std::ranges::count(slice.refused, node) > 0)));
    }

    [[nodiscard]] bool can_run(std::uint32_t job) const noexcept {
        return !jobs[job].evicted &&
               std::ranges::all_of(slices_of(job),
                                   [](const slice_draft& each) { return each.mended.has_value(); });
    }

    /// Every slice is mended, and none by shrinking.
    [[nodiscard]] bool is_intact() const noexcept {
        return std::ranges::all_of(slices, [&](const slice_draft& each) {
            return !is_open(each) && each.mended != rung::shrink;
        });
    }

    /// A repair never takes another job's spares, even for a job that borrows.
    [[nodiscard]] access access_of(std::uint32_t job) const {
        access allowed = access_for(*reader, jobs[job].number, now);
        allowed.may_borrow = false;
        allowed.own = jobs[job].roles;
        return allowed;
    }

    /// In steps of a budget, roughly.
    [[nodiscard]] std::uint64_t copying_cost() const noexcept {
        std::uint64_t cost = shape().nodes().size() / word_bits + 100 * slices.size();
        for (const job_draft& job : jobs) {
            for (const placement& role : job.roles) cost += role.nodes.size();
        }
        return cost;
    }

    /// Enters a job, if it has any damage. It loses the spares that are down.
    void add_job(job_number number, const std::vector<slice_damage>& damage) {
        if (damage.empty()) return;
        for (const slice_damage& each : damage) slices.push_back({each, size32(jobs)});
        jobs.push_back(
            {number, reader->roles(number), size32(slices) - size32(damage), size32(damage)});
        for (placement& role : jobs.back().roles)
            release_spares(role, [&](node_id node) { return is_lost(node); });
    }

    void forget_attempts() noexcept {
        for (slice_draft& each : slices) each.tried_jointly = false;
        tried_bonds.clear();
    }

    /// Puts a rank on another node, or on none. `gpus` are those of a tenant.
    void replace(const slice_draft& slice, node_id& rank, node_id node, gpu_mask gpus = 0) {
        placement& role = role_of(slice);
        const auto number = static_cast<std::size_t>(&rank - role.nodes.data());
        view.set_rank(role, number, false);
        if (const node_id old = std::exchange(rank, node); !is_lost(old)) freed.push_back(old);
        if (node == no_node) return;
        for (placement& keeper : jobs[slice.job].roles) {
            const auto spare = std::ranges::find(keeper.spares, node);
            if (spare == keeper.spares.end()) continue;
            keeper.spares.erase(spare);
            view.set_claim(keeper, node_flag::spare, {&node, 1}, false);
        }
        if (!role.gpus.empty()) role.gpus[number] = gpus;
        view.set_rank(role, number, true);
    }

    /// Lets go of the role's spares that no slice is left to use.
    void release_idle_spares(const slice_draft& slice) {
        if (role_of(slice).spares.empty()) return;
        placement trimmed = role_of(slice);
        trim_spares(shape(), trimmed);
        release_spares(role_of(slice),
                       [&](node_id node) { return std::ranges::count(trimmed.spares, node) == 0; });
    }

    /// The roles that a job has in the view, unless a step has moved it.
    [[nodiscard]] const role_list& present_roles(job_number number) const {
        const auto damaged = std::ranges::find(jobs, number, &job_draft::number);
        return damaged != jobs.end() ? damaged->roles : reader->roles(number);
    }

    void take_out(const role_list& roles) {
        view.take_out(roles);
        std::ranges::copy(all_nodes(roles), std::back_inserter(freed));
    }

    void evict(job_number borrower) {
        evictions.push_back(borrower);
        take_out(present_roles(borrower));
        for (job_draft& job : jobs) job.evicted = job.evicted || job.number == borrower;
    }

private:
    template <std::predicate<node_id> IsReleased>
    void release_spares(placement& role, IsReleased is_released) {
        for (const node_id node : role.spares) {
            if (!is_released(node)) continue;
            view.set_claim(role, node_flag::spare, {&node, 1}, false);
            if (!is_lost(node)) freed.push_back(node);
        }
        drop_spares(role, is_released);
    }
};

}  // namespace rackfit::detail
