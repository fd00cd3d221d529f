#pragma once

/// \file
/// A placement of several roles together, while it is being made.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/size_counts.hpp>
#include <rackfit/rules/detail/span/allocator.hpp>
#include <rackfit/rules/placement_problem.hpp>
#include <rackfit/rules/replica_tracker.hpp>

namespace rackfit::detail {

/// The domains of a level from the first that may have one of the nodes to the last. Within a bond
/// those are few. \pre The set can hold every node.
[[nodiscard]] inline domain_range domains_around(const tree& shape, const node_set& nodes,
                                                 level_id level) noexcept {
    const std::span<const std::uint64_t> words = nodes.words();
    std::uint32_t first = 0;
    std::uint32_t last = size32(words);
    while (first < last && words[first] == 0) ++first;
    if (first == last) return {};
    while (words[last - 1] == 0) --last;
    const node_id lowest{first * word_bits + lowest_bit(words[first])};
    const node_id highest{(last - 1) * word_bits + highest_bit(words[last - 1])};
    return {to_index(shape.domain_of(lowest, level)),
            to_index(shape.domain_of(highest, level)) + 1};
}

/// The nodes that a joint search may hand out. The domains of `bin_level` are its *bins*.
struct search_space {
    explicit search_space(const placement_problem& problem)
        : view{&problem.view()},
          idle{problem.idle},
          bin_level{problem.shape().rack_level()},
          open{problem.shape().nodes()} {
        const node_set* last = nullptr;
        for (const resolved_role& role : problem.roles) {
            if (role.usable != nullptr && std::exchange(last, role.usable) != role.usable)
                open |= *role.usable;
        }
    }

    [[nodiscard]] const tree& shape() const noexcept { return view->shape(); }
    [[nodiscard]] bool is_idle(node_id node) const noexcept {
        return idle == nullptr || idle->contains(node);
    }

    [[nodiscard]] search_space confined_to(const node_set& region) const {
        search_space inner = *this;
        inner.open &= region;
        return inner;
    }

    const state_view* view;
    const node_set* idle;
    level_id bin_level;
    node_set open;
};

/// Whether any of its usable nodes will do for the role, so long as each item lies in one bin.
[[nodiscard]] inline bool is_packable(const tree& shape, const resolved_role& role,
                                      level_id bin_level) noexcept {
    const count_rules& rule = role.rule;
    const bool is_whole = role.members.empty();
    const level_id below = level_below(bin_level);
    if (rule.portion || rule.exclusive || !rule.replica_caps.empty() || rule.limits_shares(shape) ||
        rule.quantum[below] != 1 || rule.most[below] != unlimited ||
        (rule.spread && !(is_whole && rule.need == rule.unit))) {
        return false;
    }
    return (is_whole && rule.most[bin_level] == 1) ||
           (rule.most[level_id{0}] == unlimited && rule.quantum[bin_level] == rule.step);
}

/// The nodes that have been given to each role so far. The space and the roles must outlive it.
class joint_draft {
public:
    using numbers = std::span<const std::uint32_t>;

    joint_draft(const search_space& space, std::span<const resolved_role> roles)
        : space_{&space},
          roles_{roles},
          added_(roles.size()),
          taken_{shape().nodes()},
          view_{space.view->without()} {
        std::uint32_t lead = 0;  // Boyer and Moore's majority vote.
        for (std::uint32_t number = 0; number < roles.size(); ++number) {
            const resolved_role& role = roles[number];
            taken_.insert(role.members);
            if (role.rule.portion) share(role, role.members, role.pending);
            if (role.rule.exclusive) exclusive_.push_back(number);
            if (!role.wants_ranks() || !detail::is_packable(shape(), role, space.bin_level))
                continue;
            if (lead == 0) commonest_ = role.usable;
            commonest_ == role.usable ? ++lead : --lead;
        }
    }

    [[nodiscard]] const search_space& space() const noexcept { return *space_; }
    [[nodiscard]] const tree& shape() const noexcept { return space_->shape(); }
    [[nodiscard]] std::span<const resolved_role> roles() const noexcept { return roles_; }

    /// The view of the space, with the room that the roles' portions have taken.
    [[nodiscard]] const state_view& view() const noexcept { return view_; }

    /// The usable nodes of most of the packable roles; null if there is none.
    [[nodiscard]] const node_set* commonest() const noexcept { return commonest_; }

    /// The roles of a job that has an exclusive one see nodes that no other does.
    [[nodiscard]] bool is_packable(std::uint32_t number) const noexcept {
        return detail::is_packable(shape(), roles_[number], space_->bin_level) &&
               std::ranges::none_of(exclusive_, [&](std::uint32_t other) {
                   return roles_[other].job == roles_[number].job;
               });
    }

    /// *Interchangeable* roles are packable, and all see the same nodes, so counts by size decide
    /// exactly for them.
    [[nodiscard]] bool is_interchangeable(std::uint32_t number) const noexcept {
        return roles_[number].usable == commonest_ && is_packable(number);
    }

    /// The nodes that the role may still take, beside the others.
    [[nodiscard]] node_set usable(std::uint32_t number) const {
        const resolved_role& own = roles_[number];
        node_set nodes = space_->open;
        nodes &= *own.usable;
        nodes -= own.rule.portion ? taken_whole() : taken_;
        if (!own.rule.replica_caps.empty())
            replicas_beside(number).keep_allowed(own.replica, nodes);
        const auto keep_out_of = [&](std::uint32_t other, level_id level) {
            drop_domains_of(shape(), roles_[other].members, level, nodes);
            drop_domains_of(shape(), added_[other].nodes, level, nodes);
        };
        for (const std::uint32_t other : exclusive_) {
            if (roles_[other].job != own.job) keep_out_of(other, *roles_[other].rule.exclusive);
        }
        for (std::uint32_t other = 0; own.rule.exclusive && other < roles_.size(); ++other) {
            if (roles_[other].job != own.job) keep_out_of(other, *own.rule.exclusive);
        }
        if (own.rule.spread) keep_out_of(number, own.rule.slice_level);
        return nodes;
    }

    /// The nodes of the space, but for domains that an exclusive role keeps from all of these.
    [[nodiscard]] node_set open_to(numbers pending) const {
        if (exclusive_.empty()) return space_->open;
        node_set nodes{shape().nodes()};
        for (const std::uint32_t number : pending) nodes |= usable(number);
        return nodes;
    }

    /// The replicas of the role's job, as far as they are placed.
    [[nodiscard]] replica_tracker replicas_beside(std::uint32_t number) const {
        replica_tracker replicas{shape(), &view_.state(), roles_[number].rule.replica_caps};
        for (std::uint32_t other = 0; other < roles_.size(); ++other) {
            if (roles_[other].job != roles_[number].job) continue;
            replicas.add(roles_[other].replica, roles_[other].members);
            replicas.add(roles_[other].replica, added_[other].nodes);
            replicas.add(roles_[other].replica, added_[other].spares);
        }
        return replicas;
    }

    /// \pre The role has been given nothing yet.
    void add(std::uint32_t number, assignment given) {
        taken_.insert(given.nodes);
        taken_.insert(given.spares);
        if (roles_[number].rule.portion) share(roles_[number], given.nodes, given);
        added_[number] = std::move(given);
    }

    /// Gives the role `count` of the nodes of `from` in `within`. \pre There are that many left.
    void add(std::uint32_t number, const node_set& from, node_range within, std::uint32_t count) {
        if (added_[number].nodes.empty()) added_[number].nodes.reserve(roles_[number].rule.need);
        for (const bool preferred : {true, false}) {
            const bool idle = preferred == roles_[number].prefers_idle;
            for (auto node = within.begin(); count > 0 && node != within.end(); ++node) {
                if (from.contains(*node) && !taken_.contains(*node) &&
                    space_->is_idle(*node) == idle) {
                    taken_.insert(*node);
                    added_[number].nodes.push_back(*node);
                    --count;
                }
            }
        }
    }

    /// \pre The role takes whole nodes.
    void take_back(std::uint32_t number) noexcept {
        taken_.erase(added_[number].nodes);
        added_[number].nodes.clear();
    }

    /// The rooms that `nodes` leave, and the items of the pending roles.
    [[nodiscard, gnu::flatten]] size_counts count(node_set nodes, numbers pending) const {
        const level_id level = space_->bin_level;
        size_counts all{shape().largest_domain(level)};
        nodes -= taken_;
        const domain_range bins = domains_around(shape(), nodes, level);
        all.rooms[0] = shape().domains(level).size() - bins.size();
        for (const domain_id bin : bins) ++all.rooms[nodes.count(shape().nodes(bin))];
        for (const std::uint32_t number : pending) all.add_items(roles_[number].rule, level);
        return all;
    }

    [[nodiscard]] std::vector<assignment> finish() && {
        for (assignment& each : added_) std::ranges::sort(each.nodes);
        return std::move(added_);
    }

private:
    void share(const resolved_role& role, std::span<const node_id> nodes,
               const assignment& pending) {
        if (!shared_) shared_.emplace(shape().nodes());
        shared_->insert(nodes);
        shared_->erase(pending.spares);
        for (std::size_t rank = 0; rank < pending.nodes.size(); ++rank)
            view_.set_part(pending.nodes[rank], *role.rule.portion,
                           pending.gpus.empty() ? 0 : pending.gpus[rank], true);
    }

    [[nodiscard]] node_set taken_whole() const {
        node_set nodes = taken_;
        if (shared_) nodes -= *shared_;
        return nodes;
    }

    const search_space* space_;
    std::span<const resolved_role> roles_;
    std::vector<assignment> added_;
    node_set taken_;
    std::optional<node_set> shared_;  // Those of them that have portions.
    state_view view_;
    std::vector<std::uint32_t> exclusive_;
    const node_set* commonest_ = nullptr;
};

/// Gives one role the least span on these nodes.
[[nodiscard]] inline fit place_on(joint_draft& draft, std::uint32_t number, node_set usable,
                                  meter& work) {
    const resolved_role& role = draft.roles()[number];
    if (is_lone_rank(role.rule, role.members)) {
        const auto slot = best_slot(draft.view(), *role.rule.portion, usable);
        if (slot) draft.add(number, assignment_at(*slot));
        return slot ? fit::yes : fit::no;
    }
    const allocator source{draft.view(), role.rule, std::move(usable), role.members};
    const span_answer answer = source.solve(role.rule.need, work, role.rule.portion.has_value());
    if (answer.shares.empty()) return answer.proved ? fit::no : fit::unknown;
    if (role.rule.portion || !answer.nodes.empty()) {
        draft.add(number, source.assign(answer));
    } else {
        for (const auto [leaf, amount] : answer.shares)
            draft.add(number, source.usable(), draft.shape().nodes(leaf), amount);
    }
    return fit::yes;
}

/// Places one role beside those that the draft has. A replica keeps to the domains that it has
/// entered if it can, which leaves the rest to the others.
[[nodiscard]] inline fit place_beside(joint_draft& draft, std::uint32_t number, meter& work) {
    const resolved_role& role = draft.roles()[number];
    if (!role.rule.replica_caps.empty()) {
        node_set near = draft.usable(number);
        draft.replicas_beside(number).keep_entered(role.replica, near);
        if (!near.empty() && place_on(draft, number, std::move(near), work) == fit::yes)
            return fit::yes;
    }
    return place_on(draft, number, draft.usable(number), work);
}

}  // namespace rackfit::detail
