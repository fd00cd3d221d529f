#pragma once

/// \file
/// The members of a state that say what came from its host: `observed` and `queue`.

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/io/json/job.hpp>
#include <rackfit/operate/snapshot.hpp>

namespace rackfit::io::detail {

[[nodiscard]] inline observed_facts read_observed_facts(const field& value, const topology& named) {
    record members{value};
    observed_facts said;
    members.read("down", said.down, read_nodes, std::cref(named));
    members.read("cordoned", said.cordoned, read_nodes, std::cref(named));
    members.read("tags", said.tags, &field::strings);
    members.read("holds", said.holds, &field::strings);
    members.finish();
    return said;
}

template <saved_id JobId>
[[nodiscard]] basic_observations<JobId> read_observations(const field& value,
                                                          const topology& named) {
    record members{value};
    basic_observations<JobId> seen;
    if (const auto facts = members.find("facts")) {
        facts->for_each_member([&](const std::string& subject, const field& each) {
            seen.facts[subject] = read_observed_facts(each, named);
        });
    }
    if (const auto jobs = members.find("jobs")) {
        jobs->for_each([&](const field& each) {
            record job{each};
            observed_job& said = seen.jobs[read_id<JobId>(job["id"])];
            said.terms = read_terms(job);
            job["roles"].for_each([&](const field& entry) {
                record role{entry};
                said.requests.push_back(read_request(role, named));
                role.finish();
            });
            job.finish();
        });
    }
    members.finish();
    return seen;
}

/// Jobs come in the cluster's order. Null if nothing has been observed.
template <saved_id JobId>
[[nodiscard]] json write_observations(const basic_observations<JobId>& seen,
                                      const basic_cluster<JobId>& cluster) {
    const topology& named = cluster.topology();
    json out;
    for (const auto& [subject, said] : seen.facts) {
        json& entry = out["facts"][subject];
        if (!said.down.empty()) entry["down"] = write_nodes(said.down, named);
        if (!said.cordoned.empty()) entry["cordoned"] = write_nodes(said.cordoned, named);
        put(entry, "tags", said.tags);
        put(entry, "holds", said.holds);
    }
    for (const auto& job : cluster.jobs()) {
        const auto said = seen.jobs.find(job.id);
        if (said == seen.jobs.end()) continue;
        json& entry = out["jobs"].emplace_back(json{{"id", text(job.id)}});
        write_terms(entry, said->second.terms);
        for (const request& role : said->second.requests)
            write_request(entry["roles"].emplace_back(), role, named);
    }
    return out;
}

template <saved_id JobId>
[[nodiscard]] std::vector<basic_queued_job<JobId>> read_queue(const field& list,
                                                              const topology& named) {
    std::vector<basic_queued_job<JobId>> queue;
    list.for_each([&](const field& each) {
        record members{each};
        basic_queued_job<JobId> job{.id = read_id<JobId>(members["id"]),
                                    .terms = read_terms(members)};
        const auto roles = members.find("roles");
        job.wanted =
            roles ? read_gang(members, *roles, named) : gang{{read_request(members, named)}};
        members.read("reason", job.reason, &field::string);
        members.finish();
        queue.push_back(std::move(job));
    });
    return queue;
}

}  // namespace rackfit::io::detail
