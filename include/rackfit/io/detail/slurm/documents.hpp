#pragma once

/// \file
/// What `scontrol`, `sinfo` and `squeue` print with `--json` or `--yaml`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/document/scalars.hpp>
#include <rackfit/io/detail/slurm/job_record.hpp>

namespace rackfit::io::detail {

/// A value as `scontrol` would print it. Slurm wraps some numbers in `{"set", "infinite",
/// "number"}`, and writes sets of words as lists.
[[nodiscard]] inline std::string slurm_text(const field& value) {
    if (value.value().is_object()) {
        const bool is_unset = is_given(member(value, "set")) && !is_true(member(value, "set"));
        return is_unset || is_true(member(value, "infinite")) ? "" : scalar(value, {"number"});
    }
    std::string all;
    for (const std::string& each : scalars(value)) all += text(all.empty() ? "" : ",", each);
    return all;
}

/// Each pair is a key of `scontrol`'s, and the path to that value, with dots between its keys.
[[nodiscard]] inline slurm_record record_of(
    const field& object, std::string_view source,
    std::initializer_list<std::pair<std::string_view, std::string_view>> keys) {
    slurm_record record{locate(source, object)};
    for (const auto& [key, dotted] : keys) {
        const word_list path = words(dotted, ".");
        std::vector<field> steps{object};
        steps.reserve(path.size() + 1);  // Each refers to the one before.
        while (steps.size() <= path.size() && steps.back().value().is_object())
            steps.push_back(member(steps.back(), path[steps.size() - 1]));
        if (steps.size() > path.size() && is_given(steps.back()))
            record.add(key, slurm_text(steps.back()));
    }
    return record;
}

/// A state is a list of words, or before Slurm 23.02 a word with a list of flags beside it.
[[nodiscard]] inline std::string node_state_of(const field& node) {
    std::string all;
    for (const std::string_view key : {"state", "state_flags"}) {
        for (const std::string& word : scalars(member(node, key)))
            all += text(all.empty() ? "" : "+", word);
    }
    if (all.empty()) node.fail("the key 'state' is missing");
    if (!parse_node_state(all))
        member(node, "state").fail(excerpt(all), " is not a state of a node");
    return all;
}

inline void read_slurm_node(const field& node, std::string_view source, findings& found) {
    slurm_record record = record_of(node, source,
                                    {{"nodename", "name"},
                                     {"partitions", "partitions"},
                                     {"activefeatures", "active_features"},
                                     {"topology", "topology"},
                                     {"gres", "gres"},
                                     {"gresused", "gres_used"},
                                     {"gresdrain", "gres_drained"},
                                     {"cfgtres", "tres"},
                                     {"alloctres", "tres_used"},
                                     {"cpuefctv", "effective_cpus"},
                                     {"cputot", "cpus"},
                                     {"realmemory", "real_memory"},
                                     {"reason", "reason"}});
    std::string name = required_scalar(node, "name");
    record.add("state", node_state_of(node));
    add_slurm_nodes(record, {std::move(name)}, found);
}

inline void read_sinfo_entry(const field& entry, std::string_view source, findings& found) {
    const field nodes = member(entry, "nodes");
    const field lists = member(nodes, "nodes");
    if (!is_given(lists)) entry.fail("the key 'nodes' is missing");
    slurm_record record = record_of(entry, source,
                                    {{"partitions", "partition.name"},
                                     {"avail", "partition.partition.state"},
                                     {"activefeatures", "features.active"},
                                     {"gres", "gres.total"},
                                     {"gresused", "gres.used"},
                                     {"cputot", "cpus.minimum"},
                                     {"realmemory", "memory.minimum"},
                                     {"reason", "reason.description"}});
    std::vector<std::string> names;
    for_each_element(lists, [&](const field& each) {
        const std::size_t tag_bytes = record["partitions"].size() + record["activefeatures"].size();
        std::ranges::copy(found.expand(locate(source, each), scalar(each), tag_bytes),
                          std::back_inserter(names));
    });
    if (names.empty()) return;
    record.add("state", node_state_of(member(entry, "node")));
    add_slurm_nodes(record, std::move(names), found);
}

/// What `scontrol` prints as pairs, JSON has among the job's flags and elsewhere.
inline void add_job_flags(const field& job, slurm_record& record) {
    const auto has = [&](std::string_view key, std::string_view word) {
        return std::ranges::any_of(scalars(member(job, key)),
                                   [&](const std::string& each) { return is_word(each, word); });
    };
    if (has("flags", "spread_segments")) record.add("spreadsegments", "yes");
    if (has("flags", "consolidate_segments")) record.add("consolidatesegments", "yes");
    // Slurm 26.05 leaves `shared` empty for such a job, and shows it only in the command line.
    if (has("shared", "topo") || has("exclusive", "topo") ||
        contains(scalar(job, {"submit_line"}), " --exclusive=topo"))
        record.add("exclusive", "topo");
    if (has("shared", "none") || has("exclusive", "true") || has("exclusive", "node") ||
        record["whole"] == "true")
        record.add("exclusive", "node");

    std::uint32_t most = 0;
    for (const std::string& each : scalars(member(job, "gres_detail")))
        most = std::max(most, parse_gres(each).gpus);
    record.add("gres", text("gpu:", most));
    record.add("numnodes", text(record["least"], "-", record["most"]));
}

inline void read_slurm_job(const field& job, std::string_view source, findings& found) {
    slurm_record record = record_of(job, source,
                                    {{"jobname", "name"},
                                     {"userid", "user_name"},
                                     {"partition", "partition"},
                                     {"qos", "qos"},
                                     {"account", "account"},
                                     {"priority", "priority"},
                                     {"timelimit", "time_limit"},
                                     {"starttime", "start_time"},
                                     {"submittime", "submit_time"},
                                     {"reason", "state_reason"},
                                     {"segmentsize", "segment_size"},
                                     {"features", "features"},
                                     {"excnodelist", "excluded_nodes"},
                                     {"reqnodelist", "required_nodes"},
                                     {"reservation", "resv_name"},
                                     {"contiguous", "contiguous"},
                                     {"hetjobid", "het_job_id"},
                                     {"switches", "required_switches"},
                                     {"alloctres", "tres_alloc_str"},
                                     {"reqtres", "tres_req_str"},
                                     {"trespernode", "tres_per_node"},
                                     {"tresperjob", "tres_per_job"},
                                     {"trespertask", "tres_per_task"},
                                     {"trespersocket", "tres_per_socket"},
                                     {"whole", "job_resources.nodes.whole"},
                                     {"least", "node_count"},
                                     {"most", "max_nodes"}});
    const auto states = scalars(member(job, "job_state"));
    if (states.empty()) job.fail("the key 'job_state' is missing");
    for (const std::string_view key : {"time_limit", "segment_size"}) {
        const field value = member(job, key);
        if (const std::string digits = slurm_text(value); !digits.empty() && !to_count(digits))
            value.fail(excerpt(digits), " is not a whole number");
    }
    const auto holds = [](const std::string& each) { return holds_nodes(each).value_or(false); };
    const bool runs = read_job_state(record.at, states[0]) || std::ranges::any_of(states, holds);
    record.add("jobid", required_scalar(job, "job_id"));
    record.add("jobstate", states[0]);
    add_job_flags(job, record);
    add_slurm_job(record, found.expand(record.at, runs ? scalar(job, {"nodes"}) : ""), found);
}

inline void read_slurm_document(const field& document, std::string_view source, findings& found) {
    for_each_element(member(document, "errors"), [](const field& fault) {
        const bool is_plain = !fault.value().is_object();
        fault.fail("Slurm reports an error: ",
                   excerpt(is_plain ? scalar(fault) : scalar(fault, {"error"})));
    });
    const auto read_each = [&](std::string_view key, auto read) {
        for_each_element(member(document, key),
                         [&](const field& each) { read(each, source, found); });
        return is_given(member(document, key));
    };
    read_each("sinfo", read_sinfo_entry);
    read_each("nodes", read_slurm_node);
    if (read_each("jobs", read_slurm_job)) found.lists_jobs = true;
    read_each("partitions", [](const field& each, std::string_view name, findings& to) {
        add_slurm_partition(record_of(each, name,
                                      {{"partitionname", "name"},
                                       {"state", "partition.state"},
                                       {"nodes", "nodes.configured"}}),
                            to);
    });
    const bool has_reservations =
        read_each("reservations", [](const field& each, std::string_view name, findings& to) {
            add_slurm_reservation(record_of(each, name,
                                            {{"reservationname", "name"},
                                             {"nodes", "node_list"},
                                             {"starttime", "start_time"},
                                             {"endtime", "end_time"},
                                             {"flags", "flags"}}),
                                  to);
        });
    if (has_reservations && !found.reservations) found.reservations.emplace();
}

}  // namespace rackfit::io::detail
