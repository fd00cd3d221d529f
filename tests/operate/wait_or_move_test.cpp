#include <cstdint>

#include <doctest/doctest.h>

#include <rackfit/operate/wait_or_move.hpp>

#include "defrag/fixtures.hpp"

namespace {

using namespace fixtures;
using namespace rackfit;

constexpr std::int64_t now = 36'000;
constexpr waiting_terms exact{.estimate_error = 0};

/// Rack A is cleared by moving `large` and `small`, which have this long to run.
support::cluster with_time_left(std::int64_t large, std::int64_t small,
                                job_terms terms = {.movable = true, .start = 0}) {
    auto state = support::racks_with_free({18, 14, 4});
    run_in(state, "large", {.nodes = 14, .slice = 14, .duration = now + large}, "A", terms);
    run_in(state, "small", {.nodes = 3, .slice = 3, .duration = now + small}, "A", terms);
    return state;
}

TEST_CASE("a job that ends in two minutes is waited for, and one that ends in an hour is not") {
    const auto soon =
        wait_or_move(with_time_left(120, 120), whole_slice, {.now = now}, exact).value();
    CHECK(soon.wait_until == now + 120);
    CHECK(soon.plan_loss == 17 * 600);
    CHECK(soon.expected_loss == 2 * 16 * 120);
    const auto late = wait_or_move(with_time_left(3600, 3600), whole_slice, {.now = now}).value();
    CHECK_FALSE(late.wait_until);
    CHECK(disturbed(late.plan) == names{"large", "small"});
}

TEST_CASE("it waits for one job, and then moves the other") {
    auto state = with_time_left(60, 90'000);
    const auto first = wait_or_move(state, whole_slice, {.now = now}, exact).value();
    CHECK(first.wait_until == now + 60);
    CHECK(first.expected_loss == 2 * 16 * 60 + 3 * 600);
    state.release("large");
    const auto second = wait_or_move(state, whole_slice, {.now = now + 60}, exact).value();
    CHECK_FALSE(second.wait_until);
    CHECK(story(second.plan.steps) == "move small");
}

TEST_CASE(
    "an estimate may be wrong, so only a short wait is trusted, and none for a job that is "
    "overdue") {
    const auto waits = [](std::int64_t left, const waiting_terms& terms) {
        return wait_or_move(with_time_left(left, 90'000), whole_slice, {.now = now}, terms)
            ->wait_until.has_value();
    };
    CHECK(waits(60, {}));
    CHECK(waits(250, exact));
    CHECK_FALSE(waits(250, {}));
    CHECK_FALSE(waits(-600, {}));
}

TEST_CASE("a job is moved just after its checkpoint") {
    const job_terms hourly{
        .movable = true, .checkpoint = 0, .start = 0, .checkpoint_interval = 3600};
    const auto state = with_time_left(90'000, 90'000, hourly);
    const auto before = wait_or_move(state, whole_slice, {.now = now - 300}).value();
    CHECK(before.plan_loss == 17 * (600 + 3300));
    CHECK(before.wait_until == now);
    CHECK_FALSE(wait_or_move(state, whole_slice, {.now = now})->wait_until);
    CHECK(lost_work{now + 5}(*state.find_job("small"), disruption::move) == 3 * 5);
}

TEST_CASE("waiting needs the time, and is no answer where no plan exists") {
    support::check_invalid(wait_or_move(with_time_left(1, 1), whole_slice, {}), "now");
    CHECK(wait_or_move(with_time_left(1, 1, {.start = 0}), whole_slice, {.now = now}).status() ==
          status::blocked);
}

}  // namespace
