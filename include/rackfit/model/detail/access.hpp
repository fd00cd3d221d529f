#pragma once

/// \file
/// Reads any state as sets of nodes: word by word if it has indexes, else node by node.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <rackfit/core/result.hpp>
#include <rackfit/model/concepts.hpp>
#include <rackfit/model/expected_stay.hpp>

namespace rackfit::detail {

/// In the order in which they are given as causes.
inline constexpr std::array all_flags{node_flag::down,    node_flag::cordoned, node_flag::held,
                                      node_flag::reserve, node_flag::running,  node_flag::spare,
                                      node_flag::fenced};

/// What a placement may use besides free nodes.
struct access {
    const hold* own_hold = nullptr;
    bool borrow = false;   ///< Idle spares and reserves.
    bool reserve = false;  ///< Idle reserves.

    /// All the state's holds, if any has a period; then those that miss the stay bar nothing.
    std::span<const hold> calendar{};
    period stay{};

    [[nodiscard]] bool is_ordinary() const noexcept {
        return own_hold == nullptr && !borrow && !reserve && calendar.empty();
    }

    /// Whether the flag bars a node that is not in the caller's own hold.
    [[nodiscard]] bool is_barred_by(node_flag flag) const noexcept {
        if (flag == node_flag::spare) return !borrow;
        return flag != node_flag::reserve || !(borrow || reserve);
    }

    [[nodiscard]] bool is_barred_by(const hold& other) const noexcept {
        return &other != own_hold && other.during.overlaps(stay);
    }

    /// Whether the caller may take a node that is held.
    [[nodiscard]] bool holds(node_id node) const noexcept {
        const auto has = [&](const hold& in) {
            return std::binary_search(in.nodes.data(), in.nodes.data() + in.nodes.size(), node);
        };
        if (calendar.empty()) return own_hold != nullptr && has(*own_hold);
        bool is_barred = false;
        for (const hold& each : calendar)
            is_barred = is_barred || (is_barred_by(each) && has(each));
        return !is_barred;
    }
};

template <occupancy State>
[[nodiscard]] std::span<const hold> holds_of([[maybe_unused]] const State& state) {
    if constexpr (timed_occupancy<State>) {
        return state.holds();
    } else {
        return {};
    }
}

template <occupancy State>
[[nodiscard]] access access_during(const State& state, period stay, const hold* own = nullptr) {
    const auto is_timed = [](const hold& each) { return each.during != period{}; };
    const std::span<const hold> all = holds_of(state);
    return {
        .own_hold = own,
        .calendar = std::any_of(all.begin(), all.end(), is_timed) ? all : std::span<const hold>{},
        .stay = stay};
}

template <occupancy State>
[[nodiscard]] result<access> access_for(const State& state, const request& wanted,
                                        std::string_view hold_name,
                                        std::optional<std::int64_t> now = {}) {
    access allowed = access_during(state, expected_stay(now, wanted.duration));
    allowed.borrow = wanted.borrow;
    if (hold_name.empty()) return allowed;
    if constexpr (holding_occupancy<State>) allowed.own_hold = state.find_hold(hold_name);
    if (allowed.own_hold == nullptr) return invalid("hold: there is none named ", quote(hold_name));
    return allowed;
}

template <std::predicate<node_id> Test>
[[nodiscard]] node_set nodes_where(const tree& shape, Test test) {
    node_set nodes{shape.nodes()};
    for (const node_id node : shape.nodes()) {
        if (test(node)) nodes.insert(node);
    }
    return nodes;
}

template <occupancy State>
[[nodiscard]] bool has_flag(const State& state, node_id node, node_flag flag) {
    if constexpr (flagged_occupancy<State>) {
        return state.is(node, flag);
    } else {
        return flag == node_flag::running && !state.is_free(node);
    }
}

template <occupancy State>
[[nodiscard]] decltype(auto) flagged_nodes(const State& state, node_flag flag) {
    if constexpr (indexed_occupancy<State>) {
        return state.nodes(flag);
    } else {
        return nodes_where(state.tree(), [&](node_id node) { return has_flag(state, node, flag); });
    }
}

template <occupancy State>
[[nodiscard]] decltype(auto) free_nodes(const State& state) {
    if constexpr (indexed_occupancy<State>) {
        return state.free_nodes();
    } else {
        return nodes_where(state.tree(), [&](node_id node) { return state.is_free(node); });
    }
}

template <occupancy State>
[[nodiscard]] bool is_selected(const State& state, const selector& rule, node_id node) {
    const auto has = [&]([[maybe_unused]] const std::string& tag) -> bool {
        if constexpr (tagged_occupancy<State>) {
            return state.has_tag(node, tag);
        } else {
            return false;
        }
    };
    const auto count_in = [&](const auto& tags) {
        std::size_t count = 0;
        for (const std::string& tag : tags) count += has(tag) ? 1U : 0U;
        return count;
    };
    return count_in(rule.all_of) == rule.all_of.size() && count_in(rule.none_of) == 0 &&
           (rule.any_of.empty() || count_in(rule.any_of) > 0);
}

template <occupancy State>
[[nodiscard]] node_set selected_nodes(const State& state, const selector& rule) {
    if (rule.empty()) return node_set::full(state.tree().nodes());
    if constexpr (indexed_occupancy<State>) {
        return state.select(rule);
    } else {
        return nodes_where(state.tree(), [&](node_id n) { return is_selected(state, rule, n); });
    }
}

/// The nodes that `flag` keeps from a caller with this access.
template <occupancy State>
[[nodiscard]] node_set barred_nodes(const State& state, node_flag flag, const access& allowed) {
    if (!allowed.is_barred_by(flag)) return node_set{state.tree().nodes()};
    if (flag == node_flag::held && !allowed.calendar.empty()) {
        node_set nodes{state.tree().nodes()};
        for (const hold& each : allowed.calendar) {
            if (!allowed.is_barred_by(each)) continue;
            for (const node_id node : each.nodes) nodes.insert(node);
        }
        return nodes;
    }
    node_set nodes = flagged_nodes(state, flag);
    if (flag == node_flag::held && allowed.own_hold != nullptr) {
        for (const node_id node : allowed.own_hold->nodes) nodes.erase(node);
    }
    return nodes;
}

/// The nodes that a caller with this access may take now.
template <occupancy State>
[[nodiscard]] node_set usable_nodes(const State& state, const access& allowed) {
    if (allowed.is_ordinary()) return free_nodes(state);
    node_set nodes = node_set::full(state.tree().nodes());
    for (const node_flag flag : all_flags) nodes -= barred_nodes(state, flag, allowed);
    return nodes;
}

/// The flags that keep an exclusive job out of a node's whole domain.
inline constexpr std::array occupying_flags{node_flag::running, node_flag::spare, node_flag::fenced,
                                            node_flag::held};

template <occupancy State>
[[nodiscard]] node_set occupied_nodes(const State& state, const access& allowed) {
    node_set nodes{state.tree().nodes()};
    for (const node_flag flag : occupying_flags) nodes |= barred_nodes(state, flag, allowed);
    return nodes;
}

/// Removes from `nodes` every domain of `level` that has an occupied node.
inline void drop_shared_domains(const tree& shape, level_id level, const node_set& occupied,
                                node_set& nodes) {
    for (const domain_id domain : shape.domains(level)) {
        if (occupied.count(shape.nodes(domain)) > 0) nodes.erase(shape.nodes(domain));
    }
}

}  // namespace rackfit::detail
