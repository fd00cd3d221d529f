#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <rackfit/repair/repair.hpp>

#include "support/racks.hpp"

namespace repair_tests {

using names = std::vector<std::string>;
using named_plan = rackfit::basic_repair_plan<std::string>;
using rungs = std::vector<std::optional<rackfit::rung>>;

/// The size of each rack of each block.
inline support::cluster cluster_of(const std::vector<std::vector<std::uint32_t>>& blocks) {
    return support::cluster{support::blocks_of(blocks)};
}

inline rackfit::node_id node(const support::cluster& state, const std::string& name) {
    return name.empty() ? rackfit::no_node : state.topology().find_node(name).value();
}

inline std::vector<rackfit::node_id> nodes(const support::cluster& state, const names& labels) {
    std::vector<rackfit::node_id> found;
    for (const std::string& name : labels) found.push_back(node(state, name));
    return found;
}

/// A vacant rank has an empty name.
template <class Nodes>
names names_of(const support::cluster& state, const Nodes& list) {
    names labels;
    for (const rackfit::node_id each : list) {
        labels.push_back(each == rackfit::no_node ? "" : state.topology().label(each));
    }
    return labels;
}

inline const rackfit::placement& role_of(const support::cluster& state, const std::string& id) {
    return state.find_job(id)->roles.front();
}

inline names ranks(const support::cluster& state, const std::string& id) {
    return names_of(state, role_of(state, id).nodes);
}

inline names spares(const support::cluster& state, const std::string& id) {
    return names_of(state, role_of(state, id).spares);
}

inline support::rack_counts racks_of(const support::cluster& state, const std::string& id) {
    return support::by_rack(state, role_of(state, id).nodes);
}

inline rackfit::placement placed_on(const support::cluster& state, const rackfit::request& wanted,
                                    const names& ranks, const names& spares = {}) {
    const auto used = nodes(state, ranks);
    const auto kept = nodes(state, spares);
    return {wanted, {used.begin(), used.end()}, {kept.begin(), kept.end()}};
}

inline void adopt(support::cluster& state, const std::string& id, const rackfit::request& wanted,
                  const names& ranks, const names& spares = {},
                  const rackfit::job_terms& terms = {}) {
    state.adopt({id, {placed_on(state, wanted, ranks, spares)}, terms}).value();
}

/// Plans and applies the repair.
inline named_plan fail(support::cluster& state, const std::vector<rackfit::node_id>& failed,
                       const rackfit::repair_options& options = {}) {
    named_plan made = plan_repair(state, failed, options).value();
    commit(state, made).value();
    return made;
}

inline named_plan fail(support::cluster& state, std::initializer_list<const char*> failed,
                       const rackfit::repair_options& options = {}) {
    return fail(state, nodes(state, {failed.begin(), failed.end()}), options);
}

/// `racks` is their letters.
inline named_plan fail_racks(support::cluster& state, const std::string& racks,
                             const rackfit::repair_options& options = {}) {
    std::vector<rackfit::node_id> failed;
    for (const char name : racks) {
        const auto all = state.tree().nodes(support::rack(state, name));
        failed.insert(failed.end(), all.begin(), all.end());
    }
    return fail(state, failed, options);
}

inline const rackfit::basic_job_repair<std::string>& repair_of(const named_plan& made,
                                                               const std::string& id) {
    return made.repairs.at(static_cast<std::size_t>(
        std::ranges::find(made.repairs, id, &rackfit::basic_job_repair<std::string>::job) -
        made.repairs.begin()));
}

/// How each damaged slice of the job is mended.
inline rungs rungs_of(const named_plan& made, const std::string& id) {
    rungs used;
    for (const rackfit::slice_repair& each : repair_of(made, id).slices) used.push_back(each.by);
    return used;
}

/// The jobs that can run again, in ascending order.
inline names mended(const named_plan& made) {
    names ids;
    for (const auto& each : made.repairs) {
        if (each.status == rackfit::status::ok) ids.push_back(each.job);
    }
    std::ranges::sort(ids);
    return ids;
}

/// All that a cluster knows, for showing that a call changed nothing.
inline auto digest(const support::cluster& state) {
    std::vector<rackfit::node_set> flags;
    flags.reserve(rackfit::all_flags.size());
    for (const auto flag : rackfit::all_flags) flags.push_back(state.nodes(flag));
    return std::tuple{std::vector(state.jobs().begin(), state.jobs().end()), flags, state.holds(),
                      state.reserve(), state.free_count()};
}

}  // namespace repair_tests
