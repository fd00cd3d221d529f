#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <rackfit/core/assert.hpp>
#include <rackfit/core/detail/arithmetic.hpp>
#include <rackfit/core/detail/bits.hpp>
#include <rackfit/core/ids.hpp>
#include <rackfit/core/small_vector.hpp>

namespace rackfit {

/// A set of the nodes of one tree, a bit each.
///
/// A domain is a range of nodes, so counting or listing its members touches a word or two. That
/// needs operations on ranges, and access to the words, which `boost::dynamic_bitset` lacks. A set
/// can hold one range of nodes: usually all, but one for a single rack costs the same on any
/// cluster, and allocates nothing.
class node_set {
public:
    /// A set over no nodes, to be assigned to.
    node_set() = default;

    /// An empty set that can hold the nodes of `range`.
    explicit node_set(node_range range) : node_set{range, unwritten{}} {
        std::fill(words_.begin(), words_.end(), std::uint64_t{0});
    }

    /// The members of `from` that lie in `range`. \pre `from` can hold that range.
    node_set(const node_set& from, node_range range) : node_set{range, unwritten{}} {
        std::copy_n(from.words_.begin() + (first_word_ - from.first_word_), words_.size(),
                    words_.begin());
        if (words_.empty()) return;
        words_.front() &= mask(first_word_);
        words_.back() &= mask(first_word_ + detail::size32(words_) - 1);
    }

    /// A set of every node of `range`.
    [[nodiscard]] static node_set full(node_range range) {
        node_set set{range};
        set.insert(range);
        return set;
    }

    /// The nodes that it can hold.
    [[nodiscard]] node_range range() const noexcept { return range_; }

    /// @{
    /// Constant time. \pre The set can hold the node.
    [[nodiscard]] bool contains(node_id node) const noexcept {
        return (word(to_index(node) / detail::word_bits) & detail::bit(to_index(node))) != 0;
    }

    void insert(node_id node) noexcept {
        word(to_index(node) / detail::word_bits) |= detail::bit(to_index(node));
    }

    void erase(node_id node) noexcept {
        word(to_index(node) / detail::word_bits) &= ~detail::bit(to_index(node));
    }
    /// @}

    /// @{
    /// Changes those of these nodes that it can hold, a word at a time.
    void insert(node_range nodes) noexcept {
        for_each_word(overlap(nodes, range_),
                      [&](std::uint32_t at, std::uint64_t bits) { word(at) |= bits; });
    }
    void erase(node_range nodes) noexcept {
        for_each_word(overlap(nodes, range_),
                      [&](std::uint32_t at, std::uint64_t bits) { word(at) &= ~bits; });
    }
    /// @}

    /// @{
    /// Changes those of these nodes that it can hold, and so passes over vacant ranks.
    void insert(std::span<const node_id> nodes) noexcept {
        for (const node_id node : nodes) {
            if (range_.contains(node)) insert(node);
        }
    }
    void erase(std::span<const node_id> nodes) noexcept {
        for (const node_id node : nodes) {
            if (range_.contains(node)) erase(node);
        }
    }
    /// @}

    /// Visits the members in ascending order. `visit` may erase the one that it is given.
    template <std::invocable<node_id> Visit>
    void for_each(Visit visit) const {
        for (std::uint32_t at = 0; at < words_.size(); ++at) {
            for (std::uint64_t bits = words_[at]; bits != 0; bits &= bits - 1) {
                visit(node_id{(first_word_ + at) * detail::word_bits + detail::lowest_bit(bits)});
            }
        }
    }

    /// Removes the members for which `test` holds.
    template <std::predicate<node_id> Test>
    void erase_if(Test test) {
        for_each([&](node_id node) {
            if (test(node)) erase(node);
        });
    }

    /// The members in `within`, such as the free nodes of a rack. O(its size / 64).
    [[nodiscard]] std::uint32_t count(node_range within) const noexcept {
        if (is_narrow(within)) return detail::count_bits(window(within));
        std::uint32_t total = 0;
        for_each_word(within, [&](std::uint32_t at, std::uint64_t bits) {
            total += detail::count_bits(word(at) & bits);
        });
        return total;
    }

    /// @{
    /// No count is kept, so these take O(nodes / 64).
    [[nodiscard]] std::uint32_t size() const noexcept { return count(range_); }

    [[nodiscard]] bool empty() const noexcept {
        std::uint64_t any = 0;
        for (std::size_t at = 0; at < words_.size() && any == 0; ++at) any = words_[at];
        return any == 0;
    }
    /// @}

    /// Whether it has every member of `other`. \pre They can hold the same nodes.
    [[nodiscard]] bool includes(const node_set& other) const noexcept {
        return std::equal(
            words_.begin(), words_.end(), other.words_.begin(),
            [](std::uint64_t own, std::uint64_t theirs) { return (theirs & ~own) == 0; });
    }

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
        for (std::uint64_t bits = word(at) & detail::bits_from(within.first());; bits &= bits - 1) {
            while (bits == 0) bits = word(++at);
            *out++ = node_id{at * detail::word_bits + detail::lowest_bit(bits)};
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
    [[nodiscard]] std::vector<node_id> to_vector() const { return to_vector(range_); }

    /// @{
    /// Intersection, union and difference, in O(nodes / 64). \pre `other` can hold all that this
    /// can, and for a union no more.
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
    /// The bits themselves. Node `n` is bit `n % 64` of word `n / 64`, counted from that of the
    /// first node of `range()`. Bits outside that range must stay clear.
    [[nodiscard]] std::span<std::uint64_t> words() noexcept {
        return {words_.data(), words_.size()};
    }
    [[nodiscard]] std::span<const std::uint64_t> words() const noexcept {
        return {words_.data(), words_.size()};
    }
    /// @}

    /// The members among 1 to 64 nodes that it can hold, with the first of those as bit 0.
    [[nodiscard, gnu::always_inline]] std::uint64_t window(node_range nodes) const noexcept {
        return detail::bits_at(nodes.first(), nodes.size(), word(nodes.first() / detail::word_bits),
                               word((nodes.last() - 1) / detail::word_bits));
    }

    /// The bits of the word `n / 64` that stand for nodes of `range()`.
    [[nodiscard]] std::uint64_t mask(std::uint32_t word_number) const noexcept {
        std::uint64_t bits = 0;
        for_each_word(
            overlap({word_number * detail::word_bits, (word_number + 1) * detail::word_bits},
                    range_),
            [&](std::uint32_t /*at*/, std::uint64_t inside) { bits = inside; });
        return bits;
    }

    friend bool operator==(const node_set&, const node_set&) = default;

private:
    struct unwritten {};

    node_set(node_range range, unwritten /*tag*/)
        : range_{range}, first_word_{range.first() / detail::word_bits} {
        words_.resize_for_overwrite(detail::divide_up(range.last(), detail::word_bits) -
                                    first_word_);
    }

    [[nodiscard]] std::uint64_t& word(std::uint32_t at) noexcept {
        return words_[at - first_word_];
    }
    [[nodiscard]] std::uint64_t word(std::uint32_t at) const noexcept {
        return words_[at - first_word_];
    }

    [[nodiscard]] static bool is_narrow(node_range nodes) noexcept {
        return nodes.size() - 1 < detail::word_bits;
    }

    template <class Visit>
    static void for_each_word(node_range nodes, Visit visit) noexcept {
        if (nodes.empty()) return;
        const std::uint32_t last_word = (nodes.last() - 1) / detail::word_bits;
        std::uint64_t bits = detail::bits_from(nodes.first());
        for (std::uint32_t at = nodes.first() / detail::word_bits; at < last_word; ++at) {
            visit(at, bits);
            bits = ~std::uint64_t{0};
        }
        visit(last_word, bits & ~(detail::bits_from(nodes.last() - 1) << 1U));
    }

    template <class Operation>
    node_set& combine(const node_set& other, Operation operation) noexcept {
        RACKFIT_ASSERT(overlap(range_, other.range_).size() == range_.size());
        const std::uint64_t* const theirs = other.words_.data() + (first_word_ - other.first_word_);
        const std::span<std::uint64_t> own = words();
        for (std::size_t at = 0; at < own.size(); ++at) own[at] = operation(own[at], theirs[at]);
        return *this;
    }

    small_vector<std::uint64_t, 2> words_;
    node_range range_;
    std::uint32_t first_word_ = 0;
};

}  // namespace rackfit
