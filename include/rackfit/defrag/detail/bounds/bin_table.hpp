#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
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

/// One thing that may become of an open piece.
struct option {
    outcome adds{};
    std::uint32_t number = 0;  ///< An `action`, or for a shared node the place of a `clearing`.
};

/// A piece whose action is open, or a shared node with all its pieces.
struct open_piece {
    std::uint32_t number = 0;
    std::uint32_t first_option = 0;
    std::uint32_t last_option = 0;
    bool is_shared = false;
    bool may_stay = false;  ///< Its first option displaces nobody.
};

/// The knapsack of a bin: for each effect that its open pieces can have, the cheapest way to it.
///
/// Listing the subsets of the pieces would double with each one. Here a layer for each piece holds
/// the distinct effects in order, and the next is a merge of shifted copies, so a bin of n nodes
/// takes O(pieces * n) in the usual case. The layers of all bins share one array.
class bin_tables {
public:
    explicit bin_tables(std::pmr::memory_resource* memory)
        : layers_{memory}, outcomes_(1, memory) {}

    /// Both are those of all the bins, and must outlive the tables.
    void reset(std::span<const open_piece> pieces, std::span<const option> options) {
        pieces_ = pieces;
        options_ = options;
        layers_.resize(pieces.size());
        outcomes_.reserve(16 * pieces.size());
        used_ = 1;  // The first is the layer before any piece: no effect, at no price.
    }

    /// The outcomes computed since `reset`.
    [[nodiscard]] std::size_t size() const noexcept { return used_; }

    /// Adds a piece to the table of the bin whose pieces start at `first`.
    void extend(std::size_t first, std::size_t at) {
        const layer last = before(first, at);
        const std::span<const option> options = options_of(pieces_[at]);
        layer so_far = options.size() == 1 ? merge(last, options[0].adds, {0, 0}, {}) : last;
        outcome pending = options[0].adds;
        for (const option& each : options.subspan(1))
            so_far = merge(so_far, std::exchange(pending, {}), last, each.adds);
        layers_[at] = so_far;
    }

    [[nodiscard]] std::span<const option> options_of(const open_piece& each) const noexcept {
        return options_.subspan(each.first_option, each.last_option - each.first_option);
    }

    /// What the pieces up to and including `at` can do, in ascending order of effect.
    [[nodiscard]] std::span<const outcome> outcomes(std::size_t at) const noexcept {
        return view(layers_[at]);
    }

    /// Visits each piece from `last` down to `first`, with its option in the way to `reached`.
    template <std::invocable<const open_piece&, const option&> Visit>
    void trace(std::size_t first, std::size_t last, outcome reached, Visit visit) const {
        for (std::size_t at = last + 1; at-- > first;) {
            const std::span<const outcome> earlier = view(before(first, at));
            const open_piece& each = pieces_[at];
            const option& taken = *std::ranges::find_if(options_of(each), [&](const option& one) {
                const std::int64_t wanted = reached.effect - one.adds.effect;
                const auto from = std::ranges::lower_bound(earlier, wanted, {}, &outcome::effect);
                return from != earlier.end() && from->effect == wanted &&
                       from->price + one.adds.price == reached.price;
            });
            visit(each, taken);
            reached.effect -= taken.adds.effect;
            reached.price -= taken.adds.price;
        }
    }

    /// Visits each piece with the least total that includes each of its options. `rest` has what
    /// all else costs after each of `outcomes(last)`, and is used up.
    template <std::invocable<const open_piece&, std::span<const std::int64_t>> Visit>
    void price_options(std::size_t first, std::size_t last, std::vector<std::int64_t>& rest,
                       Visit visit) {
        for (std::size_t at = last + 1; at-- > first; rest.swap(earlier_rest_)) {
            const std::span<const outcome> earlier = view(before(first, at));
            const std::span<const outcome> later = outcomes(at);
            earlier_rest_.assign(earlier.size(), unreachable);
            totals_.clear();
            for (const auto& [adds, number] : options_of(pieces_[at])) {
                std::int64_t least = unreachable;
                for (std::size_t from = 0, to = 0; from < earlier.size(); ++from) {
                    while (later[to].effect < earlier[from].effect + adds.effect) ++to;
                    earlier_rest_[from] = std::min(earlier_rest_[from], adds.price + rest[to]);
                    least = std::min(least, earlier[from].price + adds.price + rest[to]);
                }
                totals_.push_back(least);
            }
            visit(pieces_[at], std::span<const std::int64_t>{totals_});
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
        return {outcomes_.data() + range.first, range.last - range.first};
    }

    layer merge(layer a, outcome a_adds, layer b, outcome b_adds) {
        const std::size_t most = used_ + (a.last - a.first) + (b.last - b.first);
        if (most > outcomes_.size()) outcomes_.resize(most + most / 4);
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
    std::span<const option> options_;
    table<layer> layers_;
    table<outcome> outcomes_;  ///< The first `used_` have values.
    std::size_t used_ = 1;
    std::vector<std::int64_t> earlier_rest_;
    std::vector<std::int64_t> totals_;
};

}  // namespace rackfit::detail::defrag
