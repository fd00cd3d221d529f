#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/trace.hpp>

namespace {

using traced_jobs = std::vector<rackfit::sim::job>;

traced_jobs jobs_in(std::string_view text) {
    return rackfit::io::parse_trace(text).value().jobs;
}

std::string trace_fault(std::string_view text) {
    return rackfit::io::parse_trace(text).error().message();
}

}  // namespace

TEST_CASE("a table of jobs is read by its column names, in GPUs or nodes") {
    CHECK(jobs_in("job_id,arrival_s,service_sec,gpu_count\nb,70.0,1.5E+02,9\na,5,0.2,1\n") ==
          traced_jobs{{"b", 70, 150, 3}, {"a", 5, 1, 1}});
    CHECK(
        jobs_in("Name;Nodes;Slice;Hours;Estimate;Movable;Priority\nx;32;16;0,5;2:00:00;no;-2\n") ==
        traced_jobs{{"x", 0, 1800, 32, 16, 7200, false, -2}});
    CHECK(jobs_in("gpus,start,end\n4,1970-01-02 01:00+01:00,1970-01-02T00:01:00.5Z\n") ==
          traced_jobs{{"row1", 86'400, 60, 1}});
}

TEST_CASE("a histogram gives a job for each count, and no arrivals") {
    const auto trace = rackfit::io::parse_trace("gpus,dur_min,count\n8,2,3\n0,2,5\n").value();
    CHECK(trace.jobs == traced_jobs(3, {"row1", 0, 120, 2}));
    CHECK(trace.skipped == 5);
    CHECK_FALSE(trace.has_arrivals);
}

TEST_CASE("sacct's bars end a cell whatever quotes a name has") {
    CHECK(jobs_in("JobIDRaw|JobName|Elapsed|AllocNodes|SegmentSize\n1|\"a|01:00|1.50K|16\n1.0|s|01:"
                  "00|1|\n2|b\"|01:00|2|0\n") ==
          traced_jobs{{"1", 0, 60, 1536, 16}, {"2", 0, 60, 2}});
}

TEST_CASE("faults at a spreadsheet's day numbers are refused") {
    support::check_invalid(rackfit::io::parse_faults("node,start,end\na,46037.5,46038\n"),
                           "day numbers");
    CHECK(rackfit::io::parse_faults("node,start_s,end_s\na,46037.5,46038\n"));
}

TEST_CASE("sacct is read with or without its ruler, less steps and jobs that never ran") {
    const traced_jobs expected{{"7", 60, 90'061, 2048, {}, 600}, {"9_1", 120, 61, 2}};
    traced_jobs with_starts = expected;
    with_starts[0].recorded_wait = 60;
    with_starts[1].recorded_wait = 0;
    CHECK(jobs_in("JobID|Submit|Start|Elapsed|NNodes|Timelimit\n"
                  "7|1970-01-01T00:01:00|1970-01-01T00:02:00|1-01:01:01|2K|00:10:00\n"
                  "7.batch|1970-01-01T00:02:00|1970-01-01T00:02:00|1-01:01:01|1|\n"
                  "8|1970-01-01T00:01:00|Unknown|00:00:00|1|00:10:00\n"
                  "9_1|1970-01-01T00:02:00|1970-01-01T00:02:00|01:01|2|UNLIMITED\n") ==
          with_starts);
    CHECK(jobs_in("JobID     JobName              Submit    Elapsed NNodes  Timelimit \n"
                  "-------- -------- ------------------- ---------- ------ ---------- \n"
                  "7          my job 1970-01-01T00:01:00 1-01:01:01     2K   00:10:00 \n"
                  "7.0               1970-01-01T00:01:00   00:01:01      1            \n"
                  "9_1             x 1970-01-01T00:02:00   00:01:01      2 Partition+ \n") ==
          expected);
}

TEST_CASE("the Standard Workload Format counts processors") {
    const auto trace = rackfit::io::parse_trace(
                           "; MaxNodes: 10\n; MaxProcs: 40\n"
                           "1 50 3 100 9 -1 -1 9 200 -1 1 -1 -1 -1 -1 -1 -1 -1\n"
                           "2 60 3  -1 4 -1 -1 4 200 -1 5 -1 -1 -1 -1 -1 -1 -1\n"
                           "3 70 3  10 -1 -1 -1 8 -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n")
                           .value();
    CHECK(trace.jobs ==
          traced_jobs{{"1", 50, 100, 3, {}, 200, {}, 0, 3}, {"3", 70, 10, 2, {}, {}, {}, 0, 3}});
    CHECK(trace.skipped == 1);
}

TEST_CASE("a fault in a trace names its line and its cause") {
    CHECK(trace_fault("nodes,duration\n1,5\n2,soon\n") ==
          "input:3: column 'duration': 'soon' is not a number");
    CHECK(trace_fault("nodes,submit\n1,5\n") == "input:1: there is no column 'duration'");
    CHECK(trace_fault("nodes,slice,duration\n5,2,1\n") ==
          "input:2: slice: must divide its 5 nodes");
    CHECK(trace_fault("nodes,duration,submit\n1,1,01/02/2024\n").ends_with("2024-01-31 23:59:00"));
    CHECK(trace_fault("nodes,duration,submit\n1,1,2023-02-29\n").ends_with("2024-01-31 23:59:00"));
    CHECK(trace_fault("nodes,duration,submit\n1,1,45365.4\n").ends_with("if they are seconds"));
    CHECK(jobs_in("nodes,duration,arrival_s\n1,1,45365.4\n").size() == 1);
    CHECK_FALSE(rackfit::io::parse_faults("node,start,end\na,1,2\nTotal,1,2\n"));
    CHECK(trace_fault("nodes,start,end\n1,9,5\n") == "input:2: the job ends before it starts");
    CHECK(trace_fault("1 2 3 4 5 6 7 8 9 10 11\n") == "input:1: a job must have 18 numbers");
}

TEST_CASE("faults are read from events or intervals") {
    using rackfit::node_id;
    using faults = std::vector<rackfit::sim::fault>;
    const auto log = rackfit::io::parse_faults(R"([
        {"node_id": "a", "event_time": 2, "event_type": "fault_end"},
        {"node_id": "b", "event_time": 0.5, "event_type": "fault_start", "fault_type": {}},
        {"node_id": "a", "event_time": 1, "event_type": "fault_start"}])")
                         .value();
    CHECK(log.servers == std::vector<std::string>{"a", "b"});
    CHECK(log.faults == faults{{node_id{1}, 43'200}, {node_id{0}, 86'400, 172'800}});
    CHECK(rackfit::io::parse_faults("node,start,end\na,2024-01-01,2024-01-02\nb,2024-01-03,\n")
              ->faults == faults{{node_id{0}, 0, 86'400}, {node_id{1}, 172'800}});
    CHECK(rackfit::io::parse_faults("[\n{\"event_time\": -1}]")
              .error()
              .message()
              .starts_with("input:2"));
}
