// A small scheduler. It places jobs, explains a refusal, mends a failure, and makes room for a
// large job; half way through those moves it is restarted, and goes on from its saved state.

#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>
#include <utility>

#include <unistd.h>

#include <rackfit/io/load.hpp>
#include <rackfit/operate/execute.hpp>
#include <rackfit/operate/repair_failures.hpp>
#include <rackfit/rackfit.hpp>

namespace {

class scheduler {
public:
    explicit scheduler(rackfit::io::state state) : state_{std::move(state)} {}

    [[nodiscard]] const rackfit::io::state& state() const noexcept { return state_; }

    /// Starts the job if it fits now. If it is only blocked, room is made for it: see `advance`.
    rackfit::result<> submit(const std::string& id, const rackfit::request& wanted) {
        const auto placed = place(state_.cluster, wanted);
        if (placed) return state_.cluster.commit(id, *placed, {.movable = true});
        std::cout << id << ": " << placed.error().message(state_.cluster.topology()) << '\n';

        const auto plan = plan_defrag(state_.cluster, wanted);
        if (!plan) return plan.error();
        return take(state_.cluster, state_.plans, *plan, "room for " + id,
                    {{id, {.movable = true}}});
    }

    void end(const std::string& id) { state_.cluster.release(id); }

    /// Mends the jobs on the node, but those that a plan has stopped and will resume.
    rackfit::result<> fail(rackfit::node_id node) {
        const auto plan = repair_failures(state_.cluster, state_.plans, node);
        if (!plan) return plan.error();
        for (const auto& repair : plan->repairs) {
            const bool is_mended = repair.status == rackfit::status::ok;
            std::cout << repair.job << ": " << (is_mended ? "mended" : repair.message) << '\n';
        }
        return {};
    }

    /// Takes the oldest plan one step further, and at its end starts the job that waited.
    rackfit::result<> advance() {
        auto& run = state_.plans.front();
        const auto steps = next_steps(state_.cluster, run);
        if (steps && !steps->empty()) {
            // A real host would checkpoint the job here, and start it on the nodes of `step.to`.
            const auto& step = steps->front();
            std::cout << step.job << ": " << step.kind << '\n';
            return report(state_.cluster, run, step, rackfit::step_outcome::done);
        }
        if (steps) {
            const auto ended = finish(state_.cluster, state_.plans, run.name);
            if (!ended) return ended.error();
            std::cout << ended->arrivals.front().id << ": started\n";
        } else if (!replan(state_.cluster, run)) {
            const auto stopped = abandon(state_.cluster, state_.plans, run.name);
            for (const auto& job : stopped.value()) std::cout << job.id << ": requeued\n";
        }
        return {};
    }

private:
    rackfit::io::state state_;
};

/// Every other job of a full cluster ends, which leaves half of each rack free.
void run_until_restart(const std::filesystem::path& file) {
    scheduler first{{rackfit::basic_cluster<std::string>{rackfit::nvl72(4)}}};
    const auto name = [](std::uint32_t number) { return "job" + std::to_string(number); };
    for (std::uint32_t job = 0; job < 24; ++job)
        first.submit(name(job), {.nodes = 3, .slice = 3}).value();
    for (std::uint32_t job = 1; job < 24; job += 2) first.end(name(job));

    first.fail(first.state().cluster.find_job("job0")->roles.front().nodes.front()).value();
    first.submit("training", {.nodes = 16, .slice = 16}).value();
    first.advance().value();
    rackfit::io::save(first.state(), file).value();
}

}  // namespace

int main() {
    try {
        const auto file = std::filesystem::temp_directory_path() /
                          ("scheduler-" + std::to_string(::getpid()) + ".json");
        run_until_restart(file);
        std::cout << "restarting\n";
        scheduler second{rackfit::io::load(file).value().state};
        remove(file);

        while (!second.state().plans.empty()) second.advance().value();
        return second.state().cluster.find_job("training") != nullptr ? 0 : 1;
    } catch (const std::exception& fault) {
        std::cerr << fault.what() << '\n';
        return 1;
    }
}
