#pragma once

/// \file
/// Places roles together when some of them have bonds: limits on their joint span.
///
/// A bond is kept by confining its roles to a few domains, after which it can be forgotten. So the
/// search is over those domains, and `place_unbonded` does the rest:
///  1. A bond on all the roles: each choice of domains is tried.
///  2. Replicas that are alike, each within a domain: each domain takes as many as it can.
///  3. Otherwise the bonded sets are placed in turn; and if that fails, all are placed as if there
///     were no bonds, and the search branches on one that is broken.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/bonded_sets.hpp>
#include <rackfit/rules/detail/joint/tenant_search.hpp>

namespace rackfit::detail {

/// Works on a list of roles in which placing one moves its need into its members.
class bonded_search {
public:
    using role_set = std::vector<resolved_role>;
    using numbers = std::vector<std::uint32_t>;

    /// Places the roles that are `active`. Unless it says yes, they are left as they were.
    [[nodiscard]] static fit solve(const search_space& space, role_set& roles,
                                   const numbers& active, meter& work) {
        if (const numbers concerned = roles_concerned(roles, active);
            2 * concerned.size() < roles.size())
            return solve_apart(space, roles, active, concerned, work);
        if (!work.spend(work_to_copy(space, roles))) return fit::unknown;
        const std::vector<bonded_set> bonds = bonds_among(roles, active);
        if (bonds.empty()) return solve_unbonded(space, roles, active, work);
        for (const bonded_set& each : bonds) {
            if (std::ranges::includes(each.roles, active))
                return confine_all(space, roles, active, each, work);
        }
        const std::vector<numbers> sets = linked_sets(roles, active, bonds);
        if (const bonded_set* const shared = bond_of_replicas(roles, sets, bonds)) {
            const fit verdict = fill_domains(space, roles, sets, shared->level, work);
            if (verdict != fit::unknown || work.spent()) return verdict;
        } else if (sets.size() > 1 && in_turn(space, roles, sets, work)) {
            return fit::yes;
        }
        return branch(space, roles, active, work);
    }

private:
    /// Each step of the search copies the space and the roles a few times.
    static std::uint64_t work_to_copy(const search_space& space, const role_set& roles) noexcept {
        std::uint64_t work = space.open.words().size();
        for (const resolved_role& each : roles) work += 64 + each.members.size();
        return work;
    }

    /// Solves on a copy of only the roles that are `concerned`, so that placing one replica of a
    /// thousand does not copy them all.
    static fit solve_apart(search_space space, role_set& roles, const numbers& active,
                           const numbers& concerned, meter& work) {
        role_set few;
        numbers wanted;
        std::uint64_t steps = 0;
        for (std::uint32_t number = 0; number < roles.size(); ++number) {
            steps += 8 + roles[number].members.size();
            if (few.size() == concerned.size() || concerned[few.size()] != number) {
                space.open.erase(roles[number].members);
                continue;
            }
            if (std::ranges::binary_search(active, number)) wanted.push_back(size32(few));
            few.push_back(roles[number]);
        }
        const fit verdict = work.spend(steps) ? solve(space, few, wanted, work) : fit::unknown;
        for (std::size_t at = 0; verdict == fit::yes && at < few.size(); ++at)
            roles[concerned[at]] = std::move(few[at]);
        return verdict;
    }

    /// Ignores any bonds.
    static fit solve_unbonded(const search_space& space, role_set& roles, const numbers& active,
                              meter& work) {
        role_set trial = roles;
        for (std::uint32_t number = 0; number < trial.size(); ++number) {
            if (!std::ranges::binary_search(active, number)) trial[number].rule.need = 0;
        }
        std::vector<assignment> found;
        const fit verdict = place_unbonded(space, trial, work, &found);
        if (verdict != fit::yes) return verdict;
        for (const std::uint32_t number : active) roles[number].take(found[number]);
        return verdict;
    }

    /// Takes the nodes that `active` got in `trial`, and none of the trial's confinement.
    static void adopt(role_set& roles, role_set& trial, const numbers& active) {
        for (const std::uint32_t number : active) {
            roles[number].members = std::move(trial[number].members);
            roles[number].pending = std::move(trial[number].pending);
            roles[number].rule.need = 0;
        }
    }

    static fit confine_all(const search_space& space, role_set& roles, const numbers& active,
                           const bonded_set& bond, meter& work) {
        role_set trial = roles;
        drop_bond(bond, trial);
        return for_each_region(space, roles, bond, work, [&](const node_set& region, meter& share) {
            const fit verdict = solve(space.confined_to(region), trial, active, share);
            if (verdict == fit::yes) adopt(roles, trial, active);
            return verdict;
        });
    }

    /// The bond that keeps each set within a domain, if the sets are alike and placed nowhere yet.
    static const bonded_set* bond_of_replicas(const role_set& roles,
                                              const std::vector<numbers>& sets,
                                              const std::vector<bonded_set>& bonds) {
        const auto are_alike = [&](std::uint32_t a, std::uint32_t b) {
            const auto limit = [](const resolved_bond& each) {
                return std::pair{each.level, each.most};
            };
            const resolved_role& x = roles[a];
            const resolved_role& y = roles[b];
            return x.rule == y.rule && x.job == y.job && x.usable == y.usable &&
                   y.members.empty() && y.bonds.size() == 1 &&
                   std::ranges::equal(x.bonds, y.bonds, {}, limit, limit);
        };
        const auto is_replica = [&](const numbers& set) {
            return std::ranges::equal(sets[0], set, are_alike);
        };
        const auto is_whole = [&](const bonded_set& each) {
            return each.most == 1 && each.roles.size() == sets[0].size();
        };
        return std::ranges::all_of(sets, is_replica) && std::ranges::all_of(bonds, is_whole)
                   ? bonds.data()
                   : nullptr;
    }

    /// What one domain takes does not bear on another, so filling each is exact; unless a cap on
    /// replicas reaches across them.
    static fit fill_domains(const search_space& space, role_set& roles,
                            const std::vector<numbers>& sets, level_id level, meter& work) {
        role_set filled = roles;
        numbers all;
        std::uint64_t need = 0;
        for (const std::uint32_t number : sets[0]) need += roles[number].whole_need();
        for (const numbers& set : sets) all.insert(all.end(), set.begin(), set.end());
        for (const bonded_set& each : bonds_among(roles, sorted(all))) drop_bond(each, filled);

        std::size_t done = 0;
        bool is_exact = std::ranges::all_of(
            roles[sets[0][0]].rule.replica_caps,
            [&](const replica_cap& each) { return space.shape().find_level(each.name) >= level; });
        for (const auto [domain, room] : by_room(space, level)) {
            node_set region{space.shape().nodes()};
            region.insert(space.shape().nodes(domain));
            const search_space here = space.confined_to(region);
            const std::size_t most =
                std::min<std::size_t>(need == 0 ? unlimited : room / need, sets.size() - done);
            std::optional<role_set> best;
            const std::size_t fitting =
                greatest_for_which(std::size_t{0}, most, [&](std::size_t count) {
                    const auto first =
                        all.begin() + static_cast<std::ptrdiff_t>(done * sets[0].size());
                    const numbers some = sorted(
                        {first, first + static_cast<std::ptrdiff_t>(count * sets[0].size())});
                    role_set trial = filled;
                    meter share{work, work.left() / 4};
                    const fit verdict = solve(here, trial, some, share);
                    is_exact = is_exact && verdict != fit::unknown;
                    if (verdict == fit::yes) best = std::move(trial);
                    return verdict == fit::yes;
                });
            if (best) filled = std::move(*best);
            done += fitting;
            if (done == sets.size() || work.spent()) break;
        }
        if (done < sets.size()) return is_exact && !work.spent() ? fit::no : fit::unknown;
        adopt(roles, filled, all);
        return fit::yes;
    }

    /// The sets as they come, and then in the opposite order.
    static bool in_turn(const search_space& space, role_set& roles, std::vector<numbers> sets,
                        meter& work) {
        for (int attempt = 0; attempt < 2; ++attempt, std::ranges::reverse(sets)) {
            role_set trial = roles;
            meter share{work, work.left() / 3};
            if (std::ranges::all_of(sets, [&](const numbers& set) {
                    return solve(space, trial, set, share) == fit::yes;
                })) {
                roles = std::move(trial);
                return true;
            }
        }
        return false;
    }

    static fit branch(const search_space& space, role_set& roles, const numbers& active,
                      meter& work) {
        if (!work.spend(work_to_copy(space, roles))) return fit::unknown;
        const std::vector<bonded_set> bonds = bonds_among(roles, active);
        role_set trial = roles;
        meter relaxed{work, work.left() / 2};
        const fit unbonded = solve_unbonded(space, trial, active, relaxed);
        if (unbonded == fit::no || bonds.empty()) {
            if (unbonded == fit::yes) adopt(roles, trial, active);
            return unbonded;
        }
        const auto broken = std::ranges::find_if(bonds, [&](const bonded_set& each) {
            return unbonded == fit::unknown ||
                   touched(space.shape(), trial, each).size() > each.most;
        });
        if (broken == bonds.end()) {
            adopt(roles, trial, active);
            return fit::yes;
        }
        return for_each_region(space, roles, *broken, work,
                               [&](const node_set& region, meter& share) {
                                   trial = roles;
                                   drop_bond(*broken, trial);
                                   std::vector<node_set> masks(broken->roles.size(), region);
                                   for (std::size_t at = 0; at < masks.size(); ++at) {
                                       const node_set*& usable = trial[broken->roles[at]].usable;
                                       if (usable == nullptr) continue;
                                       masks[at] &= *usable;
                                       usable = &masks[at];
                                   }
                                   const fit verdict = branch(space, trial, active, share);
                                   if (verdict == fit::yes) adopt(roles, trial, active);
                                   return verdict;
                               });
    }

    static numbers sorted(numbers some) {
        std::ranges::sort(some);
        return some;
    }
};

/// Whether all the roles fit together, under their rules and bonds. Exact, unless the work runs
/// out. On `yes`, `nodes`, if it is not null, gets an assignment for each.
[[nodiscard]] inline fit place_jointly(const search_space& space,
                                       std::span<const resolved_role> roles, meter& work,
                                       std::vector<assignment>* nodes) {
    if (std::ranges::all_of(roles, [](const resolved_role& each) { return each.bonds.empty(); }))
        return place_unbonded(space, roles, work, nodes);
    std::vector<resolved_role> placed{roles.begin(), roles.end()};
    std::vector<std::uint32_t> active(roles.size());
    std::iota(active.begin(), active.end(), 0U);
    for (const bonded_set& each : bonds_among(placed, active)) {
        if (touched(space.shape(), placed, each).size() > each.most) return fit::no;
    }
    std::erase_if(active, [&](std::uint32_t number) { return roles[number].rule.need == 0; });
    const fit verdict = bonded_search::solve(space, placed, active, work);
    if (verdict == fit::yes && nodes != nullptr) *nodes = taken_since(roles, placed);
    return verdict;
}

}  // namespace rackfit::detail
