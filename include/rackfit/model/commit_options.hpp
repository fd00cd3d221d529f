#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rackfit {

/// What a commit may take besides free nodes.
struct commit_options {
    /// The name of a hold whose nodes it may take. Empty for none.
    std::string hold{};

    /// Idle nodes of the racks' reserves, as a repair does.
    bool reserve = false;

    /// The time on the host's clock, against which holds are judged. The default is the job's
    /// start.
    std::optional<std::int64_t> now{};
};

}  // namespace rackfit
