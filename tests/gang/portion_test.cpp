#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>
#include <rackfit/place/least_fragmentation.hpp>

#include "defrag/fixtures.hpp"
#include "defrag/random_case.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;

template <class Cluster>
Cluster equipped(Cluster state,
                 const node_capacity& has = {.gpus = 4, .cpu = 100, .memory = 1000}) {
    for (const node_id node : state.tree().nodes()) state.set_capacity(node, has).value();
    return state;
}

placement start_tenant(support::cluster& state, const std::string& id, const portion& wanted,
                       const job_terms& terms = {}) {
    placement placed = place(state, {.portion = wanted}).value();
    state.commit(id, placed, terms).value();
    return placed;
}

void start_on(support::cluster& state, const std::string& id, std::uint32_t node, gpu_mask gpus,
              const job_terms& terms) {
    const request wanted{.portion = portion{.gpus = detail::count_bits(gpus)}};
    state.commit(id, {.request = wanted, .nodes = {node_id{node}}, .gpus = {gpus}}, terms).value();
}

TEST_CASE("one-GPU pods fill the part-used node, and then the rack that is broken up") {
    auto state = equipped(support::racks_with_free({18, 18, 4}));
    const node_id part_used = start_tenant(state, "first", {.gpus = 3}).nodes[0];
    CHECK(start_tenant(state, "pod", {.gpus = 1}).nodes[0] == part_used);
    for (int pod = 0; pod < 8; ++pod) start_tenant(state, std::to_string(pod), {.gpus = 1});
    CHECK(state.free_count() == 37);
    CHECK(free_in(state, 'C') == 1);
}

TEST_CASE("pods that take no GPU still make a node unfit for a slice") {
    auto state = equipped(support::racks_with_free({16, 16, 4}));
    for (const char* id : {"a", "b", "c"})
        CHECK(by_rack(state, start_tenant(state, id, {.cpu = 80}).nodes) == rack_counts{{'C', 1}});
    CHECK(place(state, {.nodes = 32, .slice = 16}));
    state.adopt({"stray", {{.request = {.portion = portion{.cpu = 80}}, .nodes = {node_id{17}}}}})
        .value();
    CHECK(free_in(state, 'A') == 15);
}

TEST_CASE("huge amounts and node numbers do not overflow") {
    const auto state = equipped(rackfit::cluster{nvl72(4000)}, {.memory = std::int64_t{1} << 40});
    const request one_byte{.portion = portion{.memory = 1}};
    CHECK(place(state, one_byte)->nodes[0] == node_id{0});
    rackfit::cluster last_in_use = state;
    last_in_use.commit(1, {one_byte, {node_id{71'999}}}).value();
    CHECK(place(last_in_use, one_byte)->nodes[0] == node_id{71'999});
}

TEST_CASE("shares of a GPU go to the tightest GPU, and do not add up across GPUs") {
    auto state = equipped(support::cluster{support::blocks_of({{1}})}, {.gpus = 2});
    CHECK(start_tenant(state, "a", {.gpus = 1, .gpu_share = 500}).gpus[0] == 1);
    CHECK(start_tenant(state, "b", {.gpus = 1, .gpu_share = 600}).gpus[0] == 2);
    CHECK(start_tenant(state, "c", {.gpus = 1, .gpu_share = 100}).gpus[0] == 2);
    check_fails(place(state, {.portion = portion{.gpus = 1, .gpu_share = 600}}), status::blocked,
                "1 short of GPUs");
    check_fails(place(state, {.portion = portion{.resources = {{"nic", 1}}}}), status::impossible,
                "1 short of nic");
}

TEST_CASE("a stale or malformed portion is refused") {
    auto state = equipped(support::empty_racks(1), {.gpus = 1, .resources = {{"nic", 2}}});
    const placement first = start_tenant(state, "a", {.gpus = 1, .resources = {{"nic", 1}}});
    check_fails(state.commit("b", first), status::conflict, "room on those GPUs");
    check_fails(state.commit("b", {{}, first.nodes}), status::conflict, "belongs to job 'a'");
    check_fails(state.set_capacity(first.nodes[0], {}), status::conflict, "job 'a'");
    using support::check_invalid;
    check_invalid(state.commit("b", {first.request, first.nodes}),
                  "gpus: the request is for 1 GPU");
    check_invalid(place(state, {.portion = portion{}}), "asks for nothing");

    check_invalid(place(state, {.portion = portion{.gpus = 1, .gpu_share = 1001}}), "gpu_share");
    check_invalid(state.set_capacity(node_id{1}, {.cpu = -1}), "capacity.cpu");
}

TEST_CASE("the fragmentation policy keeps room that the workload can use") {
    auto state = equipped(support::cluster{support::blocks_of({{2}})}, {.gpus = 1});
    const auto share = [](std::uint32_t part) { return portion{.gpus = 1, .gpu_share = part}; };
    state.commit("a", {{.portion = share(500)}, {node_id{0}}, {}, {1}}).value();
    state.commit("b", {{.portion = share(300)}, {node_id{1}}, {}, {1}}).value();
    const std::vector<workload_class> halves{{share(500)}};
    CHECK(place(state, {.portion = share(200)})->nodes[0] == node_id{0});
    CHECK(place(state, {.portion = share(200)}, least_fragmentation{halves})->nodes[0] ==
          node_id{1});
}

TEST_CASE("defragmentation clears a node of all its tenants, or of none") {
    auto state = equipped(support::racks_with_free({16, 1}));
    start_on(state, "a", 17, 0b0001, movable);
    start_on(state, "b", 17, 0b0110, movable);
    start_on(state, "host", 35, 0b0001, {});
    const auto made = plan_defrag(state, whole_slice).value();
    CHECK(story(made.steps) == "move a, move b");
    CHECK(made.optimal);
    SUBCASE("they move in with another") {
        commit(state, made, {{"big"}}).value();
        CHECK(state.tenants_on(node_id{35}).size() == 3);
    }
    SUBCASE("their new home fills up") {
        start_on(state, "late", 35, 0b1000, {});
        check_fails(check(state, made), status::conflict, "short of room");
        CHECK(plan_defrag(state, whole_slice).status() == status::blocked);
    }
    SUBCASE("one is pinned") {
        state.set_terms("b", {}).value();
        CHECK(plan_defrag(state, whole_slice).status() == status::blocked);
    }
}

portion any_portion(support::dice& roll) {
    const std::uint32_t gpus = roll.below(3);
    return {gpus, gpus == 0 ? whole_gpu : roll.one_of({300U, 500U, whole_gpu}),
            roll.between(1, 50)};
}

/// Each node's room is its capacity less its tenants, and it is free only with none.
void check_books(const rackfit::cluster& state) {
    for (const node_id node : state.tree().nodes()) {
        std::int64_t cpu = state.capacity(node).cpu;
        std::int64_t gpu = std::int64_t{state.capacity(node).gpus} * whole_gpu;
        std::size_t tenants = 0;
        for (const job& each : state.jobs()) {
            const auto& used = each.roles[0].request.portion;
            if (!used || each.roles[0].nodes[0] != node) continue;
            cpu -= used->cpu;
            gpu -= std::int64_t{used->gpus} * used->gpu_share;
            ++tenants;
        }
        REQUIRE(state.room(node).cpu == cpu);
        REQUIRE(state.room(node).gpu_total() == gpu);
        REQUIRE(state.tenants_on(node).size() == tenants);
        REQUIRE((tenants == 0 ||
                 (!state.is_free(node) && state.job_on(node)->roles[0].nodes[0] == node)));
    }
}

void add_tenants(support::dice& roll, rackfit::cluster& state) {
    const auto anywhere = [&](const portion_candidate& each) {
        return (std::size_t{to_index(each.node)} * 7 + state.jobs().size()) % 5;
    };
    for (std::uint64_t id = 20; id < 25; ++id) {
        state.release(id);
        if (const auto placed = place(state, {.portion = any_portion(roll)}, anywhere)) {
            state.commit(id, *placed, crowded::any_terms(roll, 1)).value();
        }
    }
}

TEST_CASE("tenants keep the books straight through transactions, plans and saving") {
    std::uint32_t moved = 0;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        io::basic_state<std::uint64_t> saved{
            equipped(crowded::any_cluster(roll), {.gpus = 2, .cpu = 100})};
        rackfit::cluster& state = saved.cluster;
        state.release(roll.below(3));
        add_tenants(roll, state);
        const std::string before = to_text(saved).value();
        {
            const auto what_if = state.transaction();
            add_tenants(roll, state);
            check_books(state);
        }
        check_books(state);
        REQUIRE(to_text(saved).value() == before);
        REQUIRE(to_text(io::parse<std::uint64_t>(before).value().state).value() == before);

        const defrag_options options = crowded::any_options(roll);
        const request wanted = roll.percent(25) ? request{.portion = any_portion(roll)}
                                                : crowded::blocked_request(roll, state);
        const auto made = roll.percent(30)
                              ? plan_defrag(state, crowded::any_drain(roll, state.tree()), options)
                              : plan_defrag(state, wanted, options);
        if (!made) continue;
        auto entered = check(state, *made, options);
        if (entered)
            entered = commit(state, *made, std::vector<arrival>(made->placements.size(), {100}));
        REQUIRE_MESSAGE(entered, entered.error().message());
        check_books(state);
        moved += std::ranges::any_of(made->steps, [](const step& each) { return each.job >= 20; })
                     ? 1U
                     : 0U;
    }
    CHECK(moved > 12);
}

}  // namespace
