#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace rackfit::detail {

/// A size in one dimension, a value or a price; or a sum of them.
using amount = std::int64_t;

/// Holds the product of two amounts.
__extension__ using wide_amount = __int128;

using size_view = std::span<const amount>;

/// Sizes of one dimension count, row after row in one array. A scalar is a row of one.
class size_table {
public:
    explicit size_table(std::uint32_t dimensions = 1) noexcept : dimensions_{dimensions} {}

    [[nodiscard]] std::uint32_t dimensions() const noexcept { return dimensions_; }
    [[nodiscard]] std::uint32_t size() const noexcept { return rows_; }
    [[nodiscard]] size_view cells() const noexcept { return cells_; }

    [[nodiscard]] size_view operator[](std::size_t row) const noexcept {
        return {cells_.data() + row * dimensions_, dimensions_};
    }
    [[nodiscard]] std::span<amount> operator[](std::size_t row) noexcept {
        return {cells_.data() + row * dimensions_, dimensions_};
    }

    void reserve(std::size_t rows) { cells_.reserve(rows * dimensions_); }

    /// \pre `row` has as many dimensions as this table, and is not part of it.
    void push_back(size_view row) {
        for (const amount each : row) cells_.push_back(each);
        ++rows_;
    }

    /// Adds so many dimensions, in which every row has 0.
    void widen(std::uint32_t more) {
        std::vector<amount> wider(std::size_t{rows_} * (dimensions_ + more));
        for (std::size_t row = 0; row < rows_; ++row)
            std::ranges::copy((*this)[row], wider.data() + row * (dimensions_ + more));
        cells_ = std::move(wider);
        dimensions_ += more;
    }

private:
    std::vector<amount> cells_;
    std::uint32_t dimensions_;
    std::uint32_t rows_ = 0;
};

[[nodiscard]] inline bool fits(size_view size, size_view room) noexcept {
    // No early exit: a mispredicted branch costs more than the dimensions that it would skip.
    amount signs = 0;
    for (std::size_t d = 0; d < size.size(); ++d) signs |= room[d] - size[d];
    return signs >= 0;
}

/// How many items of this size fit together, up to `most`.
[[nodiscard]] inline std::uint32_t copies_that_fit(size_view size, size_view room,
                                                   std::uint32_t most) noexcept {
    if (!fits(size, room)) return 0;
    amount copies = most;
    for (std::size_t d = 0; d < size.size() && copies > 1; ++d) {
        if (size[d] * copies > room[d]) copies = room[d] / size[d];
    }
    return static_cast<std::uint32_t>(copies);
}

inline void take_room(std::span<amount> room, size_view size, amount copies = 1) noexcept {
    for (std::size_t d = 0; d < size.size(); ++d) room[d] -= size[d] * copies;
}

inline void give_room(std::span<amount> room, size_view size, amount copies = 1) noexcept {
    take_room(room, size, -copies);
}

/// Makes resources comparable, as shares of the largest capacity in steps of 2^-20. Shares are
/// rounded down, so the volumes of items that fit in a bin never sum to more than the bin's.
class share_scale {
public:
    explicit share_scale(const size_table& capacities) : largest_(capacities.dimensions()) {
        for (std::uint32_t bin = 0; bin < capacities.size(); ++bin) {
            for (std::size_t d = 0; d < largest_.size(); ++d) {
                largest_[d] = std::max(largest_[d], capacities[bin][d]);
            }
        }
        for (const amount most : largest_) factors_.push_back(most == 0 ? 0 : full / most);
    }

    /// The largest capacity in each dimension.
    [[nodiscard]] size_view largest() const noexcept { return largest_; }

    [[nodiscard]] amount share(amount part, std::size_t dimension) const noexcept {
        return std::min(part, largest_[dimension]) * factors_[dimension] >> 40;
    }

    [[nodiscard]] amount volume(size_view size) const noexcept {
        amount sum = 0;
        for (std::size_t d = 0; d < size.size(); ++d) sum += share(size[d], d);
        return sum;
    }

    /// What "larger" means: a scalar is compared exactly, and a vector by its volume.
    [[nodiscard]] amount magnitude(size_view size) const noexcept {
        return size.size() == 1 ? size[0] : volume(size);
    }

private:
    static constexpr amount full = amount{1} << 60;

    std::vector<amount> largest_;
    std::vector<amount> factors_;
};

}  // namespace rackfit::detail
