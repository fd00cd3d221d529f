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
#include <rackfit/rules/cap_tracker.hpp>
#include <rackfit/rules/span_tracker.hpp>

namespace rackfit::detail {

/// Nodes of one leaf that no rule tells apart; for a role that has a portion, the slots of one
/// node.
struct cell {
    node_id sample;  ///< Any one of them.
    std::uint32_t kind;
    std::uint32_t room;
    bool is_twin = false;  ///< It is just like the cell before it, and so need never get more.
};

inline constexpr auto never_futile = [](std::span<const cell> /*start*/,
                                        const span_tracker& /*span*/) { return false; };

/// Gives each cell in turn an amount, and keeps every rule about counts. `Visit` gets the cells
/// that are used, with the amount as their room, and returns true to stop. `IsFutile` gets the
/// start of such a layout with its span, and returns true to pass over all that begin so.
template <std::predicate<std::span<const cell>> Visit,
          std::predicate<std::span<const cell>, const span_tracker&> IsFutile>
class layout_walk {
public:
    /// `members` are the nodes that the role has already. The cells are in the order of their
    /// leaves. All arguments must outlive the walk.
    layout_walk(const state_reader& state, const count_rules& rule,
                std::span<const node_id> members, std::span<const cell> cells, meter& work,
                Visit visit, IsFutile is_futile)
        : shape_{&state.shape},
          rule_{&rule},
          had_{*shape_, rule.most, members},
          caps_{*shape_, &state, rule, members},
          cells_{cells},
          room_from_(cells.size() + 1),
          work_{&work},
          visit_{std::move(visit)},
          is_futile_{std::move(is_futile)} {
        for (std::size_t at = cells.size(); at-- > 0;) {
            room_from_[at] = room_from_[at + 1] + cells[at].room;
        }
    }

    /// True if the visitor stopped it.
    bool run() {
        return !rule_->outgrows_a_node(*shape_) && had_.left(shape_->node_level()) >= rule_->need &&
               extend(0, 0, 0, had_);
    }

private:
    /// `beside` of the `placed` nodes lie in the slice domain of the last cell used.
    bool extend(std::size_t first, std::uint32_t placed, std::uint32_t beside,
                const span_tracker& touched) {
        constexpr std::uint64_t step_work = 16;
        if (is_futile_(std::span<const cell>{used_}, touched)) return false;
        if (placed == rule_->need) return is_balanced() && visit_(std::span<const cell>{used_});
        const std::uint32_t left = rule_->need - placed;
        for (std::size_t at = first; room_from_[at] >= left && work_->spend(step_work); ++at) {
            const auto [sample, kind, room, is_twin] = cells_[at];
            const domain_id leaf = shape_->leaf_of(sample);
            const level_id entered = widest_level_entered(leaf);
            // Leaving a domain closes it, so the nodes placed so far must make whole quanta of its
            // level.
            if (placed % rule_->quantum[entered] != 0) return false;
            const std::uint32_t near = entered <= rule_->slice_level ? 0 : beside;

            span_tracker further = touched;
            further.add(leaf, 0);
            if (!further.keeps_limits_of(touched) || (is_twin && (used_.empty() || at != first)))
                continue;
            for (std::uint32_t amount = std::min({is_twin ? used_.back().room : room, left,
                                                  caps_.left(sample), room_beside(near)});
                 amount > 0; --amount) {
                used_.push_back({sample, kind, amount});
                caps_.add(sample, amount);
                if (extend(at + 1, placed + amount, near + amount, further)) return true;
                caps_.remove(sample, amount);
                used_.pop_back();
            }
        }
        return false;
    }

    /// The level of the nodes if the leaf is that of the last cell used.
    [[nodiscard]] level_id widest_level_entered(domain_id leaf) const noexcept {
        if (used_.empty()) return level_id{0};
        const domain_id shared =
            shape_->common_ancestor(shape_->leaf_of(used_.back().sample), leaf);
        return shared == tree::root ? level_id{0} : level_below(shape_->level_of(shared));
    }

    /// How many more may join so many in one domain of the slice level.
    [[nodiscard]] std::uint32_t room_beside(std::uint32_t near) const noexcept {
        return rule_->spread && rule_->slice_level != shape_->node_level() ? rule_->unit - near
                                                                           : unlimited;
    }

    [[nodiscard]] bool is_balanced() const {
        if (!rule_->balanced) return true;
        std::vector<node_id> nodes;
        for (const cell& each : used_) nodes.insert(nodes.end(), each.room, each.sample);
        return rule_->is_balanced_with(*shape_, nodes);
    }

    const tree* shape_;
    const count_rules* rule_;
    span_tracker had_;
    cap_tracker caps_;
    std::span<const cell> cells_;
    std::vector<std::uint32_t> room_from_;
    meter* work_;
    Visit visit_;
    IsFutile is_futile_;
    std::vector<cell> used_;
};

}  // namespace rackfit::detail
