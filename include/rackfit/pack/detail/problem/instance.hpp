#pragma once

#include <algorithm>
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

/// As `read_instance`, for a call that must pack every item.
template <class Items, class SizeOf>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<pack_instance, pack_error> read_packable(Items&& items, const bin_set& bins,
                                                              SizeOf size_of) {
    auto read = read_instance(std::forward<Items>(items), bins, std::move(size_of));
    if (!read) return read;
    const fit_finder finder{read->bins.capacities};
    for (std::uint32_t item = 0; item < read->items.size(); ++item) {
        if (!finder.fits_some_bin(read->items[item])) return misfit(item, read->items[item]);
    }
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
