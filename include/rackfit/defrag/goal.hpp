#pragma once

/// \file
/// What a plan is to achieve. A `request` or a `gang` is a goal too: room for that one job.

#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

#include <rackfit/core/ids.hpp>
#include <rackfit/model/gang.hpp>
#include <rackfit/model/request.hpp>

namespace rackfit {

/// Room for several waiting jobs at once, all or none. For a range of sizes, room is made for the
/// least, and the job gets the largest that then fits.
struct room_for {
    std::vector<request> requests{};  ///< The plan's `placements` are in their order.
};

/// No job on these domains and nodes, for maintenance.
struct drain {
    std::vector<domain_id> domains{};  ///< Of any level. All their nodes are emptied.
    std::vector<node_id> nodes{};      ///< More nodes, which may overlap those.
    std::string reason{};              ///< That of the cordon which they get.
};

/// As many more free slices of this size as the limits allow, at the least cost that gains so many.
/// It evicts nobody.
///
/// The limits are a budget for a window, an hour unless they name one. So when an optimal plan has
/// been carried out, planning again gives an empty one.
struct consolidate {
    std::uint32_t slice = 1;  ///< Nodes that share an NVLink domain: at least 1.
};

/// One of the goals of `plan_defrag`.
template <class Goal>
concept defrag_goal =
    std::same_as<Goal, request> || std::same_as<Goal, gang> || std::same_as<Goal, room_for> ||
    std::same_as<Goal, drain> || std::same_as<Goal, consolidate>;

}  // namespace rackfit
