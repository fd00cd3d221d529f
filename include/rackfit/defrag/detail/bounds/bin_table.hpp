#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/defrag/detail/bounds/cover.hpp>
#include <rackfit/defrag/detail/problem/problem.hpp>

namespace rackfit::detail::defrag {

/// What displacing some pieces does to a bin: the nodes freed, and how many of them are useful. The
/// two share a word, so effects add and compare as numbers.
struct effect {
    static constexpr std::int64_t radix = std::int64_t{1} << 32;

    [[nodiscard]] static constexpr std::int64_t of(std::uint32_t freed, std::int32_t useful) {
        return freed * radix + useful;
    }
    [[nodiscard]] static constexpr std::int64_t freed(std::int64_t both) noexcept {
        return (both + radix / 2) >> 32;
    }
    [[nodiscard]] static constexpr std::int64_t useful(std::int64_t both) noexcept {
        return both - freed(both) * radix;
    }
};

/// An effect, and the least price at which it can be had.
struct outcome {
    std::int64_t effect = 0;
    std::int64_t price = 0;
};

/// A piece whose action is open, with what each action would add.
struct open_piece {
    std::uint32_t piece = 0;
    action_set allowed{};
    per_action<outcome> adds{};
};

/// The knapsack of a bin: for each effect that its open pieces can have, the cheapest way to it.
///
/// Listing the subsets of the pieces would double with each one. Here a layer for each piece holds
/// the distinct effects in order, and the next is a merge of shifted copies, so a bin of n nodes
/// takes O(pieces * n) in the usual case. The layers of all bins share one array.
class bin_tables {
public:
    /// `pieces` are those of all the bins, and must outlive the tables.
    void reset(std::span<const open_piece> pieces) {
        pieces_ = pieces;
        layers_.resize(pieces.size());
        if (outcomes_.empty()) outcomes_.resize(16 * pieces.size() + 1);
        used_ = 1;  // The first is the layer before any piece: no effect, at no price.
    }

    /// The outcomes computed since `reset`.
    [[nodiscard]] std::size_t size() const noexcept { return used_; }

    /// Adds a piece to the table of the bin whose pieces start at `first`.
    void extend(std::size_t first, std::size_t at) {
        const layer last = before(first, at);
        const open_piece& each = pieces_[at];
        layer so_far = last;
        outcome pending = each.adds[each.allowed.first()];
        for (const action what : displacing_actions) {
            if (what == each.allowed.first() || !each.allowed.has(what)) continue;
            so_far = merge(so_far, pending, last, each.adds[what]);
            pending = {};
        }
        layers_[at] = so_far;
    }

    /// What the pieces up to and including `at` can do, in ascending order of effect.
    [[nodiscard]] std::span<const outcome> outcomes(std::size_t at) const noexcept {
        return view(layers_[at]);
    }

    /// Visits each piece from `last` down to `first`, with its action in the way to `reached`.
    template <std::invocable<const open_piece&, action> Visit>
    void trace(std::size_t first, std::size_t last, outcome reached, Visit visit) const {
        for (std::size_t at = last + 1; at-- > first;) {
            const std::span<const outcome> earlier = view(before(first, at));
            const open_piece& each = pieces_[at];
            const action taken = *std::ranges::find_if(all_actions, [&](action what) {
                const std::int64_t wanted = reached.effect - each.adds[what].effect;
                const auto from = std::ranges::lower_bound(earlier, wanted, {}, &outcome::effect);
                return each.allowed.has(what) && from != earlier.end() && from->effect == wanted &&
                       from->price + each.adds[what].price == reached.price;
            });
            visit(each, taken);
            reached.effect -= each.adds[taken].effect;
            reached.price -= each.adds[taken].price;
        }
    }

    /// Visits each allowed action of each piece with the least total that includes it. `rest` has
    /// what all else costs after each of `outcomes(last)`, and is used up.
    template <std::invocable<const open_piece&, action, std::int64_t> Visit>
    void price_actions(std::size_t first, std::size_t last, std::vector<std::int64_t>& rest,
                       Visit visit) {
        for (std::size_t at = last + 1; at-- > first; rest.swap(earlier_rest_)) {
            const std::span<const outcome> earlier = view(before(first, at));
            const std::span<const outcome> later = outcomes(at);
            earlier_rest_.assign(earlier.size(), unreachable);
            for (const action what : all_actions) {
                if (!pieces_[at].allowed.has(what)) continue;
                const outcome adds = pieces_[at].adds[what];
                std::int64_t least = unreachable;
                for (std::size_t from = 0, to = 0; from < earlier.size(); ++from) {
                    while (later[to].effect < earlier[from].effect + adds.effect) ++to;
                    earlier_rest_[from] = std::min(earlier_rest_[from], adds.price + rest[to]);
                    least = std::min(least, earlier[from].price + adds.price + rest[to]);
                }
                visit(pieces_[at], what, least);
            }
        }
    }

private:
    struct layer {
        std::size_t first = 0;
        std::size_t last = 1;
    };

    [[nodiscard]] layer before(std::size_t first, std::size_t at) const noexcept {
        return at == first ? layer{} : layers_[at - 1];
    }

    [[nodiscard]] std::span<const outcome> view(layer range) const noexcept {
        return std::span{outcomes_}.subspan(range.first, range.last - range.first);
    }

    layer merge(layer a, outcome a_adds, layer b, outcome b_adds) {
        const std::size_t most = used_ + (a.last - a.first) + (b.last - b.first);
        if (most > outcomes_.size()) outcomes_.resize(2 * most);
        outcome* const all = outcomes_.data();
        const auto shifted = [all](std::size_t at, outcome adds) {
            return outcome{all[at].effect + adds.effect, all[at].price + adds.price};
        };
        std::size_t out = used_;
        while (a.first < a.last && b.first < b.last) {
            const outcome x = shifted(a.first, a_adds);
            const outcome y = shifted(b.first, b_adds);
            const bool x_first =
                x.effect < y.effect || (x.effect == y.effect && x.price <= y.price);
            all[out++] = x_first ? x : y;
            a.first += x.effect <= y.effect ? 1 : 0;
            b.first += y.effect <= x.effect ? 1 : 0;
        }
        while (a.first < a.last) all[out++] = shifted(a.first++, a_adds);
        while (b.first < b.last) all[out++] = shifted(b.first++, b_adds);
        return {std::exchange(used_, out), out};
    }

    std::span<const open_piece> pieces_;
    std::vector<layer> layers_;
    std::vector<outcome> outcomes_;
    std::size_t used_ = 1;
    std::vector<std::int64_t> earlier_rest_;
};

}  // namespace rackfit::detail::defrag
