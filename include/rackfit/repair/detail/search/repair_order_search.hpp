#pragma once

/// \file
/// Decides which slices are served when there is not enough for all.
///
/// The problem contains bin packing. For a few slices every way to serve them is tried. Otherwise
/// the search is over the order in which the greedy ladder serves them, which loses little: for any
/// packing there is an order in which best fit does as well.

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/repair/detail/search/exhaustive_search.hpp>
#include <rackfit/repair/detail/search/score.hpp>

namespace rackfit::detail {

class repair_order_search {
public:
    /// `start` is the draft before any of `order` is served.
    repair_order_search(repair_draft start, slice_order order, meter& work)
        : start_{std::move(start)},
          order_{std::move(order)},
          work_{&work},
          unshrunk_{climbed(order_, true)},
          best_{shrunk(unshrunk_)},
          score_{score_of(best_)} {}

    /// True if it has left nothing untried that could be better.
    bool run() {
        constexpr std::size_t few = 10;
        const auto has_changed = [&](std::uint32_t at) {
            return best_.slices[at].mended.has_value();
        };
        if (order_.size() == 1 || std::ranges::none_of(order_, has_changed)) return true;
        try_usual_orders();
        try_jobs_first_and_last();
        if (order_.size() <= few && try_every_way()) return true;
        try_random_changes();
        return best_.is_intact();
    }

    [[nodiscard]] repair_draft& best() noexcept { return best_; }

    /// The best outcome as it was before any job shrank.
    [[nodiscard]] repair_draft& best_unshrunk() noexcept { return unshrunk_; }

private:
    [[nodiscard]] repair_draft climbed(const slice_order& order, bool keeps_together) const {
        repair_draft draft = start_;
        ladder{order, keeps_together, *work_}.climb(draft);
        return draft;
    }

    [[nodiscard]] repair_draft shrunk(repair_draft draft) const {
        ladder{order_, false, *work_}.shrink(draft);
        return draft;
    }

    /// Adopts the outcome if it is better than the best, and returns how the two compared.
    std::strong_ordering weigh(repair_draft draft) {
        repair_draft finished = shrunk(draft);
        auto score = score_of(finished);
        const std::strong_ordering verdict = score <=> score_;
        if (std::is_gt(verdict)) {
            unshrunk_ = std::move(draft);
            best_ = std::move(finished);
            score_ = std::move(score);
        }
        return verdict;
    }

    [[nodiscard]] bool is_over() const { return work_->spent() || best_.is_intact(); }

    /// Adopts the order if it is as good as the best. True if it is better.
    bool consider(const slice_order& order) {
        if (is_over() || !work_->spend(start_.copying_cost())) return false;
        const std::strong_ordering verdict = weigh(climbed(order, false));
        if (std::is_gteq(verdict)) order_ = order;
        return std::is_gt(verdict);
    }

    /// The given order has the least needy first, which serves most when room is short. The largest
    /// slices first packs best when it is not.
    void try_usual_orders() {
        slice_order order = order_;
        consider(order);
        std::ranges::sort(order, {}, [&](std::uint32_t at) {
            const slice_draft& slice = start_.slices[at];
            return std::tuple{~start_.priority_of(slice.job), ~start_.role_of(slice).request.slice,
                              at};
        });
        consider(order);
    }

    /// Serves each job that cannot run first, and then last, until that gains nothing.
    void try_jobs_first_and_last() {
        for (bool gained = true; gained;) {
            gained = false;
            for (std::uint32_t job = 0; job < start_.jobs.size(); ++job) {
                for (const bool first : {true, false}) {
                    if (work_->spent() || best_.can_run(job)) break;
                    slice_order order = order_;
                    sort_by(order, [&](std::uint32_t at) {
                        return (start_.slices[at].job == job) != first;
                    });
                    gained = consider(order) || gained;
                }
            }
        }
    }

    /// It leaves half of the work, should it not finish.
    bool try_every_way() {
        if (best_.is_intact()) return true;
        meter share{*work_, work_->left() / 2};
        exhaustive_search{order_, share}.explore(start_, [&](const repair_draft& draft) {
            weigh(draft);
            return !best_.is_intact();
        });
        return !share.spent();
    }

    /// A walk that swaps two slices or moves one, and also takes steps that change nothing.
    void try_random_changes() {
        constexpr std::size_t patience_per_slice = 64;
        std::minstd_rand random;  // Its sequence is the same on every platform.
        for (std::size_t idle = 0; idle < patience_per_slice * order_.size() && !is_over();) {
            slice_order order = order_;
            const auto any = [&] {
                return order.begin() + static_cast<std::ptrdiff_t>(random() % order.size());
            };
            const auto from = any();
            const auto to = any();
            if (random() % 2 == 0) {
                std::iter_swap(from, to);
            } else if (from < to) {
                std::rotate(from, from + 1, to + 1);
            } else {
                std::rotate(to, from, from + 1);
            }
            idle = consider(order) ? 0 : idle + 1;
        }
    }

    repair_draft start_;
    slice_order order_;
    meter* work_;
    repair_draft unshrunk_;
    repair_draft best_;
    std::vector<std::int64_t> score_;
};

}  // namespace rackfit::detail
