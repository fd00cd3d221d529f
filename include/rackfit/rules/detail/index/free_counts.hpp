#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <rackfit/rules/detail/index/bit_tree.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

/// The free nodes in every domain, with the leaves kept in order of that count.
///
/// The order is one `bit_tree` of keys (count, leaf), so the tightest fit is a single successor
/// query. That takes a bit for each count and leaf. So that one giant leaf among many small ones
/// cannot make it quadratic, counts beyond several times the mean size share a last bucket, which
/// is searched in turn.
class free_counts {
public:
    /// Every node starts free.
    explicit free_counts(const tree& shape)
        : first_leaf_{shape.leaves().first()},
          leaf_bits_{
              static_cast<std::uint32_t>(std::bit_width(shape.leaves().size() | (word_bits - 1)))},
          last_bucket_{std::min(shape.largest_domain(shape.leaf_level()) + 1,
                                word_bits + 4 * (shape.nodes().size() / shape.leaves().size()))},
          counts_(shape.leaves().last()),
          order_{std::size_t{last_bucket_ + 1} << leaf_bits_} {
        for (std::uint32_t domain = 0; domain < counts_.size(); ++domain) {
            counts_[domain] = shape.nodes(domain_id{domain}).size();
        }
        for (const domain_id leaf : shape.leaves()) order_.insert(key_of(leaf, (*this)[leaf]));
    }

    /// \pre It is not a node.
    [[nodiscard]] std::uint32_t operator[](domain_id domain) const noexcept {
        return counts_[to_index(domain)];
    }

    /// The counts of all the domains above the nodes, by number.
    [[nodiscard]] std::span<const std::uint32_t> all() const noexcept { return counts_; }

    /// Adds `change`, modulo 2^32, to a leaf and the domains above it. O(levels).
    void add(const tree& shape, domain_id leaf, std::uint32_t change) noexcept {
        const std::uint32_t before = (*this)[leaf];
        order_.replace(key_of(leaf, before), key_of(leaf, before + change));
        std::uint32_t* const counts = counts_.data();
        for (domain_id domain = leaf; domain != tree::root; domain = shape.parent(domain)) {
            counts[to_index(domain)] += change;
        }
        counts[to_index(tree::root)] += change;
    }

    /// The first of the leaves with the fewest free nodes, of those that have `count`.
    [[nodiscard]] std::optional<domain_id> tightest(std::uint32_t count) const noexcept {
        const auto key = order_.next(bucket_start(std::min(count, last_bucket_)));
        if (!key) return std::nullopt;
        if (*key < bucket_start(last_bucket_)) return leaf_of(*key);
        std::optional<domain_id> best;
        for (auto each = key; each; each = order_.next(*each + 1)) {
            const domain_id leaf = leaf_of(*each);
            if ((*this)[leaf] >= count && (!best || (*this)[leaf] < (*this)[*best])) best = leaf;
        }
        return best;
    }

    /// The first of the leaves with the most free nodes.
    [[nodiscard]] domain_id roomiest() const noexcept {
        const auto bucket = static_cast<std::uint32_t>(order_.last() >> leaf_bits_);
        auto key = order_.next(bucket_start(bucket));
        domain_id best = leaf_of(key.value_or(0));
        for (; key && bucket == last_bucket_; key = order_.next(*key + 1)) {
            if ((*this)[leaf_of(*key)] > (*this)[best]) best = leaf_of(*key);
        }
        return best;
    }

    /// The leaves that have this many free nodes, as a bit for each leaf in turn.
    /// \pre `count` is at most 64, and at most the size of some leaf.
    [[nodiscard]] const std::uint64_t* leaves_with(std::uint32_t count) const noexcept {
        return order_.words_from(bucket_start(count));
    }

    /// Visits those of their words from `first` to before `last` that are not 0, by number and
    /// while `visit` returns true.
    template <std::predicate<std::uint32_t> Visit>
    bool all_words_with(std::uint32_t count, std::uint32_t first, std::uint32_t last,
                        Visit visit) const {
        for (; first < last; first += word_bits) {
            std::uint64_t used =
                order_.used_words_from(bucket_start(count) + std::size_t{first} * word_bits);
            for (; used != 0 && first + lowest_bit(used) < last; used &= used - 1) {
                if (!visit(first + lowest_bit(used))) return false;
            }
        }
        return true;
    }

private:
    [[nodiscard]] std::size_t bucket_start(std::uint32_t bucket) const noexcept {
        return std::size_t{bucket} << leaf_bits_;
    }

    [[nodiscard]] std::size_t key_of(domain_id leaf, std::uint32_t count) const noexcept {
        return bucket_start(std::min(count, last_bucket_)) + to_index(leaf) - first_leaf_;
    }

    [[nodiscard]] domain_id leaf_of(std::size_t key) const noexcept {
        return domain_id{first_leaf_ + static_cast<std::uint32_t>(key & (bucket_start(1) - 1))};
    }

    std::uint32_t first_leaf_;
    std::uint32_t leaf_bits_;
    std::uint32_t last_bucket_;
    std::vector<std::uint32_t> counts_;
    bit_tree order_;
};

}  // namespace rackfit::detail
