#include <cstdint>
#include <optional>
#include <string>

#include <doctest/doctest.h>

#include <rackfit/place/earliest_gang.hpp>
#include <rackfit/topology/presets.hpp>

#include "support/dice.hpp"
#include "support/racks.hpp"

namespace {

rackfit::request lasting(std::uint32_t nodes, std::optional<std::int64_t> seconds) {
    return {.nodes = nodes, .slice = nodes, .duration = seconds};
}

rackfit::request random_timed_request(support::dice& dice) {
    const std::uint32_t slice = dice.between(1, 3);
    rackfit::request wanted{.nodes = slice * dice.between(1, 3), .slice = slice};
    if (dice.percent(90)) wanted.duration = dice.between(0, 20);
    if (dice.percent(15)) wanted.spares = 1;
    if (dice.percent(15)) wanted.exclusive = "rack";
    if (dice.percent(15)) wanted.within = "block";
    wanted.spread = dice.percent(15);
    return wanted;
}

support::cluster random_timed_cluster(support::dice& dice) {
    support::cluster state{support::blocks_of({{4, 5}, {4, 3}})};
    for (std::uint32_t job = dice.between(2, 8); job > 0; --job) {
        const auto placed = rackfit::place(state, random_timed_request(dice));
        if (placed) state.commit(std::to_string(job), *placed, {.start = dice.below(6)}).value();
    }
    for (std::uint32_t number = dice.below(5); number > 0; --number) {
        const std::int64_t from = dice.below(30);
        rackfit::hold window{std::to_string(number), {}, {from, from + dice.between(1, 10)}};
        for (const rackfit::node_id node : state.tree().nodes()) {
            if (dice.percent(30)) window.nodes.push_back(node);
        }
        (void)state.add_hold(window);  // It may clash with another.
    }
    state.set_down(rackfit::node_id{dice.below(16)}).value();
    return state;
}

/// The cluster at `time`, with a cordon in place of each hold that a stay of `length` would meet.
support::cluster played_until(const support::cluster& state, std::int64_t now, std::int64_t time,
                              std::int64_t length) {
    support::cluster later = state;
    for (const auto& job : state.jobs()) {
        const auto duration = job.roles[0].request.duration;
        if (duration && time > now &&
            *job.terms.start + std::max<std::int64_t>(*duration, 1) <= time)
            later.release(job.id);
    }
    for (const rackfit::hold& each : state.holds()) {
        later.release_hold(each.name);
        if (each.during.from >= time + length || each.during.until <= time) continue;
        for (const rackfit::node_id node : each.nodes) later.set_cordoned(node).value();
    }
    const rackfit::hold met{"met", later.nodes(rackfit::node_flag::cordoned).to_vector()};
    later.add_hold(met).value();
    return later;
}

}  // namespace

TEST_CASE("a short job backfills a hold, and a long one does not enter it") {
    support::cluster state = support::empty_racks(1);
    support::run_in(state, "early", lasting(8, 60), "A", {.start = 0});
    const auto planned = rackfit::earliest(state, lasting(16, 1000), {.now = 0});
    REQUIRE(planned);
    CHECK(planned->during == rackfit::period{60, 1060});
    REQUIRE(state.add_hold(hold_for("H", *planned)));

    CHECK_FALSE(rackfit::place(state, lasting(4, 90), {.now = 0}));
    CHECK_FALSE(rackfit::place(state, lasting(4, 30), {.now = 31}));
    CHECK_FALSE(rackfit::place(state, lasting(4, 30)));
    CHECK_FALSE(rackfit::place(state, lasting(4, {}), {.now = 0}));
    const auto filler = rackfit::place(state, lasting(4, 30), {.now = 0});
    REQUIRE(filler);
    CHECK(state.commit("short", *filler, {.start = 31}).error().status() ==
          rackfit::status::conflict);
    REQUIRE(state.commit("short", *filler, {.start = 0}));
    CHECK(rackfit::earliest(state, lasting(16, 1000), {.hold = "H", .now = 0})->during.from == 60);

    state.release("short");
    state.release("early");
    CHECK(state.commit("H", *planned, {.start = 60}, {.hold = "H"}));
}

TEST_CASE("holds share a node only at different times, and each keeps it") {
    support::cluster state = support::empty_racks(1);
    const rackfit::node_id node{0};
    REQUIRE(state.add_hold({"first", {node}, {10, 20}}));
    CHECK_FALSE(state.add_hold({"clash", {node}, {19, 30}}));
    CHECK_FALSE(state.add_hold({"always", {node}}));
    CHECK_FALSE(state.add_hold({"empty", {}, {5, 5}}));
    REQUIRE(state.add_hold({"second", {node}, {20, 30}}));
    CHECK(rackfit::place(state, lasting(18, 10), {.hold = "first", .now = 10}));
    CHECK_FALSE(rackfit::place(state, lasting(18, 11), {.hold = "first", .now = 10}));
    CHECK(rackfit::place(state, lasting(18, {}), {.now = 30}));
    {
        const auto what_if = state.transaction();
        CHECK(state.expire_holds(30).size() == 2);
        CHECK(state.is_free(node));
    }
    CHECK(state.expire_holds(20) == std::vector<std::string>{"first"});
    CHECK_FALSE(state.is_free(node));
    CHECK(state.release_hold("second"));
    CHECK(state.is_free(node));
}

TEST_CASE("the earliest time is the first second at which the job can be placed") {
    constexpr std::int64_t now = 5;
    int waits = 0;
    int refusals = 0;
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        const support::cluster state = random_timed_cluster(dice);
        const rackfit::request wanted = random_timed_request(dice);
        const auto length = std::max<std::int64_t>(wanted.duration.value_or(1000), 1);
        std::int64_t time = now;
        while (time < 50 && !rackfit::place(played_until(state, now, time, length), wanted)) ++time;

        const auto planned = rackfit::earliest(state, wanted, {.now = now});
        REQUIRE(planned.has_value() == (time < 50));
        CHECK(rackfit::place(state, wanted, {.now = now}).has_value() == (time == now));
        refusals += planned ? 0 : 1;
        if (!planned) continue;
        waits += time > now ? 1 : 0;
        CHECK(planned->during.from == time);
        CHECK(played_until(state, now, time, length).commit("new", *planned));
        CHECK(support::cluster{state}.add_hold(hold_for("new", *planned)));
    }
    CHECK(waits > 100);
    CHECK(refusals > 10);
}

TEST_CASE("the earliest time for a gang is the first second at which it can be placed") {
    constexpr std::int64_t now = 5;
    int waits = 0;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        support::dice dice{seed};
        const support::cluster state = random_timed_cluster(dice);
        rackfit::gang wanted{{random_timed_request(dice), lasting(dice.between(1, 3), 8)}};
        if (dice.percent(50)) wanted.within = "block";
        const auto length = std::max<std::int64_t>(wanted.roles[0].duration.value_or(1000), 8);
        std::int64_t time = now;
        while (time < 50 && !place(played_until(state, now, time, length), wanted)) ++time;

        const auto planned = rackfit::earliest(state, wanted, {.now = now});
        REQUIRE(planned.has_value() == (time < 50));
        if (!planned) continue;
        waits += time > now ? 1 : 0;
        CHECK(planned->during.from == time);
        CHECK(played_until(state, now, time, length).commit("new", planned->roles));
        CHECK(support::cluster{state}.add_hold(hold_for("new", *planned)));
    }
    CHECK(waits > 40);
}

TEST_CASE("a shared node falls free when its last tenant ends") {
    support::cluster state{rackfit::nvl72(1)};
    for (const std::int64_t seconds : {90, 30}) {
        const auto part = rackfit::place(state, {.duration = seconds, .portion = {{.gpus = 1}}});
        REQUIRE(state.commit(std::to_string(seconds), part.value(), {.start = 0}));
    }
    CHECK(rackfit::earliest(state, lasting(18, 10), {.now = 0})->during.from == 90);
}

TEST_CASE("a job goes beside those that end when it does") {
    support::cluster state = support::empty_racks(2);
    support::run_in(state, "short", lasting(12, 100), "A", {.start = 0});
    support::run_in(state, "long", lasting(10, 10'000), "B", {.start = 0});
    const auto rack_for = [&](std::int64_t seconds, const rackfit::place_options& options) {
        const auto placed = rackfit::place(state, lasting(4, seconds), options);
        return support::by_rack(state, placed->nodes).begin()->first;
    };
    CHECK(rack_for(9000, {.now = 0}) == 'B');
    CHECK(rack_for(90, {.now = 0}) == 'A');
    CHECK(rack_for(9000, {}) == 'A');
}

TEST_CASE("a pinned job goes beside pinned ones") {
    support::cluster state = support::empty_racks(2);
    support::run_in(state, "movable", lasting(10, 100), "A", {.movable = true, .start = 0});
    support::run_in(state, "pinned", lasting(10, 100), "B", {.start = 0});
    const auto placed = rackfit::place(state, lasting(4, 100), {.now = 0, .pinned = true});
    CHECK(support::by_rack(state, placed->nodes) == support::rack_counts{{'B', 4}});
}

TEST_CASE("time never costs a job a wider span") {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        support::dice dice{seed};
        const support::cluster state = random_timed_cluster(dice);
        const rackfit::request wanted = random_timed_request(dice);
        const auto timed = rackfit::place(state, wanted, {.now = 5, .pinned = seed % 2 == 0});
        const auto plain = rackfit::place(state, wanted, rackfit::best_fit{}, {.now = 5});
        REQUIRE(timed.has_value() == plain.has_value());
        if (!timed) continue;
        CHECK(span_of(state.tree(), rackfit::all_nodes(*timed)) ==
              span_of(state.tree(), rackfit::all_nodes(*plain)));
        CHECK(support::cluster{state}.commit("new", *timed, {.start = 5}));
    }
}

namespace {

/// Starts a job at time 0 on a part of the node.
void lodge_for(support::cluster& state, std::uint32_t node, std::int64_t seconds) {
    const rackfit::node_id id{node};
    state.set_capacity(id, {.cpu = 8}).value();
    const rackfit::request wanted{.duration = seconds, .portion = rackfit::portion{.cpu = 1}};
    const std::string name = std::to_string(state.jobs().size());
    state.commit(name, {.request = wanted, .nodes = {id}}, {.start = 0}).value();
}

}  // namespace

TEST_CASE("a part-used node falls free when its last tenant ends") {
    support::cluster state{support::blocks_of({{1}})};
    for (const std::int64_t seconds : {10, 90, 20}) lodge_for(state, 0, seconds);
    CHECK(rackfit::earliest(state, lasting(1, 5)).value().during.from == 90);
}

TEST_CASE("a portion fits as soon as enough tenants have ended") {
    support::cluster state{support::blocks_of({{1}})};
    for (const std::int64_t seconds : {10, 90, 20}) lodge_for(state, 0, seconds);
    const auto forecast_for = [&](std::int64_t cpu) {
        return rackfit::earliest(state, {.duration = 15, .portion = {{.cpu = cpu}}});
    };
    CHECK(forecast_for(5).value().during.from == 0);
    CHECK(forecast_for(6).value().during.from == 10);
    CHECK(forecast_for(7).value().during.from == 20);
    CHECK(forecast_for(8).value().during.from == 90);
    CHECK(forecast_for(9).status() == rackfit::status::impossible);

    state.add_hold({"firmware", {rackfit::node_id{0}}, {24, 40}}).value();
    const auto planned = forecast_for(6).value();
    CHECK(planned.during == rackfit::period{40, 55});
    state.add_hold(hold_for("part", planned)).value();
    state.release("0");
    CHECK(state.commit("part", planned, {.start = 40}, {.hold = "part"}));
}

TEST_CASE("a long job goes beside the node whose last tenant stays long") {
    support::cluster state{support::blocks_of({{2, 2}})};
    lodge_for(state, 0, 10);
    for (const std::int64_t seconds : {10, 1000, 10}) lodge_for(state, 2, seconds);
    CHECK(rackfit::place(state, lasting(1, 1000), {.now = 0}).value().nodes[0] ==
          rackfit::node_id{3});
}
