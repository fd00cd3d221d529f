#pragma once

/// \file
/// A job in JSON: one flat object with its identifier, request, terms and nodes.

#include <charconv>
#include <concepts>
#include <string>
#include <vector>

#include <rackfit/io/json/placement.hpp>
#include <rackfit/io/json/request.hpp>
#include <rackfit/io/json/terms.hpp>
#include <rackfit/io/saved_id.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::io {
namespace detail {

template <saved_id JobId>
[[nodiscard]] JobId read_id(const field& value) {
    const std::string& name = value.string();
    if constexpr (std::integral<JobId>) {
        JobId id{};
        std::from_chars(name.data(), name.data() + name.size(), id);
        if (text(id) != name) value.fail(excerpt(name), " is not a job number");
        return id;
    } else {
        return name;
    }
}

/// As `read_nodes`, but null is a vacant rank.
[[nodiscard]] inline std::vector<node_id> read_ranks(const field& list, const topology& named) {
    if (!list.value().is_array()) return read_nodes(list, named);
    std::vector<node_id> ranks;
    list.for_each([&](const field& each) {
        ranks.push_back(each.value().is_null() ? no_node : node_named(named, each, each.string()));
    });
    return ranks;
}

[[nodiscard]] inline gpu_mask read_gpus(const field& list) {
    gpu_mask gpus = 0;
    list.for_each([&](const field& each) { gpus |= gpu_mask{1} << each.whole(0, max_gpus - 1); });
    return gpus;
}

[[nodiscard]] inline std::vector<gpu_mask> read_gpus_by_rank(const field& list) {
    if (!list.value().is_array() || list.value().empty() || !list.value().front().is_array())
        return {read_gpus(list)};
    std::vector<gpu_mask> all;
    list.for_each([&](const field& each) { all.push_back(read_gpus(each)); });
    return all;
}

[[nodiscard]] inline placement read_role(record& role, const topology& named) {
    placement placed{.request = read_request(role, named)};
    const auto ranks = read_ranks(role["placement"], named);
    placed.nodes = {ranks.begin(), ranks.end()};
    if (const auto list = role.find("spare_nodes")) {
        const auto spares = read_nodes(*list, named);
        placed.spares = {spares.begin(), spares.end()};
    }
    role.read("gpus", placed.gpus, read_gpus_by_rank);
    if (placed.request.portion.value_or(portion{}).gpus == 0) std::erase(placed.gpus, 0U);
    return placed;
}

/// A single role has its members in the job's own object; several are listed under "roles".
[[nodiscard]] inline role_list read_roles(record& job, const topology& named) {
    const auto list = job.find("roles");
    if (!list) return {read_role(job, named)};
    role_list roles;
    list->for_each([&](const field& each) {
        record role{each};
        roles.push_back(read_role(role, named));
        role.finish();
    });
    return roles;
}

inline void write_roles(json& job, const role_list& roles, const topology& named) {
    for (const placement& role : roles) {
        json& object = roles.size() == 1 ? job : job["roles"].emplace_back();
        write_request(object, role.request, named);
        write_placement(object, role, named);
    }
}

[[nodiscard]] inline json write_role_object(const role_list& roles, const topology& named) {
    json object = json::object();
    write_roles(object, roles, named);
    return object;
}

}  // namespace detail

/// A job that has its nodes, as the state file lists it.
template <saved_id JobId>
[[nodiscard]] basic_job<JobId> read_job(const field& value, const topology& named) {
    record members{value};
    basic_job<JobId> job{detail::read_id<JobId>(members["id"]), detail::read_roles(members, named),
                         read_terms(members)};
    members.finish();
    return job;
}

/// The inverse of `read_job`.
template <saved_id JobId>
[[nodiscard]] json write_job(const basic_job<JobId>& job, const topology& named) {
    json object{{"id", detail::text(job.id)}};
    write_terms(object, job.terms);
    detail::write_roles(object, job.roles, named);
    return object;
}

}  // namespace rackfit::io
