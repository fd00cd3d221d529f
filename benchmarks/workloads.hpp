#pragma once

/// \file
/// The states and the churn on which placement is measured.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <rackfit/rackfit.hpp>

namespace benchmarks {

inline std::uint32_t racks_of(const benchmark::State& state) {
    return static_cast<std::uint32_t>(state.range(0));
}

/// `start` gives a job of that size, or nothing if it does not fit. `end` gives its size back.
template <class Scheduler>
concept scheduler = requires(Scheduler& host, typename Scheduler::job job, std::uint32_t size) {
    { host.start(size) } -> std::same_as<std::optional<typename Scheduler::job>>;
    { host.end(job) } -> std::same_as<std::uint32_t>;
};

/// Rack-local jobs of 1, 2, 4, 8 or 16 nodes arrive, and above 70% occupancy random jobs leave.
/// With fewer `Sizes`, only the smaller ones do.
template <scheduler Scheduler, std::uint32_t Sizes = 5>
class churn {
public:
    churn(Scheduler scheduler, std::uint32_t nodes)
        : scheduler_{std::move(scheduler)}, most_busy_{nodes / 10 * 7} {}

    void cycle() {
        const std::uint32_t size = 1U << (random_() % Sizes);
        if (const auto job = scheduler_.start(size)) {
            running_.push_back(*job);
            busy_ += size;
        }
        while (busy_ > most_busy_) {
            std::swap(running_[random_() % running_.size()], running_.back());
            busy_ -= scheduler_.end(running_.back());
            running_.pop_back();
        }
    }

    [[nodiscard]] std::size_t jobs() const { return running_.size(); }

private:
    Scheduler scheduler_;
    std::mt19937 random_{1};
    std::vector<typename Scheduler::job> running_;
    std::uint32_t busy_ = 0;
    std::uint32_t most_busy_;
};

/// Times cycles on `make(racks)`, after enough of them to fill it and turn it over. That takes
/// seconds on a large cluster, so the state is kept for the next call with the same size.
template <std::invocable<std::uint32_t> Make>
const auto& measure_cycles(benchmark::State& state, Make make, std::uint32_t warm_up_per_rack = 8) {
    static std::optional<std::invoke_result_t<Make, std::uint32_t>> workload;
    static std::uint32_t racks = 0;
    if (racks != racks_of(state)) {
        racks = racks_of(state);
        workload.emplace(make(racks));
        for (std::uint32_t left = warm_up_per_rack * racks; left > 0; --left) workload->cycle();
    }
    for ([[maybe_unused]] auto iteration : state) workload->cycle();
    state.counters["jobs"] = static_cast<double>(workload->jobs());
    return *workload;
}

/// A host that places with the default policy, commits and releases.
struct plain_scheduler {
    struct job {
        std::uint32_t id;
        std::uint32_t size;
    };

    rackfit::cluster state;
    std::uint32_t next_id = 0;

    std::optional<job> start(std::uint32_t size) {
        const auto placed = place(state, {.nodes = size, .slice = size});
        if (!placed) return std::nullopt;
        state.commit(next_id, *placed).value();
        return job{next_id++, size};
    }

    std::uint32_t end(job ended) {
        state.release(ended.id);
        return ended.size;
    }
};

/// One job in each leaf leaves it as many nodes as `free_in(size)` says.
template <std::invocable<std::uint32_t> FreeIn>
rackfit::cluster leaving_free(rackfit::topology shape, FreeIn free_in) {
    rackfit::cluster state{std::move(shape)};
    for (const rackfit::domain_id leaf : state.tree().leaves()) {
        const rackfit::node_range nodes = state.tree().nodes(leaf);
        const std::uint32_t busy = nodes.size() - free_in(nodes.size());
        if (busy == 0) continue;
        state.commit(to_index(leaf), {{.nodes = busy}, {nodes.begin(), nodes.begin() + busy}})
            .value();
    }
    return state;
}

/// 15% of the leaves are empty, 40% are full, and the rest have up to two thirds free: 0 to 12
/// nodes of 18.
inline rackfit::cluster fragmented(rackfit::topology shape) {
    std::mt19937 random{1};
    return leaving_free(std::move(shape), [&](std::uint32_t size) {
        const auto kind = random() % 100;
        if (kind < 55) return kind < 15 ? size : 0;
        return static_cast<std::uint32_t>(random() % (size * 2 / 3 + 1));
    });
}

/// Times `place`, which must end with the status `expected`.
inline void measure_place(benchmark::State& state, const rackfit::cluster& busy,
                          const rackfit::request& wanted,
                          rackfit::status expected = rackfit::status::ok) {
    const auto first = place(busy, wanted);
    if (first.status() != expected) state.SkipWithError("it ends with another status");
    if (first) state.counters["proved"] = first->optimal ? 1 : 0;
    for ([[maybe_unused]] auto iteration : state) {
        auto placed = place(busy, wanted);
        benchmark::DoNotOptimize(placed);
    }
}

/// Times a what-if: the job is placed and committed in a transaction, which is rolled back.
inline void measure_what_if(benchmark::State& state, rackfit::cluster busy,
                            const rackfit::request& wanted) {
    for ([[maybe_unused]] auto iteration : state) {
        const auto what_if = busy.transaction();
        busy.commit(0, place(busy, wanted).value()).value();
    }
}

}  // namespace benchmarks
