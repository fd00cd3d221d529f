#pragma once

/// \file
/// The score of `end_together`.
///
/// Room in a rack is worth more the more of it there is, and most when it makes a whole slice. A
/// job destroys some of that worth for as long as it stays, and more of it once its neighbours have
/// left. So each rack is scored by the worth that the job takes from it, summed over the job's stay
/// as the neighbours end one by one. Among neighbours that outlast it, that is best fit; a long job
/// beside short ones pays for keeping the rack from falling empty.
///
/// The weights are those that gave the most goodput in simulation.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include <rackfit/rules/detail/host/policy_reader.hpp>
#include <rackfit/rules/detail/index/cluster_indexes.hpp>

namespace rackfit::detail {

/// Some nodes of a rack that fall free together. The tenants of a node count as one job, which ends
/// with the last of them.
struct neighbour {
    std::int64_t left = 0;  ///< Seconds until it is expected to end.
    std::uint32_t nodes = 1;
    std::uint32_t movable_nodes = nodes;  ///< All or none. A `bool` stalls each copy of this.
};

/// What the score needs of the jobs in a rack.
struct neighbours {
    small_vector<neighbour, 18> leaving;  ///< Those that end well before the job does.
    std::int64_t longest = 0;
    std::uint32_t movable_nodes = 0;
};

class stay_score {
public:
    static constexpr std::int64_t worst = std::numeric_limits<std::int64_t>::max();

    /// `slice` is the dominant one.
    stay_score(const tree& shape, std::uint32_t slice, const request& wanted, std::int64_t now,
               bool is_pinned) noexcept
        : size_{shape.largest_domain(shape.rack_level())},
          slice_{slice},
          by_slice_{slice},
          unit_{std::max(wanted.slice + wanted.spares, 1U)},
          need_{std::uint64_t{unit_} * std::max(wanted.nodes / std::max(wanted.slice, 1U), 1U)},
          stay_{expected_stay(now, wanted.duration)},
          horizon_{length() - length() / 7},
          is_pinned_{is_pinned} {}

    /// The leaves to score. Those that were passed over before gather wherever a sample starts, so
    /// a fixed start would need twice as many for the same goodput.
    [[nodiscard]] leaf_sample sample(const tree& shape) const noexcept {
        if (shape.leaves().size() <= 256) return {};
        const std::uint64_t mixed =
            static_cast<std::uint64_t>(stay_.until) * 0x9E37'79B9'7F4A'7C15U;
        return {8, static_cast<std::uint32_t>((mixed >> 32U) * shape.leaves().size() >> 32U)};
    }

    /// The nodes that the job would take of so many.
    [[nodiscard]] std::uint32_t taken_of(std::uint32_t usable) const noexcept {
        return usable >= need_ ? static_cast<std::uint32_t>(need_)
                               : std::max(round_down(usable, unit_), 1U);
    }

    /// Makes a job one of those that the neighbour waits for.
    void wait_for(neighbour& all, period stay, bool is_movable) const noexcept {
        // Estimates err, so a job that is nearly due, or overdue, is given a quarter more.
        all.left = std::max({all.left, stay.until - stay_.from, (stay.until - stay.from) / 4});
        all.movable_nodes = is_movable ? all.movable_nodes : 0;
    }

    /// Whether a neighbour ends first cannot be predicted, so this has no branch on that.
    void add(neighbours& all, const neighbour& one) const {
        all.longest = std::max(all.longest, one.left);
        all.movable_nodes += one.movable_nodes;
        all.leaving.push_back(one);
        all.leaving.resize_for_overwrite(all.leaving.size() - (one.left < horizon_ ? 0 : 1));
    }

    /// The worth that the job takes from a rack, in which it may use so many nodes.
    [[nodiscard]] std::int64_t operator()(neighbours& others, std::uint32_t idle,
                                          std::uint32_t usable) const {
        sort_by_end(others.leaving);
        const std::uint32_t room = std::max(idle, usable);
        const std::uint32_t taken = taken_of(usable);
        std::int64_t score = loss(others, room, taken, false);
        if (is_pinned_) score += loss(others, room + others.movable_nodes, taken, true);
        return score + for_longest(others.longest);
    }

    /// The same for a rack of a cluster, in O(its jobs) where they are kept in brief. If the score
    /// is sure to pass its `bound` by more than `margin`, it may give `worst` instead.
    [[nodiscard, gnu::flatten]] std::int64_t operator()(const cluster_indexes& state,
                                                        domain_id rack, std::uint32_t usable,
                                                        std::int64_t margin = worst) const {
        const node_range all = state.shape.nodes(rack);
        neighbours others;
        for (std::uint32_t first = all.first(); first < all.last(); first += word_bits) {
            const node_range some{first, std::min(first + word_bits, all.last())};
            add_neighbours(state, some, some == all, others);
        }
        if (for_longest(others.longest) > margin) return worst;
        return (*this)(others, state.nodes().counts()[rack], usable);
    }

    /// No rack has a lower score, if the job takes `taken` of at least so many usable nodes. Room
    /// only grows over a stay; and so does the rate, but for falling back past each whole slice.
    [[nodiscard]] std::int64_t bound(std::uint32_t usable, std::uint32_t taken) const noexcept {
        std::int64_t lowest = rate(usable, taken);
        const std::uint32_t past_a_slice = (by_slice_.divide(usable - taken) + 1) * slice_ + taken;
        if (past_a_slice <= size_) lowest = std::min(lowest, rate(past_a_slice, taken));
        return (is_pinned_ ? 2 : 1) * (whole * lowest / taken);
    }

    /// The least that a neighbour which stays until then adds to that.
    [[nodiscard]] std::int64_t for_end(std::int64_t until) const noexcept {
        return for_longest(excess(until, stay_.from));
    }

private:
    /// Shares of a stay are counted in this many parts.
    static constexpr std::int64_t whole = 1024;

    [[nodiscard]] std::int64_t length() const noexcept { return stay_.until - stay_.from; }

    /// Room beside jobs that stay long is better kept for another that does.
    [[nodiscard]] std::int64_t for_longest(std::int64_t left) const noexcept {
        return whole * left / (left + length()) * size_ * 3 / 5;
    }

    /// Most racks have two or three, for which a call of `std::sort` would be most of the score.
    static void sort_by_end(std::span<neighbour> all) noexcept {
        const auto ends_first = [](const neighbour& a, const neighbour& b) {
            return a.left < b.left;
        };
        if (all.size() > 8) {
            std::sort(all.begin(), all.end(), ends_first);
            return;
        }
        for (std::size_t sorted = 1; sorted < all.size(); ++sorted) {
            for (std::size_t at = sorted; at > 0 && ends_first(all[at], all[at - 1]); --at)
                std::swap(all[at], all[at - 1]);
        }
    }

    /// Those among some nodes that a job runs on.
    [[nodiscard]] static std::uint64_t nodes_of(const cluster_indexes& state, std::uint32_t slot,
                                                node_range nodes, std::uint64_t among) noexcept {
        std::uint64_t own = 0;
        for (; among != 0; among &= among - 1)
            own |=
                state.claims.runner(nodes[lowest_bit(among)]) == slot ? bit(lowest_bit(among)) : 0;
        return own;
    }

    void add_neighbours(const cluster_indexes& state, node_range nodes, bool is_whole_rack,
                        neighbours& found) const {
        const std::uint64_t shared = state.claims.tenancy().part_used().window(nodes);
        std::uint64_t rest = state.nodes()[node_flag::running].window(nodes) & ~shared;
        while (rest != 0) {
            const std::uint32_t slot = state.claims.runner(nodes[lowest_bit(rest)]);
            const job_stay& stay = state.stays[slot];
            std::uint64_t own = stay.nodes << lowest_bit(rest);
            std::uint32_t count = stay.count;
            if (own == 0 || !is_whole_rack)
                count = count_bits(own = nodes_of(state, slot, nodes, rest));
            neighbour one{.nodes = count};
            wait_for(one, stay.during, stay.is_movable);
            add(found, one);
            rest &= ~own;
        }
        for (rest = shared; rest != 0; rest &= rest - 1) {
            neighbour all;
            for (const std::uint32_t slot : state.claims.tenancy().tenants(nodes[lowest_bit(rest)]))
                wait_for(all, state.stays[slot].during, state.stays[slot].is_movable);
            add(found, all);
        }
    }

    /// In parts of a node, of which there are twice the size of a rack.
    [[nodiscard]] std::int64_t worth(std::uint32_t room) const noexcept {
        return 3 * std::int64_t{room} * room +
               2 * std::int64_t{size_} * by_slice_.divide(room) * slice_;
    }

    [[nodiscard]] std::int64_t rate(std::uint32_t room, std::uint32_t taken) const noexcept {
        return worth(room) - worth(excess(room, taken));
    }

    /// The worth lost for each node taken, over the stay.
    [[nodiscard]] std::int64_t loss(const neighbours& others, std::uint32_t room,
                                    std::uint32_t taken, bool without_movable) const noexcept {
        std::int64_t total = 0;
        std::int64_t past = 0;
        for (const neighbour& each : others.leaving) {
            if (without_movable && each.movable_nodes > 0) continue;
            const std::int64_t share = whole * each.left / horizon_;
            total += (share - past) * rate(room, taken);
            past = share;
            room += each.nodes;
        }
        return (total + (whole - past) * rate(room, taken)) / taken;
    }

    std::uint32_t size_;
    std::uint32_t slice_;
    divisor by_slice_;
    std::uint32_t unit_;
    std::uint64_t need_;
    period stay_;
    std::int64_t horizon_;  // Ends in the last seventh of the stay cannot be told from its own.
    bool is_pinned_;
};

}  // namespace rackfit::detail
