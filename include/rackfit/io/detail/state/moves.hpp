#pragma once

/// \file
/// The member `moves` of a state.

#include <rackfit/io/json/job.hpp>
#include <rackfit/operate/move_log.hpp>

namespace rackfit::io::detail {

template <saved_id JobId>
[[nodiscard]] basic_move_log<JobId> read_moves(const field& list) {
    basic_move_log<JobId> log;
    list.for_each([&](const field& each) {
        record members{each};
        log.push_back({read_id<JobId>(members["id"]),
                       {members["time"].seconds(), read_cost(members["cost"])}});
        members.read("owner", log.back().move.owner, &field::string);
        members.finish();
    });
    return log;
}

template <saved_id JobId>
void write_moves(json& state, const basic_move_log<JobId>& log) {
    for (const auto& [job, move] : log) {
        json& entry = state["moves"].emplace_back(
            json{{"id", text(job)}, {"time", move.time}, {"cost", move.cost}});
        put(entry, "owner", move.owner);
    }
}

}  // namespace rackfit::io::detail
