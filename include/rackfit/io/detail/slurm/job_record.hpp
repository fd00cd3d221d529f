#pragma once

/// \file
/// A job under `scontrol`'s keys.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/record.hpp>

namespace rackfit::io::detail {

/// The most that a node can have of a total, when each of the others has something.
[[nodiscard]] inline std::int64_t share_of_one(std::int64_t total, std::uint32_t nodes) noexcept {
    return total % nodes == 0 ? total / nodes : std::max<std::int64_t>(total - nodes + 1, 1);
}

[[nodiscard]] inline bool takes_whole_nodes(const slurm_record& record) {
    return record.has("exclusive") ? is_one_of(record["exclusive"], {"node", "true"})
                                   : is_one_of(record["oversubscribe"], {"no", "none"});
}

/// What the job takes of each node, as far as the record says.
inline void read_usage(const slurm_record& record, role_draft& role) {
    const std::uint32_t nodes = role.placed.request.nodes;
    std::string_view tres = record["alloctres"];
    for (const std::string_view other : {"tres", "reqtres"})
        tres = tres.empty() ? record[other] : tres;

    const gres_count gres = parse_gres(record["trespernode"]);
    const gres_count for_job = parse_gres(record["tresperjob"]);
    const std::int64_t total = std::max<std::int64_t>(tres_amount(tres, "gres/gpu"), for_job.gpus);
    const std::int64_t share = share_of_one(total, nodes);
    const std::int64_t listed = std::max(gres.gpus, parse_gres(record["gres"]).gpus);
    const std::int64_t gpus = std::max(listed, share);
    role.gpu_type = gres.type.empty() ? for_job.type : gres.type;
    role.gpus_needed = static_cast<std::uint32_t>(std::min<std::int64_t>(gpus, max_nodes));

    const bool has_uncounted =
        parse_gres(record["trespertask"]).gpus + parse_gres(record["trespersocket"]).gpus > 0;
    const bool has_parts =
        gres.has_parts || contains(tres, "gres/shard") || contains(tres, "gres/mps");
    role.needs_no_gpu = gpus == 0 && !tres.empty() && !has_uncounted && !has_parts;
    if (takes_whole_nodes(record) || has_parts || (gpus == 0 && !role.needs_no_gpu)) return;
    const auto each = [&](std::string_view name) {
        return (tres_amount(tres, name) + nodes - 1) / nodes;
    };
    role.placed.request.portion =
        portion{.gpus = role.gpus_needed, .cpu = 1000 * each("cpu"), .memory = each("mem")};
    role.placed.request.ranks_per_node = 1;
}

inline void read_constraints(const slurm_record& record, job_draft& job, findings& found) {
    role_draft& role = job.roles.front();
    role.avoid = found.expand(record.at, record["excnodelist"]);
    if (const std::string_view features = record["features"]; !features.empty()) {
        auto filter = parse_features(features);
        filter ? void(role.filter = std::move(*filter))
               : job.pin(text("it has the constraint ", excerpt(features)));
    }
    if (!record["reqnodelist"].empty()) job.pin("it asks for nodes by name");
    if (is_one_of(record["contiguous"], {"1", "true"})) job.pin("it asks for contiguous nodes");
    if (to_count(record["hetjobid"]).value_or(0) > 0)
        job.pin("it is a part of a heterogeneous job");
}

/// "16" or "8-16". False if the record does not say.
inline bool read_size(const slurm_record& record, request& wanted) {
    const word_list range = split(record["numnodes"], "-");
    const std::uint32_t least = to_count(range.front()).value_or(0);
    wanted.nodes = std::max(least, to_count(range.back()).value_or(0));
    if (least < wanted.nodes) wanted.min_nodes = least;
    return least > 0 && wanted.nodes <= max_nodes;
}

[[nodiscard]] inline slurm_request read_shape(const slurm_record& record) {
    const std::uint32_t segment = to_count(record["segmentsize"]).value_or(0);
    return {.segment = segment > 0 ? std::optional{segment} : std::nullopt,
            .spread_segments = segment > 0 && is_word(record["spreadsegments"], "yes"),
            .consolidate_segments = segment > 0 && is_word(record["consolidatesegments"], "yes"),
            .exclusive_topo =
                is_word(record["exclusive"], "topo") || is_word(record["oversubscribe"], "topo")};
}

/// `nodes` are those of a job that runs. One that has none is added if it waits.
inline void add_slurm_job(const slurm_record& record, std::vector<std::string> nodes,
                          findings& found) {
    found.lists_jobs = true;
    job_draft job{.label = record.at.label,
                  .id = record.required("jobid"),
                  .roles = {role_draft{.nodes = std::move(nodes)}}};
    role_draft& role = job.roles.front();
    request& wanted = role.placed.request;
    wanted.nodes = rackfit::detail::size32(role.nodes);
    if (role.nodes.empty()) {
        found.slurm_jobs_without_nodes.insert(job.id);
        if (!is_one_of(record["jobstate"], {"pending", "pd"}) || !read_size(record, wanted)) return;
        job.waits_for = record["reason"];
    } else {
        job.terms.start = parse_slurm_time(record["starttime"]);
    }
    wanted.duration = parse_time_limit(record["timelimit"]);
    read_usage(record, role);
    read_constraints(record, job, found);

    const std::uint32_t priority = to_count(record["priority"]).value_or(0);
    job.priority = priority;
    job.submitted = parse_slurm_time(record["submittime"]).value_or(0);
    job.terms.priority = narrowed_priority(priority);
    job.terms.owner = split(record["userid"], "(").front();
    job.attributes = {{"user", job.terms.owner}};
    for (const auto& [name, key] :
         {std::pair{"name", "jobname"}, {"qos", "qos"}, {"account", "account"}})
        job.attributes.emplace_back(name, record[key]);
    for (const auto& [name, key] : {std::pair{"name", "jobname"},
                                    {"qos", "qos"},
                                    {"account", "account"},
                                    {"user", "userid"},
                                    {"partition", "partition"}}) {
        if (!record.has(key)) job.unknown.emplace_back(name);
    }
    for (std::string& each : record.list("partition"))
        job.attributes.emplace_back("partition", std::move(each));
    found.slurm_jobs.push_back({std::move(job), read_shape(record),
                                to_count(split(record["switches"], "@").front()).value_or(0),
                                std::string{record["partition"]},
                                std::string{record["reservation"]}});
}

}  // namespace rackfit::io::detail
