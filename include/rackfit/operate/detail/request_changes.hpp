#pragma once

/// \file
/// The ways to ask for less, one field at a time.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <rackfit/model/gang.hpp>

namespace rackfit {

/// A job that differs from another in one field.
struct request_change {
    std::string
        field{};  ///< A member of `request` or `gang`; or `nodes_and_slice`, for one smaller slice.

    /// The new number, if it is one; otherwise the rule is dropped from every role.
    std::optional<std::int64_t> value{};

    gang wanted{};  ///< The whole job after the change.

    friend bool operator==(const request_change&, const request_change&) = default;
};

namespace detail {

template <std::predicate<const gang&> Fits>
class change_finder {
public:
    /// Numbers are changed in the one role. The gang must outlive it.
    change_finder(const gang& wanted, std::size_t role, Fits fits)
        : wanted_{&wanted}, role_{role}, fits_{std::move(fits)} {}

    /// Those with which the job fits: what is given up most easily first, and its size last.
    [[nodiscard]] std::vector<request_change> run() && {
        const request& role = wanted_->roles[role_];
        drop("balanced", &request::balanced);
        drop("spread", &request::spread);
        lessen("spares", 0, role.spares, 1,
               [&](gang& job, std::uint32_t spares) { job.roles[role_].spares = spares; });
        const auto minutes = static_cast<std::uint32_t>(
            std::min<std::int64_t>(role.duration.value_or(0) / 60, max_nodes));
        lessen("duration", 1, minutes, 60, [](gang& job, std::uint32_t length) {
            for (request& each : job.roles)
                each.duration = std::min<std::int64_t>(each.duration.value_or(length), length);
        });
        drop("exclusive", &request::exclusive);
        drop("nodes_per", &request::nodes_per);
        drop("replicas_per", &gang::replicas_per);
        drop("at_most", &request::at_most, &gang::at_most);
        drop("replica_at_most", &gang::replica_at_most);
        drop("within", &request::within, &gang::within);
        drop("replica_within", &gang::replica_within);
        drop("groups", &request::groups);
        drop("avoid", &request::avoid);
        offer("selector", {}, [](gang& job) {
            for (request& each : job.roles) each.selector = {.tolerates = each.selector.tolerates};
        });
        cut_slices(role.slice);
        lessen("replicas", 1, wanted_->replicas, 1,
               [](gang& job, std::uint32_t replicas) { job.replicas = replicas; });
        lessen("nodes", 1, role.min_nodes.value_or(role.nodes) / role.ranks_per_step(),
               role.ranks_per_step(), [&](gang& job, std::uint32_t nodes) { resize(job, nodes); });
        if (found_.empty() || role.nodes == role.slice)
            lessen("nodes_and_slice", 1, role.slice, 1, [&](gang& job, std::uint32_t nodes) {
                resize(job, nodes);
                job.roles[role_].slice = nodes;
                job.roles[role_].groups.clear();
            });
        return std::move(found_);
    }

private:
    void resize(gang& job, std::uint32_t nodes) const {
        job.roles[role_].nodes = nodes;
        job.roles[role_].min_nodes.reset();
    }

    template <std::invocable<gang&> Edit>
    bool offer(const char* field, std::optional<std::int64_t> value, Edit edit) {
        gang job = *wanted_;
        edit(job);
        if (job == *wanted_ || !fits_(job)) return false;
        found_.push_back({field, value, std::move(job)});
        return true;
    }

    template <class Rule>
    static void clear(gang& job, Rule gang::* rule) {
        job.*rule = {};
    }

    template <class Rule>
    static void clear(gang& job, Rule request::* rule) {
        for (request& each : job.roles) each.*rule = {};
    }

    template <class... Rules>
        requires(std::is_member_object_pointer_v<Rules> && ...)
    void drop(const char* field, Rules... rules) {
        offer(field, {}, [&](gang& job) { (clear(job, rules), ...); });
    }

    /// The greatest multiple of `unit` that fits, by bisection: from `least` times it, and below
    /// `present` times.
    template <std::invocable<gang&, std::uint32_t> Set>
    void lessen(const char* field, std::uint32_t least, std::uint32_t present, std::uint32_t unit,
                Set set) {
        const std::size_t before = found_.size();
        for (std::uint32_t next = least; least < present; next = least + (present - least) / 2) {
            if (offer(field, next * unit, [&](gang& job) { set(job, next * unit); })) {
                found_.erase(found_.begin() + static_cast<std::ptrdiff_t>(before),
                             found_.end() - 1);
                least = next + 1;
            } else {
                present = next;
            }
        }
    }

    void cut_slices(std::uint32_t slice) {
        for (std::uint32_t parts = 2; parts <= slice; ++parts) {
            if (slice % parts == 0 && offer("slice", slice / parts, [&](gang& job) {
                    job.roles[role_].slice = slice / parts;
                }))
                return;
        }
    }

    const gang* wanted_;
    std::size_t role_;
    Fits fits_;
    std::vector<request_change> found_;
};

}  // namespace detail
}  // namespace rackfit
