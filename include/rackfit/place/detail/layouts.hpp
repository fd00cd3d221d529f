#pragma once

/// \file
/// Lists every way in which one request can lie on some nodes.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/place/detail/span_problem.hpp>

namespace rackfit::detail {

/// Nodes of one leaf that no request tells apart.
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
    layout_walk(const tree& shape, const rules& rule, const foothold& held,
                std::span<const cell> cells, meter& work, Visit visit)
        : shape_{&shape},
          rule_{&rule},
          held_{&held},
          cells_{cells},
          room_from_(cells.size() + 1),
          work_{&work},
          visit_{std::move(visit)} {
        for (std::size_t at = cells.size(); at-- > 0;) {
            room_from_[at] = room_from_[at + 1] + cells[at].room;
        }
    }

    /// True if the visitor stopped it.
    bool run() {
        const level_id nodes = shape_->node_level();
        if (rule_->quantum[nodes] != 1 ||
            excess(rule_->most[nodes], held_->span(nodes)) < rule_->need) {
            return false;
        }
        return extend(0, 0, 0);
    }

private:
    /// `beside` of the `placed` nodes lie in the slice domain of the last cell used.
    bool extend(std::size_t first, std::uint32_t placed, std::uint32_t beside) {
        constexpr std::uint64_t step_work = 8;
        if (placed == rule_->need) return visit_(std::span<const cell>{used_});
        const std::uint32_t left = rule_->need - placed;
        for (std::size_t at = first; room_from_[at] >= left && work_->spend(step_work); ++at) {
            const level_id entered = widest_level_entered(cells_[at].leaf);
            // The domains left behind are complete, and so are all before them at their levels.
            if (placed % rule_->quantum[entered] != 0) return false;
            const std::uint32_t near = entered <= rule_->slice_level ? 0 : beside;
            const bool is_spread = rule_->spread && rule_->slice_level != shape_->node_level();
            const std::uint32_t most =
                std::min({cells_[at].room, left, is_spread ? rule_->unit - near : left});
            const bool is_allowed = count_domains(cells_[at].leaf, entered, 1);
            for (std::uint32_t amount = is_allowed ? most : 0; amount > 0; --amount) {
                used_.push_back({cells_[at].leaf, cells_[at].kind, amount});
                if (extend(at + 1, placed + amount, near + amount)) return true;
                used_.pop_back();
            }
            count_domains(cells_[at].leaf, entered, -1);
        }
        return false;
    }

    /// The level of the nodes if the leaf is that of the last cell used.
    [[nodiscard]] level_id widest_level_entered(domain_id leaf) const noexcept {
        if (used_.empty()) return level_id{0};
        const domain_id shared = shape_->common_ancestor(used_.back().leaf, leaf);
        return shared == tree::root ? level_id{0} : level_below(shape_->level_of(shared));
    }

    /// Counts the domains that the leaf adds to the span. False if that breaks a limit.
    bool count_domains(domain_id domain, level_id entered, std::int64_t change) noexcept {
        bool is_allowed = true;
        for (level_id below = shape_->node_level(); below > entered;) {
            below = level_above(below);
            if (!held_->touches(domain)) span_[below] += change;
            is_allowed =
                is_allowed && span_[below] <= excess(rule_->most[below], held_->span(below));
            domain = shape_->parent(domain);
        }
        return is_allowed;
    }

    const tree* shape_;
    const rules* rule_;
    const foothold* held_;
    std::span<const cell> cells_;
    std::vector<std::uint32_t> room_from_;
    meter* work_;
    Visit visit_;
    std::vector<cell> used_;
    per_level<std::int64_t> span_;
};

}  // namespace rackfit::detail
