#pragma once

/// \file
/// A hold in JSON.

#include <rackfit/io/json/nodes.hpp>
#include <rackfit/io/json/period.hpp>
#include <rackfit/model/hold.hpp>

namespace rackfit::io {

/// As the state file lists it.
[[nodiscard]] inline json write_hold(const hold& kept, const topology& named) {
    json object{{"name", kept.name}, {"nodes", write_nodes(kept.nodes, named)}};
    write_period(object, kept.during);
    put(object, "owner", kept.owner);
    return object;
}

}  // namespace rackfit::io
