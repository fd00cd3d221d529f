#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <rackfit/core/small_vector.hpp>

namespace rackfit::detail {

/// The word of a bit set that has this number.
struct masked_word {
    std::uint32_t word;
    std::uint64_t mask;
};

/// A bit set that keeps only the words that it has used, in ascending order.
class sparse_bits {
public:
    [[nodiscard]] const masked_word* begin() const noexcept { return words_.begin(); }
    [[nodiscard]] const masked_word* end() const noexcept { return words_.end(); }

    /// The first word that is not before this one. O(log words), but constant where there is no gap
    /// before it.
    [[nodiscard]] const masked_word* from(std::uint32_t word) const noexcept {
        if (words_.empty() || word <= words_.front().word) return begin();
        const std::size_t guess = word - words_.front().word;
        if (guess < words_.size() && words_[guess].word == word) return begin() + guess;
        return std::partition_point(begin(), end(),
                                    [=](const masked_word& each) { return each.word < word; });
    }

    [[nodiscard]] std::uint64_t at(std::uint32_t word) const noexcept {
        const masked_word* const found = from(word);
        return found != end() && found->word == word ? found->mask : 0;
    }

    /// It allocates only for a word that has never been used.
    [[nodiscard]] std::uint64_t& operator[](std::uint32_t word) {
        const masked_word* const found = from(word);
        if (found == end() || found->word != word) return words_.insert(found, {word, 0})->mask;
        return words_[static_cast<std::size_t>(found - begin())].mask;
    }

private:
    small_vector<masked_word, 1> words_;
};

}  // namespace rackfit::detail
