#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "reading.hpp"

namespace {

using namespace rackfit;
using support::check_invalid;
using support::check_warns;
using support::outline;

TEST_CASE("an inventory as people save it reads like a clean one") {
    const std::string clean = "block rack node: e/r/a1 e/r/a2 w/r/b";
    for (const std::string_view table : {
             "node,block,rack\na1,e,r\na2,e,r\nb,w,r\n",
             "Nodes by rack\r\n;;\r\nRack; Host Name ;BLOCK\r\nr;a[1-2];e\r\n\r\n r ;\"b\";w\r\n",
             "```\nnode,block,rack,notes\na1,e,r,new\na2,e,r,new\nb,w,r,\n```\n",
             "| Compute node | block | rack |\n|---|---|---|\n| a[1-2] | e | r |\n| b | w | r |\n",
             "block,rack,node\ne,r,a[1-2]\nw,r,b\nTotal,2,3\n",
             "node\tblock\track\na1\te\tr\na2\te\tr\nb\tw\tr\nb\tw\tr",
             "node  block  rack\na1    e      r\na2    e      r\nb     w      r\n",
         }) {
        CHECK(outline(table) == clean);
        CHECK(outline(support::as_utf16(table)) == clean);
    }
}

TEST_CASE("columns with unknown names are ordered by what they hold, or left out with a warning") {
    CHECK(outline("node,shelf,aisle\na,s1,x\nb,s1,x\nc,s2,x\n") ==
          "aisle shelf node: x/s1/a x/s1/b x/s2/c");
    constexpr std::string_view table = "serial,node,rack,model\n11,a,r,p\n12,b,r,q\n13,c,s,p\n";
    CHECK(outline(table) == "rack node: r/a r/b s/c");
    check_warns(io::parse(table),
                "input:1: columns that do not look like levels are only tags: 'serial', 'model'");
    CHECK(outline(io::parse(table, {}, {.levels = {"Model", "rack"}})) ==
          "model rack node: p/r/a p/s/c q/r/b");
}

TEST_CASE("a column that is no level is a grouping") {
    constexpr std::string_view table = "node,power,rack,taint\na,p,r,x\nb,q,r,y\nc,p,s,x\n";
    for (const io::read_options& options :
         {io::read_options{}, io::read_options{.levels = {"rack"}}}) {
        const auto read = io::parse(table, {}, options);
        CHECK(outline(read) == "rack node: r/a r/b s/c");
        CHECK(read->state.cluster.nodes_tagged("power=p") == std::vector{node_id{0}, node_id{2}});
        CHECK(support::conditions(read) == "...");
    }
}

TEST_CASE("an empty cell joins no nodes, and a column of states is read") {
    const auto read = io::parse("node,rack,state\na,,down\nb,N/A,cordoned\nc,r,\nd,r,boxed\n");
    CHECK(outline(read) == "rack node: ?/a ?/b r/c r/d");
    CHECK(outline("node,cluster_uuid,clique\na,N/A,0\nb,N/A,0\n") ==
          "cluster_uuid clique node: ?/?/a ?/?/b");
    CHECK(support::conditions(read) == "xc..");
    check_warns(read, "input:5: the state 'boxed' is taken to mean up");
}

TEST_CASE("a guess or a likely slip in an inventory is reported") {
    check_warns(io::parse("node,cell,rack\na,x,r\nb,x,s\n"),
                "the column 'cell' is taken for a level");
    check_warns(io::parse("node,rack\na,r1\nb,R1.\n"), "'R1.' and 'r1' look alike");
}

TEST_CASE("an inventory that is ambiguous is refused at its line") {
    check_invalid(io::parse("node,rack\na,\"r\ns\"\n"), "input:2: a name has a control character");
    check_invalid(io::parse("node,rack\na,r\na,s\n"),
                  "input:3: an earlier row puts node 'a' elsewhere");
    check_invalid(io::parse("node,rack\na,r\n,r\n"), "input:3: the row names no node");
    check_invalid(io::parse("node,rack,Rack\na,r,s\n"), "input:1: two columns are named");
    check_invalid(io::parse("\nthing,rack\na,r\n"),
                  "input:2: this is no format that rackfit knows");
}

}  // namespace
