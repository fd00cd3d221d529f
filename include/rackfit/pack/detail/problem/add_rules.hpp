#pragma once

/// \file
/// Rules as further dimensions, so that every solver and bound keeps them without knowing of them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/pack/detail/problem/instance.hpp>
#include <rackfit/pack/rules.hpp>

namespace rackfit::detail {

[[nodiscard]] inline result<> check_positions(std::span<const std::uint32_t> positions,
                                              std::uint32_t count, const char* field,
                                              const char* noun) {
    const auto stray =
        std::ranges::find_if(positions, [&](std::uint32_t each) { return each >= count; });
    return stray == positions.end() ? result<>{}
                                    : invalid(field, ": there is no ", noun, " ", *stray);
}

[[nodiscard]] inline result<> validate(const packing_rules& rules, const pack_instance& given) {
    if (given.bins.endless && !rules.only_in.empty())
        return invalid("only_in: it needs a fixed set of bins");
    for (const restriction& each : rules.only_in) {
        if (auto valid = check_positions(each.items, given.items.size(), "only_in", "item"); !valid)
            return valid;
        if (auto valid = check_positions(each.bins, given.bins.capacities.size(), "only_in", "bin");
            !valid)
            return valid;
    }
    for (const std::vector<std::uint32_t>& each : rules.apart) {
        if (auto valid = check_positions(each, given.items.size(), "apart", "item"); !valid)
            return valid;
    }
    const std::size_t dimensions =
        given.items.dimensions() + rules.only_in.size() + rules.apart.size();
    if (dimensions * std::max(given.items.size(), given.bins.capacities.size()) <= max_size_numbers)
        return {};
    return invalid("rules: each counts as a number in every size, and there may be ",
                   max_size_numbers, " in all");
}

/// An item of a rule takes 1 of the rule's dimension. Of that, each bin has 1 for items that must
/// be apart; and for a restriction, enough or none.
[[nodiscard]] inline result<pack_instance, pack_error> with_rules(
    result<pack_instance, pack_error> given, const packing_rules& rules) {
    if (!given || (rules.only_in.empty() && rules.apart.empty())) return given;
    if (auto valid = validate(rules, *given); !valid) return valid.error();
    std::uint32_t next = given->items.dimensions();
    size_table& items = given->items;
    size_table& bins = given->bins.capacities;
    for (size_table* table : {&items, &bins})
        table->widen(size32(rules.only_in) + size32(rules.apart));
    for (const restriction& each : rules.only_in) {
        for (const std::uint32_t item : each.items) items[item][next] = 1;
        for (const std::uint32_t bin : each.bins) bins[bin][next] = items.size();
        ++next;
    }
    for (const std::vector<std::uint32_t>& each : rules.apart) {
        for (const std::uint32_t item : each) items[item][next] = 1;
        for (std::uint32_t bin = 0; bin < bins.size(); ++bin) bins[bin][next] = 1;
        ++next;
    }
    return given;
}

/// As `with_rules`, for a call that must pack every item. \pre Without the rules, each fits a bin.
[[nodiscard]] inline result<pack_instance, pack_error> packable_with_rules(
    result<pack_instance, pack_error> given, const packing_rules& rules) {
    const std::uint32_t dimensions = given ? given->items.dimensions() : 0;
    given = with_rules(std::move(given), rules);
    if (!given || rules.only_in.empty()) return given;
    const fit_finder finder{given->bins.capacities};
    for (std::uint32_t item = 0; item < given->items.size(); ++item) {
        if (!finder.fits_some_bin(given->items[item]))
            return item_error(status::impossible, item, given->items[item].first(dimensions),
                              "fits no bin that it may go in");
    }
    return given;
}

}  // namespace rackfit::detail
