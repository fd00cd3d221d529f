#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "table.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace cli::simulation {
namespace {

std::string percent_with_margin(const json& figure) {
    std::string mean = fmt::format("{:.2f}", 100 * figure["mean"].get<double>());
    if (!figure.contains("margin")) return mean;
    return fmt::format("{} +-{:.2f}", mean, 100 * figure["margin"].get<double>());
}

void add_row(text_rows& rows, const json& summary, std::string_view label,
             const std::function<std::string(const json&)>& cell) {
    rows.push_back({std::string{label}});
    for (const json& policy : summary["policies"]) rows.back().push_back(cell(policy));
}

void add_waits(text_rows& rows, const json& summary) {
    std::map<std::uint32_t, std::vector<std::string>> by_size;
    const json& policies = summary["policies"];
    for (std::size_t column = 0; column < policies.size(); ++column) {
        for (const json& each : policies[column]["waits"]) {
            auto& row = by_size.try_emplace(each["nodes"], policies.size() + 1, "-").first->second;
            row[0] = "up to " + counted(each["nodes"].get<std::uint32_t>(), "node");
            row[column + 1] = fmt::format("{:.2f}", each["wait"]["mean"].get<double>() / sim::hour);
        }
    }
    rows.push_back({"Mean wait, hours"});
    for (const auto& entry : by_size) rows.push_back(entry.second);
}

void add_csv_rows(std::string& out, const json& policy, const json& figures,
                  const std::string& nodes) {
    for (const auto& each : figures.items()) {
        if (!each.value().is_object()) continue;
        const json margin = each.value().value("margin", json{});
        out +=
            fmt::format("\"{}\",{},{},{},{}\n", policy["name"].get<std::string>(), each.key(),
                        nodes, each.value()["mean"].dump(), margin.is_null() ? "" : margin.dump());
    }
}

}  // namespace

double mean_of(const json& policy, const char* figure) {
    return policy["figures"][figure]["mean"];
}

double share_of(const json& policy, const cause& use) {
    const double all = mean_of(policy, "node_hours");
    return all > 0 ? 100 * mean_of(policy, use.key) / all : 0;
}

std::string headline(const json& summary) {
    const auto count = [&](const char* key, const char* noun) {
        return counted(summary[key].get<std::uint32_t>(), noun);
    };
    return fmt::format(
        "{}, {}; {}{}; {}", count("racks", "rack"), count("nodes", "node"), count("jobs", "job"),
        summary["full_queue"] == true ? " in a full queue" : "", count("seeds", "seed"));
}

text_rows table_rows(const json& summary) {
    text_rows rows;
    const auto add_percent = [&](std::string_view label, const char* key) {
        add_row(rows, summary, label,
                [&](const json& policy) { return percent_with_margin(policy["figures"][key]); });
    };
    const auto add_count = [&](std::string_view label, const char* key) {
        add_row(rows, summary, label,
                [&](const json& policy) { return fmt::format("{:.0f}", mean_of(policy, key)); });
    };
    add_row(rows, summary, "",
            [](const json& policy) { return policy["name"].get<std::string>(); });
    add_percent("goodput, %", "goodput");
    add_percent("occupancy, %", "occupancy");
    add_percent("rack-local, %", "rack_local");
    add_count("busy nodes", "busy_nodes");
    add_count("hours", "hours");
    if (summary["policies"][0]["figures"].contains("money_lost")) {
        add_count("money lost a day", "money_lost_a_day");
    }
    rows.push_back({"Node-hours, %"});
    for (const cause& use : causes) {
        add_row(rows, summary, use.label,
                [&](const json& policy) { return fmt::format("{:.2f}", share_of(policy, use)); });
    }
    rows.push_back({"Jobs"});
    add_count("moved for room", "moves");
    add_count("repaired in place", "repaired_in_place");
    add_count("repaired by moving", "repaired_by_moving");
    add_count("queued again", "requeued");
    add_count("dropped", "dropped");
    // In a queue that starts full, a wait says only how far back the job stood.
    if (summary["full_queue"] == false) add_waits(rows, summary);
    return rows;
}

void print_rows(const text_rows& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < row.size(); ++at)
            widths[at] = std::max(widths[at], row[at].size());
    }

    for (const auto& row : rows) {
        if (row.size() == 1) {
            fmt::print("{}\n", painted(row[0], fmt::terminal_color::cyan));
            continue;
        }
        fmt::print("  {:{}}", row[0], widths[0]);
        for (std::size_t at = 1; at < row.size(); ++at) fmt::print("  {:>{}}", row[at], widths[at]);
        fmt::print("\n");
    }
}

void print_table(const json& summary) {
    fmt::print("{}\n\n", headline(summary));
    print_rows(table_rows(summary));
    fmt::print("\nGoodput and occupancy are shares of the healthy node-hours.{}\n",
               summary["seeds"] == 1 ? "" : " +- is a 95% interval.");
    if (const auto skipped = summary.value("skipped", std::uint64_t{0}); skipped > 0) {
        fmt::print("Left out of the trace, with no run time or no nodes: {}.\n",
                   counted(skipped, "job"));
    }
}

std::string to_csv(const json& summary) {
    std::string out = "policy,figure,nodes,mean,margin\n";
    for (const json& policy : summary["policies"]) {
        add_csv_rows(out, policy, policy["figures"], "");
        for (const json& each : policy["waits"])
            add_csv_rows(out, policy, each, each["nodes"].dump());
    }
    return out;
}

}  // namespace cli::simulation
