#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>
#include <rackfit/io/write_placement.hpp>
#include <rackfit/io/write_topology.hpp>

#include "reading.hpp"
#include "support/random_tree.hpp"

namespace {

using namespace rackfit;
using io::slurm_form;

topology topology_of(std::string_view text) {
    return io::parse(text).value().state.cluster.topology();
}

/// The sets of nodes that are domains, whatever their level, the whole cluster included.
std::set<std::set<std::string>> groups_of(const topology& named) {
    std::set<std::set<std::string>> groups;
    for (const domain_id domain : named.tree().domains()) {
        std::set<std::string> names;
        for (const node_id node : named.tree().nodes(domain)) names.insert(named.label(node));
        if (!names.empty()) groups.insert(names);
    }
    return groups;
}

std::vector<std::vector<std::string>> racks_of(const topology& named) {
    std::vector<std::vector<std::string>> racks;
    for (const domain_id rack : named.tree().domains(named.tree().slice_level())) {
        if (named.tree().nodes(rack).empty()) continue;
        racks.emplace_back();
        for (const node_id node : named.tree().nodes(rack))
            racks.back().push_back(named.label(node));
    }
    return racks;
}

TEST_CASE("switches have one root, unless they are separate fabrics, and names that Slurm takes") {
    const std::string wide(70, 'x');
    const std::string conf =
        io::to_topology_conf(topology_of("node,pod,rack\na," + wide + "1,r\nb," + wide + "2,r\n"),
                             slurm_form::tree)
            .value();
    for (const std::string_view line : io::detail::words(conf, "\n"))
        CHECK(line.find(' ') <= 64 + std::string_view{"SwitchName="}.size());
    CHECK_FALSE(topology_of(conf).tree().hierarchy().disconnected);

    constexpr std::string_view apart = "SwitchName=s Nodes=a\nSwitchName=t Nodes=b\n";
    CHECK(io::parse(to_text(io::parse(apart)->state).value())
              ->state.cluster.tree()
              .hierarchy()
              .disconnected);
    CHECK(io::to_topology_conf(topology_of(apart)).value() == apart);
    CHECK(io::to_topology_conf(topology_of(apart), slurm_form::block).status() == status::invalid);
}

TEST_CASE("the base blocks may lie below the NVLink domain") {
    constexpr std::string_view conf = "BlockName=A Nodes=a\nBlockName=B Nodes=b\nBlockSizes=1,2\n";
    const topology named =
        io::parse(conf, {}, {.nvlink_level = "block"}).value().state.cluster.topology();
    CHECK(io::to_topology_conf(named).value() == "BlockName=b0 Nodes=a,b\nBlockSizes=2\n");
    CHECK(io::to_topology_conf(named, slurm_form::block, "rack").value() == conf);
}

TEST_CASE("any tree, written in any of Slurm's forms, reads back with the same domains") {
    support::dice roll{7};
    for (int round = 0; round < 40; ++round) {
        const topology named = support::random_tree(roll, roll.between(2, 5), roll.between(1, 30));
        for (const slurm_form form : {slurm_form::automatic, slurm_form::block, slurm_form::tree}) {
            const std::string conf = io::to_topology_conf(named, form).value();
            INFO(conf);
            const auto read = io::parse(conf).value();
            const topology& again = read.state.cluster.topology();
            CHECK(read.warnings.empty());
            CHECK(groups_of(again) == groups_of(named));
            CHECK(racks_of(again) == racks_of(named));
            CHECK(to_text(io::parse(io::to_topology_yaml(named, form).value())->state).value() ==
                  to_text(read.state).value());
        }
    }
}

TEST_CASE("a topology.conf is written as it was read, empty blocks and ragged branches included") {
    for (const std::string conf :
         {"BlockName=A Nodes=a[1-2]\nBlockName=B\nBlockName=C Nodes=c[1-2]\nBlockSizes=2,4,8\n",
          "SwitchName=A Nodes=a\nSwitchName=S Switches=A\nSwitchName=B Nodes=b\n"
          "SwitchName=T Switches=S,B\nSwitchName=C Nodes=c\n"}) {
        CHECK(io::to_topology_conf(topology_of(conf)).value() == conf);
    }
}

TEST_CASE("blocks are padded to Slurm's alignment, and get names that it can read") {
    const topology named = topology_of("node,block,rack\na,e,r\nb,w,r\nc,w,rack #2\n");
    CHECK(io::to_topology_conf(named, slurm_form::block).value() ==
          "BlockName=e-r Nodes=a\nBlockName=padding\nBlockName=w-r Nodes=b\n"
          "BlockName=rack__2 Nodes=c\nBlockSizes=1,2\n");
    support::check_invalid(io::to_topology_conf(topology_of("node,rack\na#b,r\n")),
                           "'a#b' is not a host's name");
}

TEST_CASE("a user's text stays text in YAML and Graphviz") {
    CHECK(support::outline(
              io::to_topology_yaml(topology_of("BlockName=null Nodes=*a\nBlockSizes=1")).value()) ==
          "rack node: null/*a");
    const std::string graph = io::to_graphviz(topology_of("node,rack\na[1-2],x\"\\N&\nb,\n"));
    CHECK(graph.find(R"(d1 [label="rack x\"\\N&amp;\na[1-2]"];)") != std::string::npos);
    CHECK(graph.find("style=dashed];\n  d0 -- d2;") != std::string::npos);
}

TEST_CASE("a placement is written in rank order for each launcher") {
    const topology named = topology_of("BlockName=A Nodes=n[1-2]\nBlockName=B Nodes=n[3-4]");
    const std::vector ranks{node_id{2}, node_id{3}, node_id{0}};
    CHECK(io::to_hostlist(named, ranks).value() == "n[3-4,1]");
    CHECK(io::to_host_file(named, ranks).value() == "n3\nn4\nn1\n");
    const auto files = io::to_imex_files(named, ranks).value();
    REQUIRE(files.size() == 2);
    CHECK(files[0].name + ":" + files[0].content == "B:n3\nn4\n");
    CHECK(files[1].name + ":" + files[1].content == "A:n1\n");

    const std::string affinity = io::to_node_affinity(named, ranks).value();
    const auto terms =
        io::detail::yaml_reader{affinity}
            .next()
            .value()["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
                    ["nodeSelectorTerms"];
    REQUIRE(terms.size() == 3);
    CHECK(terms[2].dump() ==
          R"({"matchFields":[{"key":"metadata.name","operator":"In","values":["n1"]}]})");
    support::check_invalid(io::to_host_file(named, std::vector{node_id{0}, no_node}),
                           "rank 1 is vacant");
}

}  // namespace
