#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include <rackfit/model/detail/room.hpp>
#include <rackfit/place/portion_policy.hpp>

namespace rackfit::detail {

/// Keeps the best of the candidates that it is shown for one portion.
template <portion_policy Policy>
class portion_contest {
public:
    /// Both must outlive it.
    portion_contest(const portion& wanted, const Policy& policy) noexcept
        : wanted_{&wanted}, policy_{&policy} {}

    /// A share of one GPU is tried on each that differs; several GPUs are the tightest that do.
    void consider(node_id node, const node_room& room, bool is_part_used, std::uint32_t rack_free) {
        const gpu_mask roomy = gpus_with_room(room, *wanted_);
        if (count_bits(roomy) < wanted_->gpus || lacking(room, *wanted_)) return;
        portion_candidate each{node, 0, &room, &after_, is_part_used, rack_free};
        if (wanted_->gpus != 1) {
            for (std::uint32_t left = wanted_->gpus; left > 0; --left)
                each.gpus |= tightest(room, roomy & ~each.gpus);
            return score(each);
        }
        for (gpu_mask rest = roomy; rest != 0; rest &= rest - 1) {
            const auto* const gpu = room.gpus.begin() + lowest_bit(rest);
            each.gpus = bit(lowest_bit(rest));
            if (std::find(room.gpus.begin(), gpu, *gpu) == gpu) score(each);
        }
    }

    [[nodiscard]] bool has_winner() const noexcept { return best_.has_value(); }
    [[nodiscard]] node_id node() const noexcept { return best_->second; }
    [[nodiscard]] gpu_mask gpus() const noexcept { return gpus_; }

private:
    using score_type =
        std::remove_cvref_t<std::invoke_result_t<const Policy&, const portion_candidate&>>;

    static gpu_mask tightest(const node_room& room, gpu_mask among) noexcept {
        std::uint32_t best = lowest_bit(among);
        for (; among != 0; among &= among - 1) {
            if (room.gpus[lowest_bit(among)] < room.gpus[best]) best = lowest_bit(among);
        }
        return bit(best);
    }

    void score(const portion_candidate& each) {
        after_ = *each.before;
        adjust(after_, *wanted_, each.gpus, -1);
        std::pair scored{(*policy_)(each), each.node};
        if (best_ && !(scored < *best_)) return;
        best_ = std::move(scored);
        gpus_ = each.gpus;
    }

    const portion* wanted_;
    const Policy* policy_;
    node_room after_;
    std::optional<std::pair<score_type, node_id>> best_;
    gpu_mask gpus_ = 0;
};

}  // namespace rackfit::detail
