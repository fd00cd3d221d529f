#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <rackfit/core/detail/prefetch.hpp>

namespace rackfit::detail {

/// Finds the position of a key in an array that the caller owns.
///
/// Open addressing with linear probing, at most half full. An entry is 32 bits of the hash and the
/// position, so the keys are stored once, a probe stays in one cache line, and, unlike with
/// `std::unordered_map`, inserting and erasing allocate nothing. Erasure shifts entries back and
/// leaves no tombstones, so a table that churns for ever never needs rebuilding.
class hash_index {
public:
    /// The position for which `matches` is true, among those inserted under `hash`.
    template <std::predicate<std::uint32_t> Matches>
    [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t hash, Matches matches) const {
        if (entries_.empty()) return std::nullopt;
        const std::uint32_t tag = mix(hash);
        for (std::size_t at = home(tag); entries_[at].position != vacant; at = after(at)) {
            if (entries_[at].tag == tag && matches(entries_[at].position)) {
                return entries_[at].position;
            }
        }
        return std::nullopt;
    }

    /// Readies the cache for a call with this hash. \pre It has room for an entry.
    void expect(std::uint64_t hash) const noexcept { prefetch(entries_[home(mix(hash))]); }

    /// Makes room for `count` entries, so that inserting up to that many cannot fail.
    void reserve(std::size_t count) {
        if (2 * count <= entries_.size()) return;
        std::vector<entry> old(std::bit_ceil(std::max<std::size_t>(2 * count, 16)));
        old.swap(entries_);
        for (const entry& each : old) {
            if (each.position != vacant) put(each);
        }
    }

    /// \pre There is room.
    void insert(std::uint64_t hash, std::uint32_t position) noexcept { put({mix(hash), position}); }

    /// \pre `position` was inserted under `hash`.
    void erase(std::uint64_t hash, std::uint32_t position) noexcept {
        std::size_t hole = home(mix(hash));
        while (entries_[hole].position != position) hole = after(hole);
        for (std::size_t at = after(hole); entries_[at].position != vacant; at = after(at)) {
            const std::size_t displacement = (at - home(entries_[at].tag)) & mask();
            if (displacement >= ((at - hole) & mask())) {
                entries_[std::exchange(hole, at)] = entries_[at];
            }
        }
        entries_[hole] = {};
    }

private:
    static constexpr std::uint32_t vacant = ~std::uint32_t{0};

    struct entry {
        std::uint32_t tag = 0;
        std::uint32_t position = vacant;
    };

    /// Fibonacci hashing: `std::hash` is the identity on integers, and job numbers come in runs.
    static std::uint32_t mix(std::uint64_t hash) noexcept {
        return static_cast<std::uint32_t>((hash * 0x9E37'79B9'7F4A'7C15U) >> 32U);
    }

    [[nodiscard]] std::size_t mask() const noexcept { return entries_.size() - 1; }
    [[nodiscard]] std::size_t after(std::size_t at) const noexcept { return (at + 1) & mask(); }
    [[nodiscard]] std::size_t home(std::uint32_t tag) const noexcept {
        return (std::uint64_t{tag} * entries_.size()) >> 32U;
    }

    void put(entry added) noexcept {
        std::size_t at = home(added.tag);
        while (entries_[at].position != vacant) at = after(at);
        entries_[at] = added;
    }

    std::vector<entry> entries_;
};

}  // namespace rackfit::detail
