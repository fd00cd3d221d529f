#pragma once

/// \file
/// The leaves by how many nodes a request may use in each, without a pass over them.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <rackfit/rules/detail/index/open_nodes.hpp>

namespace rackfit::detail {

/// In a *regular* leaf the request may use just the free nodes, so the cluster's order of leaves by
/// free count holds for it. In most others it may use none. The *odd* ones, which a tag divides or
/// where a hold lets it in, are counted one by one.
///
/// Making it takes O(leaves / 64 + odd leaves + holds), and each question as long or less.
class open_leaves {
public:
    struct odd_leaf {
        domain_id leaf;
        std::uint32_t count;
        std::uint64_t usable;
    };

    /// It refers to `nodes`. \pre `nodes.applies()`
    explicit open_leaves(const open_nodes& nodes) : nodes_{&nodes}, regular_{shape(), true} {
        const selector& rule = nodes.wanted().selector;
        bool has_mixed = false;
        keep_selected(rule, regular_, [&](const std::string& tag) -> const sparse_bits& {
            const tagged_nodes& tagged = state().tags[tag];
            has_mixed = has_mixed || tagged.mixed_count > 0;
            is_narrowed_ = true;
            return tagged.whole_leaves;
        });
        if (has_mixed) add_mixed_leaves(rule);
    }

    /// Until this is called, once, only `is_selected` may be asked.
    void read_holds() {
        for (const hold& each : state().holds) {
            if (!nodes_->is_barred_by(each)) add_backfill(each.nodes);
        }
        const auto is_before = [](const odd_leaf& a, const odd_leaf& b) { return a.leaf < b.leaf; };
        if (!std::is_sorted(odd_.begin(), odd_.end(), is_before))
            std::sort(odd_.begin(), odd_.end(), is_before);
    }

    /// False if so many leaves are odd that a pass over all the nodes is quicker. No other question
    /// may then be asked.
    [[nodiscard]] bool is_complete() const noexcept { return steps_left_ > 0; }

    /// Whether it may use other nodes than just the free ones.
    [[nodiscard]] bool is_narrowed() const noexcept { return is_narrowed_; }

    [[nodiscard]] const open_nodes& nodes() const noexcept { return *nodes_; }
    [[nodiscard]] const cluster_indexes& state() const noexcept { return nodes_->state(); }
    [[nodiscard]] const tree& shape() const noexcept { return state().shape; }
    [[nodiscard]] const leaf_set& regular() const noexcept { return regular_; }

    /// In ascending order.
    [[nodiscard]] std::span<const odd_leaf> odd() const noexcept { return odd_; }

    [[nodiscard]] std::uint32_t largest() const noexcept {
        return shape().largest_domain(shape().leaf_level());
    }

    /// Its usable nodes, with the leaf's first as bit 0. \pre It has one.
    [[nodiscard]] std::uint64_t usable(domain_id leaf) const noexcept {
        return regular_.contains(leaf) ? state().nodes().free().window(shape().nodes(leaf))
                                       : first_odd_from(leaf)->usable;
    }

    [[nodiscard]] bool is_selected(node_id node) const {
        const domain_id leaf = shape().leaf_of(node);
        return regular_.contains(leaf) ||
               (find_odd(leaf) != nullptr &&
                nodes_->selected({to_index(node), to_index(node) + 1}) != 0);
    }

    /// The usable nodes of a leaf.
    [[nodiscard]] std::uint32_t count(domain_id leaf) const noexcept {
        if (regular_.contains(leaf)) return free()[leaf];
        const odd_leaf* const found = find_odd(leaf);
        return found == nullptr ? 0 : found->count;
    }

    /// Those of a domain of a wider level.
    [[nodiscard]] std::uint32_t count_in(domain_id domain) const noexcept {
        if (!is_narrowed_) return free()[domain];
        const domain_range below = shape().children(domain);
        std::uint32_t total = 0;
        if (below.first() < shape().leaves().first()) {
            for (const domain_id child : below) total += count_in(child);
            return total;
        }
        regular_.all_of(below, [&](domain_id leaf) {
            total += free()[leaf];
            return true;
        });
        for (auto at = first_odd_from(below[0]); at != odd_.end() && below.contains(at->leaf); ++at)
            total += at->count;
        return total;
    }

    /// Visits the regular leaves of a range that have so many free nodes, in ascending order, while
    /// `visit` returns true. \pre `count <= largest()`
    template <std::predicate<domain_id> Visit>
    bool all_regular_with(std::uint32_t count, domain_range among, Visit visit) const {
        if (among.empty()) return true;
        const std::uint32_t origin = shape().leaves().first();
        const std::uint64_t* const bucket = free().leaves_with(count);
        return free().all_words_with(
            count, (among.first() - origin) / word_bits,
            divide_up(among.last() - origin, word_bits), [&](std::uint32_t word) {
                return regular_.all_in_word(word, bucket[word], among, visit);
            });
    }

    /// The same for all the leaves that have so many usable nodes. \pre `count > 0`
    template <std::predicate<domain_id> Visit>
    bool all_with(std::uint32_t count, domain_range among, Visit visit) const {
        const odd_leaf* odd =
            (odd_counts_ & bit(count)) != 0 ? first_odd_from(among[0]) : odd_.end();
        const auto all_odd_before = [&](domain_id end) {
            for (; odd != odd_.end() && odd->leaf < end; ++odd) {
                if (odd->count == count && !visit(odd->leaf)) return false;
            }
            return true;
        };
        return all_regular_with(
                   count, among,
                   [&](domain_id leaf) { return all_odd_before(leaf) && visit(leaf); }) &&
               all_odd_before(domain_id{among.last()});
    }

    /// The first of those, or else the root.
    [[nodiscard]] domain_id first_with(std::uint32_t count) const {
        domain_id first = tree::root;
        all_with(count, shape().leaves(), [&](domain_id leaf) {
            first = leaf;
            return false;
        });
        return first;
    }

    /// The leaves that have `least` usable nodes, or more. \pre `least > 0`
    [[nodiscard]] leaf_set with_at_least(std::uint32_t least) const {
        leaf_set roomy{shape(), false};
        const std::span<std::uint64_t> words = roomy.words();
        const std::span<const std::uint64_t> regular = regular_.words();
        for (std::uint32_t count = least; count <= largest(); ++count) {
            const std::uint64_t* const bucket = free().leaves_with(count);
            free().all_words_with(count, 0, size32(words), [&](std::uint32_t at) {
                words[at] |= bucket[at] & regular[at];
                return true;
            });
        }
        for (const odd_leaf& each : odd_) roomy.set(each.leaf, each.count >= least);
        return roomy;
    }

private:
    [[nodiscard]] const free_counts& free() const noexcept { return state().nodes().counts(); }

    [[nodiscard]] const odd_leaf* first_odd_from(domain_id leaf) const noexcept {
        return std::partition_point(odd_.begin(), odd_.end(),
                                    [=](const odd_leaf& each) { return each.leaf < leaf; });
    }

    [[nodiscard]] const odd_leaf* find_odd(domain_id leaf) const noexcept {
        const odd_leaf* const found = first_odd_from(leaf);
        return found != odd_.end() && found->leaf == leaf ? found : nullptr;
    }

    /// False if there is no time for so many more steps.
    bool spend(std::size_t steps) noexcept {
        steps_left_ = excess(steps_left_, steps);
        return is_complete();
    }

    void add_odd(domain_id leaf, std::uint64_t usable) {
        regular_.set(leaf, false);
        odd_counts_ |= bit(odd_.emplace_back(odd_leaf{leaf, count_bits(usable), usable}).count);
        is_narrowed_ = true;
    }

    void add_mixed_leaves(const selector& rule) {
        leaf_set unmixed{shape(), true};
        for (const auto* tags : {&rule.all_of, &rule.any_of, &rule.none_of}) {
            for (const std::string& tag : *tags) unmixed -= state().tags[tag].mixed_leaves;
        }
        leaf_set mixed{shape(), true};
        mixed -= unmixed;
        constexpr std::size_t steps_for_each = 32;
        if (!spend(mixed.size() * (steps_for_each + state().holds.size()))) return;
        mixed.all_of([&](domain_id leaf) {
            add_odd(leaf, nodes_->usable(shape().nodes(leaf)));
            return true;
        });
    }

    void add_backfill(std::span<const node_id> held) {
        while (!held.empty() && spend(4 + state().holds.size())) {
            const domain_id leaf = shape().leaf_of(held.front());
            const node_range nodes = shape().nodes(leaf);
            if (const std::uint64_t more = regular_.contains(leaf) ? nodes_->backfill(nodes) : 0)
                add_odd(leaf, state().nodes().free().window(nodes) | more);
            // Most holds are of whole racks.
            std::size_t here = std::min<std::size_t>(nodes.size(), held.size());
            while (!nodes.contains(held[here - 1])) --here;
            held = held.subspan(here);
        }
    }

    const open_nodes* nodes_;
    leaf_set regular_;
    small_vector<odd_leaf, 32> odd_;
    std::uint64_t odd_counts_ = 0;  // A bit for the count of each, modulo 64.
    std::size_t steps_left_ = 1024 + 4 * std::size_t{shape().leaves().size()};
    bool is_narrowed_ = false;
};

}  // namespace rackfit::detail
