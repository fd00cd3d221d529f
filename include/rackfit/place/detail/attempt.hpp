#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/place/detail/explain.hpp>

namespace rackfit::detail {

/// Removes from `nodes` the exclusive domains of all jobs but the one that has `members`. Two jobs
/// can fence one node, if they were adopted so or the topology has changed. O(jobs).
template <job_occupancy State>
void drop_fences_of_others(const State& state, std::vector<node_id> members, node_set& nodes) {
    const tree& shape = state.tree();
    std::ranges::sort(members);
    const auto is_member = [&](node_id node) { return std::ranges::binary_search(members, node); };
    for (const auto& job : state.jobs()) {
        std::vector<domain_id> fenced;
        bool is_own = false;
        for (const placement& role : job.roles) {
            const auto level = exclusive_level_of(shape, role.request);
            if (!level) continue;
            for_each_node(role, [&](node_id node) {
                is_own = is_own || is_member(node);
                fenced.push_back(shape.domain_of(node, *level));
            });
        }
        if (is_own) continue;
        for (const domain_id domain : fenced) nodes.erase(shape.nodes(domain));
    }
}

/// The nodes that the request may take now. `members` are those that its job has already.
template <occupancy State>
[[nodiscard]] node_set eligible_nodes(const State& state, const request& wanted,
                                      const access& allowed,
                                      const std::vector<node_id>& members = {}) {
    const tree& shape = state.tree();
    node_set nodes = usable_nodes(state, allowed);
    if (const auto level = exclusive_level_of(shape, wanted)) {
        drop_shared_domains(shape, *level, occupied_nodes(state, allowed), nodes);
        // Its own domains are fenced against others, not against the job itself.
        node_set own{shape.nodes()};
        for (const domain_id d : domains_touched(shape, members, *level))
            own.insert(shape.nodes(d));
        for (const node_flag flag : all_flags) {
            if (flag != node_flag::fenced) own -= barred_nodes(state, flag, allowed);
        }
        if constexpr (job_occupancy<State>) {
            if (!own.empty()) drop_fences_of_others(state, members, own);
        }
        nodes |= own;
    }
    if (!wanted.selector.empty()) nodes &= selected_nodes(state, wanted.selector);
    return nodes;
}

template <occupancy State>
[[nodiscard]] allocator allocator_for(const State& state, const request& wanted, const rules& rule,
                                      const access& allowed, const std::vector<node_id>& members) {
    if constexpr (indexed_occupancy<State>) {
        if (allowed.is_ordinary() && members.empty() && !rule.exclusive &&
            wanted.selector.empty()) {
            return {state, rule};
        }
    }
    return {state.tree(), rule, eligible_nodes(state, wanted, allowed, members), members};
}

/// The general path of `place` and `grow`: adds `rule.least` to `rule.need` nodes to those that
/// the job has in `running`, which is null for a new job.
template <occupancy State, placement_policy Policy>
[[nodiscard]] result<proposal, refusal> attempt(const State& state, const request& wanted,
                                                const placement* running, const rules& rule,
                                                const Policy& policy,
                                                const place_options& options) {
    const tree& shape = state.tree();
    const auto order = resolve_order(shape, options.order);
    if (!order) return order.error();
    const auto allowed = access_for(state, wanted, options.hold, options.now);
    if (!allowed) return allowed.error();

    meter work{options.budget};
    const std::vector<node_id> members =
        running == nullptr ? std::vector<node_id>{} : all_nodes(*running);
    const allocator source = allocator_for(state, wanted, rule, *allowed, members);
    const auto [amount, is_largest] =
        rule.least < rule.need ? source.largest(rule.least, work) : std::pair{rule.need, true};
    const span_answer answer =
        amount > 0 ? source.solve(amount, *order, work, policy) : span_answer{.proved = is_largest};
    if (answer.shares.empty()) {
        return explain(state, wanted, *allowed, source, members, answer.proved, work);
    }
    return [&] {  // A function of its own lets the proposal be built where it is returned.
        result<proposal, refusal> placed{std::in_place, defaulted<proposal>{}};
        if (running != nullptr) static_cast<placement&>(*placed) = *running;
        placed->request = wanted;
        append_nodes(shape, rule, source.usable(), answer.shares, *placed);
        placed->request.nodes = size32(placed->nodes);
        placed->optimal = answer.proved && is_largest;
        return placed;
    }();
}

}  // namespace rackfit::detail
