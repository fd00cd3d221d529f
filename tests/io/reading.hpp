#pragma once

/// \file
/// What was read, as short texts that a test can spell out.

#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <rackfit/io/load.hpp>

#include "support/status.hpp"

namespace support {

using read_result = rackfit::result<rackfit::io::loaded<>>;

/// The levels, and then the path of each node, with "?" for a stand-in.
inline std::string outline(const read_result& read) {
    if (!read) return read.error().message();
    const rackfit::topology& named = read->state.cluster.topology();
    const rackfit::tree& shape = named.tree();
    std::string out;
    for (const auto level : shape.levels()) out += shape.name(level) + " ";
    out.back() = ':';
    for (const auto node : shape.nodes()) {
        for (const auto level : shape.levels()) {
            const auto domain = shape.domain_of(node, level);
            out += level == rackfit::level_id{0} ? " " : "/";
            out += shape.is_unknown(domain) ? "?" : named.label(domain);
        }
    }
    return out;
}

inline std::string outline(std::string_view text) {
    return outline(rackfit::io::parse(text));
}

/// A character for each node: down, cordoned, busy, tainted, held or otherwise kept, or free.
inline std::string conditions(const read_result& read) {
    if (!read) return read.error().message();
    const auto& cluster = read->state.cluster;
    const auto mark = [&](rackfit::node_id node) {
        if (cluster.is(node, rackfit::node_flag::down)) return 'x';
        if (cluster.is(node, rackfit::node_flag::cordoned)) return 'c';
        if (cluster.is(node, rackfit::node_flag::running)) return '#';
        if (cluster.is(node, rackfit::node_flag::tainted)) return 't';
        return cluster.is_free(node) ? '.' : 'h';
    };
    std::string out;
    for (const auto node : cluster.tree().nodes()) out += mark(node);
    return out;
}

/// Each job, with its nodes in rank order.
inline std::string jobs(const read_result& read) {
    if (!read) return read.error().message();
    std::string out;
    for (const auto& job : read->state.cluster.jobs()) {
        out += (out.empty() ? "" : "; ") + job.id + ":";
        for (const auto& role : job.roles) {
            out += &role == job.roles.data() ? "" : " |";
            for (const auto node : role.nodes)
                out +=
                    " " +
                    (node == rackfit::no_node ? "-" : read->state.cluster.topology().label(node));
        }
    }
    return out;
}

/// Each taint, with its nodes.
inline std::string taints(const read_result& read) {
    if (!read) return read.error().message();
    const auto& cluster = read->state.cluster;
    std::string out;
    for (const std::string& tag : cluster.tags(rackfit::taint_prefix)) {
        out += (out.empty() ? "" : "; ") + tag.substr(rackfit::taint_prefix.size()) + ":";
        for (const auto node : cluster.nodes_tagged(tag))
            out += " " + cluster.topology().label(node);
    }
    return out;
}

inline const rackfit::request& request_of(const read_result& read, const std::string& id,
                                          std::size_t role = 0) {
    const auto* const job = read.value().state.cluster.find_job(id);
    REQUIRE(job != nullptr);
    return job->roles[role].request;
}

/// The nodes that the job's rules and taints would let it have, were they free.
inline std::string allowed_to(const read_result& read, const std::string& id) {
    const auto& cluster = read.value().state.cluster;
    const rackfit::detail::node_context host{cluster};
    const rackfit::detail::availability open{host.view, request_of(read, id), {}};
    std::string out;
    open.usable(rackfit::detail::cause::tainted).for_each([&](rackfit::node_id node) {
        out += (out.empty() ? "" : " ") + cluster.topology().label(node);
    });
    return out;
}

inline void check_warns(const read_result& read, std::string_view part) {
    std::string all;
    for (const std::string& each : read.value().warnings) all += each + '\n';
    CHECK_MESSAGE(all.find(part) != std::string::npos, all);
}

/// As Windows saves it.
inline std::string as_utf16(std::string_view ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char each : ascii) bytes += std::string{each, '\0'};
    return bytes;
}

}  // namespace support
