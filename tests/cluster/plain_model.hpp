#pragma once

/// \file
/// A cluster as plain containers with no index, from which every fact is worked out afresh.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/cluster/cluster.hpp>

namespace plain {

using namespace rackfit;

template <class Nodes>
bool has(const Nodes& nodes, node_id node) {
    return std::ranges::find(nodes, node) != nodes.end();
}

struct model {
    const tree* shape;
    std::map<std::uint64_t, placement> jobs{};
    std::map<std::string, std::vector<node_id>> holds{};
    std::set<node_id> down{};
    std::set<node_id> cordoned{};
    std::set<node_id> tagged{};
    std::uint32_t reserve = 0;

    template <class Test>
    [[nodiscard]] std::optional<std::uint64_t> job_where(Test test) const {
        for (const auto& [id, role] : jobs) {
            if (test(role)) return id;
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::uint64_t> runner(node_id node) const {
        return job_where([&](const placement& role) { return has(role.nodes, node); });
    }

    [[nodiscard]] std::optional<std::uint64_t> keeper(node_id node) const {
        return job_where([&](const placement& role) { return has(role.spares, node); });
    }

    [[nodiscard]] bool is_held(node_id node) const {
        return std::ranges::any_of(holds, [&](const auto& each) { return has(each.second, node); });
    }

    [[nodiscard]] bool fences(const placement& role, node_id node) const {
        const auto level = shape->find_level(role.request.exclusive);
        if (!level) return false;
        return std::ranges::any_of(shape->nodes(shape->domain_of(node, *level)), [&](node_id n) {
            return has(role.nodes, n) || has(role.spares, n);
        });
    }

    [[nodiscard]] bool is_fenced(node_id node) const {
        return job_where([&](const placement& role) { return fences(role, node); }).has_value();
    }

    [[nodiscard]] bool may_be_reserve(node_id node) const {
        const auto id = runner(node);
        return !down.contains(node) && !cordoned.contains(node) && !is_held(node) &&
               !keeper(node) && (!id || jobs.at(*id).request.borrow);
    }
};

inline std::optional<std::uint64_t> id_of(const job* found) {
    return found == nullptr ? std::nullopt : std::optional{found->id};
}

/// Which nodes make up a reserve is the cluster's choice; `check_reserves` counts them.
inline void check_node(const cluster& state, const model& truth, node_id node, exclusions& out) {
    REQUIRE(id_of(state.job_on(node)) == truth.runner(node));
    REQUIRE(id_of(state.job_keeping(node)) == truth.keeper(node));
    REQUIRE(state.is(node, node_flag::down) == truth.down.contains(node));
    REQUIRE(state.is(node, node_flag::cordoned) == truth.cordoned.contains(node));
    REQUIRE(state.is(node, node_flag::held) == truth.is_held(node));
    REQUIRE(state.is(node, node_flag::fenced) == truth.is_fenced(node));
    REQUIRE(state.has_tag(node, "new") == truth.tagged.contains(node));
    std::uint32_t* cause = nullptr;
    if (truth.runner(node) || truth.keeper(node) || truth.is_fenced(node)) cause = &out.busy;
    if (state.is(node, node_flag::reserve)) cause = &out.reserve;
    if (truth.is_held(node)) cause = &out.held;
    if (truth.cordoned.contains(node)) cause = &out.cordoned;
    if (truth.down.contains(node)) cause = &out.down;
    REQUIRE(state.is_free(node) == (cause == nullptr));
    if (cause != nullptr) ++*cause;
}

inline void check_reserves(const cluster& state, const model& truth) {
    for (const domain_id rack : state.tree().leaves()) {
        std::uint32_t wanted = truth.reserve;
        std::uint32_t able = 0;
        for (const node_id node : state.tree().nodes(rack)) {
            if (wanted > 0 && truth.down.contains(node) && !truth.runner(node)) --wanted;
            if (truth.may_be_reserve(node)) {
                ++able;
            } else {
                REQUIRE_FALSE(state.is(node, node_flag::reserve));
            }
        }
        REQUIRE(state.nodes(node_flag::reserve).count(state.tree().nodes(rack)) ==
                std::min(wanted, able));
    }
}

inline void check_counts(const cluster& state) {
    const tree& shape = state.tree();
    const auto free_in = [&](domain_id domain) {
        return static_cast<std::uint32_t>(std::ranges::count_if(
            shape.nodes(domain), [&](node_id node) { return state.is_free(node); }));
    };
    for (const domain_id domain : shape.domains()) {
        REQUIRE(state.free_count(domain) == free_in(domain));
    }
    std::map<std::uint32_t, domain_id> first_with;
    for (const domain_id leaf : shape.leaves()) first_with.try_emplace(free_in(leaf), leaf);
    REQUIRE(state.roomiest_leaf() == first_with.rbegin()->second);
    for (std::uint32_t count = 0; count <= shape.largest_domain(shape.leaf_level()) + 2; ++count) {
        const auto tightest = first_with.lower_bound(count);
        REQUIRE(state.tightest_leaf(count) ==
                (tightest == first_with.end() ? std::nullopt : std::optional{tightest->second}));
    }
}

inline void check_agrees(const cluster& state, const model& truth) {
    std::map<std::uint64_t, placement> jobs;
    for (const job& each : state.jobs()) {
        REQUIRE(state.find_job(each.id) == &each);
        jobs[each.id] = each.roles.front();
    }
    REQUIRE(jobs == truth.jobs);
    REQUIRE(state.jobs().size() == jobs.size());
    REQUIRE(state.holds().size() == truth.holds.size());
    exclusions out;
    for (const node_id node : state.tree().nodes()) check_node(state, truth, node, out);
    REQUIRE(state.unavailable() == out);
    check_reserves(state, truth);
    check_counts(state);
}

}  // namespace plain
