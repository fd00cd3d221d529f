#pragma once

/// \file
/// Lists every way in which one role can lie on some nodes.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/rules/span_tracker.hpp>

namespace rackfit::detail {

/// Nodes of one leaf that no role tells apart.
struct cell {
    domain_id leaf;
    std::uint32_t kind;
    std::uint32_t room;
};

/// Gives each cell in turn an amount, and checks the rules as it leaves a domain. `Visit` gets the
/// cells that are used, with the amount as their room, and returns true to stop.
template <std::predicate<std::span<const cell>> Visit>
class layout_walk {
public:
    /// The cells are in the order of their leaves. All arguments must outlive the walk.
    layout_walk(const tree& shape, const count_rules& rule, std::span<const cell> cells,
                meter& work, Visit visit)
        : shape_{&shape},
          rule_{&rule},
          cells_{cells},
          room_from_(cells.size() + 1),
          work_{&work},
          visit_{std::move(visit)} {
        for (std::size_t at = cells.size(); at-- > 0;) {
            room_from_[at] = room_from_[at + 1] + cells[at].room;
        }
    }

    /// True if the visitor stopped it. `members` are the nodes that the role has already.
    bool run(std::span<const node_id> members) {
        const level_id nodes = shape_->node_level();
        const span_tracker touched{*shape_, rule_->most, members};
        return rule_->quantum[nodes] == 1 && touched.left(nodes) >= rule_->need &&
               extend(0, 0, 0, touched);
    }

private:
    /// `beside` of the `placed` nodes lie in the slice domain of the last cell used.
    bool extend(std::size_t first, std::uint32_t placed, std::uint32_t beside,
                const span_tracker& touched) {
        constexpr std::uint64_t step_work = 8;
        if (placed == rule_->need) return visit_(std::span<const cell>{used_});
        const std::uint32_t left = rule_->need - placed;
        for (std::size_t at = first; room_from_[at] >= left && work_->spend(step_work); ++at) {
            const auto [leaf, kind, room] = cells_[at];
            const level_id entered = widest_level_entered(leaf);
            // Leaving a domain closes it, so the nodes placed so far must make whole quanta of its
            // level.
            if (placed % rule_->quantum[entered] != 0) return false;
            const std::uint32_t near = entered <= rule_->slice_level ? 0 : beside;
            const bool is_spread = rule_->spread && rule_->slice_level != shape_->node_level();
            span_tracker further = touched;
            further.add(leaf, 0);
            if (!further.keeps_limits_of(touched)) continue;
            for (std::uint32_t amount =
                     std::min({room, left, is_spread ? rule_->unit - near : left});
                 amount > 0; --amount) {
                used_.push_back({leaf, kind, amount});
                if (extend(at + 1, placed + amount, near + amount, further)) return true;
                used_.pop_back();
            }
        }
        return false;
    }

    /// The level of the nodes if the leaf is that of the last cell used.
    [[nodiscard]] level_id widest_level_entered(domain_id leaf) const noexcept {
        if (used_.empty()) return level_id{0};
        const domain_id shared = shape_->common_ancestor(used_.back().leaf, leaf);
        return shared == tree::root ? level_id{0} : level_below(shape_->level_of(shared));
    }

    const tree* shape_;
    const count_rules* rule_;
    std::span<const cell> cells_;
    std::vector<std::uint32_t> room_from_;
    meter* work_;
    Visit visit_;
    std::vector<cell> used_;
};

}  // namespace rackfit::detail
