// Reading again over a saved state.

#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/defrag/plan_defrag.hpp>
#include <rackfit/io/load.hpp>
#include <rackfit/operate/edit_rules.hpp>
#include <rackfit/operate/execute.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using names = std::vector<std::string>;
using support::conditions;
using support::jobs;

io::state first_reading(std::string_view nodes, std::string_view listing) {
    return io::reader{}
        .parse("BlockName=A Nodes=n[1-4]\nBlockName=B Nodes=n[5-8]\nBlockSizes=4\n")
        .parse(nodes)
        .parse(listing)
        .finish()
        .value()
        .state;
}

/// It goes through the file, so that all that is needed is shown to be saved.
support::read_result again(const io::state& saved, std::string_view one,
                           std::string_view other = "No reservations in the system") {
    return io::reader{}.parse(to_text(saved).value()).parse(one).parse(other).finish();
}

TEST_CASE("ended jobs go and new ones come, and what was set here stays") {
    io::state saved = first_reading("n[1-3] alloc\nn[4-8] idle\n", "1 R n[1-2]\n2 R n3\n");
    saved.cluster.set_terms("1", {.movable = true, .cost = 9, .last_move = move_record{5, 9}})
        .value();
    edit_rules(saved.cluster, "1",
               std::vector<request>{{.nodes = 2, .slice = 2, .avoid = {node_id{7}}}})
        .value();

    const auto read = again(saved,
                            "JobId=1 JobState=RUNNING NodeList=n[1-2] TimeLimit=1:00:00 "
                            "Priority=4\nJobId=3 JobState=RUNNING NodeList=n[3-4]\n");
    CHECK(jobs(read).find("2:") == std::string::npos);
    CHECK(read->changes ==
          basic_changes<std::string>{.started = {"3"}, .ended = {"2"}, .changed = {"1"}});
    CHECK(read->state.cluster.find_job("1")->terms ==
          job_terms{.movable = true, .priority = 4, .cost = 9, .last_move = move_record{5, 9}});
    CHECK(support::request_of(read, "1") ==
          request{.nodes = 2, .slice = 2, .duration = 3600, .avoid = {node_id{7}}});
    CHECK(jobs(again(saved, "No jobs in the system")).empty());
}

TEST_CASE("the same reading again changes nothing") {
    constexpr std::string_view nodes = "n[1-3] alloc\nn4 resv\nn5 blocked\nn6 down\n";
    const io::state saved = first_reading(nodes, "1 R n[1-2]\n2 R n2\n");
    const auto read = again(saved, nodes, "1 R n[1-2]\n2 R n2\n");
    CHECK(read.value().changes == basic_changes<std::string>{});
    CHECK(read->state.observed == saved.observed);
    CHECK(conditions(read) == "###hhxtt");
}

TEST_CASE("what the host said of a node is replaced, and what we said is not") {
    io::state saved =
        first_reading("n1 down\nn2 drain\nn3 resv\nn[4-7] idle\n", "No jobs in the system");
    saved.cluster.set_down(node_id{3}).value();
    saved.cluster.set_cordoned(node_id{4}).value();
    saved.cluster.add_hold({"ours", {node_id{5}}}).value();
    saved.cluster.set_tag(node_id{6}, "taint=ours").value();
    const auto read = again(saved, "n[1-8] idle\n");
    CHECK(conditions(read) == "...xcht.");
    CHECK(read->changes.opened == std::vector{node_id{0}, node_id{1}, node_id{7}});
    CHECK(read->changes.released == names{"reserved"});
    CHECK(conditions(again(saved, "No jobs in the system")) == "xchxchtt");
}

TEST_CASE("an empty source ends the jobs only if no node is busy") {
    const io::state saved = first_reading("n1 alloc\nn[2-8] idle\n", "1 R n1\n");
    CHECK(jobs(again(saved, "n1 alloc\nn[2-8] idle\n", "")) == "1: n1");
    CHECK(jobs(again(saved, "n[1-8] idle\n", "")).empty());
}

TEST_CASE("a site's rule is followed when it changes, but not over a term that was set by hand") {
    const auto rule = [](int cost) {
        return detail::text("job_rules: [{movable: true, cost: ", cost, "}]");
    };
    io::state saved =
        again(first_reading("n[1-8] idle\n", ""), "1 R n1\n2 R n2\n", rule(5)).value().state;
    saved.cluster.set_terms("2", {.movable = false, .cost = 5}).value();
    const auto read = again(saved, "1 R n1\n2 R n2\n", rule(6));
    CHECK(read.value().state.cluster.find_job("1")->terms == job_terms{.movable = true, .cost = 6});
    CHECK(read->state.cluster.find_job("2")->terms == job_terms{.cost = 6});
}

TEST_CASE("a plan under way stays, and is reported when it has gone stale") {
    io::state saved = first_reading("n[1-8] idle\n", "1 R n1\n2 R n[5-7]\n");
    saved.cluster.set_terms("1", {.movable = true}).value();
    take(saved.cluster, saved.plans,
         plan_defrag(saved.cluster, request{.nodes = 4, .slice = 4}).value(), "room")
        .value();
    const auto stale = [&](std::string_view listing,
                           std::string_view more = "No reservations in the system") {
        const auto read = again(saved, listing, more);
        CHECK(read.value().state.plans == saved.plans);
        return read->changes.stale.size();
    };
    CHECK(stale("1 R n1\n2 R n[5-7]\n") == 0);
    CHECK(stale("1 R n1\n2 R n[5-7]\n3 R n8\n") == 1);
    CHECK(stale("1 R n1\n2 R n[5-7]\n",
                "ReservationName=r StartTime=2030-01-01T00:00:00 EndTime=2031-01-01T00:00:00 "
                "Nodes=n8") == 1);
}

TEST_CASE("a node that has moved takes its job along, and a spare yields to a job") {
    io::state saved = first_reading("n[1-8] idle\n", "");
    saved.cluster.commit("1", placement{{.spares = 1}, {node_id{0}}, {node_id{1}}}).value();
    const auto read =
        again(saved, "NodeName=n1 State=ALLOCATED Topology=t:B\n", "1 R n1\n2 R n2\n");
    CHECK(support::outline(read) == "rack node: A/n2 A/n3 A/n4 B/n5 B/n6 B/n7 B/n8 B/n1");
    CHECK(read->state.cluster.find_job("1")->roles[0].spares.empty());
    CHECK(support::request_of(read, "1").spares == 1);
}

TEST_CASE("a site's rules hold for later readings, until others are given") {
    const io::state saved = again(first_reading("n[1-8] idle\n", ""), "1 R n[1-2]\n",
                                  "job_rules: [{movable: true, slice: 2}]")
                                .value()
                                .state;
    const auto read = again(saved, "1 R n[1-2]\n2 R n[3-4]\n");
    CHECK(read.value().changes == basic_changes<std::string>{.started = {"2"}});
    CHECK(read->state.cluster.find_job("2")->terms.movable);
    CHECK_FALSE(again(saved, "1 R n[1-2]\n", "job_rules: []")
                    .value()
                    .state.cluster.find_job("1")
                    ->terms.movable);
}

TEST_CASE("a job that a filter hides keeps what was set here, and is pinned meanwhile") {
    constexpr std::string_view nodes = "n[1-3] alloc\nn[4-8] idle\n";
    io::state saved = first_reading(nodes, "1 R n[1-2]\n2 R n3\n");
    saved.cluster.set_terms("1", {.movable = true, .cost = 9}).value();
    const auto filtered = again(saved, nodes, "2 R n3\n");
    CHECK(conditions(filtered) == "###.....");
    CHECK(support::allowed_to(filtered, "1").empty());
    const auto whole = again(filtered->state, nodes, "1 R n[1-2]\n2 R n3\n");
    CHECK(*whole.value().state.cluster.find_job("1") == *saved.cluster.find_job("1"));

    CHECK(jobs(again(filtered->state, "n3 alloc\nn[1-2,4-8] idle\n", "2 R n3\n")) == "2: n3");
    CHECK(again(saved, nodes, "1 CD n[1-2]\n2 R n3\n").value().changes.ended == names{"1"});
}

}  // namespace
