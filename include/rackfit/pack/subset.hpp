#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/meter.hpp>
#include <rackfit/pack/detail/most_value.hpp>
#include <rackfit/pack/detail/problem/add_rules.hpp>

namespace rackfit {

/// For `pack_most_value`.
struct subset_options {
    rackfit::budget budget{};  ///< If it runs out, the answer is the best packing so far.
    packing_rules rules{};     ///< By default there are none.
};

/// A packing of some of the items, and how good it is. The others are in `no_bin`.
struct valued_packing : packing {
    /// The sum over the items that have a bin.
    std::int64_t value = 0;

    /// No packing holds more value.
    std::int64_t upper_bound = 0;
    /// It meets the bound.
    bool optimal = true;

    friend bool operator==(const valued_packing&, const valued_packing&) = default;
};

namespace detail {

[[nodiscard]] inline valued_packing pack_valued(const pack_instance& given,
                                                std::span<const amount> values,
                                                const budget& allowed) {
    pack_instance useful{size_table{given.items.dimensions()}, given.bins};
    std::vector<std::uint32_t> origins;
    std::vector<amount> worth;
    amount divisor = 0;
    const fit_finder finder{given.bins.capacities};
    for (std::uint32_t item = 0; item < given.items.size(); ++item) {
        if (values[item] == 0 || !finder.fits_some_bin(given.items[item])) continue;
        useful.items.push_back(given.items[item]);
        origins.push_back(item);
        worth.push_back(values[item]);
        divisor = std::gcd(divisor, values[item]);
    }
    std::vector<std::uint32_t> bin_of(given.items.size(), no_bin);
    if (origins.empty()) return {make_packing(std::move(bin_of))};
    // A bound is rounded to a whole unit of value, so the larger the unit the better.
    for (amount& each : worth) each /= divisor;

    const grouping groups{useful, worth};
    incumbent best{groups.problem()};
    const amount total = best.cost();
    meter work{allowed};
    seek_most_value(useful, worth, groups, best, work);
    const std::vector<std::uint32_t> chosen = groups.bins_of(best.patterns());
    for (std::uint32_t at = 0; at < chosen.size(); ++at) bin_of[origins[at]] = chosen[at];
    return {make_packing(std::move(bin_of)), (total - best.cost()) * divisor,
            (total - best.bound()) * divisor, best.cost() == best.bound()};
}

}  // namespace detail

/// Packs the most valuable subset that it can find into a fixed set of bins, and stops as soon as
/// that is proved best or the budget is spent. An item that fits no bin, or has no value, is left
/// out. A first packing and bound, in O(n log n), are made whatever the budget. The same input and
/// `budget.work` give the same answer on every machine.
///
/// The error is `invalid`. The bins must be `bin_set::copies` or `bin_set::listed`.
template <std::ranges::forward_range Items, class ValueOf, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf> && valued_by<Items, ValueOf>
[[nodiscard]] result<valued_packing, pack_error> pack_most_value(Items&& items, const bin_set& bins,
                                                                 ValueOf value_of,
                                                                 const subset_options& options = {},
                                                                 SizeOf size_of = {}) {
    const auto given =
        detail::with_rules(detail::read_instance(items, bins, std::move(size_of)), options.rules);
    if (!given) return given.error();
    if (given->bins.endless) return detail::invalid("choosing a subset needs a fixed set of bins");
    std::vector<detail::amount> values;
    for (auto&& item : items) {
        const auto value = std::invoke(value_of, item);
        if (!detail::is_amount(value, max_amount)) {
            return pack_error{detail::invalid("the value of item ", values.size(),
                                              " must be from 0 to ", max_amount),
                              detail::size32(values)};
        }
        values.push_back(static_cast<detail::amount>(value));
    }
    return detail::pack_valued(*given, values, options.budget);
}

}  // namespace rackfit
