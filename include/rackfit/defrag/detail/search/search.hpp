#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/choice_problem.hpp>

namespace rackfit::detail::defrag {

/// Whether to seek the cheapest choice, or to stop at the first that works.
enum class seek : std::uint8_t { cheapest, any };

/// The rooms that a choice leaves, never too small, and the items that must go in them.
[[nodiscard]] inline size_counts counts_after(const problem& given, const choice& displaced) {
    size_counts all = given.demanded();
    std::vector<std::uint32_t> rooms = given.rooms;
    for (const auto [number, what] : displaced) {
        for (const piece& each : given.pieces_of(number)) {
            rooms[each.bin] += each.freed;
            if (what == action::move) all.items[each.item_size] += each.items;
        }
    }
    const auto leaves = [&](std::uint32_t piece) {
        return std::ranges::binary_search(displaced, given.pieces[piece].occupant, {},
                                          &displacement::occupant);
    };
    for (const shared_node& each : given.shared) {
        if (each.can_be_freed && std::ranges::all_of(each.pieces, leaves)) ++rooms[each.bin];
    }
    for (const std::uint32_t room : rooms) ++all.rooms[std::min(room, given.largest_bin())];
    return all;
}

/// What solvers share as they work on one problem: the best choice so far, a lower bound, and the
/// budget. A solver proposes choices, and only this accepts them, by placing everybody under all
/// their rules. So no solver can return a plan that does not work.
class search {
public:
    /// Both must outlive it.
    search(const problem& given, meter& work, seek wanted = seek::cheapest)
        : problem_{&given}, work_{&work}, ceiling_{given.cost_limit + 1}, wanted_{wanted} {}

    [[nodiscard]] const problem& given() const noexcept { return *problem_; }
    [[nodiscard]] meter& work() const noexcept { return *work_; }
    [[nodiscard]] const std::optional<solution>& best() const noexcept { return best_; }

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
        const auto [known, is_new] = verdicts_.try_emplace(displaced, fit::no);
        if (is_new && !is_refuted_by_counts(displaced, work))
            known->second = choice_problem{*problem_, displaced}.solve(&work);
        return known->second;
    }

    /// Whether the choice keeps the limits, and leaves the jobs that it shrinks a valid size.
    [[nodiscard]] bool permits(const choice& displaced) const {
        std::vector<std::uint32_t> left(problem_->quotas.begin(),
                                        problem_->quotas.begin() + problem_->job_quotas);
        std::set<std::uint32_t> counted;
        for (const displacement& each : left.empty() ? choice{} : displaced) {
            const std::uint32_t whole = problem_->occupants[each.occupant].whole;
            if (!counted.insert(whole).second) continue;
            for (const std::uint32_t quota : problem_->occupants[whole].quotas) {
                if (quota < left.size() && left[quota]-- == 0) return false;
            }
        }
        return std::ranges::all_of(kept_by_shrinking(*problem_, displaced), [&](const auto& entry) {
            return may_shrink_to(*problem_->shape, problem_->jobs->roles(entry.first),
                                 entry.second);
        });
    }

    /// Whether the choice would close the search, if it were accepted.
    [[nodiscard]] bool is_enough(const choice& displaced) const noexcept {
        return problem_->cost_of(displaced) <=
               (wanted_ == seek::any ? problem_->cost_limit : bound_);
    }

    /// Makes the choice the best, if it is better, is permitted and fits.
    fit propose(choice displaced, meter& work) {
        displaced = without_overlap(*problem_, std::move(displaced));
        if (!is_wanted(displaced)) return fit::no;
        const fit verdict = fits(displaced, work);
        if (verdict == fit::yes) accept({std::move(displaced)});
        return verdict;
    }

    /// The same for a choice with its nodes, which takes one pass, and is done even if the work is
    /// spent.
    void propose(const solution& found, meter& work) {
        if (!is_wanted(found.displaced)) return;
        work.spend(1024 * found.guide.size() + 8 * problem_->rooms.size());
        const choice_problem left{*problem_, found.displaced};
        if (left.admits(found.guide) && left.solve(nullptr, nullptr, found.guide) == fit::yes)
            accept(found);
    }

private:
    [[nodiscard]] bool is_wanted(const choice& displaced) const {
        return problem_->cost_of(displaced) < ceiling_ && permits(displaced);
    }

    void accept(solution found) {
        ceiling_ = wanted_ == seek::any ? 0 : problem_->cost_of(found.displaced);
        best_ = std::move(found);
    }

    /// Most choices that fail do so whatever the jobs' rules, and counts show that far sooner.
    [[nodiscard]] bool is_refuted_by_counts(const choice& displaced, meter& work) const {
        work.spend(problem_->rooms.size() + 4 * problem_->shared.size());
        meter share{work, work_per_choice(*problem_) / 16};
        std::vector<filling> fillings;
        return fit_exactly(counts_after(*problem_, displaced), fillings, share) == fit::no;
    }

    const problem* problem_;
    meter* work_;

    std::optional<solution> best_;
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
