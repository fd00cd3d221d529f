#pragma once

/// \file
/// Measures a request that does not fit, for its refusal.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/place/detail/near_miss.hpp>
#include <rackfit/rules/availability.hpp>
#include <rackfit/rules/detail/span/allocator.hpp>

namespace rackfit::detail {

/// The narrowest level above the nodes of which the job may touch one domain only.
[[nodiscard]] inline std::optional<level_id> confining_level(const tree& shape,
                                                             const count_rules& rule) {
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
    const count_rules& rule = tried.rule();
    const auto within = confining_level(shape, rule);
    const auto nearest_of = [&](level_id level, auto wanted_in) -> std::optional<near_miss> {
        std::optional<share> best;
        for (const domain_id domain : shape.domains(level)) {
            if (within && level <= *within && !tried.touched().empty() &&
                !tried.touched().touches(domain)) {
                continue;
            }
            const std::uint32_t wanted = wanted_in(domain);
            if (wanted > shape.nodes(domain).size() * rule.per_node) continue;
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

/// Names `balanced` or the caps if the role would fit without it.
[[nodiscard]] inline std::string rule_to_blame(const availability& open, const allocator& tried,
                                               std::span<const node_id> members, meter& work) {
    count_rules rule = tried.rule();
    const auto fits = [&] {
        return allocator{tried.view(), rule, tried.usable(), members}
                   .largest(rule.least, work)
                   .first > 0;
    };
    const bool was_balanced = std::exchange(rule.balanced, false);
    if (was_balanced && fits()) return "it would fit if it were not balanced";
    if (!has_caps(open.wanted())) return {};
    if (rule.portion) rule.per_node = max_ranks_per_node;
    rule.cap = per_level<std::uint32_t>{unlimited};
    rule.member_caps.clear();
    return fits() ? text("it would fit but for ", cap_fields(open.wanted()),
                         was_balanced ? " and balanced" : "")
                  : "";
}

/// What the counts by cause do not say: the taints by name, or the rule that cannot be expressed.
[[nodiscard]] inline std::string name_bars(const availability& open) {
    const std::string& rule = open.wanted().selector.unsupported;
    if (!rule.empty()) return text("no node is known to suit it, since ", rule);
    constexpr std::size_t most = 4;
    std::string list;
    for (std::size_t count = 0; const std::string& name : open.taints()) {
        if (count++ == most) return list + " and more";
        list += text(list.empty() ? "the taints are " : ", ", quote(name));
    }
    return list;
}

/// The refusal for a role that `tried` could not place. `proved` is false if it ran out of work.
[[nodiscard]] inline refusal explain(const availability& open, const allocator& tried,
                                     std::span<const node_id> members, bool proved, meter& work) {
    const tree& shape = tried.shape();
    const count_rules& rule = tried.rule();
    shortfall missing{.slice = rule.slice,
                      .slices_wanted = rule.least / rule.unit,
                      .nearest = nearest_miss(tried),
                      .ruled_out = open.ruled_out(),
                      .counts_ranks = rule.portion.has_value()};
    for (const domain_id domain : shape.domains(rule.slice_level)) {
        missing.largest_slice = std::max(missing.largest_slice, tried.free(domain));
    }
    for (const domain_id domain : rule.unit > 1 && shape.has_unknown_domains()
                                      ? shape.domains(rule.slice_level)
                                      : domain_range{}) {
        if (shape.is_unknown(domain)) missing.ruled_out.no_domain += tried.free(domain);
    }
    node_set selected = open.usable(cause::selector);
    open.drop_own(selected);
    state_view empty = open.view().without();
    if (rule.portion) empty.forget_tenants();
    const auto [on_empty, certain] =
        allocator{empty, rule, std::move(selected), members}.largest(rule.least, work);
    // The count only informs, so it comes after the verdict, and gets a part of the work.
    meter counting{work, work.left() / 8};
    missing.slices_fit = tried.largest(0, counting).first / rule.unit;
    std::string note = rule_to_blame(open, tried, members, counting);
    if (note.empty() &&
        (missing.ruled_out.tainted > 0 || !open.wanted().selector.unsupported.empty()))
        note = name_bars(open);
    if (on_empty == 0 && certain) return {status::impossible, std::move(missing), std::move(note)};
    return {proved ? status::blocked : status::unknown, std::move(missing), std::move(note)};
}

/// For one rank: "no node has room for it: 12 short of GPUs, 3 short of cpu, 40 busy or out of
/// service".
[[nodiscard]] inline error explain_portion(const availability& open) {
    const state_view& view = open.view();
    const portion& wanted = *open.wanted().portion;
    const node_set selected = open.usable(cause::selector);
    node_set closed = selected;
    const node_set usable = open.usable();
    closed -= usable;
    node_set unselected = node_set::full(view.shape().nodes());
    unselected -= selected;

    struct reason {
        node_id first;
        std::string_view prefix;
        std::string_view name;
        std::uint32_t nodes = 0;
    };
    std::vector<reason> reasons;
    usable.for_each([&](node_id node) {
        const std::string_view name = lacking_any(view.room(node), wanted).value_or("room");
        const auto known = std::find_if(reasons.begin(), reasons.end(),
                                        [&](const reason& each) { return each.name == name; });
        ++(known != reasons.end() ? *known : reasons.emplace_back(reason{node, "short of ", name}))
              .nodes;
    });
    const auto add_all = [&](const node_set& nodes, std::string_view name) {
        if (nodes.empty()) return;
        nodes.copy_n(nodes.range(), 1,
                     &reasons.emplace_back(reason{{}, {}, name, nodes.size()}).first);
    };
    add_all(closed, "busy or out of service");
    add_all(unselected, "not selected");
    sort_by(reasons, [](const reason& each) { return each.first; });

    const node_range all = view.shape().nodes();
    const bool could_fit = std::any_of(all.begin(), all.end(), [&](node_id node) {
        return selected.contains(node) &&
               !lacking_any(whole_room(view.state().capacity(node)), wanted);
    });
    std::string message =
        could_fit ? "no node has room for it" : "no node would have room for it even if empty";
    for (const reason& each : reasons)
        message +=
            text(&each == reasons.data() ? ": " : ", ", each.nodes, " ", each.prefix, each.name);
    if (const std::string bars = name_bars(open); !bars.empty()) message += text("; ", bars);
    return {could_fit ? status::blocked : status::impossible, std::move(message)};
}

}  // namespace rackfit::detail
