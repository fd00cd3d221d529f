#pragma once

/// \file
/// The general path of `place` and `grow`.

#include <cstddef>
#include <utility>
#include <vector>

#include <rackfit/place/detail/explain.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/rules/detail/portion/best_slot.hpp>

namespace rackfit::detail {

[[nodiscard]] inline result<proposal, refusal> place_portion(const availability& open,
                                                             const place_options& options) {
    if (!options.order.empty()) return invalid("order: a portion takes none");
    const auto slot = best_slot(open.view(), *open.wanted().portion, open.usable());
    if (!slot) return explain_portion(open);
    return proposal{{.request = open.wanted(), .nodes = {slot->node}, .gpus = slot->gpus}};
}

/// Adds `rule.least` to `rule.need` nodes to those that the role has in `running`, which is null
/// for a new job.
[[nodiscard]] inline result<proposal, refusal> place_role(const availability& open,
                                                          const count_rules& rule,
                                                          const placement* running,
                                                          const place_options& options) {
    if (open.wanted().portion) return place_portion(open, options);
    const tree& shape = open.view().shape();
    const auto order = resolve_order(shape, options.order);
    if (!order) return order.error();

    const std::vector<node_id> members =
        running == nullptr ? std::vector<node_id>{} : all_nodes(*running);
    const allocator source = [&]() -> allocator {
        if (const auto index = open.index()) return {open.view(), rule, *index};
        node_set usable = open.usable();
        open.drop_own(usable);
        return {open.view(), rule, std::move(usable), members};
    }();
    meter work{options.budget};
    const auto [amount, is_largest] =
        rule.least < rule.need ? source.largest(rule.least, work) : std::pair{rule.need, true};
    const span_answer answer =
        amount > 0 ? source.solve(amount, work, *order) : span_answer{.proved = is_largest};
    if (answer.shares.empty()) return explain(open, source, members, answer.proved, work);

    return [&] {  // A function of its own lets the proposal be built where it is returned.
        result<proposal, refusal> placed{std::in_place, defaulted<proposal>{}};
        if (running != nullptr) static_cast<placement&>(*placed) = *running;
        placed->request = open.wanted();
        const std::size_t first = placed->nodes.size();
        placed->nodes.resize_for_overwrite(first + allocator::amount_of(answer.shares));
        source.write_nodes(answer, placed->nodes.data() + first);
        set_spares_aside(shape, rule, first, *placed);
        placed->request.nodes = size32(placed->nodes);
        placed->optimal = answer.proved && is_largest;
        return placed;
    }();
}

/// Out of line, so that the fast path of `place` is small enough to be inlined into the host's
/// loop.
template <occupancy State, planning_policy<State> Policy>
[[nodiscard, gnu::noinline]] result<proposal, refusal> place_anywhere(
    const State& state, const request& wanted, const Policy& policy, const place_options& options) {
    const node_context host{state, policy};
    const auto rule = resolve(host.state, wanted);
    if (!rule) return rule.error();
    const auto allowed = access_for(host.state, options.hold, options.now, wanted.duration);
    if (!allowed) return allowed.error();
    return place_role({host.view, wanted, *allowed}, *rule, nullptr, options);
}

}  // namespace rackfit::detail
