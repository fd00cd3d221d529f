#pragma once

/// \file
/// Shrinking, in the terms that the solvers know. Each piece that an elastic job may give up is one
/// more occupant, which can only stay or be evicted, and a quota keeps the job at its `min_nodes`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/pieces.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/rules/detail/check_shape.hpp>
#include <rackfit/rules/detail/resize.hpp>

namespace rackfit::detail::defrag {

/// The roles without these pieces.
[[nodiscard]] inline role_list shrunk(
    const tree& shape, role_list roles,
    const std::set<std::pair<std::uint32_t, std::uint32_t>>& pieces) {
    for (std::uint32_t role = 0; role < roles.size(); ++role)
        drop_pieces(shape, roles[role],
                    [&](std::uint32_t piece) { return pieces.contains({role, piece}); });
    return roles;
}

/// Whether a job may be left with `after`.
[[nodiscard]] inline bool may_shrink_to(const tree& shape, const role_list& before,
                                        const role_list& after) {
    return std::ranges::equal(before, after, [&](const placement& from, const placement& to) {
        return to.nodes.size() == from.nodes.size() ||
               (to.nodes.size() >= from.request.min_nodes.value_or(max_nodes) &&
                is_balanced(shape, to));
    });
}

/// The choice without the displacements that another of the same job makes needless.
[[nodiscard]] inline choice without_overlap(const problem& given, choice displaced) {
    if (given.shrinkings.empty()) return displaced;
    std::map<std::uint32_t, std::uint32_t> leavers;
    for (const displacement each : displaced) {
        if (given.disruption_of(each) != disruption::shrink)
            leavers.try_emplace(given.occupants[each.occupant].whole, each.occupant);
    }
    std::erase_if(displaced, [&](displacement each) {
        const auto leaver = leavers.find(given.occupants[each.occupant].whole);
        return leaver != leavers.end() && each.occupant != leaver->first &&
               each.occupant != leaver->second;
    });
    return displaced;
}

/// For each job that the choice shrinks, and does not displace whole, what it keeps.
[[nodiscard]] inline std::map<job_number, role_list> kept_by_shrinking(const problem& given,
                                                                       const choice& displaced) {
    std::map<job_number, role_list> kept;
    if (given.shrinkings.empty()) return kept;
    std::map<job_number, std::set<std::pair<std::uint32_t, std::uint32_t>>> lost;
    std::set<job_number> leavers;
    for (const displacement each : displaced) {
        const occupant& job = given.occupants[each.occupant];
        if (given.disruption_of(each) == disruption::shrink) {
            const auto& pieces = given.shrinkings[*job.shrinking].pieces;
            lost[job.job].insert(pieces.begin(), pieces.end());
        } else {
            leavers.insert(job.job);
        }
    }
    for (const auto& [job, pieces] : lost) {
        if (!leavers.contains(job))
            kept[job] = shrunk(*given.shape, given.jobs->roles(job), pieces);
    }
    return kept;
}

/// Adds the occupants that stand for shrinking. The problem and the cutter must outlive it.
class shrinking_reader {
public:
    /// `drained` is in ascending order.
    shrinking_reader(problem& into, piece_cutter& cutter, std::span<const node_id> drained)
        : problem_{&into}, cutter_{&cutter}, drained_{drained} {}

    /// Whether the job has ranks to give up, and none that share a node.
    [[nodiscard]] static bool is_elastic(const role_list& roles) {
        return std::ranges::any_of(roles,
                                   [](const placement& role) { return spare_pieces(role) > 0; }) &&
               std::ranges::none_of(
                   roles, [](const placement& role) { return role.request.portion.has_value(); });
    }

    /// `cost` is that of giving up all the ranks of the occupant, which `is_elastic`.
    void add(std::uint32_t whole, std::int64_t cost) {
        whole_ = whole;
        cost_ = cost;
        ranks_ = 0;
        for (const placement& role : roles()) ranks_ += std::ssize(role.nodes);
        const bool may_stay = problem_->allowed[whole].has(action::stay);
        std::set<std::pair<std::uint32_t, std::uint32_t>> drained;
        if (!may_stay && !shrink_off_drained(drained)) return;
        for (std::uint32_t role = 0; role < roles().size(); ++role) {
            const auto gone =
                std::ranges::count(drained, role, &std::pair<std::uint32_t, std::uint32_t>::first);
            const std::uint32_t most =
                spare_pieces(roles()[role]) - static_cast<std::uint32_t>(gone);
            if (most == 0) continue;
            const std::uint32_t quota = add_quota(most);
            for (std::uint32_t piece = 0; piece < pieces_of(roles()[role]); ++piece) {
                if (!drained.contains({role, piece})) add_piece(role, piece, quota);
            }
        }
    }

private:
    [[nodiscard]] static std::uint32_t pieces_of(const placement& role) noexcept {
        return size32(role.nodes) / role.request.ranks_per_step();
    }

    [[nodiscard]] static std::uint32_t spare_pieces(const placement& role) noexcept {
        return excess(size32(role.nodes), role.request.min_nodes.value_or(max_nodes)) /
               role.request.ranks_per_step();
    }

    [[nodiscard]] static std::span<const node_id> ranks_of(const placement& role,
                                                           std::uint32_t piece) noexcept {
        const std::size_t step = role.request.ranks_per_step();
        return std::span{role.nodes}.subspan(piece * step, step);
    }

    [[nodiscard]] const tree& shape() const noexcept { return *problem_->shape; }
    [[nodiscard]] const role_list& roles() const { return problem_->roles_of(whole_); }

    /// Rounded up, so that only what is free to lose is lost for nothing. A cost and a count of
    /// ranks have 62 bits between them.
    [[nodiscard]] std::int64_t cost_of(const placement& role) const noexcept {
        return divide_up(cost_ * role.request.ranks_per_step(), ranks_);
    }

    [[nodiscard]] std::uint32_t add_quota(std::uint32_t most) {
        problem_->quotas.push_back(most);
        return size32(problem_->quotas) - 1;
    }

    [[nodiscard]] std::uint32_t add_shrinking(shrinking added) {
        problem_->shrinkings.push_back(std::move(added));
        return size32(problem_->shrinkings) - 1;
    }

    void add_occupant(occupant added) {
        added.job = problem_->occupants[whole_].job;
        added.whole = whole_;
        cutter_->cut(added.shrinking ? problem_->shrinkings[*added.shrinking].roles : roles(),
                     added);
        problem_->occupants.push_back(std::move(added));
        problem_->allowed.emplace_back(action::stay).insert(action::evict);
    }

    /// A job that must leave some nodes is displaced in any case. So its eviction comes to stand
    /// for giving those up, and another occupant for evicting the rest. False if it cannot give
    /// them up.
    bool shrink_off_drained(std::set<std::pair<std::uint32_t, std::uint32_t>>& pieces) {
        const auto is_drained = [&](node_id node) {
            return std::ranges::binary_search(drained_, node);
        };
        std::int64_t cost = 0;
        for (std::uint32_t role = 0; role < roles().size(); ++role) {
            for (std::uint32_t piece = 0; piece < pieces_of(roles()[role]); ++piece) {
                if (std::ranges::none_of(ranks_of(roles()[role], piece), is_drained)) continue;
                pieces.emplace(role, piece);
                cost += cost_of(roles()[role]);
            }
        }
        const role_list kept = shrunk(shape(), roles(), pieces);
        occupant& job = problem_->occupants[whole_];
        if (cost > job.cost[action::evict] || !may_shrink_to(shape(), roles(), kept) ||
            std::ranges::any_of(all_nodes(kept), is_drained))
            return false;
        job.shrinking = add_shrinking({{pieces.begin(), pieces.end()}});
        add_occupant({.cost = {{0, 0, std::exchange(job.cost[action::evict], cost) - cost}}});
        return true;
    }

    /// Any of the spares beside the piece may be the ones that go with it.
    void add_piece(std::uint32_t number, std::uint32_t piece, std::uint32_t quota) {
        const placement& role = roles()[number];
        const std::span<const node_id> ranks = ranks_of(role, piece);
        placement lost{role.request, {ranks.begin(), ranks.end()}, role.spares};
        const level_id level = slice_level_of(shape(), role.request);
        const std::vector<domain_id> domains = domains_touched(shape(), ranks, level);
        drop_spares(lost, [&](node_id node) {
            return !std::ranges::binary_search(domains, shape().domain_of(node, level));
        });
        occupant added{.cost = {{0, 0, cost_of(role)}},
                       .shrinking = add_shrinking({{{number, piece}}, {std::move(lost)}}),
                       .quotas = {quota}};
        if (problem_->allowed[whole_].has(action::stay)) {
            // Or the bounds would count the nodes twice: once with the job, and once with the
            // piece.
            added.quotas.push_back(add_quota(1));
            problem_->occupants[whole_].quotas.push_back(added.quotas.back());
        }
        add_occupant(std::move(added));
    }

    problem* problem_;
    piece_cutter* cutter_;
    std::span<const node_id> drained_;
    std::uint32_t whole_ = 0;
    std::int64_t cost_ = 0;
    std::int64_t ranks_ = 0;
};

}  // namespace rackfit::detail::defrag
