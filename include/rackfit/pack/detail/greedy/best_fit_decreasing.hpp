#pragma once

#include <cstdint>
#include <queue>
#include <span>
#include <vector>

#include <rackfit/pack/bin_set.hpp>
#include <rackfit/pack/detail/problem/ranking.hpp>

namespace rackfit::detail {

/// A priority queue that takes constant time for bins that arrive in rising order, as all do that
/// are opened for items of more than half a bin.
class roomiest_first {
public:
    void push(ranked bin) {
        if (rising_.empty() || rising_.back() < bin) {
            rising_.push_back(bin);
        } else {
            others_.push(bin);
        }
    }

    /// Moves the bins that have this much room to the end of `usable`, from the roomiest.
    void release(amount room, std::vector<ranked>& usable) {
        while (true) {
            const bool is_rising =
                !rising_.empty() && (others_.empty() || others_.top() < rising_.back());
            if (!is_rising && others_.empty()) return;
            const ranked bin = is_rising ? rising_.back() : others_.top();
            if (bin.key() < room) return;
            usable.push_back(bin);
            is_rising ? rising_.pop_back() : others_.pop();
        }
    }

private:
    std::vector<ranked> rising_;
    std::priority_queue<ranked> others_;
};

/// Best fit for scalar items that come from the largest to the smallest. It gives what `room_set`
/// would, in O(n log n), without a search tree.
///
/// Bins too full for the present item wait in a queue. One that becomes usable as the items shrink
/// is tighter than all that were usable before, so the usable bins form a stack, and the best fit
/// is always on top.
[[nodiscard]] inline std::vector<std::uint32_t> best_fit_decreasing(std::span<const ranked> items,
                                                                    const bin_table& bins) {
    std::vector<std::uint32_t> bin_of(items.size(), no_bin);
    roomiest_first waiting;
    std::vector<ranked> usable;
    for (std::uint32_t bin = 0; !bins.endless && bin < bins.capacities.size(); ++bin) {
        waiting.push({bins.capacities[bin][0], bin});
    }
    std::uint32_t opened = 0;
    for (const ranked item : items) {
        waiting.release(item.key(), usable);
        if (usable.empty()) {
            if (!bins.endless) continue;
            usable.emplace_back(bins.capacities[0][0], opened++);
        }
        ranked& bin = usable.back();
        bin = {bin.key() - item.key(), bin.index()};
        bin_of[item.index()] = bin.index();
        if (bin.key() >= item.key()) continue;
        if (bin.key() >= items.back().key()) waiting.push(bin);
        usable.pop_back();
    }
    return bin_of;
}

}  // namespace rackfit::detail
