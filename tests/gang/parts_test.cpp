// Jobs whose ranks each take a part of a node, against brute force.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/commit.hpp>
#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/io/state.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/dice.hpp"
#include "support/racks.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::check_fails;
using support::check_invalid;

support::cluster four_gpus_each(const std::vector<std::vector<std::uint32_t>>& blocks) {
    support::cluster state{support::blocks_of(blocks)};
    for (const node_id node : state.tree().nodes()) state.set_capacity(node, {.gpus = 4}).value();
    return state;
}

request parts(std::uint32_t ranks, std::uint32_t slice, std::uint32_t gpus) {
    return {.nodes = ranks, .slice = slice, .portion = portion{gpus}};
}

/// The free GPUs of each node. A node that is given whole has -1.
using gpu_counts = std::vector<int>;

bool enter(gpu_counts& free, const placement& role) {
    const auto take_whole = [&](node_id node) {
        return std::exchange(free[to_index(node)], -1) == 4;
    };
    const auto take_part = [&](node_id node) {
        return (free[to_index(node)] -= static_cast<int>(role.request.portion->gpus)) >= 0;
    };
    return std::ranges::all_of(role.spares, take_whole) &&
           (role.request.portion ? std::ranges::all_of(role.nodes, take_part)
                                 : std::ranges::all_of(role.nodes, take_whole));
}

/// Visits every valid placement of the roles on what is `free`, until `visit` returns true.
class every_layout {
public:
    every_layout(const support::cluster& state, const std::vector<request>& wanted,
                 std::function<bool(const role_list&)> visit)
        : state_{&state}, visit_{std::move(visit)} {
        for (const request& role : wanted) roles_.push_back({role});
    }

    bool from(const gpu_counts& free, std::size_t at = 0) {
        if (at == roles_.size())
            return oracle::keeps_bonds(state_->tree(), roles_) &&
                   oracle::keeps_replica_caps(*state_, roles_) && visit_(roles_);
        placement& role = roles_[at];
        if (role.nodes.size() < role.request.nodes) return extend(role.nodes, free, at);
        if (role.spares.size() < std::size_t{role.slice_count()} * role.request.spares)
            return extend(role.spares, free, at);
        gpu_counts left = free;
        return enter(left, role) && oracle::is_in_shape(state_->tree(), role) &&
               oracle::keeps_feed_caps(*state_, role) && from(left, at + 1);
    }

private:
    bool extend(auto& nodes, const gpu_counts& free, std::size_t at) {
        for (std::uint32_t node = nodes.empty() ? 0 : to_index(nodes.back()); node < free.size();
             ++node) {
            if (free[node] <= 0 || !oracle::is_selected(*state_, roles_[at].request, node_id{node}))
                continue;
            nodes.push_back(node_id{node});
            const bool is_done = from(free, at);
            nodes.pop_back();
            if (is_done) return true;
        }
        return false;
    }

    const support::cluster* state_;
    std::function<bool(const role_list&)> visit_;
    role_list roles_;
};

bool fits_by_brute_force(const support::cluster& state, const gpu_counts& free,
                         const std::vector<request>& roles) {
    return every_layout{state, roles, [](const role_list& /*roles*/) { return true; }}.from(free);
}

gpu_counts free_without(const support::cluster& state, const std::vector<std::string>& gone = {}) {
    gpu_counts free(state.tree().nodes().size(), 4);
    for (const auto& job : state.jobs()) {
        for (const placement& role : job.roles) {
            if (std::ranges::count(gone, job.id) == 0) REQUIRE(enter(free, role));
        }
    }
    return free;
}

request any_parts(support::dice& roll, std::uint32_t most_slices) {
    const std::uint32_t slice = roll.one_of({1U, 1U, 2U, 2U, 3U});
    request wanted =
        parts(slice * roll.between(1, most_slices), slice, roll.one_of({1U, 1U, 2U, 3U}));
    if (roll.percent(40)) wanted.ranks_per_node = roll.between(1, 2);
    wanted.spread = roll.percent(10);
    wanted.balanced = roll.percent(20);
    if (roll.percent(15)) wanted.slice_level = roll.one_of({"node", "block"});
    if (roll.percent(15)) wanted.within = roll.one_of({"rack", "block"});
    if (roll.percent(15)) wanted.at_most = {{"rack", 2}};
    if (roll.percent(20)) wanted.nodes_per = {{roll.one_of({"rack", "feed"}), roll.between(2, 3)}};
    if (roll.percent(20)) wanted.selector.none_of = {"feed=0"};
    return wanted;
}

/// Six nodes, with jobs strewn over them.
support::cluster any_shared_cluster(support::dice& roll, std::uint32_t jobs) {
    auto state = four_gpus_each({{2, 1}, {2, 1}});
    for (const node_id node : state.tree().nodes())
        state.set_tag(node, "feed=" + std::to_string(roll.below(3))).value();
    for (std::uint32_t number = 0; number < jobs; ++number) {
        const std::uint32_t salt = roll.below(7);
        const host_policy anywhere{
            .domain_score =
                [=](const candidate& each) { return (to_index(each.domain) + salt) * 5 % 7; },
            .portion_score =
                [=](const portion_candidate& each) {
                    return (to_index(each.node) + salt) * 5 % 7;
                }};
        request wanted =
            roll.percent(25) ? parts(2, roll.between(1, 2), 1) : parts(1, 1, roll.between(1, 3));
        if (roll.percent(10)) wanted = {};
        if (const auto placed = place(state, wanted, anywhere))
            state
                .commit(std::to_string(number), *placed,
                        {.movable = roll.percent(85), .cost = roll.between(1, 30)})
                .value();
    }
    return state;
}

TEST_CASE("parts are placed whenever they fit, with the least span and the most points") {
    std::map<bool, int> outcomes;
    for (std::uint32_t seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        auto state = any_shared_cluster(roll, roll.below(8));
        request wanted = any_parts(roll, 2);
        if (roll.percent(25)) wanted.prefer = {{"feed=1", 2}, {"feed=2", -1}};
        const bool has_spares = wanted.nodes <= 3 && wanted.prefer.empty() &&
                                wanted.slice_level.empty() && wanted.nodes_per.empty() &&
                                roll.percent(30);
        wanted.spares = has_spares ? 1 : 0;

        const auto score = [&](const placement& role) {
            int points = 0;
            for (const auto& [tag, each] : wanted.prefer) {
                for (const node_id node : role.nodes) points += state.has_tag(node, tag) ? each : 0;
            }
            const auto nodes = oracle::nodes_of(role);
            return std::tuple{oracle::domains(state.tree(), nodes, "block").size(),
                              oracle::domains(state.tree(), nodes, "rack").size(), -points};
        };
        std::optional<decltype(score({}))> least;
        every_layout{state,
                     {wanted},
                     [&](const role_list& roles) {
                         least = std::min(least.value_or(score(roles[0])), score(roles[0]));
                         return false;
                     }}
            .from(free_without(state));

        const auto placed = place(state, wanted);
        ++outcomes[placed.has_value()];
        REQUIRE(placed.has_value() == least.has_value());
        if (!placed) {
            const bool could_fit = fits_by_brute_force(state, gpu_counts(6, 4), {wanted});
            REQUIRE(placed.status() == (could_fit ? status::blocked : status::impossible));
            continue;
        }
        REQUIRE(oracle::is_in_shape(state.tree(), *placed));
        REQUIRE(score(*placed) == least);
        state.commit("new", *placed).value();
        free_without(state);
    }
    CHECK(std::min(outcomes[true], outcomes[false]) > 100);
}

TEST_CASE("a gang of parts and whole nodes is placed whenever it fits") {
    std::map<bool, int> outcomes;
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        auto state = any_shared_cluster(roll, roll.below(6));
        const request whole{.nodes = roll.between(1, 2)};
        gang wanted{.roles = {any_parts(roll, 1), roll.percent(50) ? whole : any_parts(roll, 1)}};
        if (roll.percent(30)) wanted.within = "block";
        if (roll.percent(40)) {
            wanted = {.roles = {roll.percent(50) ? whole : parts(2, 1, 2)},
                      .replicas = roll.between(2, 3)};
            if (roll.percent(40)) wanted.roles.push_back(parts(1, 1, 1));
            if (roll.percent(50)) wanted.replica_within = roll.one_of({"rack", "block"});
            wanted.replicas_per = {{roll.one_of({"rack", "block", "feed"}), roll.between(1, 2)}};
        }
        const auto placed = place(state, wanted);
        if (placed.status() == status::invalid) continue;
        ++outcomes[placed.has_value()];
        REQUIRE(placed.status() != status::unknown);
        REQUIRE(placed.has_value() ==
                fits_by_brute_force(state, free_without(state),
                                    requests_of(state.tree(), wanted).value()));
        if (!placed) continue;
        REQUIRE(oracle::is_in_shape(state.tree(), *placed));
        REQUIRE(oracle::keeps_replica_caps(state, *placed));
        state.commit("new", *placed).value();
        free_without(state);
    }
    CHECK(std::min(outcomes[true], outcomes[false]) > 60);
}

/// The least cost of moves that make room, if any do.
std::optional<std::int64_t> least_cost(const support::cluster& state, const request& wanted) {
    const std::vector<basic_job<std::string>> jobs(state.jobs().begin(), state.jobs().end());
    std::optional<std::int64_t> least;
    for (std::uint32_t set = 0; set < 1U << jobs.size(); ++set) {
        std::vector<std::string> gone;
        std::vector<request> roles{wanted};
        std::int64_t cost = 0;
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            if ((set >> at & 1U) == 0) continue;
            gone.push_back(jobs[at].id);
            roles.push_back(jobs[at].roles[0].request);
            cost += jobs[at].terms.movable ? jobs[at].terms.cost.value_or(0) : 1000;
        }
        if (cost < least.value_or(1000) &&
            fits_by_brute_force(state, free_without(state, gone), roles))
            least = cost;
    }
    return least;
}

TEST_CASE("each tenant moves by itself, at the least cost") {
    int with_moves = 0;
    for (std::uint32_t seed = 0; seed < 250; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        auto state = any_shared_cluster(roll, 6);
        request wanted = roll.percent(50) ? parts(roll.between(2, 3), 1, roll.between(3, 4))
                                          : any_parts(roll, 2);
        if (roll.percent(30)) wanted = {.nodes = 2, .slice = roll.between(1, 2)};
        if (wanted.nodes > 4 || place(state, wanted).status() != status::blocked) continue;

        const auto least = least_cost(state, wanted);
        const auto made = plan_defrag(state, wanted);
        REQUIRE(made.status() == (least ? status::ok : status::blocked));
        if (!made) continue;
        REQUIRE(made->cost == least);
        REQUIRE(made->optimal);
        const auto entered = commit(state, *made, {{"new"}});
        REQUIRE_MESSAGE(entered, entered.error().message());
        free_without(state);
        ++with_moves;
    }
    CHECK(with_moves > 40);
}

void run_on(support::cluster& state, const std::string& id, std::uint32_t node, gpu_mask gpus,
            const job_terms& terms = {.movable = true}) {
    state.commit(id, {parts(1, 1, detail::count_bits(gpus)), {node_id{node}}, {}, {gpus}}, terms)
        .value();
}

TEST_CASE("a tenant waits only for one that has its GPUs") {
    auto state = four_gpus_each({{3}});
    run_on(state, "large", 0, 0b0011);
    run_on(state, "small", 1, 0b0001);
    run_on(state, "pinned", 1, 0b0110, {});
    run_on(state, "pinned too", 2, 0b0111, {});
    auto made = plan_defrag(state, request{}).value();
    REQUIRE(made.steps.size() == 2);
    CHECK(made.steps[1].job == "large");
    CHECK(made.steps[1].after == std::vector{0U});
    CHECK(check(state, made));

    made.steps[1].after.clear();
    check_fails(check(state, made), status::conflict, "short of room");
}

TEST_CASE("a hole is made among thousands of tenants, and proved the cheapest") {
    auto state = four_gpus_each({std::vector<std::uint32_t>(20, 18)});
    for (std::uint32_t node = 0; node < 360; ++node) {
        run_on(state, "pair" + std::to_string(node), node, 0b0011, {.movable = true, .cost = 1});
        run_on(state, "lone" + std::to_string(node), node, 0b0100,
               {.movable = true, .cost = 400 - node});
    }
    const auto made = plan_defrag(state, parts(1, 1, 2)).value();
    CHECK(made.cost == 41);
    CHECK(made.optimal);

    const auto drained = plan_defrag(state, drain{.nodes = {node_id{0}}}).value();
    CHECK(check(state, drained));
}

TEST_CASE("a full cluster of tenants is proved to have no room") {
    auto state = four_gpus_each({{18, 18}});
    for (std::uint32_t number = 0; number < 143; ++number)
        run_on(state, std::to_string(number), number / 4, gpu_mask{1} << number % 4);
    CHECK(plan_defrag(state, parts(1, 1, 2)).status() == status::blocked);
}

TEST_CASE("a job of parts grows, is mended in its rack, and is saved with its GPUs") {
    io::state saved{four_gpus_each({{3, 3}})};
    support::cluster& state = saved.cluster;
    const request wanted = parts(4, 4, 2);
    state.commit("serve", place(state, wanted).value()).value();
    CHECK(state.free_count() == 4);

    const auto made = plan_repair(state, std::vector{node_id{0}}).value();
    commit(state, made).value();
    CHECK(made.repairs[0].slices[0].by == rung::rack);
    const auto role = [&] { return state.find_job("serve")->roles[0]; };
    CHECK(role().nodes == node_list{node_id{2}, node_id{2}, node_id{1}, node_id{1}});

    state.extend("serve", grow(state, role(), 4).value()).value();
    CHECK(support::by_rack(state, role().nodes) == support::rack_counts{{'A', 4}, {'B', 4}});
    CHECK(role().gpus == std::vector<gpu_mask>{3, 12, 3, 12, 3, 12, 3, 12});

    const io::json written = io::write_state(state, saved.plans);
    CHECK(io::read_state(io::field{written}).cluster.find_job("serve")->roles[0] == role());
}

TEST_CASE("a state that names no GPUs gets those that the other jobs leave") {
    const auto text = io::parse_json(R"({"format":1,"levels":["rack","node"],"gpus_per_node":4,
        "topology":[{"name":"r","nodes":["a"]}],"jobs":[
        {"id":"unnamed","nodes":2,"portion":{"gpus":1},"placement":["a","a"]},
        {"id":"named","portion":{"gpus":2},"placement":["a"],"gpus":[0,2]}]})");
    CHECK(io::read_state(io::field{text}).cluster.find_job("unnamed")->roles[0].gpus ==
          std::vector<gpu_mask>{2, 8});
}

TEST_CASE("ranks that each share several GPUs fill a node") {
    auto state = four_gpus_each({{1}});
    state.set_capacity(node_id{0}, {.gpus = 3}).value();
    const auto placed = place(state, {.nodes = 3, .portion = portion{.gpus = 2, .gpu_share = 500}});
    CHECK(state.commit("shares", placed.value()));
}

TEST_CASE("a batch weighs parts against whole nodes") {
    const auto state = four_gpus_each({{2}});
    const auto chosen =
        place_batch(state, {{request{.nodes = 2}, 5}, {parts(2, 2, 2), 3}, {parts(3, 1, 1), 3}})
            .value();
    CHECK(chosen.value == 6);
    CHECK(chosen.optimal);
}

TEST_CASE("a refusal of parts counts ranks, and names the rule") {
    const auto state = four_gpus_each({{2, 2}});
    check_fails(place(state, parts(5, 5, 2)), status::impossible,
                "the largest slice that fits is 4");
    request capped = parts(4, 4, 1);
    capped.ranks_per_node = 1;
    check_fails(place(state, capped), status::impossible, "but for ranks_per_node");
    check_invalid(place(state, {.ranks_per_node = 2}), "ranks_per_node: it needs a portion");
    check_invalid(place(state, {.within = "node", .portion = portion{1}}), "slice_level may name");
}

}  // namespace
