#pragma once

/// \file
/// Whether a job or a hold may be entered in a cluster. `Cluster` is a `basic_cluster`, whose
/// labels and identifiers the messages use.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <rackfit/cluster/detail/node_index.hpp>
#include <rackfit/cluster/options.hpp>
#include <rackfit/model/check.hpp>
#include <rackfit/model/detail/access.hpp>

namespace rackfit::detail {

template <indexed_occupancy Cluster>
[[nodiscard]] std::string node_name(const Cluster& cluster, node_id node) {
    return text("node ", quote(cluster.topology().label(node)));
}

template <indexed_occupancy Cluster>
[[nodiscard, gnu::cold]] error unavailable(const Cluster& cluster, node_id node, node_flag flag) {
    const std::string name = node_name(cluster, node);
    switch (flag) {
        case node_flag::down:
            return conflict(name, " is down");
        case node_flag::cordoned:
            return conflict(name, " is cordoned");
        case node_flag::held:
            return conflict(name, " is held");
        case node_flag::reserve:
            return conflict(name, " is in reserve");
        case node_flag::running:
            return conflict(name, " belongs to job ", quote(cluster.job_on(node)->id));
        case node_flag::spare:
            return conflict(name, " is a spare of job ", quote(cluster.job_keeping(node)->id));
        case node_flag::fenced:
            break;
    }
    return conflict(name, " lies in a domain that another job has to itself");
}

/// The usual commit: a bare request on free nodes of one leaf, in ascending order. Returns them, or
/// else an empty patch, and further checks must decide.
template <indexed_occupancy State>
[[nodiscard]] patch admit_bare(const State& state, const placement& placed) noexcept {
    const tree& shape = state.tree();
    if (!is_bare(shape, placed.request) || placed.nodes.size() != placed.request.nodes ||
        !placed.spares.empty() || placed.gpus != 0 || !shape.nodes().contains(placed.nodes[0])) {
        return {};
    }
    patch ranks{shape.leaf_of(placed.nodes[0]), to_index(placed.nodes[0])};
    const std::uint32_t width = std::min(shape.nodes(ranks.leaf).last() - ranks.first, word_bits);
    for (const node_id node : placed.nodes) {
        const std::uint32_t offset = to_index(node) - ranks.first;
        if (offset >= width || bit(offset) <= ranks.bits) return {};
        ranks.bits |= bit(offset);
    }
    return index_of(state).are_free(ranks) ? ranks : patch{};
}

/// How many of a role's nodes in a row, spares last, need only share a leaf for it to be in shape:
/// all of them, or each slice. 0 if the request is not valid, or asks more than that.
[[nodiscard]] inline std::uint32_t run_in_one_leaf(const tree& shape, const request& wanted) {
    if (is_plain(wanted) && wanted.spares == 0 && !wanted.spread && !wanted.borrow) {
        return shape.slice_level() != shape.node_level() && validate_sizes(wanted) ? wanted.slice
                                                                                   : 0;
    }
    return wanted.bonds.empty() ? need_in_one_leaf(shape, wanted) : 0;
}

/// Most other commits, settled in one pass: free nodes in ascending order, in runs that each share
/// a leaf. False means only that the full checks must decide.
template <indexed_occupancy State>
[[nodiscard]] bool is_plainly_admissible(const State& state, const placement& placed) {
    const tree& shape = state.tree();
    const request& wanted = placed.request;
    const std::uint32_t run = run_in_one_leaf(shape, wanted);
    if (run == 0 || placed.nodes.size() != wanted.nodes || placed.gpus != 0 ||
        placed.spares.size() != (wanted.spares == 0 ? 0 : run - wanted.nodes)) {
        return false;
    }
    const std::size_t ranks = placed.nodes.size();
    const auto node_at = [&](std::size_t at) {
        return at < ranks ? placed.nodes[at] : placed.spares[at - ranks];
    };
    std::uint32_t least = 0;
    for (std::size_t first = 0; first < ranks; first += run) {
        if (!shape.nodes().contains(node_at(first))) return false;
        const node_range leaf = shape.nodes(shape.leaf_of(node_at(first)));
        for (std::size_t at = first; at < first + run; ++at) {
            const node_id node = node_at(at);
            if (to_index(node) < least || !leaf.contains(node) || !state.is_free(node))
                return false;
            least = to_index(node) + 1;
        }
    }
    return true;
}

/// The usual repair, which needs no other check: all that changes is that one rank of a plain role
/// goes to an idle spare of its own.
template <indexed_occupancy State>
[[nodiscard]] std::optional<promotion> as_promotion(const State& state, const placement& before,
                                                    const placement& after) {
    if (before.spares.size() != after.spares.size() + 1 || !is_plain(before.request) ||
        before.nodes.size() != after.nodes.size() || before.request.borrow || after.gpus != 0 ||
        before.request != after.request) {
        return std::nullopt;
    }
    const auto [left, taken] = std::ranges::mismatch(before.nodes, after.nodes);
    const auto [spare, later] = std::ranges::mismatch(before.spares, after.spares);
    if (left == before.nodes.end() || *left == no_node || *taken != *spare ||
        state.is(*spare, node_flag::running) ||
        !std::equal(left + 1, before.nodes.end(), taken + 1) ||
        !std::equal(spare + 1, before.spares.end(), later)) {
        return std::nullopt;
    }
    return promotion{static_cast<std::uint32_t>(left - before.nodes.begin()),
                     static_cast<std::uint32_t>(spare - before.spares.begin())};
}

/// The roles are well formed, though perhaps not in shape, and share no node.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_outlines(const Cluster& cluster, std::span<const placement> roles) {
    if (roles.empty()) return invalid("roles: a job needs one at least");
    std::size_t ranks = 0;
    for (const placement& role : roles) {
        if (auto valid = check_outline(cluster.tree(), role); !valid) return valid;
        if (role.request.portion && roles.size() > 1)
            return invalid("portion: such a job has one role");
        ranks += role.nodes.size();
    }
    if (ranks > max_nodes) return invalid("roles: they have more than ", max_nodes, " nodes");
    if (const auto twin = repeated_node(all_nodes(roles))) {
        return invalid("placement: ", node_name(cluster, *twin), " is listed twice");
    }
    return {};
}

template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_node(const Cluster& cluster, const request& wanted,
                                  const access& allowed, node_id node) {
    for (const node_flag flag : all_flags) {
        if (cluster.is(node, flag) && allowed.is_barred_by(flag) &&
            (flag != node_flag::held || !allowed.holds(node))) {
            return unavailable(cluster, node, flag);
        }
    }
    if (is_selected(cluster, wanted.selector, node)) return {};
    return conflict(node_name(cluster, node), " does not match the selector");
}

template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_exclusive(const Cluster& cluster, const std::vector<node_id>& nodes,
                                       level_id level, const access& allowed) {
    for (const domain_id domain : domains_touched(cluster.tree(), nodes, level)) {
        for (const node_id node : cluster.tree().nodes(domain)) {
            for (const node_flag flag : occupying_flags) {
                if (cluster.is(node, flag) && (flag != node_flag::held || !allowed.holds(node))) {
                    return conflict("exclusive: ", unavailable(cluster, node, flag).message());
                }
            }
        }
    }
    return {};
}

inline constexpr std::array claiming_flags{node_flag::running, node_flag::spare};

/// The node of a role that has a portion has room for it, and none of `flags` bars it.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_tenant(const Cluster& cluster, const placement& role,
                                    const access& allowed, std::span<const node_flag> flags) {
    const node_id node = role.nodes[0];
    if (node == no_node) return {};
    for (const node_flag flag : flags) {
        const bool is_waived = flag == node_flag::running
                                   ? cluster.part_used_nodes().contains(node)
                                   : flag == node_flag::held && allowed.holds(node);
        if (cluster.is(node, flag) && allowed.is_barred_by(flag) && !is_waived)
            return unavailable(cluster, node, flag);
    }
    if (has_room(cluster.room(node), *role.request.portion, role.gpus)) return {};
    return conflict(
        node_name(cluster, node), " is short of ",
        lacking(cluster.room(node), *role.request.portion).value_or("room on those GPUs"));
}

/// The role may take its nodes now. `owned`, in ascending order, is what the job had already: it
/// keeps those whatever has become of them, and the domains that they fence.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_available(const Cluster& cluster, const placement& role,
                                       access allowed, const std::vector<node_id>& owned = {}) {
    const tree& shape = cluster.tree();
    const auto is_owned = [&](node_id node) { return std::ranges::binary_search(owned, node); };
    allowed.borrow = role.request.borrow;
    if (role.request.portion) {
        const node_id node = role.nodes[0];
        if (node == no_node || is_owned(node))
            return check_tenant(cluster, role, allowed, claiming_flags);
        if (is_selected(cluster, role.request.selector, node))
            return check_tenant(cluster, role, allowed, all_flags);
        return conflict(node_name(cluster, node), " does not match the selector");
    }
    std::vector<node_id> added = all_nodes(role);
    std::erase_if(added, is_owned);
    for (const node_id node : added) {
        if (auto free = check_node(cluster, role.request, allowed, node); !free) return free;
    }
    for (const node_id node : role.nodes) {  // A lent spare is the job's own, but not idle.
        if (node != no_node && cluster.is(node, node_flag::running)) {
            return unavailable(cluster, node, node_flag::running);
        }
    }
    for (const node_id node : role.spares) {  // Nor can a borrower keep what it was lent.
        if (cluster.is(node, node_flag::spare)) return unavailable(cluster, node, node_flag::spare);
    }
    const auto level = exclusive_level_of(shape, role.request);
    if (!level) return {};
    std::erase_if(added, [&](node_id node) {
        const node_range domain = shape.nodes(shape.domain_of(node, *level));
        const auto first = std::ranges::lower_bound(owned, domain[0]);
        return first != owned.end() && domain.contains(*first);
    });
    return check_exclusive(cluster, added, *level, allowed);
}

/// `owned` is as for one role, and `start` is the job's.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_available(const Cluster& cluster, std::span<const placement> roles,
                                       const commit_options& options,
                                       const std::vector<node_id>& owned,
                                       std::optional<std::int64_t> start) {
    auto allowed = access_for(cluster, {}, options.hold);
    if (!allowed) return allowed.error();
    allowed->reserve = options.reserve;
    allowed->stay = expected_stay(start, roles);
    for (const placement& role : roles) {
        if (auto free = check_available(cluster, role, *allowed, owned); !free) return free;
    }
    return {};
}

/// The least that adoption asks: no node has two runners or two keepers, and only a borrower runs
/// on a spare.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_unclaimed(const Cluster& cluster, const placement& role) {
    if (role.request.portion) return check_tenant(cluster, role, {}, claiming_flags);
    for (const node_id node : role.nodes) {
        if (node == no_node) continue;
        if (cluster.is(node, node_flag::running)) {
            return unavailable(cluster, node, node_flag::running);
        }
        if (cluster.is(node, node_flag::spare) && !role.request.borrow) {
            return unavailable(cluster, node, node_flag::spare);
        }
    }
    for (const node_id node : role.spares) {
        if (cluster.is(node, node_flag::spare)) return unavailable(cluster, node, node_flag::spare);
        if (cluster.is(node, node_flag::running) && !cluster.is_borrowing(node)) {
            return unavailable(cluster, node, node_flag::running);
        }
    }
    return {};
}

/// The hold has a name of its own and a period, and no other has one of its nodes then.
/// \pre Its nodes exist.
template <indexed_occupancy Cluster>
[[nodiscard]] result<> check_hold(const Cluster& cluster, const hold& added) {
    if (added.name.empty()) return invalid("hold: it needs a name");
    if (cluster.find_hold(added.name) != nullptr)
        return invalid("hold: ", quote(added.name), " is in use");
    const auto [from, until] = added.during;
    if (from < 0 || from >= until || until > max_seconds)
        return invalid("hold: it must end after it starts, within 0 to ", max_seconds);
    const access allowed = access_during(cluster, added.during);
    for (const node_id node : added.nodes) {
        if (cluster.is(node, node_flag::held) && !allowed.holds(node))
            return unavailable(cluster, node, node_flag::held);
    }
    return {};
}

}  // namespace rackfit::detail
