#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/search/incumbent.hpp>
#include <rackfit/pack/limits.hpp>

namespace rackfit::detail {

/// The kind of each item, from the largest.
[[nodiscard]] inline std::vector<std::uint32_t> one_by_one(std::span<const std::uint32_t> counts) {
    std::vector<std::uint32_t> kinds;
    for (std::uint32_t kind = 0; kind < counts.size(); ++kind) {
        kinds.insert(kinds.end(), counts[kind], kind);
    }
    return kinds;
}

/// Adds the bins that are left, empty; of each type, no more than there are items left.
inline void open_unused_bins(std::vector<pattern>& bins, const stock& left) {
    const auto most = static_cast<std::uint32_t>(sum_of(left.items));
    for (std::uint32_t type = 0; type < left.bins.size(); ++type) {
        if (left.bins[type] > 0) bins.push_back({type, {}, std::min(left.bins[type], most)});
    }
}

/// The work of setting up a search, and of reading its answer.
[[nodiscard]] inline std::uint64_t setup_steps(const tally& problem) noexcept {
    return 16 * static_cast<std::uint64_t>(sum_of(problem.all.items) + problem.types()) + 256;
}

/// A local search that lets given bins be overfull, and works the excess out of them.
///
/// Each resource of each bin has a weight, and an excess costs its size, plus a fixed charge, times
/// that weight. A move takes an overfull bin and moves or swaps one of its items so that the cost
/// falls. If none does, the weights of that bin grow, until the excess is pushed on to another bin,
/// and so on until it meets free room.
class overload_search {
public:
    overload_search(const tally& problem, std::span<const pattern> patterns, std::uint32_t seed)
        : problem_{&problem},
          scale_{problem.capacities},
          rooms_{problem.sizes.dimensions()},
          weights_{problem.sizes.dimensions()},
          nothing_(problem.sizes.dimensions()),
          random_{seed} {
        for (const amount most : scale_.largest()) {
            // Large sizes, and many dimensions, are counted more coarsely, lest a cost overflow.
            const amount finest =
                max_amount / divide_up<amount>(problem.sizes.dimensions(), max_dimensions);
            const auto shift = static_cast<int>(
                std::bit_width(static_cast<std::uint64_t>(excess<amount>(most, 1) / finest)));
            shifts_.push_back(shift);
            least_weights_.push_back(4 * (finest / std::max<amount>(most >> shift, 1)));
        }
        for (const pattern& filled : patterns) {
            for (std::uint32_t copy = 0; copy < filled.copies; ++copy) add_bin(filled);
        }
    }

    /// Puts an item where it adds the least cost. \pre There is a bin.
    void insert(std::uint32_t kind) {
        std::pair best{std::numeric_limits<amount>::max(), std::size_t{0}};
        for_some(bins_.size(), most_bins_tried, [&](std::size_t bin) {
            best = std::min(best, {cost(bin, nothing_, size(kind)) - cost(bin), bin});
            return false;
        });
        steps_ += 2 * std::min(bins_.size(), most_bins_tried) * problem_->step();
        put(best.second, kind);
        note_load(best.second);
    }

    /// Takes an item out of some bin. \pre There is one of this kind.
    void remove(std::uint32_t kind) {
        for_some(bins_.size(), bins_.size(), [&](std::size_t bin) {
            const std::vector<std::uint32_t>& kinds = bins_[bin].kinds;
            const auto found = std::ranges::find(kinds, kind);
            steps_ += kinds.size();
            if (found == kinds.end()) return false;
            take(bin, static_cast<std::size_t>(found - kinds.begin()));
            note_load(bin);
            return true;
        });
    }

    [[nodiscard]] bool is_packing() const noexcept { return overfull_.empty(); }

    /// Charges for what has been done since the last time. False if the work is spent.
    bool pay(meter& work) { return work.spend(std::exchange(steps_, 0) + 16); }

    /// \pre `!is_packing()`
    void move() {
        const std::size_t from = overfull_[random_() % overfull_.size()];
        const amount burden = cost(from);
        const bool has_moved = for_some(bins_.size(), most_bins_tried, [&](std::size_t to) {
            return to != from && relieve(from, burden, to);
        });
        if (!has_moved) add_weight(from);
    }

    [[nodiscard]] std::vector<pattern> patterns() const {
        std::vector<pattern> all;
        all.reserve(bins_.size());
        for (open_bin each : bins_) all.push_back({each.type, portions_of(each.kinds)});
        return all;
    }

private:
    struct open_bin {
        std::uint32_t type;
        std::vector<std::uint32_t> kinds{};
    };

    // These bound the time of one move.
    static constexpr std::size_t most_bins_tried = 1024;
    static constexpr std::size_t most_items_tried = 24;

    /// With this, the costs of two bins in every dimension stay below 2^63.
    static constexpr amount most_growth = 1 << 11;

    /// Visits up to `most` of the indexes below `count`, from a random one, until one returns true.
    template <class Visit>
    bool for_some(std::size_t count, std::size_t most, Visit visit) {
        std::size_t at = count == 0 ? 0 : random_() % count;
        for (std::size_t left = std::min(count, most); left > 0; --left) {
            if (visit(at)) return true;
            if (++at == count) at = 0;
        }
        return false;
    }

    /// Up to `most_items_tried` neighbouring positions in a bin.
    std::pair<std::size_t, std::size_t> some_items(std::size_t bin) {
        const std::size_t count = bins_[bin].kinds.size();
        if (count <= most_items_tried) return {0, count};
        const std::size_t first = random_() % (count - most_items_tried + 1);
        return {first, first + most_items_tried};
    }

    [[nodiscard]] size_view size(std::uint32_t kind) const noexcept {
        return problem_->sizes[kind];
    }

    /// What the bin would cost after an exchange.
    [[nodiscard]] amount cost(std::size_t bin, size_view out, size_view in) const noexcept {
        const size_view room = rooms_[bin];
        const size_view weight = weights_[bin];
        const size_view largest = scale_.largest();
        amount sum = 0;
        for (std::size_t d = 0; d < room.size(); ++d) {
            const amount left = room[d] + out[d] - in[d];
            const amount charge =
                ((std::min(-left, largest[d]) + (largest[d] >> 4)) >> shifts_[d]) + 1;
            sum +=
                (charge & (left >> 63)) * weight[d];  // A mask, as a branch would be a coin toss.
        }
        return sum;
    }

    [[nodiscard]] amount cost(std::size_t bin) const noexcept {
        return cost(bin, nothing_, nothing_);
    }

    /// Makes the best move or swap between two bins, if one lowers the cost.
    bool relieve(std::size_t from, amount burden, std::size_t to) {
        const auto [first_given, last_given] = some_items(from);
        const auto [first_taken, last_taken] = some_items(to);
        const amount before = burden + cost(to);
        amount least = before;
        std::pair<std::size_t, std::size_t> best;
        for (std::size_t taken = first_taken; taken <= last_taken; ++taken) {
            const size_view back = taken < last_taken ? size(bins_[to].kinds[taken]) : nothing_;
            for (std::size_t given = first_given; given < last_given; ++given) {
                const size_view forth = size(bins_[from].kinds[given]);
                const amount after = cost(to, back, forth) + cost(from, forth, back);
                if (after < least)
                    std::tie(least, best) = std::pair{after, std::pair{given, taken}};
            }
        }
        steps_ += (last_given - first_given) * (last_taken - first_taken + 1) *
                      (nothing_.size() + 1) / 2 +
                  2;
        if (least == before) return false;
        const std::uint32_t given = take(from, best.first);
        if (best.second < last_taken) put(from, take(to, best.second));
        put(to, given);
        note_load(from);
        note_load(to);
        return true;
    }

    void add_weight(std::size_t bin) {
        bool is_heavy = false;
        for (std::size_t d = 0; d < nothing_.size(); ++d) {
            amount& weight = weights_[bin][d];
            if (rooms_[bin][d] < 0) weight += least_weights_[d] + weight / 8;
            is_heavy = is_heavy || weight > most_growth * least_weights_[d];
        }
        if (!is_heavy) return;
        for (std::size_t each = 0; each < bins_.size(); ++each) {
            for (std::size_t d = 0; d < nothing_.size(); ++d) {
                weights_[each][d] = weights_[each][d] / 8 + least_weights_[d];
            }
        }
        steps_ += bins_.size() * nothing_.size();
    }

    void add_bin(const pattern& filled) {
        bins_.push_back({filled.type});
        rooms_.push_back(problem_->capacities[filled.type]);
        weights_.push_back(least_weights_);
        for (const auto [kind, count] : filled.portions) {
            for (std::uint32_t each = 0; each < count; ++each) put(bins_.size() - 1, kind);
        }
    }

    void put(std::size_t bin, std::uint32_t kind) {
        bins_[bin].kinds.push_back(kind);
        take_room(rooms_[bin], size(kind));
    }

    std::uint32_t take(std::size_t bin, std::size_t at) {
        std::vector<std::uint32_t>& kinds = bins_[bin].kinds;
        const std::uint32_t kind = std::exchange(kinds[at], kinds.back());
        kinds.pop_back();
        give_room(rooms_[bin], size(kind));
        return kind;
    }

    void note_load(std::size_t bin) {
        std::erase(overfull_, bin);
        if (!fits(nothing_, rooms_[bin])) overfull_.push_back(bin);
        steps_ += overfull_.size() / 4 + 8;
    }

    const tally* problem_;
    share_scale scale_;
    std::vector<open_bin> bins_;
    size_table rooms_;  // Negative where a bin is overfull.
    size_table weights_;
    std::vector<amount> least_weights_;  // They make the resources comparable.
    std::vector<int> shifts_;
    std::vector<amount> nothing_;
    std::vector<std::size_t> overfull_;
    std::uint64_t steps_ = 0;
    std::minstd_rand random_;
};

}  // namespace rackfit::detail
