#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/detail/sparse_bits.hpp>
#include <rackfit/topology/tree.hpp>

namespace rackfit::detail {

/// Whether the nodes of every leaf fit in a word, as the indexes by leaf need.
[[nodiscard]] inline bool has_narrow_leaves(const tree& shape) noexcept {
    return shape.largest_domain(shape.leaf_level()) <= word_bits;
}

/// Some leaves of a tree, as a bit for each leaf in turn. Up to 8,192 it allocates nothing.
class leaf_set {
public:
    /// All of the leaves, or none.
    leaf_set(const tree& shape, bool is_full) : first_{shape.leaves().first()} {
        const std::uint32_t count = shape.leaves().size();
        words_.resize_for_overwrite(divide_up(count, word_bits));
        std::fill(words_.begin(), words_.end(), is_full ? ~std::uint64_t{0} : 0);
        words_.back() &= ~(bits_from(count - 1) << 1U);
    }

    [[nodiscard]] std::span<std::uint64_t> words() noexcept { return words_; }
    [[nodiscard]] std::span<const std::uint64_t> words() const noexcept { return words_; }

    [[nodiscard]] bool contains(domain_id leaf) const noexcept {
        const std::uint32_t place = to_index(leaf) - first_;
        return (words_[place / word_bits] & bit(place)) != 0;
    }

    [[nodiscard]] std::uint32_t size() const noexcept {
        std::uint32_t count = 0;
        for (const std::uint64_t word : words_) count += word == 0 ? 0 : count_bits(word);
        return count;
    }

    void set(domain_id leaf, bool value) noexcept {
        const std::uint32_t place = to_index(leaf) - first_;
        words_[place / word_bits] = with_bit(words_[place / word_bits], place, value);
    }

    /// Visits, in ascending order and while `visit` returns true, the members in a range that are
    /// among these bits of one word. \pre The range has some leaf of that word.
    template <std::predicate<domain_id> Visit>
    bool all_in_word(std::uint32_t word, std::uint64_t bits, domain_range among,
                     Visit& visit) const {
        const std::uint32_t origin = first_ + word * word_bits;
        bits &= words_[word] & bits_from(excess(among.first(), origin));
        for (; bits != 0 && origin + lowest_bit(bits) < among.last(); bits &= bits - 1) {
            if (!visit(domain_id{origin + lowest_bit(bits)})) return false;
        }
        return true;
    }

    /// The same for all the members in a range.
    template <std::predicate<domain_id> Visit>
    bool all_of(domain_range among, Visit visit) const {
        for (std::uint32_t word = (among.first() - first_) / word_bits;
             first_ + word * word_bits < among.last(); ++word) {
            if (!all_in_word(word, ~std::uint64_t{0}, among, visit)) return false;
        }
        return true;
    }

    /// The same for all the members.
    template <std::predicate<domain_id> Visit>
    bool all_of(Visit visit) const {
        return all_of({first_, first_ + size32(words_) * word_bits}, visit);
    }

    leaf_set& operator&=(const sparse_bits& other) noexcept {
        std::size_t next = 0;
        for (const auto [word, mask] : other) {
            while (next < word) words_[next++] = 0;
            words_[next++] &= mask;
        }
        std::fill(words_.begin() + next, words_.end(), std::uint64_t{0});
        return *this;
    }

    leaf_set& operator-=(const sparse_bits& other) noexcept {
        for (const auto [word, mask] : other) words_[word] &= ~mask;
        return *this;
    }

    leaf_set& operator-=(const leaf_set& other) noexcept {
        for (std::size_t at = 0; at < words_.size(); ++at) words_[at] &= ~other.words_[at];
        return *this;
    }

private:
    small_vector<std::uint64_t, 128> words_;
    std::uint32_t first_;
};

}  // namespace rackfit::detail
