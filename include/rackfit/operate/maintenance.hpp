#pragma once

/// \file
/// Rolling maintenance, as data.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <rackfit/defrag/plan.hpp>

namespace rackfit {

/// Every rack of these domains is to be empty once, a few at a time.
struct maintenance {
    /// Those that still wait: racks, or wider. Every other rack counts as done.
    std::vector<domain_id> domains{};

    /// The most racks in a wave: at least 1.
    std::uint32_t at_once = 1;

    /// A job that is expected to end within so many seconds is waited for, and not moved. It needs
    /// `now` in the options.
    std::int64_t patience = 1800;

    /// It is not empty, and tells one maintenance from another.
    std::string reason = "maintenance";

    /// The racks of a wave that is to be planned again. With none, the planner chooses.
    std::vector<domain_id> wave{};
};

/// The cordons of a wave have a reason that starts with this, and ends in that of its maintenance.
inline constexpr std::string_view wave_prefix = "wave of ";

/// A job that is not to be moved, on a rack that waits.
template <key JobId>
struct basic_resident {
    domain_id rack{};  ///< A job has an entry for each.
    JobId job{};       ///< It is pinned, or about to end.

    /// When it is expected to end, if that is known and still to come.
    std::optional<std::int64_t> until{};

    friend bool operator==(const basic_resident&, const basic_resident&) = default;
};

/// A wave as it looks from here. Jobs come and go, so each is planned afresh in its turn.
struct expected_wave {
    std::vector<domain_id> racks{};  ///< In ascending order.
    std::int64_t cost = 0;           ///< Of its moves, if no job starts or ends until then.

    friend bool operator==(const expected_wave&, const expected_wave&) = default;
};

/// The next wave, and the schedule after it.
template <key JobId>
struct basic_maintenance_plan {
    /// In ascending order. There are none if every rack that waits is blocked.
    std::vector<domain_id> racks{};

    /// Empties them, but for the jobs in `awaited`.
    basic_defrag_plan<JobId> moves{};

    /// The work on a rack can start once these have ended.
    std::vector<basic_resident<JobId>> awaited{};

    /// The other racks that are not blocked, in their order.
    std::vector<expected_wave> later{};

    /// The pinned jobs whose racks are left out of the schedule.
    std::vector<basic_resident<JobId>> blockers{};

    friend bool operator==(const basic_maintenance_plan&, const basic_maintenance_plan&) = default;
};

/// One for a `cluster`.
using maintenance_plan = basic_maintenance_plan<std::uint64_t>;

}  // namespace rackfit
