// A host that follows the user docs of rackfit 1.0.0: the README, the manual, and the examples that
// they link. It uses no other name.

#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/capacity/sizing.hpp>
#include <rackfit/defrag/execute.hpp>
#include <rackfit/io/load.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>
#include <rackfit/place/batch.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/carry_over.hpp>
#include <rackfit/repair/repair.hpp>
#include <rackfit/repair/spares.hpp>
#include <rackfit/sim/generate.hpp>
#include <rackfit/sim/simulate.hpp>
#include <rackfit/topology/edit.hpp>

namespace {

using rackfit::status;

const rackfit::request whole_rack{.nodes = 18, .slice = 18};

void expect(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds) throw std::logic_error{"line " + std::to_string(where.line()) + " held in 1.0.0"};
}

/// Two racks, each with one movable job. Job 1 costs 3 to move, and job 2 costs 5.
rackfit::cluster scattered() {
    rackfit::cluster cluster{rackfit::nvl72(2)};
    for (const std::uint32_t job : {1U, 2U}) {
        const auto placed = place(cluster, {.nodes = 2, .slice = 2}, rackfit::most_free{});
        cluster.commit(job, *placed, {.movable = true, .cost = 2 * job + 1}).value();
    }
    return cluster;
}

void place_and_release() {
    rackfit::cluster cluster{rackfit::nvl72(4, {.domains_per_block = 2})};
    const rackfit::request wanted{.nodes = 32,
                                  .slice = 16,
                                  .spares = 1,
                                  .spread = true,
                                  .within = "block",
                                  .groups = {{"block", 32}},
                                  .selector = {.none_of = {"slow"}}};
    const auto placed = rackfit::place(cluster, wanted, {.order = {"rack"}});
    expect(placed->optimal && placed->slice(1).size() == 16 && placed->spares.size() == 2);
    cluster.commit(1, *placed, {.movable = true}).value();
    expect(cluster.commit(2, *placed).status() == status::conflict);

    const auto refused = rackfit::place(cluster, {.nodes = 48, .slice = 16});
    expect(refused.error().status() == status::blocked && refused.error().shortfall());
    expect(!refused.error().message(cluster.topology()).empty());
    expect(place(cluster, {.nodes = 19, .slice = 19}).status() == status::impossible);
    {
        const auto what_if = cluster.transaction();
        cluster.release(1);
        expect(cluster.find_job(1) == nullptr);
    }
    expect(cluster.find_job(1) != nullptr);
}

void grow_a_job() {
    rackfit::cluster cluster = scattered();
    cluster.extend(1, grow(cluster, cluster.find_job(1)->roles[0], 2).value()).value();
    expect(cluster.find_job(1)->roles[0].nodes.size() == 4);
}

void backfill() {
    rackfit::cluster cluster{rackfit::nvl72(1)};
    cluster.commit(1, place(cluster, {.duration = 100}).value(), {.start = 0}).value();
    const auto planned = rackfit::earliest(cluster, whole_rack, {.now = 10}).value();
    expect(planned.during.from == 100);
    cluster.add_hold(hold_for("big", planned)).value();
    expect(place(cluster, {.duration = 60}, {.now = 10}).has_value());
    expect(place(cluster, {.duration = 600}, {.now = 10}).status() == status::blocked);
    cluster.release(1);
    cluster.commit(2, planned, {.start = 100}, {.hold = "big"}).value();
    cluster.release_hold("big");
}

void place_gangs_batches_and_parts() {
    rackfit::cluster cluster{rackfit::nvl72(3)};
    const rackfit::gang serving{
        .roles = {{.nodes = 4, .slice = 4}, {.nodes = 2}}, .replicas = 2, .within = "rack"};
    const auto roles = place(cluster, serving);
    expect(roles->size() == 4 && cluster.commit(1, *roles));

    const std::vector<rackfit::waiting_job> waiting{{rackfit::request{.nodes = 36, .slice = 18}, 3},
                                                    {whole_rack, 2}};
    const auto chosen = place_batch(cluster, waiting);
    expect(chosen->value == 3 && chosen->upper_bound == 3 && chosen->jobs[1].empty());

    const auto half = place(cluster, {.portion = rackfit::portion{.gpus = 1, .gpu_share = 500}});
    expect(half && cluster.commit(2, *half));
}

void use_own_policies() {
    const rackfit::cluster cluster = scattered();
    const rackfit::tree& tree = cluster.tree();
    const auto second_rack = [&](const rackfit::candidate& each) {
        return each.level == tree.leaf_level() && each.domain != tree.leaves()[1] ? 1 : 0;
    };
    const auto placed =
        place(cluster, {.nodes = 4, .slice = 4}, rackfit::prefer(second_rack, rackfit::best_fit{}));
    expect(domains_touched(tree, placed->nodes, tree.leaf_level())[0] == tree.leaves()[1]);

    const auto cost = [](const rackfit::job& job, rackfit::disruption /*how*/) {
        return std::int64_t{job.id == 2 ? 7 : 9};
    };
    const auto plan =
        plan_defrag(cluster, whole_rack, cost, {.budget = {.stop = [] { return false; }}});
    expect(plan->steps[0].job == 2 && plan->cost == 7);
}

/// A host's own state.
struct own_tables {
    using job_id = std::uint64_t;
    rackfit::cluster rows = scattered();

    [[nodiscard]] const rackfit::tree& tree() const { return rows.tree(); }
    [[nodiscard]] bool is_free(rackfit::node_id node) const { return rows.is_free(node); }
    // The upgrade step in docs/changelog.md.
    [[nodiscard]] bool is(rackfit::node_id node, rackfit::node_flag flag) const {
        return rows.is(node, flag);
    }
    [[nodiscard]] std::vector<rackfit::basic_job<job_id>> jobs() const {
        return {*rows.find_job(1), *rows.find_job(2)};
    }
};
static_assert(rackfit::occupancy<own_tables> && rackfit::job_occupancy<own_tables>);

void use_own_state() {
    const own_tables view;
    expect(rackfit::place(view, whole_rack).status() == status::blocked);
    const auto plan = rackfit::plan_defrag(view, whole_rack);
    expect(plan->cost == 3 && check(view, *plan));
}

void drain_a_rack() {
    rackfit::cluster cluster = scattered();
    const auto rack = cluster.tree().leaves()[1];
    const auto plan = rackfit::plan_defrag(cluster, rackfit::drain{.domains = {rack}}).value();
    rackfit::commit(cluster, plan).value();
    expect(plan.drained.size() == 18 && !cluster.is_free(plan.drained[0]));
}

void move_jobs_across_a_restart() {
    std::ofstream{"topology.conf"} << "BlockName=A Nodes=a[1-4]\nBlockName=B Nodes=b[1-4]\n";
    std::ofstream{"sinfo.txt"} << "a[1-4],b[1-3] idle\nb4 down\n";
    auto read = rackfit::io::reader{}.load("topology.conf").load("sinfo.txt").finish().value();
    auto& cluster = read.state.cluster;
    const auto placed = place(cluster, {.nodes = 2, .slice = 2}, rackfit::first_fit{});
    cluster.commit("eval", *placed, {.movable = true}).value();
    const auto plan = plan_defrag(cluster, {.nodes = 4, .slice = 4});
    read.state.plans.push_back(take(cluster, *plan, "room", {{"train"}}).value());
    rackfit::io::save(read.state, "state.json").value();

    rackfit::io::state again = rackfit::io::load("state.json").value().state;
    auto& run = again.plans.front();
    expect(damaged_slices(again.cluster, again.plans).empty() && replan(again.cluster, run));
    const auto steps = next_steps(again.cluster, run);
    for (const auto& step : steps.value_or({})) {
        expect(step.kind == rackfit::step_kind::move && step.job == "eval");
        report(again.cluster, run, step, rackfit::step_outcome::done).value();
    }
    finish(again.cluster, run).value();
    expect(again.cluster.find_job(run.arrivals.front().id) != nullptr);
    expect(abandon(again.cluster, run).empty());
    again.plans.erase(again.plans.begin());
}

void mend_failures() {
    rackfit::cluster cluster{rackfit::nvl72(4)};
    const auto placed = place(cluster, {.nodes = 16, .slice = 16, .spares = 1});
    cluster.commit(1, *placed).value();
    const auto plan = rackfit::plan_repair(cluster, {placed->nodes[0]}).value();
    rackfit::commit(cluster, plan).value();
    const rackfit::job_repair& repair = plan.repairs[0];
    expect(repair.job == 1 && repair.status == status::ok && repair.message.empty());
    expect(repair.slices[0].by == rackfit::rung::spare);
    expect(repair.to[0].nodes[0] == placed->spares[0]);
    expect(plan.steps.empty() && plan.reclaimed_from.empty());
    expect(slices_without_spares(cluster).size() == 1);
    restore(cluster, cluster.nodes(rackfit::node_flag::down).to_vector()).value();
    expect(slices_without_spares(cluster).empty());

    const rackfit::topology_edit edit{.put = {{"node7", {"block0", "rack3"}}}};
    auto carried = rackfit::carry_over(cluster, edited(cluster.topology(), edit).value()).value();
    cluster = std::move(carried.cluster);
    expect(carried.damaged.size() == 1);
    rackfit::commit(cluster, rackfit::plan_repair(cluster, carried.damaged).value()).value();
    expect(damaged_slices(cluster).empty());
}

void use_the_models() {
    const auto packed = rackfit::pack(std::vector{4, 4, 3, 3, 3, 3}, 10);
    expect(packed->bins_used == 2 && packed->lower_bound == 2 && packed->contents().size() == 2);
    const auto worth = [](int size) { return size; };
    const auto bins = rackfit::bin_set::listed(std::vector{10});
    expect(pack_most_value(std::vector{6, 5, 5}, bins, worth)->value == 10);

    const rackfit::fleet racks{.racks = {{.racks = 128, .size = 18}}, .unavailability = 0.02};
    expect(rackfit::compare_slices(racks).value().recommended.slice == 16);

    namespace sim = rackfit::sim;
    sim::workload load{.jobs = generate_jobs(sim::odd_mix(), 20, /*seed=*/1),
                       .failures = sim::failure_model{}};
    assume(load.jobs, {.movable = 0.5}, /*seed=*/1);
    pace(load.jobs, 100, /*seed=*/1);
    const sim::policy shortest_first{.rank = [](const sim::job& each) { return *each.estimate; }};
    expect(!simulate(rackfit::nvl72(8), load, shortest_first)->waits.empty());
}

}  // namespace

int main() {
    try {
        place_and_release();
        grow_a_job();
        backfill();
        place_gangs_batches_and_parts();
        use_own_policies();
        use_own_state();
        drain_a_rack();
        move_jobs_across_a_restart();
        mend_failures();
        use_the_models();
        return 0;
    } catch (const std::exception& fault) {
        std::cerr << fault.what() << '\n';
        return 1;
    }
}
