#pragma once

/// \file
/// A Lagrangian bound for the last step of the exact program: which k parents of leaves hold the
/// job on the fewest leaves.
///
/// Charge a price for each leaf used, and call what a choice holds, less that charge, its *profit*.
/// If some choice is known to do with r leaves, every choice that is as good has a profit of at
/// least need - r * price. A domain's profit is greatest with just the leaves that hold more than
/// the price. So most domains, and most ways to use the others, can be ruled out one by one. The
/// bound holds at any price, and is tightest near the room of the last leaf that is used.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include <rackfit/rules/detail/span/fewest_domains.hpp>

namespace rackfit::detail {

/// The default rules nothing out.
class leaf_price {
public:
    leaf_price() = default;

    /// Whether the bound is true of a problem: no domain is touched already, and a parent can hold
    /// whatever its leaves can.
    [[nodiscard]] static bool applies_to(const span_problem& problem) noexcept {
        const level_id leaves = problem.shape().leaf_level();
        const count_rules& rule = problem.rule();
        return leaves != level_id{0} && problem.touched().empty() && rule.slice_level >= leaves &&
               !rule.is_capped_above(leaves) &&
               rule.quantum[level_above(leaves)] == rule.quantum[leaves];
    }

    /// O(leaves). \pre The best `count` of `parents` can hold the job, and fewer cannot.
    leaf_price(const span_problem& problem, std::span<const domain_id> parents,
               std::uint32_t count) {
        // The last leaf of the roomiest parents suggests a price. Where many leaves are just as
        // roomy, a price one step lower tells their parents apart.
        std::uint32_t leaves = unlimited;
        std::uint32_t last_room = try_price(problem, parents, count, leaves);
        const std::uint32_t step = problem.rule().quantum[problem.shape().leaf_level()];
        for (const std::uint32_t less : {0U, step}) {
            if (last_room <= less) break;
            leaf_price other;
            other.price_ = last_room - less;
            last_room = std::max(last_room, other.try_price(problem, parents, count, leaves));
            if (!is_set() || other.fewest_leaves() >= fewest_leaves()) *this = other;
        }
        spare_profit_ = std::int64_t{price_} * leaves - shortfall_;
    }

    /// No `count` parents hold the job on fewer leaves. \pre `is_set()`
    [[nodiscard]] std::uint32_t fewest_leaves() const noexcept {
        return static_cast<std::uint32_t>(
            divide_up<std::int64_t>(std::max<std::int64_t>(shortfall_, 0), price_));
    }

    [[nodiscard]] std::int64_t profit(std::uint32_t amount, std::uint32_t leaves) const noexcept {
        return amount - std::int64_t{price_} * leaves;
    }

    [[nodiscard]] std::uint32_t best_profit(const span_problem& problem,
                                            domain_id parent) const noexcept {
        // Signed, because that is the comparison that every vector unit has.
        std::int32_t total = 0;
        for (const std::uint32_t room : problem.rooms_of(problem.shape().children(parent)))
            total += std::max(static_cast<std::int32_t>(room - price_), 0);
        return static_cast<std::uint32_t>(total);
    }

    /// The profit that a parent must make to be part of an answer, given the best that it can.
    [[nodiscard]] std::int64_t least_profit(std::uint32_t best) const noexcept {
        return price_ == 0 ? 0 : std::max(best, last_profit_) - spare_profit_;
    }

    [[nodiscard]] bool is_set() const noexcept { return price_ > 0; }

    /// Drops each parent that comes after `count` of its twins, which are preferred and can do all
    /// that it can. Twins have the same rooms in those of their leaves that are worth using.
    /// \pre `is_set()`
    void drop_twins(const span_problem& problem, std::uint32_t count,
                    small_vector<domain_id, 32>& parents) const {
        const tree& shape = problem.shape();
        const count_rules& rule = problem.rule();
        const std::uint32_t step = rule.quantum[shape.leaf_level()];
        const auto least =
            static_cast<std::uint32_t>(std::max<std::int64_t>(price_ - spare_profit_, 1));
        const std::uint32_t most =
            rule.holds(shape.leaf_level(), rule.largest(shape, shape.leaf_level()));
        // The leaves of each room are counted in a field of one word, so there must be few rooms.
        const std::uint32_t width = word_bits / (excess(most, least) / step + 1);
        small_vector<std::pair<std::uint64_t, std::uint32_t>, 32> seen;
        const auto is_needless = [&, by_step = divisor{step}](domain_id parent) {
            if (std::cmp_greater(std::bit_width(shape.children(parent).size()), width))
                return false;
            std::uint64_t rooms = 0;
            for (const std::uint32_t room : problem.rooms_of(shape.children(parent)))
                rooms +=
                    room < least ? 0 : bit(std::uint64_t{by_step.divide(room - least)} * width);
            const auto known = std::find_if(seen.begin(), seen.end(),
                                            [=](const auto& each) { return each.first == rooms; });
            return (known == seen.end() ? seen.emplace_back(rooms, 0U) : *known).second++ >= count;
        };
        domain_id* kept = parents.begin();
        for (const domain_id parent : parents) {
            if (!is_needless(parent)) *kept++ = parent;
        }
        parents.erase(kept, parents.end());
    }

private:
    /// Takes the most profitable parents. If they can hold the job, it lowers `leaves` to the
    /// number that they need, and returns the room of the last of those.
    std::uint32_t try_price(const span_problem& problem, std::span<const domain_id> parents,
                            std::uint32_t count, std::uint32_t& leaves) {
        // A profit, above the complement of its domain so that the first of equals is greatest.
        small_vector<std::uint64_t, 64> ranked;
        ranked.resize_for_overwrite(parents.size());
        for (std::uint64_t* next = ranked.data(); const domain_id each : parents)
            *next++ = std::uint64_t{best_profit(problem, each)} << 32U | ~to_index(each);
        std::partial_sort(ranked.begin(), ranked.begin() + count, ranked.end(),
                          [](std::uint64_t a, std::uint64_t b) { return a > b; });
        fewest_domains used{problem.need()};
        shortfall_ = problem.need();
        for (const std::uint64_t each : std::span{ranked.data(), count}) {
            last_profit_ = static_cast<std::uint32_t>(each >> 32U);
            shortfall_ -= last_profit_;
            used.add(problem,
                     problem.shape().children(domain_id{~static_cast<std::uint32_t>(each)}));
        }
        if (used.total < problem.need()) return 0;
        leaves = std::min(leaves, size32(used.rooms));
        return used.rooms.front();
    }

    std::uint32_t price_ = 0;
    std::uint32_t last_profit_ = 0;  // The least among the most profitable parents.
    std::int64_t shortfall_ = 0;     // The job's need, less their profit.
    std::int64_t spare_profit_ = 0;  // What they make beyond the least that will do.
};

}  // namespace rackfit::detail
