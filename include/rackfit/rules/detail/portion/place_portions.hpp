#pragma once

/// \file
/// Places the roles that take a part of a node, once those of whole nodes have theirs.

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include <rackfit/rules/detail/joint/joint_draft.hpp>
#include <rackfit/rules/detail/portion/best_slot.hpp>

namespace rackfit::detail {

/// A proof that the portions cannot fit, wherever the other roles go: one has room on no node, or
/// together they need more GPUs than are left.
[[nodiscard]] inline bool portions_cannot_fit(const placement_problem& problem) {
    const state_view& view = problem.view();
    const node_set part_used = view.part_used(problem.shape().nodes());
    node_set open{problem.shape().nodes()};
    std::int64_t whole_nodes = 0;
    for (const resolved_role& role : problem.roles) {
        if (role.portion != nullptr || role.wants_nodes()) open |= *role.usable;
        whole_nodes -= role.rule.need;
    }
    std::int64_t gpu_room = 0;
    std::int64_t most_gpus = 0;
    open.for_each([&](node_id node) {
        const std::int64_t gpus = view.room(node).gpu_total();
        if (part_used.contains(node)) {
            gpu_room += gpus;
        } else {
            ++whole_nodes;
            most_gpus = std::max(most_gpus, gpus);
        }
    });
    gpu_room += whole_nodes * most_gpus;
    return std::ranges::any_of(problem.roles, [&](const resolved_role& role) {
        if (role.portion == nullptr) return false;
        gpu_room -= std::int64_t{role.portion->gpus} * role.portion->gpu_share;
        node_set usable = *role.usable;
        if (whole_nodes == 0) usable &= part_used;
        return gpu_room < 0 || !best_slot(view, *role.portion, usable);
    });
}

/// Best fit decreasing, with the jobs that move before those that wait. `found` has the nodes of
/// the other roles.
[[nodiscard]] inline fit place_portions(const placement_problem& problem,
                                        std::vector<assignment>& found, meter& work) {
    const search_space space{problem};
    joint_draft others{space, problem.roles};
    std::vector<std::uint32_t> order;
    for (std::uint32_t number = 0; number < found.size(); ++number) {
        others.add(number, found[number].nodes);
        if (problem.roles[number].portion != nullptr) order.push_back(number);
    }
    std::ranges::sort(order, {}, [&](std::uint32_t number) {
        const portion& wanted = *problem.roles[number].portion;
        return std::tuple{!problem.roles[number].prefers_idle, ~(wanted.gpus * wanted.gpu_share),
                          -wanted.cpu, -wanted.memory, number};
    });
    state_view after = problem.view().without();
    for (const std::uint32_t number : order) {
        const portion& wanted = *problem.roles[number].portion;
        const node_set usable = others.usable(number);
        if (!work.spend(4 * std::uint64_t{usable.size()} + 16) && number != order.front())
            return fit::unknown;
        const auto slot = best_slot(after, wanted, usable);
        if (!slot) return portions_cannot_fit(problem) ? fit::no : fit::unknown;
        found[number] = {{slot->node}, slot->gpus};
        const placement tenant{
            .request = {.portion = wanted}, .nodes = {slot->node}, .gpus = slot->gpus};
        after.put_in({&tenant, 1});
    }
    return fit::yes;
}

}  // namespace rackfit::detail
