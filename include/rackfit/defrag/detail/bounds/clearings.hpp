#pragma once

/// \file
/// What displacing some of the tenants of a node gives. That is no sum over the tenants: a node is
/// freed only if all go, and two holes make room that neither does alone.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/problem/problem.hpp>

namespace rackfit::detail::defrag {

/// One way to clear a shared node, wholly or in part.
struct clearing {
    small_vector<std::uint32_t, 4> pieces{};  ///< Those of the tenants that go.
    std::uint32_t freed = 0;
    std::int32_t useful = 0;

    [[nodiscard]] bool has(std::uint32_t piece) const noexcept {
        return std::ranges::count(pieces, piece) > 0;
    }
};

/// For each shared node, the clearings that a bound must weigh: whichever tenants go, one of these
/// has only some of them, and gives no less. The first displaces nobody.
using clearing_table = std::vector<std::vector<clearing>>;

/// For a supply of whole nodes, of which those that `is_useful` takes count.
template <std::predicate<node_id> IsUseful>
[[nodiscard]] clearing_table whole_clearings(const problem& given, IsUseful is_useful) {
    clearing_table all;
    for (const shared_node& each : given.shared) {
        std::vector<clearing>& ways = all.emplace_back(1);
        if (each.can_be_freed) ways.push_back({each.pieces, 1, is_useful(each.node) ? 1 : 0});
    }
    return all;
}

/// For a supply of ranks: `slots` gives those in a room, and `taken` those that the job of a piece
/// is sure to take up elsewhere. Of more than a few tenants, any one is taken to give all the room.
template <std::invocable<const node_room&> Slots, std::invocable<std::uint32_t> Taken>
[[nodiscard]] std::vector<clearing> partial_clearings(const problem& given,
                                                      const shared_node& shared, Slots slots,
                                                      Taken taken) {
    constexpr std::size_t most_tenants = 8;
    const std::size_t count = shared.pieces.size();
    const node_room& before = given.view.room(shared.node);
    const auto gain = [&, present = slots(before)](const node_room& room) {
        return static_cast<std::int32_t>(slots(room) - present);
    };

    std::vector<clearing> ways(1);
    if (count > most_tenants) {
        const std::int32_t most = gain(whole_room(given.view.state().capacity(shared.node)));
        for (const std::uint32_t piece : shared.pieces) ways.push_back({{piece}, 0, most});
        if (shared.can_be_freed) ways.push_back({shared.pieces, 1, most});
        return ways;
    }

    std::vector<node_room> rooms{before};
    std::vector<std::int32_t> gains{0};
    for (std::uint32_t set = 1; set < 1U << count; ++set) {
        node_room room = rooms[set & (set - 1)];
        for (const placement& role :
             given.roles_of(given.pieces[shared.pieces[lowest_bit(set)]].occupant)) {
            for_each_part(role, [&](node_id node, gpu_mask gpus) {
                if (node == shared.node) adjust(room, *role.request.portion, gpus, 1);
            });
        }
        clearing way{.freed = shared.can_be_freed && count_bits(set) == count ? 1U : 0U,
                     .useful = gains.emplace_back(gain(room))};
        rooms.push_back(std::move(room));
        bool is_least = true;
        for (std::uint32_t rest = set; rest != 0; rest &= rest - 1) {
            is_least = is_least && gains[set ^ (1U << lowest_bit(rest))] < gains[set];
            way.useful -= taken(way.pieces.emplace_back(shared.pieces[lowest_bit(rest)]));
        }
        if (way.freed > 0 || (is_least && way.useful > 0)) ways.push_back(std::move(way));
    }
    return ways;
}

}  // namespace rackfit::detail::defrag
