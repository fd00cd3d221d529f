#pragma once

/// \file
/// The general path of `place` and `grow`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/place/detail/entries.hpp>
#include <rackfit/place/detail/explain.hpp>
#include <rackfit/place/options.hpp>
#include <rackfit/rules/detail/portion/best_slot.hpp>

namespace rackfit::detail {

[[nodiscard]] inline result<proposal, refusal> place_lone_rank(const availability& open,
                                                               const count_rules& rule,
                                                               const place_options& options) {
    if (!options.order.empty()) return invalid("order: one rank of a portion takes none");
    const auto slot = best_slot(open.view(), *open.wanted().portion, open.usable());
    if (!slot) return explain_portion(open);
    return proposal{extended(open.view().shape(), {open.wanted()}, rule, assignment_at(*slot))};
}

/// The least span in the given order, but for the preferred level: the usual order reaches that if
/// anything can, and the levels that it reaches then come first.
[[nodiscard]] inline span_answer solve_in_order(const allocator& source, std::uint32_t amount,
                                                const level_order& order, meter& work) {
    const auto preferred = source.rule().preferred_level;
    if (!preferred || order == *resolve_order(source.shape()))
        return source.solve(amount, work, order);
    const span_answer usual = source.solve(amount, work);
    span_tracker touched = source.touched();
    for (const auto [leaf, count] : usual.shares) touched.add(leaf, count);
    level_order confined;
    for (level_id level{0}; level <= *preferred && touched.span(level) == 1;
         level = level_below(level))
        confined.push_back(level);
    for (const level_id level : order) {
        if (std::count(confined.begin(), confined.end(), level) == 0) confined.push_back(level);
    }
    return source.solve(amount, work, confined);
}

/// Adds `rule.least` to `rule.need` nodes to those that the role has in `running`, which is null
/// for a new job.
[[nodiscard]] inline result<proposal, refusal> place_role(const availability& open,
                                                          const count_rules& rule,
                                                          const placement* running,
                                                          const place_options& options) {
    if (running == nullptr && is_lone_rank(rule, {})) return place_lone_rank(open, rule, options);
    const tree& shape = open.view().shape();
    const auto order = resolve_order(shape, options.order);
    if (!order) return order.error();

    const std::vector<node_id> members =
        running == nullptr ? std::vector<node_id>{} : all_nodes(*running);
    const state_view rooms = rule.portion ? open.view_with_own() : open.view().without();
    const allocator source = [&]() -> allocator {
        if (const auto index = open.index()) return {open.view(), rule, *index};
        node_set usable = open.usable();
        open.drop_own(usable);
        return {rooms, rule, std::move(usable), members};
    }();
    meter work{options.budget};
    const auto [amount, is_largest] =
        rule.least < rule.need ? source.largest(rule.least, work) : std::pair{rule.need, true};
    const span_answer answer = amount > 0 ? solve_in_order(source, amount, *order, work)
                                          : span_answer{.proved = is_largest};
    if (answer.shares.empty()) return explain(open, source, members, answer.proved, work);

    if (rule.portion) {
        return proposal{extended(shape, running == nullptr ? placement{open.wanted()} : *running,
                                 rule, source.assign(answer)),
                        answer.proved && is_largest};
    }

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

/// The general path of `place`.
template <class>
result<proposal, refusal> place_request(const state_view& view, const request& wanted,
                                        const place_options& options) {
    const auto rule = resolve(view.state(), wanted);
    if (!rule) return rule.error();
    const auto allowed = access_for(view.state(), options.hold, options.now, wanted.duration);
    if (!allowed) return allowed.error();
    return place_role({view, wanted, *allowed}, *rule, nullptr, options);
}

}  // namespace rackfit::detail
