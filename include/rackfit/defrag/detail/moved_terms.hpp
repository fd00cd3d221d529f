#pragma once

#include <algorithm>
#include <cstdint>

#include <rackfit/model/job.hpp>

namespace rackfit::detail {

/// The terms of a job that has been moved, and so has saved its work. A plan that was given no time
/// has 0, which must not set back a time that the job has already.
[[nodiscard]] inline job_terms moved_terms(job_terms terms, move_record move) {
    if (terms.last_move) move.time = std::max(move.time, terms.last_move->time);
    if (terms.checkpoint) terms.checkpoint = std::max(*terms.checkpoint, move.time);
    terms.last_move = move;
    return terms;
}

}  // namespace rackfit::detail
