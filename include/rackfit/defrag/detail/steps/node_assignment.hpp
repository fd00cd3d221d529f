#pragma once

/// \file
/// Gives nodes to a choice that is known to fit.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/choice_problem.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/rules/detail/check_shape.hpp>
#include <rackfit/rules/detail/resize.hpp>

namespace rackfit::detail::defrag {

/// A moved job keeps every slice that it can, on the same nodes and ranks; one that has lost a node
/// takes an idle one beside it. The rest of it goes by the host's policy, and the demands then get
/// the least span that is left.
class node_assignment {
public:
    /// The problem must outlive it. Once the stop rule of `whole` says so, any nodes that fit will
    /// do.
    node_assignment(const problem& given, const solution& chosen, const meter& whole)
        : given_{&given},
          left_{given, chosen.displaced},
          guide_{chosen.guide},
          work_{whole.apart(trials * work_per_choice(given))} {
        [[maybe_unused]] const fit verdict = left_.solve(nullptr, &found_, guide_);
        RACKFIT_ASSERT(verdict == fit::yes);
        const std::uint32_t first = size32(given.demands);
        std::uint32_t number = first;
        roles.reserve(chosen.displaced.size());
        for (const auto [occupant, what] : chosen.displaced) {
            role_list& kept = roles.emplace_back();
            const role_list& old = given.roles_of(occupant);
            for (std::size_t role = 0; what == action::move && role < old.size(); ++role)
                kept.push_back(kept_of(number++, old[role], old.size() == 1));
        }
        number = first;
        for (role_list& kept : roles) {
            for (placement& role : kept) fill_vacancies(number++, role);
        }
        for (number = 0; number < first; ++number) {
            const demand& wanted = given.demands[number];
            meter work = work_.apart(trials * work_per_choice(*given_));
            refine(left_.placing(), found_, number, wanted.most, work);
            placements.push_back(
                extended(shape(), {wanted.wanted}, wanted.role.rule, found_[number]));
        }
    }

    std::vector<placement> placements;  ///< By demand.
    std::vector<role_list> roles;       ///< By displaced job. None for an eviction.

private:
    static constexpr std::uint64_t trials = 64;

    [[nodiscard]] const tree& shape() const noexcept { return *given_->shape; }
    [[nodiscard]] resolved_role& role_at(std::uint32_t number) noexcept {
        return left_.placing().roles[number];
    }

    /// Whether its nodes are settled, and only their ranks are not.
    [[nodiscard]] bool is_guided(std::uint32_t number) const noexcept {
        return !guide_.empty() && !guide_[number].nodes.empty();
    }

    [[nodiscard]] node_set nodes_on_offer(std::uint32_t number) {
        if (!is_guided(number)) {
            const search_space space{left_.placing()};
            return joint_draft{space, left_.placing().roles}.usable(number);
        }
        node_set nodes{shape().nodes()};
        nodes.insert(guide_[number].nodes);
        return nodes;
    }

    /// The role with only what stays where it is.
    [[nodiscard]] placement kept_of(std::uint32_t number, const placement& old, bool is_only_role) {
        placement kept{.request = old.request, .gpus = old.gpus};
        std::fill_n(std::back_inserter(kept.nodes), old.nodes.size(), no_node);

        const std::vector<node_id> nodes = all_nodes(old);
        const auto is_usable = [&](node_id node) { return role_at(number).usable->contains(node); };
        const std::uint32_t pieces = size32(old.nodes) / old.request.ranks_per_step();
        // If all its nodes are still usable, it was displaced to give some up, so it is no use
        // trying to keep them all.
        if (is_only_role && !is_guided(number) && nodes.size() == role_at(number).rule.need &&
            std::ranges::all_of(nodes, is_usable)) {
            keep_halves(number, old, 0, pieces, kept);
        } else {
            keep(number, old, 0, pieces, kept);
        }
        return kept;
    }

    /// Keeps as many of the pieces (see `ranks_per_step`) as it can, in few trials if most can
    /// stay.
    void keep(std::uint32_t number, const placement& old, std::uint32_t first, std::uint32_t last,
              placement& kept) {
        if (work_.spent() && !is_guided(number)) return;
        const std::uint32_t step = old.request.ranks_per_step();
        node_set usable = nodes_on_offer(number);
        placement trial = kept;
        bool is_whole = true;
        for (auto rank = first * step; is_whole && rank < last * step; rank += old.request.slice) {
            is_whole = keep_slice(role_at(number).rule, old, rank, usable, trial);
        }
        if (is_whole && is_in_shape(trial) && still_fits(number, trial)) {
            kept = std::move(trial);
        } else {
            keep_halves(number, old, first, last, kept);
        }
    }

    void keep_halves(std::uint32_t number, const placement& old, std::uint32_t first,
                     std::uint32_t last, placement& kept) {
        if (last - first < 2) return;
        keep(number, old, first, first + (last - first) / 2, kept);
        keep(number, old, first + (last - first) / 2, last, kept);
    }

    /// False if none of the slice can stay, or its domain cannot make it whole.
    bool keep_slice(const count_rules& rule, const placement& old, std::uint32_t first,
                    node_set& usable, placement& kept) const {
        const auto domain = shared_domain(shape(), std::span{old.nodes}.subspan(first, rule.slice),
                                          rule.slice_level);
        const auto ranks = std::span{kept.nodes}.subspan(first, rule.slice);
        for (std::uint32_t rank = 0; rank < rule.slice; ++rank) {
            const node_id node = old.nodes[first + rank];
            if (node != no_node && usable.contains(node)) ranks[rank] = node;
        }
        if (!rule.portion) usable.erase(ranks);
        const auto vacant = std::ranges::count(ranks, no_node);
        if (!domain || vacant == rule.slice || (rule.portion && vacant > 0)) return false;
        for (std::uint32_t spare = rule.slice; spare < rule.unit; ++spare) {
            if (kept.spares.emplace_back(take_beside(*domain, old, usable)) == no_node)
                return false;
        }
        for (node_id& rank : ranks) {
            if (rank == no_node) rank = take_beside(*domain, old, usable);
        }
        return std::ranges::count(ranks, no_node) == 0;
    }

    /// One of the role's own spares in the domain, or else the best-scored idle node, or else
    /// `no_node`.
    node_id take_beside(domain_id domain, const placement& old, node_set& usable) const {
        node_set near{usable, shape().nodes(domain)};
        const auto is_own = [&](node_id node) { return std::ranges::count(old.spares, node) > 0; };
        near.erase_if([&](node_id node) { return !is_own(node) && !given_->idle.contains(node); });
        if (near.empty()) return no_node;
        const node_points points{given_->view.state(), old.request.prefer, near.range()};
        const node_id taken = std::ranges::min(near.to_vector(), {}, [&](node_id node) {
            return std::tuple{!is_own(node), -points(node), given_->view.policy().score(node)};
        });
        usable.erase(taken);
        return taken;
    }

    /// An adopted job may break its own rules, and must not keep what does.
    [[nodiscard]] bool is_in_shape(placement kept) const {
        if (is_plain(shape(), kept.request) && !kept.request.spread) return true;
        drop_ranks(kept, [&](std::uint32_t rank) { return kept.nodes[rank] == no_node; });
        // The slices that are yet to be placed may restore the balance.
        if (kept.nodes.size() < kept.request.nodes) kept.request.balanced = false;
        kept.request.nodes = size32(kept.nodes);
        kept.request.min_nodes.reset();
        return check(shape(), kept) && keeps_caps(shape(), &given_->view.state(), kept);
    }

    /// Makes the nodes of `kept` the role's members, unless the rest would then not fit.
    bool still_fits(std::uint32_t number, const placement& kept) {
        resolved_role& role = role_at(number);
        const resolved_role before = role;
        role.members = all_nodes(kept);
        role.rule.need -= size32(role.members) - size32(before.members);
        role.rule.start_from(shape(), kept);
        if (role.rule.portion) role.pending = {.spares = {kept.spares.begin(), kept.spares.end()}};
        for_each_part(kept, [&](node_id node, gpu_mask gpus) {
            role.pending.nodes.push_back(node);
            if (gpus != 0) role.pending.gpus.push_back(gpus);
        });
        if (is_guided(number)) {
            std::erase_if(guide_[number].nodes,
                          [&](node_id node) { return std::ranges::count(role.members, node) > 0; });
            found_[number] = guide_[number];
            return true;
        }
        work_.spend(kept.nodes.size());
        if (left_.solve(&work_, &found_, guide_) == fit::yes) return true;
        role = before;
        return false;
    }

    void fill_vacancies(std::uint32_t number, placement& kept) {
        const count_rules& rule = role_at(number).rule;
        meter work = work_.apart(trials * work_per_choice(*given_));
        if (has_preferences(left_.placing(), number))
            refine(left_.placing(), found_, number, rule.need, work);
        const placement added = extended(shape(), {}, rule, found_[number]);
        for (std::size_t rank = 0, next = 0; rank < kept.nodes.size(); ++rank) {
            if (kept.nodes[rank] != no_node) continue;
            if (!kept.gpus.empty()) kept.gpus[rank] = added.gpus[next];
            kept.nodes[rank] = added.nodes[next++];
        }
        std::ranges::copy(added.spares, std::back_inserter(kept.spares));
    }

    const problem* given_;
    choice_problem left_;
    layout guide_;

    meter work_;
    std::vector<assignment> found_;  ///< What each role needs besides its members.
};

}  // namespace rackfit::detail::defrag
