#include <sstream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "reading.hpp"
#include "scratch_folder.hpp"
#include "support/status.hpp"

namespace {

using namespace rackfit;
using support::as_utf16;
using support::check_invalid;
using support::check_warns;
using support::outline;

constexpr std::string_view two_racks =
    "BlockName=A Nodes=a[1-2]\nBlockName=B Nodes=b\nBlockSizes=2\n";

TEST_CASE("block sizes become levels of aligned racks, in which an empty rack keeps its place") {
    const std::string racks = "BlockName=A Nodes=a\nBlockName=B\nBlockName=C Nodes=c\n";
    CHECK(outline(racks + "BlockSizes=1") == "rack node: A/a C/c");
    CHECK(outline(racks + "BlockSizes=9,18") == "block rack node: b0/A/a b1/C/c");
    CHECK(outline(racks + "BlockSizes=9,144,18,36") ==
          "block block18 rack node: b0/b0/A/a b0/b1/C/c");
    CHECK(outline(racks) == "block block2 rack node: b0/b0/A/a b0/b1/C/c");
}

TEST_CASE("a topology.conf as people type and save it reads like a clean one") {
    const std::string clean = outline(two_racks);
    CHECK(clean == "rack node: A/a1 A/a2 B/b");
    CHECK(outline("# caf\xE9\n\n blocksizes = 2 # racks\n\tBLOCKNAME=A nodes=\"a1 a2\"\n"
                  "BlockName=B \\ # more\n  Nodes=b") == clean);
    CHECK(outline("\xEF\xBB\xBF" + std::string{two_racks}) == clean);
    CHECK(outline("BlockName=A Nodes=a[1-2]\r\nBlockName=B Nodes=b\rBlockSizes=2\r\n") == clean);
    CHECK(outline(as_utf16(two_racks)) == clean);
    check_invalid(io::parse(as_utf16(two_racks).substr(2)), "line 1 has a zero byte");
    check_invalid(io::parse("#\n\x1B[1mBlockName=A"), "input:2: this is no format");
    CHECK(outline("BlockName=A\u00A0Nodes=\u201Ca1 a2\u201D\u00A0\n"
                  "\uFEFFBlockName=B Nodes=b\u200B\nBlockSizes=2") == clean);
    std::istringstream stream{std::string{two_racks}};
    CHECK(outline(io::load(stream)) == clean);
}

TEST_CASE("a node under two racks stays in the first, with a warning") {
    const auto read = io::parse("BlockName=A Nodes=a\nBlockName=B Nodes=a,b\nBlockSizes=1", {"t"});
    CHECK(outline(read) == "rack node: A/a B/b");
    CHECK(read->warnings ==
          std::vector<std::string>{"t:2: node 'a' is in 'A' already, and stays there"});
}

TEST_CASE("a fault in a topology.conf has the file, the line and the cause") {
    const auto check_line = [](const std::string& line, const std::string& cause) {
        check_invalid(io::parse(std::string{two_racks} + line, {"t"}), "t:4: " + cause);
    };
    check_invalid(io::parse("BlokName=Z Nodes=z\n" + std::string{two_racks}),
                  "input:1: a line must");
    check_line("BlockName=A", "block 'A' is named twice");
    check_line("BlockName= Nodes=c", "BlockName needs a name and then a blank, not 'Nodes=c'");
    check_line("BlockName=C,Nodes=c", "BlockName needs a name and then a blank");
    check_line("BlockName=C Nodes=c[1", "hostlist: ");
    check_line("BlockName=C Nodes=c d", "expected Key=value, not 'd'");
    check_line("BlockName=C Nodes=", "'Nodes' has no value");
    check_line("BlockName=C Hosts=c", "BlockName takes one Nodes, not 'Hosts'");
    check_line("BlockName=\xFF", "the line is not valid UTF-8");
    check_line("BlockSizes=2,6", "BlockSizes: 6 is not the first size, 2, times a power of two");
    check_line("BlockSizes=0", "BlockSizes: '0' is not a number of nodes");
    check_line("SwitchName=s Nodes=c", "blocks and switches cannot be mixed");
    check_line("Include other.conf", "Include 'other.conf': this text comes from no folder");
    check_invalid(io::parse("BlockSizes=2\n"), "no BlockName line has any nodes");
}

TEST_CASE("a message cuts a long excerpt between characters") {
    std::string line = "x";
    for (int i = 0; i < 50; ++i) line += "\xC3\xA9";
    check_invalid(io::parse(line), "\xC3\xA9...'");
}

TEST_CASE("includes are read from the file's folder, blamed by name, and cannot loop") {
    const support::scratch_folder folder;
    const auto load_with = [&](std::string_view included) {
        folder.write("topology.conf", "BlockSizes=2\ninclude racks.inc\n");
        folder.write("racks.inc", included);
        return io::load(folder.path() / "topology.conf");
    };
    CHECK(outline(load_with(two_racks)) == outline(two_racks));
    check_invalid(load_with("\nNodes=a"), "racks.inc:2: a line must start with");
    check_invalid(load_with("Include topology.conf"), "includes loop");
    check_invalid(load_with("Include absent"), "racks.inc:1: Include 'absent': cannot open");
    check_invalid(io::load(folder.path() / "absent"), "absent: cannot open it");
}

constexpr std::string_view two_leaves = "SwitchName=A Nodes=a\nSwitchName=B Nodes=b\n";

support::read_result with_switches(std::string_view more) {
    return io::parse(std::string{two_leaves}.append(more), {"t"});
}

TEST_CASE("switches make a tree, in which stand-ins level a ragged branch or a lower root") {
    CHECK(outline(two_leaves) == "rack node: A/a B/b");
    CHECK(outline(with_switches("switchname=S switches=A,B LinkSpeed=9")) ==
          "tier1 rack node: S/A/a S/B/b");
    const auto ragged =
        with_switches("SwitchName=T Switches=S,B\nSwitchName=S Switches=A\nSwitchName=C Nodes=c");
    CHECK(outline(ragged) == "tier2 tier1 rack node: T/S/A/a T/?/B/b ?/?/C/c");
    CHECK(ragged->warnings.empty());
}

TEST_CASE("a redundant spine is dropped in silence, and its parent gets its twin") {
    const auto read = with_switches(
        "SwitchName=S1 Switches=A,B\nSwitchName=S2 Switches=B,A\nSwitchName=T Switches=S2");
    CHECK(outline(read) == "tier2 tier1 rack node: T/S1/A/a T/S1/B/b");
    CHECK(read->warnings.empty());
}

TEST_CASE("rails, overlaps and links listed at both ends are reduced with a warning") {
    const auto rails = with_switches("SwitchName=A2 Nodes=a\nSwitchName=S Switches=A2,B");
    CHECK(outline(rails) == "tier1 rack node: S/A/a S/B/b");
    check_warns(rails,
                "t:3: leaf switches whose nodes all share an earlier one are left out: 'A2'");
    check_warns(with_switches("SwitchName=C Nodes=a,c"), "t:3: nodes that are listed already");
    const auto overlap = with_switches("SwitchName=S1 Switches=A\nSwitchName=S2 Switches=A,B");
    CHECK(outline(overlap) == "tier1 rack node: S1/A/a S2/B/b");
    check_warns(overlap, "t:4: switch 'S2' overlaps 'S1'");
    const auto scanned = with_switches(
        "SwitchName=S1 Switches=A,T\nSwitchName=S2 Switches=B,T\nSwitchName=T Switches=S[1-2]");
    CHECK(outline(scanned) == "tier2 tier1 rack node: T/S1/A/a T/S2/B/b");
    check_warns(scanned, "t:3: switch 'S1' is taken to lie below 'T'");
}

TEST_CASE("switches that are no tree are refused") {
    check_invalid(with_switches("SwitchName=S Switches=Z"), "t:3: there is no switch 'Z'");
    check_invalid(with_switches("SwitchName=A"), "t:3: switch 'A' is named twice");
    check_invalid(with_switches("SwitchName=S Switches=S,A"),
                  "t:3: the switches below 'S' form a cycle");
    check_invalid(with_switches("SwitchName=S Switches=A,T\nSwitchName=T Switches=B,S"), "a cycle");
    check_invalid(with_switches("SwitchName=S Switches=A Nodes=c"), "t:3: a switch has one list");
    check_invalid(with_switches("BlockSizes=2"), "t:3: blocks and switches cannot be mixed");
    check_invalid(io::parse("RingName=r Nodes=a"), "input:1: a ring topology cannot be read");
}

TEST_CASE("scontrol's view of a topology reads as the file does") {
    CHECK(outline("BlockName=A BlockIndex=0 Nodes=a BlockSize=1\n"
                  "BlockName=B BlockIndex=1 Nodes=b BlockSize=1\n"
                  "AggregatedBlock=A,B BlockIndex=2 Nodes=a,b BlockSize=2\n") ==
          "block rack node: b0/A/a b0/B/b");
    CHECK(outline("SwitchName=A Level=0 LinkSpeed=1 Nodes=a\n"
                  "SwitchName=S Level=1 LinkSpeed=1 Nodes=a Switches=A\n") ==
          "tier1 rack node: S/A/a");
}

constexpr std::string_view several_topologies = R"(# Three views.
- topology: wires
  tree:
    switches:
      - {switch: S, children: A}
      - switch: A
        nodes: &all a[1-2]
- topology: nvlink
  cluster_default: true
  block:
    block_sizes: [2]
    blocks:
      - block: R
        Nodes: *all
- topology: cube
  torus3d: {toruses: []}
)";

TEST_CASE("of a topology.yaml the default is read, or the one that is named") {
    const auto named = [](std::string name) {
        return io::parse(several_topologies, {"t"}, {.topology = std::move(name)});
    };
    CHECK(named("")->format == io::format::slurm_yaml);
    CHECK(outline(named("")) == "rack node: R/a1 R/a2");
    CHECK(outline(named("wires")) == "tier1 rack node: S/A/a1 S/A/a2");
    check_invalid(named("cube"), "t:16: [2].torus3d: a torus3d topology cannot be read");
    check_invalid(named("x"), "there is no topology 'x' among 'wires', 'nvlink', 'cube'");
}

TEST_CASE("a fault in YAML has its line, in any document, and a misspelt key is reported") {
    const std::string start =
        "---\n---\ntopology: t\nblock:\n  blocks:\n  - {block: A, nodes: a}\n";
    check_invalid(io::parse(start + "  - block: A\n"),
                  "input:7: block.blocks[1]: block 'A' is named twice");
    check_invalid(io::parse(start + "  - {block: B\n"), "not valid YAML");
    check_invalid(io::parse(start + "block: 1\n"), "the key 'block' is given twice");
    check_invalid(io::parse("---\n,"), "input:2: not valid YAML");
    check_warns(io::parse(start + "  - {block: B, node: b}\n"), "the key 'node' is ignored");
}

TEST_CASE("YAML that would explode or nest without end is refused") {
    std::string laughs = "---\na0: &a0 [x, x]\n";
    for (int i = 1; i < 25; ++i) {
        laughs +=
            detail::text("a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, ", *a", i - 1, "]\n");
    }
    check_invalid(io::parse(laughs), "aliases repeat more than");
    check_invalid(io::parse("---\n&a [*a]"), "input:2: an alias lies inside its own anchor");
    check_invalid(io::parse("---\n" + std::string(1000, '[')), "nested more than");
}

TEST_CASE("a fault in YAML keeps its line and its cause when an alias follows it") {
    check_invalid(io::parse("- topology: a\n"
                            "  block: {blocks: 7}\n"
                            "  tree: &tree {switches: []}\n"
                            "- {topology: b, tree: *tree}\n"),
                  "input:3: [0].tree: a topology cannot be both block and tree");
}

}  // namespace
