#pragma once

/// \file
/// Measures a request that does not fit, for its refusal.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include <rackfit/model/detail/access.hpp>
#include <rackfit/model/domains_touched.hpp>
#include <rackfit/model/refusal.hpp>
#include <rackfit/place/detail/allocator.hpp>

namespace rackfit::detail {

[[nodiscard]] inline near_miss miss_at(const tree& shape, level_id level, domain_id domain,
                                       std::uint32_t short_by) {
    return {domain, short_by, shape.name(level), to_index(domain) - shape.domains(level).first()};
}

/// The narrowest level above the nodes of which the job may touch one domain only.
[[nodiscard]] inline std::optional<level_id> confining_level(const tree& shape, const rules& rule) {
    std::optional<level_id> within;
    for (const level_id level : shape.levels()) {
        if (level != shape.node_level() && rule.most[level] == 1) within = level;
    }
    return within;
}

/// The domain that lacks the fewest nodes to hold the whole job, if the job must lie in one and
/// none has enough; else the one that lacks the fewest for another slice.
[[nodiscard]] inline std::optional<near_miss> nearest_miss(const allocator& tried) {
    const tree& shape = tried.shape();
    const rules& rule = tried.rule();
    const auto within = confining_level(shape, rule);
    const auto nearest_of = [&](level_id level, auto wanted_in) -> std::optional<near_miss> {
        std::optional<share> best;
        for (const domain_id domain : shape.domains(level)) {
            if (within && level <= *within && !tried.held().empty() &&
                !tried.held().touches(domain)) {
                continue;
            }
            const std::uint32_t wanted = wanted_in(domain);
            if (wanted > shape.nodes(domain).size()) continue;
            const std::uint32_t short_by = excess(wanted, tried.free(domain));
            if (!best || short_by < best->amount) best = share{domain, short_by};
        }
        if (!best || best->amount == 0) return std::nullopt;
        return miss_at(shape, level, best->domain, best->amount);
    };
    if (within) {
        if (auto whole = nearest_of(*within, [&](domain_id) { return rule.least; })) return whole;
    }
    if (rule.unit == 1 || rule.slice_level == shape.node_level()) return std::nullopt;
    return nearest_of(rule.slice_level, [&](domain_id domain) {
        const std::uint32_t fitting = round_down(tried.free(domain), rule.unit);
        return rule.spread && fitting > 0 ? unlimited : fitting + rule.unit;
    });
}

/// `usable` is what the request could use; the rest is counted by cause. Idle nodes beside the
/// `members` of a spread job have no cause in the state: only the job's own rule keeps it off them.
template <occupancy State>
[[nodiscard]] exclusions count_exclusions(const State& state, const request& wanted,
                                          const rules& rule, const access& allowed,
                                          const node_set& usable,
                                          std::span<const node_id> members = {}) {
    const tree& shape = state.tree();
    if constexpr (indexed_occupancy<State>) {
        if (&usable == &state.free_nodes() && !shape.has_unknown_domains())
            return state.unavailable();
    }
    exclusions out;
    node_set left = selected_nodes(state, wanted.selector);
    out.unselected = shape.nodes().size() - left.size();
    left -= usable;
    const auto strike = [&](node_flag flag) {
        const std::uint32_t before = left.size();
        left -= barred_nodes(state, flag, allowed);
        return before - left.size();
    };
    out.down = strike(node_flag::down);
    out.cordoned = strike(node_flag::cordoned);
    out.held = strike(node_flag::held);
    out.reserve = strike(node_flag::reserve);
    out.busy = strike(node_flag::running);
    out.busy += strike(node_flag::spare);
    if (rule.spread) {
        for (const domain_id own : domains_touched(shape, members, rule.slice_level)) {
            left.erase(shape.nodes(own));
        }
    }
    out.busy += strike(node_flag::fenced);
    // The rest are idle. A plan that is made again keeps to its racks, and off nodes that failed
    // it.
    const std::uint32_t idle = left.size();
    if (rule.exclusive)
        drop_shared_domains(shape, *rule.exclusive, occupied_nodes(state, allowed), left);
    out.shared = idle - left.size();
    out.unselected += left.size();
    if (rule.unit > 1 && shape.has_unknown_domains()) {
        for (const domain_id domain : shape.domains(rule.slice_level)) {
            if (shape.is_unknown(domain)) out.no_domain += usable.count(shape.nodes(domain));
        }
    }
    return out;
}

/// The refusal for a request that `tried` could not place. `proved` is false if it ran out of work.
template <occupancy State>
[[nodiscard]] refusal explain(const State& state, const request& wanted, const access& allowed,
                              const allocator& tried, std::span<const node_id> members, bool proved,
                              meter& work) {
    const tree& shape = state.tree();
    const rules& rule = tried.rule();
    shortfall missing{
        .slice = rule.slice,
        .slices_wanted = rule.least / rule.unit,
        .nearest = nearest_miss(tried),
        .ruled_out = count_exclusions(state, wanted, rule, allowed, tried.usable(), members)};
    for (const domain_id domain : shape.domains(rule.slice_level)) {
        missing.largest_slice = std::max(missing.largest_slice, tried.free(domain));
    }

    node_set everything = selected_nodes(state, wanted.selector);
    for (const node_id node : members) {
        if (node != no_node) everything.erase(node);
    }
    const auto [on_empty, certain] =
        allocator{shape, rule, std::move(everything), members}.largest(rule.least, work);
    // The count only informs, so it comes after the verdict, and gets a part of the work.
    meter counting{work, work.left() / 8};
    missing.slices_fit = tried.largest(0, counting).first / rule.unit;
    if (on_empty == 0 && certain) return {status::impossible, std::move(missing)};
    return {proved ? status::blocked : status::unknown, std::move(missing)};
}

}  // namespace rackfit::detail
