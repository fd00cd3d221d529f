#pragma once

/// \file
/// Packing into bins of several kinds, at the least total price.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/sorted.hpp>
#include <rackfit/pack/detail/least_price.hpp>
#include <rackfit/pack/detail/problem/add_rules.hpp>

namespace rackfit {

/// Bins that can be had, such as one type of machine.
struct bin_kind {
    std::vector<std::int64_t> capacity{};  ///< A number for each resource.
    std::int64_t price = 1;                ///< Of each bin that is used, from 0 to `max_price`.
    std::optional<std::uint32_t> count{};  ///< By default there are as many as it takes.
};

/// For `pack_cheapest`.
struct cheapest_options {
    rackfit::budget budget{};  ///< If it runs out, the answer is the best packing so far.
    packing_rules rules{};     ///< Their `bins` are kinds.
};

/// A packing of every item, and what it costs. Its bins are numbered from 0, kind by kind.
struct priced_packing : packing {
    std::vector<std::uint32_t> kind_of{};  ///< The kind of each bin.
    std::int64_t price = 0;                ///< The sum over the bins.
    std::int64_t lower_bound = 0;          ///< No packing costs less.
    bool optimal = true;                   ///< It meets the bound.

    friend bool operator==(const priced_packing&, const priced_packing&) = default;
};

namespace detail {

/// `given` has one bin of each kind.
[[nodiscard]] inline result<priced_packing, pack_error> pack_priced(pack_instance given,
                                                                    std::span<const bin_kind> kinds,
                                                                    const budget& allowed) {
    const auto copies_of = [&](const bin_kind& kind) {
        return std::min(kind.count.value_or(max_items), given.items.size());
    };
    amount unit = 0;  // A bound is rounded to a whole unit of price, so the larger the better.
    std::size_t count = 0;
    for (const bin_kind& kind : kinds) {
        if (kind.price < 0 || kind.price > max_price)
            return invalid("the price of kind ", &kind - kinds.data(), " must be from 0 to ",
                           max_price);
        unit = std::gcd(unit, kind.price);
        count += copies_of(kind);
    }
    if (count > max_items || count * given.items.dimensions() > max_size_numbers)
        return too_many("bin");
    if (given.items.size() == 0) return priced_packing{};

    const size_table capacities =
        std::exchange(given.bins.capacities, size_table{given.items.dimensions()});
    std::vector<std::uint32_t> kind_of;
    std::vector<amount> prices;
    for (std::uint32_t kind = 0; kind < kinds.size(); ++kind) {
        kind_of.resize(kind_of.size() + copies_of(kinds[kind]), kind);
        prices.resize(kind_of.size(), unit == 0 ? 1 : kinds[kind].price / unit);
        while (given.bins.capacities.size() < kind_of.size())
            given.bins.capacities.push_back(capacities[kind]);
    }
    if (auto valid = check_totals(given); !valid) return valid.error();
    if (auto fitting = check_each_fits(given); !fitting) return fitting.error();

    const grouping groups{given, {}, prices};
    incumbent best{groups.problem()};
    meter work{allowed};
    seek_least_price(given, prices, groups, best, work);
    if (!best.found()) return no_packing_error(given, best.proved());

    std::vector<std::uint32_t> bin_of = groups.bins_of(best.patterns());
    std::vector<std::uint32_t> used = bin_of;
    sort_unique(used);
    for (std::uint32_t& bin : bin_of)
        bin = static_cast<std::uint32_t>(std::ranges::lower_bound(used, bin) - used.begin());
    for (std::uint32_t& bin : used) bin = kind_of[bin];
    const std::int64_t price = best.cost() * unit;
    const std::int64_t bound = std::min(best.bound() * unit, price);
    return priced_packing{make_packing(std::move(bin_of)), std::move(used), price, bound,
                          price == bound};
}

}  // namespace detail

/// Packs every item into bins of the given kinds, at the least total price that it can find, and
/// stops as soon as that is proved least or the budget is spent. It is otherwise as `pack`.
///
/// Errors: `invalid`, as when the items times the kinds are past `max_items`; `impossible` if an
/// item fits no bin; `blocked` if the counts are proved too few; and `unknown` if the budget ran
/// out before every item had a bin.
template <class Items, class SizeOf = std::identity>
    requires sized_by<Items, SizeOf>
[[nodiscard]] result<priced_packing, pack_error> pack_cheapest(Items&& items,
                                                               const std::vector<bin_kind>& kinds,
                                                               const cheapest_options& options = {},
                                                               SizeOf size_of = {}) {
    auto given = detail::packable_with_rules(
        detail::read_packable(std::forward<Items>(items),
                              bin_set::listed(kinds, &bin_kind::capacity), std::move(size_of)),
        options.rules);
    if (!given) return given.error();
    return detail::pack_priced(std::move(*given), kinds, options.budget);
}

}  // namespace rackfit
