#pragma once

/// \file
/// What the checker needs to know of one step. It shares no code with the planner.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/plan.hpp>
#include <rackfit/rules/check.hpp>
#include <rackfit/rules/detail/check_shape.hpp>

namespace rackfit::detail::checker {

enum class use : std::uint8_t { rank, borrowed_rank, spare, tenant, fence };

/// Whether two jobs cannot have one node in these ways.
[[nodiscard]] constexpr bool clash(use a, use b) noexcept {
    if (a == use::tenant && b == use::tenant) return false;
    return std::min(a, b) != use::borrowed_rank || std::max(a, b) != use::spare;
}

using claim_list = std::vector<std::pair<node_id, use>>;

/// In ascending order.
[[nodiscard]] inline claim_list claims_of(const tree& shape, std::span<const placement> roles) {
    claim_list claims;
    for (const placement& role : roles) {
        for (const node_id node : role.nodes) {
            if (node == no_node) continue;
            const use whole = role.request.borrow ? use::borrowed_rank : use::rank;
            claims.emplace_back(node, role.request.portion ? use::tenant : whole);
        }
        for (const node_id node : role.spares) claims.emplace_back(node, use::spare);
        const auto level = exclusive_level_of(shape, role.request);
        if (!level) continue;
        for (const domain_id domain : domains_touched(shape, all_nodes(role), *level)) {
            for (const node_id node : shape.nodes(domain)) claims.emplace_back(node, use::fence);
        }
    }
    sort_unique(claims);
    return claims;
}

/// A rank that takes a part of a node, and comes or goes in a step.
struct part {
    node_id node;
    const portion* size;
    gpu_mask gpus;
    std::uint32_t step;
};

/// Those of `roles` that are not in the same place in `other`, which may be empty.
[[nodiscard]] inline std::vector<part> parts_only_in(std::span<const placement> roles,
                                                     std::span<const placement> other,
                                                     std::uint32_t step) {
    std::vector<part> parts;
    for (std::size_t number = 0; number < roles.size(); ++number) {
        const placement& role = roles[number];
        for (std::size_t rank = 0; role.request.portion && rank < role.nodes.size(); ++rank) {
            if (role.nodes[rank] == no_node || (!other.empty() && stays(role, other[number], rank)))
                continue;
            parts.push_back({role.nodes[rank], &*role.request.portion, role.gpus_of(rank), step});
        }
    }
    return parts;
}

[[nodiscard]] constexpr bool starts_nothing(step_kind kind) noexcept {
    return kind != step_kind::move && kind != step_kind::resume;
}

[[nodiscard]] inline bool has_vacancy(const role_list& roles) {
    return std::ranges::any_of(
        roles, [](const placement& role) { return std::ranges::count(role.nodes, no_node) > 0; });
}

/// The steps are in order and well formed, and their costs make the plan's.
template <key JobId>
[[nodiscard]] result<> check_steps(const tree& shape, const basic_defrag_plan<JobId>& plan) {
    std::int64_t left = plan.cost;
    for (std::uint32_t number = 0; number < plan.steps.size(); ++number) {
        const auto& step = plan.steps[number];
        const auto is_earlier = [&](std::uint32_t other) {
            return other < number && plan.steps[other].wave < step.wave;
        };
        if (!std::ranges::all_of(step.after, is_earlier) ||
            (number > 0 && step.wave < plan.steps[number - 1].wave)) {
            return invalid("steps[", number, "]: it is out of order");
        }
        if (!is_cost(step.cost) || left < step.cost)
            return invalid("cost: it is not that of the steps");
        left -= step.cost;
        for (const role_list* roles : {&step.from, &step.to}) {
            for (const placement& role : *roles) {
                if (auto valid = check_outline(shape, role); !valid) {
                    return invalid("steps[", number, "].", valid.error().message());
                }
            }
        }
    }
    if (left != 0) return invalid("cost: it is not that of the steps");
    return plan.lower_bound > plan.cost ? invalid("lower_bound: it is above the cost") : result<>{};
}

/// Whether a rank that arrives on a node would meet one that its job had there.
class own_ranks {
public:
    explicit own_ranks(const role_list& roles) {
        for (const placement& role : roles) {
            for (const node_id node : role.nodes)
                ranks_.emplace_back(node, role.request.portion.has_value());
        }
        std::ranges::sort(ranks_);
    }

    [[nodiscard]] bool are_in_the_way(node_id node, const request& arriving) const {
        return std::ranges::binary_search(ranks_, std::pair{node, false}) ||
               (!arriving.portion && std::ranges::binary_search(ranks_, std::pair{node, true}));
    }

private:
    std::vector<std::pair<node_id, bool>> ranks_;  // Each with whether it takes a part.
};

/// `to` is `from` without some whole pieces, and has a size that the job may have.
[[nodiscard]] inline result<> check_shrunk(const tree& shape, const placement& from,
                                           const placement& to) {
    if (from == to) return {};
    request wanted = from.request;
    wanted.nodes = size32(to.nodes);
    const std::size_t step = wanted.ranks_per_step();
    if (wanted != to.request || wanted.portion) return invalid("it changes what the job asks for");
    if (wanted.nodes < wanted.min_nodes.value_or(size32(from.nodes)))
        return invalid("it leaves the job below its min_nodes");
    std::size_t kept = 0;
    for (std::size_t first = 0; first < from.nodes.size() && kept + step <= to.nodes.size();
         first += step) {
        if (std::ranges::equal(std::span{from.nodes}.subspan(first, step),
                               std::span{to.nodes}.subspan(kept, step)))
            kept += step;
    }
    const auto was_spare = [&](node_id node) { return std::ranges::count(from.spares, node) > 0; };
    if (kept != to.nodes.size() || !std::ranges::all_of(to.spares, was_spare))
        return invalid("it does more than give up whole slices");
    return is_balanced(shape, to) ? result<>{} : invalid("it leaves the job out of balance");
}

[[nodiscard]] inline result<> check_moved(const tree& shape, const placement& from,
                                          const placement& to, const own_ranks& before,
                                          bool is_stop) {
    if (from.request != to.request) return invalid("it changes what the job asks for");
    if (auto valid = is_stop ? check_outline(shape, to) : check_slices(shape, to); !valid)
        return valid;
    for (std::size_t rank = 0; rank < to.nodes.size(); ++rank) {
        const node_id node = to.nodes[rank];
        if (node == no_node || stays(from, to, rank)) continue;
        if (is_stop) return invalid("a stop gives rank ", rank, " a new node");
        if (before.are_in_the_way(node, to.request))
            return invalid("rank ", rank, " starts on a node that the job has not left");
    }
    return {};
}

/// What a step may do to a job, whatever the state.
template <key JobId>
[[nodiscard]] result<> check_change(const tree& shape, const basic_step<JobId>& step) {
    if (step.to.size() != (step.kind == step_kind::evict ? 0 : step.from.size())) {
        return invalid("it has the wrong number of roles");
    }
    const own_ranks before{step.from};
    for (std::size_t role = 0; role < step.to.size(); ++role) {
        const placement& from = step.from[role];
        const placement& to = step.to[role];
        auto valid = step.kind == step_kind::shrink
                         ? check_shrunk(shape, from, to)
                         : check_moved(shape, from, to, before, step.kind == step_kind::stop);
        if (!valid) return valid;
    }
    if (repeated_node(step.to)) return invalid("it lists a node twice");
    return starts_nothing(step.kind) ? result<>{} : check_limits(shape, step.to);
}

}  // namespace rackfit::detail::checker
