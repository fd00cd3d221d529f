#pragma once

/// \file
/// The cheapest plan by brute force: every fate of every job, and every set of nodes for each job
/// that must be placed. A set of nodes is a word, so a cluster has at most 16.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/defrag/options.hpp>
#include <rackfit/model/cost.hpp>
#include <rackfit/rackfit.hpp>

#include "support/rules_oracle.hpp"

namespace brute_force {

using namespace rackfit;
using mask = std::uint32_t;

template <class Nodes>
mask mask_of(const Nodes& nodes) {
    mask bits = 0;
    for (const node_id node : nodes) bits |= node == no_node ? 0 : 1U << to_index(node);
    return bits;
}

struct footprint {
    mask ranks = 0;
    mask spares = 0;
    mask fence = 0;

    footprint(const tree& shape, const placement& placed)
        : ranks{mask_of(placed.nodes)}, spares{mask_of(placed.spares)} {
        const auto level = shape.find_level(placed.request.exclusive);
        if (!level) return;
        for (const domain_id domain : shape.domains(*level)) {
            if ((mask_of(shape.nodes(domain)) & nodes()) != 0)
                fence |= mask_of(shape.nodes(domain));
        }
    }

    [[nodiscard]] mask nodes() const { return ranks | spares; }
};

/// The request on exactly these nodes, if it can be: a domain's last nodes are its spares.
inline std::optional<placement> laid_on(const cluster& state, const request& wanted, mask nodes) {
    const tree& shape = state.tree();

    placement placed{.request = wanted};
    for (const domain_id domain :
         shape.domains(shape.find_level(wanted.slice_level).value_or(shape.slice_level()))) {
        const auto here =
            static_cast<std::uint32_t>(std::popcount(nodes & mask_of(shape.nodes(domain))));
        if (here % (wanted.slice + wanted.spares) != 0) return std::nullopt;
        std::uint32_t ranks = here / (wanted.slice + wanted.spares) * wanted.slice;
        for (const node_id node : shape.nodes(domain)) {
            if ((nodes >> to_index(node) & 1U) == 0) continue;
            if (!oracle::is_selected(state, wanted, node)) return std::nullopt;
            ranks > 0 ? placed.nodes.push_back(node) : placed.spares.push_back(node);
            if (ranks > 0) --ranks;
        }
    }
    return oracle::is_in_shape(shape, placed) && oracle::keeps_feed_caps(state, placed)
               ? std::optional{placed}
               : std::nullopt;
}

inline std::vector<placement> all_placements(const cluster& state, const request& wanted) {
    const std::uint32_t need = wanted.nodes / wanted.slice * (wanted.slice + wanted.spares);
    std::vector<placement> all;
    for (mask nodes = 0; nodes < 1U << state.tree().nodes().size(); ++nodes) {
        if (std::cmp_not_equal(std::popcount(nodes), need)) continue;
        if (auto placed = laid_on(state, wanted, nodes)) all.push_back(std::move(*placed));
    }
    return all;
}

/// For jobs of one role.
class planner {
public:
    planner(const cluster& state, const defrag_options& options, mask drained = 0)
        : state_{&state}, options_{&options}, drained_{drained} {
        for (const job& each : state.jobs()) {
            jobs_.push_back(&each);
            ways_.push_back(ways_of(each.roles.front().request));
        }
    }

    /// The least cost of making room for the requests, if there is a plan.
    std::optional<std::int64_t> least_cost(const std::vector<request>& waiting) {
        waiting_.clear();
        for (request each : waiting) {
            each.nodes = each.min_nodes.value_or(each.nodes);
            waiting_.push_back(ways_of(each));
        }
        best_.reset();
        fates_.assign(jobs_.size(), std::nullopt);
        try_fates(0, 0);
        return best_;
    }

private:
    struct ways {
        bool borrow;
        std::vector<footprint> all;
    };

    [[nodiscard]] ways ways_of(const request& wanted) const {
        ways found{wanted.borrow, {}};
        for (const placement& each : all_placements(*state_, wanted))
            found.all.emplace_back(state_->tree(), each);
        return found;
    }

    [[nodiscard]] mask flagged(node_flag flag) const {
        return mask_of(state_->nodes(flag).to_vector());
    }

    void try_fates(std::size_t next, std::int64_t cost) {
        if ((best_ && cost >= *best_) || cost > options_->limits.cost.value_or(cost)) return;
        if (next == jobs_.size()) {
            if (keeps_limits() && fits()) best_ = cost;
            return;
        }
        const job& each = *jobs_[next];
        fates_[next].reset();
        try_fates(next + 1, cost);
        for (const disruption how : {disruption::move, disruption::eviction}) {
            const bool may = how == disruption::move ? !options_->evict_only
                                                     : each.terms.priority < options_->evict_below;
            if (!may || !each.terms.movable) continue;
            fates_[next] = how;
            try_fates(next + 1, cost + stated_cost{}(each, how));
        }
    }

    [[nodiscard]] bool keeps_limits() const {
        std::uint32_t moves = 0;
        std::map<std::string, std::uint32_t> by_owner;
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            const std::string& owner = jobs_[i]->terms.owner;
            if (!fates_[i]) continue;
            ++moves;
            if (moves > options_->limits.moves.value_or(moves)) return false;
            if (!owner.empty() && ++by_owner[owner] > options_->limits.per_owner.value_or(moves))
                return false;
        }
        return true;
    }

    bool fits() {
        taken_ = flagged(node_flag::held);
        lendable_ = 0;
        pending_.clear();
        for (const ways& each : waiting_) pending_.push_back(&each);
        for (std::size_t i = 0; i < jobs_.size(); ++i) {
            if (fates_[i] == disruption::move) pending_.push_back(&ways_[i]);
            if (fates_[i]) continue;
            const footprint stays{state_->tree(), jobs_[i]->roles.front()};
            if ((stays.nodes() & drained_) != 0) return false;
            taken_ |= stays.ranks | stays.fence;
            lendable_ |= stays.spares;
        }
        barred_ = drained_ | flagged(node_flag::down) | flagged(node_flag::cordoned);
        return place_from(0, taken_);
    }

    [[nodiscard]] bool place_from(std::size_t next, mask taken) const {
        if (next == pending_.size()) return true;
        const mask no_node_in = taken | barred_ | (pending_[next]->borrow ? 0 : lendable_);
        return std::ranges::any_of(pending_[next]->all, [&](const footprint& way) {
            return (way.nodes() & no_node_in) == 0 && (way.fence & (taken | lendable_)) == 0 &&
                   place_from(next + 1, taken | way.nodes() | way.fence);
        });
    }

    const cluster* state_;
    const defrag_options* options_;
    mask drained_;
    std::vector<const job*> jobs_;
    std::vector<ways> ways_;
    std::vector<ways> waiting_;
    std::vector<std::optional<disruption>> fates_;
    std::vector<const ways*> pending_;
    std::optional<std::int64_t> best_;
    mask taken_ = 0;
    mask lendable_ = 0;
    mask barred_ = 0;
};

}  // namespace brute_force
