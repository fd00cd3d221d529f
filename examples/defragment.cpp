// A host's whole loop: a large job is blocked, so the host plans, takes the plan, carries out its
// steps, copes with a job that refuses to move, and starts the large job.

#include <cstdint>
#include <iostream>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/rackfit.hpp>

namespace {

/// Six jobs of 3 nodes fill each of four racks, and then every other one ends.
rackfit::cluster fragmented_cluster() {
    rackfit::cluster cluster{rackfit::nvl72(4)};
    for (std::uint64_t job = 0; job < 24; ++job) {
        const auto placed = rackfit::place(cluster, {.nodes = 3, .slice = 3});
        cluster.commit(job, placed.value(), {.movable = true}).value();
    }
    for (std::uint64_t job = 1; job < 24; job += 2) cluster.release(job);
    return cluster;
}

/// A real host would checkpoint the job here, and start it on the nodes of `step.to`.
rackfit::step_outcome carry_out(const rackfit::step& step) {
    const bool declines = step.job == 0;
    std::cout << to_string(step.kind) << " job " << step.job << (declines ? ": declined\n" : "\n");
    return declines ? rackfit::step_outcome::declined : rackfit::step_outcome::done;
}

bool make_room_and_start(rackfit::cluster& cluster, std::uint64_t job,
                         const rackfit::request& wanted) {
    const auto plan = rackfit::plan_defrag(cluster, wanted);
    if (!plan) {
        std::cerr << plan.error() << '\n';
        return false;
    }
    std::cout << "cost " << plan->cost << ", lower bound " << plan->lower_bound << '\n';

    auto run = take(cluster, *plan, "room for training", {{job}}).value();
    for (;;) {
        const auto steps = next_steps(cluster, run);
        if (steps && steps->empty()) return finish(cluster, run).has_value();
        if (!steps && !replan(cluster, run)) break;
        for (const auto& step : steps.value_or({}))
            report(cluster, run, step, carry_out(step)).value();
    }
    for (const auto& stopped : abandon(cluster, run))
        std::cout << "requeue job " << stopped.id << '\n';
    return false;
}

}  // namespace

int main() {
    rackfit::cluster cluster = fragmented_cluster();
    const rackfit::request training{.nodes = 24, .slice = 12};
    if (const auto placed = rackfit::place(cluster, training); !placed)
        std::cout << placed.error() << '\n';
    return make_room_and_start(cluster, 100, training) ? 0 : 1;
}
