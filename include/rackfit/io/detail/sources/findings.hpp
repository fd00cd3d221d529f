#pragma once

/// \file
/// What the sources have said so far, by name. Each reader adds to it, so that a cluster can be
/// described by several files in any order, and no reader depends on the type of a job's id.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/text/encoding.hpp>
#include <rackfit/io/detail/text/hostlist_pattern.hpp>
#include <rackfit/io/detail/text/location.hpp>
#include <rackfit/io/slurm_request.hpp>
#include <rackfit/io/source.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit::io::detail {

struct node_condition {
    bool down = false;
    bool cordoned = false;
    bool busy = false;
    bool reserved = false;
    bool blocked = false;  ///< Idle in the rack of a job that shares its racks with nobody.
};

/// What holds of some nodes.
struct node_report {
    std::vector<std::string> names{};
    node_condition condition{};
    std::vector<std::string> tags{};

    /// The domains that they say they lie in, widest first.
    std::vector<std::string> path{};

    std::optional<std::uint32_t> gpus{};
};

struct job_report {
    std::string label;  ///< Of its location.
    std::string id;
    std::vector<std::string> nodes{};
    slurm_request shape{};
    std::string owner{};
    std::optional<std::int64_t> duration{};
};

struct kubernetes_node {
    std::string name;
    std::vector<std::pair<std::string, std::string>> labels{};  ///< The keys are in lower case.
    std::uint32_t gpus = 0;
};

struct kubernetes_pod {
    job_report job;  ///< With the pod's node alone.
    std::uint32_t rank = 0;
};

/// An NVLink partition.
struct clique {
    std::string uuid;
    std::string id;

    friend bool operator==(const clique&, const clique&) = default;
};

struct fabric_node {
    std::string name;
    std::optional<clique> member_of;
};

struct findings {
    read_options options;

    /// A whole topology, and the name of the source that gave it.
    std::optional<topology> shape{};
    std::string shape_source{};

    std::vector<node_report> nodes{};
    std::vector<job_report> jobs{};
    std::vector<kubernetes_node> labelled{};
    std::vector<kubernetes_pod> pods{};
    std::vector<std::pair<std::string, std::vector<std::string>>> kueue_topologies{};
    std::vector<fabric_node> fabric{};

    std::vector<std::string> warnings{};
    expansion expanded{};

    template <class... Parts>
    void warn(const std::string& label, const Parts&... parts) {
        warnings.push_back(text(label, ": ", parts...));
    }

    void set_shape(topology whole, const std::string& source) {
        if (shape) {
            reject(source, ":1: ", shape_source,
                   " has given the topology already; `rackfit diff` compares two");
        }
        shape = std::move(whole);
        shape_source = source;
    }

    /// The names of a hostlist. All that are expanded count against one limit, each with `extra`
    /// bytes that will be kept beside it.
    std::vector<std::string> expand(const location& at, std::string_view list,
                                    std::uint64_t extra = 0) {
        return at.blame([&] {
            if (!is_utf8(list)) reject("the names are not valid UTF-8");
            const hostlist_pattern pattern{list};
            expanded += {pattern.size().hosts, pattern.size().bytes + pattern.size().hosts * extra};
            std::vector<std::string> names;
            pattern.for_each([&](std::string name) { names.push_back(std::move(name)); });
            return names;
        });
    }
};

/// The positions of the items by ascending key, and in their own order among equals.
template <class Item, std::invocable<const Item&> Key>
[[nodiscard]] std::vector<std::size_t> order_by(const std::vector<Item>& items, Key key) {
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {},
                      [&](std::size_t at) { return std::pair{std::invoke(key, items[at]), at}; });
    return order;
}

}  // namespace rackfit::io::detail
