#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/operate/follow.hpp>

#include "support/racks.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

basic_job<std::string> tenant(const char* id, std::uint32_t gpus) {
    return {id, {placement{{.portion = portion{gpus}}, {node_id{0}}}}};
}

TEST_CASE("a node's tenants follow a change of its capacity") {
    auto state = support::empty_racks(1);
    basic_observations<std::string> observed;
    basic_snapshot<std::string> seen{.capacities = {{node_id{0}, {.gpus = 4}}},
                                     .jobs = {tenant("a", 2), tenant("b", 2)},
                                     .lists_every_job = true};
    CHECK(follow(state, observed, seen).value().started == std::vector<std::string>{"a", "b"});
    seen.capacities[node_id{0}].gpus = 2;
    seen.jobs.erase(seen.jobs.begin());
    CHECK(follow(state, observed, seen).value() == basic_changes<std::string>{.ended = {"a"}});
    CHECK(state.find_job("b")->roles[0].gpus[0] == 0b11);
}

TEST_CASE("a snapshot that contradicts itself changes nothing") {
    auto state = support::empty_racks(1);
    support::run_in(state, "old", 4, 'A');
    basic_observations<std::string> observed;
    const basic_snapshot<std::string> seen{.facts = {{"health", {.down = {node_id{9}}}}},
                                           .capacities = {{node_id{0}, {.gpus = 4}}},
                                           .jobs = {tenant("a", 3), tenant("b", 2)},
                                           .lists_every_job = true};
    support::check_invalid(follow(state, observed, seen), "job 'b'");
    CHECK(observed == basic_observations<std::string>{});
    CHECK(state.free_count() == 14);
    CHECK(state.find_job("old") != nullptr);
}

TEST_CASE("a node is down for as long as any subject says so") {
    auto state = support::empty_racks(1);
    basic_observations<std::string> observed;
    const node_facts failed{.down = {node_id{0}}};
    follow(state, observed, {.facts = {{"scheduler", failed}, {"fabric", failed}}}).value();
    CHECK(follow(state, observed, {.facts = {{"scheduler", {}}}}).value().opened.empty());
    CHECK(follow(state, observed, {.facts = {{"fabric", {}}}}).value().opened == failed.down);
}

}  // namespace
