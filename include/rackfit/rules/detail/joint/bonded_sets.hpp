#pragma once

/// \file
/// The bonds among some roles, and the *regions* of one: the sets of domains that would keep it.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/joint_draft.hpp>
#include <rackfit/rules/detail/span/span_problem.hpp>

namespace rackfit::detail {

struct bonded_set {
    std::uint32_t number = 0;
    level_id level{};
    std::uint32_t most = unlimited;
    std::vector<std::uint32_t> roles{};  ///< In ascending order.
};

/// The bonds that have one of the `active` roles, which are in ascending order.
[[nodiscard]] inline std::vector<bonded_set> bonds_among(const std::vector<resolved_role>& roles,
                                                         const std::vector<std::uint32_t>& active) {
    std::map<std::tuple<std::uint32_t, std::uint32_t, level_id>, bonded_set> all;
    for (std::uint32_t number = 0; number < roles.size(); ++number) {
        for (const resolved_bond& each : roles[number].bonds) {
            bonded_set& set = all[{roles[number].job, each.number, each.level}];
            set = {each.number, each.level, std::min(set.most, each.most), std::move(set.roles)};
            if (set.roles.empty() || set.roles.back() != number) set.roles.push_back(number);
        }
    }
    std::vector<bonded_set> found;
    for (auto& [key, set] : all) {
        const auto is_active = [&](std::uint32_t n) {
            return std::ranges::binary_search(active, n);
        };
        if (std::ranges::any_of(set.roles, is_active)) found.push_back(std::move(set));
    }
    return found;
}

/// The active roles, and those that bear on them by more than the whole nodes that they have.
[[nodiscard]] inline std::vector<std::uint32_t> roles_concerned(
    const std::vector<resolved_role>& roles, const std::vector<std::uint32_t>& active) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> bonds;
    bool has_wide_rules = false;
    for (const std::uint32_t number : active) {
        const resolved_role& role = roles[number];
        has_wide_rules = has_wide_rules || role.rule.exclusive || !role.rule.replica_caps.empty();
        for (const resolved_bond& each : role.bonds) bonds.emplace_back(role.job, each.number);
    }
    sort_unique(bonds);
    std::vector<std::uint32_t> concerned;
    for (std::uint32_t number = 0; number < roles.size(); ++number) {
        const resolved_role& role = roles[number];
        const auto is_shared = [&](const resolved_bond& each) {
            return std::ranges::binary_search(bonds, std::pair{role.job, each.number});
        };
        if (has_wide_rules || role.rule.exclusive || (role.rule.portion && !role.members.empty()) ||
            std::ranges::any_of(role.bonds, is_shared) ||
            std::ranges::binary_search(active, number))
            concerned.push_back(number);
    }
    return concerned;
}

/// The active roles, in the sets that bonds link. Those that have no bond make one more set, last.
[[nodiscard]] inline std::vector<std::vector<std::uint32_t>> linked_sets(
    const std::vector<resolved_role>& roles, const std::vector<std::uint32_t>& active,
    const std::vector<bonded_set>& bonds) {
    std::vector<std::uint32_t> leader(roles.size());
    std::iota(leader.begin(), leader.end(), 0U);
    const auto find = [&](std::uint32_t number) {
        while (leader[number] != number) number = leader[number] = leader[leader[number]];
        return number;
    };
    for (const bonded_set& each : bonds) {
        for (const std::uint32_t number : each.roles)
            leader[find(number)] = find(each.roles.front());
    }
    std::map<std::uint32_t, std::vector<std::uint32_t>> by_leader;
    for (const std::uint32_t number : active) {
        by_leader[roles[number].bonds.empty() ? unlimited : find(number)].push_back(number);
    }
    std::vector<std::vector<std::uint32_t>> sets;
    sets.reserve(by_leader.size());
    for (auto& [first, set] : by_leader) sets.push_back(std::move(set));
    return sets;
}

/// The domains that the bond's roles have members in.
[[nodiscard]] inline std::vector<domain_id> touched(const tree& shape,
                                                    const std::vector<resolved_role>& roles,
                                                    const bonded_set& bond) {
    std::vector<node_id> nodes;
    for (const std::uint32_t number : bond.roles) {
        nodes.insert(nodes.end(), roles[number].members.begin(), roles[number].members.end());
    }
    return domains_touched(shape, nodes, bond.level);
}

/// Drops a bond from roles that are confined to one of its regions, and the limits that this keeps.
inline void drop_bond(const bonded_set& bond, std::vector<resolved_role>& roles) {
    for (const std::uint32_t number : bond.roles) {
        std::erase_if(roles[number].bonds, [&](const resolved_bond& each) {
            return each.number == bond.number && each.level == bond.level;
        });
        per_level<std::uint32_t>& most = roles[number].rule.most;
        for (std::uint32_t at = to_index(bond.level) + 1; at-- > 0;) {
            const level_id level{at};
            if (most[level] >= bond.most) most[level] = most[level_below(level)];
        }
    }
}

/// The domains that have nodes on offer, with their counts, the roomiest first.
[[nodiscard]] inline share_list by_room(const search_space& space, level_id level) {
    share_list rooms;
    for (const domain_id domain : domains_around(space.shape(), space.open, level)) {
        if (const auto room = space.open.count(space.shape().nodes(domain)))
            rooms.push_back({domain, room});
    }
    std::ranges::sort(rooms, {},
                      [](const share& each) { return std::pair{~each.amount, each.domain}; });
    return rooms;
}

/// Steps to the next set of as many numbers below `count`, in dictionary order. False after the
/// last.
[[nodiscard]] inline bool next_combination(std::vector<std::size_t>& chosen, std::size_t count) {
    std::size_t last = chosen.size();
    while (last > 0 && chosen[last - 1] + chosen.size() - last + 1 == count) --last;
    if (last == 0) return false;
    std::iota(chosen.begin() + static_cast<std::ptrdiff_t>(last - 1), chosen.end(),
              chosen[last - 1] + 1);
    return true;
}

/// Tries each region that has nodes enough, until one fits. If one more domain is allowed, the
/// tightest comes first; if several are, the roomiest do.
template <std::invocable<const node_set&, meter&> Try>
[[nodiscard]] fit for_each_region(const search_space& space,
                                  const std::vector<resolved_role>& roles, const bonded_set& bond,
                                  meter& work, Try attempt) {
    const tree& shape = space.shape();
    constexpr std::uint64_t work_to_rank = 32;
    if (!work.spend(work_to_rank * shape.domains(bond.level).size())) return fit::unknown;
    const std::vector<domain_id> fixed = touched(shape, roles, bond);
    if (fixed.size() > bond.most) return fit::no;
    node_set base{shape.nodes()};
    std::int64_t missing = 0;
    for (const std::uint32_t number : bond.roles) missing += roles[number].whole_need();
    for (const domain_id domain : fixed) {
        base.insert(shape.nodes(domain));
        missing -= space.open.count(shape.nodes(domain));
    }
    share_list others = by_room(space, bond.level);
    const auto is_fixed = [&](share each) {
        return std::ranges::binary_search(fixed, each.domain);
    };
    others.erase(std::remove_if(others.begin(), others.end(), is_fixed), others.end());
    std::vector<std::size_t> chosen(std::min(bond.most - fixed.size(), others.size()));
    if (chosen.size() == 1)
        std::ranges::sort(others, {},
                          [](const share& each) { return std::pair{each.amount, each.domain}; });
    std::iota(chosen.begin(), chosen.end(), 0U);

    fit verdict = fit::no;
    while (work.spend(chosen.size() + 4)) {
        std::int64_t room = 0;
        for (const std::size_t at : chosen) room += others[at].amount;
        if (room >= missing) {
            node_set region = base;
            for (const std::size_t at : chosen) region.insert(shape.nodes(others[at].domain));
            meter share{work, work.left() / 2};
            const fit found = attempt(region, share);
            if (found == fit::yes) return found;
            if (found == fit::unknown) verdict = found;
        } else if (chosen.size() > 1) {
            // Later domains are no roomier, so skip to where an earlier choice changes.
            if (chosen.back() + 1 == chosen.size()) return verdict;
            chosen.back() = others.size() - 1;
        }
        if (!next_combination(chosen, others.size())) return verdict;
    }
    return fit::unknown;
}

}  // namespace rackfit::detail
