#pragma once

/// \file
/// Which slices must move for a job that is out of shape to meet its rules again.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/model/check.hpp>

namespace rackfit::detail {

struct diagnosis {
    std::uint32_t slice = 0;

    /// Where it can be mended in place. A slice whose ranks are all vacant has no home.
    std::optional<domain_id> home{};

    std::uint32_t lost = 0;    ///< Ranks that are vacant or down.
    std::uint32_t strays = 0;  ///< Sound ranks that must come home.
    bool misplaced = false;    ///< Its home breaks a rule of the job, so it must move.

    [[nodiscard]] std::uint32_t need() const noexcept { return lost + strays; }
};

/// Whether where one slice goes restricts the others to the same domains.
[[nodiscard]] inline bool is_coupled(const request& wanted) noexcept {
    return !wanted.groups.empty() || !wanted.at_most.empty() || !wanted.within.empty() ||
           !wanted.bonds.empty();
}

/// Marks as misplaced the slices that lie outside the `most` domains of `level` with the most.
inline void keep_fullest_domains(const tree& shape, std::span<diagnosis> slices, level_id level,
                                 std::uint32_t most) {
    const auto counts = [&](const diagnosis& each) {
        return each.home && !each.misplaced && !shape.nodes(*each.home).empty();
    };
    const auto domain_of = [&](const diagnosis& each) {
        return shape.domain_of(shape.nodes(*each.home)[0], level);
    };
    std::map<domain_id, std::uint32_t> sizes;
    for (const diagnosis& each : slices) {
        if (counts(each)) ++sizes[domain_of(each)];
    }
    if (sizes.size() <= most) return;
    std::vector<std::pair<domain_id, std::uint32_t>> ranked(sizes.begin(), sizes.end());
    std::ranges::sort(ranked, {},
                      [](const auto& each) { return std::pair{~each.second, each.first}; });
    for (const auto& [domain, size] : std::span{ranked}.subspan(most)) sizes.erase(domain);
    for (diagnosis& each : slices) {
        if (counts(each) && !sizes.contains(domain_of(each))) each.misplaced = true;
    }
}

/// Marks as misplaced the slices that make the role touch too many domains of a level narrower
/// than its slices'. Earlier slices have the first claim.
inline void keep_first_domains(const tree& shape, const placement& role,
                               std::span<diagnosis> slices, level_id level, std::uint32_t most) {
    std::set<domain_id> touched;
    for (diagnosis& each : slices) {
        if (each.misplaced) continue;
        auto added = domains_touched(shape, role.slice(each.slice), level);
        std::erase_if(added, [&](domain_id domain) { return touched.contains(domain); });
        each.misplaced = touched.size() + added.size() > most;
        if (!each.misplaced) touched.insert(added.begin(), added.end());
    }
}

/// Chooses the slices that must move for the role to meet `spread`, its groups and its limits.
inline void find_misplaced(const tree& shape, const placement& role, std::span<diagnosis> slices) {
    const rules rule = *resolve(shape, role.request);
    std::set<domain_id> homes;
    for (diagnosis& each : slices) {
        each.misplaced = rule.spread && each.home && !homes.insert(*each.home).second;
    }
    for (const group& outer : role.request.groups) {
        const std::size_t count = outer.nodes / rule.slice;
        for (std::size_t first = 0; first < slices.size(); first += count) {
            keep_fullest_domains(shape, slices.subspan(first, count),
                                 *shape.find_level(outer.level), 1);
        }
    }
    for (const level_id level : shape.levels()) {
        if (level == shape.node_level() || !rule.is_limited(level, shape)) continue;
        if (level <= rule.slice_level) {
            keep_fullest_domains(shape, slices, level, rule.most[level]);
        } else {
            keep_first_domains(shape, role, slices, level, rule.most[level]);
        }
    }
}

/// The domains of `level` that a slice touches if it is mended in place.
[[nodiscard]] inline std::vector<domain_id> domains_at_home(const tree& shape,
                                                            const placement& role,
                                                            const diagnosis& slice,
                                                            level_id level) {
    if (!slice.home || slice.misplaced) return {};
    std::vector<node_id> ranks;
    for (const node_id node : role.slice(slice.slice)) {
        if (shape.nodes(*slice.home).contains(node)) ranks.push_back(node);
    }
    return domains_touched(shape, ranks, level);
}

/// Marks as misplaced the slices of the `tied` roles that do not fit in `most` domains of `level`.
/// The domains with the most ranks have the first claim.
inline void keep_bond(const tree& shape, std::span<const placement> roles,
                      std::span<std::vector<diagnosis>> slices, const std::set<std::size_t>& tied,
                      level_id level, std::uint32_t most) {
    std::vector<std::pair<diagnosis*, std::vector<domain_id>>> claims;
    std::map<domain_id, std::uint32_t> ranks;
    std::multimap<std::pair<std::uint32_t, domain_id>, std::size_t> order;
    for (const std::size_t role : tied) {
        for (diagnosis& each : slices[role]) {
            auto domains = domains_at_home(shape, roles[role], each, level);
            if (domains.empty()) continue;
            ranks[domains.front()] += roles[role].request.slice;
            claims.emplace_back(&each, std::move(domains));
        }
    }
    for (std::size_t at = 0; at < claims.size(); ++at) {
        const domain_id first = claims[at].second.front();
        order.emplace(std::pair{~ranks[first], first}, at);
    }
    std::set<domain_id> kept;
    for (const auto& entry : order) {
        auto& [slice, added] = claims[entry.second];
        std::erase_if(added, [&](domain_id domain) { return kept.contains(domain); });
        slice->misplaced = kept.size() + added.size() > most;
        if (!slice->misplaced) kept.insert(added.begin(), added.end());
    }
}

/// Chooses the further slices that must move for the roles to keep their bonds: those of the
/// replicas first, and then that of the whole job. `slices` has all those of each role.
inline void keep_bonds(const tree& shape, std::span<const placement> roles,
                       std::span<std::vector<diagnosis>> slices) {
    struct tied_roles {
        std::uint32_t most = unlimited;
        std::set<std::size_t> roles{};
    };
    std::map<std::pair<std::uint32_t, level_id>, tied_roles> bonds;
    for (std::size_t role = 0; role < roles.size(); ++role) {
        for (const bond& each : roles[role].request.bonds) {
            tied_roles& tied = bonds[{~each.number, *shape.find_level(each.level)}];
            tied.most = std::min(tied.most, each.domains);
            tied.roles.insert(role);
        }
    }
    for (const auto& [key, tied] : bonds)
        keep_bond(shape, roles, slices, tied.roles, key.second, tied.most);
}

}  // namespace rackfit::detail
