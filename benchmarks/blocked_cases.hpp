#pragma once

/// \file
/// Busy clusters at a moment when a large job is blocked, although there are nodes enough.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <random>
#include <utility>
#include <vector>

#include <rackfit/rackfit.hpp>

namespace benchmarks {

struct blocked_case {
    rackfit::cluster state;
    rackfit::request wanted;
};

/// Jobs arrive by best fit until one does not fit, and random ones leave, until the cluster has
/// turned over several times. One job in nine has 2 to 8 slices, 60 to 100% may move, and a node
/// costs 10 to 60. Then 8 to 22% of the nodes are free, and the job lacks up to 3 + racks / 32
/// slices.
inline blocked_case make_blocked_case(std::uint32_t racks, std::uint32_t seed) {
    std::mt19937 random{seed};
    const auto below = [&](std::size_t count) {
        return static_cast<std::uint32_t>(random() % count);
    };
    constexpr std::array<std::uint32_t, 16> slices{1, 1, 1, 1, 1, 2, 2,  2,
                                                   3, 4, 4, 6, 8, 9, 12, 16};
    rackfit::cluster state{rackfit::nvl72(racks)};
    for (const rackfit::node_id node : state.tree().nodes())
        state.set_down(node, below(50) == 0).value();
    const std::uint32_t movable_percent = 60 + below(41);
    const std::uint32_t left_free = state.tree().nodes().size() * (8 + below(15)) / 100;
    std::vector<std::uint64_t> running;
    const auto end_one = [&] {
        std::swap(running[below(running.size())], running.back());
        state.release(running.back());
        running.pop_back();
    };
    for (std::uint64_t id = 0; id < std::uint64_t{16} * racks; ++id) {
        const std::uint32_t slice = slices[below(slices.size())];
        const rackfit::request job{
            .nodes = slice * (slice >= 4 && below(4) == 0 ? 2 + below(7) : 1), .slice = slice};
        auto placed = place(state, job);
        for (; !placed; placed = place(state, job)) end_one();
        const bool movable = below(100) < movable_percent;
        state.commit(id, *placed, {.movable = movable, .cost = job.nodes * (10 + below(51))})
            .value();
        running.push_back(id);
    }
    while (state.free_count() < left_free) end_one();
    const std::uint32_t slice = std::array{8U, 16U, 16U, 18U}[below(4)];
    const std::uint32_t fit = fragmentation(state, slice)->fit;
    const std::uint32_t count = fit + 1 + below(std::max(racks / 32, 1U) + 3);
    return {std::move(state), {.nodes = count * slice, .slice = slice}};
}

inline std::vector<blocked_case> make_blocked_cases(std::int64_t racks, std::uint32_t count) {
    std::vector<blocked_case> cases;
    cases.reserve(count);
    for (std::uint32_t seed = 1; seed <= count; ++seed) {
        cases.push_back(make_blocked_case(static_cast<std::uint32_t>(racks), seed));
    }
    return cases;
}

/// The processor time of one call, over all threads, in microseconds.
template <class Call>
double microseconds_of(Call call) {
    const std::clock_t start = std::clock();
    call();
    return static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace benchmarks
