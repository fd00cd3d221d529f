#pragma once

/// \file
/// What the operations of the soak act on, the choices that they make, and what they count.

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <rackfit/io/load.hpp>

#include "soak/invariants.hpp"
#include "support/dice.hpp"

namespace soak {

using namespace rackfit;

inline constexpr std::array features{"spares",  "hold",      "selector", "gang",
                                     "portion", "exclusive", "groups"};

/// Which of `features` the job has. It has a hold if it has a node that is in one.
inline std::array<bool, features.size()> features_of(const support::cluster& state,
                                                     const role_list& roles) {
    const auto some_role = [&](auto has) { return std::ranges::any_of(roles, has); };
    const auto is_held = [&](node_id node) { return state.is(node, node_flag::held); };
    return {some_role([](const placement& role) { return !role.spares.empty(); }),
            some_role([&](const placement& role) {
                return std::ranges::any_of(all_nodes(role), is_held);
            }),
            some_role([](const placement& role) { return !role.request.selector.empty(); }),
            some_role([](const placement& role) { return !role.request.bonds.empty(); }),
            some_role([](const placement& role) { return role.request.portion.has_value(); }),
            some_role([](const placement& role) { return !role.request.exclusive.empty(); }),
            some_role([](const placement& role) { return !role.request.groups.empty(); })};
}

/// "repaired: spares" for one feature, and "repaired: spares + gang" for two.
inline std::string combination(const std::string& event, std::size_t first, std::size_t second) {
    const std::string one = event + ": " + features.at(first);
    return first == second ? one : one + " + " + features.at(second);
}

struct world {
    support::dice roll;
    io::state saved{support::cluster{support::blocks_of({{8, 8, 8}, {8, 8, 8}, {8, 8, 8}})}};
    std::int64_t now = 0;
    std::uint64_t names = 0;
    std::map<std::string, int> tally{};  ///< How often each thing of note has happened.

    support::cluster& state() { return saved.cluster; }
    std::string fresh_name() { return std::to_string(names++); }

    /// Counts the event for each feature of the roles, and for each pair of them.
    void count(const std::string& event, const support::cluster& in, const role_list& roles) {
        const auto has = features_of(in, roles);
        for (std::size_t first = 0; first < has.size(); ++first) {
            for (std::size_t second = first; second < has.size(); ++second) {
                if (has.at(first) && has.at(second)) ++tally[combination(event, first, second)];
            }
        }
    }

    node_id any_node() { return node_id{roll.below(state().tree().nodes().size())}; }

    domain_id any_domain(level_id level) {
        const domain_range domains = state().tree().domains(level);
        return domains[roll.below(domains.size())];
    }

    /// Null if there is none.
    const support::cluster::job_type* any_job() {
        if (state().jobs().empty()) return nullptr;
        return &*std::next(state().jobs().begin(), roll.below(state().jobs().size()));
    }

    request any_request() {
        request wanted{.slice = roll.one_of({1U, 1U, 2U, 2U, 3U, 4U, 6U})};
        wanted.nodes = wanted.slice * roll.one_of({1U, 1U, 2U, 2U, 4U});
        wanted.borrow = roll.percent(20);
        wanted.spread = roll.percent(10);
        if (!wanted.borrow) wanted.spares = roll.one_of({0U, 0U, 1U, 2U});
        if (!wanted.borrow && roll.percent(20))
            wanted.exclusive = roll.one_of({"rack", "rack", "rack", "block"});
        if (roll.percent(10)) wanted.within = roll.one_of({"rack", "block", "block"});
        if (roll.percent(10)) wanted.at_most = {{"rack", roll.between(1, 3)}};
        if (roll.percent(30)) wanted.selector.none_of = {"old"};
        if (roll.percent(80)) wanted.duration = roll.between(20, 200);
        if (roll.percent(8)) {
            wanted.slice_level = "block";
        } else if (wanted.nodes >= 2 * wanted.slice && roll.percent(40)) {
            wanted.groups = {{"block", 2 * wanted.slice}};
        }
        if (roll.percent(30)) wanted.min_nodes = wanted.ranks_per_step();
        return wanted;
    }

    gang any_gang() {
        gang wanted{.roles = {any_request(), any_request()}, .replicas = roll.one_of({1U, 1U, 2U})};
        if (roll.percent(30)) wanted.roles[0] = any_portion();
        if (roll.percent(30)) wanted.replicas_per = {{"rack", 1}};
        for (request& role : wanted.roles) role.nodes = role.ranks_per_step() * roll.between(1, 2);
        if (roll.percent(40)) wanted.within = "block";
        if (roll.percent(40)) wanted.at_most = {{"rack", roll.between(2, 4)}};
        if (roll.percent(50)) wanted.replica_within = roll.one_of({"rack", "block"});
        return wanted;
    }

    request any_portion() {
        request wanted = roll.percent(50) ? any_request() : request{};
        wanted.borrow = false;
        wanted.portion = {.gpus = roll.one_of({1U, 1U, 2U, 3U}),
                          .gpu_share = roll.one_of({300U, 500U, whole_gpu}),
                          .cpu = roll.one_of({0, 0, 3, 5})};
        if (roll.percent(30)) wanted.ranks_per_node = 2;
        if (roll.percent(30)) wanted.selector.none_of = {"old"};
        if (roll.percent(80)) wanted.duration = roll.between(20, 200);
        return wanted;
    }

    job_terms any_terms() {
        return {.movable = roll.percent(75), .priority = roll.one_of({0, 0, 1, 2}), .start = now};
    }
};

inline budget small_budget() {
    return {.work = 300'000};
}

}  // namespace soak
