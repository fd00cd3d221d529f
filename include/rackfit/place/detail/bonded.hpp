#pragma once

/// \file
/// Places parts together when some of them have bonds: limits on their joint span.
///
/// A bond is kept by confining its parts to a few domains, after which it can be forgotten. So the
/// search is over those domains, and `joint_placer` does the rest:
///  1. A bond on all the parts: each choice of domains is tried.
///  2. Replicas that are alike, each within a domain: each domain takes as many as it can.
///  3. Otherwise the bonded sets are placed in turn; and if that fails, all are placed as if there
///     were no bonds, and the search branches on one that is broken.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/place/detail/joint.hpp>
#include <rackfit/place/detail/reach.hpp>

namespace rackfit::detail {

/// Works on a list of parts in which placing one moves its need into its members.
class bonded_placer {
public:
    using part_list = std::vector<part>;
    using numbers = std::vector<std::uint32_t>;

    /// Places the parts that are `active`. Unless it says yes, they are left as they were.
    [[nodiscard]] static fit solve(const site& offer, part_list& parts, const numbers& active,
                                   meter& work) {
        if (!work.spend(work_to_copy(offer, parts))) return fit::unknown;
        const std::vector<bonded_set> bonds = bonds_among(parts, active);
        if (bonds.empty()) return solve_unbonded(offer, parts, active, work);
        for (const bonded_set& each : bonds) {
            if (std::ranges::includes(each.parts, active))
                return confine_all(offer, parts, active, each, work);
        }
        const std::vector<numbers> sets = linked_sets(parts, active, bonds);
        if (const bonded_set* const shared = bond_of_replicas(parts, sets, bonds)) {
            const fit verdict = deal_replicas(offer, parts, sets, shared->level, work);
            if (verdict != fit::unknown || work.spent()) return verdict;
        } else if (sets.size() > 1 && in_turn(offer, parts, sets, work)) {
            return fit::yes;
        }
        return branch(offer, parts, active, work);
    }

private:
    /// Each step of the search copies the site and the parts a few times.
    static std::uint64_t work_to_copy(const site& offer, const part_list& parts) noexcept {
        std::uint64_t work = offer.ordinary.words().size();
        for (const part& each : parts) work += 64 + each.members.size();
        return work;
    }

    /// Ignores any bonds.
    static fit solve_unbonded(const site& offer, part_list& parts, const numbers& active,
                              meter& work) {
        part_list trial = parts;
        for (std::uint32_t number = 0; number < trial.size(); ++number) {
            if (!std::ranges::binary_search(active, number)) trial[number].rule.need = 0;
        }
        joint_placer placer{offer, trial, work};
        const fit verdict = placer.solve();
        if (verdict != fit::yes) return verdict;
        const auto nodes = std::move(placer).nodes();
        for (const std::uint32_t number : active) {
            parts[number].members.insert(parts[number].members.end(), nodes[number].begin(),
                                         nodes[number].end());
            parts[number].rule.need = 0;
        }
        return verdict;
    }

    /// Takes the nodes that `active` got in `trial`, and none of the trial's confinement.
    static void adopt(part_list& parts, part_list& trial, const numbers& active) {
        for (const std::uint32_t number : active) {
            parts[number].members = std::move(trial[number].members);
            parts[number].rule.need = 0;
        }
    }

    static fit confine_all(const site& offer, part_list& parts, const numbers& active,
                           const bonded_set& bond, meter& work) {
        part_list trial = parts;
        forget(bond, trial);
        return for_each_reach(offer, parts, bond, work, [&](const node_set& reach, meter& share) {
            const fit verdict = solve(confined(offer, reach), trial, active, share);
            if (verdict == fit::yes) adopt(parts, trial, active);
            return verdict;
        });
    }

    /// The bond that keeps each set within a domain, if the sets are alike and placed nowhere yet.
    static const bonded_set* bond_of_replicas(const part_list& parts,
                                              const std::vector<numbers>& sets,
                                              const std::vector<bonded_set>& bonds) {
        const auto are_alike = [&](std::uint32_t a, std::uint32_t b) {
            const auto limit = [](const tie& each) { return std::pair{each.level, each.most}; };
            const part& x = parts[a];
            const part& y = parts[b];
            return x.rule == y.rule && x.job == y.job && x.selected == y.selected &&
                   x.borrow == y.borrow && y.members.empty() && y.ties.size() == 1 &&
                   std::ranges::equal(x.ties, y.ties, {}, limit, limit);
        };
        const auto is_replica = [&](const numbers& set) {
            return std::ranges::equal(sets[0], set, are_alike);
        };
        const auto is_whole = [&](const bonded_set& each) {
            return each.most == 1 && each.parts.size() == sets[0].size();
        };
        return std::ranges::all_of(sets, is_replica) && std::ranges::all_of(bonds, is_whole)
                   ? bonds.data()
                   : nullptr;
    }

    /// What one domain takes does not bear on another, so filling each is exact.
    static fit deal_replicas(const site& offer, part_list& parts, const std::vector<numbers>& sets,
                             level_id level, meter& work) {
        part_list dealt = parts;
        numbers all;
        std::uint64_t need = 0;
        for (const std::uint32_t number : sets[0]) need += parts[number].rule.need;
        for (const numbers& set : sets) all.insert(all.end(), set.begin(), set.end());
        for (const bonded_set& each : bonds_among(parts, sorted(all))) forget(each, dealt);

        std::size_t done = 0;
        bool is_exact = true;
        for (const auto [domain, room] : by_room(offer, offer.shape->domains(level))) {
            node_set reach{offer.shape->nodes()};
            reach.insert(offer.shape->nodes(domain));
            const site here = confined(offer, reach);
            std::size_t fitting = 0;
            std::size_t most = std::min<std::size_t>(room / need, sets.size() - done);
            std::optional<part_list> best;
            for (std::size_t count = most; fitting < most; count = most - (most - fitting) / 2) {
                const auto first = all.begin() + static_cast<std::ptrdiff_t>(done * sets[0].size());
                const numbers some =
                    sorted({first, first + static_cast<std::ptrdiff_t>(count * sets[0].size())});
                part_list trial = dealt;
                meter share{work, work.left() / 4};
                const fit verdict = solve(here, trial, some, share);
                is_exact = is_exact && verdict != fit::unknown;
                if (verdict == fit::yes) best = std::move(trial);
                (verdict == fit::yes ? fitting : most) = verdict == fit::yes ? count : count - 1;
            }
            if (best) dealt = std::move(*best);
            done += fitting;
            if (done == sets.size() || work.spent()) break;
        }
        if (done < sets.size()) return is_exact && !work.spent() ? fit::no : fit::unknown;
        adopt(parts, dealt, all);
        return fit::yes;
    }

    /// The sets as they come, and then in the opposite order.
    static bool in_turn(const site& offer, part_list& parts, std::vector<numbers> sets,
                        meter& work) {
        for (int attempt = 0; attempt < 2; ++attempt, std::ranges::reverse(sets)) {
            part_list trial = parts;
            meter share{work, work.left() / 3};
            if (std::ranges::all_of(sets, [&](const numbers& set) {
                    return solve(offer, trial, set, share) == fit::yes;
                })) {
                parts = std::move(trial);
                return true;
            }
        }
        return false;
    }

    static fit branch(const site& offer, part_list& parts, const numbers& active, meter& work) {
        if (!work.spend(work_to_copy(offer, parts))) return fit::unknown;
        const std::vector<bonded_set> bonds = bonds_among(parts, active);
        part_list trial = parts;
        meter relaxed{work, work.left() / 2};
        const fit unbonded = solve_unbonded(offer, trial, active, relaxed);
        if (unbonded == fit::no || bonds.empty()) {
            if (unbonded == fit::yes) adopt(parts, trial, active);
            return unbonded;
        }
        const auto broken = std::ranges::find_if(bonds, [&](const bonded_set& each) {
            return unbonded == fit::unknown ||
                   touched(*offer.shape, trial, each).size() > each.most;
        });
        if (broken == bonds.end()) {
            adopt(parts, trial, active);
            return fit::yes;
        }
        return for_each_reach(offer, parts, *broken, work,
                              [&](const node_set& reach, meter& share) {
                                  trial = parts;
                                  forget(*broken, trial);
                                  std::vector<node_set> masks(broken->parts.size(), reach);
                                  for (std::size_t at = 0; at < masks.size(); ++at) {
                                      const node_set*& selected = trial[broken->parts[at]].selected;
                                      if (selected != nullptr) masks[at] &= *selected;
                                      selected = &masks[at];
                                  }
                                  const fit verdict = branch(offer, trial, active, share);
                                  if (verdict == fit::yes) adopt(parts, trial, active);
                                  return verdict;
                              });
    }

    static numbers sorted(numbers some) {
        std::ranges::sort(some);
        return some;
    }
};

/// Whether all the parts fit together, under their rules and bonds. Exact, unless the work runs
/// out. On `yes`, `nodes`, if it is not null, gets the new nodes of each part, in ascending order.
[[nodiscard]] inline fit place_jointly(const site& offer, std::span<const part> parts, meter& work,
                                       std::vector<std::vector<node_id>>* nodes = nullptr) {
    if (std::ranges::all_of(parts, [](const part& each) { return each.ties.empty(); })) {
        joint_placer placer{offer, parts, work};
        const fit verdict = placer.solve();
        if (verdict == fit::yes && nodes != nullptr) *nodes = std::move(placer).nodes();
        return verdict;
    }
    std::vector<part> placed{parts.begin(), parts.end()};
    std::vector<std::uint32_t> active(parts.size());
    std::iota(active.begin(), active.end(), 0U);
    for (const bonded_set& each : bonds_among(placed, active)) {
        if (touched(*offer.shape, placed, each).size() > each.most) return fit::no;
    }
    std::erase_if(active, [&](std::uint32_t number) { return parts[number].rule.need == 0; });
    const fit verdict = bonded_placer::solve(offer, placed, active, work);
    if (verdict != fit::yes || nodes == nullptr) return verdict;
    nodes->clear();
    for (std::size_t number = 0; number < parts.size(); ++number) {
        const std::vector<node_id>& all = placed[number].members;
        nodes->emplace_back(all.begin() + std::ssize(parts[number].members), all.end());
    }
    return verdict;
}

}  // namespace rackfit::detail
