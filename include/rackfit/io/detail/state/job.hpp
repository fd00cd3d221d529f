#pragma once

/// \file
/// A job in JSON: one flat object with its identifier, request, terms and nodes.

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include <rackfit/io/detail/state/nodes.hpp>
#include <rackfit/io/detail/state/portion.hpp>
#include <rackfit/io/saved_id.hpp>
#include <rackfit/model/detail/rules.hpp>
#include <rackfit/model/gang.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::io::detail {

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

[[nodiscard]] inline std::int64_t read_cost(const field& value) {
    return value.whole(0, max_cost);
}

[[nodiscard]] inline std::int32_t read_priority(const field& value) {
    using limits = std::numeric_limits<std::int32_t>;
    return static_cast<std::int32_t>(value.whole(limits::min(), limits::max()));
}

[[nodiscard]] inline selector read_selector(const field& value) {
    record members{value};
    selector rule;
    members.read("all_of", rule.all_of, &field::strings);
    members.read("any_of", rule.any_of, &field::strings);
    members.read("none_of", rule.none_of, &field::strings);
    members.finish();
    return rule;
}

/// An empty name would silently mean that there is no rule.
[[nodiscard]] inline std::string read_level(const field& value) {
    if (value.string().empty()) value.fail("must name a level");
    return value.string();
}

[[nodiscard]] inline std::vector<span_limit> read_span_limits(const field& limits) {
    std::vector<span_limit> all;
    limits.for_each_member([&](const std::string& level, const field& count) {
        all.push_back({level, count.count(1)});
    });
    return all;
}

[[nodiscard]] inline std::vector<bond> read_bonds(const field& list) {
    std::vector<bond> all;
    list.for_each([&](const field& each) {
        record members{each};
        all.push_back(
            {members["number"].count(), read_level(members["level"]), members["domains"].count(1)});
        members.finish();
    });
    return all;
}

/// `nodes` may be left out for a portion. A role of a gang may have 0, and is then not validated.
[[nodiscard]] inline request read_request(record& job, const tree& shape,
                                          std::uint32_t least_nodes = 1) {
    request wanted;
    job.read("portion", wanted.portion, read_portion);
    if (wanted.portion) {
        job.read("nodes", wanted.nodes, &field::count, 1U);
    } else {
        wanted.nodes = job["nodes"].count(least_nodes);
    }
    job.read("slice", wanted.slice, &field::count, 1U);
    job.read("spares", wanted.spares, &field::count, 0U);
    job.read("spread", wanted.spread, &field::flag);
    job.read("borrow", wanted.borrow, &field::flag);
    job.read("min_nodes", wanted.min_nodes, &field::count, 1U);
    job.read("duration", wanted.duration, &field::seconds);
    job.read("slice_level", wanted.slice_level, read_level);
    job.read("within", wanted.within, read_level);
    job.read("exclusive", wanted.exclusive, read_level);
    job.read("selector", wanted.selector, read_selector);
    job.read("at_most", wanted.at_most, read_span_limits);
    job.read("bonds", wanted.bonds, read_bonds);
    if (const auto groups = job.find("groups")) {
        groups->for_each_member([&](const std::string& level, const field& nodes) {
            wanted.groups.push_back({level, nodes.count(1)});
        });
        // The members of an object have no order, and a request wants the narrowest first.
        std::ranges::sort(wanted.groups, std::greater{},
                          [&](const group& each) { return shape.find_level(each.level); });
    }
    if (wanted.nodes > 0) job.object().require(rackfit::detail::resolve(shape, wanted));
    return wanted;
}

/// A job that is not placed yet, and lists its `roles`.
[[nodiscard]] inline gang read_gang(record& job, const field& roles, const tree& shape) {
    gang wanted;
    roles.for_each([&](const field& each) {
        record role{each};
        wanted.roles.push_back(read_request(role, shape, 0));
        role.finish();
    });
    job.read("replicas", wanted.replicas, &field::count, 1U);
    job.read("within", wanted.within, read_level);
    job.read("at_most", wanted.at_most, read_span_limits);
    job.read("replica_within", wanted.replica_within, read_level);
    job.read("replica_at_most", wanted.replica_at_most, read_span_limits);
    job.object().require(requests_of(shape, wanted));
    return wanted;
}

inline void write_request(json& job, const request& wanted) {
    job["nodes"] = wanted.nodes;
    put(job, "slice", wanted.slice, 1);
    put(job, "spares", wanted.spares);
    put(job, "spread", wanted.spread);
    put(job, "borrow", wanted.borrow);
    put(job, "min_nodes", wanted.min_nodes);
    put(job, "duration", wanted.duration);
    put(job, "slice_level", wanted.slice_level);
    put(job, "within", wanted.within);
    put(job, "exclusive", wanted.exclusive);
    for (const auto& [level, domains] : wanted.at_most) {
        json& limit = job["at_most"][level];
        limit = limit.is_null() ? domains : std::min(domains, limit.get<std::uint32_t>());
    }
    for (const auto& [level, nodes] : wanted.groups) job["groups"][level] = nodes;
    for (const bond& each : wanted.bonds) {
        job["bonds"].push_back(
            {{"number", each.number}, {"level", each.level}, {"domains", each.domains}});
    }
    if (wanted.portion) job["portion"] = write_portion(*wanted.portion);
    if (!wanted.selector.empty()) {
        json& rule = job["selector"];
        put(rule, "all_of", wanted.selector.all_of);
        put(rule, "any_of", wanted.selector.any_of);
        put(rule, "none_of", wanted.selector.none_of);
    }
}

/// Those that are absent stay as they are in `terms`.
[[nodiscard]] inline job_terms read_terms(record& job, job_terms terms = {}) {
    job.read("movable", terms.movable, &field::flag);
    job.read("priority", terms.priority, read_priority);
    job.read("cost", terms.cost, read_cost);
    job.read("checkpoint", terms.checkpoint, &field::seconds);
    job.read("restart", terms.restart, &field::seconds);
    job.read("start", terms.start, &field::seconds);
    job.read("owner", terms.owner, &field::string);
    if (const auto value = job.find("last_move")) {
        record move{*value};
        terms.last_move = {move["time"].seconds(), read_cost(move["cost"])};
        move.finish();
    }
    return terms;
}

inline void write_terms(json& job, const job_terms& terms) {
    put(job, "movable", terms.movable);
    put(job, "priority", terms.priority);
    put(job, "cost", terms.cost);
    put(job, "checkpoint", terms.checkpoint);
    put(job, "restart", terms.restart);
    put(job, "start", terms.start);
    put(job, "owner", terms.owner);
    if (const auto& move = terms.last_move) {
        job["last_move"] = {{"time", move->time}, {"cost", move->cost}};
    }
}

[[nodiscard]] inline placement read_role(record& role, const topology& named) {
    placement placed{.request = read_request(role, named.tree())};
    const auto ranks = read_ranks(role["placement"], named);
    placed.nodes = {ranks.begin(), ranks.end()};
    if (const auto list = role.find("spare_nodes")) {
        const auto spares = read_nodes(*list, named);
        placed.spares = {spares.begin(), spares.end()};
    }
    role.read("gpus", placed.gpus, read_gpus);
    return placed;
}

inline void write_placement(json& role, const placement& placed, const topology& named) {
    role["placement"] = write_nodes(placed.nodes, named);
    if (!placed.spares.empty()) role["spare_nodes"] = write_nodes(placed.spares, named);
    if (placed.gpus != 0) role["gpus"] = write_gpus(placed.gpus);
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
        write_request(object, role.request);
        write_placement(object, role, named);
    }
}

template <saved_id JobId>
[[nodiscard]] basic_job<JobId> read_job(const field& value, const topology& named) {
    record members{value};
    basic_job<JobId> job{read_id<JobId>(members["id"]), read_roles(members, named),
                         read_terms(members)};
    members.finish();
    return job;
}

template <saved_id JobId>
[[nodiscard]] json write_job(const basic_job<JobId>& job, const topology& named) {
    json object{{"id", text(job.id)}};
    write_terms(object, job.terms);
    write_roles(object, job.roles, named);
    return object;
}

}  // namespace rackfit::io::detail
