#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/rackfit.hpp>
#include <rackfit/repair/repair.hpp>

#include "support/allocations.hpp"
#include "support/dice.hpp"
#include "support/racks.hpp"

namespace {

using namespace rackfit;

/// Jobs of up to a rack arrive, and above 70% occupancy random ones leave.
class churning_host {
public:
    explicit churning_host(cluster& state) : state_{&state} {
        running_.reserve(state.tree().nodes().size());
    }

    template <std::invocable<std::uint32_t> RequestOf>
    void run(int cycles, RequestOf request_of, const job_terms& terms = {}) {
        for (; cycles > 0; --cycles) {
            const request wanted = request_of(roll_.one_of({1U, 2U, 4U, 8U, 16U}));
            if (const auto placed = place(*state_, wanted, {.now = 0})) {
                state_->commit(next_id_, *placed, terms).value();
                running_.push_back(next_id_++);
            }
            while (10 * state_->free_count() < 3 * state_->tree().nodes().size()) end_one();
        }
    }

    void end_all() {
        while (!running_.empty()) end_one();
    }

private:
    void end_one() {
        std::swap(running_[roll_.below(running_.size())], running_.back());
        state_->release(running_.back());
        running_.pop_back();
    }

    cluster* state_;
    support::dice roll_{1};
    std::vector<std::uint64_t> running_;
    std::uint64_t next_id_ = 0;
};

request one_slice(std::uint32_t size) {
    return {.nodes = size, .slice = size};
}

/// The allocations of a thousand cycles, once the cluster has had as many jobs as it will.
template <std::invocable<std::uint32_t> RequestOf>
std::size_t steady_allocations(RequestOf request_of, const job_terms& terms = {}) {
    cluster state{nvl72(16)};
    churning_host host{state};
    host.run(300, [&](std::uint32_t /*size*/) { return request_of(1); }, terms);
    host.end_all();
    const std::size_t before = support::allocations().calls;
    host.run(1000, request_of, terms);
    CHECK(state.jobs().size() > 16);
    return support::allocations().calls - before;
}

TEST_CASE("placing, committing and releasing a job of up to a rack allocates nothing") {
    CHECK(steady_allocations(one_slice) == 0);
    CHECK(steady_allocations(one_slice, {.movable = true, .cost = 5, .owner = "ann"}) == 0);
    CHECK(steady_allocations([](std::uint32_t size) { return request{size, size, 2}; }) == 0);
    CHECK(steady_allocations(
              [](std::uint32_t size) { return request{.nodes = size, .within = "rack"}; }) == 0);
    CHECK(steady_allocations(
              [](std::uint32_t size) {
                  return request{.nodes = size, .slice = size, .duration = 100 * size};
              },
              {.start = 0}) == 0);
}

TEST_CASE("the count of allocations sees those of a job that has a selector") {
    CHECK(steady_allocations([](std::uint32_t size) {
              return request{.nodes = size, .selector = {.none_of = {"old"}}};
          }) > 0);
}

TEST_CASE("a busy cluster takes under 64 bytes a node, names aside") {
    const topology named = nvl72(512);
    const std::size_t nodes = named.tree().nodes().size();
    const auto bytes_a_node = [&](const job_terms& terms, request (*request_of)(std::uint32_t)) {
        const std::size_t before = support::allocations().live_bytes;
        const std::vector<tree> counted(
            1, named.tree());  // The topology's own was made with the names.
        cluster state{named};
        churning_host{state}.run(3000, request_of, terms);
        REQUIRE(10 * state.free_count() < 4 * counted[0].nodes().size());
        return (support::allocations().live_bytes - before) / nodes;
    };
    CHECK(bytes_a_node({}, one_slice) <= 32);
    CHECK(bytes_a_node({.movable = true, .start = 0}, [](std::uint32_t size) {
              return request{
                  .nodes = size, .slice = size, .duration = size, .selector = {.none_of = {"old"}}};
          }) <= 64);
}

TEST_CASE("no planner makes a cluster larger by reading its jobs") {
    support::cluster state = support::empty_racks(4);
    for (const node_id node : state.tree().nodes()) state.set_tag(node, "batch").value();
    const request imported{.nodes = 5, .slice = 5, .duration = 60, .selector = {{"batch"}}};
    for (const char rack : {'A', 'B', 'C', 'D'})
        support::run_in(state, {rack}, imported, {rack}, {.movable = true, .start = 0});

    const std::size_t before = support::allocations().live_bytes;
    CHECK(place(state, imported, {.now = 1}).has_value());
    CHECK(earliest(state, one_slice(16), {.now = 1}).has_value());
    CHECK(plan_defrag(state, one_slice(16)).has_value());
    CHECK(plan_repair(state, node_id{0}).has_value());
    CHECK(damaged_slices(state).empty());
    CHECK(support::allocations().live_bytes == before);
}

}  // namespace
