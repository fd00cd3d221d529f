#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// Whether to seek the cheapest choice, or to stop at the first that works.
enum class seek : std::uint8_t { cheapest, any };

/// What solvers share as they work on one problem: the best choice so far, a lower bound, and the
/// budget. A solver proposes choices, and only this accepts them, by placing everybody under all
/// their rules. So no solver can return a plan that does not work.
class search {
public:
    /// Both must outlive it.
    search(const problem& given, meter& work, seek wanted = seek::cheapest)
        : problem_{&given},
          work_{&work},

          ceiling_{given.cost_limit + 1},
          wanted_{wanted} {}

    [[nodiscard]] const problem& given() const noexcept { return *problem_; }
    [[nodiscard]] meter& work() const noexcept { return *work_; }
    [[nodiscard]] const std::optional<choice>& best() const noexcept { return best_; }

    /// Only a choice that costs less than this is of use.
    [[nodiscard]] std::int64_t ceiling() const noexcept { return ceiling_; }

    /// No choice that costs less works.
    [[nodiscard]] std::int64_t bound() const noexcept { return std::min(bound_, ceiling_); }

    /// The best choice is optimal; or, if there is none, none exists.
    [[nodiscard]] bool is_closed() const noexcept { return bound_ >= ceiling_; }

    void raise_bound(std::int64_t bound) noexcept { bound_ = std::max(bound_, bound); }

    /// Whether the demands and the moved jobs all fit, whatever the cost and the quotas.

    [[nodiscard]] fit fits(const choice& displaced, meter& work) {
        if (!work.spend(32 * displaced.size() + 128)) return fit::unknown;
        const auto [known, is_new] = verdicts_.try_emplace(displaced, fit::unknown);
        if (is_new) known->second = choice_problem{*problem_, displaced}.solve(&work);
        return known->second;
    }

    /// Makes the choice the best, if it is better, keeps the quotas and fits.
    fit propose(const choice& displaced, meter& work) {
        const std::int64_t cost = problem_->cost_of(displaced);
        if (cost >= ceiling_ || !keeps_quotas(displaced)) return fit::no;
        const fit verdict = fits(displaced, work);
        if (verdict == fit::yes) {
            best_ = displaced;
            ceiling_ = wanted_ == seek::any ? 0 : cost;
        }
        return verdict;
    }

private:
    [[nodiscard]] bool keeps_quotas(const choice& displaced) const {
        std::vector<std::uint32_t> left = problem_->quotas;
        for (const displacement& each : displaced) {
            for (const std::uint32_t quota : problem_->occupants[each.occupant].quotas) {
                if (left[quota]-- == 0) return false;
            }
        }
        return true;
    }

    const problem* problem_;
    meter* work_;

    std::optional<choice> best_;
    std::int64_t ceiling_;
    seek wanted_;
    std::int64_t bound_ = 0;
    std::map<choice, fit> verdicts_;
};

/// The counts that leave the most room: everybody is displaced. An item is left out if its job may
/// be evicted, or may stay and would need more than it frees. O(pieces + bins).
[[nodiscard]] inline size_counts optimistic_counts(const problem& given,
                                                   const allowed_actions& allowed) {
    size_counts all = given.demanded();
    std::vector<std::uint32_t> rooms = given.rooms;
    for (const piece& each : given.pieces) {
        const action_set may = allowed[each.occupant];
        if (may == action_set{action::stay}) continue;
        rooms[each.bin] = std::min(rooms[each.bin] + each.freed, given.largest_bin());
        const bool could_go_back = each.item_size * each.items <= each.freed;
        if (!may.has(action::evict) && (could_go_back || !may.has(action::stay))) {
            all.items[each.item_size] += each.items;
        }
    }
    for (const shared_node& each : given.shared) {
        if (each.can_be_freed) rooms[each.bin] = std::min(rooms[each.bin] + 1, given.largest_bin());
    }
    for (const std::uint32_t room : rooms) ++all.rooms[room];
    return all;
}

}  // namespace rackfit::detail::defrag
