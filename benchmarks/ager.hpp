#pragma once

/// \file
/// A cluster as it looks after a month.

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <random>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/place/gang.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/topology/presets.hpp>

namespace benchmarks {

/// Fills NVL72 racks with a mix of plain jobs, gangs, jobs within a block, selectors and tenants,
/// and turns that over while nodes fail and return. One job in five is pinned.
class ager {
public:
    explicit ager(std::uint32_t racks, std::uint32_t seed)
        : state_{rackfit::nvl72(racks)}, random_{seed} {
        for (const rackfit::domain_id rack : state_.tree().leaves()) {
            if (below(4) > 0) continue;
            for (const rackfit::node_id node : state_.tree().nodes(rack))
                state_.set_tag(node, "new").value();
        }
    }

    /// The cluster after so many arrivals for each rack, at about this share of its nodes in use.
    [[nodiscard]] rackfit::cluster aged(std::uint32_t arrivals_per_rack = 24,
                                        std::uint32_t percent = 90) && {
        const std::uint32_t nodes = state_.tree().nodes().size();
        for (std::uint64_t id = 0;
             id < std::uint64_t{arrivals_per_rack} * state_.tree().leaves().size(); ++id) {
            if (arrive(id)) running_.push_back(id);
            while (!running_.empty() && (nodes - state_.free_count()) * 100 > nodes * percent)
                end_one();
            if (below(16) == 0) fail_one();
        }
        return std::move(state_);
    }

private:
    [[nodiscard]] std::uint32_t below(std::size_t bound) {
        return static_cast<std::uint32_t>(random_() % bound);
    }

    [[nodiscard]] rackfit::request any_request() {
        constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 16> sizes{{{1, 1},
                                                                                 {1, 1},
                                                                                 {1, 1},
                                                                                 {2, 2},
                                                                                 {2, 2},
                                                                                 {3, 3},
                                                                                 {4, 4},
                                                                                 {4, 4},
                                                                                 {6, 6},
                                                                                 {8, 8},
                                                                                 {8, 4},
                                                                                 {12, 12},
                                                                                 {16, 8},
                                                                                 {16, 16},
                                                                                 {32, 16},
                                                                                 {64, 16}}};
        const auto [nodes, slice] = sizes[below(sizes.size())];
        rackfit::request wanted{.nodes = nodes, .slice = slice};
        if (nodes > slice && below(2) == 0) wanted.within = "block";
        if (slice >= 8 && below(4) == 0) wanted.spares = 1;
        const std::uint32_t kind = below(10);
        if (kind == 0) wanted.selector.all_of = {"new"};
        if (kind == 1) wanted.selector.none_of = {"new"};
        return wanted;
    }

    [[nodiscard]] bool arrive(std::uint64_t id) {
        const rackfit::job_terms terms{.movable = below(5) > 0,
                                       .priority = static_cast<std::int32_t>(below(3))};
        const auto start = [&](const auto& wanted) {
            const auto placed = place(state_, wanted);
            return placed && state_.commit(id, *placed, terms);
        };
        const std::uint32_t kind = below(20);
        if (kind < 4)
            return start(
                rackfit::request{.nodes = 1, .portion = rackfit::portion{.gpus = 1 + below(2)}});
        if (kind > 5) return start(any_request());
        return start(rackfit::gang{
            .roles = {{.nodes = 4, .slice = 2}, {.nodes = 4, .slice = 4}, {.nodes = 1}},
            .replicas = 1 + below(3),
            .replica_within = "block"});
    }

    void end_one() {
        std::swap(running_[below(running_.size())], running_.back());
        state_.release(running_.back());
        running_.pop_back();
    }

    /// An idle node fails, and the earliest failure is mended once 1% are down.
    void fail_one() {
        const std::vector<rackfit::node_id> idle = state_.free_nodes().to_vector();
        if (idle.empty()) return;
        state_.set_down(down_.emplace_back(idle[below(idle.size())])).value();
        if (100 * down_.size() <= state_.tree().nodes().size()) return;
        state_.set_down(down_.front(), false).value();
        down_.pop_front();
    }

    rackfit::cluster state_;
    std::mt19937 random_;
    std::vector<std::uint64_t> running_;
    std::deque<rackfit::node_id> down_;
};

}  // namespace benchmarks
