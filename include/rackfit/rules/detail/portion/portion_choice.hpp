#pragma once

/// \file
/// Chooses the node and the GPUs for one portion.

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <rackfit/rules/detail/node_room.hpp>
#include <rackfit/rules/portion_policy.hpp>

namespace rackfit::detail {

struct portion_slot {
    node_id node;
    gpu_mask gpus;
};

/// The first of the best-scored slots. `nodes` lack only their `gpus` and `after`. A share of one
/// GPU is tried on each that differs; several GPUs are the tightest that will do.
template <portion_policy Score>
[[nodiscard]] std::optional<portion_slot> choose_slot(const portion& wanted,
                                                      std::span<const portion_candidate> nodes,
                                                      const Score& score) {
    std::optional<portion_slot> best;
    std::optional<std::invoke_result_t<const Score&, const portion_candidate&>> least;
    node_room after;
    const auto consider = [&](portion_candidate each, gpu_mask gpus) {
        after = *each.before;
        adjust(after, wanted, gpus, -1);
        each.gpus = gpus;
        each.after = &after;
        if (auto next = score(each); !least || next < *least) {
            least.emplace(std::move(next));
            best = {each.node, gpus};
        }
    };
    for (const portion_candidate& each : nodes) {
        const node_room& room = *each.before;
        const gpu_mask roomy = gpus_with_room(room, wanted);
        if (count_bits(roomy) < wanted.gpus || lacking(room, wanted)) continue;
        if (wanted.gpus != 1) consider(each, gpus_for(room, wanted));
        for (gpu_mask rest = roomy; wanted.gpus == 1 && rest != 0; rest &= rest - 1) {
            const auto* const gpu = room.gpus.begin() + lowest_bit(rest);
            if (std::find(room.gpus.begin(), gpu, *gpu) == gpu)
                consider(each, bit(lowest_bit(rest)));
        }
    }
    return best;
}

}  // namespace rackfit::detail
