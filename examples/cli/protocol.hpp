#pragma once

/// \file
/// The operations of the protocol, which `operations.cpp` lists. Each reads its whole message
/// before it changes anything, and throws `bad_input` for a fault in it.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <rackfit/core/budget.hpp>
#include <rackfit/io/json/field.hpp>
#include <rackfit/io/json/nodes.hpp>
#include <rackfit/io/json/period.hpp>
#include <rackfit/io/json/placement.hpp>
#include <rackfit/io/json/request.hpp>
#include <rackfit/io/json/step.hpp>
#include <rackfit/io/json/terms.hpp>
#include <rackfit/model/refusal.hpp>

#include "session.hpp"

namespace cli {

using io::field;
using io::json;
using io::record;
using cluster = rackfit::basic_cluster<std::string>;

json load_operation(session& context, record& message);
json snapshot_operation(session& context, record& message);
json place_operation(session& context, record& message);
json release_operation(session& context, record& message);
json grow_operation(session& context, record& message);
json set_terms_operation(session& context, record& message);
json list_operation(session& context, record& message);
json nodes_operation(session& context, record& message);
json cordon_operation(session& context, record& message);
json uncordon_operation(session& context, record& message);
json tag_operation(session& context, record& message);
json earliest_operation(session& context, record& message);
json hold_operation(session& context, record& message);
json release_hold_operation(session& context, record& message);
json batch_operation(session& context, record& message);
json equip_operation(session& context, record& message);
json defrag_operation(session& context, record& message);
json next_steps_operation(session& context, record& message);
json report_operation(session& context, record& message);
json replan_operation(session& context, record& message);
json finish_operation(session& context, record& message);
json abandon_operation(session& context, record& message);
json show_operation(session& context, record& message);
json repair_operation(session& context, record& message);
json restore_operation(session& context, record& message);
json reserve_operation(session& context, record& message);
json health_operation(session& context, record& message);
json carry_operation(session& context, record& message);
json pack_operation(session& context, record& message);
json capacity_operation(session& context, record& message);
json maintain_operation(session& context, record& message);
json why_operation(session& context, record& message);
json replay_operation(session& context, record& message);
json size_operation(session& context, record& message);
json simulate_operation(session& context, record& message);
json commit_operation(session& context, record& message);
json version_operation(session& context, record& message);

/// The answer to any message. A fault in it is an `invalid` answer. If memory runs out it throws,
/// perhaps after a change: see `session::all_or_nothing`.
[[nodiscard]] json answer(session& context, const json& message);

/// The answer to a line of text, as one. It changes nothing unless it can say so, even if memory
/// runs out.
[[nodiscard]] std::string answer_line(session& context, std::string_view line);

/// An answer as one line of text.
[[nodiscard]] std::string to_line(const json& reply);

[[nodiscard]] json success();
[[nodiscard]] json out_of_memory();
[[nodiscard]] json failure(const rackfit::error& fault);
[[nodiscard]] json failure(const rackfit::refusal& refused, const rackfit::topology& named);

[[nodiscard]] json write_miss(const rackfit::near_miss& miss, const rackfit::topology& named);

/// A job that is not in the cluster yet.
struct pending_job {
    std::string id;
    rackfit::request request{};
    std::optional<rackfit::gang> gang{};  ///< In place of the request.
    rackfit::job_terms terms{};

    [[nodiscard]] std::span<rackfit::request> roles() {
        return gang ? std::span{gang->roles} : std::span{&request, 1};
    }
};

/// A movable job that has no checkpoint gets `now` as one: it has no work to lose before that. One
/// with a duration gets it as its start.
[[nodiscard]] pending_job read_job_or_gang(record& members, const cluster& state,
                                           std::optional<std::int64_t> now);

/// The same, where a gang is refused.
[[nodiscard]] pending_job read_pending_job(const field& value, const cluster& state,
                                           std::optional<std::int64_t> now);

/// The steps of a budget.
[[nodiscard]] std::uint64_t read_work(const field& value);

/// A job's `placement`, `spare_nodes` and the level `reached`: under `roles` if it has several, or
/// was asked for so.
void write_nodes_of(json& job, std::span<const rackfit::placement> roles,
                    const rackfit::topology& named, bool is_gang = false);

/// The members that every planning message may have.
struct planning {
    std::optional<std::int64_t> now;
    bool commit = false;
    rackfit::budget budget;
};

[[nodiscard]] planning read_planning(record& message);

}  // namespace cli
