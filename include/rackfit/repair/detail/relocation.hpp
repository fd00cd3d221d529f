#pragma once

/// \file
/// The rung that moves a slice, under its job's rules and with the least added span.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/place/detail/bonded.hpp>
#include <rackfit/place/detail/roster.hpp>
#include <rackfit/repair/detail/caravan.hpp>
#include <rackfit/repair/detail/tenants.hpp>

namespace rackfit::detail {

/// Gives the convoy the nodes of `found`. A survivor that is among them keeps its rank.
template <indexed_occupancy Cluster>
void settle_convoy(draft<Cluster>& plan, const convoy& movers, const placement& found, rung by) {
    const wound& first = movers.first();
    plan.role_of(first).gpus = found.gpus;
    std::vector<node_id> old;
    for (const wound* each : movers.wounds) {
        for (node_id& rank : plan.ranks_of(*each)) {
            old.push_back(rank);
            plan.replace(*each, rank, no_node);
        }
    }
    plan.release_idle_spares(first);
    for (std::uint32_t number = 0; number < movers.wounds.size(); ++number) {
        wound& hurt = *movers.wounds[number];
        const auto ranks = plan.ranks_of(hurt);
        const auto before = std::span{old}.subspan(number * ranks.size(), ranks.size());
        std::vector<node_id> fresh(found.slice(number).begin(), found.slice(number).end());
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            if (std::erase(fresh, before[rank]) > 0) plan.replace(hurt, ranks[rank], before[rank]);
        }
        auto next = fresh.begin();
        for (node_id& rank : ranks) {
            if (rank == no_node) plan.replace(hurt, rank, *next++);
        }
        hurt.mended = by;
    }
    placement& role = plan.role_of(first);
    for (const node_id node : found.spares) {
        if (std::ranges::find(role.spares, node) != role.spares.end()) continue;
        plan.nodes.take(plan.job_of(first), role, node);
        role.spares.push_back(node);
    }
}

/// Looks for room for one convoy.
template <indexed_occupancy Cluster>
class relocation {
public:
    relocation(draft<Cluster>& plan, const convoy& movers)
        : plan_{&plan},
          movers_{&movers},
          rest_{left_behind(plan, first(), movers.wounds)},
          members_{all_nodes(rest_)},
          allowed_{region_for(plan, rest_, movers)},
          usable_{plan.nodes.usable_by(plan.job_of(first()), plan.role_of(first()))} {
        if (movers.wounds.size() == 1) offer(plan.ranks_of(first()));
        usable_ &= allowed_;
    }

    void avoid(const node_set& nodes) {
        allowed_ -= nodes;
        usable_ -= nodes;
    }

    /// Adds the role's idle spares, wherever they are. False if that adds nothing.
    bool offer_spares() {
        const std::uint32_t before = usable_.size();
        if (plan_->rungs.contains(rung::spare)) offer(plan_->role_of(first()).spares);
        return usable_.size() > before;
    }

    /// As if the role had no other beside it.
    [[nodiscard]] std::optional<placement> find(bool with_spares, meter& work) const {
        const tree& shape = plan_->shape();
        constexpr std::uint64_t steps_per_leaf = 8;
        constexpr std::uint64_t fixed_steps = 500;
        work.spend(fixed_steps + steps_per_leaf * shape.leaves().size() + members_.size());

        if (rest_.request.portion) {
            work.spend(allowed_.size());
            return find_lodging(plan_->nodes, plan_->job_of(first()), rest_, allowed_.to_vector(),
                                &usable_);
        }
        placement found{wanted(with_spares)};
        const rules rule = *resolve(shape, found.request);
        const allocator source{shape, rule, usable_, members_};
        const span_answer answer = source.solve(rule.need, *resolve_order(shape), work);
        if (answer.shares.empty()) {
            if (!answer.proved) plan_->patients[first().patient].is_proved = false;
            return std::nullopt;
        }
        append_nodes(shape, rule, source.usable(), answer.shares, found);
        return found;
    }

    [[nodiscard]] request wanted(bool with_spares) const {
        return request_of(rest_.request, *movers_, with_spares);
    }

    /// The convoy in a joint placement. It refers to this search.
    [[nodiscard]] part as_part(bool with_spares) const {
        return {.rule = *resolve(plan_->shape(), wanted(with_spares)),
                .selected = &usable_,
                .members = members_,
                .ties = ties_of(plan_->shape(), rest_.request)};
    }

private:
    [[nodiscard]] const wound& first() const noexcept { return movers_->first(); }

    /// Makes those of the job's own nodes usable that can take a rank.
    void offer(std::span<const node_id> own) {
        for (const node_id node : own) {
            if (!plan_->nodes.nodes().takes_work(node) || !allowed_.contains(node)) continue;
            if (plan_->nodes.is_idle_for(plan_->job_of(first()), node) &&
                is_selected(plan_->state(), rest_.request.selector, node)) {
                usable_.insert(node);
            }
        }
    }

    draft<Cluster>* plan_;
    const convoy* movers_;
    placement rest_;
    std::vector<node_id> members_;
    node_set allowed_;
    node_set usable_;
};

/// `place_jointly`, with some work allowed even once the budget is spent: every slice is offered a
/// move.
[[nodiscard]] inline fit place_bonded(const site& offer, std::span<const part> parts, meter& work,
                                      std::vector<std::vector<node_id>>& nodes) {
    const budget least{.work = 100'000 + 256 * (parts.size() + offer.shape->leaves().size())};
    meter share = work.left() / 4 > least.work ? meter{work, work.left() / 4} : meter{least};
    const bool is_charged = share.left() > least.work;
    const fit verdict = place_jointly(offer, parts, share, &nodes);
    if (!is_charged) work.spend(least.work - share.left());
    return verdict;
}

/// Looks for room for all the convoys of a caravan at once.
template <indexed_occupancy Cluster>
class caravan_search {
public:
    /// The draft and the caravan must outlive it. `avoided` may be null.
    caravan_search(draft<Cluster>& plan, const caravan& movers, const node_set* avoided)
        : plan_{&plan}, movers_{&movers} {
        for (const convoy& each : movers) {
            searches_.emplace_back(plan, each);
            if (avoided != nullptr) searches_.back().avoid(*avoided);
        }
    }

    /// False if that adds nothing.
    bool offer_spares() {
        bool any = false;
        for (relocation<Cluster>& each : searches_) any = each.offer_spares() || any;
        return any;
    }

    /// Moves all the convoys, or none.
    bool move(bool with_spares, meter& work) {
        std::vector<placement> found;
        if (!plan_->role_of(movers_->front().first()).request.bonds.empty()) {
            found = find_bonded(with_spares, work);
        } else if (auto alone = searches_.front().find(with_spares, work)) {
            found.push_back(std::move(*alone));
        }
        for (std::size_t at = 0; at < found.size(); ++at)
            settle_convoy(*plan_, (*movers_)[at], found[at], rung::move);
        return !found.empty();
    }

private:
    [[nodiscard]] std::vector<placement> find_bonded(bool with_spares, meter& work) const {
        const tree& shape = plan_->shape();
        node_set usable{shape.nodes()};
        std::vector<part> parts;
        for (const relocation<Cluster>& each : searches_) {
            usable |= *parts.emplace_back(each.as_part(with_spares)).selected;
        }
        for (const placement& other : bystanders(*plan_, *movers_)) {
            parts.push_back(settled_part(shape, other));
        }
        const site offer = open_site(shape, rack_level(shape), usable);
        std::vector<std::vector<node_id>> nodes;
        const fit verdict = place_bonded(offer, parts, work, nodes);
        if (verdict == fit::unknown)
            plan_->patients[movers_->front().first().patient].is_proved = false;
        std::vector<placement> found;
        for (std::size_t at = 0; verdict == fit::yes && at < searches_.size(); ++at) {
            found.push_back(
                laid_out(shape, searches_[at].wanted(with_spares), parts[at].rule, nodes[at]));
        }
        return found;
    }

    draft<Cluster>* plan_;
    const caravan* movers_;
    std::vector<relocation<Cluster>> searches_;
};

/// Moves an open wound's slice, with any that must go with it. A `generous` move looks first for
/// room for spares too, and keeps a job's lost slices together; that is better for the job, but may
/// leave less for others. The job's spares in other racks are the last resort.
template <indexed_occupancy Cluster>
bool relocate(draft<Cluster>& plan, wound& hurt, bool generous, meter& work,
              const node_set* avoided = nullptr) {
    if (plan.patients[hurt.patient].is_anchored) return false;
    const auto keeps_spares = [&](const convoy& each) {
        return plan.role_of(each.first()).request.spares > 0;
    };
    return try_caravans(plan, hurt, generous, [&](const caravan& movers) {
        caravan_search search{plan, movers, avoided};
        return (generous && std::ranges::any_of(movers, keeps_spares) && search.move(true, work)) ||
               search.move(false, work) || (search.offer_spares() && search.move(false, work));
    });
}

}  // namespace rackfit::detail
