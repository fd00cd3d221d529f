#pragma once

/// \file
/// The rungs that mend a slice in its own rack. They look at that rack alone.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/repair_draft.hpp>
#include <rackfit/repair/detail/rungs/nodes_beside.hpp>
#include <rackfit/rules/detail/portion/best_slot.hpp>

namespace rackfit::detail {

/// Gathers replacements for one slice that has a home, rung by rung, until there are enough.
class replacements {
public:
    replacements(const repair_draft& draft, const slice_draft& slice)
        : draft_{&draft},
          slice_{&slice},
          home_{draft.shape().nodes(*slice.home)},
          others_{draft.view.without(roles())},
          usable_{usable_in(others_)},
          limits_{limits()} {
        const auto climbs_to = [&](rung next) {
            if (missing() == 0 || !draft.rungs.contains(next)) return false;
            last_rung = next;
            return true;
        };
        if (climbs_to(rung::spare)) add_own_spares();
        if (wanted().portion && climbs_to(rung::rack)) add_part_used_nodes();
        if (climbs_to(rung::rack)) add_idle_nodes();
        if (!wanted().borrow && climbs_to(rung::reclaim)) add_lent_nodes();
    }

    [[nodiscard]] std::uint32_t missing() const noexcept { return slice_->need() - size32(nodes); }

    node_list nodes;
    std::vector<gpu_mask> gpus;  ///< For each of them, if they are parts.
    std::vector<job_number> evicted;
    rung last_rung = rung::spare;

private:
    [[nodiscard]] const role_list& roles() const noexcept {
        return draft_->jobs[slice_->job].roles;
    }
    [[nodiscard]] const request& wanted() const noexcept { return roles()[slice_->role].request; }

    /// It has the job's own spares, if they are idle, but no node that a rank has whole.
    [[nodiscard]] node_set usable_in(const state_view& view) const {
        access allowed = draft_->access_of(slice_->job);
        allowed.reserve = true;
        node_set usable = availability{view, wanted(), allowed}.usable(home_);
        for (const placement& role : roles()) {
            if (!wanted().portion || !role.request.portion) usable.erase(role.nodes);
        }
        return usable;
    }

    [[nodiscard]] bool is_own_spare(node_id node) const {
        return std::ranges::any_of(roles(), [&](const placement& role) {
            return std::ranges::count(role.spares, node) > 0;
        });
    }

    [[nodiscard]] inner_limits limits() const {
        if (!has_inner_limit(draft_->shape(), wanted())) return {};
        role_list staying = roles();
        for (const slice_draft& each : draft_->slices_of(slice_->job)) {
            placement& role = staying[each.role];
            const auto is_leaving = [&](node_id node) {
                return draft_->is_out_of_place(each, node) ||
                       (&each == slice_ && draft_->is_lost(node));
            };
            std::ranges::replace_if(
                std::span{role.nodes}.subspan(std::size_t{each.slice} * role.request.slice,
                                              role.request.slice),
                is_leaving, no_node);
        }
        return {draft_->view.state(), staying, slice_->role};
    }

    /// Puts a missing rank on the node, or as many portions as fit. False if it takes none.
    bool add(node_id node) {
        const std::size_t before = nodes.size();
        std::uint32_t count = std::min(missing(), 1U);
        if (wanted().portion) {
            const auto had =
                static_cast<std::uint32_t>(std::ranges::count(roles()[slice_->role].nodes, node));
            count = ranks_that_fit(draft_->view.room(node), *wanted().portion,
                                   std::min(missing(), excess(max_ranks_per_node, had)));
        }
        for (; count > 0 && limits_.admit(node); --count) nodes.push_back(node);
        if (wanted().portion) {
            const assignment given =
                with_gpus(draft_->view, *wanted().portion, {nodes.begin() + before, nodes.end()});
            gpus.insert(gpus.end(), given.gpus.begin(), given.gpus.end());
        }
        return nodes.size() > before;
    }

    /// Those of the slice's own role first.
    void add_own_spares() {
        for (std::size_t step = 0; step < roles().size(); ++step) {
            for (const node_id node : roles()[(slice_->role + step) % roles().size()].spares) {
                if (home_.contains(node) && usable_.contains(node)) add(node);
            }
        }
    }

    void add_part_used_nodes() {
        node_set shared = draft_->view.part_used(home_);
        shared &= usable_;
        usable_ -= shared;
        while (missing() > 0) {
            const auto slot = best_slot(draft_->view, *wanted().portion, shared);
            if (!slot) return;
            add(slot->node);
            if (slice_->need() == 1 && !gpus.empty()) gpus.back() = slot->gpus;
            shared.erase(slot->node);
        }
    }

    /// The reserve goes first, since the failed node then counts against it. In a domain of several
    /// leaves, the leaf that lost a node comes before the others.
    void add_idle_nodes() {
        const auto ranks = draft_->role_of(*slice_).slice(slice_->slice);
        const auto lost = std::ranges::find_if(
            ranks, [&](node_id node) { return home_.contains(node) && draft_->is_lost(node); });
        const tree& shape = draft_->shape();
        const node_range near = lost == ranks.end() ? home_ : shape.nodes(shape.leaf_of(*lost));
        std::vector<node_id> idle = usable_.to_vector();
        std::erase_if(idle, [&](node_id node) { return is_own_spare(node); });
        const node_points points{others_.state(), wanted().prefer, home_};
        sort_by(idle, [&](node_id node) {
            return std::tuple{!near.contains(node), !others_.is(node, node_flag::reserve),
                              -points(node), others_.policy().score(node)};
        });
        for (const node_id node : idle) add(node);
    }

    /// A borrower may be evicted if it runs on a spare of this job, or on this rack's reserve. One
    /// that is enough by itself comes first, and then the least important and smallest.
    void add_lent_nodes() {
        const auto is_due = [&](node_id node) {
            return is_own_spare(node) || others_.is(node, node_flag::reserve);
        };
        job_reader& reader = *draft_->reader;
        std::map<job_number, std::vector<node_id>> loans;
        for (const node_id node : home_) {
            if (!others_.is(node, node_flag::running) || !is_due(node)) continue;
            for (const job_number borrower : reader.jobs_on(node)) {
                if (borrower == draft_->jobs[slice_->job].number || loans.contains(borrower) ||
                    std::ranges::count(draft_->evictions, borrower) > 0)
                    continue;
                node_set gained = usable_in(others_.without(draft_->present_roles(borrower)));
                gained.erase_if(
                    [&](node_id each) { return !others_.is(each, node_flag::running); });
                std::vector<node_id> lent = gained.to_vector();
                sort_by(lent, [&](node_id each) { return !is_own_spare(each); });
                if (std::ranges::any_of(lent, is_due)) loans.emplace(borrower, std::move(lent));
            }
        }
        std::vector<job_number> order;
        order.reserve(loans.size());
        for (const auto& loan : loans) order.push_back(loan.first);
        sort_by(order, [&](job_number job) {
            return std::tuple{loans[job].size() < missing(), reader.terms(job).priority,
                              all_nodes(reader.roles(job)).size(), loans[job].front()};
        });
        for (const job_number borrower : order) {
            if (std::ranges::count_if(loans[borrower], [&](node_id node) { return add(node); }) > 0)
                evicted.push_back(borrower);
        }
    }

    const repair_draft* draft_;
    const slice_draft* slice_;
    node_range home_;
    state_view others_;
    node_set usable_;
    inner_limits limits_;
};

/// The nodes that a slice's rack lacks to mend it. All of the slice if it cannot stay there.
[[nodiscard]] inline std::uint32_t shortage_at_home(const repair_draft& draft,
                                                    const slice_draft& slice) {
    if (!slice.home || slice.misplaced) return draft.role_of(slice).request.slice;
    return replacements{draft, slice}.missing();
}

/// Replaces all the lost ranks and strays of an open slice, or none.
inline bool mend_in_place(repair_draft& draft, slice_draft& slice) {
    if (!slice.home || slice.misplaced) return false;
    const replacements found{draft, slice};
    if (found.missing() > 0) return false;

    for (const job_number borrower : found.evicted) draft.evict(borrower);
    for (std::size_t next = 0; node_id & rank : draft.ranks_of(slice)) {
        if (!draft.is_lost(rank) && !draft.is_out_of_place(slice, rank)) continue;
        draft.replace(slice, rank, found.nodes[next], found.gpus.empty() ? 0 : found.gpus[next]);
        ++next;
    }
    slice.mended = found.last_rung;
    return true;
}

}  // namespace rackfit::detail
