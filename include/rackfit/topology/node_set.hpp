#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/ids.hpp>

namespace rackfit {

/// A set of the nodes of one tree, a bit each.
///
/// A domain is a range of nodes, so counting or listing its members touches a word or two. That
/// needs operations on ranges, and access to the words, which `boost::dynamic_bitset` lacks. Sets
/// that are combined must be over the same nodes.
class node_set {
public:
    /// A set over no nodes, to be assigned to.
    node_set() = default;

    /// An empty set that can hold the nodes of `all`, which starts at 0.
    explicit node_set(node_range all) : words_(detail::divide_up(all.last(), detail::word_bits)) {}

    /// A set of every node of `all`, which starts at 0.
    [[nodiscard]] static node_set full(node_range all) {
        node_set set{all};
        set.insert(all);
        return set;
    }

    /// @{
    /// Constant time. \pre The set can hold the node.
    [[nodiscard]] bool contains(node_id node) const noexcept {
        return (words_[to_index(node) / detail::word_bits] & detail::bit(to_index(node))) != 0;
    }

    void insert(node_id node) noexcept {
        words_[to_index(node) / detail::word_bits] |= detail::bit(to_index(node));
    }

    void erase(node_id node) noexcept {
        words_[to_index(node) / detail::word_bits] &= ~detail::bit(to_index(node));
    }
    /// @}

    /// @{
    /// Changes all of these nodes, a word at a time. \pre The set can hold them.
    void insert(node_range nodes) noexcept {
        for_each_word(nodes, [&](std::uint32_t at, std::uint64_t mask) { words_[at] |= mask; });
    }

    void erase(node_range nodes) noexcept {
        for_each_word(nodes, [&](std::uint32_t at, std::uint64_t mask) { words_[at] &= ~mask; });
    }
    /// @}

    /// The members in `within`, such as the free nodes of a rack. O(its size / 64).
    [[nodiscard]] std::uint32_t count(node_range within) const noexcept {
        if (is_narrow(within)) return detail::count_bits(window(within));
        std::uint32_t total = 0;
        for_each_word(within, [&](std::uint32_t at, std::uint64_t mask) {
            total += detail::count_bits(words_[at] & mask);
        });
        return total;
    }

    /// @{
    /// No count is kept, so these take O(nodes / 64).
    [[nodiscard]] std::uint32_t size() const noexcept { return count(everything()); }

    [[nodiscard]] bool empty() const noexcept {
        std::uint64_t any = 0;
        for (std::size_t at = 0; at < words_.size() && any == 0; ++at) any = words_[at];
        return any == 0;
    }
    /// @}

    /// Writes the first `count` members in `within` to `out`. \pre There are that many.
    template <class Out>
        requires requires(Out out) { *out++ = node_id{}; }
    Out copy_n(node_range within, std::uint32_t count, Out out) const {
        RACKFIT_ASSERT(count <= this->count(within));
        if (is_narrow(within)) {
            for (std::uint64_t bits = window(within); count > 0; --count, bits &= bits - 1) {
                *out++ = within[detail::lowest_bit(bits)];
            }
        }
        if (count == 0) return out;
        std::uint32_t at = within.first() / detail::word_bits;
        for (std::uint64_t word = words_[at] & detail::bits_from(within.first());;
             word &= word - 1) {
            while (word == 0) word = words_[++at];
            *out++ = node_id{at * detail::word_bits + detail::lowest_bit(word)};
            if (--count == 0) return out;
        }
    }

    /// The members in `within`, in ascending order.
    [[nodiscard]] std::vector<node_id> to_vector(node_range within) const {
        std::vector<node_id> nodes(count(within));
        copy_n(within, detail::size32(nodes), nodes.data());
        return nodes;
    }

    /// All the members, in ascending order.
    [[nodiscard]] std::vector<node_id> to_vector() const { return to_vector(everything()); }

    /// @{
    /// Intersection, union and difference, in O(nodes / 64).
    node_set& operator&=(const node_set& other) noexcept {
        return combine(other, [](std::uint64_t a, std::uint64_t b) { return a & b; });
    }

    node_set& operator|=(const node_set& other) noexcept {
        return combine(other, [](std::uint64_t a, std::uint64_t b) { return a | b; });
    }

    node_set& operator-=(const node_set& other) noexcept {
        return combine(other, [](std::uint64_t a, std::uint64_t b) { return a & ~b; });
    }
    /// @}

    /// @{
    /// The bits themselves. Node `n` is bit `n % 64` of word `n / 64`. Bits beyond the last node
    /// must stay clear.
    [[nodiscard]] std::span<std::uint64_t> words() noexcept {
        return {words_.data(), words_.size()};
    }
    [[nodiscard]] std::span<const std::uint64_t> words() const noexcept {
        return {words_.data(), words_.size()};
    }
    /// @}

    friend bool operator==(const node_set&, const node_set&) = default;

private:
    [[nodiscard]] node_range everything() const noexcept {
        return {0, detail::size32(words_) * detail::word_bits};
    }

    [[nodiscard]] static bool is_narrow(node_range nodes) noexcept {
        return nodes.size() - 1 < detail::word_bits;
    }

    /// The members of a narrow range, its first node as bit 0. Whether a rack crosses into a second
    /// word cannot be predicted, so this has no branch.
    [[nodiscard]] std::uint64_t window(node_range nodes) const noexcept {
        using detail::word_bits;
        const std::uint64_t low = words_[nodes.first() / word_bits] >> (nodes.first() % word_bits);
        const std::uint64_t high = words_[(nodes.last() - 1) / word_bits]
                                   << 1U << (~nodes.first() % word_bits);
        return (low | high) & (~std::uint64_t{0} >> (word_bits - nodes.size()));
    }

    template <class Visit>
    static void for_each_word(node_range nodes, Visit visit) noexcept {
        if (nodes.empty()) return;
        const std::uint32_t last_word = (nodes.last() - 1) / detail::word_bits;
        std::uint64_t mask = detail::bits_from(nodes.first());
        for (std::uint32_t at = nodes.first() / detail::word_bits; at < last_word; ++at) {
            visit(at, mask);
            mask = ~std::uint64_t{0};
        }
        visit(last_word, mask & ~(detail::bits_from(nodes.last() - 1) << 1U));
    }

    template <class Operation>
    node_set& combine(const node_set& other, Operation operation) noexcept {
        RACKFIT_ASSERT(words_.size() == other.words_.size());
        for (std::size_t at = 0; at < words_.size(); ++at)
            words_[at] = operation(words_[at], other.words_[at]);
        return *this;
    }

    std::vector<std::uint64_t> words_;
};

}  // namespace rackfit
