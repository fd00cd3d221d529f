#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/pack/bin_set.hpp>
#include <rackfit/pack/rule.hpp>

namespace rackfit::detail {

/// How badly an item suits a bin that it fits in. The least wins.
[[nodiscard]] inline amount mismatch(fit_rule rule, size_view size, size_view room,
                                     const share_scale& scale) noexcept {
    amount sum = 0;
    for (std::size_t d = 0; d < size.size() && rule != fit_rule::first; ++d) {
        const amount left = scale.share(room[d] - size[d], d);
        if (rule == fit_rule::best) sum += left;
        if (rule == fit_rule::worst) sum -= left;
        if (rule == fit_rule::norm) sum += left * left;
        if (rule == fit_rule::dot_product) sum -= scale.share(size[d], d) * scale.share(room[d], d);
    }
    return sum;
}

/// Of the candidates shown to it, remembers the first with the least mismatch.
struct best_match {
    std::uint32_t index = no_bin;
    amount least = std::numeric_limits<amount>::max();

    void consider(std::uint32_t candidate, amount score) noexcept {
        if (score < least) *this = {candidate, score};
    }
};

/// Bins that take vector items one at a time, each by a scan of the bins.
class vector_bins {
public:
    vector_bins(const bin_table& bins, fit_rule rule)
        : rooms_{bins.endless ? size_table{bins.capacities.dimensions()} : bins.capacities},
          scale_{bins.capacities},
          rule_{rule},
          endless_{bins.endless} {}

    /// The item's bin, or `no_bin` if none has room.
    /// \pre With endless bins, the item fits in an empty one.
    std::uint32_t add(size_view size) {
        best_match chosen;
        for (std::uint32_t bin = 0; bin < rooms_.size(); ++bin) {
            if (!fits(size, rooms_[bin])) continue;
            chosen.consider(bin, mismatch(rule_, size, rooms_[bin], scale_));
            if (rule_ == fit_rule::first) break;
        }
        return put(size, chosen.index);
    }

    /// Likewise in constant time, by first fit in a window that slides along the bins.
    std::uint32_t add_with_short_scan(size_view size) {
        constexpr std::uint32_t reach = 16;
        if (endless_) window_ = excess(rooms_.size(), reach);
        for (std::uint32_t bin = window_; bin < std::min(window_ + 2 * reach, rooms_.size());
             ++bin) {
            if (!fits(size, rooms_[bin])) continue;
            window_ = std::max(window_, excess(bin, reach));
            return put(size, bin);
        }
        if (++window_ >= rooms_.size()) window_ = 0;
        return put(size, no_bin);
    }

    void remove(std::uint32_t bin, size_view /*room*/, size_view size) noexcept {
        give_room(rooms_[bin], size);
    }

    [[nodiscard]] std::uint32_t size() const noexcept { return rooms_.size(); }

private:
    /// For `no_bin` it opens one, if it may.
    std::uint32_t put(size_view size, std::uint32_t bin) {
        if (bin == no_bin) {
            if (!endless_) return no_bin;
            bin = rooms_.size();
            rooms_.push_back(scale_.largest());
        }
        take_room(rooms_[bin], size);
        return bin;
    }

    size_table rooms_;
    share_scale scale_;
    std::uint32_t window_ = 0;
    fit_rule rule_;
    bool endless_;
};

}  // namespace rackfit::detail
