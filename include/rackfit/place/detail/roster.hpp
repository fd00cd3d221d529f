#pragma once

/// \file
/// Between a state with its requests, and the site and parts of a joint placement.

#include <algorithm>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/place/detail/allocator.hpp>
#include <rackfit/place/detail/joint_draft.hpp>

namespace rackfit::detail {

template <occupancy State>
[[nodiscard]] site site_of(const State& state, access allowed) {
    const tree& shape = state.tree();
    site offer{&shape, rack_level(shape)};
    allowed.borrow = false;
    offer.idle = offer.ordinary = usable_nodes(state, allowed);
    offer.occupied = occupied_nodes(state, allowed);
    allowed.borrow = true;
    offer.borrowable = usable_nodes(state, allowed);
    return offer;
}

/// Stands for all the requests in asking for access: it lasts as long as the longest of them.
[[nodiscard]] inline request longest_of(std::span<const request> requests,
                                        request so_far = {.duration = 0}) {
    for (const request& each : requests) {
        so_far.duration = each.duration && so_far.duration
                              ? std::max(each.duration, so_far.duration)
                              : std::nullopt;
    }
    return so_far;
}

/// These nodes are idle and open to anybody, and no domain is occupied.
[[nodiscard]] inline site open_site(const tree& shape, level_id bin_level, const node_set& usable) {
    return {&shape, bin_level, usable, usable, node_set{shape.nodes()}, usable};
}

/// Every node free and healthy.
[[nodiscard]] inline site empty_site(const tree& shape, level_id bin_level) {
    return open_site(shape, bin_level, node_set::full(shape.nodes()));
}

/// A role that stays where it is. It wants no nodes, but those that it has count in its bonds.
[[nodiscard]] inline part settled_part(const tree& shape, const placement& role) {
    return {.rule = {.need = 0}, .members = all_nodes(role), .ties = ties_of(shape, role.request)};
}

/// The nodes that selectors take, each worked out once.
class selections {
public:
    /// Null for the empty selector. The result lives as long as this does.
    template <std::invocable<const selector&> Select>
    [[nodiscard]] const node_set* of(const selector& rule, const Select& select) {
        if (rule.empty()) return nullptr;
        for (const auto& [known, nodes] : known_) {
            if (known == rule) return &nodes;
        }
        return &known_.emplace_back(rule, select(rule)).second;
    }

private:
    std::list<std::pair<selector, node_set>> known_;
};

/// The part for the least size of a valid request.
template <occupancy State>
[[nodiscard]] part part_for(const State& state, const request& wanted, std::uint32_t job,
                            selections& known) {
    part made{
        .rule = *resolve(state.tree(), wanted),
        .job = job,
        .selected = known.of(wanted.selector,
                             [&](const selector& rule) { return selected_nodes(state, rule); }),
        .borrow = wanted.borrow,
        .ties = ties_of(state.tree(), wanted)};
    made.rule.need = made.rule.least;
    return made;
}

/// The request on these nodes, which are in ascending order and include its spares.
[[nodiscard]] inline placement laid_out(const tree& shape, const request& wanted, const rules& rule,
                                        const std::vector<node_id>& nodes) {
    placement placed{.request = wanted, .nodes = {nodes.begin(), nodes.end()}};
    set_spares_aside(shape, rule, 0, placed);
    placed.request.nodes = size32(placed.nodes);
    return placed;
}

}  // namespace rackfit::detail
