// The least that a host does. It exits 0 if two slices of 16 get a rack each.

#include <rackfit/cluster/cluster.hpp>
#include <rackfit/place/place.hpp>
#include <rackfit/topology/presets.hpp>

int main() {
    const rackfit::cluster cluster{rackfit::nvl72(2)};
    const auto placed = rackfit::place(cluster, {.nodes = 32, .slice = 16});
    return placed && placed->slice(1).front() == rackfit::node_id{18} ? 0 : 1;
}
