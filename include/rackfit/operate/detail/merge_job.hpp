#pragma once

/// \file
/// One job, from what we have saved and what its host says now.
///
/// Member by member, the host's word replaces ours only if ours is still what the host last said.
/// So a term or a rule that was set here stays, and one that changes there is followed.

#include <concepts>
#include <cstddef>
#include <set>
#include <vector>

#include <rackfit/operate/snapshot.hpp>
#include <rackfit/rules/detail/resize.hpp>
#include <rackfit/rules/resolve.hpp>

namespace rackfit::detail {

template <class T, class... Members>
void keep_edits(T& read, const T& saved, const T& last, Members T::*... members) {
    ((saved.*members == last.*members ? void() : void(read.*members = saved.*members)), ...);
}

/// What the host says now, with what we have added, and without what we have removed.
template <std::equality_comparable T>
[[nodiscard]] std::vector<T> merged_list(std::vector<T> read, const std::vector<T>& saved,
                                         const std::vector<T>& last) {
    if (read == last) return saved;
    const auto has = [](const std::vector<T>& list, const T& each) {
        return std::ranges::count(list, each) > 0;
    };
    std::erase_if(read, [&](const T& each) { return has(last, each) && !has(saved, each); });
    for (const T& each : saved) {
        if (!has(last, each) && !has(read, each)) read.push_back(each);
    }
    return read;
}

[[nodiscard]] inline job_terms merged_terms(job_terms read, const job_terms& saved,
                                            const job_terms& last) {
    using t = job_terms;
    keep_edits(read, saved, last, &t::movable, &t::priority, &t::cost, &t::checkpoint,
               &t::checkpoint_interval, &t::restart, &t::owner, &t::last_move);
    if (!read.start) read.start = saved.start;
    return read;
}

/// Its size and its portion are facts, and always the host's. If our edits no longer suit those,
/// they are dropped.
[[nodiscard]] inline request merged_request(const tree& shape, const request& read,
                                            const request& saved, const request& last) {
    using r = request;
    using s = selector;
    request merged = read;
    keep_edits(merged, saved, last, &r::slice, &r::spares, &r::spread, &r::balanced, &r::borrow,
               &r::min_nodes, &r::duration, &r::slice_level, &r::within, &r::prefer_within,
               &r::exclusive, &r::at_most, &r::groups, &r::nodes_per, &r::prefer, &r::hold,
               &r::hold_owner, &r::bonds, &r::replicas_per, &r::replica);
    keep_edits(merged.selector, saved.selector, last.selector, &s::any_of, &s::tolerates,
               &s::unsupported);
    for (const auto list : {&s::all_of, &s::none_of})
        merged.selector.*list =
            merged_list(read.selector.*list, saved.selector.*list, last.selector.*list);
    // A listing may have no column for these, and a running job does not lose them.
    merged.avoid =
        read.avoid.empty() ? saved.avoid : merged_list(read.avoid, saved.avoid, last.avoid);
    if (!merged.duration) merged.duration = saved.duration;
    return resolve(shape, merged) ? merged : read;
}

/// A host may list the nodes in any order, so if they are the same, our ranks stand.
[[nodiscard]] inline placement merged_role(const tree& shape, placement read,
                                           const placement& saved, const request& last) {
    const auto in_order = [](const placement& role) {
        return std::multiset<node_id>{role.nodes.begin(), role.nodes.end()};
    };
    read.request = merged_request(shape, read.request, saved.request, last);
    if (read.spares.empty()) read.spares = saved.spares;
    if (in_order(read) != in_order(saved) || !read.gpus.empty()) return read;
    read.nodes = saved.nodes;
    if (read.request.portion == saved.request.portion) read.gpus = saved.gpus;
    return read;
}

/// A host that knows nothing of roles lists a gang of ours as one, on the same nodes.
[[nodiscard]] inline bool has_same_nodes(const role_list& a, const role_list& b) {
    const auto nodes_of = [](const role_list& roles) {
        std::set<node_id> nodes;
        for (const placement& role : roles) nodes.insert(role.nodes.begin(), role.nodes.end());
        return nodes;
    };
    return nodes_of(a) == nodes_of(b);
}

template <key JobId>
[[nodiscard]] basic_job<JobId> merged_job(const tree& shape, basic_job<JobId> read,
                                          const basic_job<JobId>& saved, observed_job last) {
    read.terms = merged_terms(read.terms, saved.terms, last.terms);
    if (read.roles.size() == saved.roles.size()) {
        last.requests.resize(read.roles.size());
        for (std::size_t at = 0; at < read.roles.size(); ++at)
            read.roles[at] = merged_role(shape, read.roles[at], saved.roles[at], last.requests[at]);
    } else if (last.requests.size() != saved.roles.size() &&
               has_same_nodes(read.roles, saved.roles)) {
        read.roles = saved.roles;
    }
    return read;
}

}  // namespace rackfit::detail
