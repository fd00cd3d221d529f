#pragma once

/// \file
/// Faults from a table of intervals, or from a JSON list of events.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <rackfit/io/detail/workload/job_table.hpp>
#include <rackfit/io/json/field.hpp>

namespace rackfit::io::detail {

/// Numbers the servers of a log in the order in which they appear.
class server_names {
public:
    [[nodiscard]] node_id operator()(sim::fault_log& log, std::string_view name) {
        const auto [at, is_new] =
            numbers_.try_emplace(std::string{name}, rackfit::detail::size32(log.servers));
        if (is_new) log.servers.emplace_back(name);
        return node_id{at->second};
    }

private:
    std::map<std::string, std::uint32_t> numbers_;
};

/// Seconds count from the start of the run, and dates from the first of them.
[[nodiscard]] inline sim::fault_log read_fault_table(table rows) {
    const std::size_t node = rows.require({"node", "node_id", "node_name", "host", "server"});
    const std::size_t start =
        rows.require({"start", "start_s", "start_time", "time_start", "from"});
    const std::size_t end = rows.require({"end", "end_s", "end_time", "time_end", "until"});
    constexpr std::int64_t open = 2 * max_seconds;
    sim::fault_log log;
    server_names number;
    std::int64_t epoch = max_seconds;
    while (rows.next()) {
        if (rows.cell(node).empty()) rows.fail("the node is missing");
        refuse_totals(rows, node);
        const sim::fault read{number(log, rows.cell(node)), rows.read(start, read_time),
                              is_absent(rows.cell(end)) ? open : rows.read(end, read_time)};
        if (read.end < read.start) rows.fail("the fault ends before it starts");
        epoch = std::min(epoch, looks_like_date(rows.cell(start)) ? read.start : 0);
        log.faults.push_back(read);
    }
    if (!log.faults.empty() &&
        std::ranges::all_of(log.faults, could_be_day_number, &sim::fault::start) &&
        start != rows.find({"start_s"}))
        refuse_day_numbers(rows, start, "start_s");
    if (epoch > 0 && !log.faults.empty()) log.epoch = epoch;
    for (sim::fault& each : log.faults) {
        each.start = std::min(each.start - epoch, sim::max_span);
        each.end = std::min(each.end - epoch, sim::max_span);
    }
    return log;
}

/// Events in any order, with times in days. An end closes the server's oldest fault, or else one
/// that began before the log.
[[nodiscard]] inline sim::fault_log read_fault_events(const field& list) {
    sim::fault_log log;
    server_names number;
    std::vector<std::tuple<std::int64_t, bool, node_id>> events;
    list.for_each([&](const field& each) {
        record event{each};
        const field when = event["event_time"];
        const double seconds = when.number() * sim::day;
        if (seconds < 0 || seconds > sim::max_span)
            when.fail("must be 0 to ", sim::max_span / sim::day, " days");
        const bool ends =
            event["event_type"].one_of<bool>({{"fault_start", false}, {"fault_end", true}});
        events.emplace_back(std::llround(seconds), ends, number(log, event["node_id"].string()));
    });
    std::ranges::sort(events);
    std::map<node_id, std::deque<std::size_t>> open;
    for (const auto& [time, ends, node] : events) {
        std::deque<std::size_t>& own = open[node];
        if (!ends || own.empty()) {
            own.push_back(log.faults.size());
            log.faults.push_back({node, ends ? 0 : time});
        }
        if (!ends) continue;
        log.faults[own.front()].end = time;
        own.pop_front();
    }
    return log;
}

}  // namespace rackfit::io::detail
