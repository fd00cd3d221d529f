#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <rackfit/pack/bin_set.hpp>
#include <rackfit/pack/detail/problem/ranking.hpp>
#include <rackfit/pack/detail/problem/read_sizes.hpp>

namespace rackfit::detail {

/// Items and bins that are within the limits and have the same dimensions.
struct pack_instance {
    size_table items;
    bin_table bins;
};

/// Whether no sum over so many items or bins can overflow.
[[nodiscard]] constexpr bool can_sum(std::size_t count, amount largest) noexcept {
    return wide_amount{largest} * static_cast<amount>(count) <= max_total_size;
}

[[nodiscard]] inline result<> check_totals(const pack_instance& given) {
    const size_view capacities = given.bins.capacities.cells();
    const amount largest = capacities.empty() ? 0 : std::ranges::max(capacities);
    const std::uint32_t count = std::max(given.items.size(), given.bins.capacities.size());
    if (can_sum(count, largest)) return {};
    return invalid("with ", count, " items or bins, a capacity may be at most ",
                   max_total_size / count, ": use a larger unit");
}

template <class Items, class SizeOf>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<pack_instance, pack_error> read_instance(Items&& items, const bin_set& bins,
                                                              SizeOf size_of) {
    const auto& table = insider::table_of(bins);
    if (!table) return table.error();
    auto sizes = read_sizes(std::forward<Items>(items), std::move(size_of), "item");
    if (!sizes) return sizes.error();
    pack_instance read{std::move(*sizes), *table};
    size_table& capacities = read.bins.capacities;
    if (capacities.size() == 0) capacities = size_table{read.items.dimensions()};
    if (read.items.size() == 0) read.items = size_table{capacities.dimensions()};
    if (read.items.dimensions() != capacities.dimensions()) {
        return pack_error{
            wrong_dimensions("item 0", read.items.dimensions(), "a bin", capacities.dimensions()),
            0};
    }
    if (auto valid = check_totals(read); !valid) return valid.error();
    return read;
}

/// Tells whether an item fits in some bin when that is empty. It drops the bins that fit inside
/// another, so it takes constant time unless there are many shapes of bin.
class fit_finder {
public:
    explicit fit_finder(const size_table& capacities) : shapes_{capacities.dimensions()} {
        constexpr std::uint32_t most_compared = 64;
        for (const ranked bin : largest_first(capacities, share_scale{capacities})) {
            const size_view capacity = capacities[bin.index()];
            if (!fits_in_first(capacity, most_compared)) shapes_.push_back(capacity);
        }
    }

    [[nodiscard]] bool fits_some_bin(size_view size) const noexcept {
        return fits_in_first(size, shapes_.size());
    }

private:
    [[nodiscard]] bool fits_in_first(size_view size, std::uint32_t count) const noexcept {
        for (std::uint32_t shape = 0; shape < std::min(count, shapes_.size()); ++shape) {
            if (fits(size, shapes_[shape])) return true;
        }
        return false;
    }

    size_table shapes_;
};

[[nodiscard]] inline pack_error item_error(status cause, std::uint32_t item, size_view size,
                                           std::string_view what) {
    return {error{cause, text("item ", item, ", of size ", size_text(size), ", ", what)}, item};
}

[[nodiscard]] inline pack_error misfit(std::uint32_t item, size_view size) {
    return item_error(status::impossible, item, size, "fits no bin");
}

[[nodiscard]] inline error overflow_error(const pack_instance& given) {
    return {status::blocked, text("the ", counted(given.items.size(), "item"), " cannot fit in ",
                                  counted(given.bins.capacities.size(), "bin"), " together")};
}

/// For a search that has found no packing.
[[nodiscard]] inline error no_packing_error(const pack_instance& given, bool is_proved) {
    return is_proved ? overflow_error(given)
                     : error{status::unknown, "the budget ran out before every item had a bin"};
}

[[nodiscard]] inline result<void, pack_error> check_each_fits(const pack_instance& given) {
    const fit_finder finder{given.bins.capacities};
    for (std::uint32_t item = 0; item < given.items.size(); ++item) {
        if (!finder.fits_some_bin(given.items[item])) return misfit(item, given.items[item]);
    }
    return {};
}

/// As `read_instance`, for a call that must pack every item.
template <class Items, class SizeOf>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<pack_instance, pack_error> read_packable(Items&& items, const bin_set& bins,
                                                              SizeOf size_of) {
    auto read = read_instance(std::forward<Items>(items), bins, std::move(size_of));
    if (!read) return read;
    if (auto fitting = check_each_fits(*read); !fitting) return fitting.error();
    return read;
}

[[nodiscard]] inline packing make_packing(std::vector<std::uint32_t> bin_of) {
    std::vector<std::uint8_t> used;
    for (const std::uint32_t bin : bin_of) {
        if (bin == no_bin) continue;
        if (bin >= used.size()) used.resize(2 * std::size_t{bin} + 1);
        used[bin] = 1;
    }
    return {std::move(bin_of), static_cast<std::uint32_t>(std::ranges::count(used, 1))};
}

}  // namespace rackfit::detail
