#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include <rackfit/place/batch.hpp>
#include <rackfit/place/earliest_gang.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/grow_gang.hpp>
#include <rackfit/place/least_fragmentation.hpp>

#include "support.hpp"

namespace release_1_0 {

inline void use_requests() {
    rf::cluster cluster{rf::nvl72(4, {.domains_per_block = 2})};
    for (const node_id node : cluster.tree().nodes()) cluster.set_tag(node, "gb300").value();
    const rf::request wanted{.nodes = 32,
                             .slice = 16,
                             .spares = 1,
                             .spread = true,
                             .borrow = false,
                             .min_nodes = 32,
                             .duration = 3600,
                             .slice_level = "rack",
                             .within = "block",
                             .exclusive = "rack",
                             .at_most = {{.level = "rack", .domains = 2}},
                             .groups = {{.level = "block", .nodes = 32}},
                             .selector = {.all_of = {"gb300"}, .any_of = {}, .none_of = {"slow"}}};
    const rf::place_options options{.order = {"rack"},
                                    .now = 0,
                                    .pinned = true,
                                    .budget = {.work = 100'000'000, .stop = [] { return false; }}};
    const rf::result<rf::proposal, rf::refusal> placed = rf::place(cluster, wanted, options);
    expect(placed.has_value() && placed->optimal && rf::check(cluster.tree(), *placed).has_value());
    expect(placed->slice_count() == 2 && placed->slice(1).size() == 16 &&
           placed->spares.size() == 2);

    const rf::job_terms terms{.movable = true,
                              .priority = 1,
                              .cost = 5,
                              .checkpoint = 0,
                              .restart = 60,
                              .owner = "vision",
                              .start = 0};
    cluster.commit(1, *placed, terms).value();
    expect(cluster.commit(1, *placed).status() == status::invalid);
    expect(cluster.commit(2, *placed).status() == status::conflict);
    const rf::job* job = cluster.find_job(1);
    expect(job->terms == terms && job->size() == 32 && rf::expected_stay(*job).until == 3600);
    expect(cluster.job_on(placed->nodes[0]) == job &&
           cluster.job_keeping(placed->spares[0]) == job);
    expect(rf::all_nodes(job->roles).size() == 34 && cluster.jobs().size() == 1);
    for (const rf::job& each : cluster.jobs()) expect(each.id == 1);
    expect(rf::fragmentation(cluster, 16)->fit == 2 &&
           rf::fragmentation(cluster, 16)->stranded == 4);
    expect(rf::request_for({.tensor = 8, .expert = 8, .pipeline = 2, .data = 8})->slice == 16);
}

inline void use_refusals() {
    rf::cluster cluster = small_racks(2);
    cluster.set_down(node_id{0}).value();
    const auto refused = rf::place(cluster, {.nodes = 8, .slice = 4});
    expect(!refused && refused.error().status() == status::blocked);
    const rf::shortfall missing = refused.error().shortfall().value();
    expect(missing.slices_wanted == 2 && missing.slices_fit == 1 && missing.largest_slice == 4);
    expect(missing.nearest->short_by == 1 && missing.ruled_out.down == 1);
    const rf::error plain = refused.error();
    std::ostringstream printed;
    printed << refused.status() << ' ' << node_id{3} << ' ' << refused.error();
    expect(printed.str() == "blocked 3 " + plain.message());
    expect(!refused.error().message(cluster.topology()).empty());

    expect(rf::place(cluster, {.nodes = 5, .slice = 5}).status() == status::impossible);
    expect(rf::place(cluster, {.nodes = rf::max_nodes + 1}).status() == status::invalid);
    expect(rf::place(cluster, {.nodes = 0}).value_or({}).nodes.empty());
    bool has_thrown = false;
    try {
        rf::place(cluster, {.nodes = 0}).value();
    } catch (const rf::bad_result_access&) {
        has_thrown = true;
    }
    expect(has_thrown);
}

/// A host's own state.
struct odd_nodes_free {
    rf::topology racks = rf::nvl72(2);

    [[nodiscard]] const rf::tree& tree() const { return racks.tree(); }
    [[nodiscard]] bool is_free(node_id node) const {
        return tree().nodes().contains(node) && to_index(node) % 2 == 1;
    }
};
static_assert(rf::occupancy<odd_nodes_free> && !rf::job_occupancy<odd_nodes_free>);
static_assert(rf::attributed_occupancy<rf::cluster> && rf::divisible_occupancy<rf::cluster>);
static_assert(rf::placement_policy<rf::best_fit> && rf::portion_policy<rf::tightest_portion>);

inline void use_policies() {
    rf::cluster cluster = small_racks(3);
    cluster.commit(1, slice_at(0, 1)).value();
    cluster.commit(2, slice_at(8, 2)).value();
    const rf::request pair{.nodes = 2, .slice = 2};
    const auto rack_of = [](const auto& placed) { return to_index(placed.value().nodes[0]) / 4; };
    const auto no_preference = [](const rf::candidate& each) { return each.size; };
    expect(rack_of(rf::place(cluster, pair, rf::first_fit{})) == 0);
    expect(rack_of(rf::place(cluster, pair, rf::most_free{})) == 1);
    expect(rack_of(rf::place(cluster, pair, rf::prefer(no_preference, rf::best_fit{}))) == 2);
    expect(rf::place(cluster, pair, rf::end_together{cluster, pair, 0}).has_value());
    expect(rf::place_blind(cluster, {.nodes = 5, .slice = 5})->nodes.size() == 5);
    expect(rf::place(odd_nodes_free{}, {.nodes = 9, .slice = 9}).has_value());
    expect(rf::place(odd_nodes_free{}, {.nodes = 10, .slice = 10}).status() == status::blocked);
}

inline void use_changes() {
    rf::cluster cluster = small_racks(2);
    cluster.adopt({.id = 1, .roles = {slice_at(0, 2)}, .terms = {.movable = true}}).value();
    {
        auto what_if = cluster.transaction();
        expect(cluster.release(1) && !cluster.release(1) && cluster.jobs().empty());
        what_if.roll_back();
    }
    auto changes = cluster.transaction();
    cluster.extend(1, rf::grow(cluster, cluster.find_job(1)->roles[0], 2).value()).value();
    changes.commit();
    expect(cluster.free_count(cluster.tree().leaves()[0]) == 0);
    cluster.release(1, {node_id{2}, node_id{3}}).value();
    cluster.reassign(1, {slice_at(4, 2)}).value();
    cluster.set_terms(1, {.priority = 4}).value();
    expect(cluster.is_free(node_id{0}) && cluster.find_job(1)->terms.priority == 4);

    cluster.set_cordoned(node_id{0}).value();
    cluster.set_tag(node_id{1}, "slow").value();
    cluster.set_reserve(1).value();
    expect(cluster.is(node_id{0}, rf::node_flag::cordoned) && cluster.unavailable().cordoned == 1);
    expect(cluster.has_tag(node_id{1}, "slow") && cluster.tags().size() == 1);
    expect(cluster.select({.all_of = {"slow"}}).to_vector() == cluster.nodes_tagged("slow"));
    expect(cluster.nodes(rf::node_flag::reserve).size() == 2 && cluster.reserve() == 1);
    expect(cluster.free_nodes().size() == 3);
}

inline void use_time() {
    rf::cluster cluster = small_racks(1);
    rf::placement running = slice_at(0, 2);
    running.request.duration = 100;
    cluster.commit(1, running, {.start = 0}).value();
    const rf::gang both{.roles = {{.nodes = 2}, {.nodes = 2}}};
    expect(rf::earliest(cluster, both, {.now = 10})->during.from == 100);
    const rf::forecast planned =
        rf::earliest(cluster, {.nodes = 4, .slice = 4, .duration = 50}, {.now = 10}).value();
    expect(planned.during == rf::period{.from = 100, .until = 150});
    cluster.add_hold(rf::hold_for("big", planned)).value();
    expect(rf::place(cluster, {.duration = 60}, {.now = 10}).has_value());
    expect(rf::place(cluster, {.duration = 600}, {.now = 10}).status() == status::blocked);
    cluster.release(1);
    cluster.commit(2, planned, {.start = 100}, {.hold = "big"}).value();
    expect(cluster.find_hold("big")->nodes.size() == 4 && cluster.release_hold("big"));
    cluster.add_hold({.name = "firmware", .nodes = {node_id{0}}, .during = {200, 300}}).value();
    expect(cluster.holds().size() == 1 && cluster.expire_holds(300).at(0) == "firmware");
}

inline void use_gangs_and_parts() {
    rf::cluster cluster = small_racks(3);
    const rf::gang wanted{.roles = {{.nodes = 2, .slice = 2}, {.nodes = 1}},
                          .replicas = 2,
                          .within = "block",
                          .at_most = {{"rack", 2}},
                          .replica_within = "rack"};
    expect(rf::requests_of(cluster.tree(), wanted)->size() == 4);
    const rf::role_list roles = rf::place(cluster, wanted).value();
    cluster.commit(1, roles).value();
    cluster.extend(1, rf::grow(cluster, roles, 1, 1).value(), 1).value();

    const rf::request rack{.nodes = 4, .slice = 4};
    const rf::batch chosen =
        rf::place_batch(cluster, {{.wanted = rack, .value = 1}, {.wanted = rack, .value = 2}})
            .value();
    expect(chosen.optimal && chosen.value == 2 && chosen.upper_bound == 2 &&
           chosen.jobs[0].empty());
    cluster.commit(2, chosen.jobs[1]).value();

    const node_id last = cluster.free_nodes().to_vector().at(0);
    cluster.set_capacity(last, {.gpus = 1, .cpu = 8, .memory = 64, .resources = {{"disk", 2}}})
        .value();
    const rf::portion half{.gpus = 1,
                           .gpu_share = rf::whole_gpu / 2,
                           .cpu = 2,
                           .memory = 8,
                           .resources = {{"disk", 1}}};
    const std::vector<rf::workload_class> mix{{.portion = half, .weight = 1}};
    cluster.commit(3, rf::place(cluster, {.portion = half}).value()).value();
    const auto second = rf::place(cluster, {.portion = half}, rf::least_fragmentation{mix}).value();
    expect(second.nodes[0] == last && second.gpus == rf::gpu_mask{1});
    expect(cluster.room(last).gpu_total() == 500 && cluster.capacity(last).cpu == 8);
    expect(cluster.tenants_on(last).size() == 1 && cluster.part_used_nodes().contains(last));
}

inline void use_placement() {
    use_requests();
    use_refusals();
    use_policies();
    use_changes();
    use_time();
    use_gangs_and_parts();
}

}  // namespace release_1_0
