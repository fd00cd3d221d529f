#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <rackfit/io/items.hpp>

#include "support/dice.hpp"
#include "support/status.hpp"

namespace {

using rackfit::io::item_list;
using rackfit::io::item_row;
using rackfit::io::parse_items;

void check_item_fault(std::string_view text, std::string_view part) {
    support::check_invalid(parse_items(text), part);
}

TEST_CASE("the formats of bare numbers are told apart") {
    const auto read = [](std::string_view text) { return parse_items(text).value(); };
    CHECK(read("3\r\n100\r\n60\r\n40\r\n40\r\n") == item_list{{{{60}}, {{40}}, {{40}}}, {100}});
    const item_list counted{{{{60}, 1}, {{40}, 2}}, {100}};
    CHECK(read("# cutting stock\n2\n100\n60\t1\n\n40 2") == counted);
    CHECK(read("1\n100\n2\n60 1\n40 2\n") == counted);
    CHECK(read("2\n8 96\n1\n1 12 5\n") == item_list{{{{1, 12}, 5}}, {8, 96}});
    CHECK(read("1\n100\n60\n") == item_list{{{{60}}}, {100}});
    CHECK(counted.items() == std::vector{counted.rows.data(), &counted.rows[1], &counted.rows[1]});
}

TEST_CASE("a fault among bare numbers names its line") {
    check_item_fault("3\n100\n60\n40\n", "input:4: the file ends before row 3 of 3");
    check_item_fault("2\n100\n60\n40\n\n30\n", "input:6: '30' comes after the last of the 2 rows");
    check_item_fault("2\n100\n60\n4o\n", "input:4: row 2 of 2: '4o' is not a number");
    check_item_fault("1\n100\n-6\n", "input:3: row 1 of 1: '-6' is not a whole number from 0");
    check_item_fault("3\n8 96\n1\n1 12 5\n", "input:1: there must be 1 to 64 dimensions");
    check_item_fault("2\n9\n1 4194304\n2 1\n", "input:4: there may be at most 4194304 items");
}

TEST_CASE("a table reads the same however it was saved") {
    const item_list expected{.rows = {{{8, 1200}, 2, 5, "train"}, {{1, 64}, 1, 3, "eval, \"b\""}},
                             .resources = {"gpu", "memory"}};
    for (const std::string_view text : {
             "name,gpu,memory,count,value\ntrain,8,1200,2,5\n\"eval, \"\"b\"\"\",1,64,1,3",
             "\xEF\xBB\xBFsep=;\r\nName;gpu;memory;COUNT;Value\r\ntrain;8,0;1 200;2;5\r\n"
             ";;;;\r\neval, \"b\";1;6,4E+01;1;3\r\n",
             "Jobs of 2026\t\t\n\nid\tgpu\tmemory\tnote\tcount\tvalue\t\ntrain\t8\t1200\t"
             "\"two\nlines\"\t2\t5\n# a remark\neval, \"b\"\t1\t64\t\t1\t3\t\n",
             ",name, gpu ,memory,count,value\n0,train, 8 , \"1,200\",2,5\n"
             ",name, gpu ,memory,count,value\n1,\"eval, \"\"b\"\"\",+1,64.000,1,3\n",
         }) {
        CAPTURE(text);
        CHECK(parse_items(text).value() == expected);
    }
    using namespace std::string_view_literals;
    const item_list one_column{.rows = {{{7}}}, .resources = {"s"}};
    CHECK(parse_items("\xFF\xFEs\0\n\0007\0"sv).value() == one_column);
    CHECK(parse_items("sep=,\ns\n7\n").value() == one_column);
    CHECK(parse_items("My slices\n\ns\n7\n").value() == one_column);
}

TEST_CASE("the caller may choose the columns of sizes") {
    const std::string_view text = "Num GPU,created,cpu,count\n8,1700000000,96,2\n";
    CHECK(parse_items(text, {}, {{"cpu", "num_gpu"}})->rows == std::vector<item_row>{{{96, 8}, 2}});
    CHECK(parse_items(text, {}, {{"count"}})->rows == std::vector<item_row>{{{2}, 1}});
    support::check_invalid(parse_items(text, {}, {{"disk"}}), "input:1: there is no column 'disk'");
}

TEST_CASE("a fault in a table names its line and column") {
    check_item_fault(" \n", "input:1: it is empty");
    check_item_fault("a,4\nb,5\n", "input:1: a header must name the columns");
    check_item_fault("size\nNaN\n7\n", "input:2: column 'size': 'NaN' is not a number");
    check_item_fault("size\n7\n#DIV/0!\n", "input:3: column 'size': '#DIV/0!' is not a number");
    check_item_fault("name,note\na,b\n", "columns of sizes");
    check_item_fault("name,gpu\n\"a\nb\",4\nc,0.5\n",
                     "input:4: column 'gpu': '0.5' is not a whole");
    check_item_fault("name,gpu\na,4\nb\n", "input:3: column 'gpu': the number is missing");
    check_item_fault("name,gpu\na,4\nb,5\nc,1,200\n", "input:4: the row has 3 cells");
    check_item_fault("name;gpu\na;1.200\n", "input:2: column 'gpu': '1.200' could have a decimal");
    check_item_fault("name,gpu\na,4\n\"b,5\nc,6\n", "input:3: a quote is never closed");
    check_item_fault("name,gpu,count,Count\na,4,1,1\n", "two columns are named 'count'");
    check_item_fault("name,gpu\na,4\nTotal,4\n", "input:3: this looks like a row of totals");
    support::check_invalid(rackfit::io::load_items("no such file"), "no such file: cannot open it");
}

TEST_CASE("any text gives items or a fault with a place") {
    support::dice dice{1};
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (auto left = dice.below(16); left > 0; --left) {
            text += dice.one_of<const char*>({"1", "2", "100", "\n", "\n", "\n", ",", ";", " ",
                                              "\"", "#", "a", "count", "\xC2", ".", "-"});
        }
        CAPTURE(text);
        const auto read = parse_items(text);
        CHECK((read || read.error().message().starts_with("input:")));
    }
}

}  // namespace
