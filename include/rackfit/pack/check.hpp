#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include <rackfit/pack/detail/problem/instance.hpp>

namespace rackfit {

namespace detail {

[[nodiscard]] inline result<void, pack_error> check_bins(const pack_instance& given,
                                                         std::span<const std::uint32_t> bin_of) {
    if (bin_of.size() != given.items.size()) {
        return invalid("the packing is of ", counted(bin_of.size(), "item"), ", not ",
                       given.items.size());
    }
    size_table rooms = given.bins.capacities;
    while (given.bins.endless && rooms.size() < bin_of.size()) {
        rooms.push_back(given.bins.capacities[0]);
    }
    for (std::uint32_t item = 0; item < bin_of.size(); ++item) {
        const std::uint32_t bin = bin_of[item];
        const size_view size = given.items[item];
        if (bin == no_bin) continue;
        if (bin >= rooms.size()) {
            return item_error(status::invalid, item, size, text("is in an unknown bin, ", bin));
        }
        if (!fits(size, rooms[bin])) {
            return item_error(status::invalid, item, size, text("overfills bin ", bin));
        }
        take_room(rooms[bin], size);
    }
    return {};
}

}  // namespace detail

/// Verifies, in linear time, that every item is in one of the bins or is left out, and that no bin
/// is overfull. Bins that are opened as needed are numbered below the count of items. The error is
/// `invalid`.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<void, pack_error> check_packing(Items&& items, const bin_set& bins,
                                                     const packing& packed, SizeOf size_of = {}) {
    const auto given = detail::read_instance(std::forward<Items>(items), bins, std::move(size_of));
    if (!given) return given.error();
    return detail::check_bins(*given, packed.bin_of);
}

}  // namespace rackfit
