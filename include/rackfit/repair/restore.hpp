#pragma once

/// \file
/// Putting nodes back in service.

#include <vector>

#include <rackfit/core/node_span.hpp>
#include <rackfit/repair/spares.hpp>

namespace rackfit {

/// Marks nodes as healthy again, and tops up the spares. A node that a job still holds is that
/// job's again. O(busy nodes).
///
/// \return The spares that jobs gained, or `invalid` if a node does not exist.
template <key JobId, labelled_tree Topology>
result<std::vector<basic_new_spare<JobId>>> restore(basic_cluster<JobId, Topology>& state,
                                                    node_span nodes) {
    auto changes = state.transaction();
    for (const node_id node : nodes) {
        if (auto done = state.set_down(node, false); !done) return done.error();
    }
    auto added = top_up(state);
    changes.commit();
    return added;
}

}  // namespace rackfit
