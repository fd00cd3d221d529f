#include <cstdint>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;
using support::check_warns;
using support::conditions;
using support::jobs;

constexpr std::string_view eight_nodes =
    "BlockName=A Nodes=n[1-4]\nBlockName=B Nodes=n[5-8]\nBlockSizes=4,8\n";

support::read_result on_eight_nodes(std::string_view output) {
    return io::reader{}.parse(output, {"out"}).parse(eight_nodes).finish();
}

TEST_CASE("every form of sinfo and scontrol gives the same conditions") {
    for (const std::string_view output : {
             "n[1-2] allocated\nn3 drained\nn4 idle*\nn5 reserved\nn[6-8] idle~\n",
             "STATE RESERVATION NODELIST\nmixed n[1-2]\nmaint work n3\ndown n4\nreserved demo n5\n",
             "alloc|n[1-2]\nDRAIN|n3\ndown|n4\nresv|n5\nplnd|n[6-8]\n",
             "gpu* up 1-00:00:00 2 mix- n[1-2]\ngpu* down infinite 1 idle$ n3\n"
             "gpu* up infinite 1 fail n4\ngpu* up infinite 1 resv n5\nspare up infinite 0 n/a\n",
             "Mon Jan 05 10:00:00 2026\nNODELIST NODES REASON STATE\nn[1-2] 2 none mixed\n"
             "n3 1 a bad fan drained\nn4 1 Not responding down*\nn5 1 none reserved\n",
             "$ scontrol show nodes\n"
             "NodeName=n1 State=MIXED+NEW_FLAG\nNodeName=n2\n   State=ALLOCATED\n\n"
             "NodeName=n3 State=IDLE+DRAIN Reason=State=DOWN\nNodeName=n4 "
             "State=IDLE+NOT_RESPONDING\n"
             "NodeName=n5 State=IDLE+RESERVED\n",
             R"({"sinfo": [{"node": {"state": ["MIXED"]}, "nodes": {"nodes": ["n1", "n2"]}}],
                 "nodes": [{"name": "n3", "state": "idle", "state_flags": ["DRAIN"]},
                           {"name": "n4", "state": ["DOWN"]},
                           {"name": "n5", "state": ["IDLE", "RESERVED"]}]})",
         }) {
        const auto read = on_eight_nodes(output);
        CHECK(conditions(read).starts_with("##cxh"));
        CHECK(jobs(read) == "allocated: n1 n2");
    }
}

TEST_CASE("every form of sinfo and scontrol that has features gives them as tags") {
    for (const std::string_view output : {
             "NODELIST AVAIL_FEATURES STATE RESERVATION\nn1 gb300,ib idle (null)\n"
             "n2 (null) idle (null)\n",
             "NODELIST|STATE|AVAIL_FEATURES|ACTIVE_FEATURES\nn1|idle|gb300,ib,mig|gb300,ib\n",
             "NODELIST STATE REASON ACTIVE_FEATURES\nn1 idle none gb300,ib\n"
             "n2 drain bad disk (ecc)  (null)\n",

             "NodeName=n1 State=IDLE ActiveFeatures=gb300,ib\n",
             R"({"sinfo": [{"node": {"state": ["IDLE"]}, "nodes": {"nodes": ["n1"]},
                            "features": {"total": "gb300,ib,mig", "active": "gb300,ib"}}]})",
         }) {
        CAPTURE(output);
        const auto state = on_eight_nodes(output).value().state.cluster;
        CHECK(state.tags("feature=") == std::vector<std::string>{"feature=gb300", "feature=ib"});
        CHECK(state.nodes_tagged("feature=ib") == std::vector{node_id{0}});
    }
    const auto cut_short = on_eight_nodes("NODELIST STATE AVAIL_FE\nn1 idle gb300,nv\n");
    CHECK(cut_short.value().state.cluster.tags("feature=").empty());
}

TEST_CASE("every form of squeue gives the running jobs alone") {
    for (const std::string_view output : {
             "7 RUNNING n[1-2]\n9_[1-4] PENDING\n8_1 R n5\n",
             "7|server|RUNNING|2|None|n[1-2]\n9|running|PENDING|4|Priority|\n8_1|y|SUSPENDED|1|"
             "None|n5\n",
             " JOBID NAME USER ST TIME NODES NODELIST(REASON)\n 7 big model ann R 1:00 2 n[1-2]\n"
             " 9 x bo PD 0:00 4 (ReqNodeNotAvail, Reserved)\n 8_1 y bo R 0:10 1 n5\n",
         }) {
        CHECK(jobs(on_eight_nodes(output)) == "7: n1 n2; 8_1: n5");
    }
    check_warns(io::reader{}.parse(eight_nodes).parse("", {"out"}).finish(), "out: it is empty");
    CHECK(jobs(on_eight_nodes("JOBID STATE NODELIST\n")).empty());
}

TEST_CASE("a running job keeps its segments, its owner and its time limit") {
    const request expected{.nodes = 4,
                           .slice = 2,
                           .spread = true,
                           .duration = 93'600,
                           .within = "block",
                           .exclusive = "rack"};
    for (const std::string_view output : {
             "JobId=7 JobName=a b UserId=ann(5) JobState=RUNNING\n   TimeLimit=1-02:00:00\n"
             "   ReqNodeList=(null) NodeList=n[1,5,2,6] Exclusive=TOPO\n"
             "   SegmentSize=2 SpreadSegments=Yes ConsolidateSegments=Yes\n",
             R"({"jobs": [{"job_id": 7, "job_state": ["RUNNING"], "nodes": "n[1-2,5-6]",
                 "user_name": "ann", "segment_size": 2, "shared": ["topo"],
                 "flags": ["SPREAD_SEGMENTS", "CONSOLIDATE_SEGMENTS"],
                 "time_limit": {"set": true, "infinite": false, "number": 1560}}]})",
         }) {
        const auto read = on_eight_nodes(output);
        REQUIRE(jobs(read) == "7: n1 n2 n5 n6");
        CHECK(read->state.cluster.find_job("7")->roles[0].request == expected);
        CHECK(read->state.cluster.find_job("7")->terms.owner == "ann");
        CHECK(conditions(read) == "##hh##hh");
    }
}

TEST_CASE("one text may hold the topology, the nodes and the jobs") {
    const auto read =
        io::parse("NodeName=n3 State=MIXED Partitions=a,b\n" + std::string{eight_nodes} +
                  "JobId=1 JobState=RUNNING NodeList=n1\n");
    CHECK(jobs(read) == "1: n1; allocated: n3");
    CHECK(read->state.cluster.has_tag(node_id{2}, "partition=b"));
}

TEST_CASE("nodes and jobs that do not fit the topology are reported") {
    const auto read = on_eight_nodes("1 R n1\n2 R n[1-2]\n3 R n3,login\n");
    CHECK(jobs(read) == "1: n1; 2: n1 n2; 3: n3");
    check_warns(read, "the topology lacks these nodes, which are left out: 'login'");
    CHECK(support::request_of(read, "3").selector.unsupported ==
          "the topology lacks some of its nodes");
}

TEST_CASE("without a topology, Slurm's nodes share a rack only if they say so") {
    CHECK(support::outline("a idle\nb idle\na idle\n") == "rack node: ?/a ?/b");
    CHECK(support::outline("NodeName=a State=IDLE Topology=t:S:L\nNodeName=b State=IDLE") ==
          "tier1 rack node: S/L/a ?/?/b");
    check_invalid(io::parse("1 R a\n"), "it lists no nodes: read it together with a topology");
}

TEST_CASE("output that cannot be trusted is refused at its line") {
    check_invalid(on_eight_nodes("n1 idle\nn2 sleepy\n"), "out:2: there is no state");
    check_invalid(on_eight_nodes("NODELIST NODES STATE\nn1,n2 3 idle\n"),
                  "out:2: the row counts 3");
    check_invalid(on_eight_nodes("JOBID NAME ST\n"), "out:1: there is no column NODELIST");
    check_invalid(on_eight_nodes("1 RUNNING 4\n"), "out:1: the row has no list of nodes");
    check_invalid(on_eight_nodes("{\"jobs\": [],\n\"errors\": [{\"error\": \"timed out\"}]}"),
                  "out:2: errors[0]: Slurm reports an error: 'timed out'");
    check_invalid(on_eight_nodes(eight_nodes), "out has given the topology already");
    check_invalid(io::basic_reader<std::uint64_t>{}.parse(eight_nodes).parse("8_1 R n1").finish(),
                  "input:1: '8_1' is not a job number");
}

TEST_CASE("a node takes work only if Slurm shows that it can") {
    const auto taints = [](std::string_view output) {
        return support::taints(on_eight_nodes(output));
    };
    CHECK(taints("n[1-6] idle\n") == "unlisted: n7 n8");
    CHECK(taints("a* up infinite 7 idle n[1-7]\nb drain infinite 2 idle n[7-8]\n") ==
          "partition-not-up: n8");
    CHECK(taints("PartitionName=a\n Nodes=n[1-7]\n State=UP\nPartitionName=b Nodes=n[7-8] "
                 "State=INACTIVE\n") == "partition-not-up: n8");
    CHECK(
        taints("NODELIST STATE GRES\nn[1-6] idle gpu:4(S:0,1)\nn7 idle gpu:3\nn8 idle (null)\n") ==
        "lost-gpu: n7; no-accelerator: n8");

    CHECK(conditions(on_eight_nodes("n1 1 cloud alloc\nn2 1 maint idle\nn3 cloud down\n"))
              .starts_with("#.x"));
    CHECK(conditions(on_eight_nodes("NodeName=n1 State=IDLE+NOT_RESPONDING+POWERING_UP\n"))
              .starts_with("."));
}

TEST_CASE("reservations are holds, and maintenance comes before the others") {
    const auto read = on_eight_nodes(R"({"reservations": [
        {"name": "team", "node_list": "n[1-2]", "start_time": {"set": true, "number": 100}, "end_time": 400},
        {"name": "fw", "node_list": "n2", "start_time": 200, "end_time": 300, "flags": ["MAINT"]}],
        "jobs": [{"job_id": 1, "job_state": "RUNNING", "nodes": "n1", "resv_name": "team"}]})");
    CHECK(read.value().state.cluster.holds() ==
          std::vector<hold>{{"fw", {node_id{1}}, {200, 300}},
                            {"team", {node_id{0}}, {100, 400}},
                            {"team (2)", {node_id{1}}, {100, 200}},
                            {"team (3)", {node_id{1}}, {300, 400}}});
    CHECK(support::request_of(read, "1").hold == "team");
    CHECK(support::allowed_to(read, "1") == "n1 n2");
    check_invalid(on_eight_nodes("ReservationName=r StartTime=Tomorr EndTime=10:00\n Nodes=n1\n"),
                  "out:1: 'starttime' is not a time");
}

TEST_CASE("where a node says that it lies wins over the file, whose blocks may be empty") {
    constexpr std::string_view nodes =
        "NodeName=a State=IDLE Topology=ib:s:l,nvl:B\nNodeName=b State=IDLE "
        "Topology=ib:s:l,nvl:A\n";
    const auto on = [&](std::string_view file, io::read_options options = {}) {
        return support::outline(io::reader{std::move(options)}.parse(file).parse(nodes).finish());
    };
    CHECK(on("BlockName=A Nodes=a\nBlockName=B Nodes=b\nBlockSizes=1\n") == "rack node: A/b B/a");
    CHECK(on("BlockName=A\nBlockName=B\nBlockSizes=1\n") == "rack node: A/b B/a");
    CHECK(on("SwitchName=s Switches=k\nSwitchName=k Nodes=a,c\n", {.topology = "ib"}) ==
          "tier1 rack node: s/k/c s/l/a s/l/b");
    check_invalid(io::parse("BlockName=A\nBlockSizes=1\n"), "no line has any nodes");
    check_invalid(io::parse("NodeName=a State=IDLE Topology=t:ring0:3\n"), "is in a ring");
}

TEST_CASE("Slurm's segments become slices at the level that holds them") {
    const auto read = io::parse(
        "BlockName=A Nodes=a[1-4]\nBlockName=B Nodes=b[1-4]\nBlockName=C "
        "Nodes=c[1-4]\nBlockSizes=4,8");
    const auto mapped = [&](const io::slurm_request& asked) {
        return io::to_request(read->state.cluster.tree(), asked);
    };
    CHECK(*mapped({8, 2}) == request{.nodes = 8, .slice = 2});
    CHECK(*mapped({12, 6}) == request{.nodes = 12, .slice = 6, .slice_level = "block"});
    CHECK(*mapped({3, 4, true, true}) == request{.nodes = 3, .slice = 3});
    CHECK(*mapped({10, 10}) == request{.nodes = 10});
    CHECK(mapped({4, 2, false, true})->within == "rack");
    CHECK(mapped({4, 2, true, true})->within == "block");
    CHECK(mapped({6, 2, true, true})->within.empty());
    check_invalid(mapped({7, 2}), "nodes: 7 is not a multiple of the segment, 2");
    check_invalid(mapped({7, 0}), "segment: must be at least 1");
    check_invalid(mapped({.spread_segments = true}), "segment: it is needed");
}

}  // namespace
