#pragma once

/// \file
/// A node, partition or reservation under `scontrol`'s keys. Slurm's text, its JSON and its columns
/// are each turned into such records, so that every field has one meaning.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/states.hpp>
#include <rackfit/io/detail/slurm/values.hpp>

namespace rackfit::io::detail {

class slurm_record {
public:
    explicit slurm_record(location where) : at{std::move(where)} {}

    /// The first value of a key counts. \pre The key is in lower case.
    void add(std::string_view key, std::string_view value) {
        values_.try_emplace(std::string{key}, value);
    }

    /// Whether the source has the key at all, if only to say that there is nothing.
    [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }

    /// Empty if there is none.
    [[nodiscard]] std::string_view operator[](std::string_view key) const {
        const auto found = values_.find(key);
        if (found == values_.end() || found->second == "(null)" || found->second == "N/A")
            return {};
        if (!is_utf8(found->second)) at.fail(quote(key), " is not valid UTF-8");
        return found->second;
    }

    [[nodiscard]] std::string required(std::string_view key) const {
        if ((*this)[key].empty())
            at.fail("the record has no ", quote(key), ", as scontrol's would");
        return std::string{(*this)[key]};
    }

    [[nodiscard]] std::vector<std::string> list(std::string_view key) const {
        const word_list items = words((*this)[key], ",");
        return {items.begin(), items.end()};
    }

    location at;

private:
    std::map<std::string, std::string, std::less<>> values_;
};

/// A partition that is drained takes no new job, and so is not up either.
inline void note_partition(const std::string& name, std::string_view state, findings& found) {
    if (!state.empty()) found.partition_is_up[name] = is_word(state, "up");
}

inline void add_slurm_nodes(const slurm_record& record, std::vector<std::string> names,
                            findings& found) {
    node_report report{.names = std::move(names),
                       .condition = read_node_state(record.at, record.required("state")),
                       .partitions = record.list("partitions"),
                       .features = record.list("activefeatures"),
                       .topologies = std::string{record["topology"]},
                       .lists_partitions = record.has("nodename")};
    const std::string_view reason = record["reason"];
    report.has_foreign_reason = !is_one_of(reason, {"", "none"}) && !reason.starts_with("rackfit");
    const std::string_view tres = record["cfgtres"];
    if (record.has("gres") || contains(tres, "gres/gpu=")) {
        gres_count gres = parse_gres(record["gres"]);
        report.gpus = std::max(gres.gpus, static_cast<std::uint32_t>(std::min<std::int64_t>(
                                              tres_amount(tres, "gres/gpu"), max_nodes)));
        report.gpu_type = std::move(gres.type);
    }
    report.gpus_used = std::max(parse_gres(record["gresused"]).gpus,
                                static_cast<std::uint32_t>(std::min<std::int64_t>(
                                    tres_amount(record["alloctres"], "gres/gpu"), max_gpus)));
    report.cpu = std::int64_t{1000} *
                 to_count(record["cpuefctv"]).value_or(to_count(record["cputot"]).value_or(0));
    if (report.cpu == 0) report.cpu = 1000 * tres_amount(tres, "cpu");
    report.memory = std::max<std::int64_t>(to_count(record["realmemory"]).value_or(0),
                                           tres_amount(tres, "mem"));
    for (const std::string& partition : report.partitions)
        note_partition(partition, record["avail"], found);
    if (parse_gres(record["gresdrain"]).gpus > 0) report.taint("lost-gpu");
    found.nodes.push_back(std::move(report));
}

inline void add_slurm_partition(const slurm_record& record, findings& found) {
    const std::string name = record.required("partitionname");
    note_partition(name, record.required("state"), found);
    if (is_word(record["nodes"], "all")) return;
    found.nodes.push_back({.names = found.expand(record.at, record["nodes"], name.size()),
                           .subject = "partitions",
                           .partitions = {name}});
}

inline void add_slurm_reservation(const slurm_record& record, findings& found) {
    const auto time_of = [&](std::string_view key) {
        const auto time = parse_slurm_time(record[key]);
        if (!time)
            record.at.fail(quote(key),
                           " is not a time such as 2024-01-31T23:59:00: ", excerpt(record[key]));
        return *time;
    };
    const std::string flags = lower_case(record["flags"]);
    reservation_report read{record.required("reservationname"),
                            found.expand(record.at, record["nodes"]),
                            {time_of("starttime"), time_of("endtime")},
                            contains(flags, "maint") || contains(flags, "overlap")};
    if (!found.reservations) found.reservations.emplace();
    if (!read.nodes.empty() && read.during.from < read.during.until)
        found.reservations->push_back(std::move(read));
}

}  // namespace rackfit::io::detail
