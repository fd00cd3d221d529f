#pragma once

/// \file
/// Places the roles that take whole nodes together, all or none.
///
/// Taking them in turn can fail where they do fit, so there are three methods, each tried only if
/// the one before settles nothing:
///  1. Counts by size decide exactly for interchangeable roles, and can refute any.
///  2. The allocator takes the roles in turn, and one that fails goes first in the next try.
///  3. Every layout of each role that is not interchangeable is tried.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/joint_draft.hpp>
#include <rackfit/rules/detail/span/allocator.hpp>
#include <rackfit/rules/detail/span/layout_walk.hpp>

namespace rackfit::detail {

/// The space and the roles must outlive it.
class joint_search {
public:
    joint_search(const search_space& space, std::span<const resolved_role> roles, meter& work)
        : draft_{space, roles}, work_{&work} {
        for (std::uint32_t number = 0; number < roles.size(); ++number) {
            if (roles[number].whole_need() > 0) order_.push_back(number);
        }
    }

    /// Exact, unless the work runs out. Call it once.
    [[nodiscard]] fit solve() {
        if (!work_->spend(pass_work())) return fit::unknown;
        const fit by_counts = fit_by_counts(order_);
        if (by_counts != fit::unknown || all_interchangeable(order_)) return by_counts;
        const fit in_turn = try_in_turn();
        return in_turn == fit::unknown ? try_every_layout() : in_turn;
    }

    /// The new nodes of each role, in ascending order. \pre `solve` said yes.
    [[nodiscard]] std::vector<assignment> nodes() && {
        if (placed_ < order_.size()) hand_out(std::span{order_}.subspan(placed_));
        return std::move(draft_).finish();
    }

private:
    using numbers = std::span<const std::uint32_t>;

    [[nodiscard]] const tree& shape() const noexcept { return draft_.shape(); }
    [[nodiscard]] const resolved_role& at(std::uint32_t number) const {
        return draft_.roles()[number];
    }

    [[nodiscard]] std::uint64_t pass_work() const noexcept {
        return 2 * std::uint64_t{shape().leaves().size()} + 8 * draft_.roles().size() + 64;
    }

    [[nodiscard]] std::uint32_t size_of(std::uint32_t number) const {
        return at(number).rule.item_size(draft_.space().bin_level);
    }

    [[nodiscard]] bool all_interchangeable(numbers pending) const {
        return std::ranges::all_of(pending,
                                   [&](std::uint32_t n) { return draft_.is_interchangeable(n); });
    }

    /// Exact if the roles are all interchangeable. Otherwise they may fit on the nodes that all can
    /// use, or be refuted: all of them on the nodes that any can use, or some on those of one.
    [[nodiscard]] fit fit_by_counts(numbers pending) {
        if (pending.empty()) return fit::yes;
        if (std::ranges::all_of(pending, [&](std::uint32_t n) { return draft_.is_packable(n); })) {
            common_ = draft_.usable(pending[0]);
            if (all_interchangeable(pending))
                return fit_exactly(draft_.count(common_, pending), fillings_, *work_);
            for (const std::uint32_t number : pending) common_ &= *at(number).usable;
            fillings_.clear();
            if (fit_by_best_fit(draft_.count(common_, pending), fillings_)) return fit::yes;
        }
        const bool may = may_fit(draft_.count(draft_.open_to(pending), pending)) &&
                         may_fit_on(draft_.commonest(), pending) &&
                         may_fit_on(at(pending[0]).usable, pending);
        return may ? fit::unknown : fit::no;
    }

    /// Counts only the roles that can use nothing but these nodes, which may be null.
    [[nodiscard]] bool may_fit_on(const node_set* nodes, numbers pending) const {
        if (nodes == nullptr || *nodes == draft_.space().open) return true;
        std::vector<std::uint32_t> confined;
        std::ranges::copy_if(pending, std::back_inserter(confined), [&](std::uint32_t number) {
            return at(number).usable == nodes || nodes->includes(*at(number).usable);
        });
        node_set open = *nodes;
        open &= draft_.space().open;
        return may_fit(draft_.count(std::move(open), confined));
    }

    /// Turns the last fillings into nodes. Among bins of equal room the idle ones go first, to the
    /// roles that prefer them.
    void hand_out(std::span<std::uint32_t> interchangeable) {
        const node_set& usable = common_;
        node_set vacated = usable;
        vacated -= draft_.space().idle != nullptr ? *draft_.space().idle : usable;
        const domain_range bins = domains_around(shape(), usable, draft_.space().bin_level);
        // A stack of bins for each room, linked through `below`.
        small_vector<std::uint32_t, 20> top(shape().largest_domain(draft_.space().bin_level) + 1);
        std::vector<std::uint32_t> below(bins.size());
        const auto push = [&](std::uint32_t offset, std::uint32_t room) {
            below[offset] = std::exchange(top[room], offset);
        };
        small_vector<std::pair<std::uint32_t, std::uint32_t>, 128> idle;
        for (std::uint32_t offset = bins.size(); offset-- > 0;) {
            const node_range nodes = shape().nodes(bins[offset]);
            const std::uint32_t room = usable.count(nodes);
            if (room == 0) continue;
            vacated.count(nodes) > 0 ? push(offset, room) : idle.push_back({offset, room});
        }
        for (const auto& [offset, room] : idle) push(offset, room);
        std::ranges::sort(interchangeable, std::greater{}, [&](std::uint32_t number) {
            return std::tuple{size_of(number), at(number).prefers_idle, ~number};
        });
        auto taker = interchangeable.begin();
        std::uint32_t given = 0;
        for (const filling& each : fillings_) {
            for (std::int64_t repeat = 0; repeat < each.bins; ++repeat) {
                const std::uint32_t offset = std::exchange(top[each.room], below[top[each.room]]);
                push(offset, each.room - each.each * each.size);
                for (std::uint32_t left = each.each * each.size; left > 0;) {
                    const std::uint32_t count = std::min(left, at(*taker).rule.need - given);
                    draft_.add(*taker, usable, shape().nodes(bins[offset]), count);
                    left -= count;
                    given = (given + count) % at(*taker).rule.need;
                    if (given == 0) ++taker;
                }
            }
        }
    }

    [[nodiscard]] fit place_alone(std::uint32_t number) {
        constexpr std::uint64_t passes = 16;
        if (!work_->spend(passes * pass_work())) return fit::unknown;
        return place_beside(draft_, number, *work_);
    }

    /// `no` if a role does not fit even alone.
    [[nodiscard]] fit try_in_turn() {
        constexpr int tries = 4;
        std::ranges::sort(order_, std::greater{}, [&](std::uint32_t number) {
            return std::tuple{at(number).rule.exclusive.has_value(), size_of(number), ~number};
        });
        for (int attempt = 0; attempt < tries; ++attempt) {
            fit last = fit::yes;
            while (last == fit::yes && !all_interchangeable(std::span{order_}.subspan(placed_))) {
                last = place_alone(order_[placed_]);
                if (last == fit::yes) ++placed_;
            }
            if (last == fit::yes) last = fit_by_counts(std::span{order_}.subspan(placed_));
            if (last == fit::yes || (last == fit::no && placed_ == 0)) return last;
            const auto failed = order_.begin() + static_cast<std::ptrdiff_t>(placed_);
            for (; placed_ > 0; --placed_) draft_.take_back(order_[placed_ - 1]);
            std::rotate(order_.begin(), failed, failed + 1);
        }
        return fit::unknown;
    }

    [[nodiscard]] fit try_every_layout() {
        constexpr std::uint64_t deepest = 4096;  // The walk may go a call deep for each node.
        std::ranges::sort(order_, std::greater{}, [&](std::uint32_t number) {
            return std::tuple{!draft_.is_interchangeable(number),
                              at(number).rule.exclusive.has_value(), size_of(number), ~number};
        });
        kinds_ = {draft_.space().open};
        std::set<const node_set*> dividers;
        std::uint64_t depth = 0;
        for (const std::uint32_t number : order_) {
            if (!draft_.is_interchangeable(number)) depth += at(number).rule.need;
            if (dividers.insert(at(number).usable).second) split_kinds(*at(number).usable);
            for (const node_cap& each : at(number).rule.member_caps)
                split_kinds(draft_.space().view->state().members_of(each.name));
            for (const replica_cap& each : at(number).rule.replica_caps)
                split_kinds(draft_.space().view->state().members_of(each.name));
            if (depth > deepest || work_->spent()) return fit::unknown;
        }
        if (place_the_rest()) return fit::yes;
        return is_exhaustive_ && !work_->spent() ? fit::no : fit::unknown;
    }

    void split_kinds(const std::vector<std::uint32_t>& members) {
        std::map<std::uint32_t, node_set> nodes;
        for (std::uint32_t node = 0; node < members.size(); ++node)
            nodes.try_emplace(members[node], shape().nodes()).first->second.insert(node_id{node});
        for (const auto& member : nodes) split_kinds(member.second);
    }

    void split_kinds(const node_set& divider) {
        for (std::size_t kind = kinds_.size(); kind-- > 0 && work_->spend(pass_work());) {
            node_set outside = kinds_[kind];
            outside -= divider;
            if (outside.empty() || outside == kinds_[kind]) continue;
            kinds_[kind] &= divider;
            kinds_.push_back(std::move(outside));
        }
    }

    bool place_the_rest() {
        if (!work_->spend(2 * kinds_.size() * pass_work())) return false;
        const numbers pending = std::span{order_}.subspan(placed_);
        const fit by_counts = fit_by_counts(pending);
        if (by_counts != fit::unknown || all_interchangeable(pending)) {
            is_exhaustive_ = is_exhaustive_ && by_counts != fit::unknown;
            return by_counts == fit::yes;
        }
        const std::uint32_t number = pending[0];
        std::vector<node_set> usable(kinds_.size(), draft_.usable(number));
        for (std::size_t kind = 0; kind < kinds_.size(); ++kind) usable[kind] &= kinds_[kind];
        std::vector<cell> cells;
        for (const domain_id leaf : shape().leaves()) {
            for (std::uint32_t kind = 0; kind < kinds_.size(); ++kind) {
                const std::uint32_t room = usable[kind].count(shape().nodes(leaf));
                if (room > 0)
                    usable[kind].copy_n(shape().nodes(leaf), 1,
                                        &cells.emplace_back(cell{{}, kind, room}).sample);
            }
        }
        const auto go_on = [&](std::span<const cell> layout) {
            for (const cell& each : layout) {
                draft_.add(number, usable[each.kind], shape().nodes(shape().leaf_of(each.sample)),
                           each.room);
            }
            ++placed_;
            if (place_the_rest()) return true;
            draft_.take_back(order_[--placed_]);
            return false;
        };

        return layout_walk{draft_.space().view->state(),
                           at(number).rule,
                           at(number).members,
                           cells,
                           *work_,
                           go_on,
                           never_futile}
            .run();
    }

    joint_draft draft_;
    meter* work_;
    std::vector<std::uint32_t> order_;
    std::size_t placed_ = 0;         ///< The roles before this in `order_` have their nodes.
    std::vector<filling> fillings_;  ///< These two are the last answer by counts.
    node_set common_;
    std::vector<node_set> kinds_;
    bool is_exhaustive_ = true;
};

}  // namespace rackfit::detail
