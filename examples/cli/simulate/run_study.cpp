#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <rackfit/sim/simulate.hpp>

#include "study.hpp"

namespace cli::simulation {
namespace {

std::vector<sim::job> draw_jobs(const workload_spec& inputs, std::uint64_t seed) {
    if (!inputs.trace) return generate_jobs(inputs.mix, inputs.jobs, seed);
    std::vector<sim::job> jobs = inputs.trace->jobs;
    if (!inputs.trace->has_arrivals) sim::shuffle(jobs, seed);
    // A stable sort, but for `std::stable_sort`, of which clang 19 warns in libstdc++ 12.
    std::multimap<decltype(sim::job::arrival), sim::job> by_arrival;
    for (const sim::job& each : jobs) by_arrival.emplace(each.arrival, each);
    std::ranges::transform(by_arrival, jobs.begin(), [](const auto& each) { return each.second; });
    jobs.resize(inputs.jobs);
    return jobs;
}

void await_with_progress(std::vector<std::future<void>>& workers,
                         const std::atomic<std::uint64_t>& done, std::uint64_t total) {
    constexpr std::uint64_t width = 40;
    const bool is_shown = isatty(STDERR_FILENO) != 0;
    for (const std::future<void>& each : workers) {
        while (each.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready) {
            if (!is_shown) continue;
            const std::uint64_t so_far = done;
            fmt::print(stderr, "\r[{:{}}] {:3}%", std::string(so_far * width / total, '#'), width,
                       so_far * 100 / total);
        }
    }
    if (is_shown) fmt::print(stderr, "\r{:{}}\r", "", width + 7);
    for (std::future<void>& each : workers) each.get();
}

}  // namespace

sim::workload draw_workload(const study& plan, std::uint64_t seed) {
    const workload_spec& inputs = plan.inputs;
    const std::uint32_t nodes = plan.racks.tree().nodes().size();
    sim::workload load{.jobs = draw_jobs(inputs, seed), .failures = inputs.failures};
    assume(load.jobs, inputs.assumed, seed);
    if (inputs.load) pace(load.jobs, *inputs.load * nodes, seed);
    if (inputs.demand) pace(load.jobs, *inputs.demand, seed);
    if (inputs.is_full_queue) {
        for (sim::job& each : load.jobs) each.arrival = 0;
    }
    if (load.failures) load.failures->seed = seed;
    if (inputs.fault_servers) {
        replay_faults(load, *inputs.faults, *inputs.fault_servers, nodes, seed);
    } else if (inputs.faults) {
        load.faults = inputs.faults->faults;
        for (sim::fault& each : load.faults) {
            each.node = *plan.racks.find_node(inputs.faults->servers[to_index(each.node)]);
        }
    }
    return load;
}

outcomes run_study(const study& plan) {
    const std::size_t count = plan.policies.size() * plan.seeds;
    std::vector<std::optional<rackfit::result<sim::outcome>>> results(count);
    std::atomic<std::size_t> next = 0;
    std::atomic<std::uint64_t> done = 0;
    const auto work = [&] {
        sim::options costs = plan.costs;
        costs.progress = [&] { ++done; };
        for (std::size_t run = next++; run < count; run = next++) {
            const std::size_t round = run % plan.seeds;
            costs.episodes = round == 0 ? plan.costs.episodes : 0;
            results[run] = simulate(plan.racks, draw_workload(plan, plan.first_seed + round),
                                    plan.policies[run / plan.seeds].policy, costs);
            if (!*results[run]) next = count;
        }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(plan.threads, count));
    for (std::future<void>& each : workers) each = std::async(std::launch::async, work);
    await_with_progress(workers, done, count * plan.inputs.jobs);

    outcomes runs(plan.policies.size());
    for (std::size_t run = 0; run < count; ++run) {
        // Runs start in order, so a failed one comes before any that was left out.
        if (!*results[run]) io::reject(results[run]->error().message());
        runs[run / plan.seeds].push_back(std::move(**results[run]));
    }
    return runs;
}

}  // namespace cli::simulation
