#pragma once

/// \file
/// The one-level problem: the fewest domains that hold an amount. Roomiest first is exact for it.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>

#include <rackfit/rules/detail/span/span_problem.hpp>

namespace rackfit::detail {

using room_list = small_vector<std::uint32_t, 32>;

inline constexpr auto is_roomier = [](std::uint32_t a, std::uint32_t b) { return a > b; };

/// The room of some domains, by number, and those that the job touches already.
struct room_table {
    const std::uint32_t* rooms;
    const span_tracker* touched;  ///< Null if there are none.

    room_table(const span_problem& problem) noexcept
        : rooms{problem.rooms()},
          touched{problem.touched().empty() ? nullptr : &problem.touched()} {}
    explicit room_table(const std::uint32_t* untouched) noexcept : rooms{untouched}, touched{} {}

    [[nodiscard]] std::uint32_t room(domain_id domain) const noexcept {
        return rooms[to_index(domain)];
    }

    [[nodiscard]] bool touches(domain_id domain) const noexcept {
        return touched != nullptr && touched->touches(domain);
    }
};

/// The fewest untouched domains that hold an amount together with the touched ones.
struct fewest_domains {
    std::uint32_t amount;
    room_list rooms{};        ///< Theirs, as a heap with the smallest first.
    std::uint32_t total = 0;  ///< With the rooms of the touched ones. Less if there are too few.

    /// O(n log k) for k of n domains, and one comparison for each that is not among the best so
    /// far. \pre It is the first call, or the job touches no domain yet.
    void add(room_table table, domain_range domains) {
        if (table.touched != nullptr) {
            for (const domain_id each : domains)
                total += table.touches(each) ? table.room(each) : 0;
            if (total >= amount) return;
        }
        std::uint32_t to_beat = total >= amount && !rooms.empty() ? rooms.front() : 0;
        for (const domain_id domain : domains) {
            const std::uint32_t room = table.room(domain);
            if (room <= to_beat || table.touches(domain)) continue;
            rooms.push_back(room);
            std::push_heap(rooms.begin(), rooms.end(), is_roomier);
            for (total += room; total - rooms.front() >= amount; rooms.pop_back()) {
                total -= rooms.front();
                std::pop_heap(rooms.begin(), rooms.end(), is_roomier);
            }
            if (total >= amount) to_beat = rooms.front();
        }
    }
};

/// The rooms of some domains, from the largest down, for questions about the best few.
class room_profile {
public:
    /// O(n log n), or O(n) when rooms are small beside the number of domains, as those of racks
    /// are.
    room_profile(const span_problem& problem, domain_range domains) {
        std::uint32_t largest = 0;
        for (const domain_id domain : domains) {
            const std::uint32_t room = problem.room(domain);
            if (problem.touched().touches(domain)) {
                touched_ += room;
            } else if (room > 0) {
                rooms_.push_back(room);
                largest = std::max(largest, room);
            }
        }
        if (largest > 8 * rooms_.size()) {
            std::make_heap(rooms_.begin(), rooms_.end(), is_roomier);
            std::sort_heap(rooms_.begin(), rooms_.end(), is_roomier);
            return;
        }
        room_list tally(largest + 1);
        for (const std::uint32_t room : rooms_) ++tally[room];
        std::uint32_t* next = rooms_.data();
        for (std::uint32_t room = largest; room > 0; --room) {
            next = std::fill_n(next, tally[room], room);
        }
    }

    /// The number of untouched domains that have room.
    [[nodiscard]] std::uint32_t size() const noexcept { return size32(rooms_); }

    /// The room of the untouched domain that is `rank`th largest, from 0; 0 beyond the last.
    [[nodiscard]] std::uint32_t operator[](std::uint32_t rank) const noexcept {
        return rank < rooms_.size() ? rooms_[rank] : 0;
    }

    /// What the touched domains and the best `count` others can hold.
    [[nodiscard]] std::uint32_t best(std::uint32_t count) const noexcept {
        std::uint32_t total = touched_;
        for (std::uint32_t rank = 0; rank < std::min(count, size()); ++rank) total += rooms_[rank];
        return total;
    }

    /// The fewest untouched domains that hold `amount` with the touched ones; `unlimited` if none
    /// do.
    [[nodiscard]] std::uint32_t fewest(std::uint32_t amount) const noexcept {
        std::uint32_t count = 0;
        for (std::uint32_t total = touched_; total < amount; total += rooms_[count++]) {
            if (count == size()) return unlimited;
        }
        return count;
    }

private:
    room_list rooms_;
    std::uint32_t touched_ = 0;
};

/// The domains that have room, and are touched already or have `smallest` at least.
[[nodiscard]] inline small_vector<domain_id, 32> worth_ranking(room_table table,
                                                               domain_range domains,
                                                               std::uint32_t smallest) {
    small_vector<domain_id, 32> found;
    for (const domain_id each : domains) {
        const std::uint32_t room = table.room(each);
        if (room > 0 && (room >= smallest || table.touches(each))) found.push_back(each);
    }
    return found;
}

/// Shares `amount` among the fewest new `children`, and of all such choices takes the one
/// that the ranking prefers. The last one chosen gets what the others leave. O(n log n).
///
/// It starts from the roomiest children, which have some slack beyond the amount. In the order of
/// the ranking, each other child then displaces the smallest of them that is still unconfirmed,
/// if the slack allows.
/// \pre The children can hold the amount.
template <std::invocable<std::span<domain_id>> Rank>
void share_among_fewest(room_table table, domain_range children, std::uint32_t amount, Rank rank,
                        share_list& out) {
    std::uint32_t total = 0;
    for (const domain_id child : children) total += table.room(child);
    if (amount == total) {
        for (const domain_id child : children) {
            if (table.room(child) > 0) out.push_back({child, table.room(child)});
        }
        return;
    }
    // Children of equal room are interchangeable, so only the rooms are kept, the smallest last.
    fewest_domains roomiest{amount};
    roomiest.add(table, children);
    RACKFIT_ASSERT(roomiest.total >= amount);
    room_list& unconfirmed = roomiest.rooms;
    std::sort_heap(unconfirmed.begin(), unconfirmed.end(), is_roomier);
    std::uint32_t slack = roomiest.total - amount;
    const std::uint32_t smallest =
        unconfirmed.empty() ? unlimited : excess(unconfirmed.back(), slack);

    auto candidates = worth_ranking(table, children, smallest);
    rank(std::span<domain_id>{candidates});

    const auto take = [&](domain_id child) {
        const std::uint32_t taken = std::min(amount, table.room(child));
        if (taken > 0) out.push_back({child, taken});
        amount -= taken;
    };
    for (const domain_id child : candidates) {
        if (table.touches(child)) take(child);
    }
    for (const domain_id child : candidates) {
        if (unconfirmed.empty()) break;
        if (table.touches(child)) continue;
        const std::uint32_t room = table.room(child);
        if (room <= unconfirmed.back()) {
            if (unconfirmed.back() - room > slack) continue;
            slack -= unconfirmed.back() - room;
            unconfirmed.pop_back();
        } else {
            unconfirmed.erase(
                std::upper_bound(unconfirmed.begin(), unconfirmed.end(), room, is_roomier) - 1);
        }
        take(child);
    }
}

/// The same for the children of a domain, by the host's policy.
inline void share_among_fewest(const span_problem& problem, const ranking& rank, domain_id parent,
                               level_id child_level, std::uint32_t amount, share_list& out) {
    share_among_fewest(
        problem, problem.shape().children(parent), amount,
        [&](std::span<domain_id> children) { rank(child_level, children); }, out);
}

}  // namespace rackfit::detail
