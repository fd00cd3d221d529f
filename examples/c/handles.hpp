#pragma once

/// \file
/// What the opaque types of the C interface hold.

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/operate/execute.hpp>

#include "rackfit.h"

/// The host's handle on a plan.
struct rackfit_plan {
    rackfit_cluster* owner;
    rackfit::defrag_options options;
    std::string name;

    // What `rackfit_next_steps` last gave, and what that points into.
    std::vector<rackfit_step> due{};
    std::vector<std::vector<std::uint32_t>> due_nodes{};
};

struct rackfit_cluster {
    rackfit::cluster state;
    std::vector<rackfit::node_id> node_at{};  ///< By the host's index.
    std::vector<std::uint32_t> index_of{};    ///< The inverse.
    rackfit::plan_list plans{};
    std::list<rackfit_plan> handles{};
    std::uint64_t plans_taken = 0;
    std::optional<std::int64_t> now{};
};
