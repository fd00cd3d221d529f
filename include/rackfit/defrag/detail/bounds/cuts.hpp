#pragma once

/// \file
/// Proofs that items do not fit.
///
/// Give each size a weight, and let a room be *worth* the most weight that it can hold. If the
/// items fit, the rooms are worth at least what the items weigh. Such a *cut* is a sum over bins,
/// which lets the relaxation put a price on it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/rules/detail/joint/size_counts.hpp>

namespace rackfit::detail::defrag {

/// No node weighs more, which bounds the sums of prices.
inline constexpr std::int64_t heaviest_node = 16;

struct cut {
    /// By size. An item weighs what a room of its size is worth.
    std::vector<std::int64_t> worth;

    /// Positive if the items cannot fit.
    [[nodiscard]] std::int64_t shortage(const size_counts& all) const noexcept {
        std::int64_t total = 0;
        for (std::size_t size = 1; size < worth.size(); ++size) {
            total += (all.items[size] - all.rooms[size]) * worth[size];
        }
        return total;
    }

    friend bool operator==(const cut&, const cut&) = default;
};

/// Looks for a cut that the counts breaks. It tries the weights floor(s / t) and floor((s + 1) / t)
/// for each size s, and then climbs from the best of them, changing one weight at a time.
class cut_finder {
public:
    /// Both must outlive it.
    cut_finder(const size_counts& all, meter& work)
        : counts_{&all}, work_{&work}, trial_{std::vector<std::int64_t>(all.rooms.size())} {
        for (std::uint32_t size = 1; size <= all.largest(); ++size) {
            if (all.items[size] > 0) sizes_.push_back(size);
        }
    }

    [[nodiscard]] std::optional<cut> find() {
        std::vector<scored> starts;
        for (std::uint32_t step = 1; !sizes_.empty() && step <= sizes_.back(); ++step) {
            for (const std::uint32_t slack : {0U, 1U}) {
                if (slack >= step || work_->spent()) continue;
                weights each;
                for (const std::uint32_t size : sizes_) each.push_back((size + slack) / step);
                starts.push_back({score(each), std::move(each)});
            }
        }
        std::ranges::sort(starts, [](const scored& a, const scored& b) {
            return a.score != b.score ? a.score > b.score : histogram_order{}(a.each, b.each);
        });
        starts.erase(std::ranges::unique(starts, {}, &scored::each).begin(), starts.end());
        constexpr std::size_t most_starts = 6;
        starts.resize(std::min(starts.size(), most_starts));
        for (scored& start : starts) {
            if (start.score <= 0) raise(start);
            if (start.score <= 0) continue;
            fill_worth(start.each);
            return trial_;
        }
        return std::nullopt;
    }

private:
    using weights = histogram;  // But by the place in `sizes_`.

    struct scored {
        std::int64_t score;
        weights each;
    };

    void fill_worth(const weights& each) noexcept {
        std::ranges::fill(trial_.worth, 0);
        for (std::size_t i = 0; i < sizes_.size(); ++i) {
            for (std::size_t room = sizes_[i]; room < trial_.worth.size(); ++room) {
                trial_.worth[room] =
                    std::max(trial_.worth[room], trial_.worth[room - sizes_[i]] + each[i]);
            }
        }
    }

    /// The shortage, in parts of what a whole bin is worth, so that weights of any scale compare.
    [[nodiscard]] std::int64_t score(const weights& each) {
        constexpr std::int64_t parts = 1024;
        constexpr std::int64_t worst = std::numeric_limits<std::int64_t>::min();
        if (!work_->spend((sizes_.size() + 2) * trial_.worth.size() / 2)) return worst;
        fill_worth(each);
        if (trial_.worth.back() == 0) return worst;
        const std::int64_t shortage = trial_.shortage(*counts_);
        return shortage * parts / trial_.worth.back() + (shortage > 0 ? 1 : 0);
    }

    /// Where no single change helps, the weights are doubled, which makes a change finer.
    void raise(scored& at) {
        constexpr int refinements = 3;  // Weights start at no more than their sizes.
        for (int refined = 0; at.score <= 0;) {
            if (improve(at)) continue;
            if (++refined == refinements) return;
            for (std::int64_t& weight : at.each) weight *= 2;
        }
    }

    bool improve(scored& at) {
        bool improved = false;
        for (std::size_t i = 0; i < sizes_.size() && at.score <= 0; ++i) {
            for (const std::int64_t change : {1, -1}) {
                const std::int64_t weight = at.each[i] + change;
                if (weight < 0 || weight > heaviest_node / 4 * sizes_[i]) continue;
                const std::int64_t before = std::exchange(at.each[i], weight);
                if (const std::int64_t after = score(at.each); after > at.score) {
                    at.score = after;
                    improved = true;
                    break;
                }
                at.each[i] = before;
            }
        }
        return improved;
    }

    const size_counts* counts_;
    meter* work_;
    std::vector<std::uint32_t> sizes_;
    cut trial_;
};

}  // namespace rackfit::detail::defrag
