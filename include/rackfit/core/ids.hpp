#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>  // Declares the traits of ranges, and is lighter than <ranges>.

#include <rackfit/core/detail/compiler.hpp>

namespace rackfit {

/// A node. Nodes are numbered depth first from 0, so those of one domain are consecutive.
enum class node_id : std::uint32_t {};

/// A vertex of the tree: the root, a block, a rack, or a node seen as a domain of one. Domains are
/// numbered level by level from the root, so those of one level or one parent are consecutive.
enum class domain_id : std::uint32_t {};

/// A level of the tree. The widest is 0, and the last is that of the nodes.
enum class level_id : std::uint32_t {};

/// Stands for a rank that has no node.
inline constexpr node_id no_node{~std::uint32_t{0}};

/// One of the three kinds of number in a tree.
template <class Id>
concept identifier =
    std::same_as<Id, node_id> || std::same_as<Id, domain_id> || std::same_as<Id, level_id>;

/// The number of an identifier, for use as a subscript.
template <identifier Id>
[[nodiscard]] constexpr std::uint32_t to_index(Id id) noexcept {
    return static_cast<std::uint32_t>(id);
}

/// Prints the number. A topology has the label.
template <class Traits, identifier Id>
auto& operator<<(std::basic_ostream<char, Traits>& out, Id id) {
    return out << to_index(id);
}

/// The identifiers numbered from `first` up to but excluding `last`. It owns nothing, so its
/// iterators outlive it.
template <identifier Id>
class id_range {
public:
    /// Yields identifiers by value, with random access.
    class iterator {
    public:
        /// @{
        /// As `std::iterator_traits` asks.
        using value_type = Id;
        using reference = Id;
        using pointer = void;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::random_access_iterator_tag;
        /// @}

        /// @{
        /// At the identifier with this number, or at 0.
        constexpr iterator() noexcept = default;
        constexpr explicit iterator(difference_type at) noexcept : at_{at} {}
        /// @}

        /// @{
        /// As for any random-access iterator.
        constexpr Id operator*() const noexcept { return static_cast<Id>(at_); }
        constexpr Id operator[](difference_type n) const noexcept { return *(*this + n); }
        constexpr iterator& operator+=(difference_type n) noexcept {
            at_ += n;
            return *this;
        }
        constexpr iterator& operator-=(difference_type n) noexcept { return *this += -n; }
        constexpr iterator& operator++() noexcept { return *this += 1; }
        constexpr iterator& operator--() noexcept { return *this -= 1; }
        constexpr iterator operator++(int) noexcept { return iterator{at_++}; }
        constexpr iterator operator--(int) noexcept { return iterator{at_--}; }

        friend constexpr iterator operator+(iterator i, difference_type n) { return i += n; }
        friend constexpr iterator operator+(difference_type n, iterator i) { return i += n; }
        friend constexpr iterator operator-(iterator i, difference_type n) { return i -= n; }
        friend constexpr difference_type operator-(iterator a, iterator b) { return a.at_ - b.at_; }
        friend constexpr auto operator<=>(iterator, iterator) = default;
        /// @}

    private:
        difference_type at_ = 0;
    };

    /// @{
    /// By default it is empty. \pre `first <= last`
    constexpr id_range() noexcept = default;
    constexpr id_range(std::uint32_t first, std::uint32_t last) noexcept
        : first_{first}, last_{last} {}
    /// @}

    /// @{
    /// As for any random-access range. A subscript counts from `first()`, and is not checked.
    [[nodiscard]] constexpr iterator begin() const noexcept { return iterator{first_}; }
    [[nodiscard]] constexpr iterator end() const noexcept { return iterator{last_}; }
    [[nodiscard]] constexpr std::uint32_t size() const noexcept { return last_ - first_; }
    [[nodiscard]] constexpr bool empty() const noexcept { return first_ == last_; }
    [[nodiscard]] constexpr Id operator[](std::uint32_t n) const noexcept { return Id{first_ + n}; }
    /// @}

    /// The number of the first identifier, if there is one.
    [[nodiscard]] constexpr std::uint32_t first() const noexcept { return first_; }

    /// One more than the number of the last identifier.
    [[nodiscard]] constexpr std::uint32_t last() const noexcept { return last_; }

    /// One comparison. It is false for `no_node`, so it also tells whether input names a node.
    [[nodiscard]] constexpr bool contains(Id id) const noexcept {
        return to_index(id) - first_ < size();
    }

    friend constexpr bool operator==(id_range, id_range) = default;

private:
    std::uint32_t first_ = 0;
    std::uint32_t last_ = 0;
};

/// The identifiers that lie in both ranges.
template <identifier Id>
[[nodiscard]] constexpr id_range<Id> overlap(id_range<Id> a, id_range<Id> b) noexcept {
    const std::uint32_t first = a.first() > b.first() ? a.first() : b.first();
    const std::uint32_t last = a.last() < b.last() ? a.last() : b.last();
    return {first, last > first ? last : first};
}

/// Consecutive nodes, such as those of a domain.
using node_range = id_range<node_id>;

/// Consecutive domains, such as those of a level or of a parent.
using domain_range = id_range<domain_id>;

}  // namespace rackfit

// Doxygen cannot read a specialisation of a template that it has not seen.
/// \cond
template <class Id>
inline constexpr bool std::ranges::enable_borrowed_range<rackfit::id_range<Id>> = true;
/// \endcond
