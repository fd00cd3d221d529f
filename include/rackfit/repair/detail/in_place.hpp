#pragma once

/// \file
/// The rungs that mend a slice in its own rack. They look at that rack alone.

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include <rackfit/repair/detail/draft.hpp>
#include <rackfit/repair/detail/eligibility.hpp>
#include <rackfit/repair/detail/tenants.hpp>

namespace rackfit::detail {

/// Gathers replacements for one wound that has a home, rung by rung, until there are enough.
template <indexed_occupancy Cluster>
class replacements {
public:
    replacements(const draft<Cluster>& plan, const wound& hurt)
        : plan_{&plan},
          hurt_{&hurt},
          home_{plan.shape().nodes(*hurt.home)},
          allowed_{plan.nodes, plan.job_of(hurt), plan.patients[hurt.patient].roles,
                   plan.role_of(hurt), [&](node_id node) { return is_leaving(node); }} {
        const auto climbs_to = [&](rung next) {
            if (missing() == 0 || !plan.rungs.contains(next)) return false;
            last_ = next;
            return true;
        };
        if (climbs_to(rung::spare)) add_own_spares();
        if (plan.role_of(hurt).request.portion && climbs_to(rung::rack)) add_part_used_node();
        if (climbs_to(rung::rack)) add_idle_nodes();
        if (!plan.role_of(hurt).request.borrow && climbs_to(rung::reclaim)) add_lent_nodes();
    }

    [[nodiscard]] std::uint32_t missing() const noexcept { return hurt_->need() - size32(found_); }
    [[nodiscard]] const node_list& nodes() const noexcept { return found_; }
    [[nodiscard]] rung last_rung() const noexcept { return last_; }

private:
    using job_type = typename Cluster::job_type;

    [[nodiscard]] const overlay<Cluster>& view() const noexcept { return plan_->nodes; }

    [[nodiscard]] bool is_leaving(node_id node) const {
        if (plan_->is_out_of_place(plan_->patients[hurt_->patient], node)) return true;
        return view().nodes().is_lost(node) &&
               std::ranges::count(plan_->role_of(*hurt_).slice(hurt_->slice), node) > 0;
    }

    void add(node_id node) {
        if (missing() > 0 && allowed_.admit(node)) found_.push_back(node);
    }

    /// The job's sound spares in the rack, those of the wound's own role first.
    template <std::invocable<node_id> Visit>
    void for_each_spare(Visit visit) const {
        const role_list& roles = plan_->patients[hurt_->patient].roles;
        for (std::size_t step = 0; step < roles.size(); ++step) {
            for (const node_id node : roles[(hurt_->role + step) % roles.size()].spares) {
                if (home_.contains(node) && view().nodes().takes_work(node)) visit(node);
            }
        }
    }

    void add_own_spares() {
        for_each_spare([&](node_id node) {
            if (view().is_idle_for(plan_->job_of(*hurt_), node)) add(node);
        });
    }

    void add_part_used_node() {
        const auto found =
            find_lodging(view(), plan_->job_of(*hurt_), plan_->role_of(*hurt_), home_);
        if (found) found_ = found->nodes;
    }

    /// The reserve goes first, since the failed node then counts against it. In a domain of several
    /// leaves, the leaf that lost a node comes before the others.
    void add_idle_nodes() {
        const auto ranks = plan_->role_of(*hurt_).slice(hurt_->slice);
        const auto lost = std::ranges::find_if(ranks, [&](node_id node) {
            return home_.contains(node) && view().nodes().is_lost(node);
        });
        const tree& shape = plan_->shape();
        const node_range near = lost == ranks.end() ? home_ : shape.nodes(shape.leaf_of(*lost));
        std::vector<node_id> idle;
        for (const node_id node : home_) {
            if (view().is_open(plan_->job_of(*hurt_), node)) idle.push_back(node);
        }
        std::ranges::sort(idle, {}, [&](node_id node) {
            return std::tuple{!near.contains(node), !view().state().is(node, node_flag::reserve),
                              node};
        });
        for (const node_id node : idle) add(node);
    }

    /// What evicting one borrower would give.
    struct loan {
        const job_type* borrower = nullptr;
        std::vector<node_id> nodes{};
        bool is_due = false;  // It runs on a spare of this job or on this rack's reserve.
    };

    /// A borrower that is enough by itself comes first, then the least important and smallest.
    void add_lent_nodes() {
        std::map<const job_type*, loan> by_borrower;
        const auto note = [&](node_id node, bool is_due) {
            const job_type* borrower = view().runner(node);
            if (borrower == nullptr || borrower == &plan_->job_of(*hurt_)) return;
            loan& each = by_borrower[borrower];
            each.borrower = borrower;
            each.nodes.push_back(node);
            each.is_due = each.is_due || is_due;
        };
        for_each_spare([&](node_id node) { note(node, true); });
        for (const node_id node : home_) {
            if (view().state().is_borrowing(node) &&
                view().is_unclaimed(plan_->job_of(*hurt_), node)) {
                note(node, view().state().is(node, node_flag::reserve));
            }
        }
        std::vector<loan> loans;
        for (auto& [borrower, each] : by_borrower) {
            if (each.is_due) loans.push_back(std::move(each));
        }
        std::ranges::sort(loans, {}, [&](const loan& each) {
            return std::tuple{each.nodes.size() < missing(), each.borrower->terms.priority,
                              each.borrower->size(), each.nodes.front()};
        });
        for (const loan& each : loans) {
            for (const node_id node : each.nodes) add(node);
        }
    }

    const draft<Cluster>* plan_;
    const wound* hurt_;
    node_range home_;
    eligibility<Cluster> allowed_;
    node_list found_;
    rung last_ = rung::spare;
};

/// The nodes that a wound's rack lacks to mend it. All of its slice if it cannot stay there.
template <indexed_occupancy Cluster>
[[nodiscard]] std::uint32_t shortage_at_home(const draft<Cluster>& plan, const wound& hurt) {
    if (!hurt.home || hurt.misplaced) return plan.role_of(hurt).request.slice;
    return replacements{plan, hurt}.missing();
}

/// Replaces all the lost ranks and strays of an open wound, or none.
template <indexed_occupancy Cluster>
bool mend_in_place(draft<Cluster>& plan, wound& hurt) {
    if (!hurt.home || hurt.misplaced) return false;
    const replacements found{plan, hurt};
    if (found.missing() > 0) return false;

    const node_range home = plan.shape().nodes(*hurt.home);
    const node_id* next = found.nodes().begin();
    placement& role = plan.role_of(hurt);
    if (role.request.portion) role.gpus = best_gpus(plan.nodes.room(*next), *role.request.portion);
    for (node_id& rank : plan.ranks_of(hurt)) {
        if (!plan.nodes.nodes().is_lost(rank) && (hurt.strays == 0 || home.contains(rank)))
            continue;
        const auto* const runner = plan.nodes.runner(*next);
        if (runner != nullptr && !plan.nodes.is_part_used(*next)) plan.evict(*runner);
        plan.replace(hurt, rank, *next++);
    }
    hurt.mended = found.last_rung();
    return true;
}

}  // namespace rackfit::detail
