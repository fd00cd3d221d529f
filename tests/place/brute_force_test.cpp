#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/rackfit.hpp>

#include "oracle.hpp"
#include "random_case.hpp"
#include "support/rules_oracle.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;

constexpr std::uint64_t own_job = 1;
constexpr std::uint32_t seeds = 600;

std::vector<node_id> nodes_and_spares(const placement& placed) {
    std::vector<node_id> nodes{placed.nodes.begin(), placed.nodes.end()};
    nodes.insert(nodes.end(), placed.spares.begin(), placed.spares.end());
    return nodes;
}

bool may_use(const cluster& state, const request& wanted, node_id node) {
    const tree& shape = state.tree();
    if (state.is(node, node_flag::down) || state.is(node, node_flag::cordoned)) return false;
    const auto level = shape.find_level(wanted.exclusive);
    return !level || std::ranges::none_of(shape.nodes(shape.domain_of(node, *level)), [&](auto n) {
        return state.job_on(n) != nullptr && state.job_on(n)->id != own_job;
    });
}

/// `running` is what the job has. With `if_empty`, nothing else is in its way.
oracle::question question_for(const cluster& state, const placement& running,
                              const place_options& options, bool if_empty = false) {
    const request& wanted = running.request;
    const std::vector<node_id> held = nodes_and_spares(running);
    std::vector<node_id> usable;
    for (const node_id node : state.tree().nodes()) {
        if (std::ranges::count(held, node) == 0 &&
            (wanted.selector.empty() || state.has_tag(node, "new")) &&
            (if_empty || (state.job_on(node) == nullptr && may_use(state, wanted, node)))) {
            usable.push_back(node);
        }
    }
    return {&state.tree(), wanted, options.order, oracle::tally_of(state.tree(), usable),
            oracle::tally_of(state.tree(), held)};
}

/// The most ranks, up to `most`, that fit.
std::uint32_t most_ranks(const oracle::question& asked, std::uint32_t most) {
    while (most > 0 && !asked.least_span(most)) most -= asked.wanted.slice;
    return most;
}

bool has_consecutive_ranks(const tree& shape, const placement& placed) {
    return std::ranges::all_of(shape.levels(), [&](level_id level) {
        std::vector<domain_id> runs;
        for (const node_id node : placed.nodes) runs.push_back(shape.domain_of(node, level));
        runs.erase(std::ranges::unique(runs).begin(), runs.end());
        return runs.size() == domains_touched(shape, placed.nodes, level).size();
    });
}

/// Checks the answer to a request for `least` to `most` ranks besides those of `running`.
void check_answer(const cluster& state, const placement& running, const place_options& options,
                  std::uint32_t least, std::uint32_t most,
                  const result<proposal, refusal>& answer) {
    const oracle::question asked = question_for(state, running, options);
    const std::uint32_t ranks = most_ranks(asked, most);
    if (ranks < least) {
        const bool could_fit =
            question_for(state, running, options, true).least_span(least).has_value();
        REQUIRE(answer.status() == (could_fit ? status::blocked : status::impossible));
        const shortfall& missing = *answer.error().shortfall();
        REQUIRE(missing.slices_wanted * missing.slice == least);
        REQUIRE(missing.slices_fit * missing.slice == ranks);
        return;
    }
    REQUIRE(answer.status() == status::ok);
    REQUIRE(answer->optimal);
    REQUIRE(answer->nodes.size() == running.nodes.size() + ranks);
    REQUIRE(oracle::is_in_shape(state.tree(), *answer));
    REQUIRE(asked.span_of(oracle::tally_of(state.tree(), nodes_and_spares(*answer))) ==
            *asked.least_span(ranks));
}

/// Scores in an order that has nothing to do with room.
struct scrambled {
    std::uint32_t salt;
    std::uint32_t operator()(const candidate& each) const {
        return (to_index(each.domain) + salt) * 2'654'435'761U % 7;
    }
};

TEST_CASE("placement is complete and least in span, under any rules, order and policy") {
    std::map<status, int> seen;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        cluster state = random_case::small_cluster(roll);
        const request wanted = random_case::any_request(roll, state.tree());
        const place_options options = random_case::any_order(roll, state.tree());
        const auto placed = seed % 2 == 0 ? place(state, wanted, options)
                                          : place(state, wanted, scrambled{seed}, options);
        check_answer(state, {wanted}, options, wanted.min_nodes.value_or(wanted.nodes),
                     wanted.nodes, placed);
        ++seen[placed.status()];
        if (!placed) continue;
        REQUIRE(has_consecutive_ranks(state.tree(), *placed));
        REQUIRE(state.commit(own_job, *placed).status() == status::ok);
    }
    for (const status each : {status::ok, status::blocked, status::impossible}) {
        CHECK(seen[each] > 40);
    }
}

TEST_CASE("growth is complete, touches the fewest new domains, and keeps the old ranks") {
    int grown_jobs = 0;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        cluster state = random_case::small_cluster(roll);
        request wanted = random_case::any_request(roll, state.tree());
        const std::uint32_t step =
            wanted.groups.empty() ? wanted.slice : wanted.groups.back().nodes;
        wanted.min_nodes = step;
        wanted.nodes = step * roll.between(1, 2);
        const auto running = place(state, wanted, scrambled{seed});
        if (!running) continue;
        state.commit(own_job, *running).value();

        const std::uint32_t extra = step * roll.between(1, std::max(6 / step, 1U));
        const place_options options = random_case::any_order(roll, state.tree());
        const auto grown = grow(state, *running, extra, scrambled{seed + 1}, options);
        check_answer(state, *running, options, extra, extra, grown);
        if (!grown) continue;
        ++grown_jobs;
        const auto hurried = grow(state, *running, extra, best_fit{}, {options.order, {}, {0}});
        REQUIRE((hurried ? oracle::is_in_shape(state.tree(), *hurried)
                         : hurried.status() == status::unknown));
        REQUIRE(std::equal(running->nodes.begin(), running->nodes.end(), grown->nodes.begin()));
        REQUIRE(state.extend(own_job, *grown).status() == status::ok);
    }
    CHECK(grown_jobs > 40);
}

// Among random requests, few get past the greedy answer. These mostly need the exact search.
TEST_CASE("span is least on deep, bushy trees, with limits at several levels") {
    for (std::uint32_t seed = 0; seed < seeds / 3; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state{support::random_tree(roll, roll.between(3, 5), roll.between(30, 60))};
        const tree& shape = state.tree();
        if (shape.leaves().size() > 12) continue;
        request wanted{.slice = roll.between(1, 2)};
        wanted.nodes = wanted.slice * roll.between(4, 7);
        while (roll.percent(50)) {
            wanted.at_most.push_back({random_case::any_level(roll, shape), roll.between(2, 4)});
        }
        const place_options options = random_case::any_order(roll, shape);
        check_answer(state, {wanted}, options, wanted.nodes, wanted.nodes,
                     place(state, wanted, scrambled{seed}, options));
    }
}

TEST_CASE("a search that is cut short claims nothing that is false") {
    int unproved = 0;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        support::dice roll{seed};
        const cluster state{support::random_tree(roll, roll.between(3, 5), 60, 4)};
        request wanted = random_case::any_request(roll, state.tree());
        wanted.nodes *= 2;
        place_options options = random_case::any_order(roll, state.tree());
        const auto full = place(state, wanted, options);
        options.budget.work = roll.below(400);
        const auto hurried = place(state, wanted, options);

        if (hurried) REQUIRE(oracle::is_in_shape(state.tree(), *hurried));
        if (hurried ? !hurried->optimal : hurried.status() == status::unknown) {
            ++unproved;
            continue;
        }
        REQUIRE(hurried.has_value() == full.has_value());
        if (hurried) REQUIRE(*hurried == *full);
    }
    CHECK(unproved > 5);
}

}  // namespace
