#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/rules/detail/index/claims.hpp>
#include <rackfit/rules/detail/index/stay_index.hpp>

namespace rackfit::detail {

/// For each leaf, a time before which it is not expected to fall empty: the end of some job that
/// has a rank there, usually the last, or else 0. With it `end_together` rules most racks out
/// without reading their jobs. A job that has no end is passed over, so it costs nothing here.
class leaf_ends {
public:
    explicit leaf_ends(const tree& shape)
        : ends_(shape.leaves().size()), first_{shape.leaves().first()} {}

    [[nodiscard]] std::int64_t operator[](domain_id leaf) const noexcept {
        return ends_[to_index(leaf) - first_];
    }

    /// A job that stays `until` then runs on the nodes. Vacant ranks are passed over.
    void add(const tree& shape, std::span<const node_id> nodes, std::int64_t until) noexcept {
        if (until >= max_seconds) return;
        for (const node_id node : nodes) {
            if (node == no_node) continue;
            std::int64_t& end = ends_[to_index(shape.leaf_of(node)) - first_];
            end = std::max(end, until);
        }
    }

    /// It may no longer do so. `now` and `stays` have the change already.
    void remove(const tree& shape, std::span<const node_id> nodes, std::int64_t until,
                const claims& now, const stay_index& stays) noexcept {
        if (until >= max_seconds) return;
        node_range done;
        for (const node_id node : nodes) {
            if (node == no_node || done.contains(node)) continue;
            const domain_id leaf = shape.leaf_of(node);
            done = shape.nodes(leaf);
            std::int64_t& end = ends_[to_index(leaf) - first_];
            if (end == until) end = last_end(done, now, stays);
        }
    }

private:
    /// Of the runners of the first 64 nodes, so that it takes constant time.
    [[nodiscard]] static std::int64_t last_end(node_range leaf, const claims& now,
                                               const stay_index& stays) noexcept {
        const node_range some{leaf.first(), std::min(leaf.last(), leaf.first() + word_bits)};
        std::int64_t last = 0;
        for (std::uint64_t rest = now.index()[node_flag::running].window(some); rest != 0;
             rest &= rest - 1) {
            const std::int64_t until = stays[now.runner(some[lowest_bit(rest)])].during.until;
            last = std::max(last, until < max_seconds ? until : 0);
        }
        return last;
    }

    std::vector<std::int64_t> ends_;
    std::uint32_t first_;
};

}  // namespace rackfit::detail
