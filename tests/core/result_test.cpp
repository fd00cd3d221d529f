#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <sstream>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/core/result.hpp>
#include <rackfit/model/refusal.hpp>

#include "support/status.hpp"

namespace {

using namespace rackfit;

struct throwing_move {
    throwing_move() = default;
    throwing_move(const throwing_move& /*other*/) {}  // NOLINT(modernize-use-equals-default)
};
static_assert(std::copy_constructible<result<throwing_move>> &&
              !std::copyable<result<throwing_move>>);
static_assert(std::copyable<result<std::string>> && !std::copyable<result<std::unique_ptr<int>>>);

TEST_CASE("a result has a value, which need not be copyable") {
    result<std::unique_ptr<int>> found = std::make_unique<int>(7);
    CHECK(found.status() == status::ok);
    CHECK(*std::move(found).value() == 7);
    CHECK_NOTHROW(result<>{}.value());
}

TEST_CASE("a failed result has a status and a message, and throws that for its value") {
    const result<int> failed = detail::conflict("job ", detail::quote("a"), " has ", 2, " roles");
    CHECK(failed.status() == status::conflict);
    CHECK(failed.value_or(3) == 3);
    CHECK_THROWS_WITH_AS((void)failed.value(), "job 'a' has 2 roles", bad_result_access);
    std::ostringstream printed;
    printed << failed.error();
    CHECK(printed.str() == "job 'a' has 2 roles");
}

TEST_CASE("a result can be assigned either a value or a failure") {
    const result<std::string> found = std::string(100, 'x');
    result<std::string> last = detail::invalid(std::string(100, 'y'));
    const auto failed = std::exchange(last, found);
    CHECK(last.value() == found.value());
    last = failed;
    CHECK(last.error().message() == failed.error().message());
}

TEST_CASE("a refusal can be passed on as an error, and statuses and identifiers print") {
    const refusal refused{status::blocked, {.slice = 4, .slices_wanted = 2, .largest_slice = 4}};
    const result<> passed_on = refused;
    support::check_fails(passed_on, status::blocked, "0 of 2 slices fit");
    std::ostringstream printed;
    printed << passed_on.status() << ' ' << node_id{7};
    CHECK(printed.str() == "blocked 7");
}

TEST_CASE("a copy of a stop rule has its own copy of the function") {
    const stop_rule second_call = [calls = 0]() mutable { return ++calls == 2; };
    CHECK_FALSE(second_call());
    stop_rule copy;
    CHECK_FALSE(copy());
    copy = second_call;
    CHECK(second_call());
    CHECK(copy());
}

TEST_CASE("an empty function or a null pointer never stops a search") {
    bool (*const no_function)() = nullptr;
    for (const stop_rule& none :
         {stop_rule{std::function<bool()>{}}, stop_rule{no_function}, stop_rule{nullptr}}) {
        const budget allowed{.stop = none};
        CHECK(detail::meter{allowed}.spend(100'000));
    }
}

TEST_CASE("a meter refuses work beyond its budget, then and ever after") {
    const budget allowed{.work = 100};
    detail::meter work{allowed};
    CHECK(work.spend(60));
    CHECK_FALSE(work.spend(60));
    CHECK_FALSE(work.spend(1));
    CHECK(work.spent());
}

TEST_CASE("a part's work is charged to the whole, which outlasts it") {
    const budget allowed{.work = 100};
    detail::meter whole{allowed};
    detail::meter part{whole, 30};
    CHECK(part.spend(20));
    CHECK_FALSE(part.spend(20));
    CHECK(whole.left() == 80);
    CHECK(detail::meter{whole, 1000}.left() == 80);
}

TEST_CASE("a stop rule is polled now and then, through a part too, and ends all the work") {
    int polls = 0;
    const budget allowed{.stop = [&] { return ++polls == 3; }};
    detail::meter whole{allowed};
    detail::meter part{whole, 1'000'000};
    std::uint64_t steps = 0;
    while (part.spend(1)) ++steps;
    CHECK(polls == 3);
    CHECK(steps > 1000);
    CHECK(whole.spent());
}

}  // namespace
