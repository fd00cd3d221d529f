#pragma once

/// \file
/// Jobs and JobSets, which say how many pods are to come.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include <rackfit/io/detail/kubernetes/pod.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline batch_job read_batch_job(const field& object) {
    const field spec = member(object, "spec");
    const field status = member(object, "status");
    const field pods = member(spec, "template");
    label_map marks = marks_of(member(pods, "metadata"));
    marks.merge(marks_of(member(object, "metadata")));
    marks.try_emplace("job-name", scalar(object, {"metadata", "name"}));
    const auto count = [&](const char* key) {
        return to_count(first_label(marks, {key})).value_or(0);
    };

    batch_job job{.group = text(namespace_of(object), "/", group_of(member(pods, "spec"), marks)),
                  .parallelism = to_count(scalar(spec, {"parallelism"})).value_or(1),
                  .is_suspended = is_true(member(spec, "suspend")),
                  .replicated_job = first_label(marks, {"jobset.sigs.k8s.io/replicatedjob-name"}),
                  .replicas = count("jobset.sigs.k8s.io/replicatedjob-replicas"),
                  .global_replicas = count("jobset.sigs.k8s.io/global-replicas")};
    const std::uint32_t completions =
        to_count(scalar(spec, {"completions"})).value_or(job.parallelism);
    const std::uint32_t done = to_count(scalar(status, {"succeeded"})).value_or(0);
    job.active = std::min(job.parallelism, rackfit::detail::excess(completions, done));
    for_each_element(member(status, "conditions"), [&](const field& each) {
        if (is_one_of(scalar(each, {"type"}), {"complete", "failed"}) &&
            is_word(scalar(each, {"status"}), "true"))
            job.active = 0;
    });
    return job;
}

/// The Jobs of each replicated job that waits for no other.
[[nodiscard]] inline std::map<std::string, std::uint32_t> read_job_set(const field& spec) {
    const bool is_in_order =
        is_word(scalar(spec, {"startuppolicy", "startuppolicyorder"}), "inorder");
    std::map<std::string, std::uint32_t> jobs;
    for_each_element(member(spec, "replicatedjobs"), [&](const field& each) {
        if (member(each, "dependson").value().empty() && (jobs.empty() || !is_in_order))
            jobs[scalar(each, {"name"})] = to_count(scalar(each, {"replicas"})).value_or(1);
    });
    return jobs;
}

}  // namespace rackfit::io::detail
