#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/model/detail/access.hpp>
#include <rackfit/model/detail/rules.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/place/detail/lodging.hpp>
#include <rackfit/place/options.hpp>

namespace rackfit::detail {

/// The part-used nodes that a caller with this access may add a tenant to.
template <divisible_occupancy State>
[[nodiscard]] node_set open_part_used(const State& state, const access& allowed) {
    node_set nodes = state.part_used_nodes();
    for (const node_flag flag :
         {node_flag::down, node_flag::cordoned, node_flag::held, node_flag::fenced}) {
        nodes -= barred_nodes(state, flag, allowed);
    }
    return nodes;
}

/// "no node has room for it: 12 lack GPUs, 3 lack cpu, 40 are unavailable".
template <divisible_occupancy State>
[[nodiscard]] error refuse_portion(const State& state, const portion& wanted,
                                   const node_set& selected, const node_set& open) {
    struct tally {
        std::string cause;
        std::uint32_t nodes;
    };
    std::vector<tally> causes;
    bool could_fit = false;
    for (const node_id node : state.tree().nodes()) {
        std::string cause = selected.contains(node) ? "busy or out of service" : "not selected";
        if (open.contains(node)) cause = text("short of ", *lacking_any(state.room(node), wanted));
        const auto known = std::ranges::find(causes, cause, &tally::cause);
        ++(known != causes.end() ? *known : causes.emplace_back(tally{cause, 0})).nodes;
        could_fit = could_fit || (selected.contains(node) &&
                                  !lacking_any(whole_room(state.capacity(node)), wanted));
    }
    std::string message =
        could_fit ? "no node has room for it" : "no node would have room for it even if empty";
    for (const auto& each : causes)
        message += text(&each == causes.data() ? ": " : ", ", each.nodes, " ", each.cause);
    return {could_fit ? status::blocked : status::impossible, std::move(message)};
}

template <divisible_occupancy State, portion_policy Policy>
[[nodiscard]] result<proposal, refusal> place_portion(const State& state, const request& wanted,
                                                      const Policy& policy,
                                                      const place_options& options) {
    const tree& shape = state.tree();
    if (auto valid = resolve(shape, wanted); !valid) return valid.error();
    if (!wanted.portion) return invalid("portion: the request has none");
    if (!options.order.empty()) return invalid("order: a portion takes none");
    const auto allowed = access_for(state, wanted, options.hold, options.now);
    if (!allowed) return allowed.error();
    const node_set selected = selected_nodes(state, wanted.selector);
    const node_set free = usable_nodes(state, *allowed);
    node_set open = open_part_used(state, *allowed);
    open |= free;
    open &= selected;

    portion_contest contest{*wanted.portion, policy};
    for (const domain_id rack : shape.domains(shape.slice_level())) {
        if (open.count(shape.nodes(rack)) == 0) continue;
        const std::uint32_t rack_free = free.count(shape.nodes(rack));
        const node_room* last_whole = nullptr;
        for (const node_id node : shape.nodes(rack)) {
            if (!open.contains(node)) continue;
            const node_room& room = state.room(node);
            const bool is_whole = free.contains(node);
            if (is_whole && std::exchange(last_whole, &room) == &room) continue;
            contest.consider(node, room, !is_whole, rack_free);
        }
    }
    if (!contest.has_winner()) return refuse_portion(state, *wanted.portion, selected, open);
    return proposal{{.request = wanted, .nodes = {contest.node()}, .gpus = contest.gpus()}};
}

}  // namespace rackfit::detail
