#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <span>
#include <utility>

#include <rackfit/core/detail/insider.hpp>
#include <rackfit/pack/detail/problem/read_sizes.hpp>

namespace rackfit {

namespace detail {

struct bin_table {
    size_table capacities;

    /// There is one capacity, and as many bins of it as are needed.
    bool endless = false;
};

}  // namespace detail

/// The bins to pack into. It holds a copy of their capacities; if one is beyond a limit, the call
/// that is given the bins says so.
///
///     pack(slices, 18);                                     // equal bins, as many as it takes
///     pack(pods, {8, 96, 512});                             // likewise, with three resources
///     pack(slices, bin_set::copies(128, 18));               // 128 equal bins
///     pack(slices, bin_set::listed(racks, &rack::free));    // these bins
class bin_set {
public:
    /// As many bins of this capacity as it takes.
    template <any_size Size>
    bin_set(const Size& capacity) : table_{repeat(capacity, 1, true)} {}

    /// The same, with a number for each resource.
    bin_set(std::initializer_list<std::int64_t> capacity) : table_{repeat(capacity, 1, true)} {}

    /// A fixed number of equal bins, up to `max_items`.
    template <any_size Size = std::initializer_list<std::int64_t>>
    [[nodiscard]] static bin_set copies(std::size_t count, const Size& capacity) {
        return bin_set{repeat(capacity, count, false)};
    }

    /// One bin for each element of a range, numbered in its order. `capacity_of` may be a pointer
    /// to a member.
    template <class Bins, class CapacityOf = std::identity>
        requires sized_by<Bins, CapacityOf>
    [[nodiscard]] static bin_set listed(Bins&& bins, CapacityOf capacity_of = {}) {
        auto read = detail::read_sizes(std::forward<Bins>(bins), std::move(capacity_of), "bin");
        if (!read) return bin_set{checked_table{error{read.error()}}};
        return bin_set{detail::bin_table{std::move(*read)}};
    }

private:
    friend struct detail::insider;

    using checked_table = result<detail::bin_table>;

    explicit bin_set(checked_table table) : table_{std::move(table)} {}

    template <any_size Size>
    static checked_table repeat(const Size& capacity, std::size_t count, bool endless) {
        detail::size_reader reader;
        if (!reader.read(capacity)) return detail::size_reader::fault("the capacity");
        const detail::size_view size = reader.size();
        if (count > max_items || count * size.size() > max_size_numbers) {
            return detail::too_many("bin");
        }
        detail::size_table table{static_cast<std::uint32_t>(size.size())};
        while (table.size() < count) table.push_back(size);
        return detail::bin_table{std::move(table), endless};
    }

    checked_table table_;
};

}  // namespace rackfit
