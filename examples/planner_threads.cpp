// Several threads plan on one cluster at once, and take turns only to commit. A commit checks just
// the nodes that its plan relies on, so a thread plans again only if another has taken one of them.

#include <atomic>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include <rackfit/defrag/execute.hpp>
#include <rackfit/rackfit.hpp>

namespace {

class shared_cluster {
public:
    explicit shared_cluster(const rackfit::topology& racks) : cluster_{racks} {}

    /// Starts a job, and moves others if it must. False if it does not fit.
    bool start(std::uint64_t job, const rackfit::request& wanted) {
        for (;; ++conflicts_) {
            std::shared_lock reading{turn_};
            const auto plan = plan_defrag(cluster_, wanted);  // It has no steps if the job fits.
            reading.unlock();
            if (!plan) return false;

            const std::scoped_lock writing{turn_};
            const auto started = commit(cluster_, *plan, {{job, {.movable = true}}});
            if (started.status() != rackfit::status::conflict) return started.has_value();
        }
    }

    [[nodiscard]] std::uint32_t free_count() const {
        const std::shared_lock reading{turn_};
        return cluster_.free_count();
    }

    [[nodiscard]] std::uint32_t conflicts() const { return conflicts_; }

private:
    rackfit::cluster cluster_;
    mutable std::shared_mutex turn_;
    std::atomic<std::uint32_t> conflicts_ = 0;
};

}  // namespace

int main() {
    constexpr std::uint32_t planners = 4;
    constexpr std::uint32_t racks_each = 4;
    shared_cluster shared{rackfit::nvl72(planners * racks_each)};

    // The jobs add up to the whole cluster, so the last ones fit only if others are moved.
    std::vector<std::thread> threads;
    threads.reserve(planners);
    for (std::uint64_t planner = 0; planner < planners; ++planner) {
        threads.emplace_back([&shared, job = planner * 100]() mutable {
            for (const std::uint32_t size : {4U, 5U, 9U}) {
                for (std::uint32_t count = 0; count < racks_each; ++count) {
                    shared.start(job++, {.nodes = size, .slice = size});
                }
            }
        });
    }
    for (std::thread& each : threads) each.join();

    std::cout << shared.free_count() << " nodes are free, after " << shared.conflicts()
              << " conflicts\n";
    return shared.free_count() == 0 ? 0 : 1;
}
