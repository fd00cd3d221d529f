#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "reading.hpp"
#include "scratch_folder.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;
using support::check_warns;
using support::outline;

/// The text with a cluster UUID for each "$", and another for each "%".
std::string with_uuids(std::string_view pattern) {
    std::string out;
    for (const char each : pattern) {
        const bool is_mark = each == '$' || each == '%';
        out += is_mark ? detail::text("abcdef00-0000-4000-8000-00000000000", each - '#')
                       : std::string{each};
    }
    return out;
}

std::string from_host(std::string_view host, std::string_view output) {
    const std::string prefix = detail::text(host, ": ");
    std::string out = prefix;
    for (const char each : output) out += each == '\n' ? each + prefix : std::string{each};
    return out + '\n';
}

constexpr std::string_view gpu_log = R"(======NVSMI LOG======
Timestamp : Mon Jan  5 10:00:00 2026
GPU 00000008:01:00.0
    Fabric
        State : Completed
        CliqueId : 7
        ClusterUUID : $
        Health
            Bandwidth : Full
    Confidential Compute
        State : Disabled)";

constexpr std::string_view gpu_xml = R"(<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log><gpu id="0">
  <fabric><state>Completed</state>
    <cliqueId>7</cliqueId><clusterUuid>$</clusterUuid></fabric>
</gpu></nvidia_smi_log>)";

TEST_CASE("a host whose fabric is in any trouble takes no work") {
    const auto beside_sound = [](std::string_view output) {
        return support::taints(
            io::parse(with_uuids(from_host("a", "$, 7\n$, 7\n$, 7") + from_host("b", output))));
    };
    CHECK(beside_sound("$, 7, Completed, Success\n$, 7, Completed, Success\n$, 7, Completed, N/A")
              .empty());
    CHECK(beside_sound("$, 7, In Progress, N/A") == "fabric-unhealthy: b");
    CHECK(beside_sound("$, 7, Completed, Some New Fault") == "fabric-unhealthy: b");
    CHECK(beside_sound("$, 7\nUnable to determine the device handle for GPU1: Unknown Error") ==
          "fabric-unhealthy: b");
    CHECK(beside_sound("Fabric\n  Summary : Healthy\n--\nFabric\n  Summary : Unhealthy") ==
          "fabric-unhealthy: b");
    CHECK(beside_sound("00000000-0000-0000-0000-000000000000, 0") == "fabric-unjoined: b");
    CHECK(beside_sound("$, 7\n$, 7") == "silent-gpu: b");
}

TEST_CASE("every form of nvidia-smi gives one identity, from one host or through pdsh") {
    for (const std::string_view form :
         {gpu_log, gpu_xml, std::string_view{"$, 7\n$, 7"},
          std::string_view{"index, fabric.cliqueId, fabric.clusterUuid\n0, 7, $"},
          std::string_view{
              "  ClusterUUID : $\n  CliqueId : 7\n  ClusterUUID : $\n  CliqueId : 7"}}) {
        const std::string output = with_uuids(form);
        const auto alone = io::parse(output, {.host = "a"});
        REQUIRE(outline(alone) == with_uuids("cluster_uuid rack node: $/7/a"));
        CHECK(alone->warnings.empty());
        const std::string both = with_uuids("cluster_uuid rack node: $/7/a1 $/7/a2");
        CHECK(outline(from_host("a1", output) + from_host("a2", output)) == both);
        CHECK(outline("-------\na[1-2] (2)\n-------\n" + output) == both);
    }
}

TEST_CASE("a clique is known by its UUID too, and no UUID joins no nodes") {
    CHECK(outline(with_uuids("a: $, 7\nb: %, 7\nc: $, 8\nd: [N/A], [N/A]\ne: N/A, N/A\n"
                             "f: 00000000-0000-0000-0000-000000000000, 0\n"
                             "g: 00000000-0000-0000-0000-000000000000, 0\n")) ==
          with_uuids("cluster_uuid rack node: $/7/a $/8/c %/7/b ?/?/d ?/?/e ?/?/f ?/?/g"));
}

TEST_CASE("a node whose GPUs disagree, are unhealthy or do not answer is kept and reported") {
    const auto read = io::parse(with_uuids(
        "pdsh@login: c: ssh exited with exit code 255\na: $, 7\na: $, 8\n"
        "b: Fabric\nb:   ClusterUUID : $\nb:   CliqueId : 7\nb:   Route Unhealthy : True\n"));
    REQUIRE(outline(read) == with_uuids("cluster_uuid rack node: ?/?/c ?/?/a $/7/b"));
    check_warns(read, "input:1: 'c': no GPU has answered: 'ssh exited");
    check_warns(
        io::parse(with_uuids("a: GB200, $, 7\nb: [GPU requires reset], [GPU requires reset]")),
        "input:2: 'b': its fabric is unhealthy");
    check_warns(read, "input:2: 'a': its GPUs disagree");
    check_warns(read, "input:4: 'b': its fabric is unhealthy: 'Route Unhealthy: True'");
    CHECK(read->state.cluster.has_tag(node_id{2}, "fabric=unhealthy"));
}

TEST_CASE("damaged output of nvidia-smi is refused") {
    check_invalid(io::parse(with_uuids("a: $, 7\nb: abcdef00-0000, 7")),
                  "input:2: expected a UUID");
    check_invalid(io::parse(with_uuids("a: $, 7\n$, 7")), "input:2: the line names no host");
    check_invalid(io::parse(with_uuids(gpu_xml.substr(0, 150))),
                  "the XML that starts here is cut short");
    std::string deep = "<nvidia_smi_log><fabric>";
    for (int i = 0; i < 1000; ++i) deep += "<a>";
    check_invalid(io::parse(deep), "<fabric> has over 256 tags");
}

TEST_CASE("a folder has a file for each host") {
    const support::scratch_folder folder;
    check_invalid(io::load(folder.path()), "the folder has no files");
    folder.write("b.example.xml", with_uuids(gpu_xml));
    folder.write("a.example", with_uuids(gpu_log));
    CHECK(outline(io::load(folder.path())) ==
          with_uuids("cluster_uuid rack node: $/7/a.example $/7/b.example"));
}

}  // namespace
