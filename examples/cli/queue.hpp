#pragma once

/// \file
/// Jobs that a message names by their identifiers in the queue.

#include <optional>

#include "protocol.hpp"

namespace cli {

/// Whether the job has an identifier from the queue, and no size of its own.
[[nodiscard]] bool is_queued(const json& job, const io::state& saved);

/// The message with each such job spelt out; its own keys come before the queue's. A `batch` that
/// lists no jobs is of the whole queue. Nothing if there is none to spell out.
[[nodiscard]] std::optional<json> with_queued_jobs(const json& message, session& context);

}  // namespace cli
