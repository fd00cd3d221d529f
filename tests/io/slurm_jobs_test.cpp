// What Slurm's jobs take of their nodes, their rules, and their queue.

#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>
#include <rackfit/place/place.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using support::allowed_to;
using support::jobs;
using support::request_of;

support::read_result with_jobs(std::string_view listing,
                               std::string_view more = "# none\nNo reservations in the system") {
    return io::reader{}
        .parse("BlockName=A Nodes=n[1-4]\nBlockName=B Nodes=n[5-8]\nBlockSizes=4,8\n")
        .parse(
            "NODELIST|STATE|PARTITION|GRES|CPUS|ACTIVE_FEATURES\nn[1-2]|idle|batch*|gpu:4|8|a,b\n"
            "n[3-4]|idle|batch*|gpu:4|8|a,c\nn[5-6]|idle|batch*|gpu:4|8|b,c\nn[7-8]|idle|"
            "interactive|gpu:4|8|c\n")
        .parse(listing, {"jobs"})
        .parse(more, {"more"})
        .finish();
}

std::string job(std::string_view id, std::string_view nodes, std::string_view more) {
    return detail::text("JobId=", id,
                        " JobName=j UserId=ann(1) GroupId=g(1) JobState=RUNNING NodeList=", nodes,
                        " ", more, "\n");
}

std::uint32_t gpus_left(const support::read_result& read, std::uint32_t node) {
    return read.value().state.cluster.room(node_id{node}).gpu_total() / whole_gpu;
}

TEST_CASE("jobs that share a node are all there, each with its GPUs") {
    const auto read = with_jobs(job("1", "n1", "AllocTRES=cpu=2,gres/gpu=1") +
                                job("2", "n[1-2]", "AllocTRES=cpu=2 TresPerNode=gres/gpu:2") +
                                job("3", "n3", "AllocTRES=cpu=2,gres/gpu=4") +
                                job("4", "n4", "Exclusive=NODE AllocTRES=cpu=1"));
    CHECK(jobs(read) == "1: n1; 2: n1 n2; 3: n3; 4: n4");
    CHECK(request_of(read, "1").portion == portion{.gpus = 1, .cpu = 2000});
    CHECK(request_of(read, "2").ranks_per_node == 1U);
    CHECK(gpus_left(read, 0) == 1);
    CHECK_FALSE(request_of(read, "3").portion);
    CHECK_FALSE(request_of(read, "4").portion);
}

TEST_CASE("nothing is left of a node whose tenants are not all accounted for") {
    const auto unknown = with_jobs("1 R n1\n2 R n[1-2]\n");
    CHECK(jobs(unknown).starts_with("1: n1; 2: n1 n2"));
    CHECK(gpus_left(unknown, 0) + gpus_left(unknown, 1) == 0);
    CHECK(allowed_to(unknown, "1").empty());

    const auto hidden = with_jobs(job("1", "n1", "AllocTRES=gres/gpu=1"),
                                  "NodeName=n1 State=MIXED Partitions=batch AllocTRES=gres/gpu=3");
    CHECK(jobs(hidden) == "1: n1; allocated: n1");
    CHECK(gpus_left(hidden, 0) == 1);
}

TEST_CASE("a job keeps to its partition and its features, and off the nodes that it excludes") {
    const auto allowed = [](std::string_view rules) {
        return allowed_to(with_jobs(job("1", "n1", rules)), "1");
    };
    CHECK(allowed("Partition=batch ExcNodeList=n[3-4],gone") == "n1 n2 n5 n6");
    CHECK(allowed("Partition=interacti") == "n7 n8");
    CHECK(allowed("Features=a&b") == "n1 n2");
    CHECK(allowed("Features=(a|b)&(b|c)&c") == "n3 n4 n5 n6");
    CHECK(allowed("Features=(a&b)|(b&c)") == "n1 n2 n5 n6");
    for (const std::string_view rule :
         {"Features=[a|b]", "Features=a*2", "Features=a&b|c", "ReqNodeList=n1", "Contiguous=1",
          "Reservation=r", "Partition=hidden"}) {
        CAPTURE(rule);
        CHECK(allowed(rule).empty());
    }
}

TEST_CASE("under blocks, a job without segments keeps to the fewest") {
    const auto read = with_jobs("1 R n[1-3]\n");
    CHECK(request_of(read, "1") == request{.nodes = 3, .slice = 3});
    CHECK(request_of(with_jobs("1 R n[1-6]\n"), "1") ==
          request{.nodes = 6, .within = "block", .at_most = {{"rack", 2}}});
    CHECK(request_of(with_jobs("1 R n[4-5]\n"), "1") ==
          request{.nodes = 2, .at_most = {{"rack", 2}}});
    const auto switches =
        io::reader{}.parse("SwitchName=s Nodes=n[1-4]").parse("1 R n[1-3]\n").finish();
    CHECK(request_of(switches, "1") == request{.nodes = 3});
}

TEST_CASE("a job's name or comment is never taken for its fields") {
    for (const std::string_view listing :
         {"JobId=1 JobName=x NodeList=n8 JobState=PENDING\n UserId=a(1)\n JobState=RUNNING\n "
          "NodeList=n[4-5]\n Comment=a SegmentSize=2\n SegmentSize=1\n",
          "JobId=1 JobName=x NodeList=n8 UserId=b UserId=a(1) GroupId=g(1) JobState=RUNNING "
          "NodeList=n[4-5] Comment=a SegmentSize=2 Features=z "
          "StdOut=/o SegmentSize=1\n"}) {
        const auto read = with_jobs(listing);
        CHECK(jobs(read) == "1: n4 n5");
        CHECK(request_of(read, "1") == request{.nodes = 2});
        CHECK(read->state.cluster.find_job("1")->terms.owner == "a");
    }
    support::check_invalid(with_jobs(job("1", "n1", "Comment=a UserId=b(2) GroupId=c(2)")),
                           "jobs:1: the job's name or comment cannot be told");
}

TEST_CASE("the queue is in order of priority, and its jobs can be placed") {
    const auto read = with_jobs(
        "JOBID|STATE|PRIORITY|NODES|PARTITION|TRES_PER_NODE|NODELIST(REASON)\n1|PENDING|4294901750|"
        "2|batch|gres/gpu:4|(Priority)\n"
        "2|PENDING|4294901751|1|interactive|gres/gpu:1|(Resources)\n3|COMPLETI|9|1|batch|N/A|n1\n");
    const auto& queue = read.value().state.queue;
    REQUIRE(queue.size() == 2);
    CHECK(queue[0].id == "2");
    CHECK(queue[0].reason == "Resources");
    CHECK(queue[0].terms.priority == queue[1].terms.priority + 1);
    CHECK(place(read->state.cluster, queue[0].wanted.roles[0])->nodes[0] == node_id{6});
    CHECK(queue[1].wanted.roles[0] ==
          request{.nodes = 2, .slice = 2, .selector = {{"partition=batch"}}});
    CHECK(io::parse(to_text(read->state).value())->state.queue == queue);
}

TEST_CASE("the first of a site's rules that matches gives a job its terms") {
    constexpr std::string_view rules =
        "job_rules:\n- {qos: high}\n- {partition: [other, 'ba*'], user: ann, movable: yes, slice: "
        "2, cost: 7, restart: '5:00'}\n";
    const auto read = with_jobs(job("1", "n[1-4]", "Partition=batch QOS=low") +
                                    job("2", "n5", "Partition=batch QOS=high") +
                                    job("3", "n6", "Partition=batch QOS=low Contiguous=1"),
                                rules);
    const auto& cluster = read.value().state.cluster;
    CHECK(cluster.find_job("1")->terms ==
          job_terms{.movable = true, .cost = 7, .restart = 300, .owner = "ann"});
    CHECK(request_of(read, "1").slice == 2);
    CHECK(request_of(read, "1").within == "rack");
    CHECK_FALSE(cluster.find_job("2")->terms.movable);
    CHECK_FALSE(cluster.find_job("3")->terms.movable);
    support::check_invalid(with_jobs("1 R n1", "job_rules:\n- partiton: batch\n  movable: true\n"),
                           "more:2: job_rules[0].partiton: no such key");
    support::check_invalid(with_jobs("1 R n1", "job_rules:\n- partition:\n  movable: true\n"),
                           "it has no value");
}

}  // namespace
