#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include <rackfit/pack/detail/problem/add_rules.hpp>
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

/// Verifies, in linear time, that every item is in one of the bins or is left out, that no bin is
/// overfull, and that the rules hold. Bins that are opened as needed are numbered below the count
/// of items. The error is `invalid`.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<void, pack_error> check_packing(Items&& items, const bin_set& bins,
                                                     const packing& packed, SizeOf size_of = {},
                                                     const packing_rules& rules = {}) {
    auto given = detail::read_instance(std::forward<Items>(items), bins, std::move(size_of));
    if (!given) return given.error();
    if (auto fitting = detail::check_bins(*given, packed.bin_of); !fitting) return fitting;
    given = detail::with_rules(std::move(given), rules);
    if (!given) return given.error();
    auto kept = detail::check_bins(*given, packed.bin_of);
    if (kept) return kept;
    const std::uint32_t item = kept.error().item().value_or(0);
    return pack_error{detail::invalid("item ", item, " breaks a rule in bin ", packed.bin_of[item]),
                      item};
}

}  // namespace rackfit
