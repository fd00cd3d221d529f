#pragma once

/// \file
/// What the sources have said so far, by name. Each reader adds to it, so that a cluster can be
/// described by several files in any order, and no reader depends on the type of a job's id.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/io/detail/kubernetes/workload.hpp>
#include <rackfit/io/detail/sources/site_rules.hpp>
#include <rackfit/io/detail/text/encoding.hpp>
#include <rackfit/io/detail/text/hostlist_pattern.hpp>
#include <rackfit/io/detail/text/location.hpp>
#include <rackfit/io/source.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit::io::detail {

struct node_condition {
    bool down = false;
    bool cordoned = false;
    bool busy = false;
    bool reserved = false;
    bool blocked = false;  ///< Idle in the rack of a job that shares its racks with nobody.

    friend bool operator==(const node_condition&, const node_condition&) = default;
};

/// The subject of a scheduler's own listing of its nodes. One that it leaves out takes no work.
inline constexpr std::string_view states_subject = "states";

/// What holds of some nodes. An amount is 0, and the GPUs are nothing, if they are not reported.
struct node_report {
    std::vector<std::string> names{};
    node_condition condition{};
    std::vector<std::string> tags{};
    std::string_view subject = states_subject;  ///< See `basic_snapshot::facts`.

    std::vector<std::string> partitions{};
    std::vector<std::string> features{};
    std::string topologies{};       ///< Slurm's "name:rack,other:spine:leaf".
    bool lists_partitions = false;  ///< It would have some if it were in any.

    std::optional<std::uint32_t> gpus{};
    std::string gpu_type{};
    std::uint32_t gpus_used = 0;
    std::int64_t cpu = 0;     ///< In thousandths of a core.
    std::int64_t memory = 0;  ///< In MiB.

    bool has_foreign_reason = false;  ///< For being closed: one that no script of ours gives.

    void taint(std::string_view name) { tags.push_back(text(taint_prefix, name)); }
};

struct reservation_report {
    std::string name;
    std::vector<std::string> nodes;
    period during;
    bool overrides_others = false;  ///< As maintenance does.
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
    std::uint32_t gpus = 0;   ///< Those that answered.
    bool has_joined = false;  ///< They say that they have registered, even if in no clique.
};

/// No node has this name. It stands in a topology whose racks are all still empty.
inline const std::string placeholder_node = " ";

struct findings {
    read_options options;

    /// A whole topology, and the name of the source that gave it.
    std::optional<topology> shape{};
    std::string shape_source{};
    std::string slurm_topology{};  ///< Its name in `topology.yaml`.
    bool slurm_blocks = false;

    std::vector<node_report> nodes{};
    std::vector<fabric_node> fabric{};
    std::map<std::string, bool> partition_is_up{};
    std::optional<std::vector<reservation_report>> reservations{};

    std::vector<slurm_job> slurm_jobs{};
    std::set<std::string> slurm_jobs_without_nodes{};  ///< Those listed as waiting, or as ended.
    kubernetes_objects kubernetes{};
    bool lists_jobs = false;  ///< Some source is a listing of them, if only an empty one.
    bool has_empty_source = false;
    json job_rules = nullptr;  ///< Null unless a source is a file of them.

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
