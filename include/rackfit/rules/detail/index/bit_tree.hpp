#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/small_vector.hpp>

namespace rackfit::detail {

/// An ordered set of integers below a bound, as a tree of words with 64 children each.
///
/// A bit of an upper word says that the word below it is not empty, so every operation takes one
/// step a layer: four for 16 million keys. Unlike a linked bucket, the order does not depend on
/// history, so equal states give equal answers.
class bit_tree {
public:
    explicit bit_tree(std::size_t bound) {
        std::size_t total = 0;
        do {
            // One word more than is needed lets `next` step past the last key without a check.
            bound = bound / word_bits + 1;
            starts_.push_back(static_cast<std::uint32_t>(total));
            total += bound + 1;
        } while (bound > 1);
        words_.resize(total);
    }

    void insert(std::size_t key) noexcept {
        for (std::size_t layer = 0; layer < starts_.size(); ++layer, key /= word_bits) {
            words_[starts_[layer] + key / word_bits] |= bit(key);
        }
    }

    /// Erases one key, and inserts another or the same.
    void replace(std::size_t old_key, std::size_t new_key) noexcept {
        std::uint64_t* const words = words_.data();
        std::uint64_t emptied = 1;  // A mask rather than a branch, which would be mispredicted.
        for (const std::uint32_t start : starts_) {
            std::uint64_t* const layer = words + start;
            const std::uint64_t left =
                layer[old_key / word_bits] & ~(emptied << (old_key % word_bits));
            layer[old_key / word_bits] = left;
            layer[new_key / word_bits] |= bit(new_key);
            emptied = left == 0 ? 1 : 0;
            old_key /= word_bits;
            new_key /= word_bits;
        }
    }

    /// The least member that is not below `key`. \pre `key` is at most the bound.
    [[nodiscard]] std::optional<std::size_t> next(std::size_t key) const noexcept {
        for (std::size_t layer = 0; layer < starts_.size(); ++layer, key = key / word_bits + 1) {
            const std::uint64_t word = words_[starts_[layer] + key / word_bits] & bits_from(key);
            if (word == 0) continue;
            key = key - key % word_bits + lowest_bit(word);
            while (layer-- > 0) key = key * word_bits + lowest_bit(words_[starts_[layer] + key]);
            return key;
        }
        return std::nullopt;
    }

    /// The members from a multiple of 64 on, a bit each.
    [[nodiscard]] const std::uint64_t* words_from(std::size_t key) const noexcept {
        return words_.data() + key / word_bits;
    }

    /// Which of the 64 words from the one of this key on have members, a bit each.
    /// \pre The bound is at least 64.
    [[nodiscard]] std::uint64_t used_words_from(std::size_t key) const noexcept {
        const std::size_t word = key / word_bits;
        const std::uint64_t* const above = words_.data() + starts_[1] + word / word_bits;
        return bits_at(static_cast<std::uint32_t>(word % word_bits), word_bits, above[0], above[1]);
    }

    /// \pre The set is not empty.
    [[nodiscard]] std::size_t last() const noexcept {
        std::size_t key = 0;
        for (std::size_t layer = starts_.size(); layer-- > 0;) {
            key = key * word_bits + highest_bit(words_[starts_[layer] + key]);
        }
        return key;
    }

private:
    std::vector<std::uint64_t> words_;
    small_vector<std::uint32_t, 6> starts_;  // Of each layer, from the bottom.
};

}  // namespace rackfit::detail
