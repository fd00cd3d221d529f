#pragma once

/// \file
/// The greedy method of `least_span`, on only those domains that have room for a slice.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <rackfit/place/detail/indexed/open_leaves.hpp>
#include <rackfit/place/detail/stay_score.hpp>
#include <rackfit/rules/detail/span/fewest_domains.hpp>

namespace rackfit::detail {

/// Its domains are numbered anew, level by level from the leaves up to the root, and keep their
/// order within a level. So the time is O(leaves / 64 + leaves that have room).
class roomy_tree {
public:
    /// For a job of `need` nodes in slices of `unit`, spares included, for which the `roomy` leaves
    /// have room. `score` is null for best fit. Both it and `open` must outlive this.
    roomy_tree(const open_leaves& open, const leaf_set& roomy, const stay_score* score,
               std::uint32_t unit, std::uint32_t need)
        : open_{&open}, score_{score}, need_{need} {
        roomy.all_of([&, by_unit = divisor{unit}](domain_id leaf) {
            add(leaf, {}, by_unit.divide(open.count(leaf)) * unit);
            return true;
        });
        domain_range below{0, size32(rooms_)};
        for (std::uint32_t level = to_index(open.shape().node_level()); level-- > 0;)
            below = add_parents(levels_[level_id{level}] = below);
    }

    /// The leaves' shares in ascending order, if they hold the job and a bound for each level
    /// proves their span the least. Otherwise none.
    [[nodiscard]] share_list solve() const {
        if (rooms_.empty() || rooms_.back() < need_) return {};
        const room_table table{rooms_.data()};
        share_list shares{{domain_id{size32(rooms_) - 1}, need_}};
        for (level_id level{0}; level != open_->shape().node_level(); level = level_below(level)) {
            share_list below;
            for (const auto [parent, amount] : shares) {
                share_among_fewest(
                    table, domains_[to_index(parent)].children, amount,
                    [&](std::span<domain_id> children) { rank(level, children); }, below);
            }
            if (below.size() > shares.size() && level != level_id{0}) {
                fewest_domains fewest{need_};
                fewest.add(table, levels_[level]);
                if (fewest.rooms.size() < below.size()) return {};
            }
            shares = std::move(below);
        }
        for (share& each : shares) each.domain = domains_[to_index(each.domain)].original;
        std::sort(shares.begin(), shares.end(), is_before);
        return shares;
    }

private:
    struct domain {
        domain_id original;
        domain_range children;
    };

    void add(domain_id original, domain_range children, std::uint32_t room) {
        domains_.push_back({original, children});
        rooms_.push_back(std::min(room, need_));
    }

    domain_range add_parents(domain_range children) {
        const tree& shape = open_->shape();
        const std::uint32_t first = size32(rooms_);
        for (std::uint32_t next = children.first(); next < children.last();) {
            const std::uint32_t begin = next;
            const domain_id parent = shape.parent(domains_[next].original);
            const domain_range siblings = shape.children(parent);
            std::uint32_t room = 0;
            for (; next < children.last() && siblings.contains(domains_[next].original); ++next)
                room += rooms_[next];
            add(parent, {begin, next}, room);
        }
        return {first, size32(rooms_)};
    }

    [[nodiscard]] std::int64_t score_of(level_id level, domain_id original) const {
        if (level != open_->shape().leaf_level()) return open_->count_in(original);
        const std::uint32_t usable = open_->count(original);
        return score_ == nullptr ? usable : (*score_)(open_->state(), original, usable);
    }

    void rank(level_id level, std::span<domain_id> some) const {
        if (some.size() < 2) return;
        // No score is negative, and one of a rack of 64 is far below 2^32.
        small_vector<std::uint64_t, 128> keys;
        keys.resize_for_overwrite(some.size());
        for (std::uint64_t* key = keys.data(); const domain_id each : some) {
            const std::int64_t score = score_of(level, domains_[to_index(each)].original);
            *key++ = static_cast<std::uint64_t>(score) << 32U | to_index(each);
        }
        std::sort(keys.begin(), keys.end());
        for (std::size_t at = 0; at < some.size(); ++at)
            some[at] = domain_id{static_cast<std::uint32_t>(keys[at])};
    }

    const open_leaves* open_;
    const stay_score* score_;
    std::uint32_t need_;
    small_vector<domain, 256> domains_;
    small_vector<std::uint32_t, 256> rooms_;
    per_level<domain_range> levels_;
};

}  // namespace rackfit::detail
