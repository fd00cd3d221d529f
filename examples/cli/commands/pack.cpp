// The command `pack`, which turns files into the message that pack_message.cpp answers.

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include <rackfit/io/items.hpp>

#include "message.hpp"
#include "run.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli {
namespace {

using io::item_list;
using io::item_row;
using item_rows = std::vector<const item_row*>;

/// Removes a member that is for this command, and not for the protocol.
json take_member(json& message, const char* key) {
    json member = message.value(key, json{});
    message.erase(key);
    return member;
}

item_list open_items(const std::string& path, std::vector<std::string> resources) {
    const io::item_options options{std::move(resources)};
    auto read =
        path == "-" ? load_items(std::cin, {"standard input"}, options) : load_items(path, options);
    if (!read) io::reject(read.error().message());
    return std::move(*read);
}

/// A name in double quotes may have commas.
std::vector<std::string> split_at_commas(const json& typed) {
    std::vector<std::string> parts;
    for (const json& each : typed) {
        const boost::escaped_list_separator<char> commas{"", ",", "\""};
        for (const std::string& part :
             boost::tokenizer{each.get_ref<const std::string&>(), commas}) {
            parts.emplace_back(trimmed(part));
        }
    }
    return parts;
}

json member_of_each(const item_rows& rows, auto member) {
    json all = json::array();
    for (const item_row* row : rows) all.push_back(row->*member);
    return all;
}

void add_capacity(json& message, const item_list& items) {
    if (!message.contains("capacity")) {
        if (items.capacity.empty()) io::reject("a table needs --capacity, or --bins-from");
        message["capacity"] = items.capacity;
    }
    if (!items.resources.empty() && message["capacity"].size() != items.resources.size()) {
        io::reject("--capacity: give a number for each of the columns ",
                   fmt::format("{}", fmt::join(items.resources, ", ")),
                   "; or choose some with --columns");
    }
}

/// The name that the file gave it, or else its position from 0, as in the protocol.
std::string label_of(const item_rows& rows, std::size_t at) {
    return at < rows.size() && !rows[at]->name.empty() ? rows[at]->name : std::to_string(at);
}

std::string labels_of(const item_rows& rows, const json& positions) {
    std::string labels;
    for (const std::size_t at : positions)
        labels += (labels.empty() ? "" : ", ") + label_of(rows, at);
    return printable(labels);
}

/// "8,96=30" is a bin of that capacity for 30, and "8,96=30x4" says that there are four.
json spelt_out_kind(const std::string& typed) {
    const std::size_t equals = std::min(typed.find('='), typed.size());
    std::string terms = typed.substr(std::min(equals + 1, typed.size()));
    std::ranges::replace(terms, 'x', ',');
    const json capacity = json::parse("[" + typed.substr(0, equals) + "]", nullptr, false);
    const json rest = json::parse("[" + terms + "]", nullptr, false);
    if (!capacity.is_array() || !rest.is_array() || rest.empty() || rest.size() > 2)
        io::reject("--kind: expected N,...=PRICE or N,...=PRICExCOUNT, not ", io::excerpt(typed));
    json kind{{"capacity", capacity}, {"price", rest[0]}};
    if (rest.size() == 2) kind["count"] = rest[1];
    return kind;
}

void print_packing(const json& reply, const item_rows& items, const item_rows& bins) {
    for (std::size_t bin = 0; bin < reply["bins"].size(); ++bin) {
        if (reply["bins"][bin].empty()) continue;
        fmt::print("bin {}{}: {}\n", printable(label_of(bins, bin)),
                   reply.contains("kinds") ? ", of kind " + reply["kinds"][bin].dump() : "",
                   labels_of(items, reply["bins"][bin]));
    }
    std::string outcome = counted(reply["bins_used"], "bin");
    std::string bound;
    if (reply.contains("value")) {
        if (!reply["left_out"].empty())
            fmt::print("left out: {}\n", labels_of(items, reply["left_out"]));
        outcome = fmt::format("A value of {} in {}", reply["value"].dump(), outcome);
        bound = fmt::format("at most {} is possible", reply["upper_bound"].dump());
    } else if (reply.contains("price")) {
        outcome = fmt::format("{} for {}", outcome, reply["price"].dump());
        bound = fmt::format("none costs less than {}", reply["lower_bound"].dump());
    } else {
        bound = fmt::format("at least {} are needed", reply["lower_bound"].dump());
    }
    fmt::print("{}: {}.\n", outcome, reply["optimal"] == true ? "proved optimal" : bound);
}

int run_pack(const invocation& call) {
    json message = message_for(call);
    const item_list items =
        open_items(take_member(message, "file"), split_at_commas(take_member(message, "columns")));
    item_list bins;
    if (message.contains("kinds")) {
        for (json& kind : message["kinds"]) kind = spelt_out_kind(kind);
    } else if (const json path = take_member(message, "bins_from"); path.is_null()) {
        add_capacity(message, items);
    } else {
        // A lone column of sizes may have another name there, such as "free" for "nodes".
        const bool is_by_name = items.resources.size() > 1;
        bins = open_items(path, is_by_name ? items.resources : std::vector<std::string>{});
        message["capacities"] = member_of_each(bins.items(), &item_row::size);
    }
    const item_rows rows = items.items();
    message["items"] = member_of_each(rows, &item_row::size);
    if (take_member(message, "most_value") == true) {
        message["values"] = member_of_each(rows, &item_row::value);
    }
    session context;
    json reply = answer(context, message);
    if (reply.contains("item") && !rows.at(reply["item"])->name.empty()) {
        reply["message"] = fmt::format("{}: {}", io::excerpt(rows[reply["item"]]->name),
                                       reply["message"].get<std::string>());
    }
    return save_and_report(call, context, reply,
                           [&](const json& packed) { print_packing(packed, rows, bins.items()); });
}

}  // namespace

command pack_command() {
    using enum value_kind;
    return {
        .name = "pack",
        .summary = "Pack items into the fewest bins, or the most value into given bins",
        .examples =
            "  rackfit pack instance.vbp --time-limit-ms 1000\n"
            "  rackfit pack pods.csv --columns gpu,cpu --capacity 8,96\n"
            "  rackfit pack slices.csv --bins-from racks.csv --most-value",
        .flags =
            {{"file", "/file", text, "FILE", "BPPLIB, .vbp, CSV or TSV; - reads stdin", true},
             {"--columns", "/columns", texts, "NAME,...",
              "The columns of a table that make a size"},
             {"--capacity", "/capacity", numbers, "N,...", "Of each bin, in place of the file's"},
             {"--bins", "/bin_count", number, "N", "There are only this many bins"},
             {"--bins-from", "/bins_from", text, "FILE", "A table of the bins, which may differ"},
             {"--kind", "/kinds", texts, "N,...=PRICE[xCOUNT]",
              "A kind of bin; the total price is made least"},
             {"--most-value", "/most_value", none, "", "Pack the most valuable subset"},
             {"--rule", "/rule", word, "NAME",
              "No search, only this rule: first, best, worst, dot_product, norm"},
             {"--order", "/order", word, "NAME",
              "For the rule: given, decreasing (default), by_bin"},
             {"--time-limit-ms", "/time_limit_ms", number, "MS", "The most time for the search"},
             {"--budget", "/budget", number, "STEPS", "The most work that the search may do"}},
        .run = run_pack};
}

}  // namespace cli
