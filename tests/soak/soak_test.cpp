// Mixed operations on one cluster, with every invariant checked after each. For the long form, set
// RACKFIT_SOAK to the number of operations, and RACKFIT_SOAK_SEED for another run.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/place/batch.hpp>

#include "soak/changes.hpp"
#include "soak/jobs.hpp"
#include "soak/plans.hpp"
#include "support/status.hpp"

namespace {

void take_one_step(soak::world& at) {
    using namespace soak;
    static constexpr std::array<std::pair<std::uint32_t, void (*)(world&)>, 15> mix{{
        {11, start_job},
        {2, start_two_roles},
        {8, start_gang},
        {4, start_tenants},
        {3, plan_ahead},
        {2, grow_job},
        {13, end_job},
        {2, end_jobs_of_a_block},
        {13, fail_nodes},
        {12, return_nodes},
        {4, repair_backlog},
        {6, change_conditions},
        {12, defragment},
        {6, edit_topology},
        {2, save_and_load},
    }};
    std::uint32_t left = at.roll.below(100);
    const auto* chosen = mix.begin();
    for (; left >= chosen->first; ++chosen) left -= chosen->first;
    chosen->second(at);
    check_state(at.state());
    ++at.now;
}

std::uint32_t setting(const char* name, std::uint32_t usual) {
    const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): one thread.
    return text == nullptr ? usual : static_cast<std::uint32_t>(std::stoul(text));
}

/// What a run must have seen: each feature in each event and, if `in_pairs`, with each other.
std::vector<std::string> expected_events(bool in_pairs) {
    using soak::features;
    std::vector<std::string> events{"spare",          "rack",
                                    "reclaim",        "move",
                                    "defrag",         "shrink",
                                    "blocked",        "gang rack",
                                    "gang move",      "tenant rack",
                                    "tenant move",    "mended from a hold",
                                    "topped up",      "drained",
                                    "consolidated",   "executed",
                                    "replanned",      "abandoned",
                                    "plan saved",     "grown: gang",
                                    "forecast: gang", "forecast: portion",
                                    "room made: gang"};
    for (const std::string event : {"placed", "saved", "repaired", "moved", "damaged by an edit"}) {
        for (std::size_t first = 0; first < features.size(); ++first) {
            const std::size_t last = in_pairs || event == "placed" ? features.size() : first + 1;
            for (std::size_t second = first; second < last; ++second) {
                events.push_back(soak::combination(event, first, second));
            }
        }
    }
    return events;
}

TEST_CASE("mixed operations keep every invariant") {
    constexpr std::uint32_t enough_for_pairs = 50'000;
    const std::uint64_t operations = setting("RACKFIT_SOAK", 3000);
    std::vector<std::string> unseen = expected_events(operations >= enough_for_pairs);
    soak::world at{support::dice{setting("RACKFIT_SOAK_SEED", 1)}};

    // Any change to a tie-break gives another run, so one that is short of something may go on.
    for (std::uint64_t done = 0; done < (unseen.empty() ? 1 : 5) * operations; ++done) {
        try {
            take_one_step(at);
        } catch (const std::exception& fault) {
            FAIL("operation ", done, ": ", std::string{fault.what()});
        }
        std::erase_if(unseen, [&](const std::string& event) { return at.tally.contains(event); });
    }
    std::string summary;
    for (const auto& [event, count] : at.tally)
        summary += rackfit::detail::text(event, " ", count, "; ");
    MESSAGE(summary);
    for (const std::string& event : unseen) FAIL_CHECK("it never came to this: ", event);
}

TEST_CASE("a combination that does not work is refused by name") {
    using namespace rackfit;
    using support::check_invalid;
    support::cluster state{support::blocks_of({{4, 4}})};

    check_invalid(place(state, {.borrow = true, .portion = portion{1}}), "portion: ");
    check_invalid(place(state, {.spares = 1, .borrow = true}), "borrow: ");
    check_invalid(place(state, {.borrow = true, .exclusive = "rack"}), "borrow: ");

    const auto all = state.tree().nodes();
    state.add_hold({"later", {all.begin(), all.end()}, {100, 200}}).value();
    const request brief{.duration = 10};
    CHECK(place(state, brief, {.now = 0}));
    support::check_fails(plan_defrag(state, room_for{{brief}}), status::blocked, "8 held");
}

}  // namespace
