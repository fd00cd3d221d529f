#pragma once

/// \file
/// What is wrong with the slices of a job.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/model/check.hpp>
#include <rackfit/model/concepts.hpp>
#include <rackfit/repair/detail/misplacement.hpp>

namespace rackfit::detail {

/// The health of the nodes, once a batch of failures is counted.
template <indexed_occupancy State>
struct health {
    const State* state = nullptr;
    std::span<const node_id> failed{};  ///< In ascending order.
    std::optional<std::int64_t> now{};

    /// True for a vacant rank too.
    [[nodiscard]] bool is_lost(node_id node) const noexcept {
        return node == no_node || state->is(node, node_flag::down) ||
               std::ranges::binary_search(failed, node);
    }

    [[nodiscard]] bool takes_work(node_id node) const noexcept {
        return !is_lost(node) && !state->is(node, node_flag::cordoned);
    }
};

/// The ranks of a job in each domain above the nodes.
using rank_counts = std::map<domain_id, std::uint32_t>;

/// Empty if no rule keeps the job's slices together.
[[nodiscard]] inline rank_counts coupled_ranks(const tree& shape,
                                               std::span<const placement> roles) {
    rank_counts counts;
    if (std::ranges::none_of(roles, is_coupled, &placement::request)) return counts;
    for (const placement& role : roles) {
        for (const node_id node : role.nodes) {
            if (node == no_node) continue;
            for (domain_id at = shape.leaf_of(node); at != tree::root; at = shape.parent(at))
                ++counts[at];
        }
    }
    return counts;
}

/// The greater it is, the less is the distance from the domain to all those ranks.
[[nodiscard]] inline std::uint32_t closeness(const tree& shape, const rank_counts& ranks,
                                             domain_id domain) {
    std::uint32_t sum = 0;
    for (; domain != tree::root; domain = shape.parent(domain)) {
        if (const auto found = ranks.find(domain); found != ranks.end()) sum += found->second;
    }
    return sum;
}

/// The domain of the slice level that has most of a slice's survivors, or of its nodes if none
/// survives. Of equals it is the closest to `company`, lest one stray draw the whole job after it;
/// and then the one with the most to mend it from.
template <indexed_occupancy State>
[[nodiscard]] std::optional<domain_id> home_of(const health<State>& nodes, const placement& role,
                                               std::uint32_t slice,
                                               const rank_counts& company = {}) {
    const tree& shape = nodes.state->tree();
    const level_id level = slice_level_of(shape, role.request);
    if (const auto shared = shared_domain(shape, role.slice(slice), level)) return shared;

    std::map<domain_id, std::array<std::uint32_t, 3>> merits;
    for (const node_id node : role.slice(slice)) {
        if (node == no_node) continue;
        const domain_id domain = shape.domain_of(node, level);
        auto& [survivors, near, room] = merits[domain];
        near = closeness(shape, company, domain);
        survivors += nodes.is_lost(node) ? 0U : 1U;
        room = nodes.state->free_count(domain);
    }
    if (merits.empty()) return std::nullopt;
    for (const node_id node : role.spares) {
        const auto found = merits.find(shape.domain_of(node, level));
        if (found != merits.end()) ++found->second.back();
    }
    return std::ranges::max_element(merits, {}, [](const auto& each) { return each.second; })
        ->first;
}

/// Visits the slices that have lost a rank. One that was running across racks may go on so: its
/// home is where it lost a node, if it still has a rank there.
template <indexed_occupancy State, std::invocable<const diagnosis&> Visit>
void for_each_bereaved(const health<State>& nodes, const placement& role, Visit visit) {
    const tree& shape = nodes.state->tree();
    const level_id level = slice_level_of(shape, role.request);
    for (std::uint32_t slice = 0, count = role.slice_count(); slice < count; ++slice) {
        const auto ranks = role.slice(slice);
        const auto lost = std::ranges::count_if(ranks, [&](node_id n) { return nodes.is_lost(n); });
        if (lost == 0) continue;
        diagnosis found{slice, home_of(nodes, role, slice), static_cast<std::uint32_t>(lost)};
        const auto failed = std::ranges::find_if(
            ranks, [&](node_id n) { return n != no_node && nodes.is_lost(n); });
        if (failed != ranks.end()) {
            const domain_id there = shape.domain_of(*failed, level);
            const auto survives_there = [&](node_id node) {
                return shape.nodes(there).contains(node) && !nodes.is_lost(node);
            };
            if (std::ranges::any_of(ranks, survives_there)) found.home = there;
        }
        visit(found);
    }
}

/// Every slice of the role, sound or not, by the role's own rules.
template <indexed_occupancy State>
[[nodiscard]] std::vector<diagnosis> diagnose(const health<State>& nodes, const placement& role,
                                              const rank_counts& company) {
    const tree& shape = nodes.state->tree();
    std::vector<diagnosis> slices;
    for (std::uint32_t slice = 0; slice < role.slice_count(); ++slice) {
        diagnosis found{slice, home_of(nodes, role, slice, company)};
        const node_range home = shape.nodes(found.home.value_or(tree::root));
        for (const node_id node : role.slice(slice)) {
            if (nodes.is_lost(node)) {
                ++found.lost;
            } else if (!home.contains(node)) {
                ++found.strays;
            }
        }
        slices.push_back(found);
    }
    if (role.request.spread || !is_plain(role.request)) find_misplaced(shape, role, slices);
    return slices;
}

/// Visits the slices of a job that have lost a rank, cross racks or are misplaced, each with the
/// number of its role.
template <indexed_occupancy State, std::invocable<std::uint32_t, const diagnosis&> Visit>
void for_each_damaged(const health<State>& nodes, std::span<const placement> roles, Visit visit) {
    std::vector<std::vector<diagnosis>> slices;
    const rank_counts company = coupled_ranks(nodes.state->tree(), roles);
    for (const placement& role : roles) slices.push_back(diagnose(nodes, role, company));
    keep_bonds(nodes.state->tree(), roles, slices);
    for (std::uint32_t role = 0; role < roles.size(); ++role) {
        for (const diagnosis& each : slices[role]) {
            if (each.need() > 0 || each.misplaced) visit(role, each);
        }
    }
}

}  // namespace rackfit::detail
