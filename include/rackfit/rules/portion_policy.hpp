#pragma once

/// \file
/// Policies for jobs that are smaller than a node. The candidate with the least score wins, and
/// equal scores go to the first node.

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/model/portion.hpp>

namespace rackfit {

/// A node that has room for a portion, and the GPUs that it would use there.
struct portion_candidate {
    node_id node{};                     ///< It is healthy, and the selector takes it.
    gpu_mask gpus = 0;                  ///< None if the portion takes no GPU.
    const node_room* before = nullptr;  ///< What it has left now. It lasts only for the call.
    const node_room* after = nullptr;   ///< What it would have left, likewise.
    bool part_used = false;             ///< It has tenants already; otherwise it is free.
    std::uint32_t rack_free = 0;        ///< The whole nodes that its NVLink domain has free.
};

/// Gives a `portion_candidate` a score of any ordered type, and the same one each time.
template <class Policy>
concept portion_policy =
    std::regular_invocable<const Policy&, const portion_candidate&> &&
    std::totally_ordered<std::invoke_result_t<const Policy&, const portion_candidate&>>;

/// Best fit, and the default. A node that is broken up already comes first; else one in the rack
/// with the fewest free. Then it is the least left of the node's GPUs, of the GPUs used, of CPU and
/// of memory.
struct tightest_portion {
    /// A tuple of those measures, in that order.
    auto operator()(const portion_candidate& each) const noexcept {
        std::uint32_t left_where_used = 0;
        for (gpu_mask gpus = each.gpus; gpus != 0; gpus &= gpus - 1) {
            left_where_used += each.after->gpus[detail::lowest_bit(gpus)];
        }
        return std::tuple{each.part_used ? 0 : each.rack_free, each.after->gpu_total(),
                          left_where_used, each.after->cpu, each.after->memory};
    }
};

}  // namespace rackfit
