#pragma once

/// \file
/// Who asks for nodes, and which holds and tags then count.

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <rackfit/model/expected_stay.hpp>
#include <rackfit/rules/detail/host/job_reader.hpp>
#include <rackfit/rules/detail/host/state_reader.hpp>

namespace rackfit::detail {

/// Why a role may not use a node, in the order in which a refusal counts them.
enum class cause : std::uint8_t {
    // What holds even on an empty, healthy cluster.
    avoided,
    selector,
    // What holds whichever jobs leave.
    unsupported,
    down,
    cordoned,
    tainted,
    held,
    // The claims of other jobs.
    reserve,
    running,
    spare,
    fenced,
    shared,
    // What this one call adds. The filter is last, so that it is asked about the fewest nodes.
    region,
    filter,
};

/// Who asks, and what it may use besides free nodes.
struct access {
    period stay{};  ///< A hold that misses it bars nothing.
    const hold* own_hold = nullptr;
    std::string_view owner{};         ///< That of a running job.
    bool reserve = false;             ///< It may take idle reserves, as a repair does.
    bool may_borrow = true;           ///< Otherwise the request's `borrow` is ignored.
    std::optional<job_number> job{};  ///< For the host's filter.

    /// What the job has already. No hold or loan bars it from those nodes, and it may stay in its
    /// exclusive domains even if they have come to be shared.
    std::span<const placement> own{};

    const node_set* region = nullptr;  ///< Where a planner confines it to.
};

/// The access of a job that starts `now`, and may use the hold of this name, if that is not empty.
[[nodiscard]] inline result<access> access_for(const state_reader& state,
                                               std::string_view hold_name, seconds now,
                                               seconds duration) {
    const access allowed{expected_stay(now, duration),
                         hold_name.empty() ? nullptr : state.find_hold(hold_name)};
    if (hold_name.empty() || allowed.own_hold != nullptr) return allowed;
    return invalid("hold: there is none named ", quote(hold_name));
}

/// The access of a running job.
[[nodiscard]] inline access access_for(const job_reader& jobs, job_number job, seconds now) {
    return {.stay = remaining_stay(now, jobs.terms(job).start, duration_of(jobs.peek_roles(job))),
            .owner = jobs.terms(job).owner,
            .job = job};
}

[[nodiscard]] inline result<> check_hold_name(const state_reader& state, std::string_view name) {
    if (name.empty()) return invalid("hold: it needs a name");
    if (state.find_hold(name) != nullptr) return invalid("hold: ", quote(name), " is in use");
    return {};
}

/// Whether the hold keeps a role off its nodes.
[[nodiscard]] inline bool bars(const hold& other, const request& wanted,
                               const access& allowed) noexcept {
    if (!other.during.overlaps(allowed.stay)) return false;
    const std::string_view owner = allowed.owner.empty() ? wanted.hold_owner : allowed.owner;
    return &other != allowed.own_hold && other.name != wanted.hold &&
           (owner.empty() || other.owner != owner);
}

/// Removes from a set what the selector's tags rule out. `tagged` gives those that have a tag.
template <std::copyable Set, std::invocable<const std::string&> Tagged>
void keep_selected(const selector& rule, Set& members, Tagged tagged) {
    for (const std::string& tag : rule.all_of) members &= tagged(tag);
    for (const std::string& tag : rule.none_of) members -= tagged(tag);
    if (rule.any_of.empty()) return;
    Set without_any = members;
    for (const std::string& tag : rule.any_of) without_any -= tagged(tag);
    members -= without_any;
}

}  // namespace rackfit::detail
