#pragma once

/// \file
/// Places several roles together, when some of them take parts of nodes.
///
/// Each method is tried only if those before it settle nothing:
///  1. The roles of whole nodes, and then the others in turn, the largest first. If one of those
///     that may lie anywhere finds no room, they are all packed afresh.
///  2. Packing all the ranks, which can refute the problem.
///  3. As the first, with the whole nodes last.
///  4. Every layout of each role of portions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/joint_search.hpp>
#include <rackfit/rules/detail/joint/rank_packing.hpp>

namespace rackfit::detail {

/// What it takes to find the best slot for a role of portions.
[[nodiscard]] inline std::uint64_t work_per_tenant(const tree& shape) noexcept {
    return 4 * std::uint64_t{shape.nodes().size()} + 16;
}

/// The space, the roles and the meter must outlive it.
class tenant_search {
public:
    tenant_search(const search_space& space, std::span<const resolved_role> roles, meter& work)
        : space_{&space}, start_{roles}, work_{&work} {
        for (std::uint32_t number = 0; number < roles.size(); ++number) {
            if (roles[number].wants_ranks())
                (roles[number].rule.portion ? tenants_ : whole_).push_back(number);
        }
        sort_by(tenants_, [&](std::uint32_t number) {
            const portion& wanted = *roles[number].rule.portion;
            return std::tuple{lies_anywhere(number), !roles[number].prefers_idle,
                              ~(wanted.gpus * wanted.gpu_share), -wanted.cpu, -wanted.memory};
        });
    }

    /// Exact, unless the work runs out, or a role has spares or shares a GPU. Call it once.
    [[nodiscard]] fit solve() {
        role_set roles(start_.begin(), start_.end());
        if (const fit whole = place_whole(roles); whole != fit::yes) return whole;
        const fit greedy = place_tenants(roles);
        if (greedy == fit::yes) return keep(std::move(roles));
        if (greedy == fit::no && whole_.empty()) return greedy;

        roles.assign(start_.begin(), start_.end());
        if (is_refuted(roles, 0, work_->left() / 4)) return fit::no;
        if (!whole_.empty()) {
            const fit alone = place_tenants(roles);
            if (alone == fit::no) return alone;
            if (alone == fit::yes && place_whole(roles) == fit::yes) return keep(std::move(roles));
        }
        if (try_every_layout({start_.begin(), start_.end()}, 0)) return fit::yes;
        return is_exhaustive_ && !work_->spent() ? fit::no : fit::unknown;
    }

    /// The new nodes of each role. \pre `solve` said yes.
    [[nodiscard]] std::vector<assignment> nodes() const { return taken_since(start_, placed_); }

private:
    using role_set = std::vector<resolved_role>;

    [[nodiscard]] const tree& shape() const noexcept { return space_->shape(); }

    /// Whether its ranks may go to any nodes that it can use, and that have room for them.
    [[nodiscard]] bool lies_anywhere(std::uint32_t number) const noexcept {
        const resolved_role& role = start_[number];
        const count_rules& rule = role.rule;
        const bool has_no_shape =
            rule.need == 1 || (rule.step == 1 && !rule.spread && !rule.limits_shares(shape()) &&
                               rule.most[level_id{0}] == unlimited);
        return has_no_shape && role.members.empty() && !rule.exclusive && rule.replica_caps.empty();
    }

    fit keep(role_set roles) {
        placed_ = std::move(roles);
        return fit::yes;
    }

    fit place_whole(role_set& roles) const {
        if (whole_.empty()) return fit::yes;
        joint_search search{*space_, roles, *work_};
        const fit verdict = search.solve();
        if (verdict != fit::yes) return verdict;
        const std::vector<assignment> found = std::move(search).nodes();
        for (const std::uint32_t number : whole_) roles[number].take(found[number]);
        return verdict;
    }

    /// `no` is a proof for the nodes that the roles have so far.
    fit place_tenants(role_set& roles) const {
        const auto loose = std::ranges::partition_point(
            tenants_, [&](std::uint32_t number) { return !lies_anywhere(number); });
        fit verdict = place_in_turn(roles, {tenants_.begin(), loose});
        if (verdict != fit::yes) return verdict;
        const std::span<const std::uint32_t> rest{loose, tenants_.end()};
        verdict = place_in_turn(roles, rest);
        if (verdict == fit::unknown) verdict = pack(roles, rest);
        return verdict == fit::no && loose != tenants_.begin() ? fit::unknown : verdict;
    }

    /// Places all or none, by the host's policy. `no` if the first does not fit.
    fit place_in_turn(role_set& roles, std::span<const std::uint32_t> numbers) const {
        meter share{*work_, work_->left() / 2};
        joint_draft draft{*space_, roles};
        for (const std::uint32_t number : numbers) {
            if (!share.spend(work_per_tenant(shape())) && number != numbers.front())
                return fit::unknown;
            const fit verdict = place_beside(draft, number, share);
            if (verdict != fit::yes) return number == numbers.front() ? verdict : fit::unknown;
        }
        return adopt(std::move(draft), numbers, roles);
    }

    fit pack(role_set& roles, std::span<const std::uint32_t> numbers) const {
        meter share{*work_, work_->left() / 2};
        joint_draft draft{*space_, roles};
        rank_packing packing{draft, numbers};
        if (const fit verdict = packing.solve(share); verdict != fit::yes) return verdict;
        auto nodes = packing.nodes();
        for (std::size_t at = 0; at < numbers.size(); ++at) {
            const count_rules& rule = roles[numbers[at]].rule;
            const node_set usable = draft.usable(numbers[at]);
            const auto has_room = [&](node_id node) {
                const std::uint32_t ranks = size32(std::ranges::equal_range(nodes[at], node));
                return usable.contains(node) &&
                       ranks_that_fit(draft.view().room(node), *rule.portion, rule.per_node) >=
                           ranks;
            };
            if (!std::ranges::all_of(nodes[at], has_room)) return fit::unknown;
            draft.add(numbers[at], with_gpus(draft.view(), *rule.portion, std::move(nodes[at])));
        }
        return adopt(std::move(draft), numbers, roles);
    }

    static fit adopt(joint_draft draft, std::span<const std::uint32_t> numbers, role_set& roles) {
        const std::vector<assignment> found = std::move(draft).finish();
        for (const std::uint32_t number : numbers) roles[number].take(found[number]);
        return fit::yes;
    }

    /// Whether the whole ranks, and the tenants from the one at `first` on, cannot be packed.
    [[nodiscard]] bool is_refuted(const role_set& roles, std::size_t first,
                                  std::uint64_t most_work) const {
        std::vector<std::uint32_t> numbers = whole_;
        std::ranges::copy(std::span{tenants_}.subspan(first), std::back_inserter(numbers));
        meter share{*work_, most_work};
        const joint_draft draft{*space_, roles};
        return rank_packing{draft, numbers}.solve(share) == fit::no;
    }

    bool try_every_layout(role_set roles, std::size_t next) {
        constexpr std::uint32_t deepest = 256;  // It may go a call deep for each rank.
        const std::uint64_t pass_work = 16 * (shape().nodes().size() + roles.size());
        if (!work_->spend(pass_work)) return false;
        if (next == tenants_.size()) {
            const fit whole = place_whole(roles);
            is_exhaustive_ = is_exhaustive_ && whole != fit::unknown;
            return whole == fit::yes && keep(std::move(roles)) == fit::yes;
        }
        if (next > 0 && is_refuted(roles, next, 8 * pass_work)) return false;

        const std::uint32_t number = tenants_[next];
        const resolved_role& role = roles[number];
        const portion& wanted = *role.rule.portion;
        const bool is_searched =
            role.rule.unit == role.rule.slice && role.rule.need <= deepest && next < deepest;
        is_exhaustive_ = is_exhaustive_ && is_searched && wanted.gpu_share == whole_gpu;
        if (!is_searched) return false;

        const joint_draft draft{*space_, roles};
        const std::vector<cell> cells = cells_for(draft, number);
        const auto go_on = [&](std::span<const cell> layout) {
            std::vector<node_id> nodes;
            for (const cell& each : layout) nodes.insert(nodes.end(), each.room, each.sample);
            role_set after = roles;
            after[number].take(with_gpus(draft.view(), wanted, std::move(nodes)));
            return try_every_layout(std::move(after), next + 1);
        };
        return layout_walk{draft.view().state(), role.rule, role.members, cells, *work_, go_on,
                           never_futile}
            .run();
    }

    /// A cell for each node that has a slot.
    [[nodiscard]] std::vector<cell> cells_for(const joint_draft& draft,
                                              std::uint32_t number) const {
        const resolved_role& role = draft.roles()[number];
        const slot_set slots{draft.view(), role.rule, draft.usable(number), role.members};
        const auto are_alike = [&](node_id a, node_id b) {
            const auto tells_apart = [&](const resolved_role& each) {
                return !each.rule.member_caps.empty() || !each.rule.replica_caps.empty() ||
                       std::ranges::count(each.members, a) + std::ranges::count(each.members, b) >
                           0 ||
                       (each.usable != nullptr &&
                        each.usable->contains(a) != each.usable->contains(b));
            };
            return draft.view().room(a) == draft.view().room(b) &&
                   std::ranges::none_of(draft.roles(), tells_apart);
        };
        std::vector<cell> cells;
        slots.nodes().for_each([&](node_id node) {
            const bool is_twin = !cells.empty() &&
                                 shape().leaf_of(cells.back().sample) == shape().leaf_of(node) &&
                                 are_alike(cells.back().sample, node);
            cells.push_back({node, size32(cells), slots.count(node), is_twin});
        });
        return cells;
    }

    const search_space* space_;
    std::span<const resolved_role> start_;
    meter* work_;
    std::vector<std::uint32_t> whole_;
    std::vector<std::uint32_t> tenants_;  // Those that may lie anywhere are last.
    role_set placed_;
    bool is_exhaustive_ = true;
};

/// Whether some gang has more replicas to place than its caps allow on the open nodes.
[[nodiscard]] inline bool has_too_many_replicas(const search_space& space,
                                                std::span<const resolved_role> roles) {
    std::map<std::uint32_t, std::set<std::uint32_t>> replicas;
    std::map<std::uint32_t, const resolved_role*> samples;
    for (const resolved_role& role : roles) {
        if (!role.wants_ranks() || role.rule.replica_caps.empty()) continue;
        replicas[role.job].insert(role.replica);
        samples[role.job] = &role;
    }
    return std::ranges::any_of(samples, [&](const auto& job) {
        return replica_tracker{space.shape(), &space.view->state(), job.second->rule.replica_caps}
                   .most_on(space.open) < replicas[job.first].size();
    });
}

/// Whether the roles fit together, their bonds aside. On `yes`, `found`, if it is not null, gets an
/// assignment for each.
[[nodiscard]] inline fit place_unbonded(const search_space& space,
                                        std::span<const resolved_role> roles, meter& work,
                                        std::vector<assignment>* found) {
    if (has_too_many_replicas(space, roles)) return fit::no;
    const auto run = [&](auto search) {
        const fit verdict = search.solve();
        if (verdict == fit::yes && found != nullptr) *found = std::move(search).nodes();
        return verdict;
    };
    const bool has_tenants = std::ranges::any_of(
        roles, [](const resolved_role& role) { return role.wants_ranks() && role.rule.portion; });
    return has_tenants ? run(tenant_search{space, roles, work})
                       : run(joint_search{space, roles, work});
}

}  // namespace rackfit::detail
