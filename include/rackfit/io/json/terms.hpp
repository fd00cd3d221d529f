#pragma once

/// \file
/// A job's terms in JSON.

#include <cstdint>
#include <limits>

#include <rackfit/io/json/field.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::io {
namespace detail {

[[nodiscard]] inline std::int64_t read_cost(const field& value) {
    return value.whole(0, max_cost);
}

[[nodiscard]] inline std::int32_t read_priority(const field& value) {
    using limits = std::numeric_limits<std::int32_t>;
    return static_cast<std::int32_t>(value.whole(limits::min(), limits::max()));
}

}  // namespace detail

/// Adds the terms that differ from their defaults to a job.
inline void write_terms(json& job, const job_terms& terms) {
    put(job, "movable", terms.movable);
    put(job, "priority", terms.priority);
    put(job, "cost", terms.cost);
    put(job, "checkpoint", terms.checkpoint);
    put(job, "checkpoint_interval", terms.checkpoint_interval);
    put(job, "restart", terms.restart);
    put(job, "start", terms.start);
    put(job, "owner", terms.owner);
    if (const auto& move = terms.last_move) {
        job["last_move"] = {{"time", move->time}, {"cost", move->cost}};
    }
}

/// The terms among a job's members. Those that are absent stay as they are in `terms`.
[[nodiscard]] inline job_terms read_terms(record& job, job_terms terms = {}) {
    job.read("movable", terms.movable, &field::flag);
    job.read("priority", terms.priority, detail::read_priority);
    job.read("cost", terms.cost, detail::read_cost);
    job.read("checkpoint", terms.checkpoint, &field::seconds);
    job.read("checkpoint_interval", terms.checkpoint_interval, &field::whole, 1, max_seconds);
    job.read("restart", terms.restart, &field::seconds);
    job.read("start", terms.start, &field::seconds);
    job.read("owner", terms.owner, &field::string);
    if (const auto value = job.find("last_move")) {
        record move{*value};
        terms.last_move = {move["time"].seconds(), detail::read_cost(move["cost"])};
        move.finish();
    }
    return terms;
}

}  // namespace rackfit::io
