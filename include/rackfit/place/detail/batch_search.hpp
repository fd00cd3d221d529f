#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <rackfit/rules/solve.hpp>

namespace rackfit::detail {

/// A waiting job, as the search sees it.
struct batch_job {
    std::vector<resolved_role> roles{};
    std::int64_t value = 0;
    std::uint32_t nodes = 0;
    std::uint32_t kind = 0;  ///< Jobs of one kind ask for the same.
};

/// Whether `a` of `a_weight` is worth more for its weight than `b` of `b_weight`. A weight is at
/// most 2^22, and a value 2^40, so the products fit.
[[nodiscard]] constexpr bool is_denser(std::int64_t a, std::int64_t a_weight, std::int64_t b,
                                       std::int64_t b_weight) noexcept {
    return a * b_weight > b * a_weight;
}

/// The most valuable jobs that fit together, by branch and bound.
///
/// Jobs are decided in order of value for each node, taking one before leaving it, so the first
/// descent is the greedy answer. For each size t, the racks have only so many slots of t nodes;
/// each such count gives a knapsack, and the least of their fractional optima is the bound.
class batch_search {
public:
    /// Both must outlive it. It tries the roles of the jobs in the problem, which has none yet.
    batch_search(placement_problem& problem, const std::vector<batch_job>& jobs)
        : problem_{&problem}, jobs_{&jobs}, order_(jobs.size()), open_{problem.shape().nodes()} {
        std::iota(order_.begin(), order_.end(), 0U);
        std::ranges::sort(order_, [&](std::uint32_t a, std::uint32_t b) {
            if (is_denser(jobs[a].value, jobs[a].nodes, jobs[b].value, jobs[b].nodes)) return true;
            return !is_denser(jobs[b].value, jobs[b].nodes, jobs[a].value, jobs[a].nodes) &&
                   std::pair{jobs[b].nodes, a} < std::pair{jobs[a].nodes, b};
        });
        constexpr std::size_t most_sizes = 8;
        std::set<std::uint32_t, std::greater<>> sizes;
        for (const batch_job& each : jobs) {
            for (const resolved_role& role : each.roles) {
                sizes.insert(role.rule.item_size(problem.shape().rack_level()));
                open_ |= *role.usable;
            }
        }
        add_knapsack(1);
        for (const std::uint32_t size : sizes) {
            if (size > 1 && knapsacks_.size() < most_sizes) add_knapsack(size);
        }
    }

    /// The jobs, the most valuable for each node first.
    [[nodiscard]] const std::vector<std::uint32_t>& order() const noexcept { return order_; }

    /// From now on it seeks only what is worth more.
    void must_beat(std::int64_t value) noexcept { best_value_ = value; }

    void run(meter& work) {
        const std::int64_t at_root = bound(0);
        for (std::uint32_t next = 0;;) {
            if (!work.spend(knapsacks_.size() * order_.size() + 16)) {
                unresolved_ = at_root;
                return;
            }
            const std::int64_t most = bound(next);
            if (next < order_.size() && most > best_value_) {
                if (!is_dominated(next)) try_to_take(next, most, work);
                ++next;
                continue;
            }
            if (taken_.empty()) return;
            next = taken_.back() + 1;
            drop_last();
        }
    }

    /// The jobs of the best choice that it found, and the nodes of each of their roles in turn.
    [[nodiscard]] const std::vector<std::uint32_t>& chosen() const noexcept { return chosen_; }
    [[nodiscard]] const std::vector<assignment>& nodes() const noexcept { return nodes_; }
    [[nodiscard]] std::int64_t value() const noexcept { return best_value_; }
    [[nodiscard]] std::int64_t upper_bound() const noexcept {
        return std::max(best_value_, unresolved_);
    }

private:
    struct knapsack {
        std::int64_t room = 0;
        std::vector<std::int64_t> weights;  ///< By place in `order_`.
        std::vector<std::uint32_t> densest;
    };

    [[nodiscard]] const batch_job& at(std::uint32_t place) const { return (*jobs_)[order_[place]]; }

    void add_knapsack(std::uint32_t slot) {
        const tree& shape = problem_->shape();
        knapsack& made = knapsacks_.emplace_back();
        for (const domain_id bin : shape.domains(shape.rack_level()))
            made.room += open_.count(shape.nodes(bin)) / slot;
        for (std::uint32_t place = 0; place < order_.size(); ++place) {
            std::int64_t& weight = made.weights.emplace_back();
            for (const resolved_role& role : at(place).roles) {
                const std::uint32_t size = role.rule.item_size(shape.rack_level());
                weight += std::int64_t{role.whole_need() / size} * (size / slot);
            }
            if (at(place).value > 0) made.densest.push_back(place);
        }
        std::ranges::sort(made.densest, [&](std::uint32_t a, std::uint32_t b) {
            return is_denser(at(a).value, made.weights[a], at(b).value, made.weights[b]);
        });
    }

    /// The most that can be had, once the jobs before `next` are decided.
    [[nodiscard]] std::int64_t bound(std::uint32_t next) const {
        std::int64_t least = std::numeric_limits<std::int64_t>::max();
        for (const knapsack& each : knapsacks_) {
            std::int64_t room = each.room;
            std::int64_t total = value_;
            for (const std::uint32_t place : each.densest) {
                if (place < next || each.weights[place] > each.room) continue;
                if (each.weights[place] > room) {
                    total += at(place).value * room / each.weights[place];
                    break;
                }
                room -= each.weights[place];
                total += at(place).value;
            }
            least = std::min(least, total);
        }
        return least;
    }

    /// Whether a job that asks for the same, which is worth no less, has been left.
    [[nodiscard]] bool is_dominated(std::uint32_t place) const {
        for (std::uint32_t earlier = place; earlier-- > 0;) {
            if (at(earlier).kind == at(place).kind)
                return !std::ranges::binary_search(taken_, earlier);
        }
        return false;
    }

    void try_to_take(std::uint32_t place, std::int64_t most, meter& work) {
        if (std::ranges::any_of(knapsacks_,
                                [&](const knapsack& k) { return k.weights[place] > k.room; }))
            return;
        taken_.push_back(place);
        value_ += at(place).value;
        std::ranges::copy(at(place).roles, std::back_inserter(problem_->roles));
        for (knapsack& each : knapsacks_) each.room -= each.weights[place];
        meter share{work, work.left() / 16};
        const bool is_better = value_ > best_value_;
        const fit verdict =
            problem_->roles.size() <= max_roles && share.spend(16 * problem_->roles.size())
                ? solve(*problem_, share, is_better ? &nodes_ : nullptr)
                : fit::unknown;
        if (verdict == fit::unknown) unresolved_ = std::max(unresolved_, most);
        if (verdict != fit::yes) drop_last();
        if (verdict != fit::yes || !is_better) return;
        best_value_ = value_;
        chosen_.clear();
        for (const std::uint32_t each : taken_) chosen_.push_back(order_[each]);
    }

    void drop_last() {
        const std::uint32_t place = taken_.back();
        taken_.pop_back();
        value_ -= at(place).value;
        problem_->roles.resize(problem_->roles.size() - at(place).roles.size());
        for (knapsack& each : knapsacks_) each.room += each.weights[place];
    }

    placement_problem* problem_;
    const std::vector<batch_job>* jobs_;
    std::vector<std::uint32_t> order_;
    node_set open_;  ///< The nodes that any of the jobs may use.

    std::vector<knapsack> knapsacks_;
    std::vector<std::uint32_t> taken_;  ///< Places in `order_`, ascending.

    std::int64_t value_ = 0;
    std::vector<std::uint32_t> chosen_;
    std::vector<assignment> nodes_;
    std::int64_t best_value_ = 0;
    std::int64_t unresolved_ = 0;
};

}  // namespace rackfit::detail
