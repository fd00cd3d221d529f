#pragma once

#include <cstdint>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/defrag/graph.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/repair/repair.hpp>
#include <rackfit/topology/edit.hpp>

#include "support.hpp"

namespace release_1_0 {

/// Each of two racks is half full. Job 1 costs 3 to move, and job 2 costs 5.
inline rf::cluster scattered() {
    rf::cluster cluster = small_racks(2);
    cluster.commit(1, slice_at(0, 2), {.movable = true, .cost = 3, .checkpoint = 0}).value();
    cluster.commit(2, slice_at(4, 2), {.movable = true, .cost = 5, .checkpoint = 90}).value();
    return cluster;
}

inline void use_planner() {
    rf::cluster cluster = scattered();
    const rf::request rack{.nodes = 4, .slice = 4};
    const rf::defrag_options options{.evict_only = false,
                                     .limits = {.moves = 1,
                                                .cost = 9,
                                                .per_owner = 1,
                                                .per_owner_at_once = 1,
                                                .window = 60,
                                                .cooldown = 10},
                                     .now = 100,
                                     .solver = rf::chain(rf::greedy_solver{}, rf::exact_solver{}),
                                     .budget = {.work = 100'000'000}};
    const rf::defrag_plan plan = rf::plan_defrag(cluster, rack, options).value();
    expect(plan.optimal && plan.cost == 3 && plan.lower_bound == 3 && plan.wave_count() == 1);
    const rf::step& step = plan.steps.at(0);
    expect(step.kind == rf::step_kind::move && step.job == 1 && step.after.empty() &&
           step.wave == 0);
    expect(step.from[0] == slice_at(0, 2) && step.to[0] == slice_at(6, 2) && step.cost == 3);
    expect(plan.placements.at(0) == slice_at(0, 4) &&
           rf::check(cluster, plan, options).has_value());
    expect(num_vertices(rf::dependency_graph(plan)) == 1 && to_string(step.kind) == "move");

    const auto own_cost = [](const rf::job& job, rf::disruption how) {
        return rf::lost_work{.now = 100}(job, how) + rf::node_cost{}(job, how);
    };
    expect(rf::plan_defrag(cluster, rack, own_cost)->cost == 22);
    expect(rf::stated_cost{.eviction_factor = 3}(*cluster.find_job(1), rf::disruption::eviction) ==
           9);
    expect(rf::plan_defrag(cluster, rack, {.evict_only = true, .evict_below = 1})->cost == 6);
    expect(rf::plan_defrag(cluster, rf::room_for{{rack, rack}}).status() == status::blocked);
    expect(rf::plan_defrag(cluster, rf::gang{.roles = {rack}})->is_gang);
    expect(rf::plan_defrag(cluster, rf::consolidate{.slice = 4})->gained == 1);
    const rf::drain second_rack{.domains = {cluster.tree().leaves()[1]}, .nodes = {}};
    expect(rf::plan_defrag(cluster, second_rack)->drained.size() == 4);

    rf::commit(cluster, plan, {rf::arrival{.id = 3, .terms = {.priority = 1}}}).value();
    expect(cluster.find_job(1)->terms.last_move == rf::move_record{.time = 100, .cost = 3});
    expect(cluster.free_count() == 0 && rf::check(cluster, plan).status() == status::conflict);
}

/// A host's own state, whose jobs are made as they are read.
struct own_jobs {
    using job_id = std::uint64_t;
    rf::cluster tables = scattered();

    [[nodiscard]] const rf::tree& tree() const { return tables.tree(); }
    [[nodiscard]] bool is_free(node_id node) const { return tables.is_free(node); }
    [[nodiscard]] std::vector<rf::job> jobs() const {
        return {tables.jobs().begin(), tables.jobs().end()};
    }
};

inline void use_execution() {
    rf::cluster cluster = scattered();
    const rf::defrag_plan plan = rf::plan_defrag(cluster, {.nodes = 4, .slice = 4}).value();
    rf::execution run = rf::take(cluster, plan, "first try").value();
    rf::report(cluster, run, plan.steps[0], rf::step_outcome::declined).value();
    expect(run.derailed && run.history.exempt == std::vector<std::uint64_t>{1});
    expect(rf::next_steps(cluster, run).status() == status::conflict && !rf::replan(cluster, run));
    expect(rf::abandon(cluster, run).empty() && cluster.holds().empty());

    run = rf::take(cluster, plan, "second try", {{3, {.movable = true}}}).value();
    rf::replan(cluster, run, rf::stated_cost{}, {.now = 10}).value();
    for (const rf::step& step : rf::next_steps(cluster, run).value())
        rf::report(cluster, run, step, rf::step_outcome::done, 20).value();
    expect(run.rest.steps.empty() && run.history.paid.at(0).cost == 3 && run.name == "second try");
    rf::finish(cluster, run, 30).value();
    expect(cluster.find_job(run.arrivals.at(0).id)->terms.start == 30);
}

inline void use_repair() {
    rf::cluster cluster = small_racks(2);
    rf::placement with_spare = slice_at(0, 2);
    with_spare.request.spares = 1;
    with_spare.spares.push_back(node_id{2});
    cluster.commit(1, with_spare).value();

    const rf::repair_plan plan = rf::plan_repair(cluster, node_id{0}).value();
    const rf::job_repair& repair = plan.repairs[0];
    expect(plan.optimal && plan.failed.size() == 1 && plan.steps.empty() &&
           plan.reclaimed_from.empty());
    expect(repair.job == 1 && repair.status == status::ok &&
           repair.slices[0].by == rf::rung::spare);
    expect(repair.from[0] == with_spare &&
           repair.to[0].nodes == rf::node_list{node_id{2}, node_id{1}});
    rf::commit(cluster, plan).value();
    expect(rf::slices_without_spares(cluster) == std::vector{rf::slice_id{.job = 1}});
    expect(rf::top_up(cluster) == std::vector{rf::new_spare{.job = 1, .node = node_id{3}}});

    const rf::repair_options in_place{
        .rungs = {rf::rung::spare, rf::rung::rack, rf::rung::reclaim}};
    const auto stuck = rf::plan_repair(cluster, {node_id{1}, node_id{2}}, in_place).value();
    expect(stuck.repairs[0].status == status::blocked && stuck.repairs[0].slices[0].short_by == 1);
    expect(rf::restore(cluster, node_id{0})->empty() && cluster.is_free(node_id{0}));

    auto carried =
        rf::carry_over(cluster, rf::edited(cluster.topology(), {.remove = {"node1"}}).value())
            .value();
    expect(carried.damaged == std::vector{rf::damaged_slice{.job = 1, .lost = 1}});
    expect(carried.plans.empty() && carried.abandoned.empty() && carried.stopped.empty());
    const rf::repair_options any_way{.rungs = rf::rung_set::up_to(rf::rung::shrink),
                                     .evict_only = false,
                                     .evict_below = 0,
                                     .limits = {.moves = 2},
                                     .solver = rf::exact_solver{},
                                     .budget = {},
                                     .now = 0};
    const auto mended =
        rf::plan_repair(carried.cluster, carried.damaged, rf::stated_cost{}, any_way);
    rf::commit(carried.cluster, mended.value()).value();
    expect(rf::damaged_slices(carried.cluster).empty());
}

inline void use_moves() {
    use_planner();
    expect(rf::plan_defrag(own_jobs{}, {.nodes = 4, .slice = 4})->cost == 3);
    use_execution();
    use_repair();
}

}  // namespace release_1_0
