#pragma once

/// \file
/// Which slices must move for a job that is out of shape to meet its rules again.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/rules/cap_tracker.hpp>
#include <rackfit/rules/replica_tracker.hpp>
#include <rackfit/rules/resolve.hpp>
#include <rackfit/rules/span_tracker.hpp>
#include <rackfit/rules/state_view.hpp>

namespace rackfit::detail {

/// What is wrong with one slice, if anything.
struct slice_damage {
    std::uint32_t role = 0;
    std::uint32_t slice = 0;

    /// Where it can be mended in place. A slice whose ranks are all vacant has no home.
    std::optional<domain_id> home{};

    std::uint32_t lost = 0;    ///< Ranks that are vacant or down.
    std::uint32_t strays = 0;  ///< Sound ranks that must come home, or leave a `refused` node.
    bool misplaced = false;    ///< Its home breaks a rule of the job, so it must move.
    std::vector<node_id> refused{};  ///< Those of its nodes that the role does not select.

    [[nodiscard]] std::uint32_t need() const noexcept { return lost + strays; }
};

/// Whether where one slice goes restricts the others to the same domains.
[[nodiscard]] inline bool is_coupled(const request& wanted) noexcept {
    return !wanted.groups.empty() || !wanted.at_most.empty() || !wanted.within.empty() ||
           !wanted.bonds.empty() || wanted.balanced || has_caps(wanted) ||
           !wanted.replicas_per.empty();
}

/// \pre The slice has a home.
[[nodiscard]] inline std::vector<node_id> ranks_at_home(const tree& shape, const placement& role,
                                                        const slice_damage& slice) {
    std::vector<node_id> ranks;
    std::ranges::copy_if(role.slice(slice.slice), std::back_inserter(ranks),
                         [&](node_id node) { return shape.nodes(*slice.home).contains(node); });
    return ranks;
}

/// Marks the slices that the limit has no room for. The domains with the most ranks have the first
/// claim.
inline void keep_fullest_domains(const tree& shape, std::span<const placement> roles,
                                 std::span<std::vector<slice_damage>> slices,
                                 const slice_limit& limit) {
    struct claim {
        slice_damage* slice;
        std::vector<node_id> ranks;  // Those at home.
        domain_id domain;
    };
    std::vector<claim> claims;
    std::map<domain_id, std::uint32_t> ranks_in;
    for (const auto [role, first, last] : limit.runs) {
        for (slice_damage& each : std::span{slices[role]}.subspan(first, last - first)) {
            if (!each.home || each.misplaced) continue;
            std::vector<node_id> ranks = ranks_at_home(shape, roles[role], each);
            const domain_id domain = shape.domain_of(ranks.front(), limit.level);
            ranks_in[domain] += roles[role].request.slice;
            claims.push_back({&each, std::move(ranks), domain});
        }
    }
    sort_by(claims,
            [&](const claim& each) { return std::pair{~ranks_in[each.domain], each.domain}; });
    span_tracker kept = limit.tracker(shape);
    for (const claim& each : claims) {
        each.slice->misplaced = !kept.allows(each.ranks);
        if (!each.slice->misplaced) kept.add(each.ranks);
    }
}

/// Marks the slices that `spread`, the balance or the caps of a role have no room for. Earlier
/// slices have the first claim.
inline void keep_first_slices(const state_reader& state, const placement& role,
                              std::span<slice_damage> slices) {
    const tree& shape = state.shape;
    if (!role.request.spread && !is_coupled(role.request)) return;
    const count_rules rule = *resolve(shape, role.request);
    std::map<domain_id, std::uint32_t> slices_in;
    for (const slice_damage& each : slices) {
        if (each.home) ++slices_in[*each.home];
    }
    std::uint32_t most = rule.spread ? 1 : unlimited;
    for (const auto& [home, count] : slices_in)
        most = std::min(most, rule.balanced ? count + 1 : most);
    slices_in.clear();
    cap_tracker caps{shape, &state, rule};
    for (slice_damage& each : slices) {
        each.misplaced = each.home && (++slices_in[*each.home] > most ||
                                       !caps.try_add(ranks_at_home(shape, role, each)));
    }
}

/// Marks the slices that the caps on replicas have no room for. Earlier roles have the first claim.
inline void keep_first_replicas(const state_reader& state, std::span<const placement> roles,
                                std::span<std::vector<slice_damage>> slices) {
    if (replica_caps_of(roles).empty()) return;
    replica_tracker replicas{state.shape, &state, replica_caps_of(roles)};
    for (std::size_t role = 0; role < roles.size(); ++role) {
        for (slice_damage& each : slices[role]) {
            if (each.home && !each.misplaced)
                each.misplaced = !replicas.try_add(roles[role].request.replica,
                                                   ranks_at_home(state.shape, roles[role], each));
        }
    }
}

/// The domains that a role is to have to itself, but in which another job has a node.
[[nodiscard]] inline std::vector<domain_id> domains_shared(const state_view& view,
                                                           std::span<const placement> roles,
                                                           const placement& role) {
    const auto level = exclusive_level_of(view.shape(), role.request);
    if (!level) return {};
    const state_view others = view.without(roles);
    std::vector<domain_id> domains = domains_touched(view.shape(), role.nodes, *level);
    std::erase_if(domains, [&](domain_id domain) {
        const node_range nodes = view.shape().nodes(domain);
        return others.flagged(node_flag::running, nodes).empty() &&
               others.flagged(node_flag::spare, nodes).empty();
    });
    return domains;
}

/// Marks the slices that must move for the job to meet its rules about domains. `slices` has all
/// those of each role.
inline void find_misplaced(const state_view& view, std::span<const placement> roles,
                           std::span<std::vector<slice_damage>> slices) {
    const tree& shape = view.shape();
    for (std::size_t role = 0; role < roles.size(); ++role) {
        keep_first_slices(view.state(), roles[role], slices[role]);
        for (const domain_id domain : domains_shared(view, roles, roles[role])) {
            for (slice_damage& each : slices[role]) {
                const auto is_inside = [&](node_id node) {
                    return shape.nodes(domain).contains(node);
                };
                each.misplaced =
                    each.misplaced || std::ranges::any_of(roles[role].slice(each.slice), is_inside);
            }
        }
    }
    keep_first_replicas(view.state(), roles, slices);
    for (const slice_limit& limit : limits_of(shape, roles))
        keep_fullest_domains(shape, roles, slices, limit);
}

}  // namespace rackfit::detail
