#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/relaxation.hpp>
#include <rackfit/defrag/detail/search/search.hpp>

namespace rackfit::detail::defrag {

/// The exact search.
///
/// At each node, subgradient steps raise the bound of the relaxation. Each step's pick is proposed
/// as a plan; if it does not pack, a cut is sought that says why; and jobs that the bound shows to
/// be too dear are ruled out. That closes most problems at the root. Otherwise it branches, depth
/// first, on the job whose action was least settled. It looks first only just above the bound,
/// where little escapes being ruled out, and widens that window until it holds a plan.
class branch_and_bound {
public:
    /// Called after each round with its relaxation, so that other solvers can take turns.
    using interlude = std::function<void(const relaxation&)>;

    /// The search and the meter must outlive it.
    branch_and_bound(search& shared, meter& work, interlude between = {})
        : search_{&shared},
          work_{&work},
          between_{std::move(between)},
          relaxed_{strongest_relaxation(shared.given(), work)},
          tally_(shared.given().occupants.size(), shared.given().memory) {}

    void run() {
        constexpr int root_rounds = 60;
        node root{given().allowed, search_->bound()};
        window_end_ = search_->ceiling();
        const bool is_done = tighten(root, root_rounds);
        search_->raise_bound(std::min(root.bound, unresolved_));
        if (!is_done || root.bound >= search_->ceiling()) return;
        const prices at_root = relaxed_.prices();
        std::int64_t width = root.bound / 50 + 1;
        for (; !search_->is_closed(); width = std::min(2 * width, search_->ceiling() / 2 + 1)) {
            window_end_ = root.bound + std::min(width, search_->ceiling() - root.bound);
            relaxed_.prices() = at_root;
            if (!explore(root)) return;
            root.bound = cutoff();
            search_->raise_bound(std::min(root.bound, unresolved_));
            if (root.bound >= search_->ceiling()) return;
        }
    }

private:
    struct node {
        allowed_actions allowed;
        std::int64_t bound;  ///< On what it holds below the cutoff.
    };

    [[nodiscard]] const problem& given() const noexcept { return search_->given(); }

    /// Only what costs less is sought now.
    [[nodiscard]] std::int64_t cutoff() const noexcept {
        return std::min(window_end_, search_->ceiling());
    }

    /// Rules out, or finds the best of, all that lies below the cutoff. False if the work ran out.
    bool explore(const node& root) {
        constexpr int node_rounds = 12;
        std::vector<node> stack{root};
        while (!stack.empty()) {
            node at = std::move(stack.back());
            stack.pop_back();
            if (at.bound < cutoff() && !tighten(at, node_rounds)) return false;
            if (at.bound >= cutoff() || is_refuted(at)) continue;
            const std::uint32_t job = least_settled();
            const action mildest = at.allowed[job].first();
            node& spared = stack.emplace_back(at);
            spared.allowed[job] = action_set{mildest};
            at.allowed[job].erase(mildest);
            stack.push_back(std::move(at));
            if (2 * tally_[job][mildest] > rounds_ * size32(given().pieces_of(job))) {
                std::swap(stack.back(), stack[stack.size() - 2]);
            }
        }
        return !work_->spent();
    }

    /// The course of the subgradient steps at one node.
    struct ascent {
        std::int64_t best = -unreachable;
        std::int64_t pace = 16;     ///< Sixteenths of a full step.
        std::int64_t ruled_at = 0;  ///< The gap when jobs were last ruled out.
        int stalls = 0;

        void note(std::int64_t bound) noexcept {
            constexpr int patience = 4;
            stalls = bound > best ? 0 : stalls + 1;
            if (stalls % patience == patience - 1) pace = std::max<std::int64_t>(pace * 2 / 3, 1);
            best = std::max(best, bound);
        }

        /// Ruling out costs a round, and finds more only once the gap has shrunk.
        [[nodiscard]] bool should_rule_out(std::int64_t gap) const noexcept {
            return stalls == 0 && gap < best && (ruled_at == 0 || 3 * gap < 2 * ruled_at);
        }

        /// By how much the next step should raise the bound: to the cutoff, if that is near.
        [[nodiscard]] std::int64_t rise(std::int64_t bound, std::int64_t gap,
                                        const price_scale& scale) const noexcept {
            const std::int64_t target = std::min(gap + gap / 8, best / 7 + scale.least());
            return std::min(best - bound + target, scale.most()) / 16 * pace;
        }
    };

    /// Raises the node's bound and narrows what it allows. False if the work ran out.
    bool tighten(node& at, int most_rounds) {
        const price_scale& scale = relaxed_.prices().scale();
        ascent raise;
        start_tally();
        if (!refocus(at)) return true;
        for (int round = 0; round < most_rounds; ++round) {
            const auto bound = relaxed_.evaluate(*work_);
            if (!bound) return false;
            at.bound = std::max(at.bound, *bound == unreachable ? cutoff() : scale.cost(*bound));
            if (at.bound < cutoff()) try_pick();
            if (at.bound < cutoff() && between_) between_(relaxed_);
            if (at.bound >= cutoff()) break;

            raise.note(*bound);
            const std::int64_t gap = scale.price(cutoff()) - raise.best;
            bool is_narrowed = false;
            if (raise.should_rule_out(gap)) {
                raise.ruled_at = gap;
                narrowed_ = at.allowed;
                is_narrowed = relaxed_.rule_out(scale.price(cutoff() - 1), narrowed_, *work_);
            }
            const bool has_moved = relaxed_.prices().step(relaxed_.open(), relaxed_.chosen(),
                                                          raise.rise(*bound, gap, scale));
            if (is_narrowed) at.allowed.swap(narrowed_);
            if (is_narrowed ? !refocus(at) : !has_moved) break;
        }
        at.bound = std::min(at.bound, cutoff());
        return !work_->spent();
    }

    /// False if that closes the node: it is infeasible, or leaves nothing open.
    bool refocus(node& at) {
        const bool is_feasible = relaxed_.focus(at.allowed, *work_);
        if (is_feasible && !relaxed_.open().open_jobs.empty()) return true;
        if (is_feasible && relaxed_.open().cost < cutoff() &&
            search_->propose(relaxed_.open().decided, *work_) == fit::unknown) {
            unresolved_ = std::min(unresolved_, relaxed_.open().cost);
        }
        at.bound = cutoff();
        return false;
    }

    void try_pick() {
        const pick& chosen = relaxed_.chosen();
        ++rounds_;
        for (const std::uint32_t number : chosen.displaced) {
            const std::uint32_t job = given().pieces[number].occupant;
            if (tally_[job][action::move] + tally_[job][action::evict] == 0)
                tallied_.push_back(job);
            ++tally_[job][chosen.actions[number]];
        }
        is_pick_unexplained_ = false;
        if (relaxed_.prices().refute(chosen.counts)) return;
        fillings_.clear();
        if (!fit_by_best_fit(chosen.counts, fillings_) && !uncut_.contains(chosen.counts.rooms)) {
            if (auto found = cut_finder{chosen.counts, *work_}.find()) {
                relaxed_.prices().add_cut(std::move(*found));
                return;
            }
            uncut_.insert(chosen.counts.rooms);
        }
        const choice displaced = relaxed_.rounded_up();
        if (given().cost_of(displaced) >= search_->ceiling()) return;
        is_pick_unexplained_ = search_->propose(displaced, *work_) != fit::yes;
    }

    /// Where the bound does not see why a pick fails, the whole branch is tested with everybody in
    /// it displaced. That closes those in which some job has nowhere to go.
    [[nodiscard]] bool is_refuted(const node& at) {
        if (!is_pick_unexplained_) return false;
        work_->spend(4 * given().pieces.size());
        return search_->fits(optimistic_choice(at.allowed), *work_) == fit::no;
    }

    void start_tally() noexcept {
        for (const std::uint32_t job : tallied_) tally_[job] = {};
        tallied_.clear();
        rounds_ = 0;
    }

    /// The open job with the most cost at stake between the picks; if they all agree, the dearest
    /// that they displace; if they displace none, the cheapest.
    [[nodiscard]] std::uint32_t least_settled() {
        const auto stake = [&](std::uint32_t job) {
            const std::int64_t all = std::int64_t{rounds_} * size32(given().pieces_of(job));
            per_action<std::uint32_t>& times = tally_[job];
            times[action::stay] =
                static_cast<std::uint32_t>(all) - times[action::move] - times[action::evict];
            const std::int64_t cost = std::ranges::max(given().occupants[job].cost.values) + 1;
            const std::int64_t dissent = all - std::ranges::max(times.values);
            return std::pair{dissent * 1024 / all * cost, times[action::stay] < all ? cost : -cost};
        };
        return std::ranges::max(relaxed_.open().open_jobs, {}, stake);
    }

    search* search_;
    meter* work_;
    interlude between_;
    relaxation relaxed_;
    std::int64_t window_end_ = 0;
    std::int64_t unresolved_ = std::numeric_limits<std::int64_t>::max();
    allowed_actions narrowed_;
    std::vector<filling> fillings_;
    std::set<histogram, histogram_order> uncut_;
    bool is_pick_unexplained_ = false;

    table<per_action<std::uint32_t>> tally_;
    std::vector<std::uint32_t> tallied_;
    std::uint32_t rounds_ = 0;
};

}  // namespace rackfit::detail::defrag
