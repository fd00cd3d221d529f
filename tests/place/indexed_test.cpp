// The shortcuts that read a cluster's indexes, beside the general paths.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/gang.hpp>
#include <rackfit/rackfit.hpp>

#include "random_case.hpp"

namespace {

using namespace rackfit;

/// All that a cluster knows, but none of its indexes.
struct unindexed {
    using job_id = cluster::job_id;
    const cluster* state;

    const rackfit::tree& tree() const { return state->tree(); }
    bool is_free(node_id node) const { return state->is_free(node); }
    bool is(node_id node, node_flag flag) const { return state->is(node, flag); }
    bool has_tag(node_id node, std::string_view tag) const { return state->has_tag(node, tag); }
    std::vector<std::string> tags() const { return state->tags(); }
    std::span<const hold> holds() const { return state->holds(); }
    const node_capacity& capacity(node_id node) const { return state->capacity(node); }
    const node_room& room(node_id node) const { return state->room(node); }
    node_set part_used_nodes() const { return state->part_used_nodes(); }
    auto jobs() const { return state->jobs(); }
    const job* job_on(node_id node) const { return state->job_on(node); }
    auto tenants_on(node_id node) const { return state->tenants_on(node); }
};

/// Jobs of every kind that has a shortcut come and go, on a cluster with tags, holds and faults.
class busy_cluster {
public:
    busy_cluster(std::uint32_t seed, const topology& named, std::map<std::string, int>& seen)
        : roll_{seed}, state_{named}, seen_{&seen} {
        const tree& shape = state_.tree();
        const bool is_uniform = roll_.percent(80);
        for (const domain_id leaf : shape.leaves()) {
            const char* const tag = roll_.one_of({"a", "a", "b"});
            const bool is_mixed = roll_.below(shape.leaves().size()) < 2;
            for (const node_id node : shape.nodes(leaf)) {
                state_.set_tag(node, is_mixed ? roll_.one_of({"a", "b", "c"}) : tag).value();
                state_.set_down(node, roll_.percent(3)).value();
                state_.set_capacity(node, {is_uniform ? 4 : roll_.between(2, 4), 8}).value();
            }
        }
        if (roll_.percent(20)) state_.set_tag(any_node(), "taint=new").value();
        if (roll_.percent(20)) (void)state_.set_reserve(1);
        for (const std::int64_t from : {0, 40, 80, 200}) {
            const node_range nodes = shape.nodes(shape.leaf_of(any_node()));
            hold added{std::to_string(from), {nodes.begin(), nodes.end()}, {from, from + 30}};
            added.nodes.push_back(any_node());
            if (roll_.percent(30)) added.owner = "ann";
            if (roll_.percent(60)) state_.add_hold(added).value();
        }
    }

    /// `is_checked` is false to fill the cluster quickly.
    void step(bool is_checked) {
        const request wanted = any_request();
        place_options options{.pinned = roll_.percent(30)};
        if (roll_.percent(80)) options.now = roll_.below(60);
        const auto placed = place(state_, wanted, options);
        if (is_checked) check_same_answer(wanted, options, placed);
        if (placed) {
            stale_.push_back(*placed);
            const job_terms terms{.movable = roll_.percent(60), .start = options.now};
            state_.commit(stale_.size(), *placed, terms).value();
        }
        if (stale_.empty()) return;
        if (is_checked) check_admission(stale_[roll_.below(stale_.size())]);
        if (roll_.percent(30)) state_.release(1 + roll_.below(stale_.size()));
        if (roll_.percent(10))
            (void)state_.set_terms(1 + roll_.below(stale_.size()), {.start = roll_.below(60)});
    }

private:
    node_id any_node() { return node_id{roll_.below(state_.tree().nodes().size())}; }

    request any_request() {
        request wanted{.slice = roll_.one_of({1U, 1U, 2U, 3U, 4U}), .spares = roll_.below(8) / 7};
        wanted.nodes = wanted.slice * roll_.one_of({1U, 1U, 1U, 2U, 3U, 8U});
        if (roll_.percent(25)) {
            wanted = {.portion = portion{roll_.between(1, 3), roll_.one_of({300U, 1000U, 1000U}),
                                         roll_.below(4)}};
        }
        if (roll_.percent(80)) wanted.duration = roll_.below(100);
        if (roll_.percent(30)) wanted.selector.all_of = {roll_.one_of({"a", "a", "b"})};
        if (roll_.percent(15)) wanted.selector.any_of = {"c", roll_.one_of({"a", "b", "unused"})};
        if (roll_.percent(15)) wanted.selector.none_of = {roll_.one_of({"b", "c"})};
        if (roll_.percent(5)) wanted.selector.tolerates = {"new"};
        if (roll_.percent(5)) wanted.hold_owner = "ann";
        if (roll_.percent(5)) wanted.hold = "40";
        if (roll_.percent(5)) wanted.within = random_case::any_level(roll_, state_.tree());
        return wanted;
    }

    void check_same_answer(const request& wanted, const place_options& options,
                           const result<proposal, refusal>& indexed) {
        const cluster copy = state_;  // Reading a job changes how it is kept.
        const auto general = place(unindexed{&copy}, wanted, options);
        REQUIRE(indexed.status() == general.status());
        if (indexed) {
            REQUIRE(*indexed == *general);
            const bool is_wide = span_of(state_.tree(), indexed->nodes).back() > 1;
            ++(*seen_)[is_wide ? "wide" : "narrow"];
            if (wanted.portion) ++(*seen_)["tenant"];
            if (state_.is(indexed->nodes[0], node_flag::held)) ++(*seen_)["backfill"];
        } else {
            REQUIRE(indexed.error().message() == general.error().message());
            REQUIRE(indexed.error().shortfall() == general.error().shortfall());
            if (indexed.status() == status::blocked) ++(*seen_)["blocked"];
        }
    }

    void check_admission(const placement& placed) {
        const detail::access allowed{detail::expected_stay(roll_.below(60), roll_.below(100))};
        if (!is_plainly_admissible(detail::insider::indexes_of(state_), placed, allowed)) return;
        REQUIRE(check(state_.tree(), placed));
        REQUIRE(check_available(detail::node_context{state_}.view, {&placed, 1}, allowed));
        ++(*seen_)["admitted"];
    }

    support::dice roll_;
    cluster state_;
    std::vector<placement> stale_;
    std::map<std::string, int>* seen_;
};

TEST_CASE("with selectors, times, holds and tenants, the indexes give the general path's answers") {
    std::map<std::string, int> seen;
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const topology named = seed % 3 == 0 ? nvl72(8, {.domains_per_block = 3})
                                             : support::random_tree(roll, roll.between(2, 4), 100);
        busy_cluster busy{seed, named, seen};
        for (int step = 0; step < 50; ++step) busy.step(true);
    }
    for (const std::string what : {"narrow", "wide", "tenant", "backfill", "blocked", "admitted"}) {
        CAPTURE(what);
        CHECK(seen[what] >= 20);
    }
}

TEST_CASE("so they do where `end_together` scores only a sample of the racks") {
    std::map<std::string, int> seen;
    const hierarchy levels{.levels = {{"block"}, {"rack"}, {"node"}}};
    busy_cluster busy{1, uniform_topology(levels, {5, 60, 5}).value(), seen};
    for (int step = 0; step < 400; ++step) busy.step(step % 10 == 9);
}

TEST_CASE("the racks with so many free nodes are found across the words of their summary") {
    const hierarchy levels{.levels = {{"rack"}, {"node"}}};
    cluster state{uniform_topology(levels, {4200, 2}).value()};
    const domain_range racks = state.tree().leaves();
    const std::vector<std::uint32_t> half_used{0, 63, 64, 4031, 4095, 4096, 4199};
    for (const std::uint32_t rack : half_used) state.set_down(node_id{2 * rack}).value();

    const detail::cluster_indexes indexes = detail::insider::indexes_of(state);
    const request any;
    const detail::access allowed;
    const detail::open_nodes nodes{indexes, any, allowed};
    const detail::open_leaves open{nodes};
    for (const std::uint32_t first : {0U, 1U, 64U, 4000U, 4096U}) {
        for (const std::uint32_t last : {4096U, 4097U, 4200U}) {
            std::vector<std::uint32_t> found;
            open.all_with(1, {racks.first() + first, racks.first() + last}, [&](domain_id rack) {
                found.push_back(to_index(rack) - racks.first());
                return true;
            });
            std::vector<std::uint32_t> due = half_used;
            std::erase_if(due, [&](std::uint32_t rack) { return rack < first || rack >= last; });
            CHECK(found == due);
        }
    }
}

TEST_CASE("the end of a rack follows its last job through every change, and back") {
    cluster state{nvl72(2)};
    const auto ends = [&] {
        const auto& known = detail::insider::indexes_of(state).ends;
        return std::pair{known[state.tree().leaves()[0]], known[state.tree().leaves()[1]]};
    };
    using times = std::pair<std::int64_t, std::int64_t>;
    state.commit(1, {{.duration = 10}, {node_id{0}}}, {.start = 0}).value();
    state.commit(2, {{.nodes = 2, .duration = 50}, {node_id{1}, node_id{18}}}, {.start = 0})
        .value();
    state.commit(3, placement{{}, {node_id{2}}}, {.start = 0}).value();
    CHECK(ends() == times{50, 50});
    {
        const auto what_if = state.transaction();
        state.set_terms(1, {.start = 90}).value();
        CHECK(ends() == times{100, 50});
        state.release(1);
        CHECK(ends() == times{50, 50});
        state.reassign(2, {placement{{.nodes = 2, .duration = 40}, {node_id{18}, node_id{19}}}})
            .value();
        CHECK(ends() == times{0, 40});
    }
    CHECK(ends() == times{50, 50});
    state.release(2);
    CHECK(ends() == times{10, 0});
}

TEST_CASE("a small gang that is placed as one slice gets the nodes that the joint search gives") {
    int shortcuts = 0;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state = random_case::used_cluster(roll, nvl72(4));
        gang wanted{.replicas = roll.between(1, 2)};
        for (std::uint32_t left = roll.between(2, 3); left > 0; --left) {
            const std::uint32_t slice = roll.between(1, 2);
            wanted.roles.push_back({.nodes = slice * roll.between(1, 2), .slice = slice});
            if (seed % 2 == 0) wanted.roles.back().selector.all_of = {"new"};
        }
        if (roll.percent(50)) wanted.within = "block";
        const auto placed = place(state, wanted);
        const auto general = place(state, wanted, host_policy{});
        REQUIRE(placed.status() == general.status());
        if (!placed) continue;
        CHECK(check(state.tree(), *placed));
        CHECK(*placed == *general);
        shortcuts += span_of(state.tree(), all_nodes(*placed)).back() == 1 ? 1 : 0;
    }
    CHECK(shortcuts > 30);
}

TEST_CASE("on a deep tree, runs on fewer levels do not change the exact program's answer") {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state =
            random_case::used_cluster(roll, support::random_tree(roll, roll.between(4, 6), 200));
        const tree& shape = state.tree();
        const std::uint32_t slice = roll.between(1, 2);
        request wanted{.nodes = slice * roll.between(5, 80 / slice), .slice = slice};
        if (roll.percent(15)) wanted.within = shape.name(level_id{0});
        if (roll.percent(15)) wanted.nodes_per = {{shape.name(level_id{1}), 20}};
        const auto rule = detail::resolve(shape, wanted).value();
        std::vector<node_id> members(roll.percent(30) ? 1 : 0, node_id{roll.below(200)});
        const detail::span_tracker touched{shape, rule.most, members};
        const detail::span_problem problem{shape, rule, state.free_counts().data(), touched};
        const detail::node_context host{state};
        const auto shares = [&](bool in_one_run) {
            const budget ample;
            detail::meter work{ample};
            std::map<domain_id, std::uint32_t> all;
            for (const auto [leaf, amount] :
                 share_exactly(problem, {&host.policy, &shape, state.free_counts().data()},
                               *detail::resolve_order(shape), in_one_run, {}, work))
                all[leaf] = amount;
            return all;
        };
        if (problem.room(tree::root) >= rule.need) CHECK(shares(false) == shares(true));
    }
}

}  // namespace
