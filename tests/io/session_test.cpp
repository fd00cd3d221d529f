#include <new>
#include <string>

#include <doctest/doctest.h>

#include "../../examples/cli/session.hpp"
#include "support/racks.hpp"

namespace {

TEST_CASE("a message that throws after its change has changed nothing") {
    cli::session context;
    context.replace({support::racks_with_free({4, 4})});
    const std::string before = to_text(context.state()).value();
    const auto change = [&] {
        context.state().cluster.set_down(rackfit::node_id{0}).value();
        context.state().plans.push_back({.name = "plan"});
        context.replace({support::racks_with_free({2})});
        return true;
    };
    const auto run_out_after_it = [&]() -> bool {
        change();
        throw std::bad_alloc{};
    };
    CHECK_THROWS_AS(context.all_or_nothing(run_out_after_it), std::bad_alloc);
    CHECK(context.all_or_nothing([] { return true; }));
    CHECK(to_text(context.state()).value() == before);

    CHECK(context.all_or_nothing(change));
    CHECK(context.state().cluster.free_count() == 2);
}

}  // namespace
